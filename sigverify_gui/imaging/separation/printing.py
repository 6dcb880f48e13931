"""Lines of print in a signature's box: many small marks that stand on one baseline, as handwriting never quite does."""

from collections.abc import Sequence

import cv2
import numpy as np

from sigverify_gui.base.arrays import Indices, Pixels
from sigverify_gui.base.kernels import kernel

FEWEST_LETTERS, FEWEST_OF_KNOWN_SIZE, SMALLEST_PX = 6, 4, 5
TALLEST_SHARE, TALLEST_OF_WIDTH = 0.3, 0.07  # of the tallest mark; of the width of all the ink
BASELINE_SLACK, WIDEST_GAP, WIDEST_LETTER, TALLER = 0.07, 2.5, 3.0, 1.7  # in letter heights
ASCENT, DESCENT = 1.7, 0.6


def find_print(mask: Pixels, outlines: Sequence[Indices]) -> tuple[Pixels, Pixels] | None:
    """Return the printed marks that do not touch the writing, and the bands that they stand in; None if there are none.

    `outlines` are the mask's, as OpenCV traces them.
    """
    if len(outlines) < FEWEST_LETTERS:
        return None
    boxes = _outer_boxes(np.concatenate(outlines).reshape(-1, 2), np.cumsum([len(one) for one in outlines]))
    if len(boxes) < FEWEST_LETTERS:
        return None
    lefts, _, widths, heights = (boxes := boxes[np.argsort(boxes[:, 0], kind="stable")]).T
    tallest = max(TALLEST_SHARE * heights.max(), TALLEST_OF_WIDTH * ((lefts + widths).max() - lefts[0]))
    letters = (heights >= SMALLEST_PX) & (widths <= WIDEST_LETTER * heights)
    rows = _rows(boxes[letters & (heights <= tallest)], FEWEST_LETTERS)
    if not len(rows):
        return None
    # Once the size of the type is known, a shorter run of it is enough, as where the writing crosses a word.
    like_type = np.abs(np.log(heights / np.median(rows[:, 4]))) <= np.log(TALLER)
    rows = np.vstack([rows, _rows(boxes[letters & like_type], FEWEST_OF_KNOWN_SIZE)])
    bands = np.zeros_like(mask)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=8)
    left, top, width, height = np.asarray(stats[:, :4], int).T
    printed = np.zeros(count, bool)
    for first, last, low, high, size in rows:
        above, below = low - ASCENT * size, high + DESCENT * size
        within = (top >= above) & (top + height <= below)
        printed |= (
            within & (width <= 4 * WIDEST_LETTER * size) & (left + width > first - 8 * size) & (left < last + 8 * size)
        )
        bands[max(low - size, 0) : high, max(first - 3 * size, 0) : last + 3 * size] = 1
    return np.asarray(printed[np.asarray(labels, np.int32)] & mask, np.uint8), bands


@kernel
def _outer_boxes(points: Indices, ends: Indices) -> Indices:
    """Return the left, top, width and height of each outline of (x, y) points that runs round ink and not a hole."""
    boxes, count, first = np.empty((len(ends), 4), np.int64), 0, 0
    for end in ends:
        left = right = last_x = points[end - 1, 0]
        top = bottom = last_y = points[end - 1, 1]
        area = 0
        for at in range(first, end):
            x, y = points[at, 0], points[at, 1]
            left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
            area, last_x, last_y = area + last_x * y - last_y * x, x, y
        boxes[count, 0], boxes[count, 1], boxes[count, 2], boxes[count, 3] = (
            left,
            top,
            right - left + 1,
            bottom - top + 1,
        )
        count, first = count + (area < 0), end
    return boxes[:count]


@kernel
def _rows(boxes: Indices, fewest: int) -> Indices:
    """Chain letters from the left. Return each long chain's ends, highest and lowest baseline, and letter height."""
    used, rows, count = np.zeros(len(boxes), np.uint8), np.empty((len(boxes), 5), np.int64), 0
    chain = np.empty(len(boxes), np.int64)
    for start in range(len(boxes)):
        left, size = boxes[start, 0], boxes[start, 3]
        right, base, chain[0], length = left + boxes[start, 2], boxes[start, 1] + size, start, 1
        low = high = base
        for other in range(start + 1, 0 if used[start] else len(boxes)):
            x, y, w, h = boxes[other, 0], boxes[other, 1], boxes[other, 2], boxes[other, 3]
            if x - right > WIDEST_GAP * size:
                break
            if abs(y + h - base) <= max(1, BASELINE_SLACK * size) and size / TALLER <= h <= size * TALLER:
                right, base, low, high = x + w, y + h, min(low, y + h), max(high, y + h)
                chain[length], length = other, length + 1
        if length >= fewest:
            for member in range(length):
                used[chain[member]] = 1
            for index, value in enumerate((left, right, low, high, size)):
                rows[count, index] = value
            count += 1
    return rows[:count]
