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

from chatsieve.features.rules.spelling import Likeness, Word, likeness
from chatsieve_model.engine import UNSPACED, clean, word_skeleton

T = TypeVar("T")

_DASHES = str.maketrans("‐‒–—−", "-----")
# Without its sign, "18+" would block "18:00".
_SIGN = r"[\p{S}\p{Extended_Pictographic}@#%‰§&/]|(?<!\w)-(?=\d)"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED}--\p{{Extended_Pictographic}}]"
_SYLLABLE = rf"[เ-ไ]?{UNSPACED}\p{{M}}*[ะา]?"  # Thai writes some vowels before and after.
_WORD = regex.compile(rf"({_SIGN})|{_SYLLABLE}|(?:{_LETTER}|(?<=\d)[.,:](?=\d))+", regex.V1)
_WITH_ACCENTS = regex.compile(r".[\p{M}&&\p{Script=Inherited}]*", regex.V1)
_PUNCTUATION = regex.compile(r"\p{Terminal_Punctuation}")
# A line may wrap, and a dot may join words, unless what follows could start a sentence.
_SENTENCE_END = regex.compile(
    rf"""(?!\.\w)\p{{Sentence_Terminal}}|\n\s*\n|[.\n]\ *+(?![\p{{Ll}}\d]|\p{{Lu}}{{2}})
    |\p{{Terminal_Punctuation}}\ *{UNSPACED}""",
    regex.VERBOSE,
)
_SYMBOL = regex.compile(r"([\p{S}\p{No}\p{Extended_Pictographic}])")
_KEYCAP = "\u20e3"  # An accent to Unicode, which makes an emoji of the digit before it
_STYLED_WORD = regex.compile(r"(?:\p{Alphabetic}\p{M}*){3,}")
_QUANTITY = regex.compile(r"\P{L}*\p{L}?\P{L}*|\d{2,}\p{L}{2}")  # Such as 10s, A55 and 50ml
HEAD = 3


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
def _folded(word: str) -> tuple[str, Word]:
    """Its loosest form, and for each character of that the letter that was written."""
    loose, plain = "", []
    for letter in _WITH_ACCENTS.findall(unicodedata.normalize("NFC", word)):
        folded = letter if letter == "ℹ" else word_skeleton(letter)  # An emoji, classed as a letter
        loose += folded
        # A capital I may be an i, a Turkish ı or an l.
        plain += [{"I": "I", "İ": "i"}.get(letter) or letter.lower()] * len(folded)
    return loose, tuple(plain)


class Letters:
    """A cleaned text's words and signs, run together."""

    def __init__(self, text: str, *, signs: bool = True) -> None:
        self._text = text
        self.starts: dict[int, int] = {}  # From a place here to its place in the text
        self.ends: dict[int, int] = {}
        self.gaps: set[int] = set()  # Where something was left out
        self.has_signs = False
        self.plain: list[str] = []
        loose, at, last = [], 0, 0
        for match in _WORD.finditer(text.translate(_DASHES)):
            self.has_signs |= bool(match[1])
            if (match[1] and not signs) or not (forms := _folded(match[0]))[0]:
                continue
            if at and match.start() > last:
                self.gaps.add(at)
            self.starts[at], last = match.span()
            at += len(forms[0])
            self.ends[at] = last
            loose.append(forms[0])
            self.plain += forms[1]
        self.loose = "".join(loose)

    @property
    def key(self) -> str:
        """What two ways of writing one phrase have in common."""
        return " ".join(
            "".join(self.plain[a:b]).lower() + ("." if self.ends_a_sentence(b) else "")
            for a, b in zip(self.starts, self.ends, strict=True)
        )

    def ends_a_sentence(self, at: int) -> bool:
        if at not in self.gaps:
            return False
        next_word = self.starts[at]
        found = _SENTENCE_END.search(self._text, self.ends[at], next_word + 2)
        return found is not None and found.start() < next_word

    def is_punctuated(self, at: int) -> bool:
        return at in self.gaps and bool(
            _PUNCTUATION.search(self._text, self.ends[at], self.starts[at])
        )


