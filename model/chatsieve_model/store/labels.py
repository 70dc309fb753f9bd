"""The labels, from which everything else is derived.

A message labelled several times has several rows. An admin's counts before an imported one, and
that before an automatic one. Among equals the newest counts. Removing a row brings back the next.
"""

import json
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from chatsieve_model.records import Example, Label, LabelRow, Lesson, Message, Origin
from chatsieve_model.store import fingerprints
from chatsieve_model.store.counts import Tally, write_rows
from chatsieve_model.store.database import Database
from chatsieve_model.store.scopes import Scope, ensure_scope, find_scope

# A file can say that an admin gave a label, so one that was given here outranks it.
RANK = """(CASE source WHEN 'admin' THEN 2 + (batch IS NULL) WHEN 'import' THEN 1 ELSE 0 END)
    << 48 | id"""
LIVE = "(batch IS NULL OR batch IN (SELECT id FROM batches WHERE live))"
# Whether the row `this` is the one that counts for its message
COUNTS = f"""this.id = (SELECT id FROM labels INDEXED BY labels_by_digest
    WHERE scope = this.scope AND digest = this.digest AND {LIVE} ORDER BY {RANK} DESC LIMIT 1)"""
# Automatic ham that goes mostly cancels what came, since swapping like for like moves no cut-off.
TURNOVER_OFFSET = 0.9


def example_from_row(label: Label, text: str, extra: str) -> Example:
    return Example(Message(text, () if extra == "[]" else tuple(json.loads(extra))), label)


_LESSON = "id, label, text, extra, source, author, sender, time"


def _lesson(row: tuple[Any, ...], scope: str | None = None) -> Lesson:
    example = example_from_row(*row[1:4])
    return Lesson(row[0], Example(example.message, example.label, Origin._make((*row[4:], scope))))


def current(db: Database, scope: Scope, digest: bytes) -> Lesson | None:
    """The label that counts for a message."""
    row = db.conn.execute(
        f"""SELECT {_LESSON} FROM labels INDEXED BY labels_by_digest
        WHERE scope = ? AND digest = ? AND {LIVE} ORDER BY {RANK} DESC LIMIT 1""",
        (scope.id, digest),
    ).fetchone()
    return _lesson(row) if row else None


def add(db: Database, scope_name: str, example: Example) -> int:
    """Store a label, update the counts, and return the id with which to `remove` it."""
    with db.writing():
        scope = ensure_scope(db, scope_name)
        with recounting(db, scope, [example.message.digest]):
            label_id = insert(db, scope, example)
        if example.origin.source == "admin":
            fingerprints.add(db, scope.id, label_id, example.message)
    return label_id


def teach(db: Database, scope_name: str, example: Example) -> None:
    """Add an admin's label, unless that very one stands."""
    with db.writing():
        old = current(db, ensure_scope(db, scope_name), example.message.digest)
        if not old or (old.example, old.example.origin.source) != (example, "admin"):
            add(db, scope_name, example)


def insert(db: Database, scope: Scope, example: Example, batch: int | None = None) -> int:
    """Write the row alone. The caller sees to the counts."""
    message, origin = example.message, example.origin
    cursor = db.conn.execute(
        """INSERT INTO labels
        (scope, digest, label, source, author, sender, time, batch, extra, text)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        (
            scope.id,
            message.digest,
            example.label,
            origin.source,
            origin.author,
            origin.sender,
            origin.time or time.time(),
            batch,
            json.dumps(message.extra) if message.extra else "[]",
            message.text,
        ),
    )
    assert cursor.lastrowid is not None
    return cursor.lastrowid


def remove(db: Database, scope_name: str, label_ids: Iterable[int]) -> int:
    """Take labels back exactly. Returns how many of them existed."""
    return _remove_where(
        db, scope_name, "id IN (SELECT value FROM json_each(?))", json.dumps(list(label_ids))
    )


def remove_message(db: Database, scope_name: str, message: Message) -> int:
    """Take back every label that a message has had. Returns their number."""
    return _remove_where(db, scope_name, "digest = ?", message.digest)


def rows_of(db: Database, scope: Scope, digest: bytes) -> list[LabelRow]:
    """Every label that a message has, whether or not it is the one that counts."""
    query = f"""SELECT {_LESSON}, batch FROM labels INDEXED BY labels_by_digest
        WHERE scope = ? AND digest = ? AND {LIVE}"""
    return list(map(LabelRow._make, db.conn.execute(query, (scope.id, digest))))


def put_back(db: Database, scope: Scope, row: LabelRow) -> None:
    """Under its old id, which gives it its old rank, and by which an incident knows it."""
    message = example_from_row(row.label, row.text, row.extra).message
    with recounting(db, scope, [message.digest]):
        cursor = db.conn.execute(
            f"""INSERT INTO labels (scope, digest, {_LESSON}, batch)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            (scope.id, message.digest, *row),
        )
    assert cursor.lastrowid is not None
    if row.source == "admin":
        fingerprints.add(db, scope.id, cursor.lastrowid, message)


def given_by(db: Database, person: int) -> list[int]:
    """This reads every label, so call it outside a transaction."""
    return [row[0] for row in db.conn.execute("SELECT id FROM labels WHERE author = ?", (person,))]


def scopes_with(db: Database, sender: int) -> list[str]:
    query = "SELECT name FROM scopes WHERE id IN (SELECT scope FROM labels WHERE sender = ?)"
    return [name for (name,) in db.conn.execute(query, (sender,))]


