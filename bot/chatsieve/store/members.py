"""What is known of each person in a group: name, arrival, trust and sanction."""

from typing import Any, Literal, NamedTuple

from chatsieve.store.connection import Store
from chatsieve.store.groups import Group, Sanction
from chatsieve.telegram.post import Sender

Trust = Literal["earned", "given", "denied"]


class Member(NamedTuple):
    """A row of the `members` table."""

    chat: int
    id: int
    name: str = ""
    credits: int = 0
    days: int = 0
    last_day: int = 0
    trust: Trust | None = None
    trusted_since: float = 0
    sanction: Sanction = "none"
    sanction_until: float = 0
    sanction_time: float = 0
    # An admin's own, as a ChatMember in JSON, while ours replaces it
    restriction: str | None = None
    username: str = ""
    joined: float = 0  # If the bot saw it
    is_outsider: bool = False  # They write in the group without being in it.
    messages: int = 0  # That have stood for a day
    passed: bool = False  # The check
    time: float = 0  # Of the latest news of them
    is_settled: bool = False  # No longer new, by a substantial message or an admin's word
    asked: float = 0  # When they were last offered the check

    @property
    def trusted(self) -> bool:
        return self.trust in ("earned", "given")


def get(db: Store, chat: int, member: int) -> Member:
    query = "SELECT * FROM members WHERE chat = ? AND id = ?"
    row = db.conn.execute(query, (chat, member)).fetchone()
    return Member(*row) if row else Member(chat, member)


def trusted_since(db: Store, group: Group, member: Member) -> float | None:
    """Here or, unless that is decided here, anywhere in the family. Given trust is of any age."""
    if member.trust or not group.family:
        return {"earned": member.trusted_since, "given": 0.0}.get(member.trust or "")
    query = """SELECT min(iif(trust = 'earned', trusted_since, 0)) FROM groups
        JOIN members USING (chat) WHERE family = ? AND id = ? AND trust IN ('earned', 'given')"""
    since: float | None = db.conn.execute(query, (group.family, member.id)).fetchone()[0]
    return since


def is_trusted(db: Store, group: Group, member: Member) -> bool:
    return trusted_since(db, group, member) is not None


def note(db: Store, chat: int, person: int, now: float, **fields: Any) -> None:
    save(db, get(db, chat, person)._replace(time=now, **fields))


def note_name(db: Store, chat: int, who: Sender, now: float) -> None:
    member = get(db, chat, who.id)
    if (member.name, member.username) != (who.name, who.username):
        save(db, member._replace(name=who.name, username=who.username, time=member.time or now))


def count_message(db: Store, chat: int, who: Sender, now: float) -> None:
    """One that has stood for a day."""
    count = get(db, chat, who.id).messages + 1
    note(db, chat, who.id, now, messages=count, name=who.name, username=who.username)


def trusts(db: Store, group: Group, person: int) -> bool:
    return is_trusted(db, group, get(db, group.chat, person))


def save(db: Store, member: Member) -> None:
    db.conn.execute(f"REPLACE INTO members VALUES ({','.join('?' * len(member))})", member)


def trusted(db: Store, chat: int) -> list[Member]:
    query = "SELECT * FROM members WHERE chat = ? AND trust IN ('earned', 'given')"
    return [Member(*row) for row in db.conn.execute(query, (chat,))]


def banned(db: Store, chat: int) -> set[int]:
    query = "SELECT id FROM members WHERE chat = ? AND sanction = 'ban'"
    return {member for (member,) in db.conn.execute(query, (chat,))}


def count_joins(db: Store, chat: int, start: float, end: float) -> int:
    query = "SELECT count(*) FROM members WHERE chat = ? AND joined AND joined BETWEEN ? AND ?"
    return int(db.conn.execute(query, (chat, start, end)).fetchone()[0])
