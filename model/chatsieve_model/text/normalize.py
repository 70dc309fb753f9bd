"""Undoing disguises, one character at a time.

`clean` gives text that a person would call the same. `skeleton` goes further: letters that can
stand in for each other become one, so its output is for comparing and never for showing.
"""

import unicodedata
import zlib
from array import array
from collections.abc import Callable

import regex
from confusable_homoglyphs.utils import load

# Letters and symbols that draw nothing, which Unicode does not class as spaces.
BLANKS = "\u115f\u1160\u2800\u3164\uffa0"
# Scripts that are written without spaces between words.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"

_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cf}\p{Cc}\u0640--\s]", regex.V1)
_BEFORE_MENTION = regex.compile(rf"{_INVISIBLE.pattern}(?=@)", regex.V1)
_DECORATION = regex.compile(r"[\p{M}&&\p{Script=Inherited}]", regex.V1)
# Styles that NFKC leaves alone, such as small capitals and black squares, go by their names.
_STYLED_NAME = regex.compile(
    r"(?:LATIN (?:CAPITAL )?LETTER SMALL CAPITAL|.*(?:CIRCLED|SQUARED|PARENTHESIZED) LATIN "
    r"(?:CAPITAL|SMALL) LETTER) ([A-Z])"
)
_MARKED_NAME = regex.compile(r"LATIN (?:CAPITAL|SMALL) LETTER ([A-Z]) WITH .*")
_CYRILLIC = regex.compile(r"\p{Cyrillic}")
_ALPHABETIC = regex.compile(rf"[\p{{L}}--{UNSPACED}]", regex.V1)

_LATIN = r"[\p{Latin}&&\p{L}]"
_EASTERN = r"[[\p{Cyrillic}\p{Greek}]&&\p{L}]"
_WESTERN = rf"[{_LATIN}{_EASTERN}]"
_STYLED = r"[\U0001d400-\U0001d7cb\U0001f130-\U0001f16f\u24b6-\u24e9\u1d00-\u1d2b]"
_DISGUISED = regex.compile(
    # A change of script and back. One change alone is an honest iPhoneом or ITшник, and
    # Ukrainian is often typed with a Latin i.
    rf"""{_EASTERN}[{_LATIN}--[iI]]++{_EASTERN}|{_LATIN}{_EASTERN}++{_LATIN}
    |(?<!\p{{L}})[aceopxyABCEHKMOPTX]{{1,2}}(?<!PC|TC|HP)[а-я]{{3}}|[а-я]{{3}}[aceopxy]{{1,3}}(?!\p{{L}})
    |\p{{Cyrillic}}\p{{Greek}}|\p{{Greek}}\p{{Cyrillic}}
    |{_WESTERN}[\p{{Cf}}--\u00ad]++{_WESTERN}|{_STYLED}{{2}}""",
    regex.V1 | regex.VERBOSE,
)

# What Unicode's confusables data lacks: pairs that only pass for each other in running text
# (Latin u for Cyrillic и), and groups that share a digit (3 is e in English and з in Russian).
_SUPPLEMENT = {
    "a": "чᥲ",
    "b": "бвьβδϐ",
    "e": "зεєɛɜᥱ",
    "h": "нһ",
    "i": "l",
    "k": "кκĸ",
    "m": "мʍ",
    "n": "пπΠηᴨ",
    "q": "ǫ",
    "r": "гΓᴦ",
    "t": "тτ",
    "u": "иᴎμ",
    "w": "шω",
    "x": "χ",
    "д": "Δ∂",
    "л": "λΛᴧᴫʌ",
    "ф": "φϕΦɸ",
    "ی": "يى",  # Arabic and Persian keyboards type these differently.
    "ک": "ك",
}
# Only single characters are kept: the library's whole table takes 9 MB.
_TWINS = {
    character: "".join(twin["c"] for twin in twins if len(twin["c"]) == 1)
    for character, twins in load("confusables.json").items()
    if len(character) == 1
}
_LOOK_ALIKES = {other: letter for letter, others in _SUPPLEMENT.items() for other in others}
_LONGEST_SPELT_OUT = 4  # One Arabic ligature is a sentence of 18 letters, and of 18 times the work.
_LAST_CHECKED = 0x20000  # Every new version of Unicode adds something below this.
_DIGITS_AS_LETTERS = str.maketrans("013456789@$", "oieasbtbgas")


