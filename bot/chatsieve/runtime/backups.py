"""Copying the database out, and putting a copy back."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from chatsieve.store import tasks, updates
from chatsieve.store.connection import Store, is_in_use
from chatsieve.store.migrations import MIGRATIONS
from chatsieve_model import DatabaseError
from chatsieve_model.engine import Engine, dated


@contextmanager
def inspected(path: Path) -> Iterator[Store]:
    """Open an existing database as it is. Raises DatabaseError unless it is ours and whole."""
    with Store(path, create=False) as db:
        db.check_origin(Engine.MIGRATIONS, MIGRATIONS)
        db.check_damage(indexes=True)
        if not db.table_names():
            raise DatabaseError(f"{path} is empty")
        yield db


def back_up(path: Path, target: Path | None) -> Path:
    """Copy to a new file, or under a dated name into a folder. Returns the copy."""
    with inspected(path) as db, _explaining(f"cannot write the backup {target or ''}"):
        target = target or Path(db.path or path).parent
        if target.is_dir():
            target = dated(target / path.name, "backup")
        if target.exists():
            raise DatabaseError(f"{target} exists already. Name a new file, or a folder.")
        db.copy_to(target)
    return target


def restore(path: Path, backup: Path) -> Path | None:
    """Put a checked backup in the database's place. Returns where the old file went."""
    path = path.expanduser().resolve()
    with inspected(backup) as source, _explaining(f"cannot restore to {path}"):
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
        elif path.samefile(backup):
            raise DatabaseError(f"{backup} is the database itself")
        elif is_in_use(path):
            raise DatabaseError(f"{path} is in use. Stop the bot first.")
        source.copy_to(draft := dated(path, "restoring"))
        _drop_pending_work(draft)
        aside = dated(path, "before-restore") if path.exists() else None
        if os.name == "posix" and os.geteuid() == 0:  # It must stay the bot's.
            owner = (path if aside else path.parent).stat()
            os.chown(draft, owner.st_uid, owner.st_gid)
        # A log that stayed behind would be replayed into the restored file.
        for suffix in ("-wal", "-shm", ""):
            old = Path(f"{path}{suffix}")
            if aside and old.exists():
                old.replace(f"{aside}{suffix}")
            old.unlink(missing_ok=True)
        draft.replace(path)
    return aside


def _drop_pending_work(path: Path) -> None:
    """It was done after the backup, and perhaps undone since."""
    with Store(path) as db:
        if db["tasks"].exists():
            tasks.abandon_all(db)
            updates.abandon_all(db)


@contextmanager
def _explaining(failure: str) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise DatabaseError(f"{failure.strip()}: {getattr(error, 'strerror', error)}") from None
