"""The majority vote and efficiency-cautious selection (Panton 2011, sections 8.2.2 and 8.3.3)."""

from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Floats, Mask, Record
from sigverify_gui.fusion.roc import roc
from sigverify_gui.fusion.thresholds import Calibration, ThresholdMap, fit_map, g_r, on_one_scale


def majority(scores: Floats) -> Floats:
    """Return, along the last axis, the highest threshold at which at least half of the voters accept.

    That is the ceil(n/2)-th highest of the n scores that are not NaN; NaN where nobody votes.
    """
    falling = -np.sort(-scores, axis=-1)
    voters = np.count_nonzero(~np.isnan(scores), axis=-1, keepdims=True)
    return np.take_along_axis(falling, np.maximum(voters - 1, 0) // 2, axis=-1)[..., 0]


def aucs(scores: Floats, genuine: Mask, weights: Floats | None = None) -> Floats:
    """Return each column's area under the ROC curve. One that abstains on a whole class gets a half."""
    voted = ~np.isnan(scores)
    usable = np.asarray(voted[genuine].any(0) & voted[~genuine].any(0))
    return np.array(
        [roc(column, genuine, weights).auc if ok else 0.5 for column, ok in zip(scores.T, usable, strict=True)]
    )


@dataclass(frozen=True)
class Ensemble(Record):
    """A map for every classifier, and the columns of those that vote."""

    maps: tuple[ThresholdMap, ...]
    members: tuple[int, ...]

    def calibrate(self, scores: Floats) -> Floats:
        """Return scores of shape (..., classifiers) on the common scale."""
        return on_one_scale(self.maps, scores)

    def vote(self, calibrated: Floats) -> Floats:
        return majority(calibrated[..., self.members])


def sizes(classifiers: int) -> list[int]:
    """Return the ensemble sizes that the thesis compares: the odd ones, and all the classifiers."""
    return sorted({*range(1, classifiers + 1, 2), classifiers})


def fit_ensemble(
    scores: Floats,
    genuine: Mask,
    weights: Floats | None = None,
    size: int | None = None,
    calibration: Calibration = g_r,
) -> Ensemble:
    """Calibrate every column, and let the best by area under the curve vote.

    Without a `size`, take the one with the lowest equal error rate on these trials (section 10.2).
    """
    ranking = np.argsort(-aucs(scores, genuine, weights), kind="stable")
    maps = tuple(fit_map(column, genuine, weights, calibration) for column in scores.T)
    if size is None:
        ranked = Ensemble(maps, ()).calibrate(scores)[:, ranking]
        size = min(sizes(len(maps)), key=lambda n: roc(majority(ranked[:, :n]), genuine, weights).eer)
    return Ensemble(maps, tuple(sorted(ranking[:size].tolist())))
