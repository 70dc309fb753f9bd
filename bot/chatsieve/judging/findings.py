"""What a message is: by admins' labels, then the group's rules, then its score."""

from typing import NamedTuple

from chatsieve.botapi.post import Post, merged
from chatsieve.core import Core
from chatsieve.judging import phrases
from chatsieve.store import incidents, rules
from chatsieve.store.groups import Group
from chatsieve.store.incidents import Reason, Subject
from chatsieve_model import Result
from chatsieve_model.records import Message, Verdict

SHORTEST_ADVERT_NAME = 20  # In characters. Scoring every short name would double the work.


class Finding(NamedTuple):
    verdict: Verdict
    reason: Reason
    result: Result
    subject: Subject = "message"

    def as_dict(self) -> dict[str, object]:
        """As `check --json` prints it."""
        return self.result.as_dict() | {"verdict": self.verdict}


def of_message(core: Core, group: Group, message: Message) -> Finding:
    """The one verdict on a text, wherever it is asked for."""
    budget, chat = group.budget(core.budget), group.chat or None
    result = core.engine.classify(message, chat, budget)
    group_rules = rules.of(core.db, group.chat)
    # Only the very message that an admin cleared, or the phrase could ride on any such.
    if (
        result.copy_of != "spam"
        and phrases.blocked(message.text, group_rules)
        and not (result.copy_of and core.engine.is_labelled(chat, message))
    ):
        return Finding("spam", "rule", result)
    if result.copy_of:
        return Finding(result.verdict, "copy", result)
    if (rest := phrases.without_allowed(message.text, group_rules)) != message.text:
        reduced = core.engine.classify(message._replace(text=rest), chat, budget)
        result = reduced if reduced.score < result.score else result
    return Finding(result.verdict, "copy" if result.copy_of == "spam" else "score", result)


def of_posts(core: Core, group: Group, posts: list[Post], byline: str) -> Finding:
    """On a message or an album and, if that is harmless, on the name shown with it."""
    finding = of_message(core, group, merged(posts))
    if finding.verdict == "ham" and len(byline) >= SHORTEST_ADVERT_NAME:
        named = of_message(core, group, Message.of(byline))
        if named.verdict == "spam" and not _name_was_raised(core, posts[0]):
            return Finding("unsure", "name", named.result, "name")
    return finding


def _name_was_raised(core: Core, post: Post) -> bool:
    """One card for a name is enough, and none once an admin has seen this message."""
    incident = incidents.about(core.db, post)
    return bool(incident and incident.outcome.ruled_by is not None) or incidents.is_raised(
        core.db, post.chat, post.sender.id, "name"
    )
