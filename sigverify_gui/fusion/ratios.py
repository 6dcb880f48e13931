"""Likelihood ratios: measuring them, and bounding them by what the data can support. All are in base 10."""

from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Floats, Mask, Record
from sigverify_gui.fusion.hull import upper_hull
from sigverify_gui.fusion.logistic import fit_logistic
from sigverify_gui.fusion.rates import Labels
from sigverify_gui.fusion.roc import roc

LN10 = float(np.log(10))
WIDEST_BOUND, BOUND_STEP = 3.0, 0.01  # the verbal scale ends at 1,000


def cross_entropy(log10_lr: Floats, genuine: Mask, prior: Floats | float, weights: Floats | None = None) -> Floats:
    """Return the empirical cross-entropy in bits at each log10 prior odds (Ramos and Gonzalez-Rodriguez 2013)."""
    odds = np.atleast_1d(prior)[:, None]
    mass = np.ones(len(genuine)) if weights is None else weights
    losses = [
        np.average(np.logaddexp(0, sign * LN10 * (log10_lr[side] + odds)), axis=1, weights=mass[side])
        for side, sign in ((genuine, -1), (~genuine, 1))
    ]
    chance = 1 / (1 + 10.0 ** -odds[:, 0])
    return np.asarray((chance * losses[0] + (1 - chance) * losses[1]) / np.log(2))


def cllr(log10_lr: Floats, genuine: Mask, weights: Floats | None = None) -> float:
    """Return the log-likelihood-ratio cost: 0 is perfect, and 1 is no better than always saying 1."""
    return float(cross_entropy(log10_lr, genuine, 0.0, weights)[0])


def pav(scores: Floats, genuine: Mask) -> Floats:
    """Return the best log10 ratios that keep the scores' order, which may be infinite.

    Pooling adjacent violators gives each score the slope of its edge of the ROC curve's convex hull.
    """
    curve = roc(scores, genuine)
    corners = np.sort(upper_hull(curve.forgeries_accepted, 1 - curve.genuine_rejected))
    with np.errstate(divide="ignore"):
        rises = np.diff(curve.genuine_rejected[corners])
        runs = np.abs(np.diff(curve.forgeries_accepted[corners]))
        slopes = np.log10(rises) - np.log10(runs)
    return np.asarray(slopes[np.searchsorted(curve.thresholds[corners[:-1]], scores, side="right") - 1])


def cllr_min(log10_lr: Floats, genuine: Mask) -> float:
    """Return the part of Cllr that no recalibration could remove."""
    return cllr(pav(log10_lr, genuine), genuine)


def misleading(log10_lr: Floats, genuine: Mask, beyond: float) -> tuple[float, float]:
    """Return the shares of genuine signatures, and of forgeries, whose ratio is past 10^beyond the wrong way."""
    return float(np.mean(log10_lr[genuine] < -beyond)), float(np.mean(log10_lr[~genuine] > beyond))


def elub(log10_lr: Floats, labels: Labels) -> tuple[float, float]:
    """Return the empirical lower and upper bounds of Vergeer et al. (2016).

    Between them, deciding by the ratio costs no more than ignoring it, even with one more misleading signature on
    each side. A signature counts once, however many draws used it, and unequal weights count for fewer signatures.
    """
    thresholds = np.arange(np.floor(log10_lr.min() / BOUND_STEP), np.ceil(log10_lr.max() / BOUND_STEP) + 1) * BOUND_STEP
    forgeries, genuine = roc(log10_lr, labels.genuine, labels.weights).at(np.nextafter(thresholds, np.inf))
    errors = []
    for rate, side in ((genuine, labels.genuine), (forgeries, ~labels.genuine)):
        each = np.bincount(labels.signature[side], labels.weights[side])
        count = each.sum() ** 2 / np.square(each).sum()
        errors.append((rate * count + 1) / (count + 1))
    harmful = thresholds[errors[0] + 10**thresholds * errors[1] > np.minimum(1, 10**thresholds)]
    low = np.max(harmful[harmful <= 0] + BOUND_STEP, initial=log10_lr.min())
    high = np.min(harmful[harmful >= 0] - BOUND_STEP, initial=log10_lr.max())
    return float(np.clip(low, -WIDEST_BOUND, 0)), float(np.clip(high, 0, WIDEST_BOUND))


@dataclass(frozen=True)
class RatioMap(Record):
    """From a score to a bounded log10 likelihood ratio."""

    slope: float
    constant: float
    low: float
    high: float

    def __call__(self, scores: Floats | float) -> Floats:
        return np.asarray(np.clip(self.slope * scores + self.constant, self.low, self.high))


def fit_ratio(scores: Floats, labels: Labels) -> RatioMap:
    """Calibrate and bound scores. Pass only scores from writers that the scoring was not fitted on.

    No ratio is stated beyond the bounds, so the line is fitted again with the scores held at them. A few wild scores
    would otherwise flatten it everywhere.
    """
    first = _bounded_line(scores, scores, labels)
    if first.slope <= 0 or first.low == first.high:
        return first
    return _bounded_line((first(scores) - first.constant) / first.slope, scores, labels)


def _bounded_line(fitted_on: Floats, scores: Floats, labels: Labels) -> RatioMap:
    line = fit_logistic(fitted_on[:, None], labels.genuine, labels.weights, ridge=1e-4)
    slope = float(line.weights[0]) / LN10
    constant = line.constant / LN10
    return RatioMap(slope, constant, *elub(slope * scores + constant, labels))
