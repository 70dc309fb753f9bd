"""Which cards each admin, or log chat, wants."""

from typing import Literal

from chatsieve.store.connection import Store

Wants = Literal["all", "decisions", "digest", "none"]


def wants(db: Store, chat: int) -> Wants:
    row = db.conn.execute(
        f"SELECT wants FROM listeners WHERE chat = ? AND {db.ours}", (chat,)
    ).fetchone()
    return row[0] if row else "all"


def choose(db: Store, chat: int, choice: Wants, now: float) -> None:
    db.conn.execute("REPLACE INTO listeners VALUES (?, ?, ?, ?)", (chat, db.bot, choice, now))


def owed_a_digest(db: Store, before: float) -> list[tuple[int, float]]:
    """Each with the time of its last."""
    query = f"SELECT chat, time FROM listeners WHERE wants = 'digest' AND time <= ? AND {db.ours}"
    return db.conn.execute(query, (before,)).fetchall()
