"""What is kept of a group's talk, without its words: enough to choose what to learn from."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from chatsieve.store.connection import Store
from chatsieve.telegram.post import Post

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
