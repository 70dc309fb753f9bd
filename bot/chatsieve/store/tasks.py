"""Calls that are owed to Telegram. A task is stored with its cause, and outlives a crash."""

import json
from collections.abc import Iterable
from math import inf
from typing import Literal, NamedTuple, get_args

from chatsieve.botapi.post import Json, to_json
from chatsieve.store.connection import Store
from chatsieve.store.evidence import Source

Kind = Literal[
    "delete",
    "sanction",
    "call",  # Any call that sends no message
    "say",
    "result",  # Tells an admin what came of their command
    "warning",  # Tells the group which rights the bot lacks
    "repost",
    "card",  # May wait, and be merged into a digest
    "asked card",
    "raid card",
    "digest",  # Brings one up to date
    "unban",
    "refresh",
    "notice",  # Asks the admins to open the bot
    "callout",  # Tells an author that their message is gone, and how to get it back
    "unreact",
    "approval",  # Of a request to join
    Source,  # A lookup
]
# Each chat has several queues, so that no deletion waits for a ban or a message, and nothing waits
# for a slow service.
Lane = Literal["delete", "act", "send", Source]
LOOKUPS: tuple[Source, ...] = get_args(Source)

PATIENCE = 3  # A card waits for this many tries at its deletion or sanction.
LONGEST_WAIT_SECONDS = 1_000  # More than any message stands before the bot deletes it
# Such a task puts an admin's restriction back when the bot's mute ends, so Telegram's time rules.
_ENDS_A_MUTE = "kind = 'sanction' AND incident IS NULL"

_LANES: dict[Kind, Lane] = {
    "delete": "delete",
    "sanction": "act",
    "call": "act",
    "unreact": "act",
    "approval": "act",
    "unban": "act",
    **{source: source for source in LOOKUPS},
}


class Task(NamedTuple):
    """A row of the `tasks` table."""

    id: int
    lane: Lane
    chat: int
    kind: Kind
    incident: int | None
    payload: Json
    time: float
    due: float
    attempts: int
    bot: int


def add(
    db: Store, due: float, kind: Kind, chat: int, payload: Json, incident: int | None = None
) -> None:
    """A process with no bot of its own leaves the task to the bot of the incident's group."""
    db.conn.execute(
        """INSERT INTO tasks (lane, chat, kind, incident, payload, time, due, bot)
        VALUES (?, ?, ?, ?4, ?, ?6, ?6, coalesce(
            nullif(?, 0), (SELECT bot FROM incidents JOIN groups USING (chat) WHERE id = ?4), 0
        ))""",
        (_LANES.get(kind, "send"), chat, kind, incident, to_json(payload), due, db.bot),
    )


def _select(db: Store, condition: str, *values: object) -> list[Task]:
    rows = db.conn.execute(f"SELECT * FROM tasks WHERE {db.ours} AND {condition}", values)
    return [task._replace(payload=json.loads(row[5])) for row in rows for task in [Task(*row)]]


def of_incident(db: Store, incident: int) -> list[Task]:
    return _select(db, "incident = ?", incident)


def has(db: Store, kind: Kind, chat: int, payload: Json) -> bool:
    lane = _LANES.get(kind, "send")
    return bool(_select(db, f"{_ALIKE} AND payload = ?", lane, chat, kind, to_json(payload)))


def is_pending(db: Store, incident: int, kind: Kind) -> bool:
    return bool(_select(db, "incident = ? AND kind = ?", incident, kind))


def due(db: Store, lane: Lane, chat: int, now: float, limit: int) -> list[Task]:
    """Oldest first, except that cards which nobody asked for come last."""
    order = "ORDER BY kind = 'card', id LIMIT ?"
    return _select(db, f"lane = ? AND chat = ? AND due <= ? {order}", lane, chat, now, limit)


_ALIKE = "lane = ? AND chat = ? AND kind = ?"


def alike(db: Store, task: Task, limit: int) -> list[Task]:
    """All the tasks of its kind that wait for the same chat."""
    return _select(db, f"{_ALIKE} ORDER BY id LIMIT ?", task.lane, task.chat, task.kind, limit)


