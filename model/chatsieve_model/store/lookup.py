"""Reading counts quickly: from SQLite, or from a copy in memory where that pays.

The copy takes a third off the time of `classify`: see the speed table in docs/accuracy.md.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from chatsieve_model import starter
from chatsieve_model.store.database import Database
from chatsieve_model.store.scopes import SHARED, STARTER, Scope
from chatsieve_model.text.tokens import EVERY_MESSAGE, PLAIN, TOKENIZER

# A token's spam and ham are read as one number, which is half the work and a third of the memory.
SPAM_UNIT = 1 << 32
MAX_COPIED = 120_000
TOKENS_PER_QUERY = 64
QUERIES_BEFORE_COPY = 200
COPIED_PER_QUERY = 1_000  # All at once would keep a bot waiting for a third of a second.
MOST_LABELS_COPIED = 20_000  # More would not fit anyway.

# Unlearning from counts that wait for a rebuild can take away what was never there.
_SELECT = f"""SELECT token, max(spam_uses, 0) * {SPAM_UNIT} + max(ham_uses, 0)
    FROM counts WHERE edition = ?"""


@dataclass
class Meter:
    """Counts what all the caches of a model hold, so that one bound serves any number of groups."""

    entries: int = 0
    terms: int = 0  # Apart, since they are many and are cheap to make again


class Lookup:
    """One scope's counts at one generation, each the summed weight of the messages behind it."""

    def __init__(self, db: Database, scope: Scope, meter: Meter) -> None:
        self.scope = scope
        self.copy: dict[str, int] | None = None
        self._db = db
        self._meter = meter
        self._queries = 0
        self._partial: dict[str, int] | None = None
        # A group's counts change all day, and a few groups' copies would fill the memory.
        if scope.name == SHARED and scope.spam + scope.ham <= MOST_LABELS_COPIED:
            self._partial = {}
        self.totals = divmod(self.holding([EVERY_MESSAGE]).get(EVERY_MESSAGE, 0), SPAM_UNIT)

    def holding(self, tokens: list[str]) -> Mapping[str, int]:
        """The counts of at least these tokens, where they have any."""
        if self._partial is not None and self._queries >= QUERIES_BEFORE_COPY:
            self._copy_some(self._partial)
        if self.copy is not None:
            return self.copy
        self._queries += 1
        found: dict[str, int] = {}
        for start in range(0, len(tokens), TOKENS_PER_QUERY):
            part = tokens[start : start + TOKENS_PER_QUERY]
            found.update(self._db.conn.execute(_query(len(part)), (self.scope.edition, *part)))
        return found

    def _copy_some(self, partial: dict[str, int]) -> None:
        rows = self._db.conn.execute(
            f"{_SELECT} AND token > ? AND token NOT GLOB '{PLAIN}*' ORDER BY token LIMIT ?",
            (self.scope.edition, next(reversed(partial), ""), COPIED_PER_QUERY),
        ).fetchall()
        partial.update(rows)
        self._meter.entries += len(rows)
        if len(rows) < COPIED_PER_QUERY:
            self.copy, self._partial = partial, None
        elif len(partial) >= MAX_COPIED:
            self._meter.entries -= len(partial)
            self._partial = None


@cache
def _query(tokens: int) -> str:
    return f"{_SELECT} AND token IN ({','.join('?' * tokens)})"


class Shipped:
    """As a Lookup."""

    def __init__(self, counted: starter.Counted) -> None:
        # With its edition for `changes`, a new set makes the stored cut-offs stale.
        self.scope = Scope(0, STARTER, 0, TOKENIZER, 0, *counted[:3], None)
        self.copy: dict[str, int] = {}
        for (spam, ham), tokens in counted.rows:
            self.copy |= dict.fromkeys(tokens, spam * SPAM_UNIT + ham)
        self.totals = divmod(self.copy[EVERY_MESSAGE], SPAM_UNIT)

    def holding(self, _: list[str]) -> Mapping[str, int]:
        return self.copy


@cache
def shipped_counts(part: starter.Part) -> Shipped:
    return Shipped(starter.counted(part))


@cache
def plain_counts() -> dict[str, list[int]]:
    """The four counts of each word, as in the `counts` table."""
    return {token: row for row, tokens in starter.counted("plain").rows for token in tokens}


def shipped_scopes(uses_starter: bool) -> list[Scope]:
    return [shipped_counts("tuned").scope] if uses_starter else []
