"""Scopes: the starter set, what the operator teaches, and each group."""

import secrets
from typing import NamedTuple

from chatsieve_model.store.database import Database
from chatsieve_model.text.tokens import TOKENIZER

STARTER = "starter"
SHARED = "shared"

_VISIBLE = f"""SELECT * FROM scopes WHERE name = '{SHARED}' AND name != ?1
    UNION ALL SELECT * FROM scopes
        WHERE name != ?1 AND family = (SELECT family FROM scopes WHERE name = ?1)
    UNION ALL SELECT * FROM scopes WHERE name = ?1"""


class Scope(NamedTuple):
    """A row of the `scopes` table."""

    id: int
    name: str
    edition: int
    tokenizer: str
    generation: int
    changes: int
    spam: int
    ham: int
    family: int | None
    size: int = 0

    @property
    def is_outdated(self) -> bool:
        """Whether another tokenizer made its counts."""
        return self.tokenizer != TOKENIZER


def scope_name(group: int | None) -> str:
    return SHARED if group is None else f"group:{group}"


def group_of(name: str) -> int | None:
    return None if name == SHARED else int(name.removeprefix("group:"))


def new_edition() -> int:
    # Random, so that an abandoned rebuild's rows can never be taken for a later one's.
    return secrets.randbits(47)


def find_scope(db: Database, name: str) -> Scope | None:
    row = db.conn.execute("SELECT * FROM scopes WHERE name = ?", (name,)).fetchone()
    return Scope(*row) if row else None


def ensure_scope(db: Database, name: str) -> Scope:
    while not (scope := find_scope(db, name)):
        db.conn.execute(
            "INSERT OR IGNORE INTO scopes (name, edition, tokenizer) VALUES (?, ?, ?)",
            (name, new_edition(), TOKENIZER),
        )
    return scope


def all_scopes(db: Database) -> list[Scope]:
    return [Scope(*row) for row in db.conn.execute("SELECT * FROM scopes")]


def visible(db: Database, name: str) -> list[Scope]:
    """A scope and the stored ones that it builds on, the most general first."""
    return [Scope(*row) for row in db.conn.execute(_VISIBLE, (name,))]
