"""Choosing, line by line, which reader to ask and which to believe."""

import math
import re

from chatsieve.lookups.pictures.worker.alphabets import CYRILLIC
from chatsieve.lookups.pictures.worker.decoding import Pixels
from chatsieve.lookups.pictures.worker.engines import Guess, Network, Tesseract
from chatsieve.lookups.pictures.worker.ink import renderings
from chatsieve.lookups.pictures.worker.layout import Colour

CERTAIN = 0.97
SURE = 0.85
HOPELESS = 0.35
# What the network would not make of Cyrillic letters.
FOREIGN = re.compile("[dfghijlqstvwzDFGJLQSVZ一-鿿]")


class Recogniser:
    """Reads the lines of one picture, and asks first the reader that suited the last line."""

    def __init__(self, network: Network, tesseract: Tesseract | None) -> None:
        self._network = network
        self._tesseract = tesseract
        self._expects_russian = False

    def read(self, strip: Pixels, ink: Colour) -> str:
        guess = self._best(strip, ink)
        # Leaves and windows are read as a letter or two.
        is_scrap = sum(map(str.isalnum, guess.text)) < 4 and guess.confidence < SURE
        return "" if is_scrap or guess.confidence < HOPELESS else guess.text

    def _best(self, strip: Pixels, ink: Colour) -> Guess:
        if self._tesseract is None:
            return self._network.read(strip)
        other = None if self._expects_russian else self._network.read(strip)
        if other and (_is_foreign(other) or _is_number(other)):
            return other
        russian = Guess("", 0)
        for grey in renderings(strip, ink):
            russian = max(russian, self._tesseract.read(grey), key=_worth)
            if russian.confidence >= SURE:
                break
        is_russian = _share(CYRILLIC, russian.text) > 0.3
        if is_russian and russian.confidence >= SURE:
            self._expects_russian = True
            return russian
        other = other or self._network.read(strip)
        if _is_foreign(other):
            self._expects_russian = False
            return other
        if _is_number(other) and not CYRILLIC.search(russian.text):
            return other
        self._expects_russian = is_russian and _worth(russian) > _worth(other)
        return max(russian, other, key=_worth)


def _worth(guess: Guess) -> float:
    """Length counts, or a sure reading of one word would beat a fair one of the whole line."""
    return guess.confidence * math.sqrt(sum(map(str.isalnum, guess.text)))


def _is_foreign(guess: Guess) -> bool:
    return guess.confidence >= SURE and _share(FOREIGN, guess.text) > 0.15


def _is_number(guess: Guess) -> bool:
    return guess.confidence >= CERTAIN and not any(map(str.isalpha, guess.text))


def _share(letters: re.Pattern[str], text: str) -> float:
    return len(letters.findall(text)) / max(1, sum(map(str.isalpha, text)))