def delay_alike(db: Store, task: Task, until: float) -> None:
    statement = f"UPDATE tasks SET due = ?1 WHERE due < ?1 AND {_ALIKE} AND {db.ours}"
    db.conn.execute(statement, (until, task.lane, task.chat, task.kind))


def hasten(db: Store, seconds: float) -> None:
    db.conn.execute(f"UPDATE tasks SET due = due - ? WHERE NOT ({_ENDS_A_MUTE})", (seconds,))


def release_far_off(db: Store, now: float) -> None:
    """They were dated by another clock than this one."""
    far_off = _select(db, f"due > ? AND NOT ({_ENDS_A_MUTE})", now + LONGEST_WAIT_SECONDS)
    db.conn.executemany("UPDATE tasks SET due = ? WHERE id = ?", [(now, at.id) for at in far_off])


def move_mutes(db: Store, incidents: Iterable[int], seconds: float) -> None:
    """Move the ends of these incidents' mutes, if Telegram has yet to be told of them."""
    db.conn.executemany(
        """UPDATE incidents SET until = until + ?1 WHERE id = ?2 AND sanction = 'mute'
        AND EXISTS (SELECT 1 FROM tasks WHERE incident = ?2 AND kind = 'sanction')""",
        [(seconds, incident) for incident in incidents],
    )


def cap_mutes(db: Store, chat: int, member: int, latest: float) -> None:
    statement = "UPDATE incidents SET until = ?1 WHERE sender = ? AND +chat = ? AND until > ?1"
    db.conn.execute(statement, (latest, member, chat))


def drop_stale(db: Store, chat: int) -> None:
    """Those that name a message of a group which has become a supergroup."""
    kinds = json.dumps(["delete", "refresh", "digest", "call", "callout", *LOOKUPS])
    statement = "DELETE FROM tasks WHERE chat = ? AND kind IN (SELECT value FROM json_each(?))"
    db.conn.execute(statement, (chat, kinds))


def claim(db: Store, task: Task, until: float) -> bool:
    """Keep a task from other processes until then. False if one of them was first."""
    statement = "UPDATE tasks SET due = ? WHERE id = ? AND due = ?"
    return db.conn.execute(statement, (until, task.id, task.due)).rowcount > 0


def abandon_all(db: Store) -> None:
    db.conn.execute("DELETE FROM tasks")


def lanes(db: Store, after_id: int = 0) -> list[tuple[Lane, int, float]]:
    """Each queue that has tasks newer than that one, and when the first of them is due."""
    # The pluses keep SQLite from scanning the whole index for the sake of its order.
    query = (
        f"SELECT lane, chat, min(due) FROM tasks WHERE id > ? AND {db.ours} GROUP BY +lane, +chat"
    )
    return db.conn.execute(query, (after_id,)).fetchall()


def count_in(db: Store, lane: Lane, chat: int) -> int:
    query = "SELECT count(*) FROM tasks WHERE lane = ? AND chat = ?"
    return int(db.conn.execute(query, (lane, chat)).fetchone()[0])


def next_due(db: Store, lane: Lane, chat: int) -> float:
    query = f"SELECT min(due) FROM tasks WHERE lane = ? AND chat = ? AND {db.ours}"
    return db.conn.execute(query, (lane, chat)).fetchone()[0] or inf


def newest(db: Store) -> int:
    return db.conn.execute("SELECT max(id) FROM tasks").fetchone()[0] or 0


def count(db: Store) -> int:
    return int(db.conn.execute("SELECT count(*) FROM tasks").fetchone()[0])


def remove(db: Store, done: list[Task]) -> int:
    """Returns how many of them were still there."""
    ids = [(task.id,) for task in done]
    return db.conn.executemany("DELETE FROM tasks WHERE id = ?", ids).rowcount


def cancel(db: Store, incident: int, kind: Kind) -> None:
    db.conn.execute("DELETE FROM tasks WHERE incident = ? AND kind = ?", (incident, kind))


def postpone(db: Store, failed: list[Task], until: float) -> None:
    query = "UPDATE tasks SET due = ?, attempts = attempts + 1 WHERE id = ?"
    db.conn.executemany(query, [(until, task.id) for task in failed])
