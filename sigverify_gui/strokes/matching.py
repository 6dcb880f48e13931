"""Finding each questioned point in a reference. Positions here are in radii."""

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices
from sigverify_gui.base.deterministic_matmul import product
from sigverify_gui.base.kernels import kernel, summing_kernel

Stacked = tuple[Indices, Floats, Floats]
"""Several signatures end to end: where each starts, the points, and a row of values for each point."""

COARSE_PULL, TRUST_SCALE = 0.4, 0.2
AFFINE_ROUNDS, AFFINE_RIDGE, OUTLIER_SCALE = 3, 0.02, 0.12
WARP_SIGMA, WARP_DAMPING = 0.25, 0.05
FINE_REACH, FINE_PULL = 0.18, 1.0
_FAINTEST = -40.0  # as an exponent; products of anything less would be subnormal, and slow


@kernel
def fit_affine(points: Floats, targets: Floats, costs: Floats) -> tuple[Floats, Floats, Floats, float]:
    """Pair each point with its cheapest target, and fit the offsets by a robust affine map.

    `costs` is (targets, points). Returns the (3, 2) map from (row, column, 1) to the offset, each point's offset beyond
    that, its weight, and the mean cost of the pairs. Fitting offsets makes the ridge pull towards no change.
    """
    count = len(points)
    rows, columns = _coordinates(points)
    least, nearest = np.empty(count, np.float32), np.zeros(count, np.int32)
    least[:] = np.inf
    for target in range(len(targets)):
        row, column, cost = targets[target, 0], targets[target, 1], costs[target]
        for point in range(count):
            down, right = rows[point] - row, columns[point] - column
            total = cost[point] + np.float32(COARSE_PULL) * (down * down + right * right)
            nearest[point] = np.int32(target) if total < least[point] else nearest[point]
            least[point] = total if total < least[point] else least[point]
    offsets, beyond, trust, weights = np.empty((count, 2)), np.empty((count, 2)), np.empty(count), np.empty(count)
    mean_cost, affine = 0.0, np.empty((3, 2))
    for point in range(count):
        trust[point] = weights[point] = np.exp(-costs[nearest[point], point] / TRUST_SCALE) + 1e-12
        mean_cost += least[point] / count
        for axis in range(2):
            offsets[point, axis] = targets[nearest[point], axis] - points[point, axis]
    for _ in range(AFFINE_ROUNDS):
        for axis in range(2):
            affine[0, axis], affine[1, axis], affine[2, axis] = _plane(rows, columns, offsets[:, axis], weights)
        for point in range(count):
            for axis in range(2):
                fitted = rows[point] * affine[0, axis] + columns[point] * affine[1, axis] + affine[2, axis]
                beyond[point, axis] = offsets[point, axis] - fitted
            weights[point] = trust[point] / (1 + (beyond[point, 0] ** 2 + beyond[point, 1] ** 2) / OUTLIER_SCALE**2)
    return affine, beyond, weights, mean_cost


@kernel
def _coordinates(points: Floats) -> tuple[Floats, Floats]:
    """Return the rows and the columns apart, so that loops over them vectorise."""
    rows, columns = np.empty(len(points), np.float32), np.empty(len(points), np.float32)
    for point in range(len(points)):
        rows[point], columns[point] = points[point, 0], points[point, 1]
    return rows, columns


@kernel
def _plane(rows: Floats, columns: Floats, values: Floats, weights: Floats) -> tuple[float, float, float]:
    """Return the two slopes and the height of the plane through some values, by weighted ridge regression."""
    total = y = x = v = yy = yx = xx = yv = xv = 0.0
    for point in range(len(rows)):
        weight, row, column, value = weights[point], rows[point], columns[point], values[point]
        total, y, x, v = total + weight, y + weight * row, x + weight * column, v + weight * value
        yy, yx, xx = yy + weight * row * row, yx + weight * row * column, xx + weight * column * column
        yv, xv = yv + weight * row * value, xv + weight * column * value
    y, x, v = y / total, x / total, v / total
    yy, yx, xx = yy / total - y * y + AFFINE_RIDGE, yx / total - y * x, xx / total - x * x + AFFINE_RIDGE
    yv, xv = yv / total - y * v, xv / total - x * v
    down, right = (xx * yv - yx * xv) / (yy * xx - yx * yx), (yy * xv - yx * yv) / (yy * xx - yx * yx)
    return down, right, v - y * down - x * right


