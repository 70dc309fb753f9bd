"""Building a new edition of a scope's counts beside the one in use."""

import json
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from chatsieve_model.records import Example, Label, Message, storable
from chatsieve_model.store import fingerprints, labels, steps
from chatsieve_model.store.counts import Tally, write_rows
from chatsieve_model.store.database import Database
from chatsieve_model.store.scopes import Scope, all_scopes, ensure_scope, find_scope, new_edition
from chatsieve_model.store.steps import Steps
from chatsieve_model.text.tokens import TOKENIZER

ROWS_PER_TRANSACTION = 5_000
TOKENS_IN_MEMORY = 100_000

CHARACTERS_UNDER_LOCK = 50_000  # More is counted into a new edition.
LOCK_RETRY_SECONDS = 0.1


def set_live(db: Database, scope: Scope, live: set[int]) -> None:
    db.conn.execute(
        "UPDATE batches SET live = id IN (SELECT value FROM json_each(?)) WHERE scope = ?",
        (json.dumps(list(live)), scope.id),
    )


class Recount:
    """The counts as they will be with these batches live. Hold `long_job` throughout."""

    def __init__(self, db: Database, scope: Scope, live: set[int], changes: int) -> None:
        self._db = db
        self._scope = scope
        self._live = live
        self._changes = changes
        self._edition = new_edition()
        self._tally = Tally()
        self._seen: object = None
        # A private copy, since a label that is counted here may be removed meanwhile.
        self._counted = f"temp.counted_{scope.id}"
        db.conn.execute(f"DROP TABLE IF EXISTS {self._counted}")
        db.conn.execute(
            f"CREATE TABLE {self._counted} (id INTEGER PRIMARY KEY, label, text, extra)"
        )

    def counting(self) -> Steps:
        """Twice, so that little is left for `finish` to do under the lock."""
        yield from self._catch_up()
        yield from self._catch_up()

    def finish(self) -> None:
        """Switch over to the new edition."""
        with self._db.writing():
            steps.run(self._catch_up())
            set_live(self._db, self._scope, self._live)
            totals = (self._tally.messages["spam"], self._tally.messages["ham"], self._tally.size)
            self._db.conn.execute(
                """UPDATE scopes SET edition = ?, tokenizer = ?, spam = ?, ham = ?, size = ?,
                changes = changes + ?, generation = generation + 1 WHERE id = ?""",
                (self._edition, TOKENIZER, *totals, self._changes, self._scope.id),
            )
        self._db.conn.execute(f"DROP TABLE {self._counted}")

    def _catch_up(self) -> Steps:
        """Make the new edition match the labels, as they were when this began."""
        execute, counted = self._db.conn.execute, self._counted
        now = execute("SELECT generation FROM scopes WHERE id = ?", (self._scope.id,)).fetchall()
        if now == self._seen:
            return
        self._seen = now
        rows = execute(
            f"""SELECT id, max({labels.RANK}) FROM labels
            WHERE scope = ? AND (batch IS NULL OR batch IN (SELECT value FROM json_each(?)))
            GROUP BY digest""",
            (self._scope.id, json.dumps(list(self._live))),
        )
        wanted = {number for number, _ in rows}
        known = {number for (number,) in execute(f"SELECT id FROM {counted}")}
        these = "WHERE id IN (SELECT value FROM json_each(?))"
        for sign, numbers in ((-1, known - wanted), (+1, wanted - known)):
            for ids in map(json.dumps, steps.chunks(sorted(numbers), steps.ITEMS_PER_STEP)):
                if sign > 0:
                    copied = f"SELECT id, label, text, extra FROM labels {these}"
                    execute(f"INSERT INTO {counted} {copied}", (ids,))
                found = execute(f"SELECT label, text, extra FROM {counted} {these}", (ids,))
                yield from self._count(found.fetchall(), sign)
                if sign < 0:
                    execute(f"DELETE FROM {counted} {these}", (ids,))
        yield from self._flush()

    def _count(self, rows: list[tuple[Label, str, str]], sign: int) -> Steps:
        for chunk in steps.by_text(rows, lambda row: len(row[1])):
            for label, text, extra in chunk:
                self._tally.count(Example(Message.stored(text, extra), label), sign)
            yield 0
            if len(self._tally) > TOKENS_IN_MEMORY:
                yield from self._flush()

    def _flush(self) -> Steps:
        for rows in steps.chunks(self._tally.drain(), ROWS_PER_TRANSACTION):
            yield steps.write(self._db, write_rows, self._db, self._edition, rows)


