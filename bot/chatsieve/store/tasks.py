"""The work that is owed, which waits in a queue for each lane and chat."""

import json
from collections.abc import Awaitable, Callable, Iterable
from math import inf
from typing import Any, NamedTuple

from chatsieve.store.connection import Store
from chatsieve.telegram.post import Json, to_json

PATIENCE = 3  # A card waits for this many tries at its deletion or sanction.
LONGEST_WAIT_SECONDS = 4_000  # More than any message stands before the bot deletes it
# Such a task puts an admin's restriction back when the bot's mute ends, so Telegram's time rules.
_ENDS_A_MUTE = "kind = 'sanction' AND incident IS NULL"


_ALIKE = "lane = ? AND chat = ? AND kind = ?"

_TO_CHAT = "lane = 'send' AND chat = ?"
_REPLY = f"{_TO_CHAT} AND kind IN ('say', 'asked card')"


class Lane(NamedTuple):
    """Each chat has a queue in each, so that no deletion waits for a ban or a slow service."""

    name: str
    at_once: int = 12  # Chats. With many more connections, httpx spends its time choosing.
    patience: float | None = 0.1  # See `Slots`.
    batch: int = 1
    gives_way: float = 0  # For so many seconds, to updates that still wait at Telegram


class TaskKind(NamedTuple):
    name: str
    lane: Lane
    # Given an Attempt. Returns the seconds for which the chat's lane should rest, if any.
    perform: Callable[[Any], Awaitable[float | None]]
    # Given the Core and the Task. If it returns seconds, nothing is sent now and the lane rests.
    put_off: Callable[[Any, "Task"], float | None] | None = None
    is_unasked: bool = False  # It leaves room for answers.
    names_a_message: bool = False  # Then it is void once its group has become a supergroup.


DELETE, ACT, SEND = Lane("delete", batch=100), Lane("act"), Lane("send")
STEPS = Lane("steps", patience=None)  # Long work on the database alone


class Task(NamedTuple):
    """A row of the `tasks` table."""

    id: int
    lane: str
    chat: int
    kind: str
    incident: int | None
    payload: Json
    time: float
    due: float
    attempts: int
    bot: int


def add(
    db: Store,
    due: float,
    lane: str,
    kind: str,
    chat: int,
    payload: Json,
    incident: int | None = None,
) -> None:
    """A process with no bot of its own leaves the task to the bot of the group that it is about."""
    db.conn.execute(
        """INSERT INTO tasks (lane, chat, kind, incident, payload, time, due, bot)
        VALUES (?, ?, ?, ?4, ?, ?6, ?6, coalesce(
            nullif(?, 0), (SELECT bot FROM incidents JOIN groups USING (chat) WHERE id = ?4),
            (SELECT bot FROM groups WHERE ?1 = 'steps' AND chat = ?2), 0
        ))""",
        (lane, chat, kind, incident, to_json(payload), due, db.bot),
    )


def put_back(db: Store, task: Task) -> None:
    """Under its old id, which gives it its old place."""
    row = task._asdict() | {"payload": to_json(task.payload)}
    db.conn.execute(f"INSERT INTO tasks VALUES (:{', :'.join(row)})", row)


def tie(db: Store, numbers: list[int], entry: int) -> None:
    """Note the action in the history of which these are the rest."""
    statement = "UPDATE tasks SET payload = json_set(payload, '$.entry', ?) WHERE id = ?"
    db.conn.executemany(statement, [(entry, number) for number in numbers])


def drop_steps(db: Store, chat: int | None, field: str, value: int) -> None:
    """Those with that in their payload, in one group or in all."""
    where = "" if chat is None else f"AND chat = {chat:d}"
    statement = f"DELETE FROM tasks WHERE lane = ? {where} AND json_extract(payload, ?) = ?"
    db.conn.execute(statement, (STEPS.name, f"$.{field}", value))


def _select(db: Store, condition: str, *values: object) -> list[Task]:
    rows = db.conn.execute(f"SELECT * FROM tasks WHERE {db.ours} AND {condition}", values)
    return [task._replace(payload=json.loads(str(task.payload))) for task in map(Task._make, rows)]


def of_incident(db: Store, incident: int) -> list[Task]:
    return _select(db, "incident = ?", incident)


def has(db: Store, lane: str, kind: str, chat: int, payload: Json) -> bool:
    return bool(_select(db, f"{_ALIKE} AND payload = ?", lane, chat, kind, to_json(payload)))


