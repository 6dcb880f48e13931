"""Running the network that tells handwriting from print. docs/reference/separator.md describes it.

Its weights and every value inside it are whole numbers, so each processor gives the same answer to the last bit.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from sigverify_gui.base.arrays import Pixels, Record
from sigverify_gui.base.kernels import kernel
from sigverify_gui.base.resources import resource
from sigverify_gui.imaging.separation.convolution import Convolution, Features, joined

WEIGHTS = "separator.npz"
STRIDE_PX = 32  # a picture is padded to a multiple of this
CORE_CELL_PX = 8
EVEN = 128  # this output is a probability of a half
STEPS_PER_LOGIT = 16
PAPER_CELL_PX = 4
PAPER_REACH_CELLS = 11
DARKEST_PAPER = 48
LEVELS = 5
CORE_LEVEL = 2  # has a cell for `CORE_CELL_PX`
HEADS = "pixels", "core"


def _darkness_table() -> Pixels:
    """Tabulate, by the paper's level and the pixel's, the square root of the share of the light that is missing."""
    paper, seen = np.ogrid[:256, :256]
    return np.asarray(np.rint(255 * np.sqrt((paper - seen).clip(0) / np.maximum(paper, DARKEST_PAPER))), np.uint8)


_DARKNESS = _darkness_table()


@dataclass(frozen=True)
class Odds(Record):
    """The network's log odds, from 0 to 255 with `EVEN` in the middle. A pixel can be both handwriting and print."""

    handwriting: Pixels
    print: Pixels
    core: Pixels  # for each cell of `CORE_CELL_PX`: it lies in the middle of a signature
    darkness: Pixels  # what it was shown: the darkest of each pixel's colours


def scaled(pixels: Pixels, zoom: float) -> Pixels:
    """Resize a picture by only those of OpenCV's methods that are exact on every processor."""
    height, width = pixels.shape[:2]
    size = max(1, round(width * zoom)), max(1, round(height * zoom))
    while pixels.shape[1] >= 1.6 * size[0] and min(pixels.shape[:2]) >= 2:
        even = pixels[: len(pixels) & ~1, : pixels.shape[1] & ~1]
        pixels = np.asarray(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR_EXACT))


def network_input(pixels: Pixels) -> Pixels:
    """Return four padded planes for a grey or RGB picture: each colour's darkness, and the paper's own shade."""
    height, width = pixels.shape[:2]
    down, across = -height % STRIDE_PX, -width % STRIDE_PX
    padded = cv2.copyMakeBorder(pixels, 0, down, 0, across, cv2.BORDER_REPLICATE)
    small = cv2.resize(padded, None, fx=1 / PAPER_CELL_PX, fy=1 / PAPER_CELL_PX, interpolation=cv2.INTER_AREA)
    closed = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((PAPER_REACH_CELLS,) * 2, np.uint8))
    paper = np.asarray(cv2.resize(closed, padded.shape[1::-1], interpolation=cv2.INTER_LINEAR_EXACT))
    planes = np.zeros((4, height + down, width + across), np.uint8)
    brightest = int(np.atleast_3d(closed)[..., closed.ndim - 2].max())
    _fill(planes, np.ascontiguousarray(np.atleast_3d(pixels)), np.atleast_3d(paper), _DARKNESS, max(brightest, 1))
    return planes


@kernel
def _fill(planes: Pixels, pixels: Pixels, paper: Pixels, table: Pixels, brightest: int) -> None:
    """Look up each pixel's darkness in one pass. NumPy's indexing takes as long as the network does."""
    height, width, colours = pixels.shape
    for row in range(height):
        for column in range(width):
            for plane in range(3):
                colour = min(plane, colours - 1)
                planes[plane, row, column] = table[paper[row, column, colour], pixels[row, column, colour]]
            planes[3, row, column] = 255 - 255 * paper[row, column, colours // 2] // brightest


@cache
def _layers() -> dict[str, Convolution]:
    """Return the layers by the names that they have in training. The first of each level halves the picture."""
    layers = {}
    with np.load(resource(WEIGHTS)) as stored:
        for name in dict.fromkeys(key.rpartition(".")[0] for key in stored):
            weights, biases, shifts = (stored[f"{name}.{part}"] for part in ("weights", "biases", "shifts"))
            halves = name.startswith("down") and name.endswith(".0")
            layers[name] = Convolution.of(weights, biases, shifts, 2 if halves else 1, EVEN if name in HEADS else 0)
    return layers


def _heads(planes: Pixels) -> tuple[Features, Features]:
    """Run the U-Net, and return each of its `HEADS` without the border."""
    layers, skipped = _layers(), []
    features = np.asarray(cv2.copyMakeBorder(cv2.merge(list(planes)), 1, 1, 1, 1, cv2.BORDER_CONSTANT), np.uint8)
    for level in range(LEVELS):
        for name in (name for name in layers if name.startswith(f"down.{level}.")):
            features = layers[name](features)
        skipped.append(features)
    skipped.pop()
    for level in reversed(range(LEVELS - 1)):
        features = layers[f"up.{level}"](joined(layers[f"narrow.{level}"](features), skipped.pop()))
        if level == CORE_LEVEL:
            core = layers["core"](features)
    return layers["pixels"](features)[1:-1, 1:-1], core[1:-1, 1:-1]


def odds_of(pixels: Pixels) -> Odds:
    """Run the network on a grey or RGB picture in which a signature's radius is about 20 to 150 pixels."""
    planes = network_input(pixels)
    height, width = pixels.shape[:2]
    folded, core = _heads(planes)
    handwriting, printed = np.empty((2, *planes.shape[1:]), np.uint8)
    for channel in range(8):  # each output cell holds 2 by 2 pixels of both
        (handwriting, printed)[channel // 4][channel // 2 % 2 :: 2, channel % 2 :: 2] = folded[..., channel]
    cells = core[: -(-height // CORE_CELL_PX), : -(-width // CORE_CELL_PX), 0]
    darkness = planes[:3, :height, :width].max(0)
    return Odds(handwriting[:height, :width], printed[:height, :width], np.array(cells, np.uint8), darkness)
