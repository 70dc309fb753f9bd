"""Looking through what a scope has learnt."""

from collections.abc import Iterator

import regex

from chatsieve_model.records import LABELS, Example, Label, Lesson
from chatsieve_model.store.counts import IS_PLAIN
from chatsieve_model.store.database import Database
from chatsieve_model.store.labels import COUNTS, Labels, select
from chatsieve_model.store.scopes import all_scopes, find_scope, group_of, scope_name
from chatsieve_model.text.normalize import UNSPACED, clean, word_skeleton
from chatsieve_model.text.spacing import rejoin
from chatsieve_model.text.tokens import PLAIN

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


def newest(
    db: Database, scope_id: int | None, condition: str, *values: object, limit: int
) -> list[Lesson]:
    """The newest of the labels that count and meet a condition."""
    clauses = f"WHERE scope = ? AND {condition} AND {COUNTS} ORDER BY id DESC LIMIT ?"
    return list(select(db, clauses, scope_id, *values, limit))


class Browsing(Labels):
    def taught(self) -> dict[int | None, dict[Label, int]]:
        """How many labels of each kind count, by group."""
        scopes = all_scopes(self._db)
        return {group_of(each.name): {"spam": each.spam, "ham": each.ham} for each in scopes}

    def examples(self, group: int | None) -> Iterator[Example]:
        """Every label that counts, oldest first, with its origin."""
        clauses = f"WHERE scope = ? AND {COUNTS} ORDER BY id"
        found = select(self._db, clauses, self._scope_id(group), scope=scope_name(group))
        return (each.example for each in found)

    def lesson(self, group: int | None, number: int) -> Lesson | None:
        """The label with that id, if it still counts."""
        return next(iter(newest(self._db, self._scope_id(group), "id = ?", number, limit=1)), None)

    def latest(
        self, group: int | None, label: Label | None, before_id: int, limit: int
    ) -> list[Lesson]:
        scope_id, found = self._scope_id(group), []
        for each in [label] if label else LABELS:  # One at a time, as the table's index has them
            found += newest(
                self._db, scope_id, "label = ? AND id < ?", each, before_id, limit=limit
            )
        return sorted(found, key=lambda lesson: -lesson.id)[:limit]

    def search(self, group: int | None, typed: str) -> dict[int, Label]:
        """By id, the newest first. It reads all the group's labels."""
        terms, found = search_terms(typed), {}
        query = f"""SELECT id, label, text FROM labels AS this
            WHERE scope = ? AND {COUNTS} ORDER BY id DESC"""
        for number, label, text in self._db.conn.execute(query, (self._scope_id(group),)):
            known = searchable(text)
            if all(term in known for term in terms):
                found[number] = label
        return found

    def typical_words(
        self, group: int | None, label: Label, limit: int
    ) -> list[tuple[str, int, int]]:
        """The words that lean most to a label, with how many spam and ham hold each."""
        if not (scope := find_scope(self._db, scope_name(group))):
            return []
        other = "ham" if label == "spam" else "spam"
        rows = self._db.conn.execute(
            f"""SELECT token, spam, ham FROM counts WHERE edition = ? AND {IS_PLAIN}
            AND {label} * ? > {other} * ? ORDER BY ({label} + 1.0) / ({other} + 1) DESC LIMIT ?""",
            (scope.edition, getattr(scope, other) or 1, getattr(scope, label), limit),
        )
        return [(token.removeprefix(PLAIN), spam, ham) for token, spam, ham in rows]
