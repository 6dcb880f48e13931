"""Undoing what a picture did to a signature's proportions: a squeeze or a tilt.

An imitator gets the proportions wrong too, so they are undone only where that makes the outline fit far better.
"""

import math

import numpy as np

from sigverify_gui.base.arrays import Floats
from sigverify_gui.imaging.tracing.line import elongation, turn_matrix
from sigverify_gui.strokes import matching
from sigverify_gui.strokes.fitting import costs_of, refitted
from sigverify_gui.strokes.trace import RADIUS, Trace
from sigverify_gui.strokes.warp import Warp

USUAL_ELONGATION = 0.15  # in logs, beyond the references' mean
LEAST_GAIN = 0.3  # in the log of the outline's cost
HOPELESS_GAIN = 0.0  # a first guess that gains no more than this is not refined


def spread_of(points: Floats) -> Floats:
    """Return the (2, 2) covariance of some points."""
    offsets = points - points.mean(0)
    return np.asarray(offsets.T @ offsets / len(points), float)


def _matrix_power(spread: Floats, power: float) -> Floats:
    values, axes = np.linalg.eigh(spread)
    return np.asarray(axes * (values + 1e-4) ** power @ axes.T)


def undoing(trace: Trace, turn_deg: float, known: Floats, outlines: matching.Stacked) -> Warp | None:
    """Return the warp that gives a signature the references' proportions; None where it should stay as it is.

    `known` is the references' mean spread. A squeeze can have hidden the turn, so one guess is made without it.
    """
    own = spread_of(trace.samples.points[trace.scored] / RADIUS)
    if abs(elongation(own) - elongation(known)) < USUAL_ELONGATION:
        return None
    as_it_is = costs_of(trace, Warp.turning(turn_deg), outlines).mean()
    whitened = _matrix_power(own, -0.5)
    widened = _matrix_power(known, 0.5)
    starts = (Warp(widened @ turn_matrix(turn) @ whitened, np.zeros(2)) for turn in (turn_deg, 0))
    cost, warp = min((refitted(trace, start, outlines) for start in starts), key=lambda fit: fit[0])
    if math.log(as_it_is / cost) <= HOPELESS_GAIN:
        return None
    cost, warp = refitted(trace, warp, outlines)
    return warp if math.log(as_it_is / cost) > LEAST_GAIN and not warp.is_mirror else None
