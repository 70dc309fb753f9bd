"""Telling a line's letters from what lies behind them."""

import cv2
import numpy as np

from chatsieve.lookups.pictures.worker.decoding import Pixels
from chatsieve.lookups.pictures.worker.layout import Colour

LEVELS = 4
# Distances in RGB: this near to the ink a mask is black, and this far it is white.
NEAR, FAR = 35, 110


def colours(strip: Pixels) -> list[Colour]:
    """The likeliest inks: colours found all along the line's middle, and not at its edges."""
    height = len(strip)
    steps = (strip // (256 // LEVELS)).astype(int)
    bins = (steps[..., 0] * LEVELS + steps[..., 1]) * LEVELS + steps[..., 2]
    scores = np.zeros(LEVELS**3)
    for part in np.array_split(bins, max(1, bins.shape[1] // height), axis=1):
        middle, edges = part[height // 4 : -height // 4], part[[0, 1, 2, -3, -2, -1]]
        inside, outside = (
            np.bincount(band.ravel(), minlength=len(scores)) / band.size for band in (middle, edges)
        )
        scores += np.sqrt(np.maximum(inside - outside, 0))
    best = [index for index in np.argsort(-scores)[:2] if scores[index]] or [bins[0, 0]]
    return [tuple(np.median(strip[bins == index], axis=0).tolist()) for index in best]


def dark_on_light(strip: Pixels, ink: Colour) -> Pixels:
    grey = cv2.cvtColor(strip, cv2.COLOR_RGB2GRAY)
    is_light = np.dot(ink, (0.299, 0.587, 0.114)) > np.median(grey[[0, -1]])
    return np.asarray(
        cv2.normalize(255 - grey if is_light else grey, None, 0, 255, cv2.NORM_MINMAX)
    )


def masked(strip: Pixels, ink: Colour) -> Pixels:
    """Black where the line has this colour."""
    distance = np.linalg.norm(strip - np.array(ink, np.float32), axis=2)
    return np.asarray(np.interp(distance, (NEAR, FAR), (0, 255)), np.uint8)
