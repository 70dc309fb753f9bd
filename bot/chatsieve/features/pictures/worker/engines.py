"""The two readers of a single line."""

import math
import re
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from chatsieve.features.pictures.worker.decoding import Pixels
from chatsieve.features.pictures.worker.layout import Colour
from chatsieve.features.pictures.worker.models import RECOGNISER, Model
from chatsieve.features.pictures.worker.text_boxes import renderings

# The network's time follows the line's width, and it reads narrowed letters as well.
NARROWING = 0.75
# In the network's steps along a line: how far to each side one letter reaches.
REACH = 2
WORST_WORD = 0.1

CERTAIN = 0.97
SURE = 0.85
HOPELESS = 0.35
# What the network would not make of Cyrillic letters.
FOREIGN = re.compile("[dfghijlqstvwzDFGJLQSVZ一-鿿]")
CYRILLIC = re.compile("[а-яё]", re.IGNORECASE)


class Guess(NamedTuple):
    text: str
    confidence: float


class Network:
    """rapidocr's recogniser: Latin and Chinese. It passes over Cyrillic letters in silence."""

    def __init__(self) -> None:
        self._model = Model(RECOGNISER)
        self._alphabet = ["", *self._model.metadata["character"].splitlines(), " "]

    def read(self, strip: Pixels) -> Guess:
        """Its confidence is cut by the share of the line in which it saw no letters."""
        size = (max(16, round(strip.shape[1] * NARROWING)), len(strip))
        [steps] = self._model.run(cv2.resize(strip, size, interpolation=cv2.INTER_AREA))
        best = steps.argmax(axis=1)
        text = "".join(self._alphabet[index] for index in best[np.diff(best, prepend=0) != 0])
        is_letter = (best != 0) & (best != len(self._alphabet) - 1)
        if not is_letter.any():
            return Guess("", 0)
        covered = np.convolve(is_letter, np.ones(2 * REACH + 1), "same") > 0
        return Guess(text.strip(), float(steps[is_letter].max(axis=1).mean() * covered.mean()))


class Tesseract:
    """Russian, and the English words among it if that model is there too."""

    def __init__(self, folder: Path) -> None:
        import tesserocr

        languages = "rus+eng" if (folder / "eng.traineddata").exists() else "rus"
        self._api = tesserocr.PyTessBaseAPI(str(folder), languages, tesserocr.PSM.SINGLE_LINE)
        # Or it would read every weak line again in negative.
        self._api.SetVariable("tessedit_do_invert", "0")

    def read(self, grey: Pixels) -> Guess:
        height, width = grey.shape
        self._api.SetImageBytes(grey.tobytes(), width, height, 1, width)
        words = zip(self._api.GetUTF8Text().split(), self._api.AllWordConfidences(), strict=False)
        scored = [(word, percent / 100) for word, percent in words]
        length = sum(len(word) for word, _ in scored)
        return Guess(
            " ".join(word for word, confidence in scored if confidence >= WORST_WORD),
            sum(len(word) * confidence for word, confidence in scored) / max(1, length),
        )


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
