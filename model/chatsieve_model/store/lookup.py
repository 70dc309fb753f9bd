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
TOKENS_PER_BUCKET = 8

# Unlearning from counts that wait for a rebuild can take away what was never there.
_BOTH = f"max(spam_uses, 0) * {SPAM_UNIT} + max(ham_uses, 0)"


@dataclass
class Meter:
    """Counts what all the caches of a model hold, so that one bound serves any number of groups."""

    entries: int = 0
    terms: int = 0  # Apart, since they are many and are cheap to make again


class Lookup:
    """One scope's counts at one generation, each the summed weight of the messages behind it."""

    def __init__(self, db: Database, scope: Scope, meter: Meter) -> None:
        self.scope = scope
        self._copy: dict[str, int] | None = None
        self._db = db
        self._meter = meter
        self._queries = 0
        self._partial: dict[str, int] | None = None
        # A group's counts change all day, and a few groups' copies would fill the memory.
        if scope.name == SHARED and scope.spam + scope.ham <= MOST_LABELS_COPIED:
            self._partial = {}
        self.totals = divmod(self.holding([EVERY_MESSAGE]).get(EVERY_MESSAGE, 0), SPAM_UNIT)

    @property
    def is_in_memory(self) -> bool:
        return self._copy is not None

    def holding(self, tokens: list[str]) -> Mapping[str, int]:
        """The counts of at least these tokens, where they have any."""
        if self._partial is not None and self._queries >= QUERIES_BEFORE_COPY:
            self._copy_some(self._partial)
        if self._copy is not None:
            return self._copy
        self._queries += 1
        found: dict[str, int] = {}
        for start in range(0, len(tokens), TOKENS_PER_QUERY):
            part = tokens[start : start + TOKENS_PER_QUERY]
            found.update(self._db.conn.execute(_query(len(part)), (*part, self.scope.edition)))
        return found

    def _copy_some(self, partial: dict[str, int]) -> None:
        rows = self._db.conn.execute(
            f"""SELECT token, {_BOTH} FROM counts
            WHERE edition = ? AND token > ? AND token NOT GLOB '{PLAIN}*' ORDER BY token LIMIT ?""",
            (self.scope.edition, next(reversed(partial), ""), COPIED_PER_QUERY),
        ).fetchall()
        partial.update(rows)
        self._meter.entries += len(rows)
        if len(rows) < COPIED_PER_QUERY:
            self._copy, self._partial = partial, None
        elif len(partial) >= MAX_COPIED:
            self._meter.entries -= len(partial)
            self._partial = None


@cache
def _query(tokens: int) -> str:
    """IN would first build an index of the tokens."""
    return f"""SELECT token, {_BOTH} FROM (VALUES {",".join(["(?)"] * tokens)})
        CROSS JOIN counts ON edition = ? AND token = column1"""


class Shipped:
    """As a Lookup. Lines of text, in buckets by hash, take under half of a dict's memory."""

    is_in_memory = True

    def __init__(self, counted: starter.Counted) -> None:
        # With its edition for `changes`, a new set makes the stored cut-offs stale.
        self.scope = Scope(0, STARTER, 0, TOKENIZER, 0, *counted[:3], None)
        size = sum(len(tokens) for _, tokens in counted.rows) // TOKENS_PER_BUCKET + 1
        self._buckets = buckets = [""] * size
        for (spam, ham), tokens in counted.rows:
            both = str(spam * SPAM_UNIT + ham)
            for token in tokens:
                buckets[hash(token) % size] += f"\n{token}\t{both}"
        self.totals = divmod(self.holding([EVERY_MESSAGE])[EVERY_MESSAGE], SPAM_UNIT)

    def holding(self, tokens: list[str]) -> Mapping[str, int]:
        """The counts of just these tokens, where they have any."""
        found, buckets, size = {}, self._buckets, len(self._buckets)
        for token in tokens:
            if rest := buckets[hash(token) % size].partition(f"\n{token}\t")[2]:
                found[token] = int(rest.partition("\n")[0])
        return found


@cache
def shipped_counts(part: starter.Part) -> Shipped:
    return Shipped(starter.counted(part))


@cache
def plain_counts() -> dict[str, list[int]]:
    """The four counts of each word, as in the `counts` table."""
    return {token: row for row, tokens in starter.counted("plain").rows for token in tokens}


def shipped_scopes(uses_starter: bool) -> list[Scope]:
    return [shipped_counts("tuned").scope] if uses_starter else []
