"""Describing the shape of the writing round each point, from fine detail to the whole signature.

Each histogram is reduced to its few lowest-frequency coefficients (waves). These do as well as principal components or
a trained map, and nothing in them is fitted, so no corpus can have leaked into them.
"""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Record
from sigverify_gui.base.cached import cached_property
from sigverify_gui.base.deterministic_matmul import product
from sigverify_gui.imaging.tracing.line import turn_matrix
from sigverify_gui.strokes.histograms import angle_votes, cell_histograms
from sigverify_gui.strokes.trace import RADIUS, Trace

CELLS = {2.5: 24, 5.0: 40, 10.0: 48, 20.0: 48, 40.0: 32}  # each cell's size, and how many of its waves are kept
COARSE_CELLS = (10.0, 20.0)
COARSE_WAVES = 16
COARSE_GAIN = 0.8
FINE_CELLS = (5.0, 10.0, 20.0)
FINE_WAVES = 32
DIRECTION_GAIN = 0.5
BEND_GAIN = 0.6
END_GAIN = 0.3
PLACE_GAIN = 0.5
BEND_CELL = 9.0
END_CELL = 12.0
END_VOTE = 10.0
LINE_VOTE = 0.025  # the line itself votes faintly, so that "no end near here" is a histogram too


def _waves(side: int, bins: int, count: int) -> Floats:
    """Return the smoothest orthonormal products of cosines across the cells and harmonics round the bins."""
    cosines = np.cos(np.pi * np.outer(np.arange(side), np.arange(side) + 0.5) / side)
    angles = 2 * np.pi * np.arange(bins) / bins
    harmonics = [(0, np.ones(bins))] + [(k, wave(k * angles)) for k in range(1, bins // 2) for wave in (np.cos, np.sin)]
    terms = sorted(
        itertools.product(range(side), range(side), harmonics),
        key=lambda term: term[0] ** 2 + term[1] ** 2 + 0.6 * term[2][0] ** 2,
    )
    columns = np.array([np.einsum("i,j,k->ijk", cosines[u], cosines[v], h).ravel() for u, v, (_, h) in terms[:count]]).T
    return np.ascontiguousarray(columns / np.linalg.norm(columns, axis=0), np.float32)


_DIRECTION_WAVES = _waves(4, 12, max(CELLS.values()))
_BEND_WAVES = _waves(3, 8, 40)
_END_WAVES = _waves(3, 8, 24)
_COARSE_WAVES = _DIRECTION_WAVES[:, :COARSE_WAVES].copy()


@dataclass(frozen=True)
class Outline(Record):
    """Some points with their coarse descriptors, which are enough to align two signatures roughly."""

    points: Floats  # in radii
    coarse: Floats

    # With its squares and ones appended, a table of squared distances is a single matrix product.
    @cached_property
    def as_rows(self) -> Floats:
        return np.column_stack([self.coarse, self._squares, np.ones_like(self._squares)])

    @cached_property
    def as_columns(self) -> Floats:
        return np.ascontiguousarray(np.vstack([-2 * self.coarse.T, np.ones_like(self._squares), self._squares]))

    @cached_property
    def _squares(self) -> Floats:
        return np.asarray(np.vecdot(self.coarse, self.coarse, dtype=float), np.float32)


@dataclass(frozen=True)
class Description(Record):
    """The descriptors of some points of a trace. Each array has one row for each point."""

    outline: Outline
    fine: Floats  # for matching
    shape: Floats  # for the blend
    ink: Floats
    bend: Floats  # the root of how sharply the line bends there


def _directions(trace: Trace, turn: Floats, at: Floats, cells: tuple[float, ...], waves: Floats) -> dict[float, Floats]:
    samples = trace.samples
    points = samples.points @ turn.T
    headings = trace.headings + math.atan2(turn[0, 1], turn[1, 1]) / np.pi
    votes = angle_votes(headings, samples.lengths.copy(), 12, 0.65)
    return {cell: product(cell_histograms(points, votes, at, cell, 4), waves) for cell in cells}


def _outline(at: Floats, directions: dict[float, Floats]) -> Outline:
    coarse = np.hstack([directions[cell][:, :COARSE_WAVES] for cell in COARSE_CELLS])
    return Outline((at / RADIUS).astype(np.float32), COARSE_GAIN * coarse)


def outline(trace: Trace, rotation_deg: float, samples: Indices) -> Outline:
    """Return the coarse descriptors of some of a trace's samples, after turning it anticlockwise."""
    turn = turn_matrix(rotation_deg)
    at = trace.samples.points[samples] @ turn.T
    return _outline(at, _directions(trace, turn, at, COARSE_CELLS, _COARSE_WAVES))


def describe(trace: Trace, rotation_deg: float, samples: Indices | slice) -> Description:
    """Describe some of a trace's samples, after turning it anticlockwise."""
    turn = turn_matrix(rotation_deg)
    points, bends = trace.samples.points @ turn.T, trace.bends @ turn.T
    at = points[samples]
    directions = _directions(trace, turn, at, tuple(CELLS), _DIRECTION_WAVES)
    bend = np.sqrt(np.hypot(*bends.T))
    strength = (bend + 1e-4) * trace.samples.lengths
    bend_votes = angle_votes(np.arctan2(*bends.T) / (2 * np.pi), strength, 8, 0.7)
    bending = cell_histograms(points, bend_votes, at, BEND_CELL, 3)
    lifts = angle_votes(np.arctan2(*turn @ trace.outward.T) / (2 * np.pi), np.full(len(trace.ends), END_VOTE), 8, 0.7)
    faint = np.repeat((2 * LINE_VOTE * trace.samples.lengths[::2, None]).astype(np.float32), 8, axis=1)
    ends = cell_histograms(np.vstack([trace.ends @ turn.T, points[::2]]), np.vstack([lifts, faint]), at, END_CELL, 3)
    rough = _outline(at, directions)
    shape = [DIRECTION_GAIN * directions[cell][:, :count] for cell, count in CELLS.items()]
    shape += [
        BEND_GAIN * product(bending, _BEND_WAVES),
        END_GAIN * product(ends, _END_WAVES),
        PLACE_GAIN * rough.points,
    ]
    fine = np.hstack([directions[cell][:, :FINE_WAVES] for cell in FINE_CELLS]) / len(FINE_CELLS) ** 0.5
    return Description(rough, fine, np.hstack(shape), trace.ink[samples], bend[samples])
