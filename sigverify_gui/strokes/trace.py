"""A signature's centre line at a standard size, with what can be known of it before it is turned.

Lengths are in units of which the line's root-mean-square radius has `RADIUS`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Pixels, Record
from sigverify_gui.base.kernels import kernel
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.imaging.tracing.line import CentreLine, Samples, free_ends, smooth_along

RADIUS = 80.0
SPACING, SCORED_SPACING, LINE_SIGMA = 1.8, 5.5, 1.0
BEND_SIGMAS = 2.5, 2.0
STRAIGHT = 1e-9  # a smaller bend is rounding, whose direction differs between processors
INK_SIGMAS, INK_SPREAD = (1.0, 2.5, 6.0), 0.25  # darkness, mass and width
_ACROSS = np.linspace(-1, 1, 9)


@dataclass(frozen=True)
class Trace(Record):
    samples: Samples
    scored: Indices  # into the samples
    bends: Floats  # (samples, 2), the way that further smoothing would move the stroke
    ends: Floats  # (ends, 2), where the pen landed or lifted
    outward: Floats  # (ends, 2), the direction in which the stroke runs out there
    ink: Floats  # (samples, 3)
    centre: Floats  # the origin, in the ink's working pixels
    units_per_px: float

    @cached_property
    def headings(self) -> Floats:
        """Each sample's direction, in half turns."""
        return np.asarray(np.arctan2(*self.samples.steps.T) / np.pi)

    def in_ink(self, samples: Indices | slice) -> Floats:
        """Return where samples lie in the ink's working pixels."""
        return np.asarray(self.samples.points[samples] / self.units_per_px + self.centre)

    @cached_property
    def complexity(self) -> float:
        """The half turns that the pen makes, plus one for each stroke. A tick has about 2, and initials about 6."""
        steps = CentreLine(self.samples.points, self.samples.starts).smoothed(BEND_SIGMAS[0]).sampled(2 * SPACING)
        turns = np.abs((np.diff(np.arctan2(*steps.steps.T)) + np.pi) % (2 * np.pi) - np.pi)
        within = np.ones(len(steps.points) + 1, bool)
        within[steps.starts] = False
        return float(turns[within[1:-1]].sum() / np.pi + len(self.ends) / 2)


def trace(ink: Ink) -> Trace:
    rough = ink.line.sampled(2.0)
    centre, scale = rough.centre, RADIUS / rough.radius
    line = ink.line.moved(scale * np.eye(2), -scale * centre).smoothed(LINE_SIGMA / scale)
    samples = line.sampled(SPACING)
    smooth = smooth_along(samples.points, samples.starts, BEND_SIGMAS[0] / SPACING)
    bends = smooth_along(smooth, samples.starts, BEND_SIGMAS[1] / SPACING) - smooth
    bends[np.abs(bends) < STRAIGHT] = 0
    pattern = _ink_pattern(ink, samples, samples.points / scale + centre)
    scored = spaced(samples.points, SCORED_SPACING)
    if ink.mended.any():  # a mended stretch is a guess, so it is not scored
        gaps = np.square(samples.points[scored, None] - scale * (ink.line.points[ink.mended] - centre)).sum(2).min(1)
        scored = scored[gaps > min(SPACING**2, np.median(gaps) / 2)]
    return Trace(samples, scored, bends, *free_ends(line.points, line.starts), pattern, centre, scale)


@kernel
def spaced(points: Floats, spacing: float) -> Indices:
    """Keep, in order, each point that is not within `spacing` of one already kept."""
    kept, count = np.empty(len(points), np.int64), 0
    for point in range(len(points)):
        free = True
        for other in range(count - 1, -1, -1):
            down, right = points[point, 0] - points[kept[other], 0], points[point, 1] - points[kept[other], 1]
            if down**2 + right**2 < spacing**2:
                free = False
                break
        if free:
            kept[count] = point
            count += 1
    return kept[:count]


def _ink_pattern(ink: Ink, samples: Samples, points: Floats) -> Floats:
    """Return darkness, mass and width across the stroke, each as its rank within this signature.

    Ranks keep where the writer pressed, and forget the paper, the ink and the pen.
    """
    across = _profiles(ink.darkness, points, samples.steps, _ACROSS * (0.8 * ink.pen_px + 1))
    darkness, mass = across[:, 3:6].mean(1), across.sum(1)
    ranks = []
    for values, sigma in zip((darkness, mass, mass / (darkness + 0.1)), INK_SIGMAS, strict=True):
        # Solid strokes tie, and rounding keeps float noise from ordering them.
        smooth = smooth_along(values[:, None], samples.starts, sigma / SPACING)[:, 0].round(3)
        ranks.append(_doubled_ranks(smooth, smooth.argsort()))
    return np.asarray((np.column_stack(ranks) / (2 * len(points)) - 0.5) * np.sqrt(12) * INK_SPREAD, np.float32)


@kernel
def _doubled_ranks(values: Floats, order: Indices) -> Indices:
    """Return, for each value, how many are lower plus how many are not higher. `order` sorts them."""
    ranks, first = np.empty(len(order), np.int64), 0
    for end in range(1, len(order) + 1):
        if end == len(order) or values[order[end]] != values[order[first]]:
            for tied in range(first, end):
                ranks[order[tied]] = first + end
            first = end
    return ranks


@kernel
def _profiles(image: Pixels, points: Floats, steps: Floats, offsets: Floats) -> Floats:
    """Return the image, read bilinearly, at some distances across the stroke from each point."""
    values = np.zeros((len(points), len(offsets)))
    for point in range(len(points)):
        length = np.hypot(steps[point, 0], steps[point, 1])
        for index, offset in enumerate(offsets):
            y, x = (
                points[point, 0] + offset * steps[point, 1] / length,
                points[point, 1] - offset * steps[point, 0] / length,
            )
            if 0 <= y < image.shape[0] - 1 and 0 <= x < image.shape[1] - 1:
                row, column = int(y), int(x)
                lower, later = y - row, x - column
                above = (1 - later) * image[row, column] + later * image[row, column + 1]
                below = (1 - later) * image[row + 1, column] + later * image[row + 1, column + 1]
                values[point, index] = (1 - lower) * above + lower * below
    return values
