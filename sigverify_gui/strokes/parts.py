"""Finding out whether a signature or its references lack a part, as when an end is cut off or covered.

The picture may show no edge, so each side is fitted to the other as it would be with one part or another missing.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from sigverify_gui.base.arrays import Floats, Record
from sigverify_gui.base.kernels import kernel
from sigverify_gui.strokes import matching
from sigverify_gui.strokes.describe import Outline, coarse_at, stacked_outlines
from sigverify_gui.strokes.fitting import costs_of, refitted
from sigverify_gui.strokes.proportions import spread_of
from sigverify_gui.strokes.trace import RADIUS, Trace
from sigverify_gui.strokes.warp import Warp

# The shares of the line that may be missing: from either end, and from either long side or any corner.
MISSING_OF_AN_END = 0.12, 0.22, 0.32, 0.42, 0.52
MISSING_OF_A_SIDE = 0.2, 0.4
MISSING_MIDDLES = (0.15, 0.55), (0.45, 0.85), (0.3, 0.7), (0.2, 0.8)  # from and to, along it
MISSING_IN_REFERENCES = 0.18, 0.3, 0.42  # of either end
# A signature is compared as a part only if that gains this much, in the log of the outline's cost, and then fits.
LEAST_GAIN = 0.05
WORST_COST = 0.38  # one genuine part in a hundred costs more, and most other names do
LEAST_RADIUS = 0.1  # of a part, in the whole's


@dataclass(frozen=True)
class Parts(Record):
    """A few references, whole and then with each part missing. What is left is brought to the standard size."""

    outlines: matching.Stacked  # of every reference in the first view, then in the second, and so on
    views: tuple[matching.Stacked, ...]  # the same, apart
    placings: tuple[Warp, ...]  # each takes its view back to where it lies in the whole


class PartFit(NamedTuple):
    """Each gain is the log of the outline's cost with both sides whole, over its least cost with a part taken out."""

    gain: float  # out of the references: the signature may lack it
    references_gain: float  # out of the signature: the references may lack it
    warp: Warp | None  # it puts the signature where it lies in the references; None where it is hardly a part


@kernel
def _without_band(
    points: Floats, steps: Floats, at: Floats, direction: Floats, first: float, last: float
) -> tuple[Floats, Floats, Floats, Floats, float]:
    """Return what is left of a line's points, steps and scored points, and its centre and radius, in radii.

    The band runs across a direction. `first` and `last` are its edges, as shares of the scored points.
    """
    along = points[:, 0] * direction[0] + points[:, 1] * direction[1]
    at_along = at[:, 0] * direction[0] + at[:, 1] * direction[1]
    ordered = np.sort(at_along)
    start = ordered[int(first * (len(at) - 1))]
    end = ordered[int(last * (len(at) - 1))] if last < 1 else np.inf
    kept = np.flatnonzero((along <= start) | (along > end))
    at = at[np.flatnonzero((at_along <= start) | (at_along > end))]
    centre = np.zeros(2)
    squares = 0.0
    for point in kept:
        for axis in range(2):
            centre[axis] += points[point, axis] / RADIUS / len(kept)
            squares += (points[point, axis] / RADIUS) ** 2 / len(kept)
    radius = np.sqrt(max(squares - centre[0] ** 2 - centre[1] ** 2, LEAST_RADIUS**2))
    return points[kept], steps[kept], at, centre, radius


def _described(
    line: tuple[Floats, Floats, Floats], direction: Floats, first: float, last: float
) -> tuple[tuple[Floats, Floats], Floats, float]:
    """Return the two arrays of a part's outline at the standard size, and the part's own centre and radius."""
    points, steps, at, centre, radius = _without_band(*line, direction, first, last)
    return coarse_at(points, steps, at, np.eye(2) / radius, -centre / radius), centre, radius


def _axes(points: Floats) -> Floats:
    """Return the directions down and across the page, with that in which the points spread the further last."""
    return np.eye(2)[np.argsort(spread_of(points).diagonal())]


def parts_of(upright: Sequence[Trace]) -> Parts:
    """Describe each part of some references, which have been turned to agree."""
    across, along = _axes(np.vstack([trace.samples.points for trace in upright]))
    sides = across, along + across, along - across
    bands = [(along, 1.0, 1.0), *((along, *middle) for middle in MISSING_MIDDLES)]
    bands += [(sign * along, 1 - missing, 1.0) for sign, missing in product((-1, 1), MISSING_OF_AN_END)]
    bands += [(sign * side, 1 - missing, 1.0) for side, sign, missing in product(sides, (-1, 1), MISSING_OF_A_SIDE)]
    lines = [(*trace.thinned[:2], trace.samples.points[trace.scored]) for trace in upright]
    views = []
    placings = []
    for band in bands:
        outlines, centres, radii = zip(*(_described(line, *band) for line in lines), strict=True)
        views.append([Outline(*arrays) for arrays in outlines])
        placings.append(Warp(np.mean(radii) * np.eye(2), np.mean(centres, axis=0)))
    together = stacked_outlines([rough for view in views for rough in view])
    return Parts(together, tuple(map(stacked_outlines, views)), tuple(placings))


def _cost_without_an_end(trace: Trace, turn: Warp, parts: Parts) -> float:
    """Return the least cost, against the whole references, of a signature that has had one end taken off."""
    points, steps, at = (values @ turn.matrix.T for values in trace.thinned)
    along = _axes(points)[1]
    outlines = (
        _described((points, steps, at), sign * along, 1 - missing, 1.0)[0]
        for sign, missing in product((-1, 1), MISSING_IN_REFERENCES)
    )
    return float(np.mean([matching.cost_of_each(*rough, parts.views[0]) for rough in outlines], axis=1).min())


def fit_parts(trace: Trace, turns_deg: Sequence[float], parts: Parts) -> PartFit:
    """Return how much better a signature fits the references with a part missing, at the best of some turns."""
    turns = [Warp.turning(turn) for turn in turns_deg]
    costs = np.array([costs_of(trace, turn, parts.outlines).reshape(len(parts.views), -1) for turn in turns]).mean(2)
    whole = costs[:, 0].min()
    view = 1 + int(costs[:, 1:].min(0).argmin())
    best = int(costs[:, view].argmin())
    gain = math.log(whole / costs[best, view])
    references_gain = math.log(whole / _cost_without_an_end(trace, turns[int(costs[:, 0].argmin())], parts))
    if gain < LEAST_GAIN or costs[best, view] > WORST_COST:
        return PartFit(gain, references_gain, None)
    rough = refitted(trace, turns[best], parts.views[view])[1]
    warp = refitted(trace, rough, parts.views[view])[1].then(parts.placings[view])
    return PartFit(gain, references_gain, None if warp.is_mirror else warp)
