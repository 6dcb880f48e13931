"""Where along the line the writer pressed, in a form that does not depend on the paper, the ink or the pen."""

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Pixels
from sigverify_gui.base.kernels import kernel
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.imaging.tracing.line import Samples, smooth_along

SIGMAS = 2.5, 2.5, 6.0  # along the line, for darkness, mass and width, in the units of a trace
SPREAD = 0.25  # the deviation of each column
CROWDING_SIGMA = 3.0
_ACROSS = np.linspace(-1, 1, 9)


def ink_pattern(ink: Ink, samples: Samples, places: Floats, bends: Floats, spacing: float) -> Floats:
    """Return (samples, 3) darkness, mass and width across the stroke, each as its rank within this signature.

    `places` are the samples in the ink's working pixels. Each kind of pen lays more ink at crossings, in bends and in
    some directions, so darkness and mass are ranked by what those three leave unexplained.
    """
    across = _profiles(ink.darkness, places, samples.steps, _ACROSS * (0.8 * ink.pen_px + 1))
    darkness = across[:, 3:6].mean(1)
    mass = across.sum(1)
    unexplained = _beyond_geometry(np.column_stack([darkness, mass]), samples, bends)
    ranks = []
    for values, sigma in zip((*unexplained.T, mass / (darkness + 0.1)), SIGMAS, strict=True):
        # Solid strokes tie, and rounding keeps float noise from ordering them.
        smooth = smooth_along(values[:, None].copy(), samples.starts, sigma / spacing)[:, 0].round(3)
        ranks.append(_doubled_ranks(smooth, smooth.argsort()))
    return np.asarray((np.column_stack(ranks) / (2 * len(places)) - 0.5) * np.sqrt(12) * SPREAD, np.float32)


def _beyond_geometry(values: Floats, samples: Samples, bends: Floats) -> Floats:
    """Return the residuals of a least-squares fit to each sample's crowding, bend and direction."""
    doubled_angle = 2 * np.arctan2(*samples.steps.T)
    geometry = np.column_stack(
        [
            _crowding(samples.points, samples.lengths),
            np.sqrt(np.hypot(*bends.T)),
            np.cos(doubled_angle),
            np.sin(doubled_angle),
        ]
    )
    geometry, values = geometry - geometry.mean(0), values - values.mean(0)
    slopes = np.linalg.solve(geometry.T @ geometry + 1e-6 * np.eye(geometry.shape[1]), geometry.T @ values)
    return np.asarray(values - geometry @ slopes)


@kernel
def _crowding(points: Floats, lengths: Floats) -> Floats:
    """Return the length of line near each point, under a Gaussian that is cut off at four deviations."""
    near = lengths.copy()
    reach = 4 * CROWDING_SIGMA
    order = np.argsort(points[:, 1])
    for rank, point in enumerate(order):
        for other in order[rank + 1 :]:
            down = points[other, 0] - points[point, 0]
            right = points[other, 1] - points[point, 1]
            if right > reach:
                break
            if down * down + right * right < reach * reach:
                weight = np.exp(-(down * down + right * right) / (2 * CROWDING_SIGMA**2))
                near[point] += weight * lengths[other]
                near[other] += weight * lengths[point]
    return near


@kernel
def _doubled_ranks(values: Floats, order: Indices) -> Indices:
    """Return, for each value, how many are lower plus how many are not higher. `order` sorts them."""
    ranks = np.empty(len(order), np.int64)
    first = 0
    for end in range(1, len(order) + 1):
        if end == len(order) or values[order[end]] != values[order[first]]:
            for tied in range(first, end):
                ranks[order[tied]] = first + end
            first = end
    return ranks


@kernel
def _profiles(image: Pixels, points: Floats, steps: Floats, offsets: Floats) -> Floats:
    """Return the image, read bilinearly, at some distances across the stroke from each point."""
    values = np.zeros((len(points), len(offsets)))
    for point in range(len(points)):
        length = np.hypot(steps[point, 0], steps[point, 1])
        for index, offset in enumerate(offsets):
            y = points[point, 0] + offset * steps[point, 1] / length
            x = points[point, 1] - offset * steps[point, 0] / length
            if 0 <= y < image.shape[0] - 1 and 0 <= x < image.shape[1] - 1:
                row, column = int(y), int(x)
                row_share, column_share = y - row, x - column
                above = (1 - column_share) * image[row, column] + column_share * image[row, column + 1]
                below = (1 - column_share) * image[row + 1, column] + column_share * image[row + 1, column + 1]
                values[point, index] = (1 - row_share) * above + row_share * below
    return values
