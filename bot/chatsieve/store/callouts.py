"""The notice to authors that was last sent in each topic or thread."""

import json
from typing import NamedTuple

from chatsieve.store.connection import Store


class Callout(NamedTuple):
    message: int
    time: float
    people: list[int]


def latest(db: Store, chat: int, thread: int, since: float) -> Callout | None:
    query = "SELECT message, time, people FROM callouts WHERE chat = ? AND thread = ? AND time > ?"
    row = db.conn.execute(query, (chat, thread, since)).fetchone()
    return Callout(row[0], row[1], json.loads(row[2])) if row else None


def save(db: Store, chat: int, thread: int, callout: Callout) -> None:
    row = (chat, thread, callout.message, callout.time, json.dumps(callout.people))
    db.conn.execute("REPLACE INTO callouts VALUES (?, ?, ?, ?, ?)", row)
