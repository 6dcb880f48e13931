"""Undoing what a picture did to a signature as a whole: a squeeze, a tilt, or the loss of one end.

An imitator gets the proportions wrong too, so they are undone only where that makes the outline fit far better.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from sigverify_gui.base.arrays import Floats, Record
from sigverify_gui.imaging.tracing.line import Samples, elongation, turn_matrix
from sigverify_gui.strokes import matching
from sigverify_gui.strokes.describe import Outline, outline
from sigverify_gui.strokes.trace import RADIUS, Trace

USUAL_ELONGATION = 0.15  # in logs, beyond the references' mean
LEAST_GAIN = 0.3  # in the log of the outline's cost
END_SPREADS = 1.6  # from a signature's centre to its end, in deviations along it
ROUNDS = 2
LEFT_OF_A_CUT = 0.85, 0.7  # shares of its length to try, for a signature that runs off its picture


@dataclass(frozen=True)
class Warp(Record):
    """An affine map of a trace's (row, column) points."""

    matrix: Floats
    offset: Floats  # in radii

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
        (a, b), (c, d) = self.matrix
        return float(np.degrees(np.arctan2(c - b, a + d)))


def _matrix_power(spread: Floats, power: float) -> Floats:
    values, axes = np.linalg.eigh(spread)
    return np.asarray(axes * (values + 1e-4) ** power @ axes.T)


def _refitted(trace: Trace, warp: Warp, outlines: matching.Stacked) -> tuple[float, Warp]:
    """Return the cost of a warp, and the warp as the affine fits would correct it."""
    seen = outline(warp.of(trace), 0, trace.scored[::2])
    maps, cost = matching.fit_each(seen.points, seen.as_columns, outlines)
    usual = np.median(maps, axis=0).reshape(3, 2)
    step = np.eye(2) + usual[:2].T
    return cost, Warp(step @ warp.matrix, step @ warp.offset + usual[2])


def _starting_warps(turn: Floats, own: Floats, known: Floats, is_cut: bool) -> Iterator[Warp]:
    """Yield first guesses, from the (2, 2) covariances of the signature's points and of the references'.

    A squeeze can have hidden the turn, so one guess is made without it.
    """
    yield Warp(turn, np.zeros(2))
    for rotation in (turn, np.eye(2)):
        yield Warp(_matrix_power(known, 0.5) @ _matrix_power(rotation @ own @ rotation.T, -0.5) @ rotation, np.zeros(2))
    shares = [np.exp(elongation(own) - elongation(known)), *(LEFT_OF_A_CUT if is_cut else ())]
    values, axes = np.linalg.eigh(known)
    for share, side in product(shares, (-1, 1)):
        if share < 1:  # one end may be missing
            yield Warp(share * turn, side * END_SPREADS * (1 - share) * np.sqrt(values[1]) * axes[:, 1])


def undoing(trace: Trace, turn_deg: float, guides: Sequence[Outline], outlines: matching.Stacked) -> Warp | None:
    """Return the warp that gives a signature the references' proportions; None where it should stay as it is."""
    own = np.cov(trace.samples.points[trace.scored].T / RADIUS)
    spreads = [np.cov(guide.points.T) for guide in guides]
    is_usual = abs(elongation(own) - np.mean(list(map(elongation, spreads)))) < USUAL_ELONGATION
    if is_usual and not trace.is_cut:
        return None
    starts = _starting_warps(turn_matrix(turn_deg), own, np.mean(spreads, 0), trace.is_cut)
    tried = [_refitted(trace, start, outlines) for start in starts]
    cost, warp = min(tried, key=lambda fit: fit[0])
    for _ in range(ROUNDS - 1):
        cost, warp = _refitted(trace, warp, outlines)
    return warp if np.log(tried[0][0] / cost) > LEAST_GAIN and np.linalg.det(warp.matrix) > 0 else None