def live_batches(db: Database, scope: Scope) -> set[int]:
    query = "SELECT id FROM batches WHERE scope = ? AND live"
    return {number for (number,) in db.conn.execute(query, (scope.id,))}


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

    def insert(chunk: list[Example]) -> None:
        for example in chunk:
            labels.insert(db, scope, example.message.digest, labels.row_of(example, batch))

    steps.run(steps.writing(db, insert, examples))
    return batch


@contextmanager
def switching(db: Database, wanted: dict[Scope, set[int]]) -> Iterator[None]:
    """Make exactly these batches of each scope count, in one transaction with the body."""
    affected = "FROM labels WHERE batch IN (SELECT value FROM json_each(?))"
    recounts, direct, room = [], [], CHARACTERS_UNDER_LOCK
    for scope, live in wanted.items():
        toggled = (json.dumps(list(live ^ live_batches(db, scope))),)
        query = f"SELECT count(*), total(length(text) + {steps.LEAST_CHARACTERS}) {affected}"
        changes, characters = db.conn.execute(query, toggled).fetchone()
        if characters > room:
            recounts.append(Recount(db, scope, live, changes))
            steps.run(recounts[-1].counting())
        else:
            direct.append((scope, live, toggled))
            room -= characters
    with db.writing():
        for recount in recounts:
            recount.finish()
        for scope, live, toggled in direct:
            digests = {row[0] for row in db.conn.execute(f"SELECT digest {affected}", toggled)}
            with labels.recounting(db, ensure_scope(db, scope.name), digests):
                set_live(db, scope, live)
        yield


def rebuilding(db: Database, name: str, *, only_outdated: bool) -> Steps:
    """Make a scope's counts again from its labels."""

    def due() -> Scope | None:
        scope = find_scope(db, name)
        return scope if scope and (scope.is_outdated or not only_outdated) else None

    if not due():
        return
    while not (lock := db.try_long_job()):
        yield LOCK_RETRY_SECONDS
    with lock:
        if not (scope := due()):  # Asked again, since another process may have held the lock.
            return
        query = "SELECT id, length(text) FROM labels WHERE scope = ? AND source = 'admin'"
        lengths = dict(db.conn.execute(query, (scope.id,)))
        for ids in steps.by_text(lengths, lengths.__getitem__):
            yield steps.write(db, fingerprints.renew, db, ids)
        recount = Recount(db, scope, live_batches(db, scope), scope.spam + scope.ham)
        yield from recount.counting()
        recount.finish()
        yield from sweeping(db)


@contextmanager
def staging(db: Database) -> Iterator[None]:
    with db.long_job():
        try:
            yield
        except Exception:  # Ctrl-C does not wait for a sweep. The next job will do it.
            steps.run(sweeping(db))
            raise
        steps.run(sweeping(db))


def sweeping(db: Database) -> Steps:
    """Delete replaced editions, and whatever this job or a killed one staged in vain."""
    edition, in_use = -1, {scope.edition for scope in all_scopes(db)}
    next_edition = "SELECT min(edition) FROM counts WHERE edition > ?"
    while (edition := db.conn.execute(next_edition, (edition,)).fetchone()[0]) is not None:
        # Asked again of the others, since a scope may have been added meanwhile.
        if edition not in in_use and all(each.edition != edition for each in all_scopes(db)):
            yield from _deleting(
                db,
                f"""DELETE FROM counts WHERE edition = {edition:d} AND token IN
                (SELECT token FROM counts WHERE edition = {edition:d} LIMIT ?)""",
            )
    yield from _deleting(
        db,
        """DELETE FROM labels WHERE id IN (SELECT id FROM labels
        WHERE batch IN (SELECT id FROM batches WHERE NOT live) LIMIT ?)""",
    )
    db.conn.execute("DELETE FROM batches WHERE NOT live")


def _deleting(db: Database, statement: str) -> Steps:
    deleted = ROWS_PER_TRANSACTION
    while deleted == ROWS_PER_TRANSACTION:
        pause = steps.write(db, db.conn.execute, statement, (ROWS_PER_TRANSACTION,))
        (deleted,) = db.conn.execute("SELECT changes()").fetchone()
        yield pause
