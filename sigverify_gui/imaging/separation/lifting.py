"""Choosing the pixels of the handwriting, from the network's odds."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from sigverify_gui.base.arrays import Pixels, Record
from sigverify_gui.imaging.separation.network import EVEN, Odds, odds_of, scaled

BEST_RADIUS_PX, MOST_ZOOM, MOST_PX = 110.0, 1.6, 900_000  # of what the network is shown
WINDOW_MARGIN = 0.2  # of the handwriting's longer side, when a large picture is looked at again in part
DOUBTFUL, FRINGE = EVEN - 24, EVEN + 64
SEED, FEWEST_SEEDS = EVEN + 40, 3  # a mark that touches print needs some pixels that are surely handwriting


@dataclass(frozen=True)
class Lifted(Record):
    """Masks of 0 and 1, as large as the picture."""

    kept: Pixels  # the handwriting, with the pale fringe round it
    hidden: Pixels  # where print lies over or under it


def handwriting_in(odds: Odds) -> Pixels:
    """Return the odds of handwriting, less the doubtful scraps that the network leaves on print."""
    count, labels = cv2.connectedComponents((odds.handwriting > DOUBTFUL).view(np.uint8))
    sure = np.bincount(labels[odds.handwriting > SEED], minlength=count) > FEWEST_SEEDS
    clear = np.bincount(labels[odds.print > DOUBTFUL], minlength=count) == 0
    return np.asarray(odds.handwriting * (sure | clear).view(np.uint8)[labels])


def lift(pixels: Pixels, radius: float | None) -> Lifted:
    """Look closely at a picture, at the size that suits handwriting of about some radius."""
    height, width = pixels.shape[:2]
    wanted = min(BEST_RADIUS_PX / (radius or math.hypot(height, width) / 6), MOST_ZOOM)
    zoom = min(wanted, math.sqrt(MOST_PX / (height * width)))
    odds = odds_of(scaled(pixels, zoom))
    written = handwriting_in(odds)
    x, y, across, down = (side / zoom for side in cv2.boundingRect((written > EVEN).view(np.uint8)))
    margin = WINDOW_MARGIN * max(across, down)
    rows = slice(max(0, round(y - margin)), round(y + down + margin))
    window = rows, slice(max(0, round(x - margin)), round(x + across + margin))
    if (zoom < 0.75 * wanted or radius is None) and 0 < pixels[window].size < pixels.size / 2:
        closer, kept, hidden = (
            lift(pixels[window], math.hypot(across, down) / 4),
            *np.zeros((2, height, width), np.uint8),
        )
        kept[window], hidden[window] = closer.kept, closer.hidden
        return Lifted(kept, hidden)
    near = cv2.dilate((written > EVEN).view(np.uint8), np.ones((3, 3), np.uint8)) > 0
    fringed = np.where(near & (odds.print < DOUBTFUL), np.maximum(written, FRINGE), written)

    def enlarged(values: Pixels) -> Pixels:
        return (cv2.resize(values, (width, height), interpolation=cv2.INTER_LINEAR_EXACT) > EVEN).view(np.uint8)

    kept = enlarged(fringed)
    return Lifted(kept, kept & enlarged(odds.print))
