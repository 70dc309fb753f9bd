"""What is kept of a group's talk: enough to choose what to learn from, and to undo a ban."""

import json
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from chatsieve.store.connection import Store
from chatsieve.telegram.post import Post
from chatsieve_model.records import Message

# As it was judged when posted. A doubtful one has only its score against it.
Grade = Literal["good", "doubtful", "suspect"]


class Remark(NamedTuple):
    """A row of the `talk` table, less its chat. What follows `grade` is filled in later."""

    message: int
    sender: int
    date: int
    grade: Grade
    digest: str = ""  # Its label's, in hex
    wording: str = ""  # A hash that its copies share
    addresses: str = ""  # Their hashes, with spaces between
    words: float = 0
    size: int = 0  # The bytes that learning it takes
    suspicion: float = 0  # Its score without the group's labels, as a share of the flag cut-off
    is_learnt: bool = False


def _select(db: Store, chat: int, condition: str, *values: object) -> list[Remark]:
    query = f"SELECT {', '.join(Remark._fields)} FROM talk WHERE chat = ? AND {condition}"
    return list(map(Remark._make, db.conn.execute(query, (chat, *values))))


def add(db: Store, post: Post, date: int, grade: Grade) -> None:
    statement = "INSERT OR IGNORE INTO talk (chat, message, sender, date, grade) VALUES (?,?,?,?,?)"
    db.conn.execute(statement, (post.chat, post.id, post.sender.id, date, grade))


def save(db: Store, chat: int, remarks: Iterable[Remark]) -> None:
    statement = f"REPLACE INTO talk VALUES (?{', ?' * len(Remark._fields)})"
    db.conn.executemany(statement, [(chat, *remark) for remark in remarks])


def remove(db: Store, chat: int, remarks: Iterable[Remark]) -> None:
    rows = [(chat, remark.message) for remark in remarks]
    db.conn.executemany("DELETE FROM talk WHERE chat = ? AND message = ?", rows)


def find(db: Store, chat: int, message: int) -> Remark | None:
    return next(iter(_select(db, chat, "message = ?", message)), None)


def sent_by(db: Store, chat: int, sender: int) -> list[Remark]:
    return _select(db, chat, "sender = ?", sender)


def chats_with_unread(db: Store, before: float) -> list[int]:
    query = "SELECT DISTINCT chat FROM talk INDEXED BY talk_unread WHERE digest = '' AND date <= ?"
    return [chat for (chat,) in db.conn.execute(query, (before,))]


def unread(db: Store, chat: int, before: float, limit: int) -> list[Remark]:
    return _select(db, chat, "digest = '' AND date <= ? ORDER BY date LIMIT ?", before, limit)


def read(db: Store, chat: int) -> list[Remark]:
    """Newest first."""
    return _select(db, chat, "digest != '' ORDER BY date DESC, abs(message) DESC")


def learnt_size(db: Store, chat: int) -> int:
    query = "SELECT total(size) FROM talk WHERE chat = ? AND is_learnt"
    return int(db.conn.execute(query, (chat,)).fetchone()[0])


def disown_ids(db: Store, chat: int) -> None:
    """As `messages.disown_ids`."""
    db.conn.execute("UPDATE OR REPLACE talk SET message = -message WHERE chat = ?", (chat,))


def add_forfeited(db: Store, chat: int, sender: int, ham: Sequence[Message], now: float) -> None:
    """Oldest first, and older than all of theirs that has been added so far."""
    rows = [(chat, sender, now, each.text, json.dumps(each.extra)) for each in reversed(ham)]
    db.conn.executemany("INSERT INTO forfeited VALUES (NULL, ?, ?, ?, ?, ?)", rows)


def take_forfeited(db: Store, chat: int, sender: int, limit: int) -> list[Message]:
    """Remove and return their oldest."""
    query = "SELECT id, text, extra FROM forfeited WHERE sender = ? AND chat = ?"
    rows = db.conn.execute(f"{query} ORDER BY id DESC LIMIT ?", (sender, chat, limit)).fetchall()
    db.conn.executemany("DELETE FROM forfeited WHERE id = ?", [row[:1] for row in rows])
    return [Message.of(text, json.loads(extra)) for _, text, extra in rows]


def drop_forfeited(db: Store, chat: int, sender: int) -> None:
    db.conn.execute("DELETE FROM forfeited WHERE sender = ? AND chat = ?", (sender, chat))