def drop_kinds(db: Store, chat: int, kinds: list[str]) -> None:
    statement = "DELETE FROM tasks WHERE chat = ? AND kind IN (SELECT value FROM json_each(?))"
    db.conn.execute(statement, (chat, json.dumps(kinds)))


def is_pending(db: Store, incident: int, kind: str) -> bool:
    return bool(_select(db, "incident = ? AND kind = ?", incident, kind))


def due(db: Store, lane: str, chat: int, now: float, limit: int) -> list[Task]:
    """Oldest first, except that cards which nobody asked for come last."""
    order = "ORDER BY kind = 'card', id LIMIT ?"
    return _select(db, f"lane = ? AND chat = ? AND due <= ? {order}", lane, chat, now, limit)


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


def claim(db: Store, task: Task, until: float) -> bool:
    """Keep a task from other processes until then. False if one of them was first."""
    statement = "UPDATE tasks SET due = ? WHERE id = ? AND due = ?"
    return db.conn.execute(statement, (until, task.id, task.due)).rowcount > 0


def abandon_all(db: Store) -> None:
    db.conn.execute("DELETE FROM tasks")


def lanes(db: Store, after_id: int = 0) -> list[tuple[str, int, float]]:
    """Each queue that has tasks newer than that one, and when the first of them is due."""
    # The pluses keep SQLite from scanning the whole index for the sake of its order.
    query = (
        f"SELECT lane, chat, min(due) FROM tasks WHERE id > ? AND {db.ours} GROUP BY +lane, +chat"
    )
    return db.conn.execute(query, (after_id,)).fetchall()


def count_in(db: Store, lane: str, chat: int) -> int:
    query = "SELECT count(*) FROM tasks WHERE lane = ? AND chat = ?"
    return int(db.conn.execute(query, (lane, chat)).fetchone()[0])


def count_about(db: Store, lane: str, chat: int, person: int, latest: int) -> int:
    """How many of the latest lookups in that queue are about them."""
    query = """SELECT count(*) FROM (
        SELECT payload FROM tasks WHERE lane = ? AND chat = ? ORDER BY due DESC LIMIT ?
    ) WHERE json_extract(payload, '$.person.id') = ?"""
    return int(db.conn.execute(query, (lane, chat, latest, person)).fetchone()[0])


def waiting_in(db: Store, lane: str, chat: int) -> list[Task]:
    return _select(db, "lane = ? AND chat = ? ORDER BY id", lane, chat)


def next_due(db: Store, lane: str, chat: int) -> float:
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


def cancel(db: Store, incident: int, kind: str) -> None:
    db.conn.execute("DELETE FROM tasks WHERE incident = ? AND kind = ?", (incident, kind))


def postpone(db: Store, failed: list[Task], until: float) -> None:
    query = "UPDATE tasks SET due = ?, attempts = attempts + 1 WHERE id = ?"
    db.conn.executemany(query, [(until, task.id) for task in failed])


def count_replies(db: Store, chat: int, after_id: int = 0) -> int:
    query = f"SELECT count(*) FROM tasks WHERE {_REPLY} AND id > ?"
    return int(db.conn.execute(query, (chat, after_id)).fetchone()[0])


def drop_replies(db: Store, chat: int, after_id: int) -> None:
    db.conn.execute(f"DELETE FROM tasks WHERE {_REPLY} AND id > ?", (chat, after_id))


def drop_messages_to(db: Store, chat: int) -> None:
    """Also those that nobody asked for."""
    db.conn.execute(f"DELETE FROM tasks WHERE {_TO_CHAT} AND {db.ours}", (chat,))


def is_waiting(db: Store, chat: int, kind: str) -> bool:
    return bool(_select(db, f"{_TO_CHAT} AND kind = ?", chat, kind))


def exists(db: Store, task: Task) -> bool:
    return bool(_select(db, "id = ?", task.id))


def delay(db: Store, incident: int, kind: str, until: float) -> None:
    statement = "UPDATE tasks SET due = ? WHERE incident = ? AND kind = ?"
    db.conn.execute(statement, (until, incident, kind))


def is_looking_up(db: Store, chat: int, person: int) -> bool:
    about_them = (
        "json_extract(payload, '$.person.id') = ? AND json_type(payload, '$.about') NOT NULL"
    )
    return bool(_select(db, f"chat = ? AND {about_them} LIMIT 1", chat, person))
