"""One calibrated threshold for classifiers whose scores differ in scale (Panton 2011, section 7.6)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Floats, Mask, Record
from sigverify_gui.fusion.roc import roc

KNOTS = 41
FITTED_BOUND = 45.0
BOUND = 50.0
"""Calibrated scores lie within ±`FITTED_BOUND` over the fitted range, and approach ±`BOUND` beyond it."""

Calibration = Callable[[Floats, Floats], Floats]
"""From the shares of forgeries accepted and of genuine rejected at a threshold, to its calibrated value."""


def g_r(forgeries_accepted: Floats, genuine_rejected: Floats) -> Floats:
    """Return 45 degrees less rho, where tan rho = TPR / (1 - FPR). Zero is the point of equal errors."""
    return np.asarray(45 - np.degrees(np.arctan2(1 - genuine_rejected, 1 - forgeries_accepted)))


def g_fpr(forgeries_accepted: Floats, genuine_rejected: Floats) -> Floats:
    """Return the share of forgeries accepted, laid on the same rising scale from -45 to 45."""
    return 45 - 90 * forgeries_accepted


@dataclass(frozen=True)
class ThresholdMap(Record):
    """A strictly rising map from one classifier's scores to the common scale."""

    scores: Floats
    calibrated: Floats

    def __call__(self, scores: Floats) -> Floats:
        return on_one_scale([self], np.asarray(scores)[..., None])[..., 0]

    def inverse(self, calibrated: float) -> float:
        """Return the score that maps to a calibrated value strictly inside the bounds."""
        inside = float(np.clip(calibrated, self.calibrated[0], self.calibrated[-1]))
        beyond = (calibrated - inside) / abs(np.copysign(BOUND, calibrated - inside) - calibrated)
        return float(np.interp(inside, self.calibrated, self.scores) + beyond * np.ptp(self.scores))

    def towards(self, other: "ThresholdMap", share: float) -> "ThresholdMap":
        """Return the map that lies `share` of the way to another, knot by knot.

        Away from the other, the knots all move alike, so that they cannot cross.
        """
        if share < 0:
            return ThresholdMap(self.scores + share * np.median(other.scores - self.scores), self.calibrated)
        return ThresholdMap(
            self.scores + share * (other.scores - self.scores),
            self.calibrated + share * (other.calibrated - self.calibrated),
        )


def fit_map(
    scores: Floats, genuine: Mask, weights: Floats | None = None, calibration: Calibration = g_r
) -> ThresholdMap:
    """Fit a classifier's map, with knots at evenly spaced quantiles of its scores."""
    finite = np.isfinite(scores)
    if not ((finite & genuine).any() and (finite & ~genuine).any()):  # it never voted: any rising map will do
        return ThresholdMap(np.linspace(-1, 1, KNOTS), np.linspace(-FITTED_BOUND, FITTED_BOUND, KNOTS))
    curve = roc(scores, genuine, weights)
    real = np.isfinite(curve.thresholds)
    below = (curve.genuine_rejected + 1 - curve.forgeries_accepted)[real]
    knots = np.interp(np.linspace(below[0], below[-1], KNOTS + 2)[1:-1], below, curve.thresholds[real])
    values = calibration(curve.forgeries_accepted, curve.genuine_rejected)[real]
    slope = np.linspace(-1e-6, 1e-6, KNOTS)  # parts knots that would tie
    return ThresholdMap(knots + slope, np.interp(knots, curve.thresholds[real], values) + slope)


def on_one_scale(maps: Sequence[ThresholdMap], scores: Floats) -> Floats:
    """Return scores of shape (..., classifiers) on the common scale, each by its own map."""
    low, high = np.array([(mapping.scores[0], mapping.scores[-1]) for mapping in maps]).T
    inside = np.empty(scores.shape)
    for column, mapping in enumerate(maps):
        inside[..., column] = np.interp(scores[..., column], mapping.scores, mapping.calibrated)
    beyond = np.abs(scores - np.clip(scores, low, high)) / (high - low)
    return np.asarray(inside + (np.where(scores > high, BOUND, -BOUND) - inside) * (1 - 1 / (1 + beyond)))
