"""What an admin typed into a search box, and whether a person or a message answers to it."""

from typing import NamedTuple, Self

from chatsieve.botapi.post import Sender
from chatsieve_model.engine import searchable

MOST_WORDS = 10


class Sought(NamedTuple):
    words: tuple[str, ...] = ()

    @classmethod
    def of(cls, typed: str) -> Self:
        return cls(tuple(searchable(typed).split()[:MOST_WORDS]))

    def matches(self, who: Sender, text: str = "") -> bool:
        """Each word must be their id, or be in their name, their @username or the text."""
        known = searchable(f"{who.signature} {text}")
        return all(word in known or word == str(who.id) for word in self.words)
