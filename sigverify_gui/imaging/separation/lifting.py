"""Choosing the pixels of the handwriting, from the network's odds."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from sigverify_gui.base.arrays import Pixels, Record
from sigverify_gui.imaging.separation.glance import radius_of
from sigverify_gui.imaging.separation.network import EVEN, Odds, odds_of, scaled
from sigverify_gui.imaging.separation.rules import LEAST_DARKNESS, find_rings, find_rules

BEST_RADIUS_PX, MOST_ZOOM, MOST_PX = 100.0, 1.5, 700_000  # of what the network is shown
NEAR_ENOUGH, LEAST_RADIUS_PX = 1.45, 60.0
WINDOW_MARGIN = 1.0  # in radii, round the handwriting that is looked at again
DOUBTFUL, FRINGE = EVEN - 24, EVEN + 64
SCRAPS, MOST_STROKES, SHORTEST_STROKE, FEWEST_PX = 0.45, 2, 0.5, 10  # of the handwriting; marks; radii; in a mark
CONTESTED = 28  # either side of even odds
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


def _is_only_pen(odds: Odds, darkness: Pixels, radius: float) -> bool:
    """Say whether all the supposed print is no more than a smooth stroke or two of the pen's.

    Real print comes as several marks, is plentiful, runs across the picture, or is true to a ruler.
    """
    written = odds.handwriting > EVEN
    foreign = (odds.print > EVEN) & ~written & (darkness > LEAST_DARKNESS)
    if np.count_nonzero(foreign) > SCRAPS * np.count_nonzero(written):
        return False
    if any(side[:2].any() and side[-2:].any() for side in (foreign, foreign.T)):
        return False
    count, labels, stats, _ = cv2.connectedComponentsWithStats((written | foreign).view(np.uint8))
    printed = np.bincount(labels[foreign], minlength=count) > np.maximum(stats[:, 4] / 2, FEWEST_PX)
    if printed.sum() > MOST_STROKES or (stats[printed, 2:4].max(1) < SHORTEST_STROKE * radius).any():
        return False
    return not any(find_rules(darkness, written.view(np.uint8), radius, foreign.view(np.uint8)))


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
    close, seen = scaled(darkness, zoom), max(seen or 0, LEAST_RADIUS_PX)
    if _is_only_pen(odds, close, seen):
        return Lifted(np.ones_like(darkness), np.zeros_like(darkness), 0.0)
    odds = _without_rules(odds, close, seen)
    written = handwriting_in(odds)
    near = cv2.dilate((written > EVEN).view(np.uint8), np.ones((3, 3), np.uint8)) > 0
    fringed = np.where(near & (odds.print < DOUBTFUL), np.maximum(written, FRINGE), written)

    def enlarged(values: Pixels) -> Pixels:
        return (cv2.resize(values, (width, height), interpolation=cv2.INTER_LINEAR_EXACT) > EVEN).view(np.uint8)

    kept = enlarged(fringed)
    return Lifted(kept, kept & enlarged(odds.print), _doubt(odds))
