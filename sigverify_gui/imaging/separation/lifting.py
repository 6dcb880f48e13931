"""Choosing the pixels of the handwriting, from the network's odds."""

import math
from dataclasses import dataclass, replace
from itertools import chain

import cv2
import numpy as np

from sigverify_gui.base.arrays import Pixels, Record
from sigverify_gui.imaging.separation.glance import radius_of
from sigverify_gui.imaging.separation.network import EVEN, Odds, odds_of, scaled
from sigverify_gui.imaging.separation.rules import LEAST_DARKNESS, find_rings, find_rules

# The picture that the network is shown.
BEST_RADIUS_PX = 100.0  # of the handwriting in it
MOST_ZOOM = 1.5
MOST_PX = 700_000
NEAR_ENOUGH = 1.45
LEAST_RADIUS_PX = 60.0
WINDOW_MARGIN = 1.0  # in radii, round the handwriting that is looked at again
DOUBTFUL = EVEN - 24
FRINGE = EVEN + 64
SCRAPS = 0.45  # a share of the handwriting's area
DOTS = 0.05  # likewise
PALE = 0.35  # a share of the handwriting's darkness
MOST_MARKS = 3
FEWEST_PX = 10
SHORTEST_STROKE = 0.5  # in radii
NEAR = 0.4  # in radii; print that lies farther from the handwriting has no bearing on it
CONTESTED = 28  # either side of even odds
SEED = EVEN + 40  # a pixel with higher odds is surely handwriting
FEWEST_SEEDS = 3  # a mark that touches print needs more of those than this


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


def _is_only_pen(written: Pixels, foreign: Pixels, darkness: Pixels, radius: float) -> bool:
    """Say whether some supposed print is no more than a smooth stroke or a dot or two of the pen's.

    Real print comes as several marks, is plentiful, runs across the picture, or is true to a ruler or a compass.
    """
    if np.count_nonzero(foreign) > SCRAPS * np.count_nonzero(written):
        return False
    if any(side[:2].any() and side[-2:].any() for side in (foreign, foreign.T)):
        return False
    count, labels, stats, _ = cv2.connectedComponentsWithStats(written | foreign)
    printed = np.bincount(labels[foreign > 0], minlength=count) > np.maximum(stats[:, 4] / 2, FEWEST_PX)
    compact = printed & (stats[:, 2:4].max(1) < SHORTEST_STROKE * radius)
    if printed.sum() > MOST_MARKS or stats[compact, 4].sum() > DOTS * np.count_nonzero(written):
        return False
    rings = find_rings(darkness, written, foreign, radius) if foreign.any() else ()
    return not any(chain(find_rules(darkness, written, radius, foreign), rings))


def _corrected_odds(odds: Odds, darkness: Pixels, radius: float) -> Odds | None:
    """Correct the network's odds by geometry. Return None where the picture holds nothing but the pen."""
    written = odds.handwriting > EVEN
    printed = (odds.print > EVEN) & ~written
    dark = printed & (darkness > max(LEAST_DARKNESS, PALE * np.median(darkness[written]) if written.any() else 0))
    count, found = cv2.connectedComponents((written | dark).view(np.uint8))
    labels = np.asarray(found, np.int32)
    near = cv2.dilate(written.view(np.uint8), np.ones((2 * round(NEAR * radius) + 1,) * 2, np.uint8))
    far = dark & (np.bincount(labels[near > 0], minlength=count) == 0)[labels]
    dark &= ~far
    if not _is_only_pen(written.view(np.uint8), dark.view(np.uint8), darkness, radius):
        return _without_rules(odds, darkness, radius)
    if np.count_nonzero(far) <= FEWEST_PX and np.count_nonzero(printed & ~dark) <= SCRAPS * np.count_nonzero(written):
        return None
    pen = cv2.dilate((written | dark).view(np.uint8), np.ones((3, 3), np.uint8))  # clear of print, or on a shadow
    return replace(
        odds, handwriting=np.where(dark, np.uint8(255), odds.handwriting), print=np.where(pen, np.uint8(0), odds.print)
    )


def _doubt(odds: Odds) -> float:
    """Return how many pixels could be pen or print, as a share of the handwriting's."""
    torn = (odds.handwriting >= EVEN - CONTESTED) & (odds.handwriting <= EVEN + CONTESTED)
    either = torn & (odds.print > EVEN - CONTESTED)
    return int(np.count_nonzero(either)) / max(int(np.count_nonzero(odds.handwriting > EVEN)), 1)


def _without_rules(odds: Odds, darkness: Pixels, radius: float) -> Odds:
    """Give each rule and ring to the print, except where something crosses it."""
    ruled, bare = np.zeros_like(darkness), np.zeros_like(darkness)
    written, printed = ((values > EVEN).view(np.uint8) for values in (odds.handwriting, odds.print))
    for rule in (*find_rules(darkness, written, radius), *find_rings(darkness, written, printed, radius)):
        rule.drawn(ruled, np.ones_like(rule.bare))
        rule.drawn(bare, rule.bare)
    return replace(odds, handwriting=odds.handwriting * (1 - bare), print=np.maximum(odds.print, 255 * ruled))


def _is_near_enough(zoom: float, wanted: float) -> bool:
    return 1 / NEAR_ENOUGH < zoom / wanted < NEAR_ENOUGH


def lift(pixels: Pixels, darkness: Pixels, radius: float | None, again: bool = True) -> Lifted:
    """Run the network on a picture, scaled to suit handwriting of about `radius` pixels, and return the pen's pixels.

    If the handwriting proves to be of another size, or small in a large picture, the network runs once more on the part
    round it. `again=False` forbids that.
    """
    height, width = darkness.shape
    radius = radius or math.hypot(height, width) / 6
    zoom = min(BEST_RADIUS_PX / radius, MOST_ZOOM, math.sqrt(MOST_PX / darkness.size))
    odds = odds_of(scaled(pixels, zoom))
    sure = (odds.handwriting > SEED).view(np.uint8)
    seen = radius_of(sure)
    if again and seen and not _is_near_enough(zoom, min(BEST_RADIUS_PX * zoom / seen, MOST_ZOOM)):
        left, top, across, down = (round(side / zoom) for side in cv2.boundingRect(sure))
        margin = round(WINDOW_MARGIN * seen / zoom)
        window = np.s_[max(0, top - margin) : top + down + margin, max(0, left - margin) : left + across + margin]
        closer = lift(pixels[window], darkness[window], seen / zoom, again=False)
        kept, hidden = np.zeros_like(darkness), np.zeros_like(darkness)
        kept[window], hidden[window] = closer.kept, closer.hidden
        return Lifted(kept, hidden, closer.doubt)
    settled = _corrected_odds(odds, scaled(darkness, zoom), max(seen or 0, LEAST_RADIUS_PX))
    if settled is None:
        return Lifted(np.ones_like(darkness), np.zeros_like(darkness), 0.0)
    odds = settled
    written = handwriting_in(odds)
    near = cv2.dilate((written > EVEN).view(np.uint8), np.ones((3, 3), np.uint8)) > 0
    fringed = np.where(near & (odds.print < DOUBTFUL), np.maximum(written, FRINGE), written)

    def enlarged(values: Pixels) -> Pixels:
        return (cv2.resize(values, (width, height), interpolation=cv2.INTER_LINEAR_EXACT) > EVEN).view(np.uint8)

    kept = enlarged(fringed)
    return Lifted(kept, kept & enlarged(odds.print), _doubt(odds))
