"""The labels, from which everything else is derived.

A message labelled several times has several rows. An admin's counts before an imported one, and
that before an automatic one. Among equals the newest counts. Removing a row brings back the next.
"""

import json
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

from chatsieve_model.records import Example, LabelRow, Lesson, Message, Origin
from chatsieve_model.store import fingerprints
from chatsieve_model.store.counts import Tally, write_rows
from chatsieve_model.store.database import Database
from chatsieve_model.store.scopes import Scope, ensure_scope, find_scope, group_of, scope_name

# A file can say that an admin gave a label, so one that was given here outranks it.
RANK = """(CASE source WHEN 'admin' THEN 2 + (batch IS NULL) WHEN 'import' THEN 1 ELSE 0 END)
    << 48 | id"""
LIVE = "(batch IS NULL OR batch IN (SELECT id FROM batches WHERE live))"
# Whether the row `this` is the one that counts for its message
COUNTS = f"""this.id = (SELECT id FROM labels INDEXED BY labels_by_digest
    WHERE scope = this.scope AND digest = this.digest AND {LIVE} ORDER BY {RANK} DESC LIMIT 1)"""
# Automatic ham that goes mostly cancels what came, since swapping like for like moves no cut-off.
TURNOVER_OFFSET = 0.9

_LESSON = "id, label, text, extra, source, author, sender, time"
_ON_MESSAGE = f"INDEXED BY labels_by_digest WHERE scope = ? AND digest = ? AND {LIVE}"


def select(
    db: Database, clauses: str, *values: object, scope: str | None = None
) -> Iterator[Lesson]:
    """The rows of `labels AS this` that the clauses choose. Their origins name `scope`."""
    query = f"SELECT {_LESSON} FROM labels AS this {clauses}"
    for number, label, text, extra, *origin in db.conn.execute(query, values):
        yield Lesson(
            number, Example(Message.stored(text, extra), label, Origin._make((*origin, scope)))
        )


def current(db: Database, scope_id: int | None, digest: bytes) -> Lesson | None:
    """The label that counts for a message."""
    found = list(select(db, f"{_ON_MESSAGE} ORDER BY {RANK} DESC LIMIT 1", scope_id, digest))
    return found[0] if found else None


def row_of(example: Example, batch: int | None = None) -> LabelRow:
    (text, extra), (source, author, sender, when, _) = example.message, example.origin
    tokens = json.dumps(extra) if extra else "[]"
    return LabelRow(
        None, example.label, text, tokens, source, author, sender, when or time.time(), batch
    )


