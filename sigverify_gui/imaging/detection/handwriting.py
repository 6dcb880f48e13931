"""Handwriting among type: gathering it into groups, and weighing how much each looks like a signature."""

import math

import cv2
import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Mask, Pixels
from sigverify_gui.imaging.detection.marks import Marks, components, enclosing, gaps, linked

# Lengths are in heights of the page's own type.
TALLEST_TYPE, MENDED_BREAK, SHORTEST_SEED, SMALLEST_PIECE = 1.9, 0.12, 2.0, 0.7
WORD_GAP, LETTER_GAP, LONGEST_TAIL, NARROWEST = 4.0, 2.0, 8.0, 3.0
SHARED_HEIGHT = 0.5  # of the lower of two parts, for them to be on one line
LARGEST_SHARE = 0.6  # of the page's side; anything larger is a frame or a drawing
SPECK, GRAIN_CELL, GRAIN_SPECKS = 0.4, 3.0, 4.0  # grain is more than so many specks to a cell
MOST_SEEDS = 400

FEATURES = ("width", "height", "shape", "fill", "slant", "flow", "type", "intricacy", "grain", "opening", "edge")
# A logistic model, fitted by benchmarks/pages.py --fit.
WEIGHTS = (0.62, 6.0, -5.06, -6.68, 8.37, 0.79, -4.19, 2.32, -1.01, -6.84, -40.06)
BIAS = -15.79


def signature_likeness(features: Floats) -> Floats:
    """Return a score from 0 to 1 for each row of features."""
    return np.asarray(0.5 + 0.5 * np.tanh((features @ np.array(WEIGHTS) + BIAS) / 2))


def written_groups(marks: Marks) -> tuple[Indices, Floats]:
    """Return the boxes of whatever stands taller than the type, and a row of `FEATURES` for each."""
    letters = marks.typed & marks.drawn
    unit = float(np.median(marks.heights[letters])) if letters.any() else math.sqrt(marks.ink.size) / 120
    type_ = marks.typed & (marks.heights <= TALLEST_TYPE * unit)
    type_ |= marks.typed_sideways & (marks.widths <= TALLEST_TYPE * unit)
    frames = (marks.heights > LARGEST_SHARE * len(marks.ink)) | (marks.widths > LARGEST_SHARE * marks.ink.shape[1])
    loose = marks.only(~type_ & ~frames & ~_grain(marks, unit))
    boxes = _gathered(loose, unit)
    features = [_features(marks, loose, type_, box, unit) for box in boxes]
    return np.array(boxes, np.int64).reshape(-1, 4), np.array(features).reshape(-1, len(FEATURES))


def _grain(marks: Marks, unit: float) -> Mask:
    """Return the small marks where a copier has peppered the paper. Elsewhere they may be bits of a faint stroke."""
    cells = ((marks.boxes[:, :2] + marks.boxes[:, 2:]) / (2 * GRAIN_CELL * unit)).astype(int)
    sizes = np.maximum(marks.widths, marks.heights)
    specks = np.zeros(cells.max(0) + 1, np.float32)
    np.add.at(specks, tuple(cells[sizes < SPECK * unit].T), 1)
    peppered = cv2.blur(specks, (5, 5))[tuple(cells.T)] > GRAIN_SPECKS
    return np.asarray(peppered & (sizes < SHORTEST_SEED * unit))


def _gathered(loose: Pixels, unit: float) -> list[Indices]:
    """Join tall pieces along their line, then take in the small letters beside them."""
    reach = max(1, round(MENDED_BREAK * unit))  # a fax breaks a thin stroke into dashes
    _, pieces, areas = components(np.asarray(cv2.dilate(loose, np.ones((2 * reach + 1,) * 2, np.uint8)), np.uint8))
    pieces = pieces + reach * np.array([1, 1, -1, -1])
    widths, heights = (pieces[:, 2:] - pieces[:, :2]).T
    tall = np.flatnonzero((heights >= SHORTEST_SEED * unit) & (widths >= SMALLEST_PIECE * unit))
    tall = tall[np.argsort(-areas[tall], kind="stable")[:MOST_SEEDS]]
    small = pieces[(heights < SHORTEST_SEED * unit) & (np.maximum(widths, heights) >= SMALLEST_PIECE * unit)]
    boxes = [_extended(box, small, unit) for box in _joined(pieces[tall], unit)]
    return [box for box in _joined(np.array(boxes).reshape(-1, 4), unit) if box[2] - box[0] >= NARROWEST * unit]


def _joined(boxes: Indices, unit: float) -> list[Indices]:
    across, down = gaps(boxes, boxes)
    heights = boxes[:, 3] - boxes[:, 1]
    groups = linked((across <= WORD_GAP * unit) & (-down >= SHARED_HEIGHT * np.minimum.outer(heights, heights)))
    return [enclosing(boxes[groups == group]) for group in np.unique(groups)]


def _extended(box: Indices, small: Indices, unit: float) -> Indices:
    across, down = gaps(box[None], small)
    level = small[(across[0] <= LONGEST_TAIL * unit) & (-down[0] >= SHARED_HEIGHT * (small[:, 3] - small[:, 1]))]
    while True:
        near = gaps(box[None], level)[0][0] <= LETTER_GAP * unit
        if not near.any():
            return box
        box, level = enclosing(np.vstack([box, level[near]])), level[~near]


def _features(marks: Marks, loose: Pixels, type_: Mask, box: Indices, unit: float) -> list[float]:
    left, top, right, bottom = box.tolist()
    width, height = right - left, bottom - top
    window = np.s_[top:bottom, left:right]
    inked, written = max(1, cv2.countNonZero(marks.ink[window])), max(1, cv2.countNonZero(loose[window]))
    inside = np.unique(marks.labels[window][loose[window] > 0]) - 1
    lengths, areas = marks.lengths[inside], marks.areas[inside]
    outlines = cv2.findContours(marks.ink[window], cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    text = marks.boxes[type_ & marks.drawn]
    rows, columns = marks.ink.shape
    return [
        min(math.log(width / unit), math.log(16)),  # a signature is some words long, and gains nothing by more
        min(math.log(height / unit), math.log(5)),
        max(0.0, abs(math.log(width / height / 3)) - math.log(2)),  # neither a line of prose nor a tick or a ring
        max(written / (width * height), 0.12),  # a pen leaves most of its box empty, and a logo does not
        _slant(loose[window]),
        math.log(1 + float(lengths**2 @ (lengths / areas) / max(1, lengths.sum())) / unit),  # long thin strokes
        1 - written / inked,
        math.log(min(max(lengths.sum() / math.hypot(width, height), 1), 3)),  # a tick is hardly longer than its box
        max(len(outlines) * unit**2 / (width * height), 1.0),  # grain and halftones are all specks and holes
        max(0.0, 0.6 - float((text[:, 3] < bottom).mean())) if len(text) else 0.0,  # it follows what it signs
        max(0.0, 0.1 - min(left / columns, top / rows, 1 - right / columns, 1 - bottom / rows)),
    ]


def _slant(ink: Pixels) -> float:
    """Return the share of the edges that run obliquely. Those of type, tables and stamps are level or upright."""
    smooth = cv2.GaussianBlur(ink.astype(np.float32), (5, 5), 1)
    across, down = cv2.Sobel(smooth, cv2.CV_32F, 1, 0), cv2.Sobel(smooth, cv2.CV_32F, 0, 1)
    return float(2 * np.abs(across * down).sum() / ((across**2 + down**2).sum() + 1e-6))
