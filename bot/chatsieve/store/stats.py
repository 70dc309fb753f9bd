"""How the filter has done in a group."""

from typing import NamedTuple

from chatsieve.store.connection import Store
from chatsieve.store.messages import DAY

DAYS = 30


class Figures(NamedTuple):
    messages: int = 0
    stopped: int = 0  # Deleted by the bot, and not overruled
    flagged: int = 0
    missed: int = 0  # Left alone by the bot, and then called spam
    wrongly_deleted: int = 0
    wrongly_flagged: int = 0
    open: int = 0
    spam: int = 0
    held: int = 0
    released: int = 0  # Held, and brought back by the author or an admin
    raids: int = 0

    @property
    def mistakes(self) -> int:
        return self.missed + self.wrongly_deleted + self.wrongly_flagged

    @property
    def good(self) -> int:
        return max(self.messages - self.spam, self.wrongly_deleted)


def by_day(db: Store, chat: int, now: float) -> dict[int, Figures]:
    """Each of the last DAYS days, by its number since 1970 in UTC.

    What still waits from before them counts on the first, so the total is all that waits.
    """
    first = int(now // DAY) - DAYS + 1
    query = "SELECT day, messages FROM traffic WHERE chat = ? AND day >= ?"
    traffic = dict(db.conn.execute(query, (chat, first)).fetchall())
    query = """SELECT
        count(*) FILTER (WHERE action = 'delete' AND remove AND gone),
        count(*) FILTER (WHERE action IN ('flag', 'watch')),
        count(*) FILTER (WHERE action = 'leave' AND label = 'spam'),
        count(*) FILTER (WHERE action = 'delete' AND NOT remove AND ruled_by IS NOT NULL),
        count(*) FILTER (WHERE action IN ('flag', 'watch') AND label = 'ham'),
        count(*) FILTER (WHERE waiting),
        count(*) FILTER (WHERE remove AND relation != 'mirror'),
        count(*) FILTER (WHERE action = 'hold'),
        count(*) FILTER (WHERE action = 'hold' AND NOT remove),
        (SELECT count(*) FROM raids WHERE chat = ?1 AND start >= ?2 AND start < ?3)
        FROM incidents WHERE chat = ?1 AND time >= ?2 AND time < ?3"""
    days = {
        day: Figures(
            traffic.get(day, 0),
            *db.conn.execute(query, (chat, day * DAY, (day + 1) * DAY)).fetchone(),
        )
        for day in range(first, first + DAYS)
    }
    query = "SELECT count(*) FROM incidents WHERE chat = ? AND time < ? AND waiting"
    (older,) = db.conn.execute(query, (chat, first * DAY)).fetchone()
    return days | {first: days[first]._replace(open=days[first].open + older)}


def since(db: Store, chat: int, time: float) -> dict[str, int]:
    """What the bot `deleted` and `held` since then, and what is `waiting`, however old."""
    query = """SELECT count(*) FILTER (WHERE time >= ?2 AND action = 'delete' AND gone),
        count(*) FILTER (WHERE time >= ?2 AND action = 'hold'), count(*) FILTER (WHERE waiting)
        FROM incidents WHERE chat = ?1"""
    row = db.conn.execute(query, (chat, time)).fetchone()
    return dict(zip(("deleted", "held", "waiting"), row, strict=True))


def total(days: dict[int, Figures]) -> Figures:
    return Figures(*map(sum, zip(*days.values(), strict=True)))
