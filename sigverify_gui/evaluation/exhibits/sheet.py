"""A piece of paper with a signature on it, to which clutter is added, and its scan."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from sigverify_gui.base.arrays import Floats, Pixels
from sigverify_gui.evaluation.exhibits.stock import Stock
from sigverify_gui.imaging.separation.paper import flatten

Colour = tuple[float, float, float]
"""How much of the red, the green and the blue an ink absorbs, relative to the most."""

BLACK: Colour = 1.0, 1.0, 1.0
BLUE: Colour = 1.0, 0.88, 0.42
COLOURS: tuple[Colour, ...] = (
    BLUE, (1.0, 0.6, 0.25), (0.2, 1.0, 0.95), (0.65, 1.0, 0.35), (1.0, 0.45, 0.8), (0.55, 0.8, 1.0), (0.1, 0.5, 1.0),
)  # fmt: skip
HANDWRITING, PRINT = range(2)
"""The planes of an exhibit's truth."""

HIDES = 0.6  # print hides the pen where it is this dark, as a share of the pen's own darkness
SUBPIXEL_BITS = 4


@dataclass(frozen=True)
class Handwriting:
    """Writing without its paper, cropped to its ink."""

    darkness: Pixels  # the share of the paper's light that it takes, out of 255
    level: float  # of its usual ink, from 0 to 1
    radius: float  # the ink's root-mean-square distance from its centre, in pixels


def lifted(grey: Pixels) -> Handwriting | None:
    """Lift the ink off a clean scan. Return None where it is blank."""
    flat = flatten(grey)
    if flat is None:
        return None
    inked = flat.darker_than(0.3)
    left, top, width, height = cv2.boundingRect(cv2.medianBlur(inked, 3))
    if not width:
        return None
    near = cv2.dilate(flat.darker_than(0.2), np.ones((5, 5), np.uint8))
    darkness = cv2.subtract(flat.darkness, np.full_like(grey, flat.paper_level)) * near
    window = np.s_[max(top - 3, 0) : top + height + 3, max(left - 3, 0) : left + width + 3]
    radius = math.sqrt(np.argwhere(inked[window]).var(0).sum())
    return Handwriting(np.array(darkness[window], np.uint8), (flat.ink_level - flat.paper_level) / 255, max(radius, 1))


@dataclass(frozen=True)
class Exhibit:
    """A simulated scan, and what is really in it."""

    pixels: Pixels  # RGB
    truth: Pixels  # (rows, columns, 2), from 0 to 255: the planes HANDWRITING and PRINT
    boxes: Floats  # (signatures, 4): left, top, right and bottom, with the signature in question first

    def warped(self, matrix: Floats, size: tuple[int, int]) -> "Exhibit":
        """Return the exhibit through a homography, on a picture of some width and height."""
        pixels = cv2.warpPerspective(self.pixels, matrix, size, borderMode=cv2.BORDER_REPLICATE)
        truth = cv2.warpPerspective(self.truth, matrix, size, borderMode=cv2.BORDER_REPLICATE)
        corners = np.dstack([self.boxes[:, [0, 2, 2, 0]], self.boxes[:, [1, 1, 3, 3]], np.ones((len(self.boxes), 4))])
        moved = corners @ matrix.T
        places = moved[..., :2] / moved[..., 2:]
        return Exhibit(np.asarray(pixels), np.asarray(truth), np.hstack([places.min(1), places.max(1)]))

    def resized(self, width: int, height: int) -> "Exhibit":
        pixels = cv2.resize(self.pixels, (width, height), interpolation=cv2.INTER_AREA)
        truth = cv2.resize(self.truth, (width, height), interpolation=cv2.INTER_AREA)
        zoom = np.array([width, height]) / self.pixels.shape[1::-1]
        return Exhibit(np.asarray(pixels), np.asarray(truth), self.boxes * np.tile(zoom, 2))


def log_uniform(random: Generator, low: float, high: float) -> float:
    return math.exp(random.uniform(math.log(low), math.log(high)))


def smooth_noise(random: Generator, shape: tuple[int, ...], grain_px: float) -> Floats:
    """Return noise with a deviation of about 1 that varies over some distance."""
    coarse = random.standard_normal([int(side / grain_px) + 2 for side in shape[:2]], np.float32)
    return np.asarray(cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC))


