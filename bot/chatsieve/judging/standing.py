"""Who a sender is to the group."""

from typing import NamedTuple

from chatsieve.botapi.post import Json, Post, Sender
from chatsieve.store import arrivals, evidence, groups, incidents, members, messages
from chatsieve.store.connection import Store
from chatsieve.store.groups import Group
from chatsieve.store.incidents import Incident
from chatsieve.store.messages import DAY

STOLEN_SECONDS = 3600
SETTLING_SECONDS = 14 * DAY  # Until then, someone whom the bot has not heard may be an old member.


class Standing(NamedTuple):
    staff: bool = False
    trusted: bool = False
    has_strike: bool = False
    newcomer: bool = False  # And yet to pass the check
    may_be_outsider: bool = False  # A newcomer if Telegram says that they are no member
    passed: bool = False
    has_recent_spam: bool = False


_TRUSTED, _MEMBER, _UNKNOWN = Standing(trusted=True), Standing(), Standing(may_be_outsider=True)


def of(db: Store, group: Group, sender: Sender, now: float) -> Standing:
    """As much as every message needs. `with_record` adds what only a suspect one does."""
    member = members.get(db, group.chat, sender.id)
    if members.is_trusted(db, group, member):
        return _TRUSTED
    if group.checks == "never":
        return _MEMBER
    arrival = arrivals.get(db, group.chat, sender.id)
    if arrival.passed and not incidents.is_condemned(db, group.chat, sender.id):
        return Standing(passed=True)
    if arrival.stood or member.credits or sender.is_bot or sender.is_placeholder:
        return _MEMBER
    if not (arrival.joined or sender.is_channel or now - group.since > SETTLING_SECONDS):
        return _UNKNOWN
    return _MEMBER if groups.is_staff(db, group, sender.id) else Standing(newcomer=True)


def with_evidence(
    db: Store, group: Group, sender: Sender, standing: Standing, now: float
) -> Standing:
    if standing.may_be_outsider:
        profile = evidence.get(db, evidence.Key.of_person(group.chat, sender.id), now)
        if profile and profile["is_outsider"]:
            return Standing(newcomer=True)
    return standing


def when_posted(db: Store, post: Post, standing: Standing) -> Standing:
    """An edit is judged by the trust that its author had at first."""
    if not standing.trusted:
        return standing
    first = messages.find(db, post.chat, post.id)
    had_it = (first and first.trusted) or members.get(
        db, post.chat, post.sender.id
    ).trusted_since < post.date
    return standing if had_it else _MEMBER


def with_record(db: Store, group: Group, post: Post, standing: Standing, now: float) -> Standing:
    sender = post.sender.id
    return standing._replace(
        staff=groups.is_staff(db, group, sender),
        has_strike=incidents.has_strike(db, group.chat, sender, now),
        has_recent_spam=standing.trusted and bool(earlier_spam(db, post, now)),
    )


def earlier_spam(db: Store, post: Post, now: float) -> list[Incident]:
    """The sender's other spam within the hour, by the messages' own dates."""
    own = incidents.about(db, post)
    return [
        each
        for each in incidents.spam_since(db, post.chat, post.sender.id, now - STOLEN_SECONDS)
        if (not own or each.id != own.id) and abs(post.date - each.post.date) <= STOLEN_SECONDS
    ]


def is_known(db: Store, chat: int, person: int) -> bool:
    """Whether they have shown in any way that they are real."""
    member, arrival = members.get(db, chat, person), arrivals.get(db, chat, person)
    is_trusted = members.is_trusted(db, groups.current(db, chat), member)
    return bool(is_trusted or member.credits or arrival.stood or arrival.passed)


def describe(db: Store, post: Post, now: float) -> Json:
    """For a card: new, member or trusted, and how many of their messages the bot has seen."""
    group, sender = groups.current(db, post.chat)._replace(checks="doubt"), post.sender
    who = with_evidence(db, group, sender, of(db, group, sender, now), now)
    earlier = max(
        arrivals.get(db, post.chat, sender.id).messages,
        members.get(db, post.chat, sender.id).credits,
    )
    count = earlier + messages.count_unmatured(db, post, now - DAY, trusted=who.trusted)
    is_new = who.newcomer or (who.passed and not earlier)
    return {
        "standing": "trusted" if who.trusted else "new" if is_new else "member",
        "messages": max(count, 1),
    }
