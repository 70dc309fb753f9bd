"""Setting a group's flag and hold cut-offs from the scores of its live messages."""

from chatsieve.core import Core
from chatsieve.store import groups
from chatsieve.store.connection import Store
from chatsieve.store.groups import Group
from chatsieve.store.tables import INCIDENT_DAYS, Table
from chatsieve.telegram.post import Post
from chatsieve_model import Result
from chatsieve_model.engine import traffic

RENEWED_EVERY = 100
LATER_ONE_IN = 10  # Once the window is full, so that a busy group does not pay for every message


def _add(db: Store, chat: int, sender: int, now: float, excess: float) -> int:
    """Returns its number in the group."""
    last = "SELECT coalesce(max(number), 0) FROM samples WHERE chat = ?"
    number: int = db.conn.execute(last, (chat,)).fetchone()[0] + 1
    row = (chat, number, sender, int(now), excess)
    db.conn.execute("INSERT INTO samples VALUES (?, ?, ?, ?, ?)", row)
    return number


def _drop_up_to(db: Store, chat: int, number: int) -> None:
    db.conn.execute("DELETE FROM samples WHERE chat = ? AND number <= ?", (chat, number))


def _of_the_blameless(db: Store, chat: int) -> list[tuple[int, float]]:
    """Senders and scores, newest first, without raids and those who proved to be spammers."""
    query = """SELECT sender, excess FROM samples WHERE chat = ?1
        AND sender NOT IN (
            SELECT sender FROM incidents WHERE chat = ?1 AND (label = 'spam' OR sanction = 'ban'))
        AND NOT EXISTS (SELECT 1 FROM raids WHERE chat = ?1 AND NOT stopped
            AND samples.time BETWEEN start AND until)
        ORDER BY number DESC"""
    return db.conn.execute(query, (chat,)).fetchall()


def _count(db: Store, chat: int) -> int:
    return int(
        db.conn.execute("SELECT count(*) FROM samples WHERE chat = ?", (chat,)).fetchone()[0]
    )


def note(core: Core, group: Group, post: Post, result: Result) -> None:
    if group.sampled >= traffic.WINDOW and post.id % LATER_ONE_IN:
        return
    db, chat = core.db, group.chat
    if result.copy_of or result.repeat or (cutoff := core.engine.cutoff_to_check(chat)) is None:
        return
    number = _add(db, chat, post.sender.id, core.now(), result.score - cutoff)
    if number % RENEWED_EVERY == 0:
        _drop_up_to(db, chat, number - traffic.WINDOW)
        renew(core, chat)


def renew(core: Core, chat: int) -> None:
    flag_shift = traffic.flag_shift(_of_the_blameless(core.db, chat))
    groups.update(core.db, chat, flag_shift=round(flag_shift, 2), sampled=_count(core.db, chat))


ROWS = (Table("samples", "move", "sender = :id", "time < :time", INCIDENT_DAYS),)
