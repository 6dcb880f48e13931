"""A mask taken apart into connected marks."""

from dataclasses import dataclass

import cv2
import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Mask, Pixels, Record
from sigverify_gui.base.kernels import kernel

SMALLEST_LETTER_PX = 5
LEAST_SLENDERNESS = 1.6  # a mark's line over its thickness; a speck has about 1


@dataclass(frozen=True)
class Marks(Record):
    """The connected parts of some ink. Mark `i` has the label `i + 1`."""

    ink: Pixels
    labels: Indices
    boxes: Indices  # left, top, right, bottom
    areas: Indices
    lengths: Floats  # of the line that would draw each
    drawn: Mask  # made of strokes, unlike a speck or a blot

    @property
    def heights(self) -> Indices:
        return np.asarray(self.boxes[:, 3] - self.boxes[:, 1])

    @property
    def widths(self) -> Indices:
        return np.asarray(self.boxes[:, 2] - self.boxes[:, 0])


def find_marks(ink: Pixels) -> Marks:
    """Split a mask of 0 and 1 into its 8-connected marks, and measure each."""
    labels, boxes, areas = components(ink)
    lengths = line_lengths(labels, len(boxes))
    sizes = (boxes[:, 2:] - boxes[:, :2]).max(1)
    drawn = (sizes >= SMALLEST_LETTER_PX) & (lengths**2 >= LEAST_SLENDERNESS * 4 * areas)
    return Marks(ink, labels, boxes, areas, lengths, drawn)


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
                boxes[label, 0] = min(boxes[label, 0], column)
                boxes[label, 2] = max(boxes[label, 2], column + 1)
                boxes[label, 3] = row + 1
                areas[label] += 1
    return boxes[1:], areas[1:]


def enclosing(boxes: Indices) -> Indices:
    """Return the one box round several."""
    return np.concatenate([boxes[:, :2].min(0), boxes[:, 2:].max(0)])


def gaps(boxes: Indices, others: Indices) -> tuple[Indices, Indices]:
    """Return the gap across and the gap down from each box to each other one. An overlap is negative."""
    box = boxes[:, None]
    other = others[None]
    apart = np.maximum(box[..., :2], other[..., :2]) - np.minimum(box[..., 2:], other[..., 2:])
    return apart[..., 0], apart[..., 1]


def linked(near: Mask) -> Indices:
    """Return a group number from 0 for each item, given which pairs belong together."""
    groups = np.arange(len(near))
    while True:
        lowest = np.where(near, groups, groups[:, None]).min(1, initial=len(near))
        if (lowest == groups).all():
            return np.unique(groups, return_inverse=True)[1]
        groups = lowest[lowest]


@kernel
def line_lengths(labels: Indices, count: int) -> Floats:
    """Return half of each part's outline, which for a stroke is its length whatever its width."""
    lengths = np.zeros(count + 1)
    height, width = labels.shape
    for row in range(height):
        for column in range(width):
            label = labels[row, column]
            if label:
                starts_down = row == 0 or labels[row - 1, column] == 0
                starts_across = column == 0 or labels[row, column - 1] == 0
                lengths[label] += starts_down + starts_across
    return lengths[1:]
