"""What lookups have fetched. It expires, so this is also their cache."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from chatsieve.store.connection import Store
from chatsieve.telegram import media
from chatsieve.telegram.post import Json, Pasted, Post, to_json
from chatsieve_model.records import Message


class Key(NamedTuple):
    chat: int
    subject: str  # A person, a file or a text
    source: str


def person_subject(person: int) -> str:
    return f"user {person}"


def text_subject(text: str) -> str:
    """By the words, so that an answer does not outlive an edit."""
    return Message(text).digest.hex()


def about(db: Store, chat: int, subjects: list[str], now: float) -> dict[str, Json]:
    """The answers that have come, by their subjects."""
    query = """SELECT subject, value FROM evidence WHERE chat = ? AND expires > ? AND value != '{}'
        AND subject IN (SELECT value FROM json_each(?))"""
    rows = db.conn.execute(query, (chat, now, json.dumps(subjects)))
    return {subject: json.loads(value) for subject, value in rows}


def media_text(answers: Mapping[str, Json], posts: Sequence[Post | Pasted]) -> str:
    """What has been read in their files."""
    found = (answers.get(file.name, {}).get("text") for file in media.pictures_in(posts))
    return "\n".join(filter(None, found))


def latest_media_texts(db: Store, chat: int, limit: int) -> dict[str, str]:
    """By the names of their files."""
    query = """SELECT subject, json_extract(value, '$.text') AS text FROM evidence
        WHERE chat = ? AND text != '' ORDER BY expires DESC LIMIT ?"""
    return dict(db.conn.execute(query, (chat, limit)).fetchall())


def get(db: Store, key: Key, now: float) -> Json | None:
    """None if nobody has asked. Empty until the answer comes, or if none does."""
    query = "SELECT value FROM evidence WHERE (chat, subject, source) = (?, ?, ?) AND expires > ?"
    row = db.conn.execute(query, (*key, now)).fetchone()
    return json.loads(row[0]) if row else None


def put(db: Store, key: Key, value: Json, expires: float) -> None:
    db.conn.execute("REPLACE INTO evidence VALUES (?, ?, ?, ?, ?)", (*key, to_json(value), expires))


def count(db: Store, source: str, chat: int, now: float) -> tuple[int, int]:
    """How many of its questions have yet to expire: in all, and in that group."""
    query = """SELECT count(*), count(*) FILTER (WHERE chat = ?) FROM evidence
        WHERE source = ? AND expires > ?"""
    everywhere, here = db.conn.execute(query, (chat, source, now)).fetchone()
    return everywhere, here
