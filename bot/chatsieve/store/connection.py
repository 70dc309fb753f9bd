"""The connection that the bot's tables share with the model's."""

import os
import sqlite3
from collections.abc import Callable, Hashable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, TypeVar

from chatsieve_model.engine import Database, is_damage

MOST_REMEMBERED = 3_000  # A few reads for each of a thousand groups
CACHE_KIB = 6_000  # With SQLite's 2,000, ten busy groups read a dozen pages for each message.

T = TypeVar("T")


class Store(Database):
    """Several bots may share a file. Rows that only one of them can act on name that bot."""

    bot = 0  # In a process that has none, and in rows that are any bot's
    # These two are about the open transaction or, in the inbox, one update's part of it.
    effort = 0.0  # Its work so far. One is about what it takes to give an incident an outcome.
    unfinished: list[int]  # The tasks in which it has left a part of an admin's action
    _remembered_at: object = None

    @contextmanager
    def writing(self) -> Iterator[None]:
        if not self.conn.in_transaction:
            self.effort, self.unfinished = 0, []
        with super().writing():
            yield

    @property
    def ours(self) -> str:
        """The condition for rows that this bot may act on."""
        return f"bot IN (0, {self.bot:d})" if self.bot else "1"

    def remembered(self, read: Callable[..., T], *arguments: Hashable) -> T:
        """`read(self, *arguments)`, kept until `version` changes. Only for watched tables."""
        if (version := self.version()) != self._remembered_at:
            self._remembered_at = version
            self._read.cache_clear()
        result: T = self._read(read, *arguments)
        return result

    @cached_property
    def _read(self) -> Any:
        return lru_cache(MOST_REMEMBERED)(lambda read, *values: read(self, *values))

    def keep_more_pages(self) -> None:
        self.conn.execute(f"PRAGMA cache_size = -{CACHE_KIB}")

    def sync_each_commit(self, on: bool) -> None:
        """While off, a power cut can take back what was committed since the last `sync`."""
        self.conn.execute(f"PRAGMA synchronous = {'FULL' if on else 'NORMAL'}")

    def sync(self) -> None:
        """Put all commits so far on the disk. Any thread may call it, and it takes no lock."""
        if not self.path:
            return
        try:  # SQLite itself syncs whatever it moves out of the log.
            with Path(f"{self.path.resolve()}-wal").open("r+b") as log:
                os.fsync(log.fileno())
        except FileNotFoundError:
            return  # Where there can be no log, every commit is synced.
        except OSError as error:
            raise sqlite3.OperationalError(f"cannot write to the disk: {error.strerror}") from None

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """Within a transaction, take back the body's writes alone if it raises."""
        self.effort, self.unfinished = 0, []
        self.conn.execute("SAVEPOINT step")
        try:
            yield
        except Exception:
            self.note_change()
            if self.conn.in_transaction:  # A full disk has ended it already.
                self.conn.execute("ROLLBACK TO step")
            raise
        finally:
            if self.conn.in_transaction:
                self.conn.execute("RELEASE step")


def fresh_id(table: str) -> str:
    """SQL for the id of a new row that a button will name.

    Buttons outlive a restored backup, after which counting up by one would give their ids to other
    rows. So ids rise by random steps.
    """
    last = f"SELECT seq FROM sqlite_sequence WHERE name = '{table}'"
    return f"coalesce(({last}), 0) + 1 + (random() & {2**22 - 1})"


def is_locked(error: BaseException) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY


def is_in_use(path: Path) -> bool:
    with closing(sqlite3.connect(path, timeout=0)) as connection:
        try:
            connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
        except sqlite3.Error as error:
            if not (is_locked(error) or is_damage(error)):
                raise
            return is_locked(error)
    return False