class Sheet:
    """A simulated piece of paper, built up in layers.

    Places are (x, y) in pixels. Clutter is placed about the signature's `box`, and sized by its `radius`. A layer's
    cover is how much of each pixel it covers, from 0 to 255.
    """

    def __init__(self, width: int, height: int, box: Floats, radius: float, random: Generator, stock: Stock) -> None:
        self.width = width
        self.height = height
        self.box = box
        self.radius = radius
        self.random = random
        self.stock = stock
        self.paper = np.full(3, random.uniform(0.9, 0.99), np.float32)
        self.boxes: list[Floats] = []
        self.pens: list[tuple[Floats, float, Colour]] = []  # each one's darkness, usual level and colour
        self.surround: tuple[Floats, Floats] | None = None  # the share of each pixel that is not paper, and its RGB
        self._light = [np.ones((height, width), np.float32) for _ in range(3)]  # that the print lets through
        self._print = np.zeros((height, width), np.float32)

    def blank(self) -> Pixels:
        """Return an empty layer to draw on."""
        return np.zeros((self.height, self.width), np.uint8)

    def in_radii(self, low: float, high: float) -> float:
        """Return a random length in pixels, between two that are given in the signature's radii."""
        return self.radius * log_uniform(self.random, low, high)

    def place(self, across: tuple[float, float], down: tuple[float, float]) -> Floats:
        """Return a random place. The ranges are in shares of the signature's box, from its top left."""
        shares = np.array([self.random.uniform(*across), self.random.uniform(*down)])
        return np.asarray(self.box[:2] + shares * (self.box[2:] - self.box[:2]))

    def some_colour(self, black_share: float) -> Colour:
        return BLACK if self.random.random() < black_share else COLOURS[self.random.integers(len(COLOURS))]

    def pasted(self, cover: Pixels, centre: Floats, turn_deg: float = 0.0, zoom: float = 1.0) -> Pixels:
        """Return a layer that holds a picture, turned anticlockwise about its centre."""
        if zoom < 0.8:
            size = max(1, round(cover.shape[1] * zoom)), max(1, round(len(cover) * zoom))
            cover = np.asarray(cv2.resize(cover, size, interpolation=cv2.INTER_AREA))
            zoom = 1.0
        middle = np.array(cover.shape[::-1]) // 2
        matrix = cv2.getRotationMatrix2D(middle.tolist(), turn_deg, zoom)
        matrix[:, 2] += np.rint(centre) - middle
        return np.asarray(cv2.warpAffine(cover, matrix, (self.width, self.height)))

    def write(self, darkness: Pixels, level: float, colour: Colour, is_signature: bool) -> None:
        """Add a layer of handwriting."""
        self.pens.append((darkness * np.float32(1 / 255), level, colour))
        left, top, width, height = cv2.boundingRect((darkness > 255 * 0.3 * level).view(np.uint8))
        if is_signature and width:
            self.boxes.append(np.array([left, top, left + width, top + height], float))

    def print(self, cover: Pixels | Floats, strength: float, colour: Colour = BLACK) -> None:
        """Add a layer of anything but handwriting. Its cover runs to 255, where it takes `strength` of the light."""
        share = np.asarray(cover * np.float32(1 / 255), np.float32)
        np.maximum(self._print, share, out=self._print)
        for light, absorbed in zip(self._light, colour, strict=True):
            light *= 1 - np.float32(strength * absorbed) * share

    def rule(self, paths: Sequence[Floats], width_px: float, strength: float, colour: Colour = BLACK) -> None:
        """Print lines along paths of (x, y) points. Some come out stepped, as from a coarse printer."""
        cover = stroked(self.blank(), paths, width_px)
        self.print(255 * (cover > 110).view(np.uint8) if self.random.random() < 0.25 else cover, strength, colour)

    def scan(self) -> Exhibit:
        """Return the sheet as a good scanner would give it."""
        light = [channel.copy() for channel in self._light]
        written = np.zeros_like(self._print)
        printed = self._print.copy()
        print_darkness = 1 - sum(self._light) / 3
        for darkness, level, colour in self.pens:
            np.maximum(written, darkness / np.float32(level), out=written)
            printed[(darkness > 0.3 * level) & (print_darkness < HIDES * level * np.mean(colour))] = 0
            for channel, absorbed in zip(light, colour, strict=True):
                channel *= 1 - np.float32(absorbed) * darkness
        if self.surround:
            outside, rgb = self.surround
            written *= 1 - outside
            printed = np.maximum(printed, cv2.dilate(outside, np.ones((7, 7), np.uint8)))
            for index, channel in enumerate(light):
                channel += outside * (rgb[index] / self.paper[index] - channel)
        grain = self.random.standard_normal(written.shape, np.float32) * np.float32(self.random.uniform(0.3, 2.5))
        planes = [255 * paper * channel + grain for paper, channel in zip(self.paper, light, strict=True)]
        truth = [(cover - 0.15) * (255 / 0.25) for cover in (written, printed)]
        return Exhibit(_merged(planes), _merged(truth), np.reshape(self.boxes, (-1, 4)))


def _merged(planes: Sequence[Floats]) -> Pixels:
    return np.asarray(cv2.merge([plane.clip(0, 255).astype(np.uint8) for plane in planes]))


def stroked(layer: Pixels, paths: Sequence[Floats], width_px: float) -> Pixels:
    """Draw smooth lines on a layer, and return it. One under a pixel wide comes out paler, as it does in a scan."""
    fixed = [np.rint(np.clip(path, -3e4, 3e4) * (1 << SUBPIXEL_BITS)).astype(np.int32) for path in paths]
    level = round(255 * min(1.0, 0.35 + width_px / 2))
    cv2.polylines(layer, fixed, False, level, max(1, round(width_px - 0.7)), cv2.LINE_AA, SUBPIXEL_BITS)
    return layer


def turned(points: Floats, centre: Floats, turn_deg: float) -> Floats:
    """Turn (x, y) offsets anticlockwise as seen, and add them to a centre."""
    cos = math.cos(math.radians(turn_deg))
    sin = math.sin(math.radians(turn_deg))
    return np.asarray(points @ np.array([[cos, -sin], [sin, cos]]) + centre)
