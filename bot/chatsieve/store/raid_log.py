"""The raids that each group has had."""

from typing import NamedTuple

from chatsieve.store.connection import Store, fresh_id


class Raid(NamedTuple):
    """A row of the `raids` table."""

    id: int
    chat: int
    start: float
    until: float
    stopped: float = 0

    def is_on(self, now: float) -> bool:
        return not self.stopped and now < self.until


def _select(db: Store, condition: str, value: int) -> Raid | None:
    row = db.conn.execute(f"SELECT * FROM raids WHERE {condition}", (value,)).fetchone()
    return Raid(*row) if row else None


def get(db: Store, number: int) -> Raid | None:
    return _select(db, "id = ?", number)


def latest(db: Store, chat: int) -> Raid | None:
    return _select(db, "chat = ? ORDER BY id DESC LIMIT 1", chat)


def current(db: Store, chat: int, now: float) -> Raid | None:
    raid = latest(db, chat)
    return raid if raid and raid.is_on(now) else None


def save(db: Store, raid: Raid) -> Raid:
    """A new one has the id 0, and is given a real one."""
    number = f"coalesce(nullif(?, 0), {fresh_id('raids')})"
    cursor = db.conn.execute(f"REPLACE INTO raids VALUES ({number}, ?, ?, ?, ?)", raid)
    return raid._replace(id=cursor.lastrowid or raid.id)
