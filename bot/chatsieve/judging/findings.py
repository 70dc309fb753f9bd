"""What a message is: by admins' labels, then the group's rules, then its score."""

from typing import NamedTuple

from chatsieve.botapi.contents import SPELT_IN_EMOJI
from chatsieve.botapi.post import Post, merged
from chatsieve.core import Core
from chatsieve.judging import addresses, rulebook
from chatsieve.judging.rulebook import Rulebook
from chatsieve.store import incidents
from chatsieve.store.groups import Group
from chatsieve.store.incidents import Reason, Subject
from chatsieve_model import Result
from chatsieve_model.engine import clean
from chatsieve_model.records import Likeness, Message, Verdict

SHORTEST_ADVERT_NAME = 20  # In characters. Scoring every short name would double the work.
_COPY_REASONS: dict[Likeness, Reason] = {
    "distinctive": "copy",
    "file": "picture",
    "commonplace": "echo",
}


class Finding(NamedTuple):
    verdict: Verdict
    reason: Reason
    result: Result
    subject: Subject = "message"
    quote: str = ""  # The rule or the name, if the reason is one
    copy_of: bytes | None = None  # The digest of the spam that it repeats

    def as_dict(self) -> dict[str, object]:
        """As `check --json` prints it."""
        rule = {"rule": self.quote} if self.reason == "rule" else {}
        return self.result.as_dict() | {"verdict": self.verdict} | rule


def of_message(core: Core, group: Group, message: Message, sources: str = "") -> Finding:
    """The one verdict on a text, wherever it is asked for. Rules also see its `sources`."""
    return _of_message(core, group, rulebook.of(core.db, group.chat), message, sources)


def _of_message(
    core: Core, group: Group, rules: Rulebook, message: Message, sources: str = ""
) -> Finding:
    budget, chat = group.budget(core.budget), group.chat or None
    result = core.engine.classify(message, chat, budget)
    repeat = result.repeat
    blocked, rest = rules.match(message.text)
    blocked = blocked or rules.match(sources).blocked
    if blocked and not (repeat and repeat.likeness == "distinctive"):
        # Only the very message that an admin cleared, or the phrase could ride on any such.
        is_cleared = result.copy_of == "ham" and core.engine.label_on(chat, message)
        if not is_cleared:
            return Finding("spam", "rule", result, quote=blocked.text)
    if repeat:
        is_spam_anyway = (repeat.likeness, repeat.verdict) == ("commonplace", "spam")
        if is_spam_anyway:
            return Finding("spam", "score", result)
        return Finding(
            repeat.verdict, _COPY_REASONS[repeat.likeness], result, copy_of=repeat.original.digest
        )
    if rest != message.text and not result.copy_of:
        reduced = core.engine.classify(message._replace(text=rest), chat, budget)
        result = reduced if reduced.score < result.score and not reduced.repeat else result
    return Finding(result.verdict, "score", result)


def of_posts(core: Core, group: Group, posts: list[Post]) -> Finding:
    """On a message or an album and, if that is not spam, on who shows up with it."""
    first, rules = posts[0], rulebook.of(core.db, group.chat)
    finding = _of_message(core, group, rules, merged(posts), first.sources)
    if finding.verdict == "spam":
        return finding
    rule = rules.match(first.sender.signature).blocked
    if rule and not incidents.was_cleared(core.db, first.chat, first.sender.id, "named"):
        return Finding("spam", "named", finding.result, quote=rule.text)
    if finding.verdict != "ham" or finding.result.copy_of:
        return _or_name(core, group, rules, first, finding)
    if first.voice == "notice" and _promotes_an_address(first.text):
        return Finding("unsure", "name", finding.result, quote=first.text)
    if SPELT_IN_EMOJI in first.extra:
        return Finding("unsure", "emoji", finding.result)
    return _or_name(core, group, rules, first, finding)


def _or_name(core: Core, group: Group, rules: Rulebook, post: Post, finding: Finding) -> Finding:
    if finding.verdict == "ham" and len(post.byline) >= SHORTEST_ADVERT_NAME:
        named = _of_message(core, group, rules, Message.of(post.byline))
        if named.verdict == "spam" and named.reason != "rule" and not _name_was_raised(core, post):
            return Finding("unsure", "name", named.result, "name", post.byline)
    return finding


def _promotes_an_address(name: str) -> bool:
    """As "Free coins at shop.example" does, and "ann.lee" and "Dr.Ann Lee" do not."""
    name = clean(name)
    return any(
        address.host == addresses.TELEGRAM or (name[start:end].islower() and len(name.split()) > 2)
        for start, end, address in addresses.find(name)
        if address.is_link
    )


def _name_was_raised(core: Core, post: Post) -> bool:
    """One card for a name is enough, and none once an admin has seen this message."""
    incident = incidents.about(core.db, post)
    return bool(incident and incident.outcome.ruled_by is not None) or incidents.is_raised(
        core.db, post.chat, post.sender.id, "name"
    )
