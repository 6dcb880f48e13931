"""The first stage of an identification: a whole signature as one short vector, compared with every writer at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Floats, Record
from sigverify_gui.base.kernels import summing_kernel
from sigverify_gui.imaging.tracing.line import Samples, turn_matrix
from sigverify_gui.strokes.histograms import angle_votes

ROWS = 4
COLUMNS = 8
DIRECTIONS = 8
REACH = 1.6  # from the centre to the outer cells, in standard deviations of the line
CELL_SIGMA = 0.55  # in cells
DIRECTION_SIGMA = 0.65  # in bins
USUAL_SPREAD = 30.0, 74.0  # down and across, in the units of a trace
TURN_STEP_DEG = 6
RIDGE = 0.05
FLOOR = 0.005


def sketch(samples: Samples, turn_deg: float) -> Floats:
    """Return the global descriptor: how much of the turned line runs each way in each cell of a grid.

    It is a unit vector of ROWS * COLUMNS * DIRECTIONS values.
    The grid follows the signature's proportions only half way, since they vary but still tell writers apart.
    """
    turn = turn_matrix(turn_deg)
    lengths = samples.lengths[::2].copy()
    votes = angle_votes(np.arctan2(*(turn @ samples.steps[::2].T)) / np.pi, lengths, DIRECTIONS, DIRECTION_SIGMA)
    return _pooled(turn @ samples.points[::2].T, lengths, votes)


@summing_kernel
def _pooled(places: Floats, lengths: Floats, votes: Floats) -> Floats:
    """Pool each point's votes in the cells round it. `places` is (2, points). Return the roots, as a unit vector."""
    down = _cell_weights(places[0], lengths, ROWS, USUAL_SPREAD[0])
    across = _cell_weights(places[1], lengths, COLUMNS, USUAL_SPREAD[1])
    sums = np.zeros((ROWS * COLUMNS, DIRECTIONS))
    for point in range(len(lengths)):
        for cell in range(ROWS * COLUMNS):
            weight = down[point, cell // COLUMNS] * across[point, cell % COLUMNS]
            for direction in range(DIRECTIONS):
                sums[cell, direction] += weight * votes[point, direction]
    total = sums.sum()
    roots = np.empty(sums.size, np.float32)
    for index, value in enumerate(sums.flat):
        roots[index] = np.sqrt(value / total)
    return roots


@summing_kernel
def _cell_weights(places: Floats, lengths: Floats, cells: int, usual_spread: float) -> Floats:
    """Return (points, cells) Gaussian weights along one axis."""
    squares = 0.0
    for point in range(len(places)):
        squares += lengths[point] * places[point] ** 2
    unit = np.sqrt(max(np.sqrt(squares / lengths.sum()), 1.0) * usual_spread)
    step = 2 * REACH / (cells - 1)
    weights = np.empty((len(places), cells))
    for point in range(len(places)):
        place = (places[point] / unit + REACH) / step
        for cell in range(cells):
            weights[point, cell] = np.exp(-0.5 * ((place - cell) / CELL_SIGMA) ** 2)
    return weights


def at_every_turn(samples: Samples, step_deg: int = TURN_STEP_DEG) -> Floats:
    """Return (turns, values) sketches round the whole circle. Half a turn only reverses the order of the cells."""
    half = np.array([sketch(samples, turn) for turn in range(0, 180, step_deg)])
    return np.vstack([half, half.reshape(len(half), -1, DIRECTIONS)[:, ::-1].reshape(half.shape)])


@dataclass(frozen=True)
class SketchIndex(Record):
    """Every writer's mean sketch, and the ways in which their references vary round it."""

    means: Floats  # (writers, values)
    variations: Floats  # (writers, most references, values), whitened, and zero beyond a writer's own

    def likeness(self, turned: Floats) -> Floats:
        """Return a (writers,) score for (turns, values) sketches.

        It is minus the log of the squared residual from each writer's best blend of references, at the best turn.
        """
        writers, most, values = self.variations.shape
        along = (self.variations.reshape(-1, values) @ turned.T).reshape(writers, most, -1)
        along -= self.variations @ self.means[:, :, None]
        apart = 1 + np.square(self.means).sum(1, keepdims=True) - 2 * self.means @ turned.T
        return np.asarray(-np.log((apart - np.square(along).sum(1)).min(1).clip(0) + FLOOR), float)


def index_sketches(writers: Sequence[Floats]) -> SketchIndex:
    """Index each writer's (references, values) sketches."""
    means = np.array([sketches.mean(0) for sketches in writers])
    variations = np.zeros((len(writers), max(map(len, writers)), means.shape[1]), np.float32)
    for own, sketches, mean in zip(variations, writers, means, strict=True):
        gaps = sketches - mean
        own[: len(gaps)] = np.linalg.solve(np.linalg.cholesky(gaps @ gaps.T + RIDGE * np.eye(len(gaps))), gaps)
    return SketchIndex(means, variations)
