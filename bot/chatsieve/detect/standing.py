"""Who a sender is to the group."""

from typing import Literal, NamedTuple

from chatsieve.store import groups, incidents, members, messages
from chatsieve.store.connection import Store
from chatsieve.store.groups import Group
from chatsieve.store.messages import DAY
from chatsieve.telegram.post import Json, Post, Sender

SETTLING_SECONDS = 14 * DAY  # Until then, someone whom the bot has not heard may be an old member.
NEW_TRUST_SECONDS = 14 * DAY
SUBSTANTIAL_WORDS = 5  # A message with fewer says too little to go by.


class Standing(NamedTuple):
    staff: bool = False
    trusted: bool = False
    is_trust_new: bool = False  # It spares them flags, but not deletions.
    strikes: int = 0
    has_talked: bool = False  # Whether any message of theirs stands
    may_warn: bool = False  # Even a bare copy of spam may be their warning to others.
    newcomer: bool = False
    may_be_outsider: bool = False  # A newcomer if Telegram says that they are no member
    passed: bool = False

    @property
    def role(self) -> Literal["newcomer", "member", "trusted"]:
        return "trusted" if self.trusted else "newcomer" if self.newcomer else "member"


def knows_everyone(group: Group, now: float) -> bool:
    return now - group.since > SETTLING_SECONDS


def of(db: Store, group: Group, sender: Sender, now: float) -> Standing:
    """As much as every message needs. `with_record` adds what only a suspect one does."""
    member = members.get(db, group.chat, sender.id)
    if (since := members.trusted_since(db, group, member)) is not None:
        return Standing(trusted=True, is_trust_new=now - since < NEW_TRUST_SECONDS)
    if group.checks == "never":
        return Standing()
    passed = bool(member.passed) and not incidents.is_condemned(db, group.chat, sender.id)
    if member.is_settled or sender.is_bot or sender.is_placeholder:
        return Standing(passed=passed)
    if not (member.joined or member.is_outsider or sender.is_channel or knows_everyone(group, now)):
        return Standing(may_be_outsider=True, passed=passed)
    return Standing(newcomer=not groups.is_staff(db, group, sender.id), passed=passed)


def when_posted(db: Store, post: Post, standing: Standing) -> Standing:
    """An edit is judged by the trust that its author had at first."""
    if not standing.trusted:
        return standing
    first = messages.find(db, post.chat, post.id)
    member = members.get(db, post.chat, post.sender.id)
    had_it = (first and first.trusted) or member.trusted_since < post.date
    return standing if had_it else Standing()


def with_record(db: Store, group: Group, sender: int, standing: Standing, now: float) -> Standing:
    chat = group.chat
    strikes = incidents.count_strikes(db, chat, sender, now)
    member = members.get(db, chat, sender)
    has_talked = (
        member.messages
        or messages.has_unchallenged(db, chat, sender)
        or incidents.was_cleared(db, chat, sender)
    )
    may_warn = member.is_settled or (has_talked and not incidents.has_spammed(db, chat, sender))
    return standing._replace(
        staff=groups.is_staff(db, group, sender),
        strikes=strikes,
        has_talked=bool(has_talked),
        may_warn=bool(may_warn),
    )


def describe(db: Store, post: Post, now: float) -> Json:
    """For a card: new, member or trusted, and how many of their messages the bot has seen."""
    who = of(db, groups.current(db, post.chat)._replace(checks="doubt"), post.sender, now)
    member = members.get(db, post.chat, post.sender.id)
    earlier = max(member.messages, member.credits)
    count = earlier + messages.count_unmatured(db, post, now - DAY, trusted=who.trusted)
    return {
        "standing": "trusted" if who.trusted else "new" if who.newcomer else "member",
        "messages": max(count, 1),
    }
