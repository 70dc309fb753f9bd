"""Storing how each scope's ham scores, from which its cut-offs follow."""

import json

from chatsieve_model.store.database import Database
from chatsieve_model.store.scopes import STARTER, Scope
from chatsieve_model.thresholds import Calibration

# Each function takes a scope last, after those that it builds on.


def stored(db: Database, scopes: list[Scope]) -> list[Calibration]:
    rows = (_row(db, scopes[: end + 1]) for end in range(len(scopes)))
    return [Calibration(*json.loads(row[2])) for row in rows if row]


def is_stale(db: Database, scopes: list[Scope], share: float) -> bool:
    """Whether more than that share of the labels has changed since the last calibration."""
    if not (row := _row(db, scopes)):
        return True
    changes, spam = _progress(scopes)
    if abs(changes - row[0]) > share * (scopes[-1].spam + scopes[-1].ham):
        return True
    # Spam is the rarer label, so a little more of it can shift every score.
    return abs(spam - row[1]) > 2 * share * row[1]


def store(db: Database, scopes: list[Scope], calibration: Calibration, oddest: list[int]) -> None:
    with db.writing():
        db.conn.execute(
            "INSERT OR REPLACE INTO calibrations VALUES (?, ?, ?, ?, ?, ?)",
            (*_key(scopes), *_progress(scopes), json.dumps(calibration), json.dumps(oddest)),
        )
        db.conn.execute(
            "UPDATE scopes SET generation = generation + 1 WHERE id = ?", (scopes[-1].id,)
        )


def _row(db: Database, scopes: list[Scope]) -> tuple[int, int, str] | None:
    query = "SELECT changes, spam, fit FROM calibrations WHERE scope = ? AND starter = ?"
    row: tuple[int, int, str] | None = db.conn.execute(query, _key(scopes)).fetchone()
    return row


def _key(scopes: list[Scope]) -> tuple[int, bool]:
    return scopes[-1].id, scopes[0].name == STARTER


def _progress(scopes: list[Scope]) -> tuple[int, int]:
    return sum(scope.changes for scope in scopes), sum(scope.spam for scope in scopes)
