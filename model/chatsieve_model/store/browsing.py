"""Looking through what a scope has learnt."""

import re
from collections.abc import Iterator

import regex

from chatsieve_model.records import LABELS, Label, Lesson, storable
from chatsieve_model.store import labels
from chatsieve_model.store.database import Database
from chatsieve_model.store.scopes import Scope
from chatsieve_model.text.normalize import UNSPACED
from chatsieve_model.text.tokens import PLAIN

INDEXED_AT_ONCE = 500
NEWEST_EXAMINED = 100  # Those that the last calibration may not have seen
MOST_WORDS_SOUGHT = 10


def indexing(db: Database) -> Iterator[None]:
    """Bring the search index up to date. Yields every few milliseconds."""
    new = "FROM labels WHERE id > (SELECT coalesce(max(id), 0) FROM label_words_docsize)"
    while db.conn.execute(f"SELECT 1 {new}").fetchone():
        with db.writing():
            statement = (
                f"INSERT INTO label_words (rowid, text) SELECT id, text {new} ORDER BY id LIMIT ?"
            )
            db.conn.execute(statement, (INDEXED_AT_ONCE,))
        yield


def clear_index(db: Database) -> None:
    """The index keeps the words of deleted labels for a while."""
    db.conn.execute("INSERT INTO label_words (label_words) VALUES ('delete-all')")


def search(
    db: Database, scope: Scope, sought: str, label: Label | None, before_id: int, limit: int
) -> list[Lesson]:
    """Labels with words that start as the sought ones do, newest first. Index first."""
    sought = storable(sought).replace("\0", " ").strip()
    words = re.findall(r"[^\W_]+", sought)[:MOST_WORDS_SOUGHT]
    matching = "instr(text, ?)"  # The index knows neither signs nor scripts without spaces.
    if words and not regex.search(UNSPACED, sought):
        matching = "id IN (SELECT rowid FROM label_words(?))"
        sought = " ".join(f'"{word}"*' for word in words)
    condition = f"label = ? AND id < ? AND {matching}"
    found = [
        stored
        for each in ([label] if label else LABELS)  # One at a time, as the table's index has them
        for stored in labels.newest(db, scope, condition, each, before_id, sought, limit=limit)
    ]
    return sorted(found, key=lambda stored: -stored.id)[:limit]


def worth_checking(db: Database, scope: Scope) -> list[Lesson]:
    """The labels whose scores suited them least, and those too new to have been scored."""
    oddest = "id IN (SELECT value FROM calibrations AS c, json_each(oddest) WHERE c.scope = ?)"
    found = labels.newest(db, scope, oddest, scope.id, limit=-1)
    for label in LABELS:
        found += labels.newest(db, scope, "label = ?", label, limit=NEWEST_EXAMINED // 2)
    return found


def telling_words(
    db: Database, scope: Scope, label: Label, limit: int
) -> list[tuple[str, int, int]]:
    """The words that lean most to a label, with how many spam and ham hold each."""
    other = "ham" if label == "spam" else "spam"
    rows = db.conn.execute(
        f"""SELECT token, spam, ham FROM counts WHERE edition = ? AND token > ? AND token < ?
        AND {label} * ? > {other} * ? ORDER BY ({label} + 1.0) / ({other} + 1) DESC LIMIT ?""",
        (
            scope.edition,
            PLAIN,
            PLAIN + chr(0x10FFFF),
            getattr(scope, other) or 1,
            getattr(scope, label),
            limit,
        ),
    )
    return [(token.removeprefix(PLAIN), spam, ham) for token, spam, ham in rows]
