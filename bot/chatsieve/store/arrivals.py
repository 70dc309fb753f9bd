"""Who joined, whose messages have stood for a day, and who has passed the check."""

from typing import NamedTuple

from chatsieve.botapi.post import Sender
from chatsieve.store.connection import Store


class Arrival(NamedTuple):
    joined: float = 0
    stood: bool = False
    passed: bool = False
    messages: int = 0


_UNKNOWN = Arrival()


def get(db: Store, chat: int, person: int) -> Arrival:
    query = "SELECT joined, stood, passed, messages FROM arrivals WHERE chat = ? AND id = ?"
    row = db.conn.execute(query, (chat, person)).fetchone()
    return Arrival(*row) if row else _UNKNOWN


def note(db: Store, chat: int, person: int, now: float, field: str, value: float = 1) -> None:
    assert field in Arrival._fields
    db.conn.execute(
        f"""INSERT INTO arrivals (chat, id, time, {field}) VALUES (?, ?, ?3, ?4)
        ON CONFLICT DO UPDATE SET time = ?3, {field} = ?4""",
        (chat, person, now, value),
    )


def count_message(db: Store, chat: int, person: Sender, now: float) -> None:
    """One that has stood for a day."""
    db.conn.execute(
        """INSERT INTO arrivals (chat, id, time, stood, messages, name, username)
        VALUES (?, ?, ?3, 1, 1, ?4, ?5)
        ON CONFLICT DO UPDATE SET time = ?3, stood = 1, messages = messages + 1,
        name = ?4, username = ?5""",
        (chat, person.id, now, person.name, person.username),
    )


def joined_between(db: Store, chat: int, start: float, end: float) -> list[int]:
    query = "SELECT id FROM arrivals WHERE chat = ? AND joined AND joined BETWEEN ? AND ?"
    return [person for (person,) in db.conn.execute(query, (chat, start, end))]


def count_joins(db: Store, chat: int, start: float, end: float) -> int:
    query = "SELECT count(*) FROM arrivals WHERE chat = ? AND joined AND joined BETWEEN ? AND ?"
    return int(db.conn.execute(query, (chat, start, end)).fetchone()[0])
