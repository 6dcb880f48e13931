"""The ring-structured hidden Markov model (Panton 2011, chapter 4)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Record
from sigverify_gui.base.kernels import kernel


@dataclass(frozen=True)
class RingModel(Record):
    """States in a ring, entered anywhere, with no skips. A frame costs its distance to the state's mean."""

    means: Floats  # (states, beams)
    stay: float

    @cached_property
    def _both_ways(self) -> Floats:
        """A frame against a reversed mean is the reversed frame against the mean."""
        return np.ascontiguousarray(np.concatenate([self.means, self.means[:, ::-1]]).T)

    @cached_property
    def _squares(self) -> Floats:
        return np.asarray(np.square(self.means).sum(1))

    def costs(self, frames: Floats) -> Floats:
        """Return (2 x frames, states) distances for half a turn's frames followed by their mirror images."""
        return _distances(frames @ self._both_ways, frames, self._squares)

    def decode(self, frames: Floats) -> tuple[float, Indices]:
        """Return the dissimilarity (equation 4.3.7) and the best path, with states counted from 0."""
        return viterbi(self.costs(frames), self.stay)

    def periodic_path(self, frames: Floats) -> Indices:
        """Return the middle one of three laps, which does not depend on where the turn happens to begin."""
        costs = self.costs(frames)
        return viterbi(np.tile(costs, (3, 1)), self.stay)[1][len(costs) : 2 * len(costs)]


def equal_shares(frames: int, states: int) -> Indices:
    """Return the path that gives each state the same number of frames (equation 5.4.1, from 0)."""
    return -(-np.arange(1, frames + 1) * states // frames) - 1


def train(sequences: Sequence[Floats], states: int, stay: float, passes: int) -> RingModel:
    """Fit the means by Viterbi re-estimation, starting from equal shares."""
    untrained = RingModel(np.zeros((states, sequences[0].shape[1]), np.float32), stay)
    model = _estimate(sequences, [equal_shares(2 * len(frames), states) for frames in sequences], untrained)
    for _ in range(passes):
        model = _estimate(sequences, [model.decode(frames)[1] for frames in sequences], model)
    return model


def _estimate(sequences: Sequence[Floats], paths: Sequence[Indices], before: RingModel) -> RingModel:
    """Return the mean of each state's frames. A state that no path visits keeps its mean."""
    sums = np.zeros((2, *before.means.shape), np.float32)
    for frames, path in zip(sequences, paths, strict=True):
        _add_frames(sums, frames, path)
    counts = np.bincount(np.concatenate(paths), minlength=len(before.means))[:, None].astype(np.float32)
    means = (sums[0] + sums[1, :, ::-1]) / counts.clip(1)
    return RingModel(np.where(counts > 0, means, before.means), before.stay)


@kernel
def _add_frames(sums: Floats, frames: Floats, path: Indices) -> None:
    for time in range(len(path)):
        half, angle = divmod(time, len(frames))
        total, frame = sums[half, path[time]], frames[angle]
        for beam in range(len(frame)):
            total[beam] += frame[beam]


@kernel
def _distances(products: Floats, frames: Floats, mean_squares: Floats) -> Floats:
    states = len(mean_squares)
    costs = np.empty((2 * len(frames), states), np.float32)
    for angle in range(len(frames)):
        square, frame = np.float32(0), frames[angle]
        for beam in range(len(frame)):
            square += frame[beam] * frame[beam]
        for half in range(2):
            cost, product = costs[half * len(frames) + angle], products[angle, half * states :]
            for state in range(states):
                gap = square + mean_squares[state] - np.float32(2) * product[state]
                cost[state] = np.sqrt(gap if gap > 0 else np.float32(0))
    return costs


@kernel
def viterbi(costs: Floats, stay: float) -> tuple[float, Indices]:
    """Return the least total of frame costs and -log transition chances round a ring, and its path."""
    frames, states = costs.shape
    staying, advancing = -np.log(stay), -np.log(1 - stay)
    best = np.empty((frames, states + 1))  # column 0 repeats the last state, which closes the ring
    for state in range(states):
        best[0, state + 1] = costs[0, state] + np.log(states)
    for time in range(1, frames):
        best[time - 1, 0] = best[time - 1, states]
        behind, here, now, cost = best[time - 1], best[time - 1, 1:], best[time, 1:], costs[time]
        for state in range(states):
            stayed, advanced = here[state] + staying, behind[state] + advancing
            now[state] = cost[state] + (stayed if stayed <= advanced else advanced)
    path = np.empty(frames, np.int64)
    state = path[-1] = int(np.argmin(best[-1, 1:]))
    total = best[-1, state + 1]
    for time in range(frames - 2, -1, -1):
        if best[time, state] + advancing < best[time, state + 1] + staying:
            state = (state - 1) % states
        path[time] = state
    return total, path
