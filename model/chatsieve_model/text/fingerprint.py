"""What is compared of a message, to tell its near-copies."""

import hashlib
from itertools import pairwise
from typing import NamedTuple

from chatsieve_model.records import FILE, Label, Message
from chatsieve_model.text.spacing import rejoin
from chatsieve_model.text.tokens import Reading, bare_pieces

MIN_WORDS = 5
MIN_OVERLAP = 0.75  # The share of the longer message's distinct words that both must have
REWORDED = 0.6  # The same share, for a retry
CUT_DOWN = 0.8  # Or this share of the shorter one's
RESIZED = 2  # How many times longer or shorter a retry may be

_EMPTY_HASH = hashlib.blake2b(digest_size=6)


class Fingerprint(NamedTuple):
    words: tuple[str, ...]
    links: frozenset[str]  # Mentions too
    files: frozenset[str]

    @classmethod
    def of(cls, message: Message, reading: Reading | None = None) -> "Fingerprint":
        words, links = [], []
        pieces = reading.bare if reading else bare_pieces(rejoin(message.text, None)[0])
        for _, _, _, _, word, link, _ in pieces:
            if word:
                words.append(word)
            elif link:
                links.append(link)
        files = [token for token in message.extra if token.startswith(FILE)]
        return cls(tuple(words), frozenset(links), frozenset(files))

    @property
    def size(self) -> float:
        """In words, where two characters of a script without spaces make one."""
        lengths = list(map(len, set(self.words)))
        return len(lengths) - lengths.count(1) / 2

    def keys(self, limit: int) -> list[int]:
        """Where to file it or look for it. Long pairs of words are rare, so few share a key."""
        pairs = dict.fromkeys(map(" ".join, pairwise(self.words)))
        longest = sorted(pairs, key=len, reverse=True)[:limit]
        whole = " ".join([*self.words, *sorted(self.links)])
        return [_key(name) for name in (whole, *longest, *self.files) if name]

    def repeats(self, original: "Fingerprint", label: Label) -> bool:
        """Whether this is a copy of a message with that label."""
        if label == "ham":
            # Or a spammer could add a link, or a picture, to words that an admin has cleared.
            if not (self.links <= original.links and self.files <= original.files):
                return False
            return self.words == original.words or self.overlaps(original)
        return (
            bool(self.files & original.files)
            or self.has_words_of(original)
            or self.overlaps(original)
        )

    def overlaps(self, other: "Fingerprint") -> bool:
        mine, theirs = set(self.words), set(other.words)
        is_alike = len(mine & theirs) >= MIN_OVERLAP * max(len(mine), len(theirs))
        return is_alike and other.size >= MIN_WORDS - 0.5

    def has_words_of(self, other: "Fingerprint") -> bool:
        """However few they are."""
        return bool(self.words or self.links) and (self.words, self.links) == (
            other.words,
            other.links,
        )

    def rewords(self, other: "Fingerprint") -> bool:
        """Whether one person could have meant this as a second try at the other."""
        mine, theirs = ({*each.words, *each.links, *each.files} for each in (self, other))
        fewer, more = sorted((len(mine), len(theirs)))
        # A few words turn up in any long message, and one that grew so much says something new.
        if more > RESIZED * fewer and (fewer < MIN_WORDS or len(mine) == more):
            return False
        return len(mine & theirs) >= min(REWORDED * more, CUT_DOWN * fewer)


def _key(name: str) -> int:
    hashed = _EMPTY_HASH.copy()  # Faster than making one
    hashed.update(name.encode())
    return int.from_bytes(hashed.digest())
