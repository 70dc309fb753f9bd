"""How the filter has done in a group. Every figure counts `Incident.effect`, and no intention."""

import math
from typing import NamedTuple

from chatsieve.store.connection import Store
from chatsieve.store.messages import DAY

DAYS = 30


class Figures(NamedTuple):
    messages: int = 0
    stopped: int = 0  # Deleted by the bot, and not overruled
    flagged: int = 0  # Also what it was refused the right to take down
    missed: int = 0  # Left alone by the bot, and then called spam
    wrongly_deleted: int = 0
    wrongly_flagged: int = 0
    open: int = 0
    spam: int = 0  # Gone, whoever removed it
    not_removed: int = 0  # It should be gone, and is not.
    held: int = 0
    released: int = 0  # Held, and brought back by the author or an admin
    raids: int = 0

    @property
    def mistakes(self) -> int:
        return self.missed + self.wrongly_deleted + self.wrongly_flagged

    @property
    def good(self) -> int:
        return max(self.messages - self.spam - self.not_removed, self.wrongly_deleted)


_CONDITIONS = {
    "stopped": "effect = 'delete' AND remove AND gone",
    "flagged": "effect IN ('flag', 'watch')",
    "missed": "effect = 'leave' AND label = 'spam'",
    "wrongly_deleted": "effect = 'delete' AND NOT remove AND ruled_by NOT NULL",
    "wrongly_flagged": "effect IN ('flag', 'watch') AND label = 'ham'",
    "spam": "effect NOT IN ('', 'notice') AND remove AND gone",
    "not_removed": "effect NOT IN ('', 'notice') AND remove AND NOT gone",
    "held": "effect IN ('hold', 'released')",
    "released": "effect = 'released'",
    "open": "waiting",
}
_COUNTS = ", ".join(f"count(*) FILTER (WHERE {each})" for each in _CONDITIONS.values())


def between(db: Store, chat: int, start: float, end: float = math.inf) -> Figures:
    """Without `messages`, which are known only by the day."""
    query = f"""SELECT {_COUNTS},
        (SELECT count(*) FROM raids WHERE chat = ?1 AND start >= ?2 AND start < ?3)
        FROM incidents WHERE chat = ?1 AND time >= ?2 AND time < ?3"""
    row = db.conn.execute(query, (chat, start, end)).fetchone()
    return Figures(**dict(zip((*_CONDITIONS, "raids"), row, strict=True)))


def since(db: Store, chat: int, start: float, end: float = math.inf) -> Figures:
    """As `between`, with all that still waits from before."""
    query = "SELECT count(*) FROM incidents WHERE chat = ? AND time < ? AND waiting"
    (older,) = db.conn.execute(query, (chat, start)).fetchone()
    figures = between(db, chat, start, end)
    return figures._replace(open=figures.open + older)


def by_day(db: Store, chat: int, now: float) -> dict[int, Figures]:
    """Each of the last DAYS days, by its number since 1970 in UTC.

    What still waits from before them counts on the first, so the total is all that waits.
    """
    first = int(now // DAY) - DAYS + 1
    query = "SELECT day, messages FROM traffic WHERE chat = ? AND day >= ?"
    traffic = dict(db.conn.execute(query, (chat, first)).fetchall())
    days = {}
    for day in range(first, first + DAYS):
        figures = (since if day == first else between)(db, chat, day * DAY, (day + 1) * DAY)
        days[day] = figures._replace(messages=traffic.get(day, 0))
    return days


def total(days: dict[int, Figures]) -> Figures:
    return Figures(*map(sum, zip(*days.values(), strict=True)))
