"""Gathering a page's handwriting into signatures.

The network marks cores: the cells that lie in the middle of a signature. Each mark of handwriting joins a core.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Mask, Pixels
from sigverify_gui.imaging.detection.components import Marks, components, enclosing, gaps
from sigverify_gui.imaging.separation.network import CORE_CELL_PX, EVEN, STEPS_PER_LOGIT, Odds

CORE = EVEN + 8
FAINT_CORE = EVEN - 20
FEWEST_CELLS = 3
SHORTEST_LINE_PX = 60
PEAK = EVEN + 50
PEAK_CELLS = 20
LONGEST_NAME_CELLS = 38
LEAST_SIDE = 0.25  # of a group's line
OTHER_PEN = 0.33  # in the log of the line's width
# A mark belongs to a core when at least this share of it lies within this many cells.
LEAST_SHARE = 0.12
NEAR_CELLS = 2.0
SHARED = 0.3  # a mark with this much of itself at each of two cores is two signatures that touch
# A mark with no core joins a group if it is this close and this short.
LOOSE_GAP = 0.25  # of the group's shorter side
LOOSE_LENGTH = 0.35  # of the group's line


@dataclass(frozen=True)
class Group:
    """The marks of handwriting that may make one signature. `marks` is a mask over the page's `Marks`."""

    box: Indices
    marks: Mask
    sureness: float  # from 0 to 1


def _nearest(labels: Indices) -> tuple[Floats, Indices]:
    """Return each cell's distance from the nearest one that has a label, and that label."""
    distance, nearest = cv2.distanceTransformWithLabels(
        (labels == 0).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return np.asarray(distance, np.float32), labels[labels > 0][nearest - 1]


def _split_at_valleys(cores: Indices, core: Pixels) -> Indices:
    """Divide each core that has several large peaks among them. Signatures that lie close together make one core."""
    peaks, _, areas = components((core > PEAK).view(np.uint8))
    peaks = peaks * np.r_[False, areas >= PEAK_CELLS][peaks]
    parted = cores.copy()
    for number in np.unique(cores[peaks > 0]):
        own = peaks * (cores == number)
        if np.count_nonzero(own.any(0)) < LONGEST_NAME_CELLS:  # peaks side by side are then the words of one name
            own = components(own.any(1)[:, None].view(np.uint8))[0] * (own > 0)
        if len(np.unique(own)) > 2:
            parted[cores == number] = parted.max() + _nearest(own)[1][cores == number]
    return parted


def _split_by_pen(marks: Marks, group: Group) -> list[Group]:
    """Divide a group at a clear upright band, if its two sides were written with plainly different pens."""
    members = np.flatnonzero(group.marks)
    members = members[marks.boxes[members, 0].argsort()]
    clear = marks.boxes[members[1:], 0] > np.maximum.accumulate(marks.boxes[members, 2])[:-1]
    for cut in np.flatnonzero(clear) + 1:
        sides = np.split(members, [cut])
        lengths, areas = (np.array([values[side].sum() for side in sides]) for values in (marks.lengths, marks.areas))
        if lengths.min() > LEAST_SIDE * lengths.sum() and np.ptp(np.log(areas / lengths)) > OTHER_PEN:
            everyone = np.arange(len(marks.boxes))
            return [Group(enclosing(marks.boxes[side]), np.isin(everyone, side), group.sureness) for side in sides]
    return [group]


def _cores(core: Pixels) -> Indices:
    """Label the cores. A faint one counts only where it holds no strong one, so that it cannot join two strong ones."""
    strong, _, areas = components((core > CORE).view(np.uint8))
    strong = strong * np.r_[False, areas >= FEWEST_CELLS][strong]
    strong = _split_at_valleys(strong, core)
    faint, boxes, _ = components((core > FAINT_CORE).view(np.uint8))
    alone = np.bincount(faint[strong > 0], minlength=len(boxes) + 1) == 0
    alone[0] = False
    labels = np.where(alone[faint], faint + strong.max(), strong)
    return np.searchsorted(np.union1d(labels, [0]), labels)


def signature_groups(marks: Marks, odds: Odds) -> list[Group]:
    """Return each core with its marks of handwriting."""
    cores = _cores(odds.core)
    count = int(cores.max())
    if not (count and len(marks.boxes)):
        return []
    distance, owner_of_cell = _nearest(cores)
    rows, columns = np.nonzero(marks.ink)
    cells = (rows // CORE_CELL_PX, columns // CORE_CELL_PX)
    mark = marks.labels[rows, columns] - 1
    owner = owner_of_cell[cells] - 1
    near = distance[cells] <= NEAR_CELLS
    shares = np.zeros((len(marks.boxes), count))
    np.add.at(shares, (mark[near], owner[near]), 1 / marks.areas[mark[near]])
    belongs = (shares >= SHARED) | ((shares == shares.max(1, keepdims=True)) & (shares >= LEAST_SHARE))
    shared = belongs.sum(1) > 1
    loose = ~belongs.any(1)
    groups = []
    for number in np.flatnonzero(marks.lengths @ belongs >= SHORTEST_LINE_PX):
        own = belongs[mark, number] & (~shared[mark] | (owner == number))
        box = np.array([columns[own].min(), rows[own].min(), columns[own].max() + 1, rows[own].max() + 1])
        small = marks.lengths < LOOSE_LENGTH * marks.lengths[belongs[:, number]].sum()
        close = np.maximum(*gaps(box[None], marks.boxes))[0] <= LOOSE_GAP * min(box[2:] - box[:2])
        taken = loose & small & close & marks.drawn
        logits = (odds.core[cores == number + 1].astype(float) - EVEN) / STEPS_PER_LOGIT
        sureness = float(np.mean(1 / (1 + np.exp(-logits))))
        groups.append(Group(enclosing(np.vstack([box, marks.boxes[taken]])), belongs[:, number] | taken, sureness))
    return [part for group in groups for part in _split_by_pen(marks, group)]
