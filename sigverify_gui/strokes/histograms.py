"""Histograms of direction in a grid of cells round each point. Lengths are in the units of `Trace`."""

import numpy as np

from sigverify_gui.base.arrays import Floats
from sigverify_gui.base.kernels import kernel, summing_kernel

CELL_SIGMA = 0.45  # of a cell
_REACH = 6  # grid nodes, which are half a cell apart, that one vote is spread over
_BELL = np.exp(-0.5 * ((np.arange(_REACH * 32 + 1) / 32 - _REACH // 2) / (2 * CELL_SIGMA)) ** 2).astype(np.float32)


@kernel
def angle_votes(turns: Floats, weights: Floats, bins: int, sigma: float) -> Floats:
    """Spread each weight over circular bins by a Gaussian whose sigma counts bins. One turn is all the bins."""
    votes, shrink = np.empty((len(turns), bins), np.float32), np.exp(-1 / sigma**2)
    for index in range(len(turns)):
        first = int(np.ceil((turns[index] - 0.5) * bins))
        gap, one = first - turns[index] * bins, first % bins
        # From one bin to the next a Gaussian changes by a ratio, which itself changes by a constant one.
        vote, ratio = weights[index] * np.exp(-0.5 * (gap / sigma) ** 2), np.exp(-(gap + 0.5) / sigma**2)
        for _ in range(bins):
            votes[index, one] = vote
            vote, ratio, one = vote * ratio, ratio * shrink, one + 1 if one + 1 < bins else 0
    return votes


@kernel
def _bounds(sources: Floats, at: Floats) -> tuple[float, float, float, float]:
    top, left, bottom, right = np.inf, np.inf, -np.inf, -np.inf
    for points in (sources, at):
        for index in range(len(points)):
            row, column = points[index, 0], points[index, 1]
            top, left, bottom, right = min(top, row), min(left, column), max(bottom, row), max(right, column)
    return top, left, bottom, right


@summing_kernel
def _total(values: Floats) -> float:
    total = 1e-9
    for index in range(len(values)):
        total += values[index]
    return total


@kernel
def cell_histograms(sources: Floats, votes: Floats, at: Floats, cell: float, side: int) -> Floats:
    """Pool votes in side x side Gaussian cells round each point of `at`; sum them to 1, and take square roots.

    The votes are spread once on a grid of half cells, which each point then reads bilinearly.
    """
    step, bins, border = cell / 2, votes.shape[1], side + _REACH // 2
    top, left, bottom, right = _bounds(sources, at)
    margin = (border + 1e-9) * step  # the outermost point must not sit on a node, where rounding would pick its side
    top, left = top - margin, left - margin
    rows, columns = int((bottom - top) / step) + border + 1, int((right - left) / step) + border + 1
    grid = np.zeros((rows, columns * bins), np.float32)
    strip = np.empty(_REACH * bins, np.float32)
    for source in range(len(sources)):
        y, x = (sources[source, 0] - top) / step, (sources[source, 1] - left) / step
        row, column = int(y), int(x)
        down, along = 32 - int(32 * (y - row) + 0.5), 32 - int(32 * (x - column) + 0.5)
        for node in range(_REACH):
            weight = _BELL[32 * node + along]
            for one in range(bins):
                strip[np.uint64(node * bins + one)] = weight * votes[source, one]
        for node in range(_REACH):
            weight, target = _BELL[32 * node + down], grid[row - 2 + node, (column - 2) * bins :]
            for one in range(len(strip)):
                target[one] += weight * strip[one]
    pooled, mixed = np.empty((len(at), side * side * bins), np.float32), np.empty(2 * side * bins, np.float32)
    for point in range(len(at)):
        y, x = (at[point, 0] - top) / step - (side - 1), (at[point, 1] - left) / step - (side - 1)
        row, column, values = int(y), int(x), pooled[point]
        lower, later = np.float32(y - row), np.float32(x - column)
        for band in range(side):
            above, below = grid[row + 2 * band, column * bins :], grid[row + 2 * band + 1, column * bins :]
            for one in range(len(mixed)):
                mixed[one] = above[one] + lower * (below[one] - above[one])
            for across in range(side):
                first, out = np.uint64(2 * across * bins), np.uint64((band * side + across) * bins)
                for one in range(np.uint64(bins)):
                    near = mixed[first + one]
                    values[out + one] = near + later * (mixed[first + np.uint64(bins) + one] - near)
        share = np.float32(1 / _total(values))
        for one in range(len(values)):
            values[one] = np.sqrt(abs(values[one]) * share)
    return pooled
