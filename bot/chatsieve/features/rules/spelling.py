"""Whether letters that look like a rule's are a disguise of its word, or spell another word."""

import unicodedata
from collections.abc import Sequence
from typing import Literal

import regex

LONGEST_BY_CHANCE = 4  # So short a word in another alphabet is an honest one, as вот is to "bot".
LONGEST_MARKED_BY_CHANCE = 5  # Longer words seldom differ by a mark alone.
LONGEST_WITH_ANY_UMLAUT = 4

_LATIN = "abcdefghijklmnopqrstuvwxyz"
_CYRILLIC = "абвгдежзиклмнопрстуфхцчшщъыьэюя"
_GREEK = "αβγδεζηθικλμνξοπρσςτυφχψω"
_UNMARKED = frozenset(_LATIN + _CYRILLIC + _GREEK + "й")  # Nobody types й without its mark.
_VIETNAMESE_VOWELS = "aàáảãạăằắẳẵặâầấẩẫậeèéẻẽẹêềếểễệiìíỉĩịoòóỏõọôồốổỗộơờớởỡợuùúủũụưừứửữựyỳýỷỹỵ"
_VIETNAMESE_WORD = regex.compile(
    rf"(?:[cgknpt]h|ngh?|tr|gi|qu|[bcdđghklmnprstvx])?[{_VIETNAMESE_VOWELS}]{{1,3}}"
    r"(?:[cn]h|ng|[cmnpt])?"
)
# What each language adds to its script. A word that fits none of them is nobody's spelling.
_ALPHABETS = [
    frozenset(script + added)
    for script, languages in {
        _LATIN: (
            "äöüß",  # German
            "åäöéæø",  # Danish, Finnish, Norwegian, Swedish
            "áéíóúýðþæöø",  # Faroese, Icelandic
            "äöüõšž",  # Estonian
            "āčēģīķļņšūž",  # Latvian
            "ąčęėįšųūž",  # Lithuanian
            "ąćęłńóśźż",  # Polish
            "áčďéěíňóřšťúůýž",  # Czech
            "áäčďéíĺľňóôŕšťúýž",  # Slovak
            "čćđšž",  # Croatian, Serbian, Slovene
            "áéíóöőúüű",  # Hungarian
            "ăâîșțşţ",  # Romanian
            "âçəğıîöşûü",  # Azerbaijani, Turkish
            "äçňöşüýž",  # Turkmen
            "àâçéèêëîïôœùûü",  # Albanian, Dutch, French
            "àçèéìíïòóùúü",  # Catalan, Italian
            "áéíñóúü",  # Spanish
            "àáâãçéêíóôõú",  # Portuguese
            "àċèġħìòùż",  # Maltese
            "âêîôûŵŷ",  # Welsh
            "ɓɗƙƴ",  # Hausa
            "àáèéẹìíịṅòóọṣùúụ",  # Igbo, Yoruba
        ),
        _CYRILLIC: (
            "йёіў",  # Belarusian, Russian
            "йґєії",  # Ukrainian
            "ђѓѕјљњћќџѐѝ",  # Macedonian, Serbian
            "йёәғқңөұүһіҗҙҡҫ",  # Bashkir, Kazakh, Kyrgyz, Mongolian, Tatar
            "йёғӣқӯўҳҷ",  # Tajik, Uzbek
        ),
        _GREEK: ("άέήίόύώϊϋΐΰ",),
    }.items()
    for added in languages
]
_UMLAUTS = frozenset("äöüå")
# Where a mark tells even long words apart. Elsewhere, as in cäsino, it makes no word.
_TELLING_MARK = regex.compile(
    r"""(?<![aeiou])[äöüå]u?[^aeiouy]+(?:e[lmnr]?[nst]?e?n?|ung|ungen|ar?|or)$  # drücken
    |^[^aeiouy]*[äöüå]u?[^aeiouy]*$  # schön
    |^[^aou]*[äöü][^aou]*[äöü][^aou]*$  # välittää, whose vowels change together
    |[aeiou]ñ[aeiouáéíóú]  # campaña
    |й""",
    regex.VERBOSE,
)

Word = Sequence[str]  # Its letters in lower case, each with its marks. A capital I is kept.
Likeness = Literal["same", "near"]  # What is near may be a disguise, or another word.


def likeness(written: Sequence[Word], wanted: Sequence[Word]) -> Likeness | None:
    """Of words that have the same loosest form as the wanted ones."""
    words = list(zip(written, wanted, strict=True))
    changes = [pair for each in words for pair in _changes(*each)]
    letters = [letter for word in wanted for letter in word]
    is_a_number = all(a.isdecimal() for a, _ in changes)
    is_foreign = len(changes) == len(letters) and all(_base(a) != _base(b) for a, b in changes)
    is_short = len(letters) <= LONGEST_BY_CHANCE
    if is_foreign and (is_short or is_a_number):
        return None
    if not all(_may_stand_for(a, b) for a, b in changes):
        return None
    if not any(_is_another_word(*each) for each in words):
        return "same"
    # Marks left off several words, or put on them, do not give another phrase by chance,
    # except that nearly any marks make Vietnamese words: cho vay, chỗ vậy.
    is_vietnamese = all(_VIETNAMESE_WORD.fullmatch("".join(word).lower()) for word in written)
    if sum(bool(_changes(*each)) for each in words) > 1 and (
        all(map(_is_bare, written)) or (all(map(_is_bare, wanted)) and not is_vietnamese)
    ):
        return "same"
    # A rule with marks has said which word it means, and one syllable has too many neighbours.
    is_a_syllable = is_short or (is_vietnamese and len(words) == 1)
    return "near" if "".join(letters).isascii() and not is_a_syllable else None


def _changes(written: Word, wanted: Word) -> list[tuple[str, str]]:
    return [
        (a, b.lower())
        for a, b in zip(written, wanted, strict=True)
        if a.lower() != b.lower() and {a, b} != {"I", "ı"}
    ]


def _base(letter: str) -> str:
    return unicodedata.normalize("NFD", letter.lower())[0]


def _may_stand_for(written: str, wanted: str) -> bool:
    if _base(written) == _base(wanted):
        return True
    bases = {written if written == "I" else _base(written), _base(wanted)}  # I passes for l.
    return wanted[0].isalpha() and not (bases <= set(_LATIN) or bases <= set(_CYRILLIC))


def _is_bare(word: Word) -> bool:
    return all(letter.lower() in _UNMARKED or letter.isdecimal() for letter in word)


def _is_another_word(written: Word, wanted: Word) -> bool:
    changed = {letter for pair in _changes(written, wanted) for letter in pair}
    if not changed or "I" in changed:
        return False
    text, named = "".join(written).lower(), "".join(wanted).lower()
    if _VIETNAMESE_WORD.fullmatch(text) and _VIETNAMESE_WORD.fullmatch(named):
        return True
    if not any({*text, *changed} <= alphabet for alphabet in _ALPHABETS):
        return False
    longest = LONGEST_WITH_ANY_UMLAUT if changed & _UMLAUTS else LONGEST_MARKED_BY_CHANCE
    if len(wanted) <= longest or not (_is_bare(written) or _is_bare(wanted)):
        return True
    marks = (match[0] for word in (text, named) for match in _TELLING_MARK.finditer(word))
    return any(changed.intersection(each) - set(_LATIN) for each in marks)
