"""Rebuilding a questioned point as a weighted sum (a blend) of its matches in the references.

A writer's own stroke lies among their variations, so it leaves a small residual. An imitation does not.
"""

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices
from sigverify_gui.base.deterministic_matmul import squared_length
from sigverify_gui.base.kernels import kernel


def grams(gaps: Floats) -> Floats:
    """From (points, references, values) differences, return their (points, references, references) inner products."""
    return np.asarray(gaps @ gaps.transpose(0, 2, 1))


@kernel
def gather_gaps(known: Floats, matches: Indices, questioned: Floats) -> tuple[Floats, Floats]:
    """Return (points, references, values), each match less its questioned point, and those gaps' squared lengths."""
    gaps = np.empty((*matches.shape, known.shape[1]), np.float32)
    squares = np.empty(matches.shape)
    for point in range(len(matches)):
        for reference in range(matches.shape[1]):
            gap = gaps[point, reference]
            match = known[matches[point, reference]]
            own = questioned[point]
            for index in range(len(gap)):
                gap[index] = match[index] - own[index]
            squares[point, reference] = squared_length(gap)
    return gaps, squares


def blend_weights(gram: Floats, ridge: float) -> Floats:
    """Return (points, references) weights that sum to 1 for each point and leave the least residual.

    `gram` is from `grams`. The ridge is a share of the mean squared gap.
    """
    lower = gram.transpose(1, 2, 0).copy()
    weights = np.ones(gram.shape[1::-1], np.float32)
    _solve(lower, np.asarray(1e-5 + ridge / len(lower) * lower.trace()), weights)
    return np.ascontiguousarray((weights / weights.sum(0)).T)


@kernel
def _solve(lower: Floats, extra: Floats, weights: Floats) -> None:
    """Solve in place by Cholesky's method, with `extra` on the diagonal. The points are the last axis, to vectorise."""
    count, points = weights.shape
    for i in range(count):
        for j in range(i + 1):
            entry = lower[i, j]
            for k in range(j):
                _subtract_product(entry, lower[i, k], lower[j, k])
            if j < i:
                _divide(entry, lower[j, j])
                _subtract_product(weights[i], entry, weights[j])
            else:
                for point in range(points):
                    entry[point] = np.sqrt(entry[point] + extra[point])
        _divide(weights[i], lower[i, i])
    for i in range(count - 1, -1, -1):
        for j in range(i + 1, count):
            _subtract_product(weights[i], lower[j, i], weights[j])
        _divide(weights[i], lower[i, i])


@kernel
def _divide(values: Floats, divisors: Floats) -> None:
    for index in range(len(values)):
        values[index] /= divisors[index]


@kernel
def _subtract_product(total: Floats, first: Floats, second: Floats) -> None:
    for index in range(len(total)):
        total[index] -= first[index] * second[index]


def residuals(gaps: Floats, weights: Floats) -> Floats:
    """Return each point's squared distance from its blend."""
    left = (weights[:, None] @ gaps)[:, 0]
    return np.asarray(np.vecdot(left, left), float)
