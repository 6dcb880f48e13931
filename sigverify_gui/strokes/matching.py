"""Finding each questioned point in a reference. Positions here are in radii."""

from collections.abc import Sequence

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices
from sigverify_gui.base.deterministic_matmul import product, squared_length
from sigverify_gui.base.kernels import kernel, summing_kernel

Stacked = tuple[Indices, Floats, Floats]
"""Several signatures end to end: where each starts, the points, and a row of values for each point."""

COARSE_PULL = 0.4
TRUST_SCALE = 0.2
AFFINE_ROUNDS = 3
AFFINE_RIDGE = 0.02
OUTLIER_SCALE = 0.12
WARP_SIGMA = 0.25
WARP_DAMPING = 0.05
FINE_REACH = 0.18
FINE_PULL = 1.0
_FAINTEST = -40.0  # as an exponent; products of anything less would be subnormal, and slow


def stacked(points: Sequence[Floats], values: Sequence[Floats]) -> Stacked:
    return np.cumsum([0, *map(len, points)]), np.concatenate(points), np.concatenate(values)


@kernel
def _paired(rows: Floats, columns: Floats, targets: Floats, costs: Floats) -> tuple[Indices, float]:
    """Return each point's cheapest target, and the mean cost of those pairs. `costs` is (targets, points)."""
    count = len(rows)
    least = np.empty(count, np.float32)
    nearest = np.zeros(count, np.int32)
    least[:] = np.inf
    for target in range(len(targets)):
        row = targets[target, 0]
        column = targets[target, 1]
        cost = costs[target]
        for point in range(count):
            down, right = rows[point] - row, columns[point] - column
            total = cost[point] + np.float32(COARSE_PULL) * (down * down + right * right)
            nearest[point] = np.int32(target) if total < least[point] else nearest[point]
            least[point] = total if total < least[point] else least[point]
    mean_cost = 0.0
    for point in range(count):
        mean_cost += least[point] / count
    return nearest, mean_cost


@kernel
def fit_affine(points: Floats, targets: Floats, costs: Floats) -> tuple[Floats, Floats, Floats, float]:
    """Pair each point with its cheapest target, and fit the offsets by a robust affine map.

    `costs` is (targets, points). Returns the (3, 2) map from (row, column, 1) to the offset, each point's offset beyond
    that, its weight, and the mean cost of the pairs. Fitting offsets makes the ridge pull towards no change.
    """
    count = len(points)
    rows, columns = _coordinates(points)
    nearest, mean_cost = _paired(rows, columns, targets, costs)
    offsets = np.empty((count, 2))
    beyond = np.empty((count, 2))
    trust = np.empty(count)
    weights = np.empty(count)
    affine = np.empty((3, 2))
    for point in range(count):
        trust[point] = weights[point] = np.exp(-costs[nearest[point], point] / TRUST_SCALE) + 1e-12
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
    rows = np.empty(len(points), np.float32)
    columns = np.empty(len(points), np.float32)
    for point in range(len(points)):
        rows[point], columns[point] = points[point, 0], points[point, 1]
    return rows, columns


@kernel
def _plane(rows: Floats, columns: Floats, values: Floats, weights: Floats) -> tuple[float, float, float]:
    """Return the two slopes and the height of the plane through some values, by weighted ridge regression."""
    total = y = x = v = yy = yx = xx = yv = xv = 0.0
    for point in range(len(rows)):
        weight = weights[point]
        row = rows[point]
        column = columns[point]
        value = values[point]
        total = total + weight
        y = y + weight * row
        x = x + weight * column
        v = v + weight * value
        yy = yy + weight * row * row
        yx = yx + weight * row * column
        xx = xx + weight * column * column
        yv, xv = yv + weight * row * value, xv + weight * column * value
    y, x, v = y / total, x / total, v / total
    yy = yy / total - y * y + AFFINE_RIDGE
    yx = yx / total - y * x
    xx = xx / total - x * x + AFFINE_RIDGE
    yv, xv = yv / total - y * v, xv / total - x * v
    down = (xx * yv - yx * xv) / (yy * xx - yx * yx)
    right = (yy * xv - yx * yv) / (yy * xx - yx * yx)
    return down, right, v - y * down - x * right


@kernel
def closeness(points: Floats) -> Floats:
    """Return (points, points) Gaussian weights: how much each point's offset counts in the warp at every other."""
    near = np.empty((len(points), len(points)), np.float32)
    for point in range(len(points)):
        for other in range(point + 1):
            apart = (points[point, 0] - points[other, 0]) ** 2 + (points[point, 1] - points[other, 1]) ** 2
            exponent = -apart / (2 * WARP_SIGMA**2)
            near[point, other] = near[other, point] = np.exp(exponent) if exponent > _FAINTEST else 0
    return near


