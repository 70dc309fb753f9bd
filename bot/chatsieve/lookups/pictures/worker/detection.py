"""Finding the lines of text, and cutting each out straight."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from rapidocr.ch_ppocr_det.utils import DBPostProcess

from chatsieve.lookups.pictures.worker.decoding import Pixels
from chatsieve.lookups.pictures.worker.layout import Box
from chatsieve.lookups.pictures.worker.models import DETECTOR, Model

# The detector's time and memory follow the area, and it takes sides in steps of 32.
AREA = 640 * 480
STEP = 32
LONGEST_SIDE = 1920
MOST_ENLARGED = 2
LINE_HEIGHT = 48
LONGEST_LINE = 2400


class Found(NamedTuple):
    box: Box
    corners: NDArray[np.float32]


class Detector:
    def __init__(self) -> None:
        self._model = Model(DETECTOR)
        self._outline = DBPostProcess(box_thresh=0.5, unclip_ratio=1.6, use_dilation=True)

    def find(self, pixels: Pixels) -> list[Found]:
        """The lines, with their boxes in a frame that is tilted as most of the text is."""
        height, width = pixels.shape[:2]
        scale = math.sqrt(AREA / (height * width))
        scale = min(scale, MOST_ENLARGED, LONGEST_SIDE / max(height, width))
        size = [max(1, round(side * scale / STEP)) * STEP for side in (width, height)]
        small = cv2.resize(
            pixels, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        )
        outlines, _ = self._outline(self._model.run(small), (height, width))
        if not len(outlines):
            return []
        across, down = (outlines[:, 1] - outlines[:, 0]).sum(axis=0)
        tilt = math.atan2(down, across)
        return [Found(_box(corners, tilt), corners) for corners in outlines]


def cut(pixels: Pixels, line: Found) -> Pixels:
    """The line from the full picture, level and `LINE_HEIGHT` high."""
    width, height = (round(side) for side in _sides(line.corners))
    upright = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    strip = cv2.warpPerspective(
        pixels,
        cv2.getPerspectiveTransform(line.corners, upright),
        (width, height),
        flags=cv2.INTER_CUBIC,
        borderMode=cv2.BORDER_REPLICATE,
    )
    size = (min(max(16, width * LINE_HEIGHT // height), LONGEST_LINE), LINE_HEIGHT)
    method = cv2.INTER_AREA if height > LINE_HEIGHT else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(strip, size, interpolation=method))


def _sides(corners: NDArray[np.float32]) -> tuple[float, float]:
    return math.dist(corners[0], corners[1]), math.dist(corners[0], corners[3])


def _box(corners: NDArray[np.float32], tilt: float) -> Box:
    x, y = map(float, corners.mean(axis=0))
    x, y = x * math.cos(tilt) + y * math.sin(tilt), y * math.cos(tilt) - x * math.sin(tilt)
    width, height = _sides(corners)
    return Box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)
