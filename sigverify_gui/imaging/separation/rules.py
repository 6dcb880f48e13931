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
from sigverify_gui.base.kernels import kernel
from sigverify_gui.imaging.separation.hough import LineVotes
from sigverify_gui.imaging.separation.weight import has_pens_weight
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
SAME_LINE_PX = 3  # a pixel this near to a line that has been tried votes for no other
# A straight stroke of the pen's turns into another at one end, so it is broader there or has ink beside it.
END_PX = 12
EDGE_PX = 3
FEWEST_BROAD_STEPS = 4
BESIDE_END_PX = 8
FEWEST_BESIDE_PX = 12
MOST_PRINTED = 0.3  # the share of such a stroke that the network takes for print
QUICK_STROKE_SLACK = 1.25  # it is often drawn faster than the rest, so its weight may differ by this much more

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


@kernel
def _normals(course: Floats) -> Floats:
    normals = np.empty(course.shape)
    for step in range(len(course)):
        before = max(step - 1, 0)
        after = min(step + 1, len(course) - 1)
        right = course[after, 0] - course[before, 0]
        down = course[after, 1] - course[before, 1]
        length = max(np.sqrt(right * right + down * down), 1e-9)
        normals[step, 0] = -down / length
        normals[step, 1] = right / length
    return normals


@kernel
def _strip(picture: Pixels, course: Floats, reach_px: int) -> tuple[Floats, Floats]:
    """Return a picture's values across a course at each of its steps, and the middles of those pixels.

    Beyond the picture's edges the values are 0.
    """
    normals = _normals(course)
    values = np.zeros((len(course), 2 * reach_px + 1))
    places = np.empty((len(course), 2 * reach_px + 1, 2))
    for step in range(len(course)):
        for index in range(2 * reach_px + 1):
            x = places[step, index, 0] = np.rint(course[step, 0] + (index - reach_px) * normals[step, 0])
            y = places[step, index, 1] = np.rint(course[step, 1] + (index - reach_px) * normals[step, 1])
            if 0 <= x < picture.shape[1] and 0 <= y < picture.shape[0]:
                values[step, index] = picture[int(y), int(x)]
    return values, places


@kernel
def _highest(picture: Pixels, course: Floats, reach_px: int) -> Floats:
    """Return a picture's highest value across a course, at each of its steps."""
    values = _strip(picture, course, reach_px)[0]
    highest = np.zeros(len(course))
    for step in range(len(course)):
        for index in range(values.shape[1]):
            highest[step] = max(highest[step], values[step, index])
    return highest


def _inked(darkness: Pixels, course: Floats) -> Mask:
    return _highest(darkness, course, 2) > LEAST_DARKNESS


