"""From darkness to the centre line: the crest of each stroke, to a fraction of a pixel.

A ridge, unlike a threshold, keeps faint hairlines and still parts two heavy strokes that touch.
"""

import cv2
import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Mask, Pixels
from sigverify_gui.base.kernels import kernel
from sigverify_gui.imaging.line import CentreLine
from sigverify_gui.imaging.skeleton import chains

BLUR_PER_PEN, LEAST_BLUR_PX = 0.33, 1.3
WEAK_RIDGE, STRONG_RIDGE = 0.22, 0.6  # of the signature's usual ridge
WEAK_INK, STRONG_INK = 0.2, 0.5  # of its usual darkness
USUAL = 0.7  # the quantile that counts as usual
LARGEST_HOLE_PX, LARGEST_SHIFT_PX, SMOOTHING_PX = 3, 0.8, 2.0
SPECK_PX, STRAY_PX, STRAY_GAP_PX = 8, 30, 50


def trace(darkness: Floats, pen_px: float) -> CentreLine:
    """Trace an image whose ink has darkness about 1 and paper 0. Specks and stray marks are left out."""
    blurred = np.asarray(cv2.GaussianBlur(darkness, (0, 0), max(LEAST_BLUR_PX, BLUR_PER_PEN * pen_px)), np.float32)
    pixels, ridge, ink = _ridges(blurred, 0.06)
    solid = ink > 0.25
    if not solid.any():
        return CentreLine(np.empty((0, 2)), np.zeros(1, np.int64))
    usual_ridge, usual_ink = (_usual(values[solid]) for values in (ridge, ink))
    weak = (ridge > WEAK_RIDGE * usual_ridge) & (ink > WEAK_INK * usual_ink)
    strong = (ridge > STRONG_RIDGE * usual_ridge) & (ink > STRONG_INK * usual_ink)
    mask = _strokes(blurred.shape, pixels[weak], strong[weak])
    path, starts = chains(mask, int(pen_px + 1))
    return CentreLine(_crests(blurred, path, 0.2 * usual_ridge), starts).smoothed(SMOOTHING_PX)


def _usual(values: Floats) -> float:
    rank = int(USUAL * len(values))
    return float(np.partition(values, rank)[rank])


@kernel
def _curvature(image: Floats, row: int, column: int) -> tuple[float, float, float, float]:
    """Return the ridge strength (minus the Hessian's lower eigenvalue) and the Hessian's three entries."""
    twice = 2 * image[row, column]
    rr = image[row + 1, column] + image[row - 1, column] - twice
    cc = image[row, column + 1] + image[row, column - 1] - twice
    falling = image[row + 1, column + 1] + image[row - 1, column - 1]
    rc = (falling - image[row + 1, column - 1] - image[row - 1, column + 1]) / 4
    return np.sqrt((rr - cc) ** 2 / 4 + rc * rc) - (rr + cc) / 2, rr, cc, rc


@kernel
def _ridges(image: Floats, least: float) -> tuple[Indices, Floats, Floats]:
    """Return the flat index, ridge strength and darkness of each pixel that is on a ridge at all."""
    height, width = image.shape
    pixels, ridge, ink = np.empty(image.size, np.int64), np.empty(image.size), np.empty(image.size)
    count = 0
    for row in range(2, height - 2):
        for column in range(2, width - 2):
            if image[row, column] > least:
                strength = _curvature(image, row, column)[0]
                if strength > 0:
                    pixels[count], ridge[count], ink[count] = (row * width + column, strength, image[row, column])
                    count += 1
    return pixels[:count], ridge[:count], ink[:count]


def _strokes(shape: tuple[int, ...], pixels: Indices, strong: Mask) -> Pixels:
    """Return a mask of the connected parts that are writing, with their pinholes filled."""
    mask = np.zeros(shape, np.uint8)
    mask.flat[pixels] = 1
    count, labels = cv2.connectedComponents(mask, connectivity=8)
    parts = np.asarray(labels, np.int32).ravel()[pixels]
    points = np.column_stack(np.divmod(pixels, shape[1])).astype(np.float64)
    writing = _writing(points, parts, np.bincount(parts[strong], minlength=count) > 0)
    mask.flat[pixels[~writing[parts]]] = 0
    _fill_pinholes(mask.reshape(-1), pixels[writing[parts]], shape[1])
    return mask


@kernel
def _writing(points: Floats, parts: Indices, seeded: Mask) -> Mask:
    """Say which parts to keep: the long ones, and the short ones near a long one, but no speck."""
    sums = np.zeros((len(seeded), 4))
    for index in range(len(parts)):
        row, column = points[index, 0], points[index, 1]
        for term, value in enumerate((1.0, row, column, row * row + column * column)):
            sums[parts[index], term] += value
    area = np.maximum(sums[:, 0], 1)
    rows, columns = sums[:, 1] / area, sums[:, 2] / area
    span = np.sqrt(12 * np.maximum(sums[:, 3] / area - rows**2 - columns**2, 0))  # a straight bar's length
    long = seeded & (span >= STRAY_PX)
    keep: Mask = long.copy()
    for part in np.flatnonzero(seeded & ~long & (span >= SPECK_PX)):
        for index in range(0, len(parts), 3):
            gap = (points[index, 0] - rows[part]) ** 2 + (points[index, 1] - columns[part]) ** 2
            if long[parts[index]] and gap < STRAY_GAP_PX**2:
                keep[part] = True
                break
    return keep


@kernel
def _fill_pinholes(flat: Pixels, pixels: Indices, width: int) -> None:
    """Fill each hole of a few pixels, which thinning would turn into a small false loop."""
    hole = np.empty(LARGEST_HOLE_PX + 4, np.int64)
    for pixel in pixels:
        if flat[pixel + 1] or not flat[pixel + 1 - width]:
            continue  # not the top left pixel of a hole
        hole[0], flat[pixel + 1] = pixel + 1, 1
        size, seen = 1, 0
        while seen < size <= LARGEST_HOLE_PX:
            for step in (1, -1, width, -width):
                near = hole[seen] + step
                if 0 <= near < len(flat) and not flat[near]:
                    hole[size], flat[near] = near, 1
                    size += 1
            seen += 1
        if size > LARGEST_HOLE_PX:
            for index in range(size):
                flat[hole[index]] = 0


@kernel
def _crests(image: Floats, pixels: Indices, least_ridge: float) -> Floats:
    """Move each pixel across its stroke, by one Newton step, to where the darkness peaks."""
    points = np.empty((len(pixels), 2))
    for index, pixel in enumerate(pixels):
        row, column = divmod(pixel, image.shape[1])
        strength, rr, cc, rc = _curvature(image, row, column)
        angle = np.arctan2(-2 * rc, cc - rr) / 2
        down, right = np.cos(angle), np.sin(angle)
        slope = down * (image[row + 1, column] - image[row - 1, column])
        slope += right * (image[row, column + 1] - image[row, column - 1])
        shift = min(max(slope / 2 / max(strength, least_ridge), -LARGEST_SHIFT_PX), LARGEST_SHIFT_PX)
        points[index, 0], points[index, 1] = row + shift * down, column + shift * right
    return points
