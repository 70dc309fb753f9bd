"""The `inbox` table: updates that wait, and enough of handled ones to know them again."""

import json
import time
import zlib
from typing import NamedTuple

from chatsieve.store.connection import Store
from chatsieve.telegram.post import Json, to_json

REMEMBERED = 10_000
_EPOCH = time.time() - time.monotonic()


class Waiting(NamedTuple):
    id: int
    update_id: int
    chat: int
    time: float
    body: str


def stamp() -> float:
    """Orders arrivals and the calls that they prompt. No setting of any clock moves it."""
    return _EPOCH + time.monotonic()


def add(db: Store, arrivals: list[tuple[int, int, str]]) -> None:
    """Each is an update's id, its chat and its JSON. One that is known is left out."""
    now = stamp()
    db.conn.executemany(
        "INSERT OR IGNORE INTO inbox VALUES (NULL, ?, ?, ?, ?, 'waiting', ?, ?)",
        [(at, zlib.crc32(body.encode()), chat, now, body, db.bot) for at, chat, body in arrivals],
    )


def chats_waiting(db: Store) -> dict[int, int]:
    """Each with the id of its first update. It skips from chat to chat, for any size of backlog."""
    rows = f"inbox INDEXED BY inbox_waiting WHERE state = 'waiting' AND {db.ours}"
    query = f"""WITH RECURSIVE chats (this) AS (
            SELECT min(chat) FROM {rows}
            UNION ALL
            SELECT (SELECT min(chat) FROM {rows} AND chat > this) FROM chats WHERE this NOT NULL
        )
        SELECT this, (SELECT min(id) FROM {rows} AND chat = this) FROM chats WHERE this NOT NULL"""
    return dict(db.conn.execute(query).fetchall())


def waiting(db: Store, chat: int, first_id: int, limit: int) -> list[Waiting]:
    query = f"""SELECT id, update_id, chat, time, body FROM inbox INDEXED BY inbox_waiting
        WHERE state = 'waiting' AND chat = ? AND id >= ? AND {db.ours} ORDER BY id LIMIT ?"""
    return list(map(Waiting._make, db.conn.execute(query, (chat, first_id, limit))))


def is_waiting(db: Store, chat: int, kind: str) -> bool:
    query = (
        "SELECT 1 FROM inbox WHERE state = 'waiting' AND chat = ? AND json_type(body, ?) NOT NULL"
    )
    return db.conn.execute(query, (chat, f"$.{kind}")).fetchone() is not None


def backlog(db: Store) -> tuple[int, float]:
    """How many updates are waiting, and for how many seconds the oldest has."""
    query = f"SELECT count(*), min(time) FROM inbox WHERE state = 'waiting' AND {db.ours}"
    count, oldest = db.conn.execute(query).fetchone()
    return count, stamp() - oldest if count else 0


def mark_done(db: Store, ids: list[int]) -> None:
    these = "id IN (SELECT value FROM json_each(?))"
    db.conn.execute(
        f"UPDATE inbox SET state = 'done', body = NULL WHERE {these}", [json.dumps(ids)]
    )
    oldest_kept = min(ids, default=0) - REMEMBERED
    db.conn.execute("DELETE FROM inbox WHERE id < ? AND state = 'done'", (oldest_kept,))


def set_aside(db: Store, update: Waiting, now: float) -> None:
    db.conn.execute("UPDATE inbox SET state = 'set aside', time = ? WHERE id = ?", (now, update.id))


def abandon_all(db: Store) -> None:
    db.conn.execute("UPDATE inbox SET state = 'done', body = NULL")


def add_recheck(db: Store, task: int, chat: int, asked: Json) -> None:
    """Its id is negative, as none of Telegram's is."""
    add(db, [(-task, chat, to_json({"recheck": asked | {"chat": chat}}))])
