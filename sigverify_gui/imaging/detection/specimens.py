"""Telling a sheet of specimens from one signature whose parts lie apart."""

from dataclasses import dataclass

import cv2
import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Mask
from sigverify_gui.imaging.detection.components import Marks, enclosing, gaps, linked

MOST_MARKS = 600
MOST_SPECIMENS = 60
REACHES = tuple(np.geomspace(5.6, 0.08, 24).tolist())  # the gaps tried between specimens, in heights of the writing
CROWDED = 0.45  # the letters of one word can be so far apart
MERIT_WEIGHTS = 1.0, 0.33, 0.11, -0.74, -0.41  # in the order of `merit`; fitted on sheets of half the writers
STRAY_GAP, STRAY_OVERHANG = 0.3, 0.15  # of a specimen's height and width
DOWN_WEIGHT = 2.5  # a gap between lines parts signatures sooner than a gap between words
FRAGMENT_SHARE = 0.25  # of the usual specimen's line
FRAGMENT_REACH = 1.8  # in heights of the writing
LEAST_INTRICACY = 1.6  # a specimen's line over its diagonal; a dash or a plain letter has less
MOST_SPREAD = 0.45  # the deviation of the logarithm of the specimens' sizes
LEAST_COVER = 0.6  # of all the writing
SMALLEST_SHARE = 0.14  # of the narrower side of the written area; the words of a handwritten letter are smaller
MANY = 6  # a signature falls into so many parts only as its letters, which are plain and unlike one another
ALIKE = 0.45
REPEATED = 0.65
BEYOND_A_LETTER = 2.2
# By the number of parts. The halves of one signature seldom correlate above 0.45, and two of one writer's signatures
# usually do. The more parts there are, the less likely that they are one name.
LIKENESS = {2: 0.6, 3: 0.45, 4: 0.3, 5: 0.2}
SIDE_BY_SIDE_LIKENESS = 0.78  # two parts on one line are far more often a first name and a surname
# More lines than one name takes, each as intricate as a word, are a list of signers.
MOST_LINES = 3
A_WORD = 3.0
CLEAR_GAP = 0.9  # of a specimen's shorter side
FAR_GAP = 2.0  # of its diagonal
THUMBNAIL_PX = 24
LABEL_LIKENESS = 0.7  # of the specimens' usual likeness to one another


@dataclass(frozen=True)
class _Split:
    """One way of dividing the writing into parts."""

    boxes: Indices
    lengths: Floats
    correlations: Floats  # between every two parts
    cover: float  # the share of all the writing that is in a part
    reaches: list[float]  # the values in `REACHES` that give this split, widest first

    @property
    def sides(self) -> Indices:
        return np.asarray(self.boxes[:, 2:] - self.boxes[:, :2])

    @property
    def likeness(self) -> float:
        return float(self.correlations.mean())

    @property
    def merit(self) -> float:
        """A score by which the best split is chosen.

        Whole rows and single words can pass as specimens too. But rows are fewer, and words lie closer and are more
        varied.
        """
        count, gap, steadiness = np.log([len(self.boxes), self.reaches[0], len(self.reaches)])
        variety = self.correlations.std(), np.log(self.sides).std(0).sum()
        return float(np.dot(MERIT_WEIGHTS, (count, gap, steadiness, *variety)))


def find_specimens(marks: Marks, written: Mask, ruled: bool) -> list[Indices]:
    """Return the boxes of two or more separate signatures in reading order; none if the writing is not that.

    On a sheet that is `ruled` into cells, two that lie side by side need be no more alike than any two.
    """
    chosen = np.flatnonzero(written)
    chosen = chosen[np.argsort(-marks.lengths[chosen], kind="stable")[:MOST_MARKS]]
    if len(chosen) < 2:
        return []
    boxes, lengths = marks.boxes[chosen], marks.lengths[chosen]
    height = _weighted_median(marks.heights[chosen], lengths)
    across, down = gaps(boxes, boxes)
    distances = np.hypot(across.clip(0), DOWN_WEIGHT * down.clip(0)) / height
    strays = marks.boxes[marks.drawn & ~written & (marks.widths > marks.heights)]
    tried: dict[tuple[int, ...], tuple[list[Indices], list[float]]] = {}
    for reach in REACHES:
        parts: list[Indices] = [chosen[part] for part in _split(distances, lengths, reach)]
        if 1 < len(parts) <= MOST_SPECIMENS:
            tried.setdefault(tuple(map(len, parts)), (parts, []))[1].append(reach)
    splits = (_described_split(marks, parts, strays, reaches) for parts, reaches in tried.values())
    plausible = (split for split in splits if _are_specimens(split, ruled))
    best = max(plausible, key=lambda split: split.merit, default=None)
    return _in_reading_order(_without_label(marks, best.boxes)) if best else []


