"""The question that each person was last asked in a group's check."""

from typing import NamedTuple

from chatsieve.store.connection import Store


class Question(NamedTuple):
    """A row of the `questions` table."""

    chat: int
    person: int
    nonce: int
    first: int
    second: int
    slips: int
    to_join: bool
    time: float


def get(db: Store, chat: int, person: int, since: float) -> Question | None:
    query = "SELECT * FROM questions WHERE chat = ? AND person = ? AND time > ?"
    row = db.conn.execute(query, (chat, person, since)).fetchone()
    return Question(*row) if row else None


def chats_to_join(db: Store, person: int, since: float) -> list[int]:
    query = "SELECT chat FROM questions WHERE person = ? AND to_join AND time > ?"
    return [chat for (chat,) in db.conn.execute(query, (person, since))]


def save(db: Store, question: Question) -> None:
    db.conn.execute("REPLACE INTO questions VALUES (?, ?, ?, ?, ?, ?, ?, ?)", question)


def remove(db: Store, question: Question) -> None:
    db.conn.execute("DELETE FROM questions WHERE chat = ? AND person = ?", question[:2])
