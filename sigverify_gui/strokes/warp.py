"""Moving a signature as a whole."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sigverify_gui.base.arrays import Floats
from sigverify_gui.imaging.tracing.line import Samples, turn_matrix
from sigverify_gui.strokes.trace import RADIUS, Trace


class Warp(NamedTuple):
    """An affine map of a trace's (row, column) points."""

    matrix: Floats
    offset: Floats  # in radii

    @classmethod
    def turning(cls, degrees: float) -> "Warp":
        return cls(turn_matrix(degrees), np.zeros(2))

    def then(self, other: "Warp") -> "Warp":
        return Warp(other.matrix @ self.matrix, other.matrix @ self.offset + other.offset)

    def of(self, trace: Trace) -> Trace:
        """Return the trace with its geometry moved. Its samples keep their order, and their ink."""
        samples = trace.samples
        matrix = self.matrix.T
        offset = RADIUS * self.offset
        steps = samples.steps @ matrix
        moved = Samples(samples.points @ matrix + offset, steps, np.hypot(*steps.T), samples.starts)
        ends = trace.ends @ matrix + offset
        outward = trace.outward @ matrix
        return replace(trace, samples=moved, bends=trace.bends @ matrix, ends=ends, outward=outward)

    @property
    def turn_deg(self) -> float:
        (a, b), (c, d) = self.matrix.tolist()
        return math.degrees(math.atan2(c - b, a + d))

    @property
    def is_mirror(self) -> bool:
        (a, b), (c, d) = self.matrix
        return bool(a * d <= b * c)
