"""The Radon transform of ink, and the observations made from it (Panton 2011, sections 3.4 and 3.5)."""

import numpy as np

from sigverify_gui.base.arrays import Floats
from sigverify_gui.base.kernels import kernel


@kernel
def sinogram(points: Floats, weights: Floats, angles: int, pen_px: int) -> Floats:
    """Project weighted (row, column) points onto beams one pixel wide; return (angles, beams).

    At angle t, counted anticlockwise over half a turn, a point lies at column cos t - row sin t from the
    middle beam. Only the ink is visited, and there are always enough beams to hold all of it. A stroke
    `pen_px` wide projects like its centre line spread over that many beams.
    """
    farthest = 0.0
    for point in range(len(points)):
        farthest = max(farthest, points[point, 0] ** 2 + points[point, 1] ** 2)
    middle = int(np.sqrt(farthest)) + pen_px // 2 + 2
    beams = 2 * middle + 1
    turns = np.arange(angles) * (np.pi / angles)
    cos, sin = np.cos(turns).astype(np.float32), np.sin(turns).astype(np.float32)
    thin = np.zeros(angles * beams + pen_px, np.float32)
    origin = np.float32(middle + (pen_px - 1) / 2)
    cell, upper = np.empty(angles, np.uint32), np.empty(angles, np.float32)
    for point in range(len(points)):
        row, column, weight = (np.float32(points[point, 0]), np.float32(points[point, 1]), np.float32(weights[point]))
        # Angles are the inner loop: the first half vectorises, and no two of the sums wait for each other.
        for angle in range(angles):
            position = origin + column * cos[angle] - row * sin[angle]
            beam = np.int32(position)
            cell[angle] = np.int32(angle * beams) + beam
            upper[angle] = weight * (position - np.float32(beam))
        for angle in range(angles):
            at = np.uint64(cell[angle])
            thin[at] += weight - upper[angle]
            thin[at + np.uint64(1)] += upper[angle]
    spread = thin[: angles * beams].copy()
    for shift in range(1, pen_px):
        shifted = thin[shift:]
        for index in range(len(spread)):
            spread[index] += shifted[index]
    return spread.reshape(angles, beams)


@kernel
def observe(projections: Floats, frames: Floats) -> None:
    """Fill `frames` with the projections, less their zeros, stretched, over their standard deviation.

    The second half of the turn is the first half mirrored, so it is never stored. No ink gives zeros.
    """
    dimension = frames.shape[1]
    kept = np.zeros(projections.shape[1] + 2, np.float32)
    for angle in range(len(frames)):
        count = np.uint64(0)
        for beam in range(projections.shape[1]):
            kept[count] = projections[angle, beam]
            count += np.uint64(projections[angle, beam] > 0)
        kept[count] = 0
        step, frame = np.float32(max(np.int64(count) - 1, 0) / (dimension - 1)), frames[angle]
        for index in range(dimension):
            position = np.float32(index) * step
            left = np.uint32(position)
            frame[index] = kept[left] + (position - np.float32(left)) * (kept[left + np.uint32(1)] - kept[left])
    values = frames.reshape(-1)
    total = squares = 0.0
    for index in range(len(values)):
        total += values[index]
        squares += values[index] * values[index]
    variance = squares / len(values) - (total / len(values)) ** 2
    if variance > 0:
        scale = np.float32(1 / np.sqrt(variance))
        for index in range(len(values)):
            values[index] *= scale


def mirrored(frames: Floats) -> Floats:
    """Return the whole turn's sequence: the frames, then each of them reversed."""
    return np.concatenate([frames, frames[..., ::-1]], axis=-2)


@kernel
def within(points: Floats, weights: Floats, centre: Floats, radius: float) -> tuple[Floats, Floats]:
    """Return the points inside a disc, measured from its centre, and their weights."""
    inside, kept = np.empty(points.shape), np.empty(len(points))
    count = 0
    for point in range(len(points)):
        row, column = points[point, 0] - centre[0], points[point, 1] - centre[1]
        if row * row + column * column <= radius * radius:
            inside[count, 0], inside[count, 1], kept[count] = row, column, weights[point]
            count += 1
    return inside[:count], kept[:count]
