"""What lookups have fetched. It expires, so this is also their cache."""

import json
from typing import Literal, NamedTuple

from chatsieve.botapi.pictures import Picture
from chatsieve.botapi.post import Json, Post, to_json
from chatsieve.store.connection import Store
from chatsieve_model.records import Message

Source = Literal["profile", "pictures", "cas", "lols", "llm"]
BAN_LISTS: tuple[Source, ...] = ("cas", "lols")


class Key(NamedTuple):
    chat: int
    subject: str
    source: Source

    @classmethod
    def of_person(cls, chat: int, person: int, source: Source = "profile") -> "Key":
        return cls(chat, f"user {person}", source)

    @classmethod
    def of_picture(cls, chat: int, picture: Picture) -> "Key":
        return cls(chat, picture.name, "pictures")

    @classmethod
    def of_opinion(cls, post: Post) -> "Key":
        """By the words, so that an answer does not outlive an edit."""
        return cls(post.chat, Message(post.text).digest.hex(), "llm")


def get(db: Store, key: Key, now: float) -> Json | None:
    """None if nobody has asked. Empty until the answer comes, or if none does."""
    query = "SELECT value FROM evidence WHERE (chat, subject, source) = (?, ?, ?) AND expires > ?"
    row = db.conn.execute(query, (*key, now)).fetchone()
    return json.loads(row[0]) if row else None


def put(db: Store, key: Key, value: Json, expires: float) -> None:
    db.conn.execute("REPLACE INTO evidence VALUES (?, ?, ?, ?, ?)", (*key, to_json(value), expires))


def pictures_read(db: Store, chat: int, limit: int) -> dict[str, str]:
    """The latest texts, by their pictures' names."""
    query = """SELECT subject, json_extract(value, '$.text') AS text FROM evidence
        WHERE chat = ? AND +source = 'pictures' AND text != '' ORDER BY expires DESC LIMIT ?"""
    return dict(db.conn.execute(query, (chat, limit)).fetchall())


def count(db: Store, source: Source, chat: int, now: float) -> tuple[int, int]:
    """How many of its questions have yet to expire: in all, and in that group."""
    query = """SELECT count(*), count(*) FILTER (WHERE chat = ?) FROM evidence
        WHERE source = ? AND expires > ?"""
    everywhere, here = db.conn.execute(query, (chat, source, now)).fetchone()
    return everywhere, here
