"""Telling a sheet of specimens from one signature whose parts lie apart."""

import cv2
import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Mask
from sigverify_gui.imaging.marks import Marks, enclosing, gaps, linked

MOST_MARKS = 600
REACHES = tuple(np.geomspace(0.45, 2.7, 9).tolist())  # the gaps tried between specimens, in heights of the writing
DOWN_WEIGHT = 2.5  # a gap between lines parts signatures sooner than a gap between words
FRAGMENT_SHARE = 0.25  # of the usual specimen's line
LEAST_INTRICACY = 1.6  # a specimen's line over its diagonal; a dash or a plain letter has less
MOST_SPREAD = 0.45  # the deviation of the logarithm of the specimens' sizes
LEAST_COVER = 0.6  # of all the writing
SMALLEST_SHARE = 0.14  # of the narrower side of the written area; the words of a handwritten letter are smaller
MANY = 6  # no signature falls into so many intricate parts
LIKENESS, CLEAR_GAP, FAR_GAP = 0.55, 0.9, 1.2
PORTRAIT_PX = 24


def find_specimens(marks: Marks, written: Mask) -> list[Indices]:
    """Return the boxes of two or more separate signatures in reading order; none if the writing is not that."""
    chosen = np.flatnonzero(written)
    chosen = chosen[np.argsort(-marks.lengths[chosen], kind="stable")[:MOST_MARKS]]
    if len(chosen) < 2:
        return []
    boxes, lengths = marks.boxes[chosen], marks.lengths[chosen]
    height = _weighted_median(marks.heights[chosen], lengths)
    across, down = gaps(boxes, boxes)
    distances = np.hypot(across.clip(0), DOWN_WEIGHT * down.clip(0)) / height
    splits = [_split(distances, lengths, reach) for reach in REACHES]
    splits = [split for split in splits if len(split) > 1 and _are_specimens(marks, [chosen[part] for part in split])]
    if not splits:
        return []
    # Words and whole rows can pass as specimens too, but words look less alike, and rows are fewer.
    best = max(splits, key=lambda split: _merit(marks, [chosen[part] for part in split]))
    return _in_reading_order(np.array([enclosing(boxes[part]) for part in best]))


def _weighted_median(values: Indices | Floats, weights: Floats) -> float:
    order = values.argsort()
    return float(values[order][np.searchsorted(weights[order].cumsum(), weights.sum() / 2)])


def _split(distances: Floats, lengths: Floats, reach: float) -> list[Indices]:
    """Group the marks that lie within reach. A fragment goes to the nearest group, unless it is far from all."""
    groups = linked(distances <= reach)
    totals = np.bincount(groups, lengths).astype(float)
    whole = totals[groups] >= FRAGMENT_SHARE * _weighted_median(totals, totals)
    to_whole = distances[:, whole]
    nearest = np.where(to_whole.min(1) <= REACHES[-1], groups[whole][to_whole.argmin(1)], -1)
    return [np.flatnonzero(nearest == group) for group in np.unique(groups[whole])]


def _are_specimens(marks: Marks, parts: list[Indices]) -> bool:
    boxes = np.array([enclosing(marks.boxes[part]) for part in parts])
    sides = boxes[:, 2:] - boxes[:, :2]
    diagonals = np.hypot(*sides.T)
    lengths = np.array([marks.lengths[part].sum() for part in parts])
    if np.median(lengths / diagonals) < LEAST_INTRICACY or np.log(diagonals).std() > MOST_SPREAD:
        return False
    if lengths.sum() < LEAST_COVER * marks.lengths[marks.drawn & ~marks.typed].sum():
        return False
    if len(parts) >= MANY:
        return bool(np.median(diagonals) >= SMALLEST_SHARE * np.ptp(boxes.reshape(-1, 2), axis=0).min())
    # A few parts may be the words of one name. Specimens repeat one another, or lie far apart down the page.
    across, down = gaps(boxes, boxes)
    pairs = np.triu_indices(len(parts), 1)
    width, height = np.median(sides, 0)
    if (down[pairs] >= FAR_GAP * diagonals.max()).all():
        return True
    clear = (np.maximum(across, 2 * down)[pairs] >= CLEAR_GAP * min(width, height)).all()
    return bool(clear and _likeness(marks, parts) >= LIKENESS)


def _merit(marks: Marks, parts: list[Indices]) -> float:
    boxes = np.array([enclosing(marks.boxes[part]) for part in parts])
    spread = np.log(boxes[:, 2:] - boxes[:, :2]).std(0).sum()
    return float(0.2 * np.log(len(parts)) - spread)


def _likeness(marks: Marks, parts: list[Indices]) -> float:
    """Return the mean correlation between blurred portraits of the parts."""
    portraits = []
    for part in parts:
        left, top, right, bottom = enclosing(marks.boxes[part])
        ink = marks.ink[top:bottom, left:right].astype(np.float32)
        small = cv2.resize(ink, (PORTRAIT_PX, PORTRAIT_PX), interpolation=cv2.INTER_AREA)
        portrait = cv2.GaussianBlur(small, (0, 0), 1.2).ravel()
        portrait -= portrait.mean()
        portraits.append(portrait / (np.linalg.norm(portrait) + 1e-9))
    return float(np.inner(portraits, portraits)[np.triu_indices(len(parts), 1)].mean())


def _in_reading_order(boxes: Indices) -> list[Indices]:
    boxes = boxes[boxes[:, 1].argsort(kind="stable")]
    rows = linked(gaps(boxes, boxes)[1] < 0)
    return list(boxes[np.lexsort((boxes[:, 0], rows))])
