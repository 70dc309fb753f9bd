"""From a picture's bytes to its reading."""

import time

import cv2

from chatsieve.lookups.pictures import limits
from chatsieve.lookups.pictures.installation import russian_data
from chatsieve.lookups.pictures.records import Reading
from chatsieve.lookups.pictures.worker import codes, ink
from chatsieve.lookups.pictures.worker.alphabets import in_one_alphabet
from chatsieve.lookups.pictures.worker.decoding import Pixels, decode
from chatsieve.lookups.pictures.worker.detection import Detector, cut
from chatsieve.lookups.pictures.worker.engines import Network, Tesseract
from chatsieve.lookups.pictures.worker.furniture import without_furniture
from chatsieve.lookups.pictures.worker.layout import Line, rows
from chatsieve.lookups.pictures.worker.recognition import Recogniser


class Pipeline:
    def __init__(self) -> None:
        cv2.setNumThreads(0)
        self._detector = Detector()
        self._network = Network()
        folder = russian_data()
        self._tesseract = Tesseract(folder) if folder else None

    def read(self, data: bytes) -> Reading:
        deadline = time.process_time() + limits.ENOUGH_CPU_SECONDS
        pixels = decode(data)
        links = codes.links(pixels)
        lines = in_one_alphabet(self._lines(pixels, deadline))
        return Reading("\n".join(without_furniture(rows(lines))), links)

    def _lines(self, pixels: Pixels, deadline: float) -> list[Line]:
        # The largest first, so that the limits cost only the small print.
        found = sorted(self._detector.find(pixels), key=lambda line: -line.box.area)
        recogniser = Recogniser(self._network, self._tesseract)
        lines = []
        for line in found[: limits.MOST_LINES]:
            strip = cut(pixels, line)
            colour = ink.colour(strip)
            if text := recogniser.read(strip, colour):
                lines.append(Line(text, line.box, colour))
            if time.process_time() > deadline:
                break
        return lines