@kernel
def warped(points: Floats, near: Floats, affine: Floats, beyond: Floats, weights: Floats) -> Floats:
    """Return where the points fall on a reference: the affine map, then a smooth warp through what it left."""
    pulls = np.zeros((4, len(points)), np.float32)  # three rows are used, but `product` is quickest from four up
    damping = 0.0
    for point, weight in enumerate(weights):
        pulls[0, point] = weight * beyond[point, 0]
        pulls[1, point] = weight * beyond[point, 1]
        pulls[2, point] = weight
        damping += WARP_DAMPING * weight / len(points)
    sums = product(pulls, near)
    places = np.empty((len(points), 2), np.float32)
    for point in range(len(points)):
        for axis in range(2):
            fitted = points[point, 0] * affine[0, axis] + points[point, 1] * affine[1, axis] + affine[2, axis]
            places[point, axis] = points[point, axis] + fitted + sums[axis, point] / (sums[2, point] + damping)
    return places


@summing_kernel
def _squared_distance(values: Floats, row: int, others: Floats, other_row: int) -> float:
    total = 0.0
    for index in range(values.shape[1]):
        gap = np.float64(values[np.uint64(row), index] - others[np.uint64(other_row), index])
        total += gap * gap
    return total


@kernel
def best_nearby(places: Floats, values: Floats, targets: Floats, target_values: Floats) -> Indices:
    """Return, for each place, the index of the most similar target among those that are nearly the nearest."""
    rows, columns = _coordinates(targets)
    apart = np.empty(len(targets), np.float32)
    chosen = np.zeros(len(places), np.int64)
    within = np.zeros(-(-len(targets) // 8) * 8, np.uint8)
    candidates = np.empty(len(targets) + 8, np.int64)
    as_integers, eights = apart.view(np.int32), within.view(np.uint64)
    for point in range(len(places)):
        row, column = places[point, 0], places[point, 1]
        for target in range(len(apart)):
            apart[target] = (rows[target] - row) ** 2 + (columns[target] - column) ** 2
        closest = np.int32(2**31 - 1)
        for target in range(len(apart)):  # floats that are not negative order as integers, whose minimum vectorises
            closest = min(closest, as_integers[target])
        limit = np.int32(closest).view(np.float32) + np.float32(FINE_REACH**2)
        count = 0
        least = np.inf
        for target in range(len(apart)):
            within[target] = apart[target] <= limit
        for eight in range(len(eights)):
            if eights[eight]:
                for step in range(8):
                    candidates[np.uint64(count)] = 8 * eight + step
                    count += within[np.uint64(8 * eight + step)]
        for index in range(count):
            target = candidates[index]
            cost = FINE_PULL * apart[np.uint64(target)] + _squared_distance(values, point, target_values, target)
            chosen[point] = target if cost < least else chosen[point]
            least = min(cost, least)
    return chosen


@kernel
def _as_columns(coarse: Floats) -> Floats:
    """Return the matrix that an outline's `as_rows` multiplies to give the squared distances to some descriptors."""
    count, values = coarse.shape
    columns = np.empty((values + 2, count), np.float32)
    for point in range(count):
        for value in range(values):
            columns[value, point] = -2 * coarse[point, value]
        columns[values, point] = 1
        columns[values + 1, point] = squared_length(coarse[point])
    return columns


@kernel
def fit_each(points: Floats, coarse: Floats, outlines: Stacked) -> tuple[Floats, Floats]:
    """Return the affine map to each outline, as four slopes and two offsets, and the cost of each fit."""
    columns = _as_columns(coarse)
    starts, targets, rows = outlines
    maps = np.empty((len(starts) - 1, 6))
    costs = np.empty(len(maps))
    for signature in range(len(maps)):
        first = starts[signature]
        end = starts[signature + 1]
        affine, _, _, cost = fit_affine(points, targets[first:end], product(rows[first:end], columns))
        for term in range(6):
            maps[signature, term] = affine[term // 2, term % 2]
        costs[signature] = cost
    return maps, costs


@kernel
def cost_of_each(points: Floats, coarse: Floats, outlines: Stacked) -> Floats:
    """Return the costs that `fit_each` does, without the time that its maps take."""
    columns = _as_columns(coarse)
    down, across = _coordinates(points)
    starts, targets, rows = outlines
    costs = np.empty(len(starts) - 1)
    for signature in range(len(costs)):
        first = starts[signature]
        end = starts[signature + 1]
        costs[signature] = _paired(down, across, targets[first:end], product(rows[first:end], columns))[1]
    return costs


@kernel
def match(
    points: Floats, coarse: Floats, fine: Floats, outlines: Stacked, details: Stacked, chosen: Indices
) -> Indices:
    """Return each point's match in each chosen signature, as (points, chosen) rows of the details."""
    near = closeness(points)
    columns = _as_columns(coarse)
    matches = np.empty((len(points), len(chosen)), np.int64)
    rough_starts, rough_targets, rows = outlines
    starts, targets, values = details
    for index, signature in enumerate(chosen):
        first = rough_starts[signature]
        end = rough_starts[signature + 1]
        affine, beyond, weights, _ = fit_affine(points, rough_targets[first:end], product(rows[first:end], columns))
        first = starts[signature]
        end = starts[signature + 1]
        found = best_nearby(warped(points, near, affine, beyond, weights), fine, targets[first:end], values[first:end])
        for point in range(len(points)):
            matches[point, index] = first + found[point]
    return matches
