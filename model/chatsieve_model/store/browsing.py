"""Looking through what a scope has learnt."""

import regex

from chatsieve_model.records import LABELS, Label, Lesson
from chatsieve_model.store import labels
from chatsieve_model.store.database import Database
from chatsieve_model.store.scopes import Scope
from chatsieve_model.text.normalize import UNSPACED, clean, word_skeleton
from chatsieve_model.text.spacing import rejoin
from chatsieve_model.text.tokens import PLAIN

NEWEST_EXAMINED = 100  # Those that the last calibration may not have seen
MOST_SEARCH_TERMS = 10

_PUNCTUATION = ".,:;!?()\"'«»“”،؟。，"
_SEVERAL_WORDS = regex.compile(rf"[{UNSPACED}&&\p{{L}}]{{4,}}", regex.V1)


def search_terms(typed: str) -> tuple[str, ...]:
    """What must all be in a `searchable` text. A number is only itself, or 100 would find look."""
    terms: list[str] = []
    for word in clean(typed).casefold().split()[:MOST_SEARCH_TERMS]:
        word = word.strip(_PUNCTUATION) or word
        if _SEVERAL_WORDS.fullmatch(word):  # Typed with nothing between. Most have two characters.
            starts = (min(at, len(word) - 2) for at in range(0, len(word), 2))
            terms += (word[at : at + 2] for at in starts)
        else:
            terms.append(word_skeleton(word) if any(map(str.isalpha, word)) else word)
    return tuple(terms)


def searchable(text: str) -> str:
    """As written, and folded as rules fold it. A Greek capital may pass for another letter."""
    plain = clean(rejoin(text, None)[0])
    return f"{plain} {word_skeleton(plain)} {word_skeleton(plain.casefold())}"


def search(db: Database, scope: Scope, typed: str) -> dict[int, Label]:
    """By id, the newest first. It reads all the scope's labels."""
    terms, found = search_terms(typed), {}
    query = f"""SELECT id, label, text FROM labels AS this
        WHERE scope = ? AND {labels.COUNTS} ORDER BY id DESC"""
    for number, label, text in db.conn.execute(query, (scope.id,)):
        known = searchable(text)
        if all(term in known for term in terms):
            found[number] = label
    return found


def latest(
    db: Database, scope: Scope, label: Label | None, before_id: int, limit: int
) -> list[Lesson]:
    found = [
        stored
        for each in ([label] if label else LABELS)  # One at a time, as the table's index has them
        for stored in labels.page(db, scope, each, before_id, limit)
    ]
    return sorted(found, key=lambda stored: -stored.id)[:limit]


def worth_checking(db: Database, scope: Scope) -> list[Lesson]:
    """The labels whose scores suited them least, and those too new to have been scored."""
    oddest = "id IN (SELECT value FROM calibrations AS c, json_each(oddest) WHERE c.scope = ?)"
    found = labels.newest(db, scope, oddest, scope.id, limit=-1)
    for label in LABELS:
        found += labels.newest(db, scope, "label = ?", label, limit=NEWEST_EXAMINED // 2)
    return found


def typical_words(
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