def forget_person(db: Database, person: int, given: list[int]) -> int:
    """Take back the labels on someone's messages, in every scope, and unsign those they gave."""
    with db.writing():
        db.conn.executemany("UPDATE labels SET author = NULL WHERE id = ?", zip(given))
        return sum(_remove_where(db, at, "sender = ?", person) for at in scopes_with(db, person))


def _remove_where(db: Database, scope_name: str, condition: str, *values: object) -> int:
    with db.writing():
        if not (scope := find_scope(db, scope_name)):
            return 0
        rows = db.conn.execute(
            f"SELECT id, digest FROM labels WHERE scope = ? AND {condition}", (scope.id, *values)
        ).fetchall()
        if rows:
            with recounting(db, scope, {digest for _, digest in rows}):
                db.conn.executemany("DELETE FROM labels WHERE id = ?", [row[:1] for row in rows])
        return len(rows)


@contextmanager
def recounting(db: Database, scope: Scope, digests: Collection[bytes]) -> Iterator[None]:
    """Keep the counts true while the body, in a transaction, relabels these messages."""
    before = [current(db, scope, digest) for digest in digests]
    yield
    tally, changes, withdrawn = Tally(), 0, 0
    for digest, old in zip(digests, before, strict=True):
        new = current(db, scope, digest)
        if old and not new and old.example.origin.source == "automatic":
            withdrawn += 1
        else:
            changes += 1
        if old == new:
            continue
        if old:
            tally.count(old.example, -1)
        if new:
            tally.count(new.example, +1)
    write_rows(db, scope.edition, list(tally.drain()))
    changes -= int(TURNOVER_OFFSET * withdrawn)
    db.conn.execute(
        """UPDATE scopes SET spam = spam + ?, ham = ham + ?, size = size + ?,
        changes = changes + ?, generation = generation + 1 WHERE id = ?""",
        (tally.messages["spam"], tally.messages["ham"], tally.size, changes, scope.id),
    )


def add_automatic(
    db: Database, scope_name: str, ham: Sequence[tuple[Message, int]], when: float
) -> list[int | None]:
    """Learn messages, each with its sender, as ham. Gives None for one that has a label already."""
    ids: list[int | None] = []
    with db.writing():
        scope = ensure_scope(db, scope_name)
        with recounting(db, scope, {message.digest for message, _ in ham}):
            for message, sender in ham:
                new = not current(db, scope, message.digest)
                example = Example(message, "ham", Origin("automatic", None, sender, when))
                ids.append(insert(db, scope, example) if new else None)
    return ids


def automatic(
    db: Database, scope_name: str, sender: int | None, skip: int, limit: int
) -> list[Lesson]:
    """A scope's automatic ham, or one sender's, newest first."""
    whose = "label = 'ham'" if sender is None else f"sender = {sender:d}"
    rows = db.conn.execute(
        f"""SELECT {_LESSON} FROM labels
        WHERE scope = (SELECT id FROM scopes WHERE name = ?) AND {whose} AND source = 'automatic'
        ORDER BY id DESC LIMIT ? OFFSET ?""",
        (scope_name, limit, skip),
    )
    return list(map(_lesson, rows))


def imported_ham(db: Database, scope_name: str, sender: int, time: float) -> list[Message]:
    """The automatic ham that a history gave as sent at that time."""
    query = """SELECT label, text, extra FROM labels INDEXED BY labels_by_sender
        WHERE sender = ? AND scope = (SELECT id FROM scopes WHERE name = ?)
        AND time = ? AND source = 'automatic' AND batch NOT NULL"""
    rows = db.conn.execute(query, (sender, scope_name, time))
    return [example_from_row(*row).message for row in rows]


def automatic_ids(db: Database, scope_name: str, ham: Iterable[tuple[bytes, int]]) -> list[int]:
    """Of these digests, each with its sender."""
    query = """SELECT id FROM labels INDEXED BY labels_by_digest
        WHERE scope = (SELECT id FROM scopes WHERE name = ?) AND digest = ?
        AND source = 'automatic' AND sender = ?"""
    return [found for each in ham for (found,) in db.conn.execute(query, (scope_name, *each))]


def newest(db: Database, scope: Scope, condition: str, *values: object, limit: int) -> list[Lesson]:
    """The newest of the labels that count and meet a condition."""
    rows = db.conn.execute(
        f"""SELECT {_LESSON} FROM labels AS this
        WHERE scope = ? AND {condition} AND {COUNTS} ORDER BY id DESC LIMIT ?""",
        (scope.id, *values, limit),
    )
    return list(map(_lesson, rows))


def page(db: Database, scope: Scope, label: Label, before_id: int, limit: int) -> list[Lesson]:
    return newest(db, scope, "label = ? AND id < ?", label, before_id, limit=limit)


def find(db: Database, scope: Scope, label_id: int) -> Lesson | None:
    """The label with that id, if it still counts."""
    return next(iter(newest(db, scope, "id = ?", label_id, limit=1)), None)


def counting(db: Database, scope: Scope) -> Iterator[Example]:
    """Every label that counts in a scope, oldest first, with its origin."""
    rows = db.conn.execute(
        f"SELECT {_LESSON} FROM labels AS this WHERE scope = ? AND {COUNTS} ORDER BY id",
        (scope.id,),
    )
    return (_lesson(row, scope.name).example for row in rows)
