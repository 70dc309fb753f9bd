"""What a message is: by admins' labels, then the group's rules, then its score."""

import re
from typing import NamedTuple

from chatsieve.botapi.contents import SPELT_IN_EMOJI
from chatsieve.botapi.post import Post, merged
from chatsieve.core import Core
from chatsieve.judging import addresses, rulebook
from chatsieve.judging.rulebook import Rulebook
from chatsieve.store import incidents
from chatsieve.store.groups import Group
from chatsieve.store.incidents import Reason, Subject
from chatsieve.store.rules import Rule
from chatsieve_model import Budget, Result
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
    profile: tuple[str, ...] = ()  # As tokens, if that is the subject
    in_picture: bool = False
    alike: tuple[Post, ...] = ()  # Earlier messages to which the finding applies too

    def as_dict(self) -> dict[str, object]:
        """As `check --json` prints it."""
        rule = {"rule": self.quote} if self.reason == "rule" else {}
        return self.result.as_dict() | {"verdict": self.verdict} | rule


def of_message(core: Core, group: Group, message: Message, budget: Budget | None = None) -> Finding:
    """The one verdict on a text, wherever it is asked for."""
    rules = rulebook.of(core.db, group)
    return _of_message(
        core, group.chat or None, budget or group.budget(core.budget), rules, message
    )


def _of_message(
    core: Core,
    chat: int | None,
    budget: Budget,
    rules: Rulebook,
    message: Message,
    sources: str = "",
) -> Finding:
    """A blocked account is looked for among its `sources` too."""
    result = core.engine.classify(message, chat, budget)
    repeat = result.repeat
    blocked, rest = rules.match(message.text)
    blocked = blocked or _blocked_account(rules, sources)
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


def of_posts(core: Core, group: Group, posts: list[Post], *, may_hold: bool = False) -> Finding:
    """On a message or an album and, if that is not spam, on who shows up with it."""
    first, rules = posts[0], rulebook.of(core.db, group)
    budget = group.hold_budget(core.budget) if may_hold else group.budget(core.budget)
    names = f"{first.sender.signature}\n{first.sources}"
    sources = names if first.sender.is_channel else first.sources
    finding = _of_message(core, group.chat, budget, rules, merged(posts), sources)
    if finding.verdict != "ham":
        return finding
    rule = rules.match_names(names).blocked
    if rule and _is_worth_asking(core, first, rule, may_hold=may_hold):
        return Finding("unsure", "named", finding.result, "name", rule.text)
    if not finding.result.copy_of:  # An admin has not cleared it.
        if first.voice == "notice" and promotes_an_address(first.text):
            return Finding("unsure", "name", finding.result, quote=first.text)
        if SPELT_IN_EMOJI in first.extra:
            return Finding("unsure", "emoji", finding.result)
    # A newcomer's own name is judged with the rest of their profile.
    if len(first.byline) >= SHORTEST_ADVERT_NAME and not (
        may_hold and first.byline == first.sender.name
    ):
        named = _of_message(core, group.chat, budget, rules, Message.of(first.byline))
        if named.verdict == "spam" and named.reason != "rule" and not _name_was_raised(core, first):
            return Finding("unsure", "name", named.result, "name", first.byline)
    return finding


def _blocked_account(rules: Rulebook, sources: str) -> Rule | None:
    """A rule that names the account itself is meant for it. Words in a name may be chance."""
    for username in re.findall(r"(?m)@\w+$", sources):
        rule = rules.match_names(username).blocked
        if rule and (meaning := rulebook.meaning_of(rule.text)) and meaning.address:
            return rule
    return None


def _is_worth_asking(core: Core, post: Post, rule: Rule, *, may_hold: bool) -> bool:
    """Admins are asked once about a name. A newcomer is held until they or the check answer."""
    if may_hold:
        return not incidents.was_cleared(core.db, post.chat, post.sender.id, "named")
    return not incidents.was_asked_about(core.db, post.chat, post.sender.id, rule.text)


def promotes_an_address(name: str) -> bool:
    """As "Free coins at shop.example" does, and "ann.lee" and "Dr.Ann Lee" do not."""
    name = clean(name)
    for start, end, address in addresses.find(name):
        written, follows_words = name[start:end], any(map(str.isalpha, name[:start]))
        if address.is_link and (
            address.host == addresses.TELEGRAM
            or addresses.is_surely_a_site(written)
            or (follows_words and not addresses.may_be_a_person(written))
            or (written.islower() and sum(word.isalnum() for word in name.split()) > 1)
        ):
            return True
    return False


def _name_was_raised(core: Core, post: Post) -> bool:
    """One card for a name is enough, and none once an admin has seen this message."""
    incident = incidents.about(core.db, post)
    return bool(incident and incident.outcome.ruled_by is not None) or incidents.is_raised(
        core.db, post.chat, post.sender.id, "name"
    )
