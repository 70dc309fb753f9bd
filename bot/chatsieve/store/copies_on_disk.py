"""Finding an id in the backups and other copies beside the database, whatever their format."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from sqlite_utils import Database, Migrations


def holding(database: Path, ids: Sequence[int]) -> list[Path]:
    folders = {database.parent, database.resolve().parent}
    # A copy that was killed on its way is left in a hidden folder.
    drafts = {path for folder in folders for path in folder.glob(".*-*/copy")}
    files = {path for folder in folders for path in folder.glob("*")}
    return sorted(
        path
        for path in drafts | files
        if _is_another_file(path, database) and _holds(path, ids, if_unreadable=path in drafts)
    )


def _is_another_file(path: Path, database: Path) -> bool:
    """Closing one of the database's own files would drop this process's locks on it."""
    is_a_companion = path.name.endswith(("-wal", "-shm", ".lock"))
    return path.is_file() and not is_a_companion and not path.samefile(database)


def _holds(path: Path, ids: Sequence[int], *, if_unreadable: bool) -> bool:
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"  # Leaves no file behind
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True)) as connection:
            db = Database(connection, execute_plugins=False)
            if Migrations.migrations_table not in db.table_names():
                return if_unreadable
            if_unreadable = True
            return any(_names(db, table, each) for table in db.table_names() for each in ids)
    except sqlite3.Error:
        return if_unreadable


def _names(db: Database, table: str, number: int) -> bool:
    """As a column's value, or as a whole number in its text."""
    columns = (each.name for each in db[table].columns if each.type != "BLOB")
    found = " OR ".join(f"' ' || [{name}] || ' ' GLOB :number" for name in columns)
    query = f"SELECT 1 FROM [{table}] WHERE {found or 0} LIMIT 1"
    return bool(db.conn.execute(query, {"number": f"*[^0-9.]{number}[^0-9]*"}).fetchall())