@kernel
def closeness(points: Floats) -> Floats:
    """Return how much each point's offset counts in the warp at every other."""
    near = np.empty((len(points), len(points)), np.float32)
    for one in range(len(points)):
        for other in range(one + 1):
            apart = (points[one, 0] - points[other, 0]) ** 2 + (points[one, 1] - points[other, 1]) ** 2
            exponent = -apart / (2 * WARP_SIGMA**2)
            near[one, other] = near[other, one] = np.exp(exponent) if exponent > _FAINTEST else 0
    return near


@kernel
def warped(points: Floats, near: Floats, affine: Floats, beyond: Floats, weights: Floats) -> Floats:
    """Return where the points fall on a reference: the affine map, then a smooth warp through what it left."""
    pulls, damping = np.zeros((4, len(points)), np.float32), 0.0  # a product is quickest from four rows up
    for point, weight in enumerate(weights):
        pulls[0, point], pulls[1, point], pulls[2, point] = weight * beyond[point, 0], weight * beyond[point, 1], weight
        damping += WARP_DAMPING * weight / len(points)
    sums, places = product(pulls, near), np.empty((len(points), 2), np.float32)
    for point in range(len(points)):
        for axis in range(2):
            fitted = points[point, 0] * affine[0, axis] + points[point, 1] * affine[1, axis] + affine[2, axis]
            places[point, axis] = points[point, axis] + fitted + sums[axis, point] / (sums[2, point] + damping)
    return places


@summing_kernel
def _unlikeness(values: Floats, row: int, others: Floats, other_row: int) -> float:
    total = 0.0
    for index in range(values.shape[1]):
        gap = np.float64(values[np.uint64(row), index] - others[np.uint64(other_row), index])
        total += gap * gap
    return total


@kernel
def best_nearby(places: Floats, values: Floats, targets: Floats, target_values: Floats) -> Indices:
    """Return, for each place, the target that is most like it among those that are nearly the nearest."""
    rows, columns = _coordinates(targets)
    apart, chosen = np.empty(len(targets), np.float32), np.zeros(len(places), np.int64)
    within, candidates = np.zeros(-(-len(targets) // 8) * 8, np.uint8), np.empty(len(targets) + 8, np.int64)
    as_integers, eights = apart.view(np.int32), within.view(np.uint64)
    for point in range(len(places)):
        row, column = places[point, 0], places[point, 1]
        for target in range(len(apart)):
            apart[target] = (rows[target] - row) ** 2 + (columns[target] - column) ** 2
        closest = np.int32(2**31 - 1)
        for target in range(len(apart)):  # floats that are not negative order as integers, whose minimum vectorises
            closest = min(closest, as_integers[target])
        limit, count, least = np.int32(closest).view(np.float32) + np.float32(FINE_REACH**2), 0, np.inf
        for target in range(len(apart)):
            within[target] = apart[target] <= limit
        for eight in range(len(eights)):
            if eights[eight]:
                for step in range(8):
                    candidates[np.uint64(count)] = 8 * eight + step
                    count += within[np.uint64(8 * eight + step)]
        for index in range(count):
            target = candidates[index]
            cost = FINE_PULL * apart[np.uint64(target)] + _unlikeness(values, point, target_values, target)
            least, chosen[point] = min(cost, least), target if cost < least else chosen[point]
    return chosen


@kernel
def fit_each(points: Floats, columns: Floats, outlines: Stacked) -> tuple[Floats, float]:
    """Return the affine map to each outline, as four slopes and two offsets, and the mean of the fits' costs.

    An outline's rows times the points' `columns` are the costs of pairing.
    """
    starts, targets, rows = outlines
    maps, total = np.empty((len(starts) - 1, 6)), 0.0
    for one in range(len(maps)):
        first, end = starts[one], starts[one + 1]
        affine, _, _, cost = fit_affine(points, targets[first:end], product(rows[first:end], columns))
        for term in range(6):
            maps[one, term] = affine[term // 2, term % 2]
        total += cost / len(maps)
    return maps, total


@kernel
def match(
    points: Floats, columns: Floats, fine: Floats, outlines: Stacked, details: Stacked, chosen: Indices
) -> Indices:
    """Return each point's match in each chosen signature, as (points, chosen) rows of the details."""
    near, matches = closeness(points), np.empty((len(points), len(chosen)), np.int64)
    (rough_starts, rough_targets, rows), (starts, targets, values) = outlines, details
    for index, one in enumerate(chosen):
        first, end = rough_starts[one], rough_starts[one + 1]
        affine, beyond, weights, _ = fit_affine(points, rough_targets[first:end], product(rows[first:end], columns))
        first, end = starts[one], starts[one + 1]
        found = best_nearby(warped(points, near, affine, beyond, weights), fine, targets[first:end], values[first:end])
        for point in range(len(points)):
            matches[point, index] = first + found[point]
    return matches
