"""The path of the pen, as polylines. It has no width and no darkness, so neither can reach a score."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Record
from sigverify_gui.base.cached import cached_property
from sigverify_gui.base.kernels import kernel

STRAY_SHARES = 0.015, 0.3  # of the line: more than a dot, and less than a first name
_DIRECTIONS = np.array([wave(np.arange(8) * np.pi / 8) for wave in (np.cos, np.sin)])


@dataclass(frozen=True)
class Samples(Record):
    """Points spread evenly along a centre line. Each stands for a short piece of it."""

    points: Floats  # (n, 2), row and column
    steps: Floats  # (n, 2), the piece as a vector along the stroke
    lengths: Floats  # (n,)
    starts: Indices  # (strokes + 1,)

    @cached_property
    def centre(self) -> Floats:
        """The line's centre of gravity."""
        return np.asarray(self.lengths @ self.points / self.lengths.sum())

    @cached_property
    def radius(self) -> float:
        """The line's root-mean-square distance from its centre."""
        return float(np.sqrt((self.lengths @ np.square(self.points - self.centre)).sum() / self.lengths.sum()))


@dataclass(frozen=True)
class CentreLine(Record):
    """Stroke k runs through `points[starts[k]:starts[k + 1]]`, from an end or a crossing to the next."""

    points: Floats  # (n, 2), row and column
    starts: Indices  # (strokes + 1,)

    def strokes(self) -> list[Floats]:
        return [self.points[start:end] for start, end in pairwise(self.starts)]

    def moved(self, matrix: Floats, offset: Floats) -> "CentreLine":
        """Return the line with each point p at `matrix @ p + offset`."""
        return CentreLine(self.points @ matrix.T + offset, self.starts)

    def smoothed(self, sigma: float) -> "CentreLine":
        """Return the line smoothed along each stroke; `sigma` counts points. Ends stay where they are."""
        return CentreLine(smooth_along(self.points, self.starts, sigma), self.starts)

    def sampled(self, spacing: float) -> Samples:
        """Cut each stroke into equal pieces no longer than `spacing`, and return their middles."""
        return Samples(*_sample(self.points, self.starts, spacing))

    @cached_property
    def stray_gap(self) -> float:
        """The widest clear band that parts a lesser piece of the line from the rest, as a share of its extent."""
        along = np.sort(self.sampled(8.0).points @ _DIRECTIONS, axis=0)
        ranks = np.arange(1, len(along)) / len(along)
        lesser = np.minimum(ranks, 1 - ranks)
        bands = np.diff(along, axis=0)[(lesser > STRAY_SHARES[0]) & (lesser < STRAY_SHARES[1])]
        return float(bands.max(initial=0) / np.ptp(along, axis=0).max())


def turn_matrix(degrees: float) -> Floats:
    """Return the matrix that turns (row, column) points anticlockwise as seen."""
    cos = math.cos(math.radians(degrees))
    sin = math.sin(math.radians(degrees))
    return np.array([[cos, -sin], [sin, cos]])


def principal_variances(covariance: Floats) -> tuple[float, float]:
    """Return the least and the greatest variance of some points in any direction, from their (2, 2) covariance."""
    (down, shared), (_, across) = covariance.tolist()
    middle, half_gap = (down + across) / 2, math.hypot((down - across) / 2, shared)
    return middle - half_gap, middle + half_gap


def elongation(covariance: Floats) -> float:
    """Return the log of some points' spread along their length over that across it, from a covariance in radii."""
    across, along = principal_variances(covariance)
    return math.log((along + 1e-4) / (across + 1e-4)) / 2


@kernel
def free_ends(points: Floats, starts: Indices) -> tuple[Floats, Floats]:
    """Return the ends that no other stroke shares, and the way in which the line runs out at each."""
    first = starts[:-1]
    last = starts[1:] - 1
    ends = points[np.concatenate((first, last))]
    inside = points[np.concatenate((np.minimum(first + 5, last), np.maximum(last - 5, first)))]
    free = np.ones(len(ends), np.bool_)
    for end in range(len(ends)):
        for other in range(end):
            if ends[end, 0] == ends[other, 0] and ends[end, 1] == ends[other, 1]:
                free[end] = free[other] = False
    return ends[free], (ends - inside)[free]


@kernel
def smooth_along(values: Floats, starts: Indices, sigma: float) -> Floats:
    """Smooth (points, columns) values along each stroke, by a Gaussian whose `sigma` counts points.

    The window narrows towards a stroke's ends, so their values do not change.
    """
    reach = int(3 * sigma + 0.5)
    weights, smooth = np.empty(reach + 1), np.empty(values.shape)
    for gap in range(reach + 1):
        weights[gap] = np.exp(-0.5 * (gap / sigma) ** 2)
    for stroke in range(len(starts) - 1):
        first = starts[stroke]
        last = starts[stroke + 1] - 1
        for column in range(values.shape[1]):
            for at in range(first, last + 1):
                value = values[at, column]
                total = 1.0
                for gap in range(1, min(reach, at - first, last - at) + 1):
                    value += weights[gap] * (values[at - gap, column] + values[at + gap, column])
                    total += 2 * weights[gap]
                smooth[at, column] = value / total
    return smooth


@kernel
def _sample(points: Floats, starts: Indices, spacing: float) -> tuple[Floats, Floats, Floats, Indices]:
    along = np.zeros(len(points))
    firsts = np.zeros(len(starts), np.int64)
    for stroke in range(len(starts) - 1):
        for at in range(starts[stroke] + 1, starts[stroke + 1]):
            down = points[at, 0] - points[at - 1, 0]
            right = points[at, 1] - points[at - 1, 1]
            along[at] = along[at - 1] + np.sqrt(down * down + right * right)
        firsts[stroke + 1] = firsts[stroke] + int(np.ceil(along[starts[stroke + 1] - 1] / spacing))
    middles = np.empty((firsts[-1], 2))
    steps = np.empty((firsts[-1], 2))
    lengths = np.empty(firsts[-1])
    for stroke in range(len(starts) - 1):
        at = starts[stroke] + 1
        count = firsts[stroke + 1] - firsts[stroke]
        for piece in range(count):
            length = along[starts[stroke + 1] - 1] / count
            while along[at] < (piece + 0.5) * length:
                at += 1
            edge = along[at] - along[at - 1]
            out = firsts[stroke] + piece
            back = along[at] - (piece + 0.5) * length
            for axis in range(2):
                direction = (points[at, axis] - points[at - 1, axis]) / edge
                middles[out, axis] = points[at, axis] - back * direction
                steps[out, axis] = length * direction
            lengths[out] = length
    return middles, steps, lengths, firsts
