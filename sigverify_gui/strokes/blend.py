"""Rebuilding a point from its matches. A writer's own stroke lies among their variations; an imitation does not."""

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices
from sigverify_gui.base.kernels import kernel


def grams(gaps: Floats) -> Floats:
    """From (points, references, values) differences, return their (points, references, references) inner products."""
    return np.asarray(gaps @ gaps.transpose(0, 2, 1))


@kernel
def gather_gaps(gaps: Floats, reference: int, known: Floats, matches: Indices, questioned: Floats) -> None:
    """Fill one reference's part of (points, references, values) with each match less its questioned point."""
    for point in range(len(matches)):
        gap, match, own = gaps[point, reference], known[matches[point]], questioned[point]
        for index in range(len(gap)):
            gap[index] = match[index] - own[index]


@kernel
def blend_weights(gram: Floats, ridge: float) -> Floats:
    """Return each point's weights that sum to 1 and leave the least residual. The ridge is a share of the mean gap."""
    points, count, _ = gram.shape
    # Cholesky's method, with the points as the inner loop so that it vectorises.
    lower = gram.transpose(1, 2, 0).copy()
    weights, extra = np.ones((count, points), np.float32), np.full(points, 1e-5, np.float32)
    for i in range(count):
        for point in range(points):
            extra[point] += np.float32(ridge / count) * lower[i, i, point]
    for i in range(count):
        for j in range(i + 1):
            entry = lower[i, j]
            for k in range(j):
                _subtract_product(entry, lower[i, k], lower[j, k])
            pivot = lower[j, j]
            if j < i:
                for point in range(points):
                    entry[point] /= pivot[point]
                _subtract_product(weights[i], entry, weights[j])
            else:
                for point in range(points):
                    entry[point] = np.sqrt(entry[point] + extra[point])
        weights[i] /= lower[i, i]
    for i in range(count - 1, -1, -1):
        for j in range(i + 1, count):
            _subtract_product(weights[i], lower[j, i], weights[j])
        weights[i] /= lower[i, i]
    return np.ascontiguousarray((weights / weights.sum(0)).T)


@kernel
def _subtract_product(total: Floats, first: Floats, second: Floats) -> None:
    for index in range(len(total)):
        total[index] -= first[index] * second[index]


@kernel
def residuals(gram: Floats, weights: Floats) -> Floats:
    """Return each point's squared distance from its blend."""
    found = np.empty(len(gram), np.float32)
    for point in range(len(gram)):
        total = np.float32(0)
        for i in range(gram.shape[1]):
            for j in range(gram.shape[1]):
                total += weights[point, i] * weights[point, j] * gram[point, i, j]
        found[point] = np.maximum(total, 0)
    return found
