"""Running the network that tells handwriting from print. docs/reference/separator.md describes it.

Its weights and every value inside it are whole numbers, so each processor gives the same answer to the last bit.
"""

import threading
from dataclasses import dataclass

import cv2
import numpy as np

from sigverify_gui.base.arrays import Pixels, Record
from sigverify_gui.base.kernels import kernel
from sigverify_gui.base.resources import resource

WEIGHTS = "separator.onnx"
STRIDE_PX = 32  # a picture is padded to a multiple of this
CORE_CELL_PX = 8
EVEN = 128  # this output is a probability of a half
STEPS_PER_LOGIT = 16
PAPER_CELL_PX = 4
PAPER_REACH_CELLS = 11
DARKEST_PAPER = 48

_thread_local = threading.local()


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


def _network() -> cv2.dnn.Net:
    """Return this thread's copy of the network. Threads cannot share one, since it holds its own working memory."""
    if not hasattr(_thread_local, "network"):
        _thread_local.network = cv2.dnn.readNetFromONNX(np.fromfile(resource(WEIGHTS), np.uint8))
    network: cv2.dnn.Net = _thread_local.network
    return network


def odds_of(pixels: Pixels) -> Odds:
    """Run the network on a grey or RGB picture in which a signature's radius is about 20 to 150 pixels."""
    planes = network_input(pixels)
    network = _network()
    height, width = pixels.shape[:2]
    network.setInput(planes[None])
    folded, core = network.forward(["pixels", "core"])
    handwriting, printed = np.empty((2, *planes.shape[1:]), np.uint8)
    for channel, values in enumerate(folded[0]):  # each output cell holds 2 by 2 pixels of both
        (handwriting, printed)[channel // 4][channel // 2 % 2 :: 2, channel % 2 :: 2] = values
    cells = core[0, 0, : -(-height // CORE_CELL_PX), : -(-width // CORE_CELL_PX)]
    darkness = planes[:3, :height, :width].max(0)
    return Odds(handwriting[:height, :width], printed[:height, :width], np.array(cells, np.uint8), darkness)
