"""Who joined, whose message has stood for a day, and who has passed the check."""

from typing import NamedTuple

from chatsieve.store.connection import Store


class Arrival(NamedTuple):
    joined: float = 0
    stood: bool = False
    passed: bool = False


_UNKNOWN = Arrival()


def get(db: Store, chat: int, person: int) -> Arrival:
    query = "SELECT joined, stood, passed FROM arrivals WHERE chat = ? AND id = ?"
    row = db.conn.execute(query, (chat, person)).fetchone()
    return Arrival(*row) if row else _UNKNOWN


def note(db: Store, chat: int, person: int, now: float, field: str, value: float = 1) -> None:
    assert field in Arrival._fields
    db.conn.execute(
        f"""INSERT INTO arrivals (chat, id, time, {field}) VALUES (?, ?, ?3, ?4)
        ON CONFLICT DO UPDATE SET time = ?3, {field} = ?4""",
        (chat, person, now, value),
    )


def joined_between(db: Store, chat: int, start: float, end: float) -> list[int]:
    query = "SELECT id FROM arrivals WHERE chat = ? AND joined AND joined BETWEEN ? AND ?"
    return [person for (person,) in db.conn.execute(query, (chat, start, end))]


def count_joins(db: Store, chat: int, start: float, end: float) -> int:
    query = "SELECT count(*) FROM arrivals WHERE chat = ? AND joined AND joined BETWEEN ? AND ?"
    return int(db.conn.execute(query, (chat, start, end)).fetchone()[0])
