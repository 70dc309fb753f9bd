"""Imports and rebuilds, which must not keep a running bot waiting for the write lock.

Both stage their rows in short transactions, where no reader sees them, and switch over in one.
"""

import json
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from chatsieve_model.records import Example, storable
from chatsieve_model.store import fingerprints, labels
from chatsieve_model.store.counts import Tally, write_rows
from chatsieve_model.store.database import Database
from chatsieve_model.store.scopes import Scope, all_scopes, ensure_scope, new_edition
from chatsieve_model.text.tokens import RECIPE

LABELS_PER_TRANSACTION = 1_000
ROWS_PER_TRANSACTION = 10_000
TOKENS_IN_MEMORY = 300_000

T = TypeVar("T")


def live_batches(db: Database, scope: Scope) -> dict[int, str]:
    query = "SELECT id, name FROM batches WHERE scope = ? AND live"
    return dict(db.conn.execute(query, (scope.id,)).fetchall())


def stage(
    db: Database, scope: Scope, examples: Iterable[Example], name: str, *, numbered: bool = False
) -> int:
    """Write a batch that does not count yet, and return its id.

    People know an import by the id of its `numbered` batch. The ids of all other batches are
    negative, so that they use up no number.
    """
    batch = db.conn.execute(
        """INSERT INTO batches (id, scope, name, time) VALUES (
        CASE WHEN NOT ? THEN (SELECT coalesce(min(id), 0) - 1 FROM batches WHERE id < 0) END,
        ?, ?, ?)""",
        (numbered, scope.id, storable(name), time.time()),
    ).lastrowid
    assert batch is not None
    for chunk in _chunks(examples, LABELS_PER_TRANSACTION):
        with _short_transaction(db):
            for example in chunk:
                labels.insert(db, scope, example, batch)
    return batch


@contextmanager
def switching(db: Database, wanted: dict[Scope, set[int]]) -> Iterator[None]:
    """Make exactly these batches of each scope count, in one transaction with the body."""
    affected = "FROM labels WHERE batch IN (SELECT value FROM json_each(?))"
    recounts, direct, room = [], [], LABELS_PER_TRANSACTION
    for scope, live in wanted.items():
        toggled = (json.dumps(list(live ^ live_batches(db, scope).keys())),)
        (changes,) = db.conn.execute(f"SELECT count(*) {affected}", toggled).fetchone()
        if changes > room:
            recounts.append(_Recount(db, scope, live, changes))
        else:
            direct.append((scope, live, toggled))
            room -= changes
    with db.writing():
        for recount in recounts:
            recount.finish()
        for scope, live, toggled in direct:
            digests = {row[0] for row in db.conn.execute(f"SELECT digest {affected}", toggled)}
            with labels.recounting(db, ensure_scope(db, scope.name), digests):
                _set_live(db, scope, live)
        yield


def _set_live(db: Database, scope: Scope, live: set[int]) -> None:
    db.conn.execute(
        "UPDATE batches SET live = id IN (SELECT value FROM json_each(?)) WHERE scope = ?",
        (json.dumps(list(live)), scope.id),
    )


def rebuild(db: Database, *, only_outdated: bool = False) -> None:
    """Make the counts again from the labels."""

    def due() -> list[Scope]:
        return [scope for scope in all_scopes(db) if scope.recipe != RECIPE or not only_outdated]

    if not due():
        return
    with staging(db):
        for scope in due():  # Asked again, since another process may have held the lock.
            for label_ids in _chunks(
                fingerprints.labels_of_admins(db, scope.id), LABELS_PER_TRANSACTION
            ):
                with _short_transaction(db):
                    fingerprints.renew(db, scope.id, label_ids)
            _Recount(db, scope, set(live_batches(db, scope)), scope.spam + scope.ham).finish()


