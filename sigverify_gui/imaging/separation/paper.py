"""Telling ink from paper. Every level is relative to the image's own paper and its own ink."""

from dataclasses import dataclass

import cv2
import numpy as np

from sigverify_gui.base.arrays import Indices, Pixels, Record
from sigverify_gui.base.kernels import kernel

PAPER_SIDE_PX = 160  # the paper's shading is estimated on a copy about this long
PAPER_REACH = 15  # in that copy's pixels: anything dark and narrower than this lies on the paper
# Ink must be darker than the paper by both of these.
FAINTEST_INK = 14.0  # in grey levels
NOISE_MARGIN = 5.0  # in standard deviations of the paper's noise
INK_EDGE = 0.4  # of the ink's level
LEAST_PAPER = 0.15  # light on a dark ground is paper, not ink, if this share of it is in broad patches
_STRETCH = 64  # pixels that are counted at once where all are alike


@dataclass(frozen=True)
class Flattened(Record):
    """How much darker than the paper around it each pixel is, from 0 to 255."""

    darkness: Pixels
    paper_level: float
    ink_level: float

    def darker_than(self, share: float) -> Pixels:
        """Return 1 for each pixel that is more than `share` of the way from the paper to the usual ink."""
        level = self.paper_level + share * (self.ink_level - self.paper_level)
        return np.asarray(cv2.threshold(self.darkness, level, 1, cv2.THRESH_BINARY)[1], np.uint8)


def dark_on_light(pixels: Pixels) -> Pixels:
    """Return a grey or RGB picture, inverted if it is light ink on a dark ground. A slip on a black bed is not."""
    step = max(1, max(pixels.shape[:2]) // (3 * PAPER_SIDE_PX))
    sampled = np.ascontiguousarray(np.atleast_3d(pixels)[::step, ::step, pixels.ndim - 2])
    darkest, usual, lightest = _quantiles(histogram(sampled), 0.0005, 0.5, 0.9995)
    if usual >= 128 or lightest - usual <= 2 * (usual - darkest):
        return pixels
    light = (sampled > (usual + lightest) / 2).view(np.uint8)
    broad = cv2.erode(light, np.ones((PAPER_REACH, PAPER_REACH), np.uint8))
    return pixels if cv2.countNonZero(broad) > LEAST_PAPER * cv2.countNonZero(light) else np.invert(pixels)


def darkness_of(grey: Pixels) -> Pixels:
    """Return how much darker than the paper around it each pixel is, from 0 to 255."""
    darkness = _paper(grey)
    _darken(darkness, grey)
    return darkness


def flatten(grey: Pixels) -> Flattened | None:
    """Divide out the paper and measure the ink. Return None where nothing stands out from the paper."""
    return measured(darkness_of(dark_on_light(grey)))


def measured(darkness: Pixels) -> Flattened | None:
    """Measure the paper and the ink in an image of darkness. Return None where nothing stands out."""
    levels = histogram(darkness)
    low, paper_level = _quantiles(levels, 0.16, 0.5)
    floor = max(FAINTEST_INK, NOISE_MARGIN * (paper_level - low))
    contrast = _ink_contrast(levels, paper_level, floor / 2)
    if contrast < floor:
        return None
    return Flattened(darkness, paper_level, paper_level + contrast)


@kernel
def histogram(image: Pixels) -> Indices:
    """Count the pixels at each level."""
    flat = image.ravel()
    counts = np.zeros((4, 256), np.int64)  # in four tallies, so that no count waits for the last
    whole = len(flat) - len(flat) % _STRETCH
    for first in range(0, whole, _STRETCH):
        stretch = flat[first:]
        unlike = np.uint8(0)
        for index in range(_STRETCH):
            unlike = np.uint8(unlike | (stretch[index] ^ stretch[0]))
        if unlike:
            for index in range(_STRETCH):
                counts[index & 3, stretch[index]] += 1
        else:
            counts[0, stretch[0]] += _STRETCH
    for index in range(whole, len(flat)):
        counts[0, flat[index]] += 1
    for level in range(256):
        counts[0, level] += counts[1, level] + counts[2, level] + counts[3, level]
    return counts.ravel()[:256]


def median_level(pixels: Pixels) -> float:
    """Return the middle level, or the lower of the two. Counting is far quicker than sorting."""
    return _quantiles(histogram(pixels.reshape(1, -1)), 0.5)[0]


def _quantiles(counts: Indices, *shares: float) -> list[float]:
    cumulative = counts.cumsum()
    return [float(level) for level in cumulative.searchsorted(np.array(shares) * cumulative[-1])]


@kernel
def _darken(paper: Pixels, grey: Pixels) -> None:
    """Replace the paper's brightness by how much of it the image lacks, from 0 to 255."""
    for row in range(len(paper)):
        bright, seen = paper[row], grey[row]
        for column in range(len(bright)):
            whole = np.float32(bright[column])
            lack = whole - np.float32(min(seen[column], bright[column]))
            bright[column] = np.int32(np.rint(lack * np.float32(255) / max(whole, np.float32(1))))


def _paper(grey: Pixels) -> Pixels:
    """Return the paper's brightness under every pixel: a closing removes strokes, and keeps shading."""
    height, width = grey.shape
    step = max(1, min(max(height, width) // PAPER_SIDE_PX, height, width))
    whole = grey[: height - height % step, : width - width % step]
    small = cv2.resize(whole, (width // step, height // step), interpolation=cv2.INTER_AREA)
    closed = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((PAPER_REACH, PAPER_REACH), np.uint8))
    return np.asarray(cv2.resize(closed, (width, height), interpolation=cv2.INTER_LINEAR), np.uint8)


@kernel
def _ink_contrast(levels: Indices, paper_level: float, least: float) -> float:
    """Return the usual darkness of the ink above the paper.

    Only pixels that could be ink count, so unlike Otsu's method it does not move with the margins.
    It climbs from the noise, so one black speck cannot hide a faint signature.
    """
    contrast = 0.0
    for _ in range(4):
        total = moment = 0.0
        for level in range(len(levels)):
            above = level - paper_level
            if above >= max(least, INK_EDGE * contrast):
                total = total + levels[level] * above
                moment = moment + levels[level] * above * above
        if not total:
            return 0.0
        contrast = moment / total
    return contrast
