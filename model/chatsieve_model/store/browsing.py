"""Looking through what a scope has learnt."""

import unicodedata

import regex

from chatsieve_model.records import LABELS, Label, Lesson, storable
from chatsieve_model.store import labels
from chatsieve_model.store.database import Database
from chatsieve_model.store.scopes import Scope
from chatsieve_model.store.steps import Steps
from chatsieve_model.text.normalize import UNSPACED, clean
from chatsieve_model.text.tokens import PLAIN

INDEXED_AT_ONCE = 200
NEWEST_EXAMINED = 100  # Those that the last calibration may not have seen
MOST_WORDS_SOUGHT = 10

_ACCENTS = regex.compile(r"[\p{M}&&\p{Script=Inherited}]+", regex.V1)
_STROKED = str.maketrans("łøđħı", "lodhi")  # Unicode does not take these apart.
_CHARACTER = regex.compile(rf"[{UNSPACED}&&[\p{{L}}\p{{N}}]]", regex.V1)
_WORD = regex.compile(rf"{UNSPACED}+|[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED}]+", regex.V1)


def searchable(text: str) -> str:
    """Without case, accents or styling, which nobody types into a search box. So ё is е."""
    text = clean(text).casefold()
    if text.isascii():
        return text
    # Taken apart in slices, since sorting a pile of accents takes quadratic time.
    slices = (unicodedata.normalize("NFD", text[at : at + 256]) for at in range(0, len(text), 256))
    return _ACCENTS.sub("", "".join(slices)).translate(_STROKED)


def _spaced(text: str) -> str:
    """In a script without spaces, each character is a word of the index."""
    return _CHARACTER.sub(r" \g<0> ", text)


def indexing(db: Database) -> Steps:
    """Bring the search index up to date. Yields every few milliseconds."""
    mostly_gone = "SELECT count(*) > 2 * (SELECT count(*) FROM labels) FROM label_words_docsize"
    if db.conn.execute(mostly_gone).fetchone()[0]:
        clear_index(db)
    new = "FROM labels WHERE id > (SELECT coalesce(max(id), 0) FROM label_words_docsize)"
    while db.conn.execute(f"SELECT 1 {new}").fetchone():
        with db.writing():
            _index(db, f"{new} ORDER BY id LIMIT {INDEXED_AT_ONCE}")
        yield 0


def index_again(db: Database, scope: Scope, digest: bytes) -> None:
    """For labels that were put back, which `indexing` may have passed while they were gone."""
    passed = """FROM labels WHERE scope = ? AND digest = ?
        AND id < (SELECT max(id) FROM label_words_docsize)
        AND id NOT IN (SELECT id FROM label_words_docsize)"""
    _index(db, passed, scope.id, digest)


def _index(db: Database, which: str, *values: object) -> None:
    rows = db.conn.execute(f"SELECT id, text {which}", values)
    db.conn.executemany(
        "INSERT INTO label_words (rowid, text) VALUES (?, ?)",
        [(number, _spaced(searchable(text))) for number, text in rows],
    )


def clear_index(db: Database) -> None:
    """Until then it keeps the words of deleted labels, whose ids are never used again."""
    db.conn.execute("INSERT INTO label_words (label_words) VALUES ('delete-all')")


def _query(word: str) -> str:
    whole = f'"{_spaced(word)}"*'
    if len(word) < 4 or not _CHARACTER.match(word):
        return whole
    # It may be several words, typed with nothing between. Most have two characters.
    starts = (min(at, len(word) - 2) for at in range(0, len(word), 2))
    pairs = " ".join(f'"{_spaced(word[at : at + 2])}"' for at in starts)
    return f"({whole} OR ({pairs}))"


def search(
    db: Database, scope: Scope, sought: str, label: Label | None, before_id: int, limit: int
) -> list[Lesson]:
    """Labels with words that start as the sought ones do, newest first. Index first."""
    sought = storable(sought).replace("\0", " ").strip()
    matching = "instr(text, ?)"  # The index knows no signs.
    if words := _WORD.findall(searchable(sought))[:MOST_WORDS_SOUGHT]:
        matching = "id IN (SELECT rowid FROM label_words(?))"
        sought = " AND ".join(_query(word[:100]) for word in words)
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
