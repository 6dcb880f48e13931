"""A signature's centre line at a standard size, with what can be known of it before it is turned.

Lengths are in units of which the line's root-mean-square radius has `RADIUS`.
"""

from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Record
from sigverify_gui.base.cached import cached_property
from sigverify_gui.base.kernels import kernel
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.imaging.tracing.line import CentreLine, Samples, free_ends, smooth_along
from sigverify_gui.strokes.ink_pattern import ink_pattern

RADIUS = 80.0
SPACING = 1.8
SCORED_SPACING = 5.5
LINE_SIGMA = 1.0
BEND_SIGMAS = 2.5, 2.0
STRAIGHT = 1e-9  # a smaller bend is rounding, whose direction differs between processors
NO_PATTERN = np.empty((0, 3), np.float32)


@dataclass(frozen=True)
class Trace(Record):
    """A signature's line, sampled evenly at the standard size, with its bends, ends and ink pattern."""

    samples: Samples
    scored: Indices  # into the samples
    bends: Floats  # (samples, 2), the way that further smoothing would move the stroke
    ends: Floats  # (ends, 2), where the pen landed or lifted
    outward: Floats  # (ends, 2), the direction in which the stroke runs out there
    ink: Floats  # (samples, 3)
    centre: Floats  # the origin, in the ink's working pixels
    units_per_px: float

    @cached_property
    def thinned(self) -> tuple[Floats, Floats, Floats]:
        """The points and steps of every other sample, and every other scored point."""
        points = self.samples.points
        return points[::2].copy(), self.samples.steps[::2].copy(), points[self.scored[::2]]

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


def trace(ink: Ink, with_pattern: bool = True) -> Trace:
    """Scale an ink's centre line to the standard size, sample it, and choose the points to score.

    Without its ink pattern, a trace serves only to fit outlines.
    """
    rough = ink.line.sampled(2.0)
    centre = rough.centre
    scale = RADIUS / rough.radius
    line = ink.line.moved(scale * np.eye(2), -scale * centre).smoothed(LINE_SIGMA / scale)
    samples = line.sampled(SPACING)
    smooth = smooth_along(samples.points, samples.starts, BEND_SIGMAS[0] / SPACING)
    bends = smooth_along(smooth, samples.starts, BEND_SIGMAS[1] / SPACING) - smooth
    bends[np.abs(bends) < STRAIGHT] = 0
    pattern = ink_pattern(ink, samples, samples.points / scale + centre, bends, SPACING) if with_pattern else NO_PATTERN
    scored = spaced(samples.points, SCORED_SPACING)
    if ink.mended.any():  # a mended stretch is a guess, so it is not scored
        gaps = np.square(samples.points[scored, None] - scale * (ink.line.points[ink.mended] - centre)).sum(2).min(1)
        scored = scored[gaps > min(SPACING**2, np.median(gaps) / 2)]
    return Trace(samples, scored, bends, *free_ends(line.points, line.starts), pattern, centre, scale)


@kernel
def spaced(points: Floats, spacing: float) -> Indices:
    """Keep, in order, each point that is not within `spacing` of one already kept."""
    kept = np.empty(len(points), np.int64)
    count = 0
    for point in range(len(points)):
        free = True
        for other in range(count - 1, -1, -1):
            down = points[point, 0] - points[kept[other], 0]
            right = points[point, 1] - points[kept[other], 1]
            if down**2 + right**2 < spacing**2:
                free = False
                break
        if free:
            kept[count] = point
            count += 1
    return kept[:count]
