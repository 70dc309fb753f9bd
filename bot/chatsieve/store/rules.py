"""A group's blocked and allowed phrases and domains."""

from typing import Literal, NamedTuple

from chatsieve.store.connection import Store
from chatsieve.store.groups import Group

Kind = Literal["block", "allow"]


class Rule(NamedTuple):
    """A row of the `rules` table."""

    id: int
    chat: int
    key: str
    text: str
    kind: Kind


def of(db: Store, chat: int) -> list[Rule]:
    return [Rule(*row) for row in db.conn.execute("SELECT * FROM rules WHERE chat = ?", (chat,))]


def in_force(db: Store, group: Group) -> list[Rule]:
    """Its own, and those of the groups that it is linked with."""
    if not group.linked_by:
        return of(db, group.chat)
    query = "SELECT * FROM rules WHERE chat IN (SELECT chat FROM groups WHERE linked_by = ?)"
    return [Rule(*row) for row in db.conn.execute(query, (group.linked_by,))]


def put(db: Store, chat: int, key: str, text: str, kind: Kind | None) -> None:
    """Set the one rule for a key, or with no kind remove it."""
    db.conn.execute("DELETE FROM rules WHERE chat = ? AND key = ?", (chat, key))
    if kind:
        db.conn.execute("INSERT INTO rules VALUES (NULL, ?, ?, ?, ?)", (chat, key, text, kind))
