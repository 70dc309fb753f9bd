"""The cards that are out, so that they can be brought up to date."""

import json
from typing import NamedTuple

from chatsieve.store.connection import Store
from chatsieve.telegram.post import Json, to_json


class Card(NamedTuple):
    chat: int
    message: int
    incident: int
    captioned: bool = False
    around: Json | None = None  # Its place, if it is the page of a /review
    explains: bool = False  # An admin has asked why.


def add(db: Store, card: Card) -> None:
    query = """REPLACE INTO cards (chat, message, incident, captioned, around, explains, bot)
        VALUES (?, ?, ?, ?, ?, ?, ?)"""
    db.conn.execute(query, (*card[:4], card.around and to_json(card.around), card.explains, db.bot))


def _select(db: Store, condition: str, *values: int) -> list[Card]:
    query = f"SELECT {', '.join(Card._fields)} FROM cards WHERE {condition} AND {db.ours}"
    rows = db.conn.execute(query, values)
    return [Card(*row)._replace(around=row[4] and json.loads(row[4])) for row in rows]


def of(db: Store, incident: int) -> list[Card]:
    return _select(db, "incident = ?", incident)


def at(db: Store, chat: int, message: int) -> Card | None:
    return next(iter(_select(db, "chat = ? AND message = ?", chat, message)), None)


def count_since(db: Store, chat: int, group: int, time: float) -> int:
    """The cards in a chat for a group's latest incidents."""
    query = """SELECT count(*) FROM incidents CROSS JOIN cards ON incident = id
        WHERE incidents.chat = ? AND time > ? AND +cards.chat = ?"""
    return int(db.conn.execute(query, (group, time, chat)).fetchone()[0])


def incident_on(db: Store, chat: int, message: int) -> int | None:
    return card.incident if (card := at(db, chat, message)) else None