def insert(db: Database, scope: Scope, digest: bytes, row: LabelRow) -> int:
    """Write the row alone, and return its id. The caller sees to the counts."""
    cursor = db.conn.execute(
        f"""INSERT INTO labels (scope, digest, {_LESSON}, batch)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        (scope.id, digest, *row),
    )
    assert cursor.lastrowid is not None
    return cursor.lastrowid


def add(db: Database, scope: Scope, digest: bytes, row: LabelRow) -> int:
    """Write the row and all that follows from it, in the caller's transaction."""
    with recounting(db, scope, [digest]):
        number = insert(db, scope, digest, row)
    if row.source == "admin":
        fingerprints.renew(db, [number])
    return number


@contextmanager
def recounting(db: Database, scope: Scope, digests: Collection[bytes]) -> Iterator[None]:
    """Keep the counts true while the body, in a transaction, relabels these messages."""
    before = [current(db, scope.id, digest) for digest in digests]
    yield
    tally, changes, withdrawn = Tally(), 0, 0
    for digest, old in zip(digests, before, strict=True):
        new = current(db, scope.id, digest)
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


class Labels:
    """Each call names a group by its id, or None for what every group shares.

    Writes join the caller's transaction, if one is open.
    """

    def __init__(self, db: Database) -> None:
        self._db = db

    def _scope_id(self, group: int | None) -> int | None:
        """None, which matches no row, if it has never been taught."""
        scope = find_scope(self._db, scope_name(group))
        return scope.id if scope else None

    def learn(self, group: int | None, example: Example) -> int:
        """Returns the id with which to `unlearn` this label alone."""
        with self._db.writing():
            scope = ensure_scope(self._db, scope_name(group))
            return add(self._db, scope, example.message.digest, row_of(example))

    def teach(self, group: int | None, example: Example) -> None:
        """Give an admin's label, unless that very one stands."""
        with self._db.writing():
            old = self.label_on(group, example.message)
            if not old or (old, old.origin.source) != (example, "admin"):
                self.learn(group, example)

    def unlearn(self, group: int | None, ids: Iterable[int]) -> int:
        """Take labels back exactly. Returns how many of them existed."""
        if not (chosen := list(ids)):
            return 0
        return self._remove(group, "id IN (SELECT value FROM json_each(?))", json.dumps(chosen))

    def unlearn_message(self, group: int | None, message: Message) -> bool:
        """Take back every label that a message has had. Returns whether there was any."""
        return self._remove(group, "digest = ?", message.digest) > 0

    def _remove(self, group: int | None, condition: str, value: object) -> int:
        db, query = self._db, f"SELECT id, digest FROM labels WHERE scope = ? AND {condition}"
        with db.writing():
            if not (scope := find_scope(db, scope_name(group))):
                return 0
            if digests := dict(db.conn.execute(query, (scope.id, value))):
                with recounting(db, scope, set(digests.values())):
                    db.conn.executemany("DELETE FROM labels WHERE id = ?", zip(digests))
            return len(digests)

    def label_on(self, group: int | None, message: Message) -> Example | None:
        lesson = current(self._db, self._scope_id(group), message.digest)
        return lesson.example if lesson else None

    def rows_on(self, group: int | None, message: Message) -> list[LabelRow]:
        """The label that counts, and those that it outranks."""
        query = f"SELECT {_LESSON}, batch FROM labels {_ON_MESSAGE}"
        rows = self._db.conn.execute(query, (self._scope_id(group), message.digest))
        return list(map(LabelRow._make, rows))

    # Automatic ham

    def learn_automatic(
        self, group: int, ham: Sequence[tuple[Message, int]], when: float
    ) -> list[int | None]:
        """Each message comes with its sender. Gives None for one that has a label already."""
        db = self._db
        ids: list[int | None] = []
        with db.writing():
            scope = ensure_scope(db, scope_name(group))
            with recounting(db, scope, {message.digest for message, _ in ham}):
                for message, sender in ham:
                    is_new = not current(db, scope.id, message.digest)
                    row = row_of(Example(message, "ham", Origin("automatic", None, sender, when)))
                    ids.append(insert(db, scope, message.digest, row) if is_new else None)
        return ids

    def imported_ham(self, group: int, sender: int, time: float) -> list[Message]:
        """A history's ham keeps no message's id, so it is known by its sender and date."""
        clauses = """INDEXED BY labels_by_sender WHERE sender = ? AND scope = ?
            AND time = ? AND source = 'automatic' AND batch NOT NULL"""
        found = select(self._db, clauses, sender, self._scope_id(group), time)
        return [each.example.message for each in found]

    def withdraw(self, group: int, ham: Iterable[tuple[bytes, int]]) -> None:
        """Unlearn the automatic labels, if any, of these digests, each with its sender."""
        clauses = """INDEXED BY labels_by_digest
            WHERE scope = ? AND digest = ? AND sender = ? AND source = 'automatic'"""
        scope_id = self._scope_id(group)
        found = (select(self._db, clauses, scope_id, *each) for each in ham)
        self.unlearn(group, [lesson.id for lessons in found for lesson in lessons])

    def unlearn_automatic(
        self, group: int, *, sender: int | None = None, keep: int = 0, limit: int = -1
    ) -> list[Message]:
        """Of the group or of one sender, all but the newest `keep`. Returns them, oldest first."""
        whose = "label = 'ham'" if sender is None else f"sender = {sender:d}"
        clauses = f"""WHERE scope = ? AND {whose} AND source = 'automatic'
            ORDER BY id DESC LIMIT ? OFFSET ?"""
        found = list(select(self._db, clauses, self._scope_id(group), limit, keep))
        self.unlearn(group, [each.id for each in found])
        return [each.example.message for each in reversed(found)]

    # People

    def taught_by(self, sender: int) -> list[int | None]:
        """The groups that have a label on one of their messages."""
        query = "SELECT name FROM scopes WHERE id IN (SELECT scope FROM labels WHERE sender = ?)"
        return [group_of(name) for (name,) in self._db.conn.execute(query, (sender,))]

    def given_by(self, person: int) -> list[int]:
        """This reads every label, so call it outside a transaction."""
        query = "SELECT id FROM labels WHERE author = ?"
        return [number for (number,) in self._db.conn.execute(query, (person,))]

    def forget_person(self, person: int, given: list[int]) -> int:
        """Take back the labels on someone's messages, everywhere, and unsign those they gave."""
        with self._db.writing():
            self._db.conn.executemany("UPDATE labels SET author = NULL WHERE id = ?", zip(given))
            return sum(self._remove(at, "sender = ?", person) for at in self.taught_by(person))

    # Whole groups

    def size(self, group: int) -> int:
        """The most bytes that the group's labels and counts can take."""
        scope = find_scope(self._db, scope_name(group))
        return scope.size if scope else 0

    def link(self, group: int, family: int | None) -> None:
        """Let it and every other group with that number see each other's counts and copies."""
        with self._db.writing():
            scope = ensure_scope(self._db, scope_name(group))
            self._db.conn.execute("UPDATE scopes SET family = ? WHERE id = ?", (family, scope.id))

    def move(self, old_group: int, new_group: int) -> None:
        """Give one group's labels to another, which keeps any that it has. Their ids stay."""
        db, execute = self._db, self._db.conn.execute
        with db.writing():
            if not (old := find_scope(db, scope_name(old_group))):
                return
            if new_id := self._scope_id(new_group):
                query = "SELECT DISTINCT digest FROM labels WHERE scope = ?"
                with recounting(db, old, [digest for (digest,) in execute(query, (new_id,))]):
                    for table in ("labels", "batches", "fingerprints"):
                        execute(f"UPDATE {table} SET scope = ? WHERE scope = ?", (old.id, new_id))
                self.forget_group(new_group)
            execute("UPDATE scopes SET name = ? WHERE id = ?", (scope_name(new_group), old.id))

    def forget_group(self, group: int) -> int:
        """Remove a group's scope with all that it has learnt. Returns the number of its labels."""
        execute = self._db.conn.execute
        with self._db.writing():
            if not (scope := find_scope(self._db, scope_name(group))):
                return 0
            removed = execute("DELETE FROM labels WHERE scope = ?", (scope.id,)).rowcount
            for table in ("batches", "calibrations"):
                execute(f"DELETE FROM {table} WHERE scope = ?", (scope.id,))
            execute("DELETE FROM counts WHERE edition = ?", (scope.edition,))
            execute("DELETE FROM scopes WHERE id = ?", (scope.id,))
            return removed
