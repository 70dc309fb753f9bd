"""Finding the lines of text, and cutting each out straight."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from rapidocr.ch_ppocr_det.utils import DBPostProcess

from chatsieve.features.pictures.worker.decoding import Pixels
from chatsieve.features.pictures.worker.layout import Box, Colour
from chatsieve.features.pictures.worker.models import DETECTOR, Model

# The detector's time and memory follow the area, and it takes sides in steps of 32.
AREA = 640 * 480
STEP = 32
LONGEST_SIDE = 1920
MOST_ENLARGED = 2
LINE_HEIGHT = 48
LONGEST_LINE = 2400

# The rows of a line that show only its ground.
EDGES = [0, 1, 2, -3, -2, -1]
LEVELS = 4
# Distances in RGB from the ink at which a mask turns white.
WIDE, NARROW = 80, 36
PLAIN_GROUND = 20


class Found(NamedTuple):
    box: Box
    corners: NDArray[np.float32]


class BoxFinder:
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


def colour(strip: Pixels) -> Colour:
    """The colour that is found all along the line's middle, and not at its edges."""
    coarse, fine = _bins(strip // 64), _bins(strip // 16 % LEVELS)
    shades = np.stack(np.unravel_index(np.arange(LEVELS**3), (LEVELS,) * 3), axis=1) * 64 + 32
    # Thin letters have more blurred rim than ink, and the rim is nearer to the ground.
    contrast = np.linalg.norm(shades - np.median(strip[EDGES], axis=(0, 1)), axis=1)
    is_ink = coarse == np.argmax(_excess(coarse) * np.sqrt(contrast))
    # Again within that shade, which tells white letters from a pale sky.
    is_core = is_ink & (fine == np.argmax(_excess(np.where(is_ink, fine, LEVELS**3))))
    return tuple(np.median(strip[is_core] if is_core.any() else strip[0], axis=0).tolist())


def renderings(strip: Pixels, ink: Colour) -> Iterator[Pixels]:
    """The line as dark letters on light, in a few ways, the likeliest first."""
    is_plain = strip[EDGES].std(axis=(0, 1)).max() < PLAIN_GROUND
    if is_plain:
        yield _grey(strip, ink)
    distance = np.linalg.norm(strip - np.array(ink, np.float32), axis=2)
    for far in (WIDE,) if is_plain else (WIDE, NARROW):
        yield np.interp(distance, (far / 3, far), (0, 255)).astype(np.uint8)
    if not is_plain:
        yield _grey(strip, ink)


def _grey(strip: Pixels, ink: Colour) -> Pixels:
    grey = cv2.cvtColor(strip, cv2.COLOR_RGB2GRAY)
    if np.dot(ink, (0.299, 0.587, 0.114)) > np.median(grey[EDGES]):
        grey = 255 - grey
    return np.asarray(cv2.normalize(grey, None, 0, 255, cv2.NORM_MINMAX))


def _bins(levels: Pixels) -> NDArray[np.intp]:
    return np.asarray(levels @ np.array([LEVELS**2, LEVELS, 1]))


def _excess(bins: NDArray[np.intp]) -> NDArray[np.float64]:
    """By how much each bin is commoner in the middle. The root favours an even spread."""
    height, width = bins.shape
    excess = np.zeros(LEVELS**3 + 1)
    for part in np.array_split(bins, max(1, width // height), axis=1):
        middle, edges = (
            np.bincount(band.ravel(), minlength=len(excess)) / band.size
            for band in (part[height // 4 : -height // 4], part[EDGES])
        )
        excess += np.sqrt(np.maximum(middle - edges, 0))
    return excess[:-1]
