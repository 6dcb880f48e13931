"""Selecting an ensemble by an operating criterion, and how well the choice holds up (Panton 2011, 8.4.2 and 9.5)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from sigverify_gui.base.arrays import Floats
from sigverify_gui.fusion.ensembles import Candidates


@dataclass(frozen=True)
class RocCriterion:
    """At most `value` of false accepts, at least `value` of true accepts, or equal errors."""

    kind: Literal["fpr", "tpr", "eer"]
    value: float = 0.0

    def __str__(self) -> str:
        return {"fpr": f"FPR ≤ {self.value:g}", "tpr": f"TPR ≥ {self.value:g}", "eer": "EER"}[self.kind]

    def select(self, candidates: Candidates) -> int:
        """Return the best candidate that meets the criterion, or else the one that comes nearest to it."""
        false, true = candidates.false_accepts, candidates.true_accepts
        if self.kind == "eer":
            return int(np.lexsort((false - true, np.maximum(false, 1 - true)))[0])
        excess, cost = (false - self.value, -true) if self.kind == "fpr" else (self.value - true, false)
        return int(np.lexsort((cost, np.where(excess > 1e-12, excess, 0)))[0])

    def axes(self, points: Floats) -> tuple[Floats, Floats]:
        """Return (n, 2) false and true accepts along the operational axis and along the performance axis.

        For equal errors these are the signed distance from the line of equal errors, and the mean of the two errors.
        """
        false, true = points.T
        if self.kind == "eer":
            return (false + true - 1) / np.sqrt(2), (false + 1 - true) / 2
        return (false, true) if self.kind == "fpr" else (true, false)

    def best(self, performances: Floats) -> int:
        return int(performances.argmax() if self.kind == "fpr" else performances.argmin())


@dataclass(frozen=True)
class Stability:
    """Section 9.5.2. A stability is one over a variance, so it is None where nothing varied."""

    operational_mean: float
    operational_stability: float | None  # OS
    operational_predictability: float  # OP: the mean less the criterion
    fitted_performance: float  # on the optimisation writers
    performance_mean: float  # on the evaluation writers
    performance_stability: float | None  # PS
    performance_predictability: float  # PP: the generalisation error


def deviation(values: Floats) -> Floats:
    """Return the sample deviation over iterations, along the first axis; zero for a single one."""
    return np.asarray(values.std(0, ddof=int(len(values) > 1)))


def stability(criterion: RocCriterion, fitted: Floats, tested: Floats) -> Stability:
    """Summarise each iteration's (false, true) accepts on its optimisation and on its evaluation writers."""
    operational, performance = criterion.axes(tested)
    expected = float(criterion.axes(fitted)[1].mean())
    operational_stability, performance_stability = (
        1 / spread**2 if (spread := float(deviation(values))) > 1e-9 else None for values in (operational, performance)
    )
    operational_mean = float(operational.mean())
    performance_mean = float(performance.mean())
    return Stability(
        operational_mean=operational_mean,
        operational_stability=operational_stability,
        operational_predictability=operational_mean - criterion.value,
        fitted_performance=expected,
        performance_mean=performance_mean,
        performance_stability=performance_stability,
        performance_predictability=performance_mean - expected,
    )
