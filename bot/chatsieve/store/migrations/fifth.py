"""A group's switches for pictures and for the outside services."""

from sqlite_utils import Database

_STATEMENTS = (
    "ALTER TABLE groups ADD pictures INTEGER NOT NULL DEFAULT 0",
    # None of these is asked until the operator names it.
    "ALTER TABLE groups ADD cas INTEGER NOT NULL DEFAULT 1",
    "ALTER TABLE groups ADD lols INTEGER NOT NULL DEFAULT 1",
    "ALTER TABLE groups ADD llm INTEGER NOT NULL DEFAULT 1",
    "CREATE INDEX evidence_by_source ON evidence (source, expires, chat)",
)


def add_lookup_switches(db: Database) -> None:
    for statement in _STATEMENTS:
        db.execute(statement)
