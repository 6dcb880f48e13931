"""From darkness to the centre line: the crest of each stroke, to a fraction of a pixel.

A ridge, unlike a threshold, keeps faint hairlines and still parts two heavy strokes that touch.
"""

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Pixels
from sigverify_gui.base.kernels import kernel
from sigverify_gui.imaging.tracing.line import CentreLine
from sigverify_gui.imaging.tracing.skeleton import chains, neighbours

BLUR_PER_PEN = 0.33
LEAST_BLUR_PX = 1.3
WEAK_RIDGE, STRONG_RIDGE = 0.22, 0.6  # of the signature's usual ridge
WEAK_INK, STRONG_INK = 0.2, 0.5  # of its usual darkness
USUAL_DARKNESS = 128
USUAL = 0.7  # the quantile that counts as usual
LARGEST_HOLE_PX = 3
LARGEST_SHIFT_PX = 0.8
SMOOTHING_PX = 2.0
SPECK_PX = 8
STRAY_PX = 30
STRAY_GAP_PX = 50
_STRETCH = 16  # pixels of a row that are passed over together where all are paper


def centre_line(darkness: Pixels, pen_px: float) -> CentreLine:
    """Trace an image whose usual ink is `USUAL_DARKNESS` and paper 0. Specks and stray marks are left out."""
    sigma = max(LEAST_BLUR_PX, BLUR_PER_PEN * pen_px)
    bell = np.exp(-0.5 * (np.arange(round(8 * sigma + 1) // 2 + 1) / sigma) ** 2)
    blurred = _blurred(darkness, (bell / (2 * bell.sum() - 1)).astype(np.float32))
    pixels, ridge, ink = _ridges(blurred, 0.06)
    solid = ink > 0.25
    if not solid.any():
        return CentreLine(np.empty((0, 2)), np.zeros(1, np.int64))
    usual_ridge, usual_ink = (_usual(values[solid]) for values in (ridge, ink))
    mask = np.zeros_like(darkness)
    width = darkness.shape[1]
    flat = mask.reshape(-1)
    _draw_writing(flat, *_parts(flat, pixels, ridge / usual_ridge, ink / usual_ink, neighbours(width)), width)
    _fill_pinholes(flat, pixels, width)
    path, starts = chains(mask, int(pen_px + 1))
    return CentreLine(_crests(blurred, path, 0.2 * usual_ridge), starts).smoothed(SMOOTHING_PX)


def _usual(values: Floats) -> float:
    rank = int(USUAL * len(values))
    return float(np.partition(values, rank)[rank])


@kernel
def _blurred(image: Pixels, bell: Floats) -> Floats:
    """Blur an image and scale its usual ink to about 1. `bell` is one half of the symmetric kernel.

    This does not use OpenCV, whose last bits would depend on the processor.
    """
    height, width = image.shape
    reach = len(bell) - 1
    blurred = np.empty((height, width), np.float32)
    padded = np.zeros(width + 2 * reach, np.float32)
    blank = np.zeros(width, np.uint8)
    down = padded[reach:]
    for row in range(height):
        middle = image[row]
        out = blurred[row]
        weight = bell[0] / np.float32(USUAL_DARKNESS)
        for column in range(width):
            down[column] = weight * np.float32(middle[column])
        for gap in range(1, reach + 1):
            above = image[row - gap] if row >= gap else blank
            below = image[row + gap] if row + gap < height else blank
            weight = bell[gap] / np.float32(USUAL_DARKNESS)
            for column in range(width):
                down[column] += weight * np.float32(np.int32(above[column] + below[column]))
        weight = bell[0]
        for column in range(width):
            out[column] = weight * down[column]
        for gap in range(1, reach + 1):
            left = padded[reach - gap :]
            right = padded[reach + gap :]
            weight = bell[gap]
            for column in range(width):
                out[column] += weight * (left[column] + right[column])
    return blurred


@kernel
def _curvature(image: Floats, row: int, column: int) -> tuple[float, float, float, float]:
    """Return the ridge strength (minus the Hessian's lower eigenvalue) and the Hessian's three entries."""
    twice = 2 * image[row, column]
    rr = image[row + 1, column] + image[row - 1, column] - twice
    cc = image[row, column + 1] + image[row, column - 1] - twice
    falling = image[row + 1, column + 1] + image[row - 1, column - 1]
    rc = (falling - (image[row + 1, column - 1] + image[row - 1, column + 1])) / 4  # exactly 0 on a level stroke
    return np.sqrt((rr - cc) ** 2 / 4 + rc * rc) - (rr + cc) / 2, rr, cc, rc


@kernel
def _ridges(image: Floats, least: float) -> tuple[Indices, Floats, Floats]:
    """Return the flat index, ridge strength and darkness of each pixel that is on a ridge at all."""
    height, width = image.shape
    pixels = np.empty(image.size, np.int64)
    ridge = np.empty(image.size)
    ink = np.empty(image.size)
    count = 0
    for row in range(2, height - 2):
        for first in range(2, width - 2, _STRETCH):
            stretch = image[row, first : min(first + _STRETCH, width - 2)]
            dark = False
            for index in range(len(stretch)):
                dark |= stretch[index] > np.float32(least)
            for index in range(len(stretch) if dark else 0):
                strength = _curvature(image, row, first + index)[0]
                pixels[count] = row * width + first + index
                ridge[count] = strength
                ink[count] = stretch[index]
                count += (strength > 0) & (stretch[index] > least)
    return pixels[:count], ridge[:count], ink[:count]


@kernel
def _parts(flat: Pixels, pixels: Indices, ridge: Floats, ink: Floats, ring: Indices) -> tuple[Indices, Indices]:
    """Return the weak ridges' connected parts that hold a strong one: their pixels, and where each part starts.

    `flat` is an empty mask to work in, and is left empty.
    """
    for index in range(len(pixels)):
        flat[pixels[index]] = ridge[index] > WEAK_RIDGE and ink[index] > WEAK_INK
    found = np.empty(len(pixels), np.int64)
    starts = np.zeros(len(pixels) + 1, np.int64)
    count = filled = 0
    for index in range(len(pixels)):
        if flat[pixels[index]] and ridge[index] > STRONG_RIDGE and ink[index] > STRONG_INK:
            found[filled] = pixels[index]
            flat[pixels[index]] = 0
            seen = filled
            filled = filled + 1
            while seen < filled:
                for side in range(8):
                    near = np.uint64(found[seen] + ring[side])
                    if flat[near]:
                        found[filled] = near
                        flat[near] = 0
                        filled += 1
                seen += 1
            count += 1
            starts[count] = filled
    for index in range(len(pixels)):
        flat[pixels[index]] = 0
    return found[:filled], starts[: count + 1]


@kernel
def _draw_writing(flat: Pixels, pixels: Indices, starts: Indices, width: int) -> None:
    """Draw the parts that are writing: the long ones, and the short ones near a long one, but no speck."""
    shapes = np.empty((len(starts) - 1, 3))
    for part in range(len(shapes)):
        rows = columns = squares = 0.0
        for index in range(starts[part], starts[part + 1]):
            row, column = divmod(pixels[index], width)
            rows = rows + row
            columns = columns + column
            squares = squares + row * row + column * column
        area = starts[part + 1] - starts[part]
        shapes[part, 0], shapes[part, 1] = rows / area, columns / area
        shapes[part, 2] = np.sqrt(12 * max(squares / area - (rows**2 + columns**2) / area**2, 0))  # a bar's length
    for part in range(len(shapes)):
        keep = shapes[part, 2] >= STRAY_PX
        for other in range(len(shapes) if SPECK_PX <= shapes[part, 2] < STRAY_PX else 0):
            for index in range(starts[other], starts[other + 1] if shapes[other, 2] >= STRAY_PX else 0):
                if keep:
                    break
                row, column = divmod(pixels[index], width)
                keep = (row - shapes[part, 0]) ** 2 + (column - shapes[part, 1]) ** 2 < STRAY_GAP_PX**2
        for index in range(starts[part], starts[part + 1]):
            flat[pixels[index]] = keep


@kernel
def _fill_pinholes(flat: Pixels, pixels: Indices, width: int) -> None:
    """Fill each hole of a few pixels, which thinning would turn into a small false loop."""
    hole = np.empty(LARGEST_HOLE_PX + 4, np.int64)
    for pixel in pixels:
        if flat[pixel + 1] or not flat[pixel] or not flat[pixel + 1 - width]:
            continue  # not the top left pixel of a hole
        hole[0] = pixel + 1
        flat[pixel + 1] = 1
        size, seen = 1, 0
        while seen < size <= LARGEST_HOLE_PX:
            for step in (1, -1, width, -width):
                near = hole[seen] + step
                if 0 <= near < len(flat) and not flat[near]:
                    hole[size] = near
                    flat[near] = 1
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
        down = np.cos(angle)
        right = np.sin(angle)
        slope = down * (image[row + 1, column] - image[row - 1, column])
        slope += right * (image[row, column + 1] - image[row, column - 1])
        shift = min(max(slope / 2 / max(strength, least_ridge), -LARGEST_SHIFT_PX), LARGEST_SHIFT_PX)
        points[index, 0] = row + shift * down
        points[index, 1] = column + shift * right
    return points
