"""A flat page as a pinhole camera sees it on a desk."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from sigverify_gui.base.arrays import Floats
from sigverify_gui.imaging.region import Box

FILM_DIAGONAL_MM = 43.27
PAPER_LEVEL = 0.88
SHADING = 0.2
NOISE_LEVELS = 2.0


@dataclass(frozen=True)
class Photograph:
    image: Image.Image
    homography: Floats  # from the page's (x, y) to the photograph's, both counted from the corners of pixels

    def at(self, points: ArrayLike) -> Floats:
        """Return where (x, y) points of the flat page lie."""
        return np.asarray(cv2.perspectiveTransform(np.asarray(points, float)[None], self.homography)[0])

    def box(self, box: Box) -> Box:
        """Return the box round what a box of the flat page holds, as far as that is in frame."""
        left, top, right, bottom = box
        corners = self.at([(left, top), (right, top), (right, bottom), (left, bottom)]).clip(0, self.image.size)
        left, top = corners.min(0).astype(int).tolist()
        right, bottom = corners.max(0).astype(int).tolist()
        return left, top, right, bottom


def photograph(
    page: Image.Image,
    tilt_deg: float,
    azimuth_deg: float = 0,
    roll_deg: float = 0,
    *,
    lens_mm: float = 28,
    framed: Box | None = None,
    size: tuple[int, int] = (1800, 2400),
    desk: int = 60,
    seed: int = 0,
) -> Photograph:
    """Photograph a page from as near as keeps a box of it in frame; by default all of it, with some desk.

    The camera leans by `tilt_deg` about an axis on the page, which at an azimuth of 0 runs along the lines of type.
    """
    left, top, right, bottom = framed or (0, 0, *page.size)
    axis = np.array([math.cos(math.radians(azimuth_deg)), math.sin(math.radians(azimuth_deg)), 0])
    turn = cv2.Rodrigues(np.array([0, 0, math.radians(roll_deg)]))[0] @ cv2.Rodrigues(-math.radians(tilt_deg) * axis)[0]
    focal = lens_mm / FILM_DIAGONAL_MM * math.hypot(*size)
    centre = np.array([left + right, top + bottom, 0]) / 2
    corners = (np.array([(x, y, 0) for x in (left, right) for y in (top, bottom)]) - centre) @ turn.T
    distance = (focal * np.abs(corners[:, :2]) / (0.47 * np.array(size)) - corners[:, 2:]).max()
    camera = np.array([[focal, 0, size[0] / 2], [0, focal, size[1] / 2], [0, 0, 1]])
    homography = camera @ np.column_stack([turn[:, :2], np.array([0, 0, distance]) - turn @ centre])
    to_corners = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
    blurred = cv2.GaussianBlur(np.asarray(page.convert("L")), (0, 0), max(0.5, 0.4 * distance / focal))
    seen = cv2.warpPerspective(blurred, np.linalg.inv(to_corners) @ homography @ to_corners, size, borderValue=(desk,))
    light = PAPER_LEVEL * (1 - SHADING * np.linspace(0, 1, size[0], dtype=np.float32))
    noise = NOISE_LEVELS * np.random.default_rng(seed).standard_normal(size[::-1], np.float32)
    return Photograph(Image.fromarray((seen * light + noise).clip(0, 255).astype(np.uint8)), homography)
