"""Long printed rules. From close up one looks like a stroke, but no hand is so straight and so even for so long."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from sigverify_gui.base.arrays import Floats, Mask, Pixels

SHORTEST_RADII, FEWEST_VOTES_RADII, MOST_TRIED = 1.5, 0.3, 8
REACH_PX, LONGEST_BREAK_PX = 7, 4  # across the line, and along it
LEAST_DARKNESS, LEAST_BARE, WOBBLE_PX, STRAIGHT_SHARE, UNEVENNESS = 14, 0.3, 0.55, 0.92, 0.3


@dataclass(frozen=True)
class Rule:
    points: Floats  # (n, 2), the x and y of each step along it
    bare: Mask  # nothing touches it there
    width_px: float

    def drawn(self, layer: Pixels, where: Mask) -> Pixels:
        """Paint some steps of it, with their fringe, on a layer."""
        along = (self.points[-1] - self.points[0]) / (len(self.points) - 1)
        across = np.array([-along[1], along[0]]) * (self.width_px / 2 + 1.5)
        for first, end in _runs(where):
            start, stop = self.points[first] - along / 2, self.points[end - 1] + along / 2
            corners = np.array([start + across, stop + across, stop - across, start - across])
            cv2.fillConvexPoly(layer, np.rint(16 * corners).astype(np.int32), 1, shift=4)
        return layer


def _runs(flags: Mask) -> list[list[int]]:
    """Return the start and the end of each run of true values."""
    runs: list[list[int]] = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()
    return runs


def find_rules(darkness: Pixels, suspect: Pixels, radius: float) -> Iterator[Rule]:
    """Yield the straight rules that run through a mask, beside writing of some radius."""
    smooth = np.asarray(cv2.blur(darkness, (3, 3)))
    crests = [cv2.dilate(smooth, np.ones(shape, np.uint8)) == smooth for shape in ((5, 1), (1, 5))]
    votes = suspect & (crests[0] | crests[1])
    for _ in range(MOST_TRIED):
        lines = cv2.HoughLines(votes, 1, np.pi / 360, round(FEWEST_VOTES_RADII * radius))
        if lines is None or not len(lines):
            return
        distance, angle = np.ravel(lines)[:2].tolist()
        normal, along = np.array([math.cos(angle), math.sin(angle)]), np.array([-math.sin(angle), math.cos(angle)])
        reach = math.hypot(*darkness.shape)
        course = distance * normal + np.arange(-reach, reach)[:, None] * along
        course = course[((course >= 0) & (course < darkness.shape[::-1])).all(1)]
        if len(course) < 2:
            return
        cv2.line(votes, course[0].astype(int).tolist(), course[-1].astype(int).tolist(), 0, 5)
        if rule := _followed(darkness, course, normal, radius):
            yield rule


def _followed(darkness: Pixels, course: Floats, normal: Floats, radius: float) -> Rule | None:
    """Return the rule that lies about along a course, if there is one."""
    offsets = np.arange(-REACH_PX, REACH_PX + 1)
    steps = np.arange(len(course))
    for _ in range(2):
        x, y = np.rint(course[:, None] + offsets[:, None] * normal).astype(int).transpose(2, 0, 1)
        strip = darkness[y.clip(0, len(darkness) - 1), x.clip(0, darkness.shape[1] - 1)].astype(float)
        peak = strip[:, REACH_PX - 2 : REACH_PX + 3].max(1)
        inked = np.convolve(peak > LEAST_DARKNESS, np.ones(LONGEST_BREAK_PX + 1), "same")[: len(steps)] > 0
        first, end = max(_runs(inked), key=lambda run: run[1] - run[0], default=(0, 0))
        if end - first < SHORTEST_RADII * radius:
            return None
        level = np.median(peak[first:end])
        weights = (strip - 0.15 * level).clip(0)
        mass = weights.sum(1)
        alone = (steps >= first) & (steps < end) & (mass > 0) & (strip[:, [0, 1, -2, -1]].max(1) < 0.3 * level)
        if alone.sum() < LEAST_BARE * (end - first):
            return None
        usual = np.median(mass[alone])
        bare = alone & (np.abs(mass / usual - 1) < UNEVENNESS)
        if bare.sum() < max(LEAST_BARE * (end - first), 0.6 * alone.sum()):
            return None
        beside = (x - course[:, :1]) * normal[0] + (y - course[:, 1:]) * normal[1]
        middles = (weights * beside).sum(1)[bare] / mass[bare]
        fit = np.polyval(np.polyfit(steps[bare], middles, 1), steps)
        course = course + fit[:, None] * normal
    straight = np.abs(middles - fit[bare]) < WOBBLE_PX
    if straight.mean() < STRAIGHT_SHARE or np.ptp(steps[bare]) < SHORTEST_RADII * radius:
        return None
    touched = np.convolve(mass > (1 + UNEVENNESS) * usual, np.ones(3), "same") > 0
    return Rule(course[first:end], ~touched[first:end], float(usual / (0.85 * level)))
