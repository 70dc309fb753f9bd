"""Long jobs as short steps, between which others get the write lock and the event loop."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import TypeVar

from chatsieve_model.store.database import Database

# Each step gives the seconds to pause after it, and leaves no transaction of its own open.
Steps = Generator[float, None, None]

ITEMS_PER_STEP = 1_000
CHARACTERS_PER_STEP = 10_000  # Of text to be cut up
LEAST_CHARACTERS = 50  # What any label costs, beside its text

T = TypeVar("T")


def run(steps: Steps) -> None:
    for seconds in filter(None, steps):
        time.sleep(seconds)


def write(db: Database, work: Callable[..., object], *arguments: object) -> float:
    """SQLite has no queue for its lock: other writers poll, so they need a gap to get in."""
    started = time.monotonic()
    with db.writing():
        work(*arguments)
    return (time.monotonic() - started) / 3 if db.path and not db.conn.in_transaction else 0


def chunks(
    items: Iterable[T], most: int, size: Callable[[T], int] | None = None
) -> Iterator[list[T]]:
    """Each ends with the item that brings its number, or its size, to `most`."""
    chunk: list[T] = []
    total = 0
    for item in items:
        chunk.append(item)
        if (total := total + (size(item) if size else 1)) >= most:
            yield chunk
            chunk, total = [], 0
    if chunk:
        yield chunk


def by_text(items: Iterable[T], length: Callable[[T], int]) -> Iterator[list[T]]:
    """As many labels at a time as can be cut up in one step."""
    return chunks(items, CHARACTERS_PER_STEP, lambda item: length(item) + LEAST_CHARACTERS)


def writing(db: Database, work: Callable[[list[T]], object], items: Iterable[T]) -> Steps:
    """Do the work on a few of the items in each transaction."""
    return (write(db, work, chunk) for chunk in chunks(items, ITEMS_PER_STEP))
