"""Who changed what and when, newest last, with what it takes to undo it."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from chatsieve.store import sanction_log, tasks
from chatsieve.store.connection import Store
from chatsieve.store.groups import Admin
from chatsieve.store.incident_records import Outcome
from chatsieve.store.logins import OPERATOR
from chatsieve.telegram.post import Json, to_json

PASSED_OVER = -1  # In place of the time at which it was undone


class Entry(NamedTuple):
    """A row of the `history` table."""

    id: int
    chat: int
    admin: int
    time: float
    kind: str
    change: Json
    name: str
    undone: float
    along: int | None
    result: str


def add(
    db: Store, chat: int, admin: Admin, now: float, kind: str, change: Json, result: str = ""
) -> int:
    query = "INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?, 0, NULL, ?)"
    row = (chat, admin.id, now, kind, to_json(change), admin.name, result)
    entry = db.conn.execute(query, row).lastrowid or 0
    # A ruling with no result only follows from a change to a label, and History leaves it out.
    if (numbers := incidents_in(change)) and (result or kind != "ruling"):
        sanction_log.attach(db, entry, chat, admin, numbers)
    return entry


def incidents_in(change: Json) -> list[int]:
    return [each["incident"] for each in (change, *change.get("steps", ())) if "incident" in each]


@contextmanager
def one_action(db: Store, begun: int | None = None) -> Iterator[None]:
    """A transaction whose entries, in whichever groups, have one Undo: that of `begun`, if any.

    What it leaves for later joins them. Of two such blocks, one in the other, the outer counts.
    """
    with db.writing():
        (newest,) = db.conn.execute("SELECT coalesce(max(id), 0) FROM history").fetchone()
        yield
        (first,) = db.conn.execute("SELECT min(id) FROM history WHERE id > ?", (newest,)).fetchone()
        if whole := begun or first:
            statement = "UPDATE history SET along = ?1 WHERE id > ?2 AND id != ?1"
            db.conn.execute(statement, (whole, newest))
            tasks.tie(db, db.unfinished, whole)


def _select(db: Store, condition: str, *values: Any) -> list[Entry]:
    rows = map(Entry._make, db.conn.execute(f"SELECT * FROM history WHERE {condition}", values))
    return [row._replace(change=json.loads(str(row.change))) for row in rows]


def get(db: Store, entry: int | None) -> Entry | None:
    return next(iter(_select(db, "id = ?", entry)), None)


def on_trust(db: Store, chat: int, person: int) -> Entry | None:
    """The latest choice of it that stands."""
    theirs = "kind = 'trust' AND NOT undone AND json_extract(change, '$.id') = ?"
    found = _select(db, f"chat = ? AND {theirs} ORDER BY id DESC LIMIT 1", chat, person)
    return next(iter(found), None)


def last(db: Store, admin: int, chat: int) -> Entry | None:
    """The action that /undo has not reached, of those with a part in that group.

    One that began in another group counts only while the admin could undo it there.
    """
    query = f"""SELECT whole.id FROM history AS part
        JOIN history AS whole ON whole.id = coalesce(part.along, part.id)
        WHERE part.admin = ?1 AND +part.chat = ?2 AND NOT part.undone
        AND (whole.chat = ?2 OR ?1 = {OPERATOR} OR EXISTS (
            SELECT 1 FROM admins JOIN groups USING (chat)
            WHERE chat = whole.chat AND admins.id = ?1 AND can_delete AND present
        )) AND part.id > ?3 AND whole.id > ?3 ORDER BY part.id DESC LIMIT 1"""
    latest = 0
    # A long action has parts that are newer than an action which began after it.
    while row := db.conn.execute(query, (admin, chat, latest)).fetchone():
        (latest,) = row
    return get(db, latest)


def along_with(db: Store, entry: Entry) -> list[Entry]:
    return _select(db, "id > ?1 AND along = ?1", entry.id)


def decided_since(db: Store, chat: int, entry: int) -> list[Entry]:
    """The rulings of later actions."""
    others = "id > ?2 AND along IS NOT ?2 AND kind IN ('ruling', 'unban') AND NOT undone"
    return _select(db, f"chat = ?1 AND {others}", chat, entry)


def page(db: Store, chat: int, before: int, limit: int) -> list[Entry]:
    """Without the parts that only followed from another, as rulings do from a changed label."""
    shown = "NOT (kind IN ('ruling', 'lifted ban') AND along NOT NULL AND result = '')"
    return _select(
        db, f"chat = ? AND id < ? AND {shown} ORDER BY id DESC LIMIT ?", chat, before, limit
    )


def has_settings(db: Store, chat: int) -> bool:
    return bool(_select(db, "chat = ? AND kind = 'setting' AND NOT undone LIMIT 1", chat))


def stamp(entry: Entry) -> int:
    """Tells it from a later entry, which may be given the same id."""
    return zlib.crc32(to_json(entry).encode())


def mark_undone(db: Store, entry: Entry, now: float) -> None:
    statement = "UPDATE history SET undone = ?2 WHERE id >= ?1 AND ?1 IN (id, along)"
    db.conn.execute(statement, (entry.id, now))
    tasks.drop_steps(db, None, "entry", entry.id)


class Step(NamedTuple):
    """One incident's part in a ruling."""

    incident: int
    before: Outcome
    after: Outcome
    appealed: bool = False  # Whether it answered an appeal

    @classmethod
    def load(cls, fields: Json) -> "Step":
        before, after = Outcome(**fields["before"]), Outcome(**fields["after"])
        return cls(fields["incident"], before, after, fields.get("appealed", False))


def of_steps(steps: list[Step]) -> Json:
    """The `change` of a ruling."""
    return {
        "steps": [
            each._asdict() | {"before": each.before._asdict(), "after": each.after._asdict()}
            for each in steps
        ]
    }