@kernel
def _longest_unbroken(inked: Mask) -> tuple[int, int]:
    """Return the start and the end of the longest run that has no long break, with half a break at each end."""
    start = end = first = 0
    last = -len(inked) - LONGEST_BREAK_PX
    for step in range(len(inked)):
        if inked[step]:
            if step - last > LONGEST_BREAK_PX + 1:
                first = max(step - LONGEST_BREAK_PX // 2, 0)
            last = step
            beyond = min(step + 1 + LONGEST_BREAK_PX // 2, len(inked))
            if beyond - first > end - start:
                start, end = first, beyond
    return start, end


@kernel
def _course_across(normal: Floats, distance: int, width: int, height: int) -> Floats:
    """Return the (x, y) of each step of a straight line across a picture."""
    reach = int(np.sqrt(width * width + height * height)) + 1
    course = np.empty((2 * reach, 2))
    count = 0
    for step in range(-reach, reach):
        x = course[count, 0] = distance * normal[0] - step * normal[1]
        y = course[count, 1] = distance * normal[1] + step * normal[0]
        count += -2 < x < width + 1 and -2 < y < height + 1
    return course[:count]


def _fit_rule(darkness: Pixels, course: Floats, refit: Refit, unevenness: float = UNEVENNESS) -> Rule | None:
    """Fit a rule to the ink near a course of (x, y) points.

    Return None unless the ink is even and keeps to the curve.
    """
    for _ in range(2):
        strip, places = _strip(darkness, course, REACH_PX)
        level = max(float(np.median(_highest(darkness, course, 2))), LEAST_DARKNESS)
        weights = (strip - 0.15 * level).clip(0)
        mass = weights.sum(1)
        alone = (mass > 0) & (np.maximum(strip[:, 0], strip[:, -1]) < 0.3 * level)
        if alone.mean() < LEAST_BARE:
            return None
        weight = np.convolve(mass, np.ones(3) / 3, "same")  # whole pixels make a single step's mass uneven
        usual = float(np.median(weight[alone]))
        even = alone & (np.abs(weight / usual - 1) < unevenness)
        if even.mean() < max(LEAST_BARE, 0.6 * alone.mean()):
            return None
        middles = (weights[even, None] @ places[even])[:, 0] / mass[even, None]
        course = refit(middles, course)
    if np.mean(np.hypot(*(middles - refit(middles, middles)).T) < WOBBLE_PX) < TRUE_SHARE:
        return None
    return Rule(course, weight <= (1 + unevenness) * usual, usual / (0.85 * level), middles)


def _on_a_line(points: Floats, places: Floats) -> Floats:
    centre = points.mean(0)
    offsets = points - centre
    (across, both), (_, down) = (offsets.T @ offsets).tolist()
    angle = math.atan2(2 * both, across - down) / 2
    along = np.array([math.cos(angle), math.sin(angle)])
    return np.asarray(centre + np.outer((places - centre) @ along, along))


def _is_dead_straight(rule: Rule) -> bool:
    """Say whether a line bows and wavers less than the truest strokes in the corpora do."""
    length = len(rule.points)
    offsets = rule.middles - rule.points[0]
    along = (rule.points[-1] - rule.points[0]) / (length - 1)
    steps = offsets @ along
    beside = offsets @ (along[::-1] * (-1, 1))
    if beside.std() >= WAVER_PX + MORE_WAVER * length:
        return False
    bow_px = abs(np.polyfit(steps, beside, 2)[0]) * np.ptp(steps) ** 2 / 4
    return bool(bow_px < MOST_BOW * length)


def _printed_share(written: Pixels, course: Floats) -> float:
    return 1 - float(_highest(written, course, 1).mean())


def find_rules(darkness: Pixels, written: Pixels, radius: float, more: Pixels | int = 0) -> Iterator[Rule]:
    """Yield the straight rules that run through a mask of supposed handwriting of some radius, or through `more`."""
    smooth = np.asarray(cv2.blur(darkness, (3, 3)))
    crests = [cv2.dilate(smooth, np.ones(shape, np.uint8)) == smooth for shape in ((5, 1), (1, 5))]
    votes = LineVotes((written | more) & (crests[0] | crests[1]))
    height, width = darkness.shape
    for _ in range(MOST_RULES):
        count, normal, distance = votes.best()
        if count <= round(FEWEST_VOTES * radius):
            return
        votes.withdraw(np.abs(votes.voters @ normal - distance) <= SAME_LINE_PX)
        course = _course_across(normal, distance, width, height)
        course = course[slice(*_longest_unbroken(_inked(darkness, course)))]
        if len(course) < max(SHORTEST_PRINTED_RULE * radius, END_PX):
            continue
        long_enough = len(course) >= SHORTEST_RULE * radius or _printed_share(written, course) >= PRINTED_SHARE
        if long_enough and (rule := _fit_rule(darkness, course, _on_a_line)) and _is_dead_straight(rule):
            x, y = votes.voters.T
            votes.withdraw(rule.drawn(np.zeros_like(darkness), np.ones_like(rule.bare))[y, x] > 0)
            yield rule


def is_pen_stroke(rule: Rule, darkness: Pixels, written: Pixels) -> bool:
    """Say whether a straight line is the hand's after all.

    The network must hold it to be handwriting, and it must be of the pen's weight and run into another stroke at one
    of its ends. The other end may leave the picture only in a crop so tight that other strokes reach an edge too.
    """
    if _printed_share(written, rule.points) > MOST_PRINTED:
        return False
    rest = written & (1 - rule.drawn(np.zeros_like(written), np.ones_like(rule.bare)))
    ends = rule.points[[0, -1]]
    leaves = ((ends < EDGE_PX) | (ends > np.subtract(written.shape[::-1], EDGE_PX + 1))).any(1)
    is_tight = np.count_nonzero(rest) > np.count_nonzero(rest[EDGE_PX:-EDGE_PX, EDGE_PX:-EDGE_PX]) + FEWEST_BESIDE_PX
    if leaves.sum() > is_tight:
        return False
    for (x, y), bare in zip(ends, (rule.bare[:END_PX], rule.bare[-END_PX:]), strict=True):
        disc = cv2.circle(np.zeros_like(rest), (round(x), round(y)), BESIDE_END_PX, 1, cv2.FILLED)
        beside = rest[disc > 0]
        if np.count_nonzero(~bare) >= FEWEST_BROAD_STEPS or np.count_nonzero(beside) >= FEWEST_BESIDE_PX:
            line = written & rule.drawn(np.zeros_like(written), rule.bare)
            return has_pens_weight(darkness, line, rest, QUICK_STROKE_SLACK)
    return False


@dataclass(frozen=True)
class _Ellipse:
    centre: Floats
    axes: Floats  # its two half axes, as rows

    @classmethod
    def through(cls, points: Floats) -> "_Ellipse":
        centre, (width, height), degrees = cv2.fitEllipseDirect(points.astype(np.float32))
        turn = math.radians(degrees) if math.isfinite(degrees) else 0.0
        cos = math.cos(turn)
        sin = math.sin(turn)
        first, second = (min(side / 2, 1e5) if side > 2 else 1.0 for side in (width, height))
        return cls(np.array(centre), np.array([[first * cos, first * sin], [-second * sin, second * cos]]))

    @property
    def halves(self) -> list[float]:
        """The lengths of its half axes."""
        return [math.hypot(*axis) for axis in self.axes.tolist()]

    def towards(self, places: Floats) -> Floats:
        """Return the points of the ellipse that lie in the same directions from its centre."""
        return _towards(self.centre, self.axes, places)

    def misses_by(self, points: Floats) -> float:
        """Return the points' mean distance from the ellipse."""
        return float(np.hypot(*(self.towards(points) - points).T).sum()) / len(points)

    def course(self) -> Floats:
        angles = np.linspace(0, 2 * np.pi, round(np.pi * sum(self.halves)))
        return np.asarray(self.centre + np.column_stack([np.cos(angles), np.sin(angles)]) @ self.axes)


@kernel
def _towards(centre: Floats, axes: Floats, places: Floats) -> Floats:
    on_ellipse = np.empty(places.shape)
    for index in range(len(places)):
        x = places[index, 0] - centre[0]
        y = places[index, 1] - centre[1]
        first = (x * axes[0, 0] + y * axes[0, 1]) / (axes[0, 0] ** 2 + axes[0, 1] ** 2)
        second = (x * axes[1, 0] + y * axes[1, 1]) / (axes[1, 0] ** 2 + axes[1, 1] ** 2)
        length = max(np.sqrt(first * first + second * second), 1e-9)
        for axis in range(2):
            on_ellipse[index, axis] = centre[axis] + (first * axes[0, axis] + second * axes[1, axis]) / length
    return on_ellipse


def _arcs(inked: Pixels, radius: float) -> list[Floats]:
    """Return some points of each of the longest lines that run from one crossing to the next."""
    mask = np.pad(inked, 2)
    path, starts = chains(mask, 6)
    points = np.column_stack(np.divmod(path, mask.shape[1]))[:, ::-1] - 2.0
    arcs = [
        points[first + 3 : end - 3 : 2].copy()
        for first, end in pairwise(starts.tolist())
        if end - first > SHORTEST_ARC * radius + 6
    ]
    return sorted(arcs, key=len, reverse=True)


def find_rings(darkness: Pixels, written: Pixels, printed: Pixels, radius: float) -> Iterator[Rule]:
    """Yield the round and oval rings of stamps, of which the network has taken only a part for print."""
    arcs = _arcs(written | printed, radius)[:MOST_ARCS]
    found = list[_Ellipse]()
    for first, second in combinations_with_replacement(arcs, 2):
        points = first if first is second else np.concatenate([first, second])
        if len(points) < 8 or any(known.misses_by(points) < 2 for known in found):
            continue
        ellipse = _Ellipse.through(points)
        halves = ellipse.halves
        if not SMALLEST_RING * radius < min(halves) <= max(halves) < LARGEST_RING * radius:
            continue
        if ellipse.misses_by(points) > WOBBLE_PX:
            continue
        course = ellipse.course()
        in_sight = ((course >= -0.5) & (course < np.subtract(darkness.shape[::-1], 0.5))).all(1)
        if in_sight.mean() < 0.5 or _inked(darkness, course)[in_sight].mean() < INKED_RING:
            continue
        if not _highest(printed, course, 0)[in_sight].mean() > PRINTED_RING or not _highest(written, course, 0).any():
            continue
        if ring := _fit_rule(
            darkness, course, lambda on, places: _Ellipse.through(on).towards(places), 1.5 * UNEVENNESS
        ):
            found.append(_Ellipse.through(ring.points))
            yield ring
            if len(found) == MOST_RINGS:
                return
