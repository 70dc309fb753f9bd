"""Opening the SQLite file, migrating it, and writing to it safely."""

import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from functools import cache
from glob import escape
from itertools import count, product
from os import PathLike, fsencode, fspath, fsync
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import sqlite_utils
from filelock import FileLock, Timeout
from sqlite_utils import Migrations

from chatsieve_model.errors import DatabaseError

BUSY_TIMEOUT_SECONDS = 30
POLL_SECONDS = 0.002
IN_MEMORY = ":memory:"
OLDEST_SQLITE = (3, 35)  # For ON CONFLICT with no target
LARGE_BYTES = 16 * 2**20
OWNER_ONLY = 0o600  # The file holds members' messages.

_HELD = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_BUSY_RECOVERY)  # Waiting mends no other code.

T = TypeVar("T")


class Database(sqlite_utils.Database):
    """One connection to the file. Statements outside `writing` commit one by one."""

    def __init__(
        self, path: str | PathLike[str], *, create: bool = True, accept_empty: bool = True
    ) -> None:
        self.check_library()
        self.path = None if fspath(path) == IN_MEMORY else Path(path)
        with self._explaining():
            self.path = self.path and self.path.expanduser().absolute()
            self._job_lock = FileLock(f"{self.path}.lock", mode=OWNER_ONLY) if self.path else None
            if self.path and not self.path.exists():
                if not create:
                    raise DatabaseError(f"there is no database at {self.path}")
                self._create(self.path)
            if self.path and not accept_empty:
                self._refuse_empty(self.path)
            connection = sqlite3.connect(
                self.path or IN_MEMORY,
                timeout=BUSY_TIMEOUT_SECONDS,
                isolation_level=None,
                check_same_thread=False,
                cached_statements=512,
            )
            connection.execute("PRAGMA secure_delete = ON")  # Deleted text is overwritten.
            super().__init__(connection, execute_plugins=False)
        self._patience: float = BUSY_TIMEOUT_SECONDS
        self._changes = 0
        self._probe = connection.cursor()
        self._locked_at: object = None  # The file's version, while no other connection can write

    @staticmethod
    def check_library() -> None:
        """Raise DatabaseError if this Python's SQLite is too old."""
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise DatabaseError(
                f"chatsieve needs SQLite {'.'.join(map(str, OLDEST_SQLITE))} or newer, and this "
                f"Python has {sqlite3.sqlite_version}. Upgrade the system's SQLite, or use a "
                "Python that brings its own."
            )

    def _create(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with self.long_job():
            if not path.exists():  # Asked again, since another process may have held the lock.
                path.touch(mode=OWNER_ONLY)
                with closing(sqlite3.connect(path, timeout=BUSY_TIMEOUT_SECONDS)) as connection:
                    connection.execute("PRAGMA user_version = 0")  # Writes the header.

    def _refuse_empty(self, path: Path) -> None:
        """A failed copy or a full disk leaves such a file, and SQLite would take it for new."""
        if path.is_file() and not path.stat().st_size:
            with self.long_job():  # Another process may be creating it.
                if not path.stat().st_size:
                    raise DatabaseError(
                        f"{path} is empty (0 bytes), so whatever it held is lost. Put a backup in "
                        "its place with `chatsieve restore FILE`, or delete it to start afresh."
                    )

    def check_origin(self, *sets: Migrations) -> None:
        """Raise DatabaseError if the file is another program's, or a newer release's."""
        with self._explaining():
            if (tables := self.table_names()) and Migrations.migrations_table not in tables:
                raise DatabaseError(f"{self.path} is another program's database")
            applied = self._applied()
        if applied and applied.keys().isdisjoint(each.name for each in sets):
            raise DatabaseError(f"{self.path} is another program's database")
        for each in sets:
            if applied.get(each.name, set()) - _names(each):
                raise DatabaseError(
                    f"{self.path} is from a newer release of chatsieve. Upgrade chatsieve, or "
                    "restore the backup that the newer release left beside it."
                )

    def check_damage(self, *, indexes: bool = False) -> None:
        """Raise DatabaseError if the file is corrupt. Reads all of it."""
        with self._explaining():
            pragma = "integrity_check" if indexes else "quick_check"
            if self.conn.execute(f"PRAGMA {pragma}(1)").fetchone() != ("ok",):
                raise DatabaseError(self.damaged())

    def damaged(self) -> str:
        return (
            f"{self.path} is damaged, or is not a database. "
            "Put a backup in its place with: chatsieve restore FILE"
        )

    @property
    def is_large(self) -> bool:
        """Too large to read or rewrite while anyone waits."""
        return bool(self.path and self.path.stat().st_size > LARGE_BYTES)

    def _check_ends(self) -> None:
        """Each table's first and last page show a file that was cut short or overwritten."""
        for table in (each for each in self.tables if not each.virtual_table_using):
            for order in ("ASC", "DESC"):
                first = f'SELECT * FROM "{table.name}" ORDER BY "{table.pks[0]}" {order} LIMIT 1'
                self.conn.execute(first).fetchall()

    def migrate(self, *sets: Migrations) -> None:
        """Bring these sets of tables up to date, or raise DatabaseError and change nothing."""
        self.check_origin(*sets)
        with self._explaining():
            if self.is_large:
                self._check_ends()
            elif self.path:
                self.check_damage()
            # In WAL mode this survives a crash of the process without a sync per commit.
            self.conn.execute("PRAGMA synchronous = NORMAL")
            self.conn.execute(f"PRAGMA journal_size_limit = {2**24}")
            self.conn.execute("PRAGMA wal_autocheckpoint = 4000")  # Each one syncs the disk twice.
            if self._outdated(sets) or (self.path and self.journal_mode != "wal"):
                with self.long_job():
                    self._upgrade(sets)
            self.conn.execute("PRAGMA foreign_keys = ON")

    def _applied(self) -> dict[str, set[str]]:
        applied: dict[str, set[str]] = {}
        if self[table := Migrations.migrations_table].exists():
            for group, name in self.conn.execute(f"SELECT migration_set, name FROM {table}"):
                applied.setdefault(group, set()).add(name)
        return applied

    def _outdated(self, sets: Sequence[Migrations]) -> list[Migrations]:
        applied = self._applied()
        return [each for each in sets if _names(each) != applied.get(each.name)]

    def _upgrade(self, sets: Sequence[Migrations]) -> None:
        outdated, applied = self._outdated(sets), self._applied()
        if self.path and not applied:
            self.path.chmod(OWNER_ONLY)
        backup = None
        if self.path and any(each.name in applied for each in outdated):
            self._clear_killed_upgrades(self.path)
            self.copy_to(backup := dated(self.path, "before-upgrade"))
        try:
            self.enable_wal()
            if backup:  # Older releases left what they deleted in the file.
                self.conn.execute("VACUUM")
            # Or rebuilding a table would cascade its children away. No transaction can set this.
            self.conn.execute("PRAGMA foreign_keys = OFF")
            with self.writing():
                for each in outdated:
                    each.apply(self)
                if orphan := self.conn.execute("PRAGMA foreign_key_check").fetchone():
                    raise DatabaseError(f"cannot upgrade {self.path}: {orphan[0]} has stray rows")
        except Exception:
            if backup:  # Nothing has changed, and a copy for every restart would fill the disk.
                backup.unlink()
            raise

    def _clear_killed_upgrades(self, path: Path) -> None:
        """A copy in the format that the file still has is of an upgrade that did not last."""
        name = f"{escape(path.stem)}-before-upgrade-[0-9]*"
        for folder in path.parent.glob(f".{name}"):
            shutil.rmtree(folder, ignore_errors=True)
        for copy in path.parent.glob(f"{name}.db"):
            with suppress(sqlite3.Error, DatabaseError):
                with Database(copy, create=False) as old:
                    is_spare = old._applied() == self._applied()
                if is_spare:
                    copy.unlink()

    def copy_to(self, target: Path) -> None:
        """Write one moment of the database to a new file, while others go on writing."""
        with TemporaryDirectory(prefix=f".{target.stem[:100]}-", dir=target.parent) as folder:
            draft = Path(folder) / "copy"
            draft.touch(mode=OWNER_ONLY)
            self.conn.execute("VACUUM INTO CAST(? AS TEXT)", (fsencode(draft),))
            with draft.open("r+b") as file:
                fsync(file.fileno())
            draft.replace(target)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction, or part of the one that is open. Never await inside it."""
        if self.conn.in_transaction:
            yield
            return
        self._take_the_lock()
        try:
            self._locked_at = self._file_version()
            yield
            self.conn.execute("COMMIT")
        except BaseException:
            self.note_change()
            self.rollback()
            raise
        finally:
            self._locked_at = None

    def _take_the_lock(self) -> None:
        """SQLite's own waiting asks ever more rarely, and misses the gaps in a long job."""
        deadline = time.monotonic() + self._patience
        self.conn.execute("PRAGMA busy_timeout = 0")
        try:
            while not self.conn.in_transaction:
                try:  # A deferred transaction fails at once if another process wrote first.
                    self.conn.execute("BEGIN IMMEDIATE")
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode not in _HELD or time.monotonic() >= deadline:
                        raise
                    time.sleep(POLL_SECONDS)
        finally:
            self.wait_for_writers(self._patience)

    def consistently(self, read: Callable[..., T], *arguments: object) -> T:
        """Call `read` on one snapshot, so that no rebuild can take the counts from under it."""
        if self.conn.in_transaction:
            return read(*arguments)
        self.conn.execute("BEGIN")
        try:
            return read(*arguments)
        finally:
            self.conn.execute("COMMIT")

    def watch(self, *tables: str) -> None:
        """Have `version` follow this connection's writes to these tables."""
        self.conn.create_function("note_change", 0, self.note_change)
        for table, verb in product(tables, ("INSERT", "UPDATE", "DELETE")):
            self.conn.execute(
                f"""CREATE TEMP TRIGGER IF NOT EXISTS {verb}_{table} AFTER {verb} ON {table}
                BEGIN SELECT note_change(); END"""
            )

    def note_change(self) -> None:
        self._changes += 1

    def version(self) -> tuple[object, int]:
        """Differs after a watched write, a rollback, or any write by another connection."""
        return self._locked_at or self._file_version(), self._changes

    def _file_version(self) -> object:
        return self._probe.execute("PRAGMA data_version").fetchone()

    def wait_for_writers(self, seconds: float) -> None:
        """How long a write may block before it fails as locked."""
        self._patience = seconds
        self.conn.execute(f"PRAGMA busy_timeout = {round(seconds * 1000)}")

    def long_job(self) -> AbstractContextManager[object]:
        """Keep other processes' imports, rebuilds and migrations out, but not their writes."""
        return self._job_lock or nullcontext()

    def try_long_job(self) -> AbstractContextManager[object] | None:
        """As `long_job`, or None if that would have to wait."""
        try:
            return self._job_lock.acquire(blocking=False) if self._job_lock else nullcontext()
        except Timeout:
            return None

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, RuntimeError) as error:
            if is_damage(error):
                raise DatabaseError(self.damaged()) from error
            cause = error.strerror if isinstance(error, OSError) else cause_of(error)
            raise DatabaseError(f"cannot open the database {self.path}: {cause}") from error


