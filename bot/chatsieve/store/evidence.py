"""What lookups have fetched. It expires, so this is also their cache."""

import json
from typing import Literal, NamedTuple

from chatsieve.botapi.post import Json, to_json
from chatsieve.store.connection import Store

Source = Literal["profile"]


class Key(NamedTuple):
    chat: int
    subject: str
    source: Source

    @classmethod
    def of_profile(cls, chat: int, person: int) -> "Key":
        return cls(chat, f"user {person}", "profile")


def get(db: Store, key: Key, now: float) -> Json | None:
    """None if nobody has asked. Empty until the answer comes, or if none does."""
    query = "SELECT value FROM evidence WHERE (chat, subject, source) = (?, ?, ?) AND expires > ?"
    row = db.conn.execute(query, (*key, now)).fetchone()
    return json.loads(row[0]) if row else None


def put(db: Store, key: Key, value: Json, expires: float) -> None:
    db.conn.execute("REPLACE INTO evidence VALUES (?, ?, ?, ?, ?)", (*key, to_json(value), expires))
