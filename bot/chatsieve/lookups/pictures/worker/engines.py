"""The two readers of a single line."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from chatsieve.lookups.pictures.worker.decoding import Pixels
from chatsieve.lookups.pictures.worker.models import RECOGNISER, Model

# The network's time follows the line's width, and it reads narrowed letters as well.
NARROWING = 0.75
# In the network's steps along a line: how far to each side one letter reaches.
REACH = 2
WORST_WORD = 0.1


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
