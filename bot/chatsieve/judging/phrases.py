"""Finding any number of phrases in one pass over a text, through disguises.

A phrase is looked up by its loosest form, and then checked letter by letter. So the text's
digits may stand for a phrase's letters, but a phrase's own digits and signs are only themselves.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import count, pairwise
from typing import Generic, NamedTuple, TypeVar

import regex

from chatsieve_model.engine import UNSPACED, clean, word_skeleton

T = TypeVar("T")

_DASHES = str.maketrans("‐‒–—−", "-----")
# Without its sign, "18+" would block "18:00".
_SIGN = r"[\p{S}\p{Extended_Pictographic}@#%‰§&/]|(?<!\w)-(?=\d)"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED}--\p{{Extended_Pictographic}}]"
_WORD = regex.compile(rf"({_SIGN})|{UNSPACED}|(?:{_LETTER}|(?<=\d)[.,:](?=\d))+", regex.V1)
_SYMBOL = regex.compile(r"([\p{S}\p{No}\p{Extended_Pictographic}])")
_KEYCAP = "\u20e3"  # An accent to Unicode, which makes an emoji of the digit before it
_STYLED_WORD = regex.compile(r"(?:\p{Alphabetic}\p{M}*){3,}")
_QUANTITY = regex.compile(r"\P{L}*\p{L}?\P{L}*|\d{2,}\p{L}{2}")  # Such as 10s, A55 and 50ml
_ALPHABETS = (frozenset("abcdefghijklmnopqrstuvwxyz"), frozenset("абвгдежзиклмнопрстуфхцчшщъыьэюя"))
HEAD = 3
LONGEST_BY_CHANCE = 4  # So short a word in another alphabet is an honest one, as вот is to "bot".


def clean_around_signs(text: str) -> str:
    """As `clean`, and to the same length, but signs such as № and 🅰️ do not become letters."""
    parts = _SYMBOL.split(text)
    cleaned = list(map(clean, parts))
    for at in range(1, len(parts), 2):
        if any(map(str.isalnum, cleaned[at])):
            cleaned[at] = parts[at].ljust(len(cleaned[at]))
    return "".join(cleaned).replace(_KEYCAP, "□")


def has_letterlike_sign(phrase: str) -> bool:
    """One that `clean` would spoil. In a whole word of them, they are letters."""
    rest = _STYLED_WORD.sub(" ", phrase)
    return clean_around_signs(rest) != clean(rest)


@lru_cache(maxsize=5_000)
def _folded(word: str) -> tuple[str, str]:
    """Its loosest form, and one of the same length with only case and accents folded."""
    loose = [c if c == "ℹ" else word_skeleton(c) for c in word]  # An emoji, classed as a letter
    # A capital I passes for an l too.
    plain = (c if c == "I" else unicodedata.normalize("NFD", c.lower())[0] for c in word)
    return "".join(loose), "".join(c * len(each) for c, each in zip(plain, loose, strict=True))


class Letters:
    """A cleaned text's words and signs, run together."""

    def __init__(self, text: str, *, signs: bool = True) -> None:
        self.starts: dict[int, int] = {}  # From a place here to its place in the text
        self.ends: dict[int, int] = {}
        self.gaps: set[int] = set()  # Where something was left out
        self.has_signs = False
        loose, plain, at, last = [], [], 0, 0
        for match in _WORD.finditer(text.translate(_DASHES)):
            self.has_signs |= bool(match[1])
            if (match[1] and not signs) or not (forms := _folded(match[0]))[0]:
                continue
            if match.start() > last:
                self.gaps.add(at)
            self.starts[at], last = match.span()
            at += len(forms[0])
            self.ends[at] = last
            loose.append(forms[0])
            plain.append(forms[1])
        self.loose, self.plain = "".join(loose), "".join(plain)

    @property
    def key(self) -> str:
        """What two ways of writing one phrase have in common."""
        return " ".join(
            self.plain[a:b] for a, b in zip(self.starts, self.ends, strict=True)
        ).lower()


def passes_for(written: str, wanted: str) -> bool:
    """Whether plain letters that have the same loosest form really are the wanted ones."""
    pairs = [(a, b) for a, b in zip(written, wanted.lower(), strict=True) if a.lower() != b]
    if len(pairs) == len(wanted) and (len(wanted) <= LONGEST_BY_CHANCE or written.isdecimal()):
        return False
    return all(b.isalpha() and not any({a, b} <= each for each in _ALPHABETS) for a, b in pairs)


def _is_quantity(written: str, wanted: str) -> bool:
    """Whether a word's digits are honest ones, though they would spell the wanted word."""
    has_stand_in = any(a.isdecimal() and a != b for a, b in zip(written, wanted, strict=True))
    return has_stand_in and _QUANTITY.fullmatch(written) is not None


def looks_like(written: str, wanted: str) -> bool:
    (loose, plain), (wanted_loose, wanted_plain) = _folded(written), _folded(wanted)
    return loose == wanted_loose and passes_for(plain, wanted_plain)


class _Phrase(NamedTuple):
    plain: str
    breaks: tuple[int, ...]  # Where each of its words ends
    is_stem: bool

    def stands_at(self, text: Letters, start: int) -> bool:
        """Given that the text has its loosest form there."""
        end = start + len(self.plain)
        written = text.plain[start:end]
        return (
            (self.is_stem or end in text.ends)
            and all(at - start in self.breaks for at in range(start + 1, end) if at in text.gaps)
            and passes_for(written, self.plain)
            and not any(
                _is_quantity(written[a:b], self.plain[a:b]) for a, b in pairwise((0, *self.breaks))
            )
        )


class Phrases(Generic[T]):
    """Each phrase comes with a value, which is given back where the phrase is found."""

    def __init__(self) -> None:
        self._entries: defaultdict[str, list[tuple[_Phrase, T]]] = defaultdict(list)
        self._lengths: defaultdict[str, set[int]] = defaultdict(set)  # By the first letters

    def __bool__(self) -> bool:
        return bool(self._entries)

    def add(self, phrase: str, value: T, *, is_stem: bool) -> None:
        letters = Letters(phrase)
        entry = _Phrase(letters.plain, tuple(letters.ends), is_stem)
        self._entries[letters.loose].append((entry, value))
        self._lengths[letters.loose[:HEAD]].add(len(letters.loose))

    def find(self, text: str) -> Iterator[tuple[int, int, T]]:
        """With where each starts and ends."""
        if self._entries:
            yield from self._find(letters := Letters(text))
            if letters.has_signs:  # An emoji between two words does not break a phrase.
                yield from self._find(Letters(text, signs=False))

    def _find(self, text: Letters) -> Iterator[tuple[int, int, T]]:
        loose = text.loose
        for start in text.starts:
            for head in {loose[start : start + size] for size in range(1, HEAD + 1)}:
                for end in (start + size for size in self._lengths.get(head, ())):
                    entries = self._entries.get(loose[start:end], ()) if end <= len(loose) else ()
                    for phrase, value in entries:
                        if phrase.stands_at(text, start):
                            word_end = next(at for at in count(end) if at in text.ends)
                            yield text.starts[start], text.ends[word_end], value
