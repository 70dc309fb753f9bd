"""The starter set's counts, which come from the package and never enter the database."""

from collections.abc import Mapping
from functools import cache

from chatsieve_model import starter
from chatsieve_model.store.lookup import SPAM_UNIT
from chatsieve_model.store.scopes import STARTER, Scope
from chatsieve_model.text.tokens import EVERY_MESSAGE, RECIPE


class Shipped:
    """As a Lookup."""

    def __init__(self, counted: starter.Counted) -> None:
        # With its edition for `changes`, a new set makes the stored cut-offs stale.
        self.scope = Scope(0, STARTER, 0, RECIPE, 0, *counted[:3], None)
        self.copy: dict[str, int] = {}
        for (spam, ham), tokens in counted.rows:
            self.copy |= dict.fromkeys(tokens, spam * SPAM_UNIT + ham)
        self.totals = divmod(self.copy[EVERY_MESSAGE], SPAM_UNIT)

    def holding(self, _: list[str]) -> Mapping[str, int]:
        return self.copy


@cache
def counts(part: starter.Part) -> Shipped:
    return Shipped(starter.counted(part))


@cache
def plain_counts() -> dict[str, list[int]]:
    """The four counts of each word, as in the `counts` table."""
    return {token: row for row, tokens in starter.counted("plain").rows for token in tokens}


def scopes(uses_starter: bool) -> list[Scope]:
    return [counts("tuned").scope] if uses_starter else []
