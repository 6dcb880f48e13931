"""Choosing the pixels of the handwriting, from the network's odds."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import cv2
import numpy as np

from sigverify_gui.base.arrays import Floats, Pixels, Record
from sigverify_gui.imaging.detection.components import components
from sigverify_gui.imaging.separation.glance import Glance, radius_of, runs_across
from sigverify_gui.imaging.separation.network import EVEN, Odds, odds_of, scaled
from sigverify_gui.imaging.separation.paper import Flattened, measured, median_level
from sigverify_gui.imaging.separation.rules import LEAST_DARKNESS, Rule, find_rings, find_rules, is_pen_stroke
from sigverify_gui.imaging.separation.weight import has_pens_weight
from sigverify_gui.imaging.tracing.line import principal_variances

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
JOINED_STROKES = 1.0  # likewise, where they are of the pen's weight and joined to its line
DOTS = 0.05  # likewise
JOINED = 0.95  # a share of the supposed print
MAIN_MARK = 0.15  # a share of the handwriting, which a mark must hold for print to count as joined to it
PALE = 0.35  # a share of the handwriting's darkness
FAINTEST_RULE = 0.2  # of the way from the paper to the usual ink
MOST_MARKS = 3
IN_LINE_PX = 0.8  # the standard deviation across a row of dots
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


def _printed_rules(darkness: Pixels, written: Pixels, radius: float, more: Pixels | int = 0) -> Iterator[Rule]:
    rules = find_rules(darkness, written, radius, more)
    return (rule for rule in rules if not is_pen_stroke(rule, darkness, written))


def _are_in_line(centres: Floats) -> bool:
    """Say whether some marks lie along a ruler, as dots and dashes do."""
    return principal_variances(np.cov(centres.T))[0] < IN_LINE_PX**2


def _is_only_pen(written: Pixels, foreign: Pixels, darkness: Pixels, radius: float) -> bool:
    """Say whether some supposed print is no more than smooth strokes or a dot or two of the pen's.

    Real print comes as several marks, is plentiful, runs across the picture, or is true to a ruler or a compass.
    Line of the pen's own weight may be in several marks, as a skipping pen's is, or plentiful if it joins the rest.
    """
    written_px = np.count_nonzero(written)
    foreign_px = np.count_nonzero(foreign)
    if foreign_px > JOINED_STROKES * written_px or runs_across(foreign):
        return False
    labels, boxes, areas = components(written | foreign)
    foreign_areas = np.bincount(labels[foreign > 0], minlength=len(areas) + 1)[1:]
    printed = foreign_areas > np.maximum(areas / 2, FEWEST_PX)
    compact = printed & ((boxes[:, 2:] - boxes[:, :2]).max(1) < SHORTEST_STROKE * radius)
    if areas[compact].sum() > DOTS * written_px:
        return False
    plentiful = foreign_px > SCRAPS * written_px
    several = printed.sum() > MOST_MARKS
    joined = foreign_areas[areas - foreign_areas > MAIN_MARK * written_px].sum() >= JOINED * foreign_px
    if plentiful and (several or not joined):
        return False
    if several and _are_in_line((boxes[printed, :2] + boxes[printed, 2:]) / 2):
        return False
    if (plentiful or several) and not has_pens_weight(darkness, foreign, written):
        return False
    rings = find_rings(darkness, written, foreign, radius) if foreign_px else ()
    return not any(chain(_printed_rules(darkness, written, radius, foreign), rings))


def _corrected_odds(odds: Odds, darkness: Pixels, radius: float) -> Odds | None:
    """Correct the network's odds by geometry. Return None where the picture holds nothing but the pen."""
    written = odds.handwriting > EVEN
    printed = (odds.print > EVEN) & ~written
    pen_level = median_level(darkness[written])
    dark = printed & (darkness > int(max(LEAST_DARKNESS, PALE * pen_level)))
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
    for rule in (*_printed_rules(darkness, written, radius), *find_rings(darkness, written, printed, radius)):
        rule.drawn(ruled, np.ones_like(rule.bare))
        rule.drawn(bare, rule.bare)
    return replace(odds, handwriting=odds.handwriting * (1 - bare), print=np.maximum(odds.print, 255 * ruled))


def _is_near_enough(zoom: float, wanted: float) -> bool:
    return 1 / NEAR_ENOUGH < zoom / wanted < NEAR_ENOUGH


def _zoom_for(radius: float, darkness: Pixels) -> float:
    return min(BEST_RADIUS_PX / radius, MOST_ZOOM, math.sqrt(MOST_PX / darkness.size))


def _running_out_of(window: Pixels, darkness: Pixels) -> Pixels:
    """Return the whole of each mark that lies partly in a window's mask, with its fringe."""
    flat = measured(darkness * window)
    if flat is None:
        return window
    inked = replace(flat, darkness=darkness).darker_than(PALE)
    count, found = cv2.connectedComponents(inked)
    labels = np.asarray(found, np.int32)
    partly_in = np.bincount(labels[(inked & window).view(bool)], minlength=count) > 0
    return np.asarray(cv2.dilate(partly_in.view(np.uint8)[labels], np.ones((5, 5), np.uint8)), np.uint8)


def holds_rule(flat: Flattened, seen: Glance) -> bool:
    """Say whether a picture that is clean at a glance has a dead straight line. This needs no run of the network."""
    radius = seen.radius or LEAST_RADIUS_PX
    zoom = _zoom_for(radius, flat.darkness)
    darkness = scaled(flat.darkness, zoom)
    size = darkness.shape[::-1]
    thumbnail = cv2.dilate(seen.handwriting, np.ones((3, 3), np.uint8)) > seen.print
    written = np.asarray(cv2.resize(thumbnail.view(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT), np.uint8)
    inked = replace(flat, darkness=darkness).darker_than(FAINTEST_RULE)
    return any(find_rules(darkness, written & inked, max(radius * zoom, LEAST_RADIUS_PX), inked))


def lift(pixels: Pixels, darkness: Pixels, radius: float | None, again: bool = True) -> Lifted:
    """Run the network on a picture, scaled to suit handwriting of about `radius` pixels, and return the pen's pixels.

    If the handwriting proves to be of another size, or small in a large picture, the network runs once more on the part
    round it. `again=False` forbids that.
    """
    height, width = darkness.shape
    radius = radius or math.hypot(height, width) / 6
    zoom = _zoom_for(radius, darkness)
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
        if closer.kept.all():
            kept |= _running_out_of(kept, darkness)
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
