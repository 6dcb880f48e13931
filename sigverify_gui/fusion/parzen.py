"""Parzen densities in one or two dimensions, with the bandwidth of highest leave-one-out likelihood."""

from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Floats, Record

CELLS = {1: 256, 2: 96}
BANDWIDTHS_CELLS = 1.25 ** np.arange(15)
FLOOR = 0.5  # samples spread over the whole range, so that no score is ever impossible


@dataclass(frozen=True)
class Density(Record):
    """A log density on a grid, for points of shape (n, dimensions). Beyond the grid it stays at its edge."""

    low: Floats
    cell: Floats
    log_values: Floats
    bandwidth: Floats

    def __call__(self, points: Floats) -> Floats:
        from scipy.ndimage import map_coordinates

        at = ((points - self.low) / self.cell - 0.5).T
        return np.asarray(map_coordinates(self.log_values, at, order=1, mode="nearest"))


def fit_density(points: Floats, low: Floats, high: Floats) -> Density:
    """Estimate the density of (n, 1) or (n, 2) points that lie between two corners, with a Gaussian kernel.

    The points are counted on a grid first, so the cost does not grow with the square of their number.
    """
    dimensions = points.shape[1]
    cells = CELLS[points.shape[1]]
    margin = 0.1 * np.where(high > low, high - low, np.abs(low) + 1)
    low, high = low - margin, high + margin
    counts = np.histogramdd(points, cells, list(zip(low, high, strict=True)))[0]
    gaps = np.arange(cells)
    floor = FLOOR / counts.size

    def smoothed(width: float) -> tuple[float, Floats, float]:
        bell = (np.exp(-0.5 * (gaps / width) ** 2) / (width * np.sqrt(2 * np.pi)))[np.abs(gaps[:, None] - gaps)]
        total = bell @ counts if dimensions == 1 else bell @ counts @ bell
        others = (total - bell[0, 0] ** dimensions)[counts > 0].clip(0)
        return float(counts[counts > 0] @ np.log(others + floor)), total, width

    _, total, width = max(map(smoothed, BANDWIDTHS_CELLS), key=lambda fit: fit[0])
    cell = (high - low) / cells
    return Density(low, cell, np.log((total + floor) / (len(points) + FLOOR) / cell.prod()), width * cell)
