"""Choosing the pixels of the handwriting, from the network's odds."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from sigverify_gui.base.arrays import Pixels, Record
from sigverify_gui.imaging.separation.glance import radius_of
from sigverify_gui.imaging.separation.network import EVEN, Odds, odds_of, scaled
from sigverify_gui.imaging.separation.rules import find_rings, find_rules

BEST_RADIUS_PX, MOST_ZOOM, MOST_PX = 100.0, 1.5, 700_000  # of what the network is shown
NEAR_ENOUGH, LEAST_RADIUS_PX = 1.45, 60.0
WINDOW_MARGIN = 1.0  # in radii, round the handwriting that is looked at again
DOUBTFUL, FRINGE = EVEN - 24, EVEN + 64
SURE_PRINT, FEWEST_SURE, UNLIKELY = EVEN + 48, 10, EVEN - 56
SCRAPS, CONTESTED = 0.12, 28  # as a share of the handwriting; either side of even odds
SEED, FEWEST_SEEDS = EVEN + 40, 3  # a mark that touches print needs some pixels that are surely handwriting


@dataclass(frozen=True)
class Lifted(Record):
    """Masks of 0 and 1, as large as the picture, and how much of the choice was in doubt."""

    kept: Pixels  # the handwriting, with the pale fringe round it
    hidden: Pixels  # where print lies over or under it
    doubt: float


def handwriting_in(odds: Odds) -> Pixels:
    """Return the odds of handwriting, less the doubtful scraps that the network leaves on print."""
    count, labels = cv2.connectedComponents((odds.handwriting > DOUBTFUL).view(np.uint8))
    sure = np.bincount(labels[odds.handwriting > SEED], minlength=count) > FEWEST_SEEDS
    clear = np.bincount(labels[odds.print > DOUBTFUL], minlength=count) == 0
    return np.asarray(odds.handwriting * (sure | clear).view(np.uint8)[labels])


def _unless_doubtful(odds: Odds) -> Odds:
    """Give a few scraps of supposed print back to the pen, in a picture where the network is nowhere sure of any."""
    sure = (odds.print > SURE_PRINT) & (odds.handwriting < 2 * EVEN - SURE_PRINT)
    printed, written = (np.count_nonzero(values > EVEN) for values in (odds.print, odds.handwriting))
    if np.count_nonzero(sure) > FEWEST_SURE or printed > SCRAPS * written:
        return odds
    back = odds.handwriting > UNLIKELY
    handwriting = np.where(back, np.maximum(odds.handwriting, odds.print), odds.handwriting)
    return replace(odds, handwriting=handwriting, print=np.where(back, np.uint8(0), odds.print))


def _doubt(odds: Odds) -> float:
    """Return how many pixels could be pen or print, as a share of the handwriting's."""
    either = cv2.inRange(odds.handwriting, EVEN - CONTESTED, EVEN + CONTESTED) & (odds.print > EVEN - CONTESTED)
    return int(np.count_nonzero(either)) / max(int(np.count_nonzero(odds.handwriting > EVEN)), 1)


def _without_rules(odds: Odds, darkness: Pixels, radius: float) -> Odds:
    """Give each rule and ring to the print, except where something crosses it."""
    ruled, bare = np.zeros_like(darkness), np.zeros_like(darkness)
    written, printed = ((values > EVEN).view(np.uint8) for values in (odds.handwriting, odds.print))
    for rule in (*find_rules(darkness, written, radius), *find_rings(darkness, written, printed, radius)):
        rule.drawn(ruled, np.ones_like(rule.bare))
        rule.drawn(bare, rule.bare)
    return replace(odds, handwriting=odds.handwriting * (1 - bare), print=np.maximum(odds.print, 255 * ruled))


def _suits(zoom: float, wanted: float) -> bool:
    return 1 / NEAR_ENOUGH < zoom / wanted < NEAR_ENOUGH


def lift(pixels: Pixels, darkness: Pixels, radius: float | None, again: bool = True) -> Lifted:
    """Look closely at a picture, at the size that suits handwriting of about some radius.

    If the handwriting proves to be of another size, or small in a large picture, look once more.
    """
    height, width = darkness.shape
    radius = radius or math.hypot(height, width) / 6
    zoom = min(BEST_RADIUS_PX / radius, MOST_ZOOM, math.sqrt(MOST_PX / darkness.size))
    odds = odds_of(scaled(pixels, zoom))
    sure = (odds.handwriting > SEED).view(np.uint8)
    seen = radius_of(sure)
    if again and seen and not _suits(zoom, min(BEST_RADIUS_PX * zoom / seen, MOST_ZOOM)):
        left, top, across, down = (round(side / zoom) for side in cv2.boundingRect(sure))
        margin = round(WINDOW_MARGIN * seen / zoom)
        window = np.s_[max(0, top - margin) : top + down + margin, max(0, left - margin) : left + across + margin]
        closer = lift(pixels[window], darkness[window], seen / zoom, again=False)
        kept, hidden = np.zeros_like(darkness), np.zeros_like(darkness)
        kept[window], hidden[window] = closer.kept, closer.hidden
        return Lifted(kept, hidden, closer.doubt)
    odds = _without_rules(_unless_doubtful(odds), scaled(darkness, zoom), max(seen or 0, LEAST_RADIUS_PX))
    written = handwriting_in(odds)
    near = cv2.dilate((written > EVEN).view(np.uint8), np.ones((3, 3), np.uint8)) > 0
    fringed = np.where(near & (odds.print < DOUBTFUL), np.maximum(written, FRINGE), written)

    def enlarged(values: Pixels) -> Pixels:
        return (cv2.resize(values, (width, height), interpolation=cv2.INTER_LINEAR_EXACT) > EVEN).view(np.uint8)

    kept = enlarged(fringed)
    return Lifted(kept, kept & enlarged(odds.print), _doubt(odds))
