"""The ring-structured hidden Markov model (Panton 2011, chapter 4)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Record
from sigverify_gui.base.cached import cached_property
from sigverify_gui.base.deterministic_matmul import product, squared_length
from sigverify_gui.base.kernels import kernel


@dataclass(frozen=True)
class RingModel(Record):
    """States in a ring, entered anywhere, with no skips. A frame costs its distance to the state's mean."""

    means: Floats  # (states, beams)
    stay: float

    @cached_property
    def folded(self) -> tuple[Floats, Floats, Floats]:
        """The means, as `distances` takes them."""
        even, odd, squares = _fold(self.means.copy())
        return even.T.copy(), odd.T.copy(), squares

    def costs(self, frames: Floats) -> Floats:
        """Return (2 x frames, states) distances for half a turn's frames followed by their mirror images."""
        return distances(frames, *self.folded)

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
        total = sums[half, path[time]]
        frame = frames[angle]
        for beam in range(len(frame)):
            total[beam] += frame[beam]


@kernel
def _fold(vectors: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the sums and the differences of each vector's opposite beams, and its squared length.

    Mirroring a vector only turns the sign of the differences, so one product serves a frame and its mirror image.
    """
    count, beams = vectors.shape
    even = np.empty((count, (beams + 1) // 2), np.float32)
    odd = np.empty((count, (beams + 1) // 2), np.float32)
    squares = np.empty(count, np.float32)
    for row in range(count):
        vector = vectors[row]
        sums = even[row]
        differences = odd[row]
        for beam in range(len(sums)):
            near = vector[beam]
            far = vector[np.uint64(beams - 1 - beam)]
            sums[beam], differences[beam] = near + far, near - far
        if beams % 2:  # the middle beam is its own opposite, and must count once
            sums[-1] *= np.sqrt(0.5)
        squares[row] = squared_length(vector)
    return even, odd, squares


@kernel
def distances(frames: Floats, even_means: Floats, odd_means: Floats, mean_squares: Floats) -> Floats:
    """Return the distance from each frame, and then from each one's mirror image, to each folded mean."""
    even_frames, odd_frames, squares = _fold(frames)
    evens = product(even_frames, even_means)
    odds = product(odd_frames, odd_means)
    costs = np.empty((2 * len(frames), len(mean_squares)), np.float32)
    for time in range(len(costs)):
        angle, sign = (time, np.float32(1)) if time < len(frames) else (time - len(frames), np.float32(-1))
        cost = costs[time]
        even = evens[angle]
        odd = odds[angle]
        square = squares[angle]
        for state in range(len(cost)):
            gap = square + mean_squares[state] - even[state] - sign * odd[state]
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
        behind = best[time - 1]
        here = best[time - 1, 1:]
        now = best[time, 1:]
        cost = costs[time]
        for state in range(states):
            stayed, advanced = here[state] + staying, behind[state] + advancing
            now[state] = cost[state] + (stayed if stayed <= advanced else advanced)
    path = np.empty(frames, np.int64)
    state = 0
    for other in range(states):
        state = other if best[-1, other + 1] < best[-1, state + 1] else state
    total = best[-1, state + 1]
    path[-1] = state
    for time in range(frames - 2, -1, -1):
        if best[time, state] + advancing < best[time, state + 1] + staying:
            state = (state - 1) % states
        path[time] = state
    return total, path
