"""Russian words that were read in Latin look-alikes. Spammers write so; this writer did not."""

import re

from chatsieve.lookups.pictures.worker.layout import Line

LOOK_ALIKES = "aceopxytmkbABCEHKMOPTXY3"
TO_CYRILLIC = str.maketrans(LOOK_ALIKES, "асеорхутмкьАВСЕНКМОРТХУз")
CYRILLIC = re.compile("[а-яё]", re.IGNORECASE)
LATIN = re.compile("[a-z]", re.IGNORECASE)
# Not a part of a handle or an address.
WORD = re.compile(r"(?<![\w@/.])(?:3[aA]|[^\W\d_]+)(?![\w@/]|\.\w)")


def in_one_alphabet(lines: list[Line]) -> list[Line]:
    text = "".join(line.text for line in lines)
    if len(CYRILLIC.findall(text)) <= len(LATIN.findall(text)):
        return lines
    return [line._replace(text=WORD.sub(_mended, line.text)) for line in lines]


def _mended(match: re.Match[str]) -> str:
    word = match[0]
    mended = word.translate(TO_CYRILLIC)
    # BTC is meant as it stands.
    is_abbreviation = len(word) > 2 and word.isascii() and word.isupper()
    return word if is_abbreviation or LATIN.search(mended) else mended
