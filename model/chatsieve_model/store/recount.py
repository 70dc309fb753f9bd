"""Building a new edition of a scope's counts beside the one in use."""

import json

from chatsieve_model.records import Label
from chatsieve_model.store import labels, steps
from chatsieve_model.store.counts import Tally, write_rows
from chatsieve_model.store.database import Database
from chatsieve_model.store.scopes import Scope, new_edition
from chatsieve_model.store.steps import Steps
from chatsieve_model.text.tokens import RECIPE

ROWS_PER_TRANSACTION = 5_000
TOKENS_IN_MEMORY = 100_000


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
                """UPDATE scopes SET edition = ?, recipe = ?, spam = ?, ham = ?, size = ?,
                changes = changes + ?, generation = generation + 1 WHERE id = ?""",
                (self._edition, RECIPE, *totals, self._changes, self._scope.id),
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
        for chunk in steps.chunks(
            rows, steps.CHARACTERS_PER_STEP, lambda row: len(row[1]) + steps.LEAST_CHARACTERS
        ):
            for row in chunk:
                self._tally.count(labels.example_from_row(*row), sign)
            yield 0
            if len(self._tally) > TOKENS_IN_MEMORY:
                yield from self._flush()

    def _flush(self) -> Steps:
        for rows in steps.chunks(self._tally.drain(), ROWS_PER_TRANSACTION):
            yield steps.write(self._db, write_rows, self._db, self._edition, rows)
