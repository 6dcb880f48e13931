"""A page taken apart into connected marks, with its rules set aside and its type told from the rest."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from sigverify_gui.base.arrays import Floats, Indices, Mask, Pixels, Record
from sigverify_gui.base.kernels import kernel
from sigverify_gui.imaging.separation.paper import flatten

WORKING_PX = 2.2e6  # A4 at 150 dpi, where small type still falls into letters
INK_SHARE = 0.3  # of the way from the paper to the usual ink
RULE_SHARE, SHORTEST_RULE_PX = 0.07, 75  # of the page's side; no stroke of a pen stays level for so long
SMALLEST_LETTER_PX, LARGEST_LETTER_PX = 5, 48
LEAST_SLENDERNESS = 1.6  # a mark's line over its thickness; a speck has about 1
NEIGHBOUR_HEIGHTS, BASELINE_SHARE, UNLIKE_HEIGHTS = 2.5, 0.08, 1.65
TYPE_NEIGHBOURS = 2


@dataclass(frozen=True)
class Marks(Record):
    """The connected parts of a page's ink, in working pixels. Mark `i` has the label `i + 1`."""

    ink: Pixels  # without the rules
    labels: Indices
    boxes: Indices  # left, top, right, bottom
    areas: Indices
    lengths: Floats  # of the line that would draw each
    drawn: Mask  # made of strokes, unlike a speck or a blot
    typed: Mask  # on one baseline with neighbours of its own size
    typed_sideways: Mask  # likewise, in a line that runs up or down the page
    zoom: float  # working pixels per page pixel

    @property
    def heights(self) -> Indices:
        return np.asarray(self.boxes[:, 3] - self.boxes[:, 1])

    @property
    def widths(self) -> Indices:
        return np.asarray(self.boxes[:, 2] - self.boxes[:, 0])

    def only(self, chosen: Mask) -> Pixels:
        """Return the ink of some of the marks."""
        picked, inked = np.zeros_like(self.ink), np.flatnonzero(self.ink.view(bool))
        picked.ravel()[inked] = chosen[self.labels.ravel()[inked] - 1]
        return picked


def find_marks(image: Image.Image) -> Marks | None:
    """Return the marks on a reduced copy of an image; None if it is blank."""
    grey, zoom = _reduced(image)
    flat = flatten(grey)
    if flat is None:
        return None
    ink = _without_rules(flat.darker_than(INK_SHARE))
    labels, boxes, areas = components(ink)
    lengths = line_lengths(labels, len(boxes))
    sizes = (boxes[:, 2:] - boxes[:, :2]).max(1)
    drawn = (sizes >= SMALLEST_LETTER_PX) & (lengths**2 >= LEAST_SLENDERNESS * 4 * areas)
    return Marks(ink, labels, boxes, areas, lengths, drawn, _typed(boxes), _typed(boxes[:, [1, 0, 3, 2]]), zoom)


def components(ink: Pixels) -> tuple[Indices, Indices, Indices]:
    """Return the labels, boxes and areas of the connected parts."""
    count, found = cv2.connectedComponents(ink, connectivity=8)
    labels = np.asarray(found, np.int32)
    return labels, *_extents(labels, count)


@kernel
def _extents(labels: Indices, count: int) -> tuple[Indices, Indices]:
    """Return each part's box and area. OpenCV takes several times as long, since it measures the paper too."""
    boxes, areas = np.zeros((count, 4), np.int64), np.zeros(count, np.int64)
    for row in range(len(labels)):
        line = labels[row]
        for column in range(len(line)):
            label = line[column]
            if label:
                if not areas[label]:
                    boxes[label, 0], boxes[label, 1] = column, row
                boxes[label, 0], boxes[label, 2] = min(boxes[label, 0], column), max(boxes[label, 2], column + 1)
                boxes[label, 3] = row + 1
                areas[label] += 1
    return boxes[1:], areas[1:]


def enclosing(boxes: Indices) -> Indices:
    """Return the one box round several."""
    return np.concatenate([boxes[:, :2].min(0), boxes[:, 2:].max(0)])


