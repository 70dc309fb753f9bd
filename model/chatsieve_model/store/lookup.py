"""Reading counts quickly: from SQLite, or from a copy in memory where that pays.

The speed table in docs/accuracy.md shows what the copy saves.
"""

import json
from collections.abc import Collection, Iterable
from functools import cache
from itertools import filterfalse, repeat
from typing import Any

from chatsieve_model import starter
from chatsieve_model.store.counts import IS_PLAIN
from chatsieve_model.store.database import Database, values
from chatsieve_model.store.scopes import SHARED, STARTER, Scope
from chatsieve_model.text.tokens import EVERY_MESSAGE, LONGEST_CACHED, TOKENIZER

# A token's spam and ham are read as one number, which is half the work and a third of the memory.
SPAM_UNIT = 1 << 32
MAX_COPIED = 120_000
MAX_CACHED = 50_000
MAX_SHIPPED_CACHED = 20_000
TOKENS_PER_QUERY = 64
QUERIES_BEFORE_COPY = 200
COPIED_PER_QUERY = 1_000  # All at once would keep a bot waiting for a third of a second.
MOST_LABELS_COPIED = 20_000  # More would not fit anyway.
TOKENS_PER_BUCKET = 8

# Unlearning from counts that wait for a rebuild can take away what was never there.
_BOTH = f"max(spam_uses, 0) * {SPAM_UNIT} + max(ham_uses, 0)"
_PAGE = f"""SELECT json_group_array(token), json_group_array(both) FROM (
    SELECT token, {_BOTH} AS both FROM counts WHERE edition = ? AND token > ?
    AND NOT {IS_PLAIN} ORDER BY token LIMIT ?)"""
_ZEROS = repeat(0)


class Meter:
    """One bound for the caches of any number of groups. Once it is passed, all are emptied."""

    def __init__(self) -> None:
        self._caches: dict[int, dict[Any, Any]] = {}
        self._entries = 0

    def note(self, cache: dict[Any, Any], added: int) -> None:
        self._caches[id(cache)] = cache
        self._entries += added
        if self._entries > MAX_CACHED:
            for each in self._caches.values():
                each.clear()
            self._caches, self._entries = {}, 0


class Lookup:
    """One scope's counts at one generation, each the summed weight of the messages behind it."""

    def __init__(self, db: Database, scope: Scope, meter: Meter) -> None:
        self.scope = scope
        self.is_in_memory = False
        self._db = db
        self._meter = meter
        self._known: dict[str, int] = {}  # Not the tokens that it lacks: most never come again.
        self._queries = 0
        # A group's counts change all day, and a few groups' copies would fill the memory.
        self._is_copying = scope.name == SHARED and scope.spam + scope.ham <= MOST_LABELS_COPIED
        self._last_copied = ""
        self.totals = divmod(sum(self.counts([EVERY_MESSAGE])), SPAM_UNIT)

    def counts(self, tokens: Collection[str]) -> Iterable[int]:
        """Of each token in turn."""
        known = self._known
        if self.is_in_memory:
            return map(known.get, tokens, _ZEROS)
        before, missing = len(known), list(filterfalse(known.__contains__, tokens))
        for start in range(0, len(missing), TOKENS_PER_QUERY):
            part = missing[start : start + TOKENS_PER_QUERY]
            known.update(self._db.conn.execute(_query(len(part)), (*part, self.scope.edition)))
        found = list(map(known.get, tokens, _ZEROS))
        self._queries += 1
        if not self._is_copying:
            self._meter.note(known, len(known) - before)
        elif self._queries > QUERIES_BEFORE_COPY:
            self._copy_some()
        return found

    def _copy_some(self) -> None:
        # Two lists in JSON cross into Python faster than rows do.
        row = self._db.conn.execute(
            _PAGE, (self.scope.edition, self._last_copied, COPIED_PER_QUERY)
        )
        tokens, counts = map(json.loads, row.fetchone())
        alike: dict[int, int] = {}  # Most counts recur, and one object for each saves memory.
        self._known.update(zip(tokens, map(alike.setdefault, counts, counts), strict=True))
        if len(tokens) < COPIED_PER_QUERY:
            self.is_in_memory = True
        elif len(self._known) < MAX_COPIED:
            self._last_copied = tokens[-1]
        else:
            self._known, self._is_copying = {}, False


@cache
def _query(tokens: int) -> str:
    return f"""SELECT token, {_BOTH} FROM {values(tokens)}
        CROSS JOIN counts ON edition = ? AND token = column1"""


class Shipped(dict[str, int]):
    """As a Lookup. Lines of text, in buckets by hash, take under half of a dict's memory.

    So it holds as a dict only the tokens that were lately asked for.
    """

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
        self.totals = divmod(self[EVERY_MESSAGE], SPAM_UNIT)

    def counts(self, tokens: Collection[str]) -> Iterable[int]:
        return map(self.__getitem__, tokens)

    def __missing__(self, token: str) -> int:
        if len(self) >= MAX_SHIPPED_CACHED:
            self.clear()
        rest = self._buckets[hash(token) % len(self._buckets)].partition(f"\n{token}\t")[2]
        found = int(rest.partition("\n")[0]) if rest else 0
        if len(token) <= LONGEST_CACHED:
            self[token] = found
        return found


@cache
def shipped_counts(part: starter.Part) -> Shipped:
    return Shipped(starter.counted(part))


@cache
def plain_counts() -> dict[str, list[int]]:
    """The four counts of each word, as in the `counts` table."""
    return {token: row for row, tokens in starter.counted("plain").rows for token in tokens}
