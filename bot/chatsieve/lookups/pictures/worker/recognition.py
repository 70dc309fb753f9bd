"""Choosing, line by line, which reader to ask and which to believe."""

import re

from chatsieve.lookups.pictures.worker import ink
from chatsieve.lookups.pictures.worker.decoding import Pixels
from chatsieve.lookups.pictures.worker.engines import Guess, Network, Tesseract
from chatsieve.lookups.pictures.worker.layout import Colour

SURE = 0.85
HOPELESS = 0.35
CYRILLIC = re.compile("[а-яё]", re.IGNORECASE)
# What the network would not make of Cyrillic letters.
FOREIGN = re.compile("[dfghijlqstvwzDFGJLQSVZ一-鿿]")


class Recogniser:
    """Reads the lines of one picture, and asks first the reader that suited the last line."""

    def __init__(self, network: Network, tesseract: Tesseract | None) -> None:
        self._network = network
        self._tesseract = tesseract
        self._expects_russian = True

    def read(self, strip: Pixels, inks: list[Colour]) -> str:
        guess = self._best(strip, inks)
        return guess.text if guess.confidence > HOPELESS else ""

    def _best(self, strip: Pixels, inks: list[Colour]) -> Guess:
        if self._tesseract is None:
            return self._network.read(strip)
        other = None if self._expects_russian else self._network.read(strip)
        if other and _is_foreign(other):
            return other
        russian = self._tesseract.read(ink.dark_on_light(strip, inks[0]))
        for colour in inks:
            if russian.confidence < SURE:
                again = self._tesseract.read(ink.masked(strip, colour))
                russian = max(russian, again, key=_worth)
        is_russian = _share(CYRILLIC, russian.text) > 0.3
        if is_russian and russian.confidence >= SURE:
            self._expects_russian = True
            return russian
        other = other or self._network.read(strip)
        if _is_foreign(other):
            self._expects_russian = False
            return other
        return max(russian, other, key=_worth)


def _worth(guess: Guess) -> float:
    return guess.confidence * sum(map(str.isalnum, guess.text)) ** 0.5


def _is_foreign(guess: Guess) -> bool:
    return guess.confidence >= SURE and _share(FOREIGN, guess.text) > 0.15


def _share(letters: re.Pattern[str], text: str) -> float:
    return len(letters.findall(text)) / max(1, sum(map(str.isalpha, text)))
