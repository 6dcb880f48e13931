"""Describing the shape of the writing round each point, from fine detail to the whole signature.

Each histogram is reduced to its few lowest-frequency coefficients (waves). These do as well as principal components or
a trained map, and nothing in them is fitted, so no corpus can have leaked into them.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Record
from sigverify_gui.base.cached import cached_property
from sigverify_gui.base.deterministic_matmul import product
from sigverify_gui.base.kernels import kernel
from sigverify_gui.imaging.tracing.line import turn_matrix
from sigverify_gui.strokes.histograms import angle_votes, cell_histograms
from sigverify_gui.strokes.matching import Stacked, stacked
from sigverify_gui.strokes.trace import RADIUS, Trace
from sigverify_gui.strokes.warp import Warp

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

    @cached_property
    def as_rows(self) -> Floats:
        """Each descriptor, its squared length and a 1. A table of squared distances is then one matrix product."""
        squares = np.asarray(np.vecdot(self.coarse, self.coarse, dtype=float), np.float32)
        return np.column_stack([self.coarse, squares, np.ones_like(squares)])


def stacked_outlines(outlines: Sequence[Outline]) -> Stacked:
    return stacked([rough.points for rough in outlines], [rough.as_rows for rough in outlines])


@dataclass(frozen=True)
class Description(Record):
    """The descriptors of some points of a trace. Each array has one row for each point."""

    outline: Outline
    fine: Floats  # for matching
    shape: Floats  # for the blend
    ink: Floats
    bend: Floats  # the root of how sharply the line bends there


@kernel
def _moved(points: Floats, matrix: Floats, down: float, right: float) -> Floats:
    moved = np.empty((len(points), 2))
    for index in range(len(points)):
        moved[index, 0] = matrix[0, 0] * points[index, 0] + matrix[0, 1] * points[index, 1] + down
        moved[index, 1] = matrix[1, 0] * points[index, 0] + matrix[1, 1] * points[index, 1] + right
    return moved


@kernel
def _direction_votes(steps: Floats) -> Floats:
    half_turns = np.empty(len(steps))
    lengths = np.empty(len(steps))
    for index in range(len(steps)):
        half_turns[index] = np.arctan2(steps[index, 0], steps[index, 1]) / np.pi
        lengths[index] = np.sqrt(steps[index, 0] ** 2 + steps[index, 1] ** 2)
    return angle_votes(half_turns, lengths, 12, 0.65)


@kernel
def coarse_at(points: Floats, steps: Floats, at: Floats, matrix: Floats, offset: Floats) -> tuple[Floats, Floats]:
    """Return the two arrays of an `Outline` at some places on a line, after a warp's matrix and offset."""
    down = RADIUS * offset[0]
    right = RADIUS * offset[1]
    points = _moved(points, matrix, down, right)
    at = _moved(at, matrix, down, right)
    votes = _direction_votes(_moved(steps, matrix, 0.0, 0.0))
    places = np.empty((len(at), 2), np.float32)
    coarse = np.empty((len(at), len(COARSE_CELLS) * COARSE_WAVES), np.float32)
    for number, cell in enumerate(COARSE_CELLS):
        waves = product(cell_histograms(points, votes, at, cell, 4), _COARSE_WAVES)
        for index in range(len(at)):
            places[index, 0] = at[index, 0] / RADIUS
            places[index, 1] = at[index, 1] / RADIUS
            for wave in range(COARSE_WAVES):
                coarse[index, number * COARSE_WAVES + wave] = np.float32(COARSE_GAIN) * waves[index, wave]
    return places, coarse


def outline(trace: Trace, warp: Warp, samples: Indices) -> Outline:
    """Return the coarse descriptors of some of a trace's samples, after a warp."""
    points = trace.samples.points
    return Outline(*coarse_at(points.copy(), trace.samples.steps.copy(), points[samples], *warp))


def describe(trace: Trace, rotation_deg: float, samples: Indices | slice) -> Description:
    """Describe some of a trace's samples, after turning it anticlockwise."""
    turn = turn_matrix(rotation_deg)
    points, bends = trace.samples.points @ turn.T, trace.bends @ turn.T
    at = points[samples]
    votes = _direction_votes(trace.samples.steps @ turn.T)
    directions = {cell: product(cell_histograms(points, votes, at, cell, 4), _DIRECTION_WAVES) for cell in CELLS}
    bend = np.sqrt(np.hypot(*bends.T))
    strength = (bend + 1e-4) * trace.samples.lengths
    bend_votes = angle_votes(np.arctan2(*bends.T) / (2 * np.pi), strength, 8, 0.7)
    bending = cell_histograms(points, bend_votes, at, BEND_CELL, 3)
    lifts = angle_votes(np.arctan2(*turn @ trace.outward.T) / (2 * np.pi), np.full(len(trace.ends), END_VOTE), 8, 0.7)
    faint = np.repeat((2 * LINE_VOTE * trace.samples.lengths[::2, None]).astype(np.float32), 8, axis=1)
    ends = cell_histograms(np.vstack([trace.ends @ turn.T, points[::2]]), np.vstack([lifts, faint]), at, END_CELL, 3)
    coarse = np.hstack([directions[cell][:, :COARSE_WAVES] for cell in COARSE_CELLS])
    rough = Outline((at / RADIUS).astype(np.float32), COARSE_GAIN * coarse)
    shape = [DIRECTION_GAIN * directions[cell][:, :count] for cell, count in CELLS.items()]
    shape += [
        BEND_GAIN * product(bending, _BEND_WAVES),
        END_GAIN * product(ends, _END_WAVES),
        PLACE_GAIN * rough.points,
    ]
    fine = np.hstack([directions[cell][:, :FINE_WAVES] for cell in FINE_CELLS]) / len(FINE_CELLS) ** 0.5
    return Description(rough, fine, np.hstack(shape), trace.ink[samples], bend[samples])
