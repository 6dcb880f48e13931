"""Finding out whether a signature is only a part of one like the references, as when an end is cut off or covered.

The picture may show no edge, so the signature is fitted to the references as they would be with each part missing.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sigverify_gui.base.arrays import Floats, Record
from sigverify_gui.strokes import matching
from sigverify_gui.strokes.describe import Outline, outline, stacked_outlines
from sigverify_gui.strokes.fitting import correction, fitted, refitted
from sigverify_gui.strokes.proportions import spread_of
from sigverify_gui.strokes.trace import RADIUS, Trace
from sigverify_gui.strokes.warp import Warp

# The shares of the line that may be missing: from either end, and from either long side or any corner.
MISSING_OF_AN_END = 0.12, 0.22, 0.32, 0.42, 0.52
MISSING_OF_A_SIDE = 0.2, 0.4
MISSING_MIDDLES = (0.15, 0.55), (0.45, 0.85), (0.3, 0.7), (0.2, 0.8)  # from and to, along it
# A signature is compared as a part only if that gains this much, in the log of the outline's cost, and then fits.
LEAST_GAIN = 0.05
WORST_COST = 0.38  # one genuine part in a hundred costs more, and most other names do


@dataclass(frozen=True)
class Parts(Record):
    """A few references, whole and then with each part missing. What is left is brought to the standard size."""

    outlines: matching.Stacked  # of every reference in the first view, then in the second, and so on
    views: tuple[matching.Stacked, ...]  # the same, apart
    placings: tuple[Warp, ...]  # each takes its view back to where it lies in the whole


class PartFit(NamedTuple):
    gain: float  # the log of the whole references' cost over the best part's
    warp: Warp | None  # it puts the signature where that part lies; None where it is hardly that part


def _part(trace: Trace, direction: Floats, missing: tuple[float, float]) -> tuple[Outline, Floats, float]:
    """Return the outline of a trace that lacks a band, and the centre and radius of what is left, in radii.

    The band runs across a direction, and `missing` gives its two edges as shares of the line.
    """
    along = trace.samples.points @ direction
    first, last = np.quantile(along, missing)
    kept = (along <= first) | (along > last)
    kept[trace.scored[along[trace.scored].argmin()]] = True  # so that the shortest line keeps a point
    left = replace(trace.samples, steps=trace.samples.steps * kept[:, None], lengths=trace.samples.lengths * kept)
    centre = left.centre / RADIUS
    radius = max(left.radius / RADIUS, 0.1)
    to_standard = Warp(np.eye(2) / radius, -centre / radius)
    return outline(replace(trace, samples=left), to_standard, trace.scored[kept[trace.scored]]), centre, radius


def parts_of(upright: Sequence[Trace]) -> Parts:
    """Describe each part of some references, which have been turned to agree."""
    spread = sum(spread_of(trace.samples.points).diagonal() for trace in upright)
    across, along = np.eye(2)[np.argsort(spread)]
    sides = across, along + across, along - across
    cuts = [(along, (1.0, 1.0)), *((along, middle) for middle in MISSING_MIDDLES)]
    cuts += [(sign * along, (1 - missing, 1)) for sign in (-1, 1) for missing in MISSING_OF_AN_END]
    cuts += [(sign * side, (1 - missing, 1)) for side in sides for sign in (-1, 1) for missing in MISSING_OF_A_SIDE]
    views = []
    placings = []
    for direction, missing in cuts:
        outlines, centres, radii = zip(*(_part(trace, direction, missing) for trace in upright), strict=True)
        views.append(outlines)
        placings.append(Warp(np.mean(radii) * np.eye(2), np.mean(centres, axis=0)))
    together = stacked_outlines([rough for view in views for rough in view])
    return Parts(together, tuple(map(stacked_outlines, views)), tuple(placings))


def as_a_part(trace: Trace, turns_deg: Sequence[float], parts: Parts) -> PartFit:
    """Return how much better a signature fits a part of the references than the whole, at the best of some turns."""
    fits = [fitted(trace, Warp.turning(turn), parts.outlines) for turn in turns_deg]
    costs = np.array([cost for _, cost in fits]).reshape(len(fits), len(parts.views), -1).mean(2)
    view = 1 + int(costs[:, 1:].min(0).argmin())
    turn = int(costs[:, view].argmin())
    gain = math.log(costs[:, 0].min() / costs[turn, view])
    if gain < LEAST_GAIN or costs[turn, view] > WORST_COST:
        return PartFit(gain, None)
    maps = fits[turn][0].reshape(len(parts.views), -1, 6)[view]
    start = Warp.turning(turns_deg[turn]).then(correction(maps))
    warp = refitted(trace, start, parts.views[view])[1].then(parts.placings[view])
    return PartFit(gain, None if warp.is_mirror else warp)