def _without_label(marks: Marks, boxes: Indices) -> Indices:
    """Leave out writing that stands alone above or below a set of specimens, and is unlike them all."""
    likeness = np.zeros((len(boxes),) * 2)
    likeness[np.triu_indices(len(boxes), 1)] = _correlations(marks, boxes)
    to_others = (likeness + likeness.T).sum(1) / (len(boxes) - 1)
    alone = (gaps(boxes, boxes)[1] < 0).sum(1) == 1
    outermost = np.isin(boxes[:, 1], (boxes[:, 1].min(), boxes[:, 1].max()))
    unlike = to_others < LABEL_LIKENESS * np.median(to_others)
    return boxes[~(alone & outermost & unlike)] if not alone.all() and len(boxes) > MOST_LINES else boxes


def _weighted_median(values: Indices | Floats, weights: Floats) -> float:
    order = values.argsort()
    return float(values[order][np.searchsorted(weights[order].cumsum(), weights.sum() / 2)])


def _split(distances: Floats, lengths: Floats, reach: float) -> list[Indices]:
    """Group the marks that lie within reach. A fragment goes to the nearest group, unless it is far from all."""
    groups = linked(distances <= reach)
    totals = np.bincount(groups, lengths).astype(float)
    whole = totals[groups] >= FRAGMENT_SHARE * _weighted_median(totals, totals)
    to_whole = distances[:, whole]
    nearest = np.where(to_whole.min(1) <= FRAGMENT_REACH, groups[whole][to_whole.argmin(1)], -1)
    return [np.flatnonzero(nearest == group) for group in np.unique(groups[whole])]


def _with_strays(box: Indices, strays: Indices) -> Indices:
    """Take in a specimen's own underline and dashes, which could join two specimens if grouped with the rest."""
    width, height = box[2:] - box[:2]
    within = np.maximum(box[0] - strays[:, 0], strays[:, 2] - box[2]) <= STRAY_OVERHANG * width
    return enclosing(np.vstack([box, strays[within & (gaps(box[None], strays)[1][0] <= STRAY_GAP * height)]]))


def _described_split(marks: Marks, parts: list[Indices], strays: Indices, reaches: list[float]) -> _Split:
    boxes = np.array([_with_strays(enclosing(marks.boxes[part]), strays) for part in parts])
    lengths = np.array([marks.lengths[part].sum() for part in parts])
    writing = marks.lengths[marks.drawn].sum()
    return _Split(boxes, lengths, _correlations(marks, boxes), float(lengths.sum() / max(writing, 1)), reaches)


def _are_specimens(split: _Split, ruled: bool) -> bool:
    boxes = split.boxes
    count = len(split.boxes)
    crowded = split.reaches[0] < CROWDED
    diagonals = np.hypot(*split.sides.T)
    intricacy = np.median(split.lengths / diagonals)
    if intricacy < LEAST_INTRICACY or np.log(diagonals).std() > MOST_SPREAD or split.cover < LEAST_COVER:
        return False
    if count >= MANY:
        large = np.median(diagonals) >= SMALLEST_SHARE * np.ptp(boxes.reshape(-1, 2), axis=0).min()
        return bool(large and (split.likeness >= ALIKE or (not crowded and intricacy >= BEYOND_A_LETTER)))
    # A few parts may be the words of one name. Specimens repeat one another, or lie far apart down the page.
    across, down = (gap[np.triu_indices(count, 1)] for gap in gaps(boxes, boxes))
    if down.min() >= FAR_GAP * diagonals.max():
        return True
    if count > 2 and split.likeness >= REPEATED and intricacy >= BEYOND_A_LETTER:
        return True
    if count > MOST_LINES and down.min() > 0 and not crowded and intricacy >= A_WORD:
        return True
    clear = np.maximum(across, 2 * down).min() >= CLEAR_GAP * np.median(split.sides, 0).min()
    needed = SIDE_BY_SIDE_LIKENESS if count == 2 and down[0] < 0 and not ruled else LIKENESS[count]
    return bool(clear and split.likeness >= needed)


def _correlations(marks: Marks, boxes: Indices) -> Floats:
    """Return the correlations between blurred thumbnails of the parts, for each pair (i < j)."""
    thumbnails = []
    for left, top, right, bottom in boxes:
        ink = marks.ink[top:bottom, left:right].astype(np.float32)
        small = cv2.resize(ink, (THUMBNAIL_PX, THUMBNAIL_PX), interpolation=cv2.INTER_AREA)
        thumbnail = cv2.GaussianBlur(small, (0, 0), 1.2).ravel()
        thumbnail -= thumbnail.mean()
        thumbnails.append(thumbnail / (np.linalg.norm(thumbnail) + 1e-9))
    return np.asarray(np.inner(thumbnails, thumbnails)[np.triu_indices(len(boxes), 1)])


def _in_reading_order(boxes: Indices) -> list[Indices]:
    boxes = boxes[boxes[:, 1].argsort(kind="stable")]
    rows = linked(gaps(boxes, boxes)[1] < 0)
    return list(boxes[np.lexsort((boxes[:, 0], rows))])
