"""Who has posted which words and files, as hashes. It outlives the messages themselves."""

import json

from chatsieve.botapi.post import Post
from chatsieve.store.connection import Store
from chatsieve.store.messages import DAY


def add(db: Store, post: Post, keys: list[int]) -> None:
    rows = [(post.chat, post.sender.id, key, post.date // DAY) for key in keys]
    db.conn.executemany("REPLACE INTO authors VALUES (?, ?, ?, ?)", rows)


def count(db: Store, chat: int, sender: int, keys: list[int]) -> int:
    """How many of the keys are theirs."""
    query = """SELECT count(*) FROM authors
        WHERE chat = ? AND sender = ? AND key IN (SELECT value FROM json_each(?))"""
    return int(db.conn.execute(query, (chat, sender, json.dumps(keys))).fetchone()[0])