class _Table(dict[int, str]):
    """A `str.translate` table that is filled as characters turn up."""

    LIMIT = 50_000

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str:
        if len(self) >= self.LIMIT:
            self.clear()
        converted = self[code] = self._convert(chr(code))
        return converted


def _clean_character(character: str) -> str:
    if character in BLANKS:
        return " "
    if _INVISIBLE.match(character):
        return ""
    if styled := _STYLED_NAME.fullmatch(unicodedata.name(character, "")):
        return styled[1].lower()
    if character.isdecimal():
        return str(int(character))
    # NFKC would turn the lunate sigma, a favourite stand-in for c, into a plain sigma.
    plain = {"ϲ": "c", "Ϲ": "C"}.get(character) or unicodedata.normalize("NFKC", character)
    return plain if len(plain) <= _LONGEST_SPELT_OUT else character


def _skeleton_of_character(character: str) -> str:
    if _DECORATION.match(character):
        return ""
    if not _ALPHABETIC.match(character):
        return character
    base, *marks = list(unicodedata.normalize("NFD", character))
    if marks and all(map(_DECORATION.match, marks)):
        return _skeleton_of_character(base)
    # Greek keeps its case here: Η passes for H, but η for n.
    if character.isascii() or _CYRILLIC.match(character):
        character = character.lower()
    twin = _LOOK_ALIKES.get(character) or _twin(character)
    if twin:
        return _LOOK_ALIKES.get(twin, twin)
    lower = character.lower()
    return character if lower == character else "".join(map(_skeleton_of_character, lower))


def _twin(character: str) -> str | None:
    """The Latin letter, or failing that the supplement's letter, that this one passes for."""
    if character.isascii():
        return None
    if marked := _MARKED_NAME.fullmatch(unicodedata.name(character, "")):
        return marked[1].lower()
    twins = _TWINS.get(character, "")
    latin = (twin.lower() for twin in twins if twin.isascii() and twin.isalpha())
    return next(latin, None) or next((twin for twin in twins if twin in _LOOK_ALIKES), None)


_CLEAN = _Table(_clean_character)
_SKELETON = _Table(_skeleton_of_character)
_WORD_SKELETON = _Table(lambda c: _skeleton_of_character(c).translate(_DIGITS_AS_LETTERS))


def clean(text: str) -> str:
    """Drop invisible characters, and make styled letters and digits plain."""
    if text.isascii() and text.isprintable():
        return text
    if "@" in text:  # Telegram sees a mention there, where we would see the middle of a word.
        text = _BEFORE_MENTION.sub(" ", text)
    return text.translate(_CLEAN)


def skeleton(cleaned: str) -> str:
    """Fold case, accents and look-alike letters."""
    return cleaned.translate(_SKELETON)


def word_skeleton(cleaned: str) -> str:
    """The skeleton of a word, in which digits too are read as letters."""
    return cleaned.translate(_WORD_SKELETON)


def looks_disguised(chunk: str) -> bool:
    """Whether raw text mixes alphabets in a word, hides characters in one, or styles it."""
    return not chunk.isascii() and _DISGUISED.search(chunk) is not None


def tables_checksum() -> int:
    """Changes when a library learns new characters, and not with its every release."""
    characters = array("I", range(_LAST_CHECKED)).tobytes().decode("utf-32", "surrogatepass")
    spans = [
        [run.span() for run in regex.finditer(rf"\p{{{kind}}}+", characters)]
        for kind in ("Unassigned", "Extended_Pictographic")
    ]
    return zlib.crc32(repr((spans, _TWINS)).encode(errors="replace"))
