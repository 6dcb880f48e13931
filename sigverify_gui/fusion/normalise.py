"""Putting scores on a common scale: for each writer (Panton 2011, section 7.3), or for each classifier."""

from collections.abc import Callable
from functools import partial

import numpy as np

from sigverify_gui.base.arrays import Floats, Mask
from sigverify_gui.fusion.ratios import pav
from sigverify_gui.fusion.roc import roc
from sigverify_gui.fusion.thresholds import BOUND, Calibration, ThresholdMap, fit_map, g_fpr, g_r
from sigverify_gui.fusion.training import Entry, Training, Transform, abstain, by_column, varies

_TIE_BREAK = 1e-9


def _z(samples: Floats) -> Transform:
    if not varies(samples):
        return abstain
    mean = samples.mean()
    deviation = samples.std(ddof=1)
    return lambda scores: (scores - mean) / deviation


def _rising(knots: Floats, values: Floats) -> Transform:
    """Return the map through the knots on the scale of `ThresholdMap`, so that scores past them never tie."""
    if not varies(knots):
        return abstain
    slope = _TIE_BREAK * np.arange(len(knots))
    return ThresholdMap(knots + slope, values + slope)


def _share_below(samples: Floats) -> Transform:
    """Return the samples' distribution function, joined by straight lines, on the scale from -45 to 45."""
    knots, counts = np.unique(samples, return_counts=True)
    return _rising(knots, 90 * (np.cumsum(counts) - counts / 2) / len(samples) - 45)


def _ratio(scores: Floats, genuine: Mask) -> Transform:
    if genuine.all() or not genuine.any():
        return abstain
    curve = roc(scores, genuine)
    values = g_r(curve.forgeries_accepted, curve.genuine_rejected)
    return _rising(curve.thresholds[:-1], (values[:-1] + values[1:]) / 2)


def _convex_hull(scores: Floats, genuine: Mask) -> Transform:
    """Map each score to the slope of the hull's edge that holds it, as an angle: equal angles are equal trade-offs."""
    if genuine.all() or not genuine.any():
        return abstain
    knots, first = np.unique(scores, return_index=True)
    return _rising(knots, np.degrees(np.arctan(10 ** pav(scores, genuine)[first])) - 45)


def _from_class(fit: Callable[[Floats], Transform], wanted: bool) -> Callable[[Training], Transform]:
    return by_column(lambda scores, genuine: fit(scores[genuine == wanted]))


WRITER_NORMALISATIONS = {
    "z-p": Entry(_from_class(_z, True)),
    "tpr": Entry(_from_class(_share_below, True)),
    "z-n": Entry(_from_class(_z, False), needs_forgeries=True),
    "fpr": Entry(_from_class(_share_below, False), needs_forgeries=True),
    "r": Entry(by_column(_ratio), needs_forgeries=True),
    "ch": Entry(by_column(_convex_hull), needs_forgeries=True),
}
"""Fit these on one writer's scores."""


def _linear(scores: Floats, _: Mask) -> Transform:
    low = scores.min()
    span = np.ptp(scores)
    return lambda new: np.clip((new - low) / span, 0, 1)


def _histogram(scores: Floats, _: Mask) -> Transform:
    rising = np.sort(scores)

    def rank(new: Floats) -> Floats:
        below = np.searchsorted(rising, new) + np.searchsorted(rising, new, side="right")
        return np.where(np.isnan(new), np.nan, below / (2 * len(rising)))

    return rank


def _calibrated(calibration: Calibration, training: Training) -> Transform:
    maps = [
        fit_map(column, training.genuine, calibration=calibration) if varies(column) else abstain
        for column in training.scores.T
    ]

    def transform(scores: Floats) -> Floats:
        calibrated = np.column_stack([mapping(column) for mapping, column in zip(maps, scores.T, strict=True)])
        return calibrated / (2 * BOUND) + 0.5

    return transform


NORMALISATIONS = {
    "linear": Entry(by_column(_linear)),
    "z": Entry(by_column(lambda scores, _: _z(scores))),
    "histogram": Entry(by_column(_histogram)),
    "g-r": Entry(partial(_calibrated, g_r)),
    "g-fpr": Entry(partial(_calibrated, g_fpr)),
}
"""Fit these on many writers' scores. All but `z` give scores from 0 to 1."""
