"""Combinations for identification, from the second half of Govindaraju's slides on classifier combination.

A combination's complexity class says what its function sees. Low: one function of a candidate's own scores.
Medium I: such a function for each writer. Medium II: one function that also sees the other candidates' scores.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Record
from sigverify_gui.fusion.attempts import Attempts, best_of_rest
from sigverify_gui.fusion.logistic import Linear, fit_logistic
from sigverify_gui.fusion.parzen import fit_density

Combine = Callable[[Floats, Indices], Floats]
"""From (attempts, candidates, matchers) scores and the candidates' writers to (attempts, candidates) scores."""

RIVALS = 8  # weights are fitted against each attempt's strongest impostors, since the others never come first
RIVAL_QUANTILES = 0.5, 0.9
PRIOR_SCORES = 3.0  # a writer's own mean and spread start from the pooled ones, which count as this many scores
IMPOSTOR_ROUNDS = 8
EPOCHS = 5
STEP_WIDTH = 1.0


def _alone(scores: Floats) -> Floats:
    return scores[..., None]


def _with_second_best(scores: Floats) -> Floats:
    """Pair each score with the best of the rest. A lone candidate is its own rival."""
    rest = best_of_rest(scores)
    return np.stack([scores, np.where(np.isinf(rest), scores, rest)], axis=-1)


def _log_density(points: Floats, everything: Floats) -> Callable[[Floats], Floats]:
    """Fit the product of the matchers' Parzen densities to (..., matchers, dimensions) points."""
    points, everything = (array.reshape(-1, *array.shape[-2:]) for array in (points, everything))
    densities = list(map(fit_density, points.swapaxes(0, 1), everything.min(0), everything.max(0)))

    def log_density(at: Floats) -> Floats:
        columns = at.reshape(-1, *at.shape[-2:]).swapaxes(0, 1)
        logs = [density(column) for density, column in zip(densities, columns, strict=True)]
        return np.sum(logs, 0).reshape(at.shape[:-2])  # type: ignore[no-any-return]

    return log_density


def _ratio(attempts: Attempts, view: Callable[[Floats], Floats]) -> Combine:
    points = view(attempts.scores)
    genuine = _log_density(points[:, 0], points)
    impostor = _log_density(points[:, 1:], points)
    return lambda scores, _: genuine(view(scores)) - impostor(view(scores))


def likelihood_ratio(attempts: Attempts) -> Combine:
    return _ratio(attempts, _alone)


def ratio_with_model(attempts: Attempts) -> Combine:
    return _ratio(attempts, _with_second_best)


def density_with_model(attempts: Attempts) -> Combine:
    points = _with_second_best(attempts.scores)
    genuine = _log_density(points[:, 0], points)
    return lambda scores, _: genuine(_with_second_best(scores))


def best_impostor_ratio(attempts: Attempts) -> Combine:
    """Start from the plain ratio. Each round adds every attempt's best impostor under the ratio so far, and refits."""
    points = _alone(attempts.scores)
    rows = np.arange(len(attempts.scores))
    genuine = _log_density(points[:, 0], points)
    impostor = _log_density(points[:, 1:], points)
    best = []
    for _ in range(IMPOSTOR_ROUNDS):
        best.append(points[rows, 1 + (genuine(points[:, 1:]) - impostor(points[:, 1:])).argmax(1)])
        impostor = _log_density(np.array(best), points)
    return lambda scores, _: genuine(_alone(scores)) - impostor(_alone(scores))


def _weights(attempts: Attempts, genuine: Floats, impostors: Floats) -> Linear:
    """Fit weights, none negative, to the features of the attempts' true writers and of their impostors."""
    strength = (attempts.scores[:, 1:] / (attempts.scores.std((0, 1)) + 1e-12)).sum(-1)
    strongest = np.take_along_axis(impostors, np.argsort(-strength, kind="stable")[:, :RIVALS, None], axis=1)
    features = np.vstack([genuine, *strongest])
    return fit_logistic(features, np.arange(len(features)) < len(genuine), np.ones(len(features)))


def weighted_sum(attempts: Attempts) -> Combine:
    weigh = _weights(attempts, attempts.scores[:, 0], attempts.scores[:, 1:])
    return lambda scores, _: weigh(scores)


def weighted_sum_with_model(attempts: Attempts) -> Combine:
    def features(scores: Floats) -> Floats:
        return (_with_second_best(scores) * (1, -1)).reshape(*scores.shape[:-1], -1)

    known = features(attempts.scores)
    weigh = _weights(attempts, known[:, 0], known[:, 1:])
    return lambda scores, _: weigh(features(scores))


@dataclass(frozen=True)
class BoundedSum(Record):
    """The weighted sum with the identification model, with the best rival's score clipped to its usual range.

    Without the lower bound, a gallery of one or two writers would have no real rival, and any stranger would stand out
    in it. Without the upper bound, a writer who is enrolled twice would be their own rival.
    """

    weigh: Linear  # the scores, and then minus the best of the rest
    low: Floats
    high: Floats

    def __call__(self, scores: Floats, writers: Indices | None = None) -> Floats:
        return self.weigh(_bounded(scores, self.low, self.high))


