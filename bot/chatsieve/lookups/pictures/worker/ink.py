"""Telling a line's letters from what lies behind them."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from chatsieve.lookups.pictures.worker.decoding import Pixels
from chatsieve.lookups.pictures.worker.layout import Colour

# The rows of a line that show only its ground.
EDGES = [0, 1, 2, -3, -2, -1]
LEVELS = 4
# Distances in RGB from the ink at which a mask turns white.
WIDE, NARROW = 80, 36
PLAIN_GROUND = 20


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
