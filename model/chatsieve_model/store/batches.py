"""Imports: many labels that are learnt together, or not at all, and can be taken back together."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial

from chatsieve_model.errors import InputError
from chatsieve_model.records import (
    Example,
    Import,
    ImportSummary,
    Label,
    LabelRow,
    Message,
    Source,
    storable,
)
from chatsieve_model.store import bulk, fingerprints, labels, steps
from chatsieve_model.store.database import Database
from chatsieve_model.store.scopes import (
    Scope,
    all_scopes,
    ensure_scope,
    find_scope,
    group_of,
    scope_name,
)

RELABELLED_SAMPLES = 5
_WEIGHT: dict[Source, int] = {"automatic": 0, "import": 1, "admin": 2}

_Key = tuple[bytes, Label]  # A message's digest, and a label on it


class Imports(labels.Labels):
    def learn_all(
        self,
        group: int | None,
        examples: Iterable[Example],
        name: str,
        also: Callable[[int], None] | None = None,
        *,
        uploaded: bool = False,
    ) -> ImportSummary:
        """Learn every example or, on any error, none. An admin's label is never replaced.

        One whose origin names a scope goes there. `also` gets the import's id, in its transaction.
        """
        db, summary = self._db, ImportSummary()
        by_scope = _distinct(group, examples, summary)
        if also:
            by_scope.setdefault(scope_name(group), {})
        with bulk.staging(db):
            batches: dict[Scope, int] = {}
            for each, distinct in by_scope.items():
                scope = ensure_scope(db, each)
                fresh, known = _sort_out(db, scope, distinct, summary)
                shared = {key: found for key in known if (found := _holders(db, scope, key))}
                is_repeat = all(storable(name) in found.values() for found in shared.values())
                if fresh or also or not is_repeat:
                    batches[scope] = bulk.stage(db, scope, fresh, name, numbered=not batches)
                    steps.run(steps.writing(db, partial(_share, db, batches[scope]), shared))
            if batches:
                summary.id = max(batches.values())
                wanted = {at: {new, *bulk.live_batches(db, at)} for at, new in batches.items()}
                with bulk.switching(db, wanted):
                    _complete(db, batches.values(), summary.id, uploaded)
                    if also:
                        also(summary.id)
        return summary

    def foresee(self, group: int | None, examples: Iterable[Example]) -> ImportSummary:
        """What `learn_all` would do now. Writes nothing."""
        summary = ImportSummary()
        for each, distinct in _distinct(group, examples, summary).items():
            if scope := find_scope(self._db, each):
                _sort_out(self._db, scope, distinct, summary)
            else:
                summary.learnt += len(distinct)
        return summary

    def imports(self) -> list[Import]:
        return _listed(self._db, "1")

    def uploads(self, group: int | None) -> list[Import]:
        """The imports that the group's own admins made, and may take back."""
        return _listed(self._db, "uploaded AND scope = ?", self._scope_id(group))

    def precedents(self, number: int) -> list[tuple[int | None, Message]]:
        """The spam in an import whose copies count as spam, each with its group."""
        query = """SELECT scopes.name, text, extra
            FROM batches JOIN labels ON batch = batches.id JOIN scopes ON scopes.id = batches.scope
            WHERE part_of = ? AND label = 'spam' AND source = 'admin'"""
        rows = self._db.conn.execute(query, (number,))
        return [(group_of(name), Message.stored(text, extra)) for name, text, extra in rows]

    def take_back(self, number: int, also: Callable[[], None] | None = None) -> Import:
        """Unlearn what no other import has too. That brings back the labels that it replaced."""
        db = self._db
        with bulk.staging(db):
            if not _listed(db, "part_of = ?", number):
                raise InputError(f"there is no import {number}")
            query = "SELECT scope, id FROM batches WHERE part_of = ?"
            parts = dict(db.conn.execute(query, (number,)))
            for scope_id, batch in parts.items():
                _hand_over(db, scope_id, batch)
            (taken,) = _listed(db, "part_of = ?", number)
            scopes = [scope for scope in all_scopes(db) if scope.id in parts]
            with bulk.switching(
                db, {at: bulk.live_batches(db, at) - {parts[at.id]} for at in scopes}
            ):
                db.conn.executemany(
                    """DELETE FROM fingerprints
                    WHERE label IN (SELECT id FROM labels WHERE batch = ?)""",
                    zip(parts.values()),
                )
                if also:
                    also()
        return taken

    def put_back(self, group: int | None, message: Message, rows: Iterable[LabelRow]) -> None:
        """Reverse the removal of labels. One that was imported needs an import that still has it.

        Each gets its old id, which gives it its old rank, and by which an incident knows it.
        """
        db, digest = self._db, message.digest
        with db.writing():
            scope = ensure_scope(db, scope_name(group))
            for row in rows:
                if row.batch and row.batch not in bulk.live_batches(db, scope):
                    if not (heirs := _holders(db, scope, (digest, row.label))):
                        continue
                    row = row._replace(batch=max(heirs))
                labels.add(db, scope, digest, row)
                statement = "DELETE FROM removals WHERE batch = ? AND digest = ?"
                db.conn.execute(statement, (row.batch, digest))

    def drop_leftovers(self) -> None:
        """Unlearnt text can stay in what an interrupted import staged."""
        with self._db.long_job():
            steps.run(bulk.sweeping(self._db))


