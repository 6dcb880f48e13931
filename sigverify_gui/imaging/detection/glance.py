"""A first look at a thumbnail, which lets the usual crop of one signature skip the search of a page."""

import math

import cv2
import numpy as np
from PIL import Image

from sigverify_gui.base.arrays import Indices, Pixels
from sigverify_gui.imaging.detection.marks import components
from sigverify_gui.imaging.separation.paper import histogram

LARGEST_PX = 1_800_000  # few crops are larger, and the thumbnail of such an image shows too little of it
PORTRAIT = 1.2  # most pages are this upright, and few signatures
BORDER_SHARE = 0.06  # where a crop keeps scraps of the box that it was cut from
SAMPLED_PX = 40_000  # how many of the image's pixels are looked at
LEAST_CONTRAST, INK_SHARE = 12, 0.25  # in grey levels; of the way from the paper to the darkest ink
RULE_SHARE = 0.4  # of the frame; a straight run this long is printed
BLOCK_PX, MOST_BLOCKS = 7, 0.12  # paragraphs run together into solid blocks, and strokes do not
SPECK_PX, MOST_PARTS = 4, 24
LEAST_FRAME_SHARE = 0.2  # below this the thumbnail is too coarse to tell type from writing
TALLEST_PART_SHARE, MOST_FILL = 0.45, 0.5
WIDEST_GAP_ACROSS, WIDEST_GAP_DOWN = 0.17, 0.1  # of the ink's width and height
MOST_LINE_SPANS = 14.0  # the ink's outline, in lengths of its own width plus height


def plainly_one_signature(image: Image.Image) -> bool:
    """Say whether the ink is a few open strokes that hang together. False only means "look closer"."""
    if image.width * image.height > LARGEST_PX or image.height > PORTRAIT * image.width:
        return False
    ink = _thumbnail_ink(image)
    if cv2.countNonZero(cv2.erode(ink, np.ones((BLOCK_PX, BLOCK_PX), np.uint8))) > MOST_BLOCKS * cv2.countNonZero(ink):
        return False
    if cv2.countNonZero(ink) > MOST_FILL * math.prod(cv2.boundingRect(ink)[2:]):
        return False
    ink = _without_rules(ink)
    _, boxes, areas = components(ink)
    boxes = boxes[areas > SPECK_PX]
    if not 0 < len(boxes) <= MOST_PARTS:
        return False
    low, high = boxes[:, :2], boxes[:, 2:]
    width, height = (high.max(0) - low.min(0)).tolist()
    return bool(
        height >= LEAST_FRAME_SHARE * len(ink)
        and (high - low)[:, 1].max() >= TALLEST_PART_SHARE * height
        and np.count_nonzero(ink[1:] != ink[:-1]) <= MOST_LINE_SPANS * (width + height) / 2
        and _widest_gap(low[:, 0], high[:, 0]) <= WIDEST_GAP_ACROSS * width
        and _widest_gap(low[:, 1], high[:, 1]) <= WIDEST_GAP_DOWN * height
    )


def _thumbnail_ink(image: Image.Image) -> Pixels:
    """Sample rather than average: the cost is then the same at any size, and thin strokes keep their darkness."""
    zoom = min(1.0, (SAMPLED_PX / (image.width * image.height)) ** 0.5)
    size = max(1, round(image.width * zoom)), max(1, round(image.height * zoom))
    small = image.resize(size, Image.Resampling.NEAREST)
    grey = np.asarray(small if small.mode == "L" else small.convert("L"))
    counts = histogram(grey.copy()).cumsum()
    darkest, paper = counts.searchsorted([0.002 * grey.size, 0.5 * grey.size]).tolist()
    ink = cv2.threshold(grey, paper - max(LEAST_CONTRAST, INK_SHARE * (paper - darkest)), 1, cv2.THRESH_BINARY_INV)[1]
    return np.ascontiguousarray(cv2.dilate(ink, np.ones((3, 3), np.uint8))[::2, ::2], np.uint8)


def _without_rules(ink: Pixels) -> Pixels:
    rows, columns = (int(RULE_SHARE * side) | 1 for side in ink.shape)
    level = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((1, columns), np.uint8))
    upright = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((min(2 * rows + 1, len(ink) | 1), 1), np.uint8))
    border = int(BORDER_SHARE * min(ink.shape))
    rest = np.asarray(cv2.subtract(ink, cv2.max(level, upright)), np.uint8)
    return rest[border : rest.shape[0] - border, border : rest.shape[1] - border]


def _widest_gap(starts: Indices, ends: Indices) -> int:
    order = starts.argsort()
    return int((starts[order][1:] - np.maximum.accumulate(ends[order])[:-1]).max(initial=0))
