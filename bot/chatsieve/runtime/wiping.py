"""Clearing what deleted rows leave in the file, in steps between which a running bot can write.

`secure_delete` overwrites a row where it stands. But when SQLite moves rows from page to page, it
leaves copies in the unused middle of the old page, and no statement but VACUUM reaches those. That
would hold the lock for the whole file. The format is at https://sqlite.org/fileformat.html.
"""

import os
import struct
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from chatsieve.store.connection import Store
from chatsieve_model import DatabaseError

PAGES_PER_STEP = 2_000
PATIENCE_SECONDS = 10
LOCK_OFFSET = 2**30  # The page there holds nothing, and Windows lets nobody read it.
# By a page's first byte. Other pages begin with a page number, and so with 0 or 1 below 128 GB.
HEADER_SIZES = {2: 12, 5: 12, 10: 8, 13: 8}
MOST_PAGES = 2 << 24


def wipe(path: Path, *, vacuum: bool = False) -> None:
    """Changes no row. Raises DatabaseError if another program's reading keeps the log in use.

    Close this process's connections first: closing the file would drop their locks on it.
    """
    with path.open("r+b", buffering=0) as file, Store(path, create=False) as db:
        # In such files a page's first byte could mislead.
        if vacuum or _pragma(db, "auto_vacuum") or _pragma(db, "page_count") >= MOST_PAGES:
            db.conn.execute("VACUUM")
            with _alone_with_the_file(db, path):  # Which empties the log
                return
        # Twice, since a running bot may swap a page that is still to come with one that is done.
        _wipe_pages(db, path, file)
        _wipe_pages(db, path, file)


def _wipe_pages(db: Store, path: Path, file: BinaryIO) -> None:
    size = _pragma(db, "page_size")
    for first in range(0, _pragma(db, "page_count"), PAGES_PER_STEP):
        with _alone_with_the_file(db, path):
            started = time.monotonic()
            for number in range(first, first + PAGES_PER_STEP):
                _wipe_page(file, number * size, size)
        os.fsync(file.fileno())  # Or the next checkpoint would, and hold the lock meanwhile.
        time.sleep(time.monotonic() - started)


def _pragma(db: Store, name: str) -> int:
    return int(db.conn.execute(f"PRAGMA {name}").fetchone()[0])


@contextmanager
def _alone_with_the_file(db: Store, path: Path) -> Iterator[None]:
    """With the write lock and an empty log, nobody else can write to the file."""
    log, deadline = Path(f"{path.resolve()}-wal"), time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        db.wait_for_writers(0.05)  # A bot cannot write while a checkpoint waits for a reader.
        is_busy = _pragma(db, "wal_checkpoint(TRUNCATE)")
        db.wait_for_writers(PATIENCE_SECONDS)
        with db.writing():
            if not (is_busy or (log.exists() and log.stat().st_size)):
                # Any commit makes the others drop the pages that they hold, and might write back.
                db.conn.execute("PRAGMA user_version = 0")
                yield
                return
        time.sleep(0.2 if is_busy else 0)
    raise DatabaseError("erased, but traces stay while another program reads the file; try again")


def _wipe_page(file: BinaryIO, offset: int, size: int) -> None:
    if offset == LOCK_OFFSET:
        return
    file.seek(offset)
    page = file.read(size)
    if page and page[0] in HEADER_SIZES:
        cells, end = struct.unpack_from(">HH", page, 3)
        start = HEADER_SIZES[page[0]] + 2 * cells  # After the header and the cells' addresses
        if (unused := page[start:end]).strip(b"\0"):
            file.seek(offset + start)
            file.write(bytes(len(unused)))
