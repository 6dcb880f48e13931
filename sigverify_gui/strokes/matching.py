"""Finding each questioned point in a reference. Positions here are in radii."""

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices
from sigverify_gui.base.kernels import kernel

COARSE_PULL, TRUST_SCALE = 0.4, 0.2
AFFINE_ROUNDS, AFFINE_RIDGE, OUTLIER_SCALE = 3, 0.02, 0.12
WARP_SIGMA, WARP_DAMPING = 0.25, 0.05
FINE_REACH, FINE_PULL = 0.18, 1.0


@kernel
def fit_affine(points: Floats, targets: Floats, costs: Floats) -> tuple[Floats, Floats, Floats, float]:
    """Pair each point with its cheapest target, and fit the offsets by a robust affine map.

    `costs` is (targets, points). Returns the (3, 2) map from (row, column, 1) to the offset, each point's offset beyond
    that, its weight, and the mean cost of the pairs. Fitting offsets makes the ridge pull towards no change.
    """
    count = len(points)
    rows, columns = points[:, 0].copy(), points[:, 1].copy()
    least, nearest = np.full(count, np.inf, np.float32), np.zeros(count, np.int32)
    for target in range(len(targets)):
        row, column, cost = targets[target, 0], targets[target, 1], costs[target]
        for point in range(count):
            down, right = rows[point] - row, columns[point] - column
            total = cost[point] + np.float32(COARSE_PULL) * (down * down + right * right)
            nearest[point] = np.int32(target) if total < least[point] else nearest[point]
            least[point] = total if total < least[point] else least[point]
    offsets, trust = np.empty((count, 2)), np.empty(count)
    for point in range(count):
        trust[point] = np.exp(-costs[nearest[point], point] / TRUST_SCALE) + 1e-12
        offsets[point, 0], offsets[point, 1] = (
            targets[nearest[point], 0] - rows[point],
            targets[nearest[point], 1] - columns[point],
        )
    weights, beyond, affine = trust.copy(), offsets.copy(), np.zeros((3, 2))
    for _ in range(AFFINE_ROUNDS):
        total = weights.sum()
        means = np.zeros(4)
        for point in range(count):
            for term, value in enumerate(
                (np.float64(rows[point]), np.float64(columns[point]), offsets[point, 0], offsets[point, 1])
            ):
                means[term] += weights[point] * value / total
        moments = np.zeros((2, 4))
        for point in range(count):
            row, column = rows[point] - means[0], columns[point] - means[1]
            for term, value in enumerate((row, column, offsets[point, 0], offsets[point, 1])):
                moments[0, term] += weights[point] * row * value / total
                moments[1, term] += weights[point] * column * value / total
        a, b, d = moments[0, 0] + AFFINE_RIDGE, moments[0, 1], moments[1, 1] + AFFINE_RIDGE
        for axis in range(2):
            affine[0, axis] = (d * moments[0, 2 + axis] - b * moments[1, 2 + axis]) / (a * d - b * b)
            affine[1, axis] = (a * moments[1, 2 + axis] - b * moments[0, 2 + axis]) / (a * d - b * b)
            affine[2, axis] = means[2 + axis] - means[0] * affine[0, axis] - means[1] * affine[1, axis]
        for point in range(count):
            for axis in range(2):
                fitted = rows[point] * affine[0, axis] + columns[point] * affine[1, axis] + affine[2, axis]
                beyond[point, axis] = offsets[point, axis] - fitted
            weights[point] = trust[point] / (1 + (beyond[point, 0] ** 2 + beyond[point, 1] ** 2) / OUTLIER_SCALE**2)
    return affine, beyond, weights, float(least.mean())


def closeness(points: Floats) -> Floats:
    """Return how much each point's offset counts in the warp at every other."""
    squares = np.square(points).sum(1)
    return np.asarray(np.exp((2 * points @ points.T - squares - squares[:, None]) / np.float32(2 * WARP_SIGMA**2)))


def warped(points: Floats, near: Floats, affine: Floats, beyond: Floats, weights: Floats) -> Floats:
    """Return where the points fall on a reference: the affine map, then a smooth warp through what it left."""
    sums = near @ np.column_stack([beyond * weights[:, None], weights]).astype(np.float32)
    smooth = sums[:, :2] / (sums[:, 2:] + WARP_DAMPING * weights.mean())
    return np.asarray(points + points @ affine[:2] + affine[2] + smooth, np.float32)


@kernel
def best_nearby(places: Floats, values: Floats, targets: Floats, target_values: Floats) -> Indices:
    """Return, for each place, the target that is most like it among those that are nearly the nearest."""
    rows, columns = targets[:, 0].copy(), targets[:, 1].copy()
    apart, chosen = np.empty(len(targets), np.float32), np.zeros(len(places), np.int64)
    for point in range(len(places)):
        row, column, own = places[point, 0], places[point, 1], values[point]
        for target in range(len(apart)):
            apart[target] = (rows[target] - row) ** 2 + (columns[target] - column) ** 2
        closest = np.int32(2**31 - 1)
        for bits in apart.view(np.int32):  # floats that are not negative order as integers, whose minimum vectorises
            closest = min(closest, bits)
        limit, least = np.int32(closest).view(np.float32) + np.float32(FINE_REACH**2), np.float32(np.inf)
        for target in range(len(apart)):
            if apart[target] <= limit:
                cost = np.float32(FINE_PULL) * apart[target]
                for index in range(len(own)):
                    gap = own[index] - target_values[target, index]
                    cost += gap * gap
                if cost < least:
                    least, chosen[point] = cost, target
    return chosen


@kernel
def spaced(points: Floats, spacing: float) -> Indices:
    """Keep, in order, each point that is not within `spacing` of one already kept."""
    kept, count = np.empty(len(points), np.int64), 0
    for point in range(len(points)):
        free = True
        for other in range(count - 1, -1, -1):
            if (points[point, 0] - points[kept[other], 0]) ** 2 + (
                points[point, 1] - points[kept[other], 1]
            ) ** 2 < spacing**2:
                free = False
                break
        if free:
            kept[count] = point
            count += 1
    return kept[:count]