def _is_quantity(written: Word, wanted: Word) -> bool:
    """Whether a word's digits are honest ones, though they would spell the wanted word."""
    has_stand_in = any(a.isdecimal() and a != b for a, b in zip(written, wanted, strict=True))
    return has_stand_in and _QUANTITY.fullmatch("".join(written)) is not None


def looks_like(host: str, wanted: str) -> bool:
    written, named = ([_folded(label) for label in each.split(".")] for each in (host, wanted))
    if [loose for loose, _ in written] != [loose for loose, _ in named]:
        return False
    return likeness([plain for _, plain in written], [plain for _, plain in named]) == "same"


class _Phrase(NamedTuple):
    words: list[Word]
    breaks: tuple[int, ...]  # Where each of its words ends
    stops: frozenset[int]  # Those of them at which it has punctuation itself
    is_stem: bool

    def likeness_at(self, text: Letters, start: int) -> Likeness | None:
        """Given that the text has its loosest form there."""
        end = start + self.breaks[-1]
        written = [text.plain[start + a : start + b] for a, b in pairwise((0, *self.breaks))]
        fits = (
            (self.is_stem or end in text.ends)
            and all(at - start in self.breaks for at in range(start + 1, end) if at in text.gaps)
            and not self._spans_sentences(text, start)
            and not any(map(_is_quantity, written, self.words))
        )
        return likeness(written, self.words) if fits else None

    def _spans_sentences(self, text: Letters, start: int) -> bool:
        stops = {at for at in self.breaks[:-1] if text.ends_a_sentence(start + at)}
        is_spelt_out = len(stops) == self.breaks[-1] - 1 > 1  # As in 加.微.信
        return not (stops <= self.stops or is_spelt_out)


@lru_cache(maxsize=10_000)  # One new rule has all of its group's put together again.
def _prepared(phrase: str, *, is_stem: bool) -> tuple[str, _Phrase]:
    """With its loosest form."""
    letters = Letters(phrase)
    words: list[Word] = [letters.plain[a:b] for a, b in pairwise((0, *letters.ends))]
    stops = frozenset(filter(letters.is_punctuated, letters.ends))
    return letters.loose, _Phrase(words, tuple(letters.ends), stops, is_stem)


class Phrases(Generic[T]):
    """Each phrase comes with a value, which is given back where the phrase is found."""

    def __init__(self) -> None:
        self._entries: defaultdict[str, list[tuple[_Phrase, T]]] = defaultdict(list)
        self._lengths: defaultdict[str, set[int]] = defaultdict(set)  # By the first letters

    def __bool__(self) -> bool:
        return bool(self._entries)

    def add(self, phrase: str, value: T, *, is_stem: bool) -> None:
        loose, entry = _prepared(phrase, is_stem=is_stem)
        self._entries[loose].append((entry, value))
        self._lengths[loose[:HEAD]].add(len(loose))

    def find(self, text: str) -> Iterator[tuple[int, int, T, Likeness]]:
        """With where each starts and ends."""
        if self._entries:
            yield from self._find(letters := Letters(text))
            if letters.has_signs:  # An emoji between two words does not break a phrase.
                yield from self._find(Letters(text, signs=False))

    def _find(self, text: Letters) -> Iterator[tuple[int, int, T, Likeness]]:
        loose = text.loose
        for start in text.starts:
            for head in {loose[start : start + size] for size in range(1, HEAD + 1)}:
                for end in (start + size for size in self._lengths.get(head, ())):
                    entries = self._entries.get(loose[start:end], ()) if end <= len(loose) else ()
                    for phrase, value in entries:
                        if alike := phrase.likeness_at(text, start):
                            word_end = next(at for at in count(end) if at in text.ends)
                            yield text.starts[start], text.ends[word_end], value, alike
