"""A group's scope as a whole: linking it with others, moving it, and dropping it."""

from chatsieve_model.store import labels
from chatsieve_model.store.database import Database
from chatsieve_model.store.scopes import ensure_scope, find_scope, scope_name


def link(db: Database, group: int, family: int | None) -> None:
    """Let it and every other group with that number see each other's counts and copies."""
    with db.writing():
        scope = ensure_scope(db, scope_name(group))
        db.conn.execute("UPDATE scopes SET family = ? WHERE id = ?", (family, scope.id))


def move(db: Database, old_group: int, new_group: int) -> None:
    """Give one group's labels to another, which keeps any that it has. Label ids do not change."""
    with db.writing():
        if not (old := find_scope(db, scope_name(old_group))):
            return
        execute = db.conn.execute
        if new := find_scope(db, scope_name(new_group)):
            query = "SELECT DISTINCT digest FROM labels WHERE scope = ?"
            digests = [digest for (digest,) in execute(query, (new.id,))]
            with labels.recounting(db, old, digests):
                for table in ("labels", "batches", "fingerprints"):
                    execute(f"UPDATE {table} SET scope = ? WHERE scope = ?", (old.id, new.id))
            drop(db, new_group)
        execute("UPDATE scopes SET name = ? WHERE id = ?", (scope_name(new_group), old.id))


def drop(db: Database, group: int) -> int:
    """Remove a group's scope with all that it has learnt. Returns the number of its labels."""
    with db.writing():
        if not (scope := find_scope(db, scope_name(group))):
            return 0
        execute = db.conn.execute
        removed = execute("DELETE FROM labels WHERE scope = ?", (scope.id,)).rowcount
        for table in ("batches", "calibrations"):
            execute(f"DELETE FROM {table} WHERE scope = ?", (scope.id,))
        execute("DELETE FROM counts WHERE edition = ?", (scope.edition,))
        execute("DELETE FROM scopes WHERE id = ?", (scope.id,))
        return removed