def _distinct(
    group: int | None, examples: Iterable[Example], summary: ImportSummary
) -> dict[str, dict[bytes, Example]]:
    """Of repeats the last wins, unless it is of a lesser source."""
    by_scope: defaultdict[str, dict[bytes, Example]] = defaultdict(dict)
    for example in examples:
        distinct = by_scope[example.origin.scope or scope_name(group)]
        digest = example.message.digest
        earlier = distinct.get(digest)
        if earlier and earlier.label != example.label:
            summary.contradicted += 1
            summary.contradicted_sample = example.message.text
        elif earlier:
            summary.known += 1
        if not earlier or _weight(example) >= _weight(earlier):
            distinct[digest] = example
    return by_scope


def _weight(example: Example) -> int:
    return _WEIGHT[example.origin.source]


def _sort_out(
    db: Database, scope: Scope, distinct: dict[bytes, Example], summary: ImportSummary
) -> tuple[list[Example], list[_Key]]:
    """Those to store, and those that are known."""
    fresh, known, removed = [], [], _removed(db, scope)
    for digest, example in distinct.items():
        standing = labels.current(db, scope.id, digest)
        old = standing.example if standing else None
        differs = old and old.label != example.label
        # Confirming a label of a lesser source makes it firmer, so that is learning too.
        confirms = old and _weight(example) > _weight(old)
        if old and differs and old.origin.source == "admin":
            summary.kept += 1
        elif old and (example.origin.source == "automatic" or not (differs or confirms)):
            summary.known += 1
            known.append((digest, example.label))
        elif (digest, example.label) in removed:
            summary.kept += 1
        elif differs:
            fresh.append(example)
            summary.relabelled += 1
            if summary.relabelled <= RELABELLED_SAMPLES:
                summary.relabelled_samples.append(example)
        else:
            fresh.append(example)
            summary.learnt += 1
    return fresh, known


def _removed(db: Database, scope: Scope) -> set[tuple[bytes, str]]:
    query = "SELECT digest, label FROM removals JOIN batches ON id = batch WHERE scope = ? AND live"
    return set(db.conn.execute(query, (scope.id,)))


def _holders(db: Database, scope: Scope, key: _Key) -> dict[int, str]:
    """The names of the batches that brought a label or share it, by their ids."""
    query = """SELECT id, name FROM batches WHERE live AND scope = :scope AND id IN (
        SELECT batch FROM labels INDEXED BY labels_by_digest
        WHERE scope = :scope AND digest = :digest AND label = :label
        UNION SELECT batch FROM shares WHERE digest = :digest AND label = :label)"""
    return dict(db.conn.execute(query, {"scope": scope.id, "digest": key[0], "label": key[1]}))


def _share(db: Database, batch: int, keys: list[_Key]) -> None:
    statement = "INSERT OR IGNORE INTO shares VALUES (?, ?, ?)"
    db.conn.executemany(statement, [(*key, batch) for key in keys])


def _complete(db: Database, batches: Iterable[int], number: int, uploaded: bool) -> None:
    for batch in batches:
        db.conn.execute(
            "UPDATE batches SET part_of = ?, uploaded = ? WHERE id = ?", (number, uploaded, batch)
        )
        query = "SELECT id FROM labels WHERE batch = ? AND source = 'admin'"
        fingerprints.renew(db, [row[0] for row in db.conn.execute(query, (batch,))])


def _listed(db: Database, condition: str, *values: object) -> list[Import]:
    query = f"""SELECT part_of, name, min(time),
        sum((SELECT count(*) FROM labels WHERE batch = b.id))
        FROM batches AS b WHERE live AND part_of IS NOT NULL AND {condition} GROUP BY part_of"""
    return [Import(*row) for row in db.conn.execute(query, values)]


def _hand_over(db: Database, scope_id: int, batch: int) -> None:
    """Swap places with the batches that share its labels. Stopping halfway changes no count."""
    query = """SELECT max(heir.id), labels.id, digest, label
        FROM labels INDEXED BY labels_by_batch JOIN shares USING (digest, label)
        JOIN batches AS heir ON heir.id = shares.batch
        WHERE labels.batch = ? AND heir.id != labels.batch AND heir.live AND heir.scope = ?
        GROUP BY labels.id"""

    def swap(rows: list[tuple[int, int, bytes, Label]]) -> None:
        db.conn.executemany("UPDATE labels SET batch = ? WHERE id = ?", [row[:2] for row in rows])
        _share(db, batch, [row[2:] for row in rows])

    steps.run(steps.writing(db, swap, db.conn.execute(query, (batch, scope_id)).fetchall()))
