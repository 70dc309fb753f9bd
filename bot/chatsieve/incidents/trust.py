"""Members' trust.

It comes only from messages that have stood unchallenged for a day. Telegram does not announce
what admins delete by hand, so anything flagged, reported or edited counts as challenged.
"""

import zlib
from collections.abc import Iterable

from chatsieve.core import Core
from chatsieve.detect import behaviour, lookalikes
from chatsieve.detect.standing import SUBSTANTIAL_WORDS
from chatsieve.incidents import learning
from chatsieve.store import incidents, members, messages
from chatsieve.store.groups import Group
from chatsieve.store.members import Member
from chatsieve.store.messages import DAY
from chatsieve.telegram.post import Json, Post
from chatsieve_model.engine import Fingerprint, chunks
from chatsieve_model.records import Message

CREDITS_FOR_TRUST = 4
DAYS_FOR_TRUST = 3
STEP = 20  # Messages in one transaction
STEP_CHARACTERS = 10_000
MOST_CAUGHT_UP = 500
CAUGHT_UP_CHARACTERS = 40_000


def catch_up(core: Core, group: Group, sender: int) -> bool:
    """After downtime, a sender's standing may be overdue. Returns whether it was."""
    is_overdue = messages.has_waiting(core.db, group.chat, sender, core.clock.reached() - DAY)
    return is_overdue and mature(core, group, MOST_CAUGHT_UP, CAUGHT_UP_CHARACTERS) > 0


def mature(core: Core, group: Group, limit: int = STEP, characters: int = STEP_CHARACTERS) -> int:
    """Credit the oldest messages that have stood for a day. Returns their number."""
    db = core.db
    due = messages.waiting(db, group.chat, core.clock.reached() - DAY, limit)
    due = next(chunks(due, characters, lambda each: len(each.post.text)), [])
    for post, _ in due:
        if not post.is_bare_command:
            note_author(core, post)
            member = _credited(core, post, members.get(db, group.chat, post.sender.id))
            member = member._replace(name=post.sender.name, username=post.sender.username)
            members.save(db, member._replace(messages=member.messages + 1, time=core.now()))
        messages.stop_waiting(db, post)
    return len(due)


def note_author(core: Core, post: Post, *, is_removed: bool = False) -> None:
    """So that a scammer's later copy is not held against them."""
    keys = lookalikes.keys(post.message)
    messages.add_authorship(core.db, post, lookalikes.as_removed(keys) if is_removed else keys)


def credit(core: Core, post: Post, member: Member) -> None:
    if (credited := _credited(core, post, member)) != member:
        members.save(core.db, credited)


def _credited(core: Core, post: Post, member: Member) -> Member:
    """A substantial message of their own ends being new and, unless it was edited, earns trust."""
    is_original, earns = note_saying(core, post), member.trust is None and not post.edited
    if not is_original or (member.is_settled and not earns):
        return member
    is_own = post.voice == "own" and not post.sender.is_placeholder
    if not is_own or post.text.startswith("/") or behaviour.only_greets(post.text):
        return member
    if not earns:
        return member._replace(is_settled=True)
    day, credits = post.date // DAY, member.credits + 1
    days = member.days + (day > member.last_day)
    if credits >= CREDITS_FOR_TRUST and days >= DAYS_FOR_TRUST:
        member = member._replace(trust="earned", trusted_since=post.date + DAY)
    return member._replace(
        name=post.sender.name, is_settled=True, credits=credits, days=days, last_day=day
    )


def note_saying(core: Core, post: Post) -> bool:
    """Returns whether it is substantial, and holds neither end of something said before."""
    fingerprint = Fingerprint.of(Message.of(post.own_text))
    words = [word for word in fingerprint.words if not word.isdecimal()]
    if min(fingerprint.size, len(words)) < SUBSTANTIAL_WORDS:
        return False
    keys = [
        zlib.crc32(" ".join(words[start : start + SUBSTANTIAL_WORDS]).encode())
        for start in range(len(words) - SUBSTANTIAL_WORDS + 1)
    ]
    original = not messages.any_said(core.db, post.chat, keys)
    messages.add_sayings(core.db, post.chat, (keys[0], keys[-1]), post.date // DAY)
    return original


def challenge(core: Core, posts: Iterable[Post]) -> None:
    """These messages earn no trust, and are not, or no longer, automatic ham."""
    for post in posts:
        learning.withdraw(core, post)
        messages.stop_waiting(core.db, post)


def forfeit(core: Core, chat: int, sender: int, *, for_good: bool = False) -> Json:
    """Take a sender's trust and automatic ham. Returns what `reinstate` needs."""
    db = core.db
    member = members.get(db, chat, sender)
    messages.stop_waiting_for(db, chat, sender)
    if member.credits or member.trusted:
        kept = member.trust if member.trust == "denied" else None
        members.save(db, member._replace(credits=0, days=0, last_day=0, trust=kept))
    fields = ("credits", "days", "last_day", "trust", "trusted_since")
    before = {field: getattr(member, field) for field in fields}
    return {"member": before} | learning.forfeit(core, chat, sender, for_good=for_good)


def reinstate(core: Core, chat: int, sender: int, forfeited: Json) -> None:
    member = members.get(core.db, chat, sender)
    before = forfeited["member"]
    is_still_denied = member.trust == "denied" and before["trust"] == "denied"
    if member.trust is None or is_still_denied:
        members.save(core.db, member._replace(**before))
    learning.reinstate(core, chat, sender, forfeited)


def release(core: Core, chat: int, sender: int, *, banned: bool = False) -> None:
    """An admin set or lifted a sanction by hand, so none is the bot's to set or lift any more."""
    for incident in incidents.with_sanctions(core.db, chat, sender):
        incident.outcome = incident.outcome._replace(sanction="none", until=0)
        incident.note_sanction("lift", "")
        incident.forfeit = {} if banned else incident.forfeit
        incidents.save(core.db, incident)
    member = members.get(core.db, chat, sender)
    if member.sanction != "none":
        members.save(core.db, member._replace(sanction="none", restriction=None))
    if banned:
        forfeit(core, chat, sender, for_good=True)


def notice_return(core: Core, post: Post) -> None:
    """Someone who posts has been let back in, though a host application may never hear of it."""
    member = members.get(core.db, post.chat, post.sender.id)
    if member.sanction != "none" and post.date > member.sanction_time + 60:
        release(core, post.chat, post.sender.id)
