"""Finding printed rules and rings by their geometry.

From close up one looks like a pen stroke, but no hand draws so accurately and so evenly for so long.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement, pairwise

import cv2
import numpy as np

from sigverify_gui.base.arrays import Floats, Mask, Pixels
from sigverify_gui.imaging.tracing.skeleton import chains

# Lengths are in the handwriting's radii. A shorter rule is enough where the network takes much of it for print.
SHORTEST_RULE = 1.5
SHORTEST_PRINTED_RULE = 0.7
PRINTED_SHARE = 0.35
FEWEST_VOTES = 0.2
SMALLEST_RING = 0.3
LARGEST_RING = 3.0
SHORTEST_ARC = 0.2
MOST_RULES = 8
MOST_ARCS = 12
MOST_RINGS = 3
REACH_PX = 6  # across the line
LONGEST_BREAK_PX = 4  # along it
LEAST_DARKNESS = 14  # out of 255
LEAST_BARE, INKED_RING, PRINTED_RING = 0.3, 0.75, 0.15  # shares of its length
MOST_BOW = 0.0017  # a share of its length
WAVER_PX = 0.15
MORE_WAVER = 0.0005  # a share of its length, added to `WAVER_PX`
WOBBLE_PX = 0.55
TRUE_SHARE = 0.92
UNEVENNESS = 0.3

Refit = Callable[[Floats, Floats], Floats]
"""Fits a kind of curve to some (x, y) points, and returns the places on it that are nearest to others."""


@dataclass(frozen=True)
class Rule:
    """A printed line, straight or curved."""

    points: Floats  # (n, 2), the x and y of each step along it
    bare: Mask  # nothing touches it there
    width_px: float
    middles: Floats  # of its ink, at the steps where that is even

    def drawn(self, layer: Pixels, where: Mask) -> Pixels:
        """Paint some steps of it, with their fringe, on a layer."""
        across = _normals(self.points) * (self.width_px / 2 + 1.5)
        for first, end in _runs(where):
            points = self.points[first:end]
            half = across[first:end]
            outline = np.vstack([points + half, (points - half)[::-1]])
            cv2.fillPoly(layer, [np.rint(16 * outline).astype(np.int32)], 1, shift=4)
        return layer


def _runs(flags: Mask) -> list[list[int]]:
    """Return the start and the end of each run of true values."""
    runs: list[list[int]] = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()
    return runs


def _normals(course: Floats) -> Floats:
    along = np.gradient(course, axis=0)
    return np.asarray(along[:, ::-1] * (-1, 1) / np.hypot(*along.T).clip(1e-9)[:, None])


def _pixels_at(picture: Pixels, points: Floats) -> Pixels:
    """Return a picture's value at each (x, y), and 0 beyond its edges."""
    x, y = np.moveaxis(np.rint(points).astype(int), -1, 0)
    inside = (x >= 0) & (x < picture.shape[1]) & (y >= 0) & (y < len(picture))
    return np.asarray(picture[y * inside, x * inside] * inside)


def _strip(darkness: Pixels, course: Floats) -> tuple[Floats, Floats]:
    """Return the darkness across a course at each of its steps, and the middles of those pixels."""
    places = np.rint(course[:, None] + np.arange(-REACH_PX, REACH_PX + 1)[:, None] * _normals(course)[:, None])
    return _pixels_at(darkness, places).astype(float), places


def _inked(darkness: Pixels, course: Floats) -> Mask:
    return np.asarray(_strip(darkness, course)[0][:, REACH_PX - 2 : REACH_PX + 3].max(1) > LEAST_DARKNESS)


def _fit_rule(darkness: Pixels, course: Floats, refit: Refit, unevenness: float = UNEVENNESS) -> Rule | None:
    """Fit a rule to the ink near a course of (x, y) points.

    Return None unless the ink is even and keeps to the curve.
    """
    for _ in range(2):
        strip, places = _strip(darkness, course)
        level = max(float(np.median(strip[:, REACH_PX - 2 : REACH_PX + 3].max(1))), LEAST_DARKNESS)
        weights = (strip - 0.15 * level).clip(0)
        mass = weights.sum(1)
        alone = (mass > 0) & (strip[:, [0, -1]].max(1) < 0.3 * level)
        if alone.mean() < LEAST_BARE:
            return None
        weight = np.convolve(mass, np.ones(3) / 3, "same")  # whole pixels make a single step's mass uneven
        usual = float(np.median(weight[alone]))
        even = alone & (np.abs(weight / usual - 1) < unevenness)
        if even.mean() < max(LEAST_BARE, 0.6 * alone.mean()):
            return None
        middles = np.einsum("ij,ijk->ik", weights[even], places[even]) / mass[even, None]
        course = refit(middles, course)
    if np.mean(np.hypot(*(middles - refit(middles, middles)).T) < WOBBLE_PX) < TRUE_SHARE:
        return None
    return Rule(course, weight <= (1 + unevenness) * usual, usual / (0.85 * level), middles)


def _on_a_line(points: Floats, places: Floats) -> Floats:
    centre = points.mean(0)
    along = np.linalg.eigh(np.cov(points.T))[1][:, 1]
    return np.asarray(centre + np.outer((places - centre) @ along, along))


def _is_dead_straight(rule: Rule) -> bool:
    """Say whether a line bows and wavers less than the truest strokes in the corpora do."""
    length = len(rule.points)
    offsets = rule.middles - rule.points[0]
    along = (rule.points[-1] - rule.points[0]) / (length - 1)
    steps = offsets @ along
    beside = offsets @ (along[::-1] * (-1, 1))
    bow_px = abs(np.polyfit(steps, beside, 2)[0]) * np.ptp(steps) ** 2 / 4
    return bool(bow_px < MOST_BOW * length and beside.std() < WAVER_PX + MORE_WAVER * length)