def is_damage(error: BaseException) -> bool:
    return type(error) is sqlite3.DatabaseError  # Every other cause has a subclass.


@cache
def values(rows: int) -> str:
    """A table of parameters, `column1`, to join with. IN would first build an index of them."""
    return f"(VALUES {','.join(['(?)'] * rows)})"


def cause_of(error: BaseException) -> str:
    """SQLite's words, but for a full disk, which it often takes for a broken one."""
    code = getattr(error, "sqlite_errorcode", 0)
    if code == sqlite3.SQLITE_FULL:
        return "the disk is full"
    if code & 0xFF == sqlite3.SQLITE_IOERR and code != sqlite3.SQLITE_IOERR_READ:
        return f"the disk is full, over its quota, or failing ({error})"
    return str(error)


def dated(path: Path, reason: str) -> Path:
    """An unused name beside a file, for a copy of it."""
    stem = f"{path.stem}-{reason}-{time.strftime('%Y%m%d-%H%M%S')}"
    names = (f"{stem}-{number}.db" if number > 1 else f"{stem}.db" for number in count(1))
    return next(copy for copy in map(path.with_name, names) if not copy.exists())


def _names(migrations: Migrations) -> set[str]:
    with sqlite_utils.Database(memory=True, execute_plugins=False) as empty:
        return {migration.name for migration in migrations.pending(empty)}
