"""Histograms of direction in a grid of cells round each point. Lengths are in the units of `Trace`."""

import numpy as np

from sigverify_gui.base.arrays import Floats
from sigverify_gui.base.kernels import kernel, summing_kernel

CELL_SIGMA = 0.45  # of a cell
_REACH = 6  # grid nodes, which are half a cell apart, that one vote is spread over
_BELL = np.exp(-0.5 * ((np.arange(_REACH * 32 + 1) / 32 - _REACH // 2) / (2 * CELL_SIGMA)) ** 2).astype(np.float32)


@kernel
def angle_votes(turns: Floats, weights: Floats, bins: int, sigma: float) -> Floats:
    """Return (weights, bins) votes, each weight being spread over circular bins by a Gaussian.

    `turns` are angles, where 1 is once round all the bins. `sigma` is in bins.
    """
    votes = np.empty((len(turns), bins), np.float32)
    shrink = np.exp(-1 / sigma**2)
    for index in range(len(turns)):
        first = int(np.ceil((turns[index] - 0.5) * bins))
        gap = first - turns[index] * bins
        bin_index = first % bins
        # From one bin to the next a Gaussian changes by a ratio, which itself changes by a constant one.
        vote = weights[index] * np.exp(-0.5 * (gap / sigma) ** 2)
        ratio = np.exp(-(gap + 0.5) / sigma**2)
        for _ in range(bins):
            votes[index, bin_index] = vote
            vote = vote * ratio
            ratio = ratio * shrink
            bin_index = bin_index + 1 if bin_index + 1 < bins else 0
    return votes


@kernel
def _bounds(sources: Floats, at: Floats) -> tuple[float, float, float, float]:
    top = np.inf
    left = np.inf
    bottom = -np.inf
    right = -np.inf
    for points in (sources, at):
        for index in range(len(points)):
            row, column = points[index, 0], points[index, 1]
            top = min(top, row)
            left = min(left, column)
            bottom = max(bottom, row)
            right = max(right, column)
    return top, left, bottom, right


@summing_kernel
def _total(values: Floats) -> float:
    total = 1e-9
    for index in range(len(values)):
        total += values[index]
    return total


@kernel
def cell_histograms(sources: Floats, votes: Floats, at: Floats, cell: float, side: int) -> Floats:
    """Return (len(at), side * side * bins) histograms: the votes pooled in Gaussian cells round each point.

    `votes` is (sources, bins), and `cell` a cell's size. Each histogram is scaled to sum to 1, and its square root is
    taken. The votes are spread once on a grid of half cells, which each point then reads bilinearly.
    """
    step = cell / 2
    bins = votes.shape[1]
    border = side + _REACH // 2
    top, left, bottom, right = _bounds(sources, at)
    margin = (border + 1e-9) * step  # the outermost point must not sit on a node, where rounding would pick its side
    top, left = top - margin, left - margin
    rows = int((bottom - top) / step) + border + 1
    columns = int((right - left) / step) + border + 1
    grid = np.zeros((rows, columns * bins), np.float32)
    strip = np.empty(_REACH * bins, np.float32)
    for source in range(len(sources)):
        y = (sources[source, 0] - top) / step
        x = (sources[source, 1] - left) / step
        row, column = int(y), int(x)
        down = 32 - int(32 * (y - row) + 0.5)
        along = 32 - int(32 * (x - column) + 0.5)
        for node in range(_REACH):
            weight = _BELL[32 * node + along]
            for index in range(bins):
                strip[np.uint64(node * bins + index)] = weight * votes[source, index]
        for node in range(_REACH):
            weight = _BELL[32 * node + down]
            target = grid[row - 2 + node, (column - 2) * bins :]
            for index in range(len(strip)):
                target[index] += weight * strip[index]
    pooled = np.empty((len(at), side * side * bins), np.float32)
    mixed = np.empty(2 * side * bins, np.float32)
    for point in range(len(at)):
        y = (at[point, 0] - top) / step - (side - 1)
        x = (at[point, 1] - left) / step - (side - 1)
        row = int(y)
        column = int(x)
        values = pooled[point]
        row_share, column_share = np.float32(y - row), np.float32(x - column)
        for band in range(side):
            above = grid[row + 2 * band, column * bins :]
            below = grid[row + 2 * band + 1, column * bins :]
            for index in range(len(mixed)):
                mixed[index] = above[index] + row_share * (below[index] - above[index])
            for across in range(side):
                first = np.uint64(2 * across * bins)
                out = np.uint64((band * side + across) * bins)
                for index in range(np.uint64(bins)):
                    near = mixed[first + index]
                    values[out + index] = near + column_share * (mixed[first + np.uint64(bins) + index] - near)
        share = np.float32(1 / _total(values))
        for index in range(len(values)):
            values[index] = np.sqrt(abs(values[index]) * share)
    return pooled