def gaps(boxes: Indices, others: Indices) -> tuple[Indices, Indices]:
    """Return the gap across and the gap down from each box to each other one. An overlap is negative."""
    one, other = boxes[:, None], others[None]
    apart = np.maximum(one[..., :2], other[..., :2]) - np.minimum(one[..., 2:], other[..., 2:])
    return apart[..., 0], apart[..., 1]


def linked(near: Mask) -> Indices:
    """Return a group number from 0 for each item, given which pairs belong together."""
    groups = np.arange(len(near))
    while True:
        lowest = np.where(near, groups, groups[:, None]).min(1, initial=len(near))
        if (lowest == groups).all():
            return np.unique(groups, return_inverse=True)[1]
        groups = lowest[lowest]


def _typed(boxes: Indices) -> Mask:
    heights = boxes[:, 3] - boxes[:, 1]
    letters = np.flatnonzero((heights >= SMALLEST_LETTER_PX) & (heights <= LARGEST_LETTER_PX))
    letters = letters[boxes[letters, 3].argsort(kind="stable")]
    typed = np.zeros(len(boxes), bool)
    typed[letters] = _in_a_row(boxes[letters])
    return typed


def _reduced(image: Image.Image) -> tuple[Pixels, float]:
    excess = math.sqrt(image.width * image.height / WORKING_PX)
    step = max(1, int(excess + 0.15))
    grey = np.asarray((image.reduce(step) if step > 1 else image).convert("L"))
    rest = step / excess
    if rest > 0.85 or min(grey.shape) < 2:
        return grey, 1 / step
    return np.asarray(cv2.resize(grey, None, fx=rest, fy=rest, interpolation=cv2.INTER_AREA), np.uint8), rest / step


def _without_rules(ink: Pixels) -> Pixels:
    """Take out long level and upright lines, and join again the strokes that crossed them."""
    length = max(SHORTEST_RULE_PX, int(RULE_SHARE * math.sqrt(ink.size))) | 1
    for along, across in (((1, length), (3, 1)), ((length, 1), (1, 3))):
        # Widening by a pixel either way keeps a thin rule in one piece where the scan is slightly askew.
        widen = np.ones(across, np.uint8)
        rules = cv2.morphologyEx(cv2.dilate(ink, widen), cv2.MORPH_OPEN, np.ones(along, np.uint8))
        if cv2.countNonZero(rules):
            rest = cv2.subtract(ink, rules)
            bridge = np.ones((4 * across[0] - 3, 4 * across[1] - 3), np.uint8)
            ink = np.asarray(cv2.min(ink, cv2.morphologyEx(rest, cv2.MORPH_CLOSE, bridge)), np.uint8)
    return ink


@kernel
def line_lengths(labels: Indices, count: int) -> Floats:
    """Return half of each part's outline, which for a stroke is its length whatever its width."""
    lengths = np.zeros(count + 1)
    height, width = labels.shape
    for row in range(height):
        for column in range(width):
            label = labels[row, column]
            if label:
                lengths[label] += (row == 0 or labels[row - 1, column] == 0) + (
                    column == 0 or labels[row, column - 1] == 0
                )
    return lengths[1:]


@kernel
def _in_a_row(boxes: Indices) -> Mask:
    """Say which boxes, sorted by their bottoms, stand close to others of their size on the same baseline."""
    neighbours = np.zeros(len(boxes), np.int64)
    for one in range(len(boxes)):
        height = boxes[one, 3] - boxes[one, 1]
        for other in range(one + 1, len(boxes)):
            if boxes[other, 3] - boxes[one, 3] > max(1.0, BASELINE_SHARE * height):
                break
            other_height = boxes[other, 3] - boxes[other, 1]
            low, high = min(height, other_height), max(height, other_height)
            gap = max(boxes[one, 0], boxes[other, 0]) - min(boxes[one, 2], boxes[other, 2])
            if high <= UNLIKE_HEIGHTS * low and gap <= NEIGHBOUR_HEIGHTS * low:
                neighbours[one] += 1
                neighbours[other] += 1
    return neighbours >= TYPE_NEIGHBOURS
