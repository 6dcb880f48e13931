"""A page's perspective as a record of whole numbers, and the mapping that undoes it."""

import math
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from sigverify_gui.base.arrays import Floats, Pixels
from sigverify_gui.base.caveat import Caveat, warning
from sigverify_gui.base.messages import Message, message
from sigverify_gui.imaging.refusals import refused
from sigverify_gui.imaging.straightening.camera import Corners, from_unit_square, rectangle_seen

Bounds = tuple[int, int, int, int]
"""Left, top, right and bottom."""

Basis = Literal["edges", "print", "corners"]
SURE_PROPORTION = 0.025  # the standard deviation of its logarithm
MOST_ENLARGEMENT = 40  # in area
LONGEST_SIDE_PX = 32_000  # OpenCV resamples nothing longer
SUBPIXELS = 32


@dataclass(frozen=True)
class Straightening:
    """Four corners on a photograph, and the upright rectangle that they become, with its top left at the origin.

    Points are (row, column) and count from the centres of pixels, on the photograph and on the straightened page.
    """

    basis: Basis
    corners: Corners  # clockwise from the top left
    size: tuple[int, int]  # the rectangle's width and height, in straightened pixels
    camera_assumed: bool  # the perspective leaves the proportions open, so they rest on a usual camera

    @classmethod
    def of(cls, basis: Basis, corners: Corners, page_size: tuple[int, int]) -> "Straightening":
        """Return the straightening by ordered corners, at a size that shortens none of the four sides."""
        seen = rectangle_seen(corners, page_size)
        top, right, bottom, left = (math.dist(corners[side - 1], corners[side]) for side in (1, 2, 3, 0))
        width = max(top, bottom, seen.proportion * max(left, right))
        return cls(basis, corners, (round(width), round(width / seen.proportion)), seen.doubt > SURE_PROPORTION)

    @property
    def words(self) -> Message:
        return message(f"straightening.{self.basis}")

    @property
    def limit(self) -> Message:
        """How far the result can be trusted."""
        return message("straightening.camera-assumed" if self.camera_assumed else "straightening.estimate")

    @property
    def caveat(self) -> Caveat:
        return warning("straightened", how=self.words, limit=self.limit)

    def _matrix(self) -> Floats:
        return np.asarray(from_unit_square(self.corners) / (*self.size, 1))

    def _inverse(self) -> Floats:
        first, second, third = self._matrix().T
        return np.array([np.cross(second, third), np.cross(third, first), np.cross(first, second)])

    def on_photograph(self, points: Floats) -> Floats:
        """Return where points of the straightened page lie on the photograph."""
        return _projected(self._matrix(), points)

    def straightened(self, points: Floats) -> Floats:
        """Return where points of the photograph lie on the straightened page. Beyond the horizon they are NaN."""
        return _projected(self._inverse(), points)

    def window(self, box: Bounds) -> Bounds:
        """Return the box of the straightened page that holds a box of the photograph, or raise `NotAssessable`."""
        left, top, right, bottom = box
        x, y = _apply_homography(self._inverse(), np.array([left, right], float), np.array([[top], [bottom]], float))
        width, height = float(np.ptp(x)), float(np.ptp(y))
        modest = width * height <= MOST_ENLARGEMENT * (right - left) * (bottom - top)
        if not (modest and max(width, height, right - left, bottom - top) < LONGEST_SIDE_PX):  # NaN fails too
            raise refused("too-oblique")
        return math.floor(x.min()), math.floor(y.min()), math.ceil(x.max()), math.ceil(y.max())

    def warp(self, pixels: Pixels, box: Bounds, window: Bounds, fill: int, step: float = 1) -> Pixels:
        """Return a window of the straightened page, from a picture of a box of the photograph with `fill` round it.

        Each pixel of the result is `step` straightened pixels wide.
        """
        columns = np.arange(window[0] + step / 2, window[2], step)
        rows = np.arange(window[1] + step / 2, window[3], step)
        x, y = _apply_homography(self._matrix(), columns[None, :], rows[:, None])
        left, top, right, bottom = box
        across = _in_subpixels((x - left) * (pixels.shape[1] / (right - left)) - 0.5)
        down = _in_subpixels((y - top) * (pixels.shape[0] / (bottom - top)) - 0.5)
        return np.asarray(cv2.remap(pixels, across, down, cv2.INTER_LINEAR, borderValue=(fill,) * 3), np.uint8)


def _apply_homography(matrix: Floats, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Apply a homography term by term, since a matrix product's last bits depend on the processor."""
    across, down, depth = (row[0] * x + row[1] * y + row[2] for row in matrix)
    depth = np.where(depth > 0, depth, np.nan)
    return across / depth, down / depth


def _projected(matrix: Floats, points: Floats) -> Floats:
    points = np.asarray(points, np.float64)
    x, y = _apply_homography(matrix, points[..., 1] + 0.5, points[..., 0] + 0.5)
    return np.stack([y, x], -1) - 0.5


def _in_subpixels(places: Floats) -> Floats:
    """Round places so coarsely that interpolating 8-bit levels between them is exact in single precision."""
    inside = np.nan_to_num(places, nan=-2).clip(-2, LONGEST_SIDE_PX)
    return np.asarray(np.rint(inside * SUBPIXELS) / SUBPIXELS, np.float32)
