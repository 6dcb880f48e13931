"""What four corners say about the rectangle that a pinhole camera saw.

The method is that of Zhang and He, "Whiteboard scanning and image enhancement" (2007): the focal length is the one at
which the sides meet at right angles. Where two sides are parallel in the picture every focal length does that, so the
estimate is drawn towards a phone's usual lens.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sigverify_gui.base.arrays import Floats

Corners = tuple[tuple[int, int], ...]
"""Four (x, y) places on a page, counted from the corners of pixels as a box is."""

USUAL_FOCAL = 0.65  # of the picture's diagonal: a 28 mm lens on a 35 mm frame
FOCAL_SPREAD = 0.3  # the standard deviation of its logarithm
RIGHT_ANGLE_SPREAD = 0.008  # in radians: how far from square a sheet may seem, by its cut or by error
SHORTEST_SIDE_PX = 16
SMALLEST_CORNER_SINE = 0.17  # of 10°
_LOG_FOCALS = np.linspace(-0.8, 1.8, 521)  # relative to the usual


@dataclass(frozen=True)
class Rectangle:
    """The rectangle that best explains four corners."""

    proportion: float  # width over height
    doubt: float  # the standard deviation of the proportion's logarithm
    tilt_deg: float  # of the camera from straight above
    misfit: float  # in standard deviations; it is large where no usual camera sees a rectangle so


def in_order(points: ArrayLike) -> Corners | None:
    """Return four points as whole pixels, clockwise from the top left. None unless they bound a convex shape."""
    corners = np.rint(np.asarray(points, float)).astype(np.int64)
    if corners.shape != (4, 2):
        return None
    sides = np.roll(corners, -1, 0) - corners
    following = np.roll(sides, -1, 0)
    turns = sides[:, 0] * following[:, 1] - sides[:, 1] * following[:, 0]
    if (turns < 0).all():
        return in_order(corners[::-1])
    lengths = np.sqrt(np.square(sides).sum(1))
    if lengths.min() < SHORTEST_SIDE_PX or (turns < SMALLEST_CORNER_SINE * lengths * np.roll(lengths, -1)).any():
        return None
    rightwards = sides[:, 0] / lengths
    first = int((rightwards - np.roll(rightwards, 2)).argmax())
    return tuple((x, y) for x, y in np.roll(corners, -first, 0).tolist())


def from_unit_square(corners: Corners) -> Floats:
    """Return the homography that takes the unit square's corners to these. Its entries are whole numbers."""
    (x0, y0), (x1, y1), (x2, y2), (x3, y3) = corners
    excess_x = x0 - x1 + x2 - x3
    excess_y = y0 - y1 + y2 - y3
    scale = (x1 - x2) * (y3 - y2) - (x3 - x2) * (y1 - y2)
    across = excess_x * (y3 - y2) - (x3 - x2) * excess_y
    down = (x1 - x2) * excess_y - excess_x * (y1 - y2)
    matrix = [
        [(x1 - x0) * scale + across * x1, (x3 - x0) * scale + down * x3, x0 * scale],
        [(y1 - y0) * scale + across * y1, (y3 - y0) * scale + down * y3, y0 * scale],
        [across, down, scale],
    ]
    return np.array(matrix, float) if scale > 0 else -np.array(matrix, float)


def convergence_deg(corners: ArrayLike) -> float:
    """Return the larger of the two angles between opposite sides."""
    points = np.asarray(corners, float) @ np.array([1, 1j])
    sides = np.roll(points, -1) - points
    return float(np.abs(np.angle(-sides[:2] / sides[2:], deg=True)).max())


def rectangle_seen(corners: Corners, size: tuple[int, int]) -> Rectangle:
    """Estimate the rectangle at four ordered corners of a picture, whose centre is taken to be on the lens's axis."""
    focals = USUAL_FOCAL * math.hypot(*size) * np.exp(_LOG_FOCALS)

    def in_space(x: float, y: float, depth: float) -> Floats:
        return np.column_stack(np.broadcast_arrays(x - depth * size[0] / 2, y - depth * size[1] / 2, depth * focals))

    across, down = (in_space(*side) for side in from_unit_square(corners).T[:2].tolist())
    widths = np.linalg.norm(across, axis=1)
    heights = np.linalg.norm(down, axis=1)
    cosines = (across * down).sum(1) / (widths * heights)
    costs = np.square(cosines / RIGHT_ANGLE_SPREAD) + np.square(_LOG_FOCALS / FOCAL_SPREAD)
    best = int(costs.argmin())
    errors = np.log(widths / heights * heights[best] / widths[best])
    doubt = math.sqrt(np.average(np.square(errors), weights=np.exp((costs[best] - costs) / 2)))
    normal = np.cross(across[best], down[best])
    tilt_deg = math.degrees(math.atan2(math.hypot(*normal[:2]), abs(normal[2])))
    return Rectangle(float(widths[best] / heights[best]), doubt, tilt_deg, math.sqrt(costs[best]))
