"""The Radon transform of ink, and the observations made from it (Panton 2011, sections 3.4 and 3.5)."""

import numpy as np

from sigverify_gui.base.arrays import Floats
from sigverify_gui.base.kernels import kernel, summing_kernel

_WHOLE = 2.0**30  # all the ink, in the integers that a projection is summed in


@kernel
def sinogram(points: Floats, weights: Floats, angles: int, pen_px: int) -> Floats:
    """Project weighted (row, column) points onto beams one pixel wide; return (angles, beams).

    At angle t, counted anticlockwise over half a turn, a point lies at column cos t - row sin t from the
    middle beam. Only the ink is visited, and there are always enough beams to hold all of it. A stroke
    `pen_px` wide projects like its centre line spread over that many beams.
    """
    farthest = total = 0.0
    for point in range(len(points)):
        farthest = max(farthest, points[point, 0] ** 2 + points[point, 1] ** 2)
        total += weights[point]
    middle = int(np.sqrt(farthest)) + pen_px // 2 + 2
    beams = 2 * middle + 1
    unit = total / _WHOLE
    cos, sin = np.empty(angles, np.float32), np.empty(angles, np.float32)
    for angle in range(angles):
        cos[angle] = np.cos(angle * np.pi / angles)
        sin[angle] = np.sin(angle * np.pi / angles)
    # A point is shared by two beams. Its cell holds both shares, 32 bits each, so that it takes one addition.
    thin = np.zeros((beams + pen_px + 1) * angles, np.uint64)
    origin = np.float32(middle + (pen_px - 1) / 2)
    cells, shares = np.empty(angles, np.uint32), np.empty(angles, np.uint64)
    for point in range(len(points)):
        row = np.float32(points[point, 0])
        column = np.float32(points[point, 1])
        weight = round(weights[point] / unit)
        # Angles are the inner loop: the first half vectorises, and no two of the sums wait for each other.
        for angle in range(angles):
            position = origin + column * cos[angle] - row * sin[angle]
            lower = np.int32(position)
            upper = np.int32(np.float32(weight) * (position - np.float32(lower)))
            cells[angle] = (lower + 1) * angles + angle
            shares[angle] = (np.int64(upper) << 32) + weight - upper
        for angle in range(angles):
            thin[cells[angle]] += shares[angle]
    # A row's odd length keeps a column, which is read next, from crowding into a few lines of the cache.
    spread = np.empty((beams + pen_px, angles | 1), np.float32)
    running = np.zeros(angles, np.uint64)
    for beam in range(beams + pen_px):
        entering = thin[(beam + 1) * angles :]
        leaving = thin[max(beam + 1 - pen_px, 0) * angles :]
        out = spread[beam]
        for angle in range(angles):
            before = running[angle]
            now = running[angle] = before + entering[angle] - leaving[angle]
            out[angle] = np.float32(np.int32(np.int32(now) + np.int32(before >> np.uint64(32)))) * np.float32(unit)
    return spread[pen_px - 1 : pen_px - 1 + beams, :angles].T


@kernel
def observe(projections: Floats, dimension: int) -> Floats:
    """Return frames: the projections, less their zeros, stretched, over their standard deviation.

    The second half of the turn is the first half mirrored, so it is never stored. No ink gives zeros.
    """
    frames = np.empty((len(projections), dimension), np.float32)
    kept = np.zeros(projections.shape[1] + 2, np.float32)
    lefts = np.empty(dimension, np.uint32)
    # A value and the rise to the next move as one word, since fetching is all that cannot be vectorised.
    ramps = np.empty(2 * len(kept), np.float32)
    fetched = np.empty(2 * dimension, np.float32)
    ramp_words = ramps.view(np.uint64)
    fetched_words = fetched.view(np.uint64)
    for angle in range(len(frames)):
        count = 0
        for beam in range(projections.shape[1]):
            value = kept[np.uint64(count)] = projections[angle, beam]
            count += value > 0
        kept[count] = 0
        step = np.float32(max(count - 1, 0) / (dimension - 1))
        frame = frames[angle]
        for index in range(count + 1):
            ramps[2 * index] = kept[index]
            ramps[2 * index + 1] = kept[index + 1] - kept[index]
        for index in range(dimension):
            lefts[index] = np.int32(np.float32(np.int32(index)) * step)
        for index in range(dimension):
            fetched_words[index] = ramp_words[lefts[index]]
        for index in range(dimension):
            past = np.float32(np.int32(index)) * step - np.float32(np.int32(lefts[index]))
            frame[index] = fetched[2 * index] + past * fetched[2 * index + 1]
    values = frames.reshape(-1)
    variance = _variance(values)
    scale = np.float32(1 / np.sqrt(variance) if variance > 0 else 1)
    for index in range(len(values)):
        values[index] *= scale
    return frames


@summing_kernel
def _variance(values: Floats) -> float:
    total = squares = 0.0
    for index in range(len(values)):
        total += values[index]
        squares += np.float64(values[index]) * values[index]
    return squares / len(values) - (total / len(values)) ** 2


def mirrored(frames: Floats) -> Floats:
    """Return the whole turn's sequence: the frames, then each of them reversed."""
    return np.concatenate([frames, frames[..., ::-1]], axis=-2)


@kernel
def within(points: Floats, weights: Floats, centre: Floats, radius: float) -> tuple[Floats, Floats, float]:
    """Return the points inside a disc, measured from its centre, their weights, and the sum of those."""
    inside, kept = np.empty(points.shape), np.empty(len(points))
    count, total = 0, 0.0
    for point in range(len(points)):
        row, column = points[point, 0] - centre[0], points[point, 1] - centre[1]
        if row * row + column * column <= radius * radius:
            inside[count, 0] = row
            inside[count, 1] = column
            kept[count] = weights[point]
            count = count + 1
            total = total + weights[point]
    return inside[:count], kept[:count], total
