"""Executing an action plan as a pen movement.

The model is the sigma-lognormal one of Plamondon's kinematic theory: the movement to each target is a
circular arc, travelled with a lognormal speed profile, and the pen follows the sum of arcs that overlap
in time. Time is counted in typical strokes.
"""

import math
from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Floats, Record
from sigverify_gui.synthetic.plan import ActionPlan, Points

LOG_SPREAD = 0.25
"""The lognormal's sigma, which sets how much longer a stroke takes to stop than to start."""

_SAMPLES_PER_STROKE = 26
_DEVIATES = np.linspace(-4, 4, 321)
_NORMAL_CDF = np.array([0.5 * math.erfc(-deviate / math.sqrt(2)) for deviate in _DEVIATES])


@dataclass(frozen=True)
class Run(Record):
    """The pen's path from one landing to the next lift, sampled at equal steps of time."""

    points: Points
    targets_passed: Floats
    """How far through the whole plan each point is, as a fractional target index."""


def execute(plan: ActionPlan, overlap: float, durations: Floats) -> list[Run]:
    """Return the pen-down runs.

    `overlap` is each stroke's spread in time as a share of its duration: near 0 the pen stops at every
    target, and near 0.35 it rounds them fluently. `durations` scales the time taken to each target.
    """
    starts = np.flatnonzero(plan.landings).tolist()
    stops = [*starts[1:], len(plan.targets)]
    return [_run(plan, start, stop, overlap, durations) for start, stop in zip(starts, stops, strict=True)]


def arcs(chords: Points, bends_deg: Floats, shares: Floats) -> Points:
    """Return the displacement after a share of each arc's length. The arguments broadcast."""
    # A straight line is the limit of the formula, which a tiny bend reaches without a special case.
    half = np.radians(np.where(np.abs(bends_deg) < 1e-3, 1e-3, bends_deg)) / 2
    displacement: Points = chords * np.sin(half * shares) / np.sin(half) * np.exp(1j * half * (shares - 1))
    return displacement


def _run(plan: ActionPlan, start: int, stop: int, overlap: float, durations: Floats) -> Run:
    strokes = slice(start + 1, stop)
    chords = np.diff(plan.targets[start:stop])
    # Isochrony: a long stroke is mostly made faster, and takes only a little longer.
    lasting = (np.abs(chords) + 0.2) ** 0.25 * durations[strokes]
    medians = np.cumsum(lasting) - lasting / 2
    spreads = overlap * lasting * (1 + 0.25 * plan.haste[strokes])
    delays = spreads / LOG_SPREAD  # exp(mu), the time from the command to half way
    times = np.arange(medians[0] - 2 * spreads[0], medians[-1] + 3 * spreads[-1], 1 / _SAMPLES_PER_STROKE)
    since_command = np.maximum(times[:, None] - (medians - delays), 1e-9)
    shares = np.interp(np.log(since_command / delays) / LOG_SPREAD, _DEVIATES, _NORMAL_CDF, 0, 1)

    # Only two or three strokes are under way at once; the rest add all of their chord or none.
    moments, under_way = np.nonzero((shares > 0) & (shares < 1))
    moved = np.where(shares == 1, chords, 0)
    moved[moments, under_way] = arcs(chords[under_way], plan.bends_deg[strokes][under_way], shares[moments, under_way])
    return Run(plan.targets[start] + moved.sum(axis=1), start + shares.sum(axis=1))