def find_rules(darkness: Pixels, written: Pixels, radius: float, more: Pixels | int = 0) -> Iterator[Rule]:
    """Yield the straight rules that run through a mask of supposed handwriting of some radius, or through `more`."""
    smooth = np.asarray(cv2.blur(darkness, (3, 3)))
    crests = [cv2.dilate(smooth, np.ones(shape, np.uint8)) == smooth for shape in ((5, 1), (1, 5))]
    votes = (written | more) & (crests[0] | crests[1])
    reach = math.hypot(*darkness.shape)
    for _ in range(MOST_RULES):
        lines = cv2.HoughLines(votes, 1, np.pi / 360, round(FEWEST_VOTES * radius))
        if lines is None or not len(lines):
            return
        distance, angle = np.ravel(lines)[:2].tolist()
        normal = np.array([math.cos(angle), math.sin(angle)])
        course = distance * normal + np.outer(np.arange(-reach, reach), normal[::-1] * (-1, 1))
        cv2.line(votes, course[0].astype(int).tolist(), course[-1].astype(int).tolist(), 0, 5)
        course = course[((course > -2) & (course < np.add(darkness.shape[::-1], 1))).all(1)]
        if len(course) <= LONGEST_BREAK_PX:
            continue
        unbroken = np.convolve(_inked(darkness, course), np.ones(LONGEST_BREAK_PX + 1), "same") > 0
        course = course[slice(*max(_runs(unbroken), key=lambda run: run[1] - run[0], default=(0, 0)))]
        if len(course) < SHORTEST_PRINTED_RULE * radius:
            continue
        printed = 1 - _strip(written, course)[0][:, REACH_PX - 1 : REACH_PX + 2].max(1).mean()
        long_enough = len(course) >= SHORTEST_RULE * radius or printed >= PRINTED_SHARE
        if long_enough and (rule := _fit_rule(darkness, course, _on_a_line)) and _is_dead_straight(rule):
            votes &= 1 - rule.drawn(np.zeros_like(votes), np.ones_like(rule.bare))
            yield rule


@dataclass(frozen=True)
class _Ellipse:
    centre: Floats
    axes: Floats  # its two half axes, as rows

    @classmethod
    def through(cls, points: Floats) -> "_Ellipse":
        centre, (width, height), degrees = cv2.fitEllipseDirect(points.astype(np.float32))
        cos = math.cos(math.radians(degrees))
        sin = math.sin(math.radians(degrees))
        halves = np.nan_to_num([[width / 2], [height / 2]]).clip(1, 1e5)
        return cls(np.array(centre), halves * np.nan_to_num([[cos, sin], [-sin, cos]]))

    def towards(self, places: Floats) -> Floats:
        """Return the points of the ellipse that lie in the same directions from its centre."""
        on_circle = (places - self.centre) @ (self.axes.T / np.square(self.axes).sum(1).clip(1))
        return np.asarray(self.centre + on_circle / np.hypot(*on_circle.T).clip(1e-9)[:, None] @ self.axes)

    def course(self) -> Floats:
        angles = np.linspace(0, 2 * np.pi, round(np.pi * np.hypot(*self.axes.T).sum()))
        return np.asarray(self.centre + np.column_stack([np.cos(angles), np.sin(angles)]) @ self.axes)


def _arcs(inked: Pixels, radius: float) -> list[Floats]:
    """Return some points of each of the longest lines that run from one crossing to the next."""
    mask = np.pad(inked, 2)
    path, starts = chains(mask, 6)
    points = np.column_stack(np.divmod(path, mask.shape[1]))[:, ::-1] - 2.0
    arcs = [
        points[first + 3 : end - 3 : 2] for first, end in pairwise(starts) if end - first > SHORTEST_ARC * radius + 6
    ]
    return sorted(arcs, key=len, reverse=True)


def find_rings(darkness: Pixels, written: Pixels, printed: Pixels, radius: float) -> Iterator[Rule]:
    """Yield the round and oval rings of stamps, of which the network has taken only a part for print."""
    arcs = _arcs(written | printed, radius)[:MOST_ARCS]
    found = list[_Ellipse]()
    for first, second in combinations_with_replacement(arcs, 2):
        points = first if first is second else np.vstack([first, second])
        if len(points) < 8 or any(np.hypot(*(known.towards(points) - points).T).mean() < 2 for known in found):
            continue
        ellipse = _Ellipse.through(points)
        halves = np.hypot(*ellipse.axes.T) / radius
        if not SMALLEST_RING < halves.min() <= halves.max() < LARGEST_RING:
            continue
        if np.hypot(*(ellipse.towards(points) - points).T).mean() > WOBBLE_PX:
            continue
        course = ellipse.course()
        in_sight = _pixels_at(np.ones_like(darkness), course) > 0
        if in_sight.mean() < 0.5 or _inked(darkness, course)[in_sight].mean() < INKED_RING:
            continue
        if not _pixels_at(printed, course)[in_sight].mean() > PRINTED_RING or not _pixels_at(written, course).any():
            continue
        if ring := _fit_rule(
            darkness, course, lambda on, places: _Ellipse.through(on).towards(places), 1.5 * UNEVENNESS
        ):
            found.append(_Ellipse.through(ring.points))
            yield ring
            if len(found) == MOST_RINGS:
                return
