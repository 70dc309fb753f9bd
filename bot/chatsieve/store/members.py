"""What is known of a group's members. Most have no row until they earn or lose something."""

from typing import Literal, NamedTuple

from chatsieve.store.connection import Store
from chatsieve.store.groups import Group, Sanction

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

    @property
    def trusted(self) -> bool:
        return self.trust in ("earned", "given")


def get(db: Store, chat: int, member: int) -> Member:
    query = "SELECT * FROM members WHERE chat = ? AND id = ?"
    row = db.conn.execute(query, (chat, member)).fetchone()
    return Member(*row) if row else Member(chat, member)


def is_trusted(db: Store, group: Group, member: Member) -> bool:
    """Here or, unless that is decided here, in a linked group."""
    if member.trust or not group.linked_by:
        return member.trusted
    query = """SELECT 1 FROM groups JOIN members USING (chat)
        WHERE linked_by = ? AND id = ? AND trust IN ('earned', 'given')"""
    return db.conn.execute(query, (group.linked_by, member.id)).fetchone() is not None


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
