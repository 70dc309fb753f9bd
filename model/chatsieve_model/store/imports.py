"""Imports: many labels that are learnt together, or not at all, and can be taken back together."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from chatsieve_model.errors import InputError
from chatsieve_model.records import Example, Import, ImportSummary, Lesson
from chatsieve_model.store import bulk, fingerprints, labels
from chatsieve_model.store.database import Database
from chatsieve_model.store.scopes import Scope, all_scopes, ensure_scope, find_scope

RELABELLED_SAMPLES = 5


def learn_all(
    db: Database,
    scope_name: str,
    examples: Iterable[Example],
    name: str,
    also: Callable[[int], None] | None = None,
    *,
    uploaded: bool = False,
) -> ImportSummary:
    """Learn every example or, on any error, none. Of repeats, the last label wins.

    One whose origin names a scope goes there. `also` gets the import's id, in its transaction.
    """
    summary = ImportSummary()
    by_scope = _distinct(scope_name, examples, summary)
    if also:
        by_scope.setdefault(scope_name, {})
    with bulk.staging(db):
        batches: dict[Scope, int] = {}
        for each, distinct in by_scope.items():
            scope = ensure_scope(db, each)
            if (fresh := _fresh(db, scope, distinct, summary)) or also:
                batches[scope] = bulk.stage(db, scope, fresh, name, numbered=not batches)
        if batches:
            summary.id = max(batches.values())
            wanted = {scope: {new, *bulk.live_batches(db, scope)} for scope, new in batches.items()}
            with bulk.switching(db, wanted):
                _complete(db, batches, summary.id, uploaded)
                if also:
                    also(summary.id)
    return summary


def foresee(db: Database, scope_name: str, examples: Iterable[Example]) -> ImportSummary:
    """What `learn_all` would do now. Writes nothing."""
    summary = ImportSummary()
    for each, distinct in _distinct(scope_name, examples, summary).items():
        if scope := find_scope(db, each):
            _fresh(db, scope, distinct, summary)
        else:
            summary.learnt += len(distinct)
    return summary


def _distinct(
    scope_name: str, examples: Iterable[Example], summary: ImportSummary
) -> dict[str, dict[bytes, Example]]:
    by_scope: defaultdict[str, dict[bytes, Example]] = defaultdict(dict)
    for example in examples:
        distinct, digest = by_scope[example.origin.scope or scope_name], example.message.digest
        summary.known += digest in distinct
        distinct[digest] = example
    return by_scope


def _fresh(
    db: Database, scope: Scope, distinct: dict[bytes, Example], summary: ImportSummary
) -> list[Example]:
    fresh, removed = [], _removed(db, scope)
    for digest, example in distinct.items():
        old = labels.current(db, scope, digest) if scope.spam or scope.ham else None
        differs = old and old.example.label != example.label
        # Confirming automatic ham makes it permanent, so that is learning too.
        confirms = old and old.example.origin.source == "automatic"
        if old and (example.origin.source == "automatic" or not (differs or confirms)):
            summary.known += 1
        elif (digest, example.label) in removed or (old and _corrects(db, scope, old, example)):
            summary.kept += 1
        elif differs:
            fresh.append(example)
            summary.relabelled += 1
            if summary.relabelled <= RELABELLED_SAMPLES:
                summary.relabelled_samples.append(example)
        else:
            fresh.append(example)
            summary.learnt += 1
    return fresh


def _removed(db: Database, scope: Scope) -> set[tuple[bytes, str]]:
    query = "SELECT digest, label FROM removals JOIN batches ON id = batch WHERE scope = ? AND live"
    return set(db.conn.execute(query, (scope.id,)))


def _corrects(db: Database, scope: Scope, standing: Lesson, example: Example) -> bool:
    """Whether an admin gave the standing label after the example's, or in place of it."""
    origin = standing.example.origin
    if origin.source != "admin":
        return False
    if example.origin.time and example.origin.time <= (origin.time or 0):
        return True
    query = f"""SELECT 1 FROM labels INDEXED BY labels_by_digest
        WHERE scope = ? AND digest = ? AND label = ? AND {labels.LIVE}"""
    return bool(
        db.conn.execute(query, (scope.id, example.message.digest, example.label)).fetchone()
    )


def _complete(db: Database, batches: dict[Scope, int], number: int, uploaded: bool) -> None:
    for scope, batch in batches.items():
        db.conn.execute(
            "UPDATE batches SET part_of = ?, uploaded = ? WHERE id = ?", (number, uploaded, batch)
        )
        query = "SELECT id FROM labels WHERE batch = ? AND source = 'admin'"
        fingerprints.renew(db, scope.id, [row[0] for row in db.conn.execute(query, (batch,))])


def listed(db: Database, condition: str = "1", *values: object) -> list[Import]:
    query = f"""SELECT part_of, name, min(time),
        sum((SELECT count(*) FROM labels WHERE batch = b.id))
        FROM batches AS b WHERE live AND part_of IS NOT NULL AND {condition} GROUP BY part_of"""
    return [Import(*row) for row in db.conn.execute(query, values)]


def uploads(db: Database, scope_name: str) -> list[Import]:
    return listed(db, "uploaded AND scope = (SELECT id FROM scopes WHERE name = ?)", scope_name)


def take_back(db: Database, number: int, also: Callable[[], None] | None = None) -> Import:
    """Unlearn an import, which brings back the labels that it replaced."""
    with bulk.staging(db):
        if not (found := [each for each in listed(db) if each.id == number]):
            raise InputError(f"there is no import {number}")
        query = "SELECT scope, id FROM batches WHERE part_of = ?"
        parts = db.conn.execute(query, (number,)).fetchall()
        ids = {batch for _, batch in parts}
        scopes = [scope for scope in all_scopes(db) if scope.id in dict(parts)]
        with bulk.switching(
            db, {each: bulk.live_batches(db, each).keys() - ids for each in scopes}
        ):
            fingerprints.remove_batches(db, ids)
            if also:
                also()
    return found[0]
