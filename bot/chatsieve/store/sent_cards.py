"""The cards that are out, so that they can be brought up to date and replied to."""

from typing import NamedTuple

from chatsieve.store.connection import Store


class Card(NamedTuple):
    chat: int
    message: int
    incident: int
    captioned: bool


def add(db: Store, card: Card) -> None:
    db.conn.execute("REPLACE INTO cards VALUES (?, ?, ?, ?, ?)", (*card, db.bot))


def of(db: Store, incident: int) -> list[Card]:
    query = f"SELECT chat, message, incident, captioned FROM cards WHERE incident = ? AND {db.ours}"
    return [Card(*row) for row in db.conn.execute(query, (incident,))]


def incident_on(db: Store, chat: int, message: int) -> int | None:
    query = f"SELECT incident FROM cards WHERE chat = ? AND message = ? AND {db.ours}"
    row = db.conn.execute(f"{query} ORDER BY bot DESC", (chat, message)).fetchone()
    return row[0] if row else None
