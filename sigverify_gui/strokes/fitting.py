"""Fitting a signature as a whole to the references' outlines."""

import numpy as np

from sigverify_gui.base.arrays import Floats
from sigverify_gui.strokes import matching
from sigverify_gui.strokes.describe import coarse_at
from sigverify_gui.strokes.trace import Trace
from sigverify_gui.strokes.warp import Warp


def fitted(trace: Trace, warp: Warp, outlines: matching.Stacked) -> tuple[Floats, Floats]:
    """Return the affine map from a warped trace to each outline, and the cost of each. Half its points are enough."""
    return matching.fit_each(*coarse_at(*trace.thinned, *warp), outlines)


def costs_of(trace: Trace, warp: Warp, outlines: matching.Stacked) -> Floats:
    """Return the costs that `fitted` does."""
    return matching.cost_of_each(*coarse_at(*trace.thinned, *warp), outlines)


def correction(maps: Floats) -> Warp:
    """Return the median of some maps from `fitted`."""
    ordered = np.sort(maps, axis=0)
    a, c, b, d, down, right = ((ordered[len(maps) // 2] + ordered[(len(maps) - 1) // 2]) / 2).tolist()
    return Warp(np.array([[1 + a, b], [c, 1 + d]]), np.array([down, right]))


def refitted(trace: Trace, warp: Warp, outlines: matching.Stacked) -> tuple[float, Warp]:
    """Return the cost of a warp, and the warp as the affine fits would correct it."""
    maps, costs = fitted(trace, warp, outlines)
    return float(costs.sum()) / len(costs), warp.then(correction(maps))
