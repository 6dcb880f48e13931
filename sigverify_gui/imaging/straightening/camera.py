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
CAMERA_FRAMES = (4 / 3, 3 / 2, 16 / 9)
FRAME_TOLERANCE = 0.008
# For a picture that was cropped.
CROP_FOCAL = 0.85
CROP_FOCAL_SPREAD = 0.4
CROP_AXIS_SPREAD = 0.1  # the standard deviation of the axis's offset from the centre, as a share of the diagonal
RIGHT_ANGLE_SPREAD = 0.008  # in radians: how far from square a sheet may seem, by its cut or by error
SHORTEST_SIDE_PX = 16
SMALLEST_CORNER_SINE = 0.17  # of 10°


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


def _cameras(size: tuple[int, int]) -> tuple[Floats, Floats]:
    """Return cameras that may have taken a picture, as the (x, y) of the axis and the focal length in pixels.

    Each comes with its squared distance from the usual one, in standard deviations. A picture in other proportions
    than a camera's has been cropped, so its axis may be off its centre and its lens seems longer.
    """
    if any(abs(max(size) / min(size) / frame - 1) < FRAME_TOLERANCE for frame in CAMERA_FRAMES):
        shifts = np.zeros(1)
        lenses = np.linspace(-3, 5, 401)
        usual = USUAL_FOCAL
        spread = FOCAL_SPREAD
    else:
        shifts = np.linspace(-2, 2, 7)
        lenses = np.linspace(-3, 4, 141)
        usual = CROP_FOCAL
        spread = CROP_FOCAL_SPREAD
    deviations = np.stack(np.meshgrid(shifts, shifts, lenses), -1).reshape(-1, 3)
    diagonal = math.hypot(*size)
    axes = np.array(size) / 2 + CROP_AXIS_SPREAD * diagonal * deviations[:, :2]
    focals = usual * diagonal * np.exp(spread * deviations[:, 2])
    return np.column_stack([axes, focals]), np.square(deviations).sum(1)


def rectangle_seen(corners: Corners, size: tuple[int, int]) -> Rectangle:
    """Estimate the rectangle at four ordered corners of a picture, weighing each camera by how square it makes them."""
    cameras, rarities = _cameras(size)
    across, down = (
        np.array([x, y, 0]) + depth * cameras * (-1, -1, 1) for x, y, depth in from_unit_square(corners).T[:2]
    )
    widths = np.linalg.norm(across, axis=1)
    heights = np.linalg.norm(down, axis=1)
    cosines = (across * down).sum(1) / (widths * heights)
    costs = np.square(cosines / RIGHT_ANGLE_SPREAD) + rarities
    best = int(costs.argmin())
    weights = np.exp((costs[best] - costs) / 2)
    logs = np.log(widths / heights)
    mean = float(np.average(logs, weights=weights))
    doubt = math.sqrt(np.average(np.square(logs - mean), weights=weights))
    normal = np.cross(across[best], down[best])
    tilt_deg = math.degrees(math.atan2(math.hypot(*normal[:2]), abs(normal[2])))
    return Rectangle(math.exp(mean), doubt, tilt_deg, math.sqrt(costs[best]))


def distortion(corners: Corners, proportion: float) -> float:
    """Return the mean distortion over the four quarters of a rectangle of some proportion that is seen at some corners.

    It combines the logarithm of the stretch with the shear in radians.
    """
    points = np.array([(x, y, 1) for y in (0, 0.5, 1) for x in (0, 0.5, 1)]) @ from_unit_square(corners).T
    grid = ((points[:, 0] + 1j * points[:, 1]) / points[:, 2]).reshape(3, 3)
    across = np.diff(grid[:-1] + grid[1:], axis=1)
    down = np.diff(grid[:, :-1] + grid[:, 1:], axis=0)
    return float(np.abs(np.log(proportion * down / (1j * across))).mean())
