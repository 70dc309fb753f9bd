"""From a picture's bytes to its text and links."""

import re
import time

import cv2
import zxingcpp

from chatsieve.features.pictures import reading
from chatsieve.features.pictures.installation import russian_data
from chatsieve.features.pictures.reading import LONGEST_LINK, MOST_LINKS, Reading
from chatsieve.features.pictures.worker import text_boxes
from chatsieve.features.pictures.worker.decoding import Pixels, decode
from chatsieve.features.pictures.worker.engines import CYRILLIC, Network, Recogniser, Tesseract
from chatsieve.features.pictures.worker.layout import Line, rows, without_furniture
from chatsieve.features.pictures.worker.text_boxes import BoxFinder, cut

LOOK_ALIKES = "aceopxytmkbABCEHKMOPTXY3"
TO_CYRILLIC = str.maketrans(LOOK_ALIKES, "асеорхутмкьАВСЕНКМОРТХУз")
LATIN = re.compile("[a-z]", re.IGNORECASE)
# Not a part of a handle or an address.
WORD = re.compile(r"(?<![\w@/.])(?:3[aA]|[^\W\d_]+)(?![\w@/]|\.\w)")


def in_one_alphabet(lines: list[Line]) -> list[Line]:
    """Mend Russian words that were read in Latin look-alikes, as a spammer would write them."""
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


def _links_in(pixels: Pixels) -> tuple[str, ...]:
    codes = zxingcpp.read_barcodes(pixels, formats=zxingcpp.BarcodeFormat.QRCode)
    texts = [code.text.strip()[:LONGEST_LINK] for code in codes]
    return tuple(dict.fromkeys(filter(None, texts)))[:MOST_LINKS]


class Pipeline:
    def __init__(self) -> None:
        cv2.setNumThreads(0)
        self._detector = BoxFinder()
        self._network = Network()
        folder = russian_data()
        self._tesseract = Tesseract(folder) if folder else None

    def read(self, data: bytes) -> Reading:
        deadline = time.process_time() + reading.ENOUGH_CPU_SECONDS
        pixels = decode(data)
        links = _links_in(pixels)
        lines = in_one_alphabet(self._lines(pixels, deadline))
        return Reading("\n".join(without_furniture(rows(lines))), links)

    def _lines(self, pixels: Pixels, deadline: float) -> list[Line]:
        # The largest first, so that the limits cost only the small print.
        found = sorted(self._detector.find(pixels), key=lambda line: -line.box.area)
        recogniser = Recogniser(self._network, self._tesseract)
        lines = []
        for line in found[: reading.MOST_LINES]:
            strip = cut(pixels, line)
            colour = text_boxes.colour(strip)
            if text := recogniser.read(strip, colour):
                lines.append(Line(text, line.box, colour))
            if time.process_time() > deadline:
                break
        return lines
