"""The one interface of every normalisation and fusion rule: fit on a `Training`, and return a function of scores."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Floats, Mask, Record
from sigverify_gui.base.errors import SigverifyError

Transform = Callable[[Floats], Floats]
"""From (trials, classifiers) scores to the same shape for a normalisation, or to (trials,) for a rule."""


@dataclass(frozen=True)
class Training(Record):
    """Scores of shape (trials, classifiers), and which trials are genuine."""

    scores: Floats
    genuine: Mask

    def __post_init__(self) -> None:
        if not set(np.ravel(self.genuine).tolist()) <= {False, True}:
            raise SigverifyError("Each label must be true for genuine or false for forged, or 1 or 0.")
        object.__setattr__(self, "scores", np.asarray(self.scores, float))
        object.__setattr__(self, "genuine", np.asarray(self.genuine, bool))
        if self.scores.ndim != 2 or self.genuine.shape != self.scores.shape[:1] or not self.scores.size:
            raise SigverifyError("Give a table of (trials, classifiers) scores, and one label for each trial.")
        super().__post_init__()

    @property
    def balanced(self) -> Floats:
        """Weights that sum to a half in each class."""
        return np.asarray(0.5 / np.bincount(self.genuine)[self.genuine.astype(int)])

    def filler(self) -> Transform:
        """Return a function that makes scores finite, for rules that can take nothing else.

        An abstention becomes the point midway between the classes, and an infinity the furthest score seen.
        """
        finite = np.ma.masked_invalid(self.scores)
        middle = (finite[self.genuine].mean(0) + finite[~self.genuine].mean(0)) / 2
        neutral, low, high = (np.ma.filled(values, 0) for values in (middle, finite.min(0), finite.max(0)))

        def fill(scores: Floats) -> Floats:
            bounded = np.where(np.isinf(scores), np.clip(scores, low, high), scores)
            return np.where(np.isnan(scores), neutral, bounded)

        return fill


@dataclass(frozen=True)
class Entry:
    """A row of a table of methods."""

    fit: Callable[[Training], Transform]
    needs_forgeries: bool = False  # the writer's own, so it is for experiments only
    needs_unit_scores: bool = False  # between 0 and 1
    orders_only: bool = False  # it thresholds each classifier, so no normalisation can change its result


def by_column(fit_one: Callable[[Floats, Mask], Transform]) -> Callable[[Training], Transform]:
    """Fit each classifier apart, on the trials where it gave a score. If those never differ, it abstains."""

    def fit(training: Training) -> Transform:
        maps = []
        for column in training.scores.T:
            finite = np.isfinite(column)
            maps.append(fit_one(column[finite], training.genuine[finite]) if varies(column) else abstain)
        return lambda scores: np.column_stack(
            [transform(column) for transform, column in zip(maps, scores.T, strict=True)]
        )

    return fit


def varies(scores: Floats) -> bool:
    """Say whether the finite scores differ at all."""
    finite = scores[np.isfinite(scores)]
    return bool(len(finite) and np.ptp(finite))


def abstain(scores: Floats) -> Floats:
    return np.full(len(scores), np.nan)