def _bounded(scores: Floats, low: Floats, high: Floats) -> Floats:
    return np.concatenate([scores, -best_of_rest(scores).clip(low, high)], axis=-1)


def bounded_sum(attempts: Attempts) -> BoundedSum:
    """Fit a `BoundedSum`.

    The impostors' features are computed without the true writer, as they are for a stranger's signature, since that is
    when an impostor could be named.
    """
    low, high = np.quantile(attempts.scores[:, 1:].max(1), RIVAL_QUANTILES, axis=0)
    genuine = _bounded(attempts.scores, low, high)[:, 0]
    impostors = _bounded(attempts.scores[:, 1:], low, high)
    return BoundedSum(_weights(attempts, genuine, impostors), low, high)


def per_writer(attempts: Attempts) -> Combine:
    """Give each writer a normal density of genuine scores and one of impostors', with one spread; take the ratio."""
    known, owner = np.unique(attempts.writers, return_inverse=True)

    def shrunk(values: Floats, owners: Indices) -> Floats:
        """Return each known writer's mean, and last the pooled one, which any other writer gets."""
        totals = np.tile(PRIOR_SCORES * values.mean(0), (len(known) + 1, 1))
        np.add.at(totals, owners, values)
        return np.asarray(totals / (np.bincount(owners, minlength=len(totals)) + PRIOR_SCORES)[:, None])

    sides = attempts.genuine, ~attempts.genuine
    genuine, impostor = (shrunk(attempts.scores[side], owner[side]) for side in sides)
    squares = np.square(attempts.scores - np.where(attempts.genuine[..., None], genuine[owner], impostor[owner]))
    variance = shrunk(np.vstack(list(squares)), owner.ravel()) + 1e-12
    slopes = (genuine - impostor).clip(0) / variance
    middles = (genuine + impostor) / 2

    def combine(scores: Floats, writers: Indices) -> Floats:
        own = np.where(np.isin(writers, known), np.searchsorted(known, writers), -1)
        return np.asarray((slopes[own] * (scores - middles[own])).sum(-1))

    return combine


def z_sum(scores: Floats, writers: Indices | None = None) -> Floats:
    """Add the matchers' scores, each normalised over the attempt's own candidates (Grother 2004)."""
    gaps = scores - scores.mean(-2, keepdims=True)
    spread = np.sqrt(np.square(gaps).sum(-2, keepdims=True) / max(scores.shape[-2] - 1, 1))
    return np.asarray((gaps / np.where(np.ptp(scores, axis=-2, keepdims=True) > 0, spread, np.inf)).sum(-1))


def logistic_sum(attempts: Attempts, epochs: int = EPOCHS) -> Combine:
    """Start from the sum of scores between 0 and 1. Wherever an impostor wins, average in a step that parts the two.

    The step lies along the matcher that most prefers the true writer, so the function never falls as a score rises.
    """
    low = attempts.scores.min((0, 1))
    span = np.ptp(attempts.scores, axis=(0, 1)) + 1e-12
    unit = (attempts.scores - low) / span
    total = unit.sum(-1)
    steps = list[tuple[int, float, float]]()

    def step(scores: Floats, matcher: int, a: float, b: float) -> Floats:
        return np.asarray(0.5 + 0.5 * np.tanh((scores[..., matcher] - (a + b) / 2) / (2 * STEP_WIDTH * (a - b))))

    for row in list(range(len(unit))) * epochs:
        rival = 1 + total[row, 1:].argmax()
        matcher = int((unit[row, 0] - unit[row, rival]).argmax())
        a, b = unit[row, [0, rival], matcher].tolist()
        if total[row, rival] >= total[row, 0] and a > b:
            steps.append((matcher, a, b))
            total += step(unit, *steps[-1])

    def combine(scores: Floats, _: Indices) -> Floats:
        scaled = (scores - low) / span
        return np.asarray(sum((step(scaled, *fitted) for fitted in steps), scaled.sum(-1)) / (len(steps) + 1))

    return combine


@dataclass(frozen=True)
class Combination:
    fit: Callable[[Attempts], Combine]
    complexity: Literal["Low", "Medium I", "Medium II"]

    @property
    def needs_the_writer(self) -> bool:
        """Whether it learns from further signatures of the very writers that it ranks, which a gallery lacks."""
        return self.complexity == "Medium I"


DEFAULT_COMBINATION = "bounded sum + model"
COMBINATIONS = {
    "likelihood ratio": Combination(likelihood_ratio, "Low"),
    "weighted sum": Combination(weighted_sum, "Low"),
    "best-impostor ratio": Combination(best_impostor_ratio, "Low"),
    "sum of logistics": Combination(logistic_sum, "Low"),
    "per-writer functions": Combination(per_writer, "Medium I"),
    "z-normalisation": Combination(lambda _: z_sum, "Medium II"),
    "density + model": Combination(density_with_model, "Medium II"),
    "likelihood ratio + model": Combination(ratio_with_model, "Medium II"),
    "weighted sum + model": Combination(weighted_sum_with_model, "Medium II"),
    DEFAULT_COMBINATION: Combination(bounded_sum, "Medium II"),
}