class _Recount:
    """Builds a new edition of one scope's counts, as they will be with these batches live."""

    def __init__(self, db: Database, scope: Scope, live: set[int], changes: int) -> None:
        self._db = db
        self._scope = scope
        self._live = live
        self._changes = changes
        self._edition = new_edition()
        self._tally = Tally()
        # A private copy, since a label that is counted here may be removed meanwhile.
        self._counted = f"temp.counted_{self._edition}"
        db.conn.execute(
            f"CREATE TABLE {self._counted} (id INTEGER PRIMARY KEY, label, text, extra)"
        )
        self._seen = self._catch_up()
        if self._seen != self._generation():
            self._seen = self._catch_up()

    def finish(self) -> None:
        """Switch over to the new edition."""
        with self._db.writing():
            if self._seen != self._generation():
                self._catch_up()
            _set_live(self._db, self._scope, self._live)
            totals = (self._tally.messages["spam"], self._tally.messages["ham"])
            self._db.conn.execute(
                """UPDATE scopes SET edition = ?, recipe = ?, spam = ?, ham = ?,
                changes = changes + ?, generation = generation + 1 WHERE id = ?""",
                (self._edition, RECIPE, *totals, self._changes, self._scope.id),
            )
        self._db.conn.execute(f"DROP TABLE {self._counted}")

    def _generation(self) -> object:
        query = "SELECT generation FROM scopes WHERE id = ?"
        return self._db.conn.execute(query, (self._scope.id,)).fetchone()

    def _catch_up(self) -> object:
        """Make the new edition match the labels. Returns the generation that it started from."""
        generation = self._generation()
        execute, counted = self._db.conn.execute, self._counted
        execute("DROP TABLE IF EXISTS temp.wanted")
        execute(
            f"""CREATE TEMP TABLE wanted AS SELECT id, max({labels.RANK}) FROM labels
            WHERE scope = ? AND (batch IS NULL OR batch IN (SELECT value FROM json_each(?)))
            GROUP BY digest""",
            (self._scope.id, json.dumps(list(self._live))),
        )
        gone = f"FROM {counted} WHERE id NOT IN (SELECT id FROM wanted)"
        for row in execute(f"SELECT label, text, extra {gone}").fetchall():
            self._tally.count(labels.example_from_row(*row), -1)
        execute(f"DELETE {gone}")
        new_ids = execute(f"SELECT id FROM wanted EXCEPT SELECT id FROM {counted}").fetchall()
        for ids in _chunks((label_id for (label_id,) in new_ids), LABELS_PER_TRANSACTION):
            these, values = "WHERE id IN (SELECT value FROM json_each(?))", (json.dumps(ids),)
            execute(
                f"INSERT INTO {counted} SELECT id, label, text, extra FROM labels {these}", values
            )
            for row in execute(f"SELECT label, text, extra FROM {counted} {these}", values):
                self._tally.count(labels.example_from_row(*row), +1)
            if len(self._tally) > TOKENS_IN_MEMORY:
                self._flush()
        self._flush()
        return generation

    def _flush(self) -> None:
        for rows in _chunks(self._tally.drain(), ROWS_PER_TRANSACTION):
            with _short_transaction(self._db):
                write_rows(self._db, self._edition, rows)


@contextmanager
def staging(db: Database) -> Iterator[None]:
    with db.long_job():
        try:
            yield
        except Exception:  # Ctrl-C does not wait for a sweep. The next job will do it.
            _sweep(db)
            raise
        _sweep(db)


def sweep(db: Database) -> None:
    with db.long_job():
        _sweep(db)


def _sweep(db: Database) -> None:
    """Delete replaced editions, and whatever this job or a killed one staged in vain."""
    edition = -1
    next_edition = "SELECT min(edition) FROM counts WHERE edition > ?"
    while (edition := db.conn.execute(next_edition, (edition,)).fetchone()[0]) is not None:
        if not db.conn.execute("SELECT 1 FROM scopes WHERE edition = ?", (edition,)).fetchone():
            _delete_gradually(
                db,
                f"""DELETE FROM counts WHERE edition = {edition:d} AND token IN
                (SELECT token FROM counts WHERE edition = {edition:d} LIMIT ?)""",
            )
    _delete_gradually(
        db,
        """DELETE FROM labels WHERE id IN (SELECT id FROM labels
        WHERE batch IN (SELECT id FROM batches WHERE NOT live) LIMIT ?)""",
    )
    db.conn.execute("DELETE FROM batches WHERE NOT live")


def _delete_gradually(db: Database, statement: str) -> None:
    deleted = ROWS_PER_TRANSACTION
    while deleted == ROWS_PER_TRANSACTION:
        with _short_transaction(db):
            deleted = db.conn.execute(statement, (ROWS_PER_TRANSACTION,)).rowcount


@contextmanager
def _short_transaction(db: Database) -> Iterator[None]:
    started = time.monotonic()
    with db.writing():
        yield
    # SQLite has no queue for its lock: other writers poll, so they need a gap to get in.
    if db.path and not db.conn.in_transaction:
        time.sleep((time.monotonic() - started) / 3)


def _chunks(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk
