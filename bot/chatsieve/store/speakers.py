"""The language of each chat."""

from chatsieve.store import groups
from chatsieve.store.connection import Store


def note(db: Store, person: int, language: str, now: float) -> None:
    db.conn.execute("REPLACE INTO speakers VALUES (?, ?, ?)", (person, language, now))


def language_of(db: Store, chat: int) -> str | None:
    """A log chat has no settings of its own, so it follows a group that it serves."""
    if chat < 0:
        group = groups.current(db, chat)
        return next(iter(groups.logging_to(db, group.chat)), group).language
    row = db.conn.execute("SELECT language FROM speakers WHERE id = ?", (chat,)).fetchone()
    return row[0] if row else None
