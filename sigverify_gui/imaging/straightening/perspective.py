"""A page's perspective as a record of whole numbers, and the mapping that undoes it."""

import math
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from sigverify_gui.base.arrays import Floats, Pixels
from sigverify_gui.base.caveat import Caveat
from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.imaging.straightening.camera import Corners, from_unit_square, rectangle_seen

Basis = Literal["edges", "print", "corners"]
BASIS_WORDS: dict[Basis, str] = {
    "edges": "the paper's edges",
    "print": "the page's print",
    "corners": "the examiner's four corners",
}
SURE_PROPORTION = 0.025  # the standard deviation of its logarithm
MOST_ENLARGEMENT = 40  # in area
LONGEST_SIDE_PX = 32_000  # OpenCV resamples nothing longer
SUBPIXELS = 32
TOO_FAR = "the signature cannot be straightened by these corners; move them, or leave the page as it is"


@dataclass(frozen=True)
class Straightening:
    """Four corners on a photograph, and the upright rectangle that they become, with its top left at the origin.

    Points are (row, column) and count from the centres of pixels, on the photograph and on the straightened page.
    """

    basis: Basis
    corners: Corners  # clockwise from the top left
    size: tuple[int, int]  # the rectangle's width and height, in straightened pixels
    lens_assumed: bool  # the perspective leaves the proportions open, so they rest on a usual lens

    @classmethod
    def of(cls, basis: Basis, corners: Corners, page_size: tuple[int, int]) -> "Straightening":
        """Return the straightening by ordered corners, at a size that shortens none of the four sides."""
        seen = rectangle_seen(corners, page_size)
        top, right, bottom, left = (math.dist(corners[side - 1], corners[side]) for side in (1, 2, 3, 0))
        width = max(top, bottom, seen.proportion * max(left, right))
        return cls(basis, corners, (round(width), round(width / seen.proportion)), seen.doubt > SURE_PROPORTION)

    @property
    def words(self) -> str:
        return f"straightened from {BASIS_WORDS[self.basis]}"

    @property
    def caveat(self) -> Caveat:
        lens = "rest on an assumed lens, and may be wrong" if self.lens_assumed else "are an estimate"
        message = f"The picture was {self.words}, to undo a camera's perspective. Its proportions {lens}."
        return Caveat("straightened", message)

    def _matrix(self) -> Floats:
        return np.asarray(from_unit_square(self.corners) / (*self.size, 1))

    def on_photograph(self, points: Floats) -> Floats:
        """Return where points of the straightened page lie on the photograph."""
        return _projected(self._matrix(), points)

    def straightened(self, points: Floats) -> Floats:
        """Return where points of the photograph lie on the straightened page. Beyond the horizon they are NaN."""
        first, second, third = self._matrix().T
        return _projected(np.array([np.cross(second, third), np.cross(third, first), np.cross(first, second)]), points)

    def warp(self, pixels: Pixels, box: tuple[int, ...], fill: int) -> tuple[Pixels, tuple[int, int], float]:
        """Straighten a picture that covers a box of the photograph, with `fill` round it.

        Return it with the (row, column) of its top left corner on the straightened page, and the size there of one of
        its pixels. That size is 1 unless the picture was a reduced one.
        """
        left, top, right, bottom = box
        step = np.array([bottom - top, right - left]) / pixels.shape[:2]
        reach = self.straightened(np.array([(top, left), (top, right), (bottom, right), (bottom, left)]) - 0.5) + 0.5
        low, pixel = np.floor(reach.min(0)), float(step.max())
        shape = np.ceil((reach.max(0) - low) / pixel)
        small = shape.prod() <= MOST_ENLARGEMENT * math.prod(pixels.shape[:2])
        if not (small and max(*shape, *pixels.shape) < LONGEST_SIDE_PX):  # NaN fails too
            raise NotAssessable(TOO_FAR)
        rows, columns = (start + (np.arange(count) + 0.5) * pixel for start, count in zip(low, shape, strict=True))
        x, y = _through(self._matrix(), columns[None, :], rows[:, None])
        maps = _in_subpixels((x - left) / step[1] - 0.5), _in_subpixels((y - top) / step[0] - 0.5)
        warped = cv2.remap(pixels, *maps, cv2.INTER_LINEAR, borderValue=(fill,) * 3)
        return np.asarray(warped, np.uint8), (int(low[0]), int(low[1])), pixel


def _through(matrix: Floats, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Apply a homography term by term, since a matrix product's last bits depend on the processor."""
    across, down, depth = (row[0] * x + row[1] * y + row[2] for row in matrix)
    depth = np.where(depth > 0, depth, np.nan)
    return across / depth, down / depth


def _projected(matrix: Floats, points: Floats) -> Floats:
    points = np.asarray(points, np.float64)
    x, y = _through(matrix, points[..., 1] + 0.5, points[..., 0] + 0.5)
    return np.stack([y, x], -1) - 0.5


def _in_subpixels(places: Floats) -> Floats:
    """Round places so coarsely that interpolating 8-bit levels between them is exact in single precision."""
    inside = np.nan_to_num(places, nan=-2).clip(-2, LONGEST_SIDE_PX)
    return np.asarray(np.rint(inside * SUBPIXELS) / SUBPIXELS, np.float32)
