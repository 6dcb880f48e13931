"""Printed lines and box edges, told from writing by being straighter or more isolated than a hand leaves them."""

from dataclasses import dataclass

import cv2
import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Pixels
from sigverify_gui.base.kernels import kernel

STRIP_SHARE, SLIVER_PX = (0.02, 24)  # of the longer side; the shortest run along the border that is a box's edge
STEEPEST_SLOPE, SHORTEST_PX = 0.05, 120
UNBROKEN, UNCROSSED = 0.95, 0.4  # the shares of a line's length that must be inked, and free of writing
RULE_WOBBLE_PX, BOX_WOBBLE_PX, CORNER_PX = 0.75, 2.5, 12
PRINTED_WOBBLE_PX = 0.6  # about what rounding to whole pixels leaves of a perfectly straight line
GRAZE_PX = 2  # a line that is thicker by more than this has writing on it
OUTER_SHARE, MOST_LINES = 0.05, 12


@dataclass(frozen=True)
class _Line:
    """A nearly level, nearly straight line, by the columns in which no writing touches it."""

    columns: Indices
    tops: Indices
    bottoms: Indices
    wobble_px: float

    @property
    def length(self) -> int:
        return int(self.columns[-1] - self.columns[0])

    @property
    def ends(self) -> Indices:
        return np.column_stack([self.tops, self.columns])[[0, -1]]

    def median_fit(self) -> tuple[float, float]:
        """Return the offset and slope that most columns agree on."""
        middles, lag = (self.tops + self.bottoms) / 2, len(self.columns) // 2
        slope = float(np.median((middles[lag:] - middles[:-lag]) / (self.columns[lag:] - self.columns[:-lag])))
        return float(np.median(middles - slope * self.columns)), slope

    def meets(self, upright: "_Line") -> bool:
        return bool(np.abs(self.ends[:, None] - upright.ends[:, ::-1]).max(2).min() <= CORNER_PX)

    def mark(self, ruling: Pixels) -> None:
        heights = self.bottoms - self.tops + 1
        rows = np.arange(heights.sum()) + np.repeat(self.bottoms + 1 - heights.cumsum(), heights)
        ruling[rows, np.repeat(self.columns, heights)] = 1


def find_ruling(mask: Pixels, outline: Indices) -> Pixels | None:
    """Return the pixels of a mask that are ruling and not writing; None if there are none.

    `outline` holds the (row, column) points round the mask's larger parts. Where a stroke crosses a rule, the
    pixels stay with the stroke.
    """
    ruling = np.zeros_like(mask)
    clipped = _mark_clipped_edges(mask, ruling)
    low, high = outline.min(0), outline.max(0)
    height, width = (high - low).tolist()
    level = _lines(mask, outline, 0.7 * width)
    outer = np.abs(outline[:, 1] - (low[1] + high[1]) / 2) > (0.5 - OUTER_SHARE) * width
    if level:
        upright = _lines(mask.T, outline[:, ::-1], 0.4 * height)
    else:
        upright = _lines(mask.T, outline[outer, ::-1], UNBROKEN * len(mask)) if height + 3 > len(mask) else []
    # One corner can be a letter. A box has two in the crop, unless the crop's border has cut the others off.
    corners = [(one, other) for one in level for other in upright if one.meets(other)]
    box = corners if len(corners) + clipped >= 2 else []
    rules = [one for one in level if one.length >= 0.85 * width and (clipped or one.wobble_px <= RULE_WOBBLE_PX)]
    posts = [one for one in upright if one.length >= UNBROKEN * len(mask) and one.wobble_px <= RULE_WOBBLE_PX]
    for line in rules + [one for one, _ in box]:
        line.mark(ruling)
    for line in posts + [other for _, other in box]:
        line.mark(ruling.T)
    return ruling if clipped or box or rules or posts else None


def sides(image: Pixels) -> list[Pixels]:
    """Return four views of an image, each turned to have another of its sides at the top."""
    return [image, image.T[::-1], image[::-1, ::-1], image.T[:, ::-1]]


def _mark_clipped_edges(mask: Pixels, ruling: Pixels) -> bool:
    """Mark what a crop has kept of a box: slivers along its border, clear of the writing."""
    strip = max(6, round(STRIP_SHARE * max(mask.shape)))
    if min(mask.shape) < 6 * strip:
        return False
    if cv2.countNonZero(mask) == cv2.countNonZero(mask[strip:-strip, strip:-strip]):
        return False
    views = list(zip(sides(mask), sides(ruling), strict=True))
    # The band just inside each strip shows where the writing comes near. In a tight crop it does on all sides.
    near = [ink[strip : 2 * strip, strip:-strip].max(0) > 0 for ink, _ in views]
    tight = sum(band.any() for band in near) >= 3
    found = False
    for (ink, marks), band in zip(views, near, strict=True):
        edge = ink[:strip]
        if not edge.max() or band.mean() > 0.3:
            continue
        spanning = (edge[:-2] | edge[1:-1] | edge[2:]).mean(1).max() >= UNBROKEN
        runs = np.diff(np.flatnonzero(np.concatenate([[True], edge[0] + edge[1] == 0, [True]])))
        if (spanning and (not tight or band.mean() < 0.1)) or (not tight and runs.max() > SLIVER_PX):
            clear = cv2.dilate(np.pad(band, strip).astype(np.uint8), np.ones((5, 5), np.uint8)).ravel() == 0
            marks[:strip, clear] = edge[:, clear]
            found = True
    return found


def _lines(mask: Pixels, outline: Indices, shortest: float) -> list[_Line]:
    """Return the nearly level lines that run at least `shortest` pixels without a break."""
    lines, shortest = [], max(shortest, SHORTEST_PX)
    points = outline[::3].astype(np.float32, order="C")
    for _ in range(MOST_LINES):
        offset, slope, votes = _strongest_line(points, int(shortest), len(mask), mask.shape[1])
        if votes < UNCROSSED * shortest / 3:
            break
        line, thickness = _followed(mask, offset, slope, shortest, GRAZE_PX)
        if line and line.wobble_px > RULE_WOBBLE_PX:
            # Writing that sits on a rule tilts the search and thickens the rule, so look again without it.
            again = _followed(mask, *line.median_fit(), shortest, 0)[0]
            line = again if again and again.wobble_px <= PRINTED_WOBBLE_PX else line
        if line and line.wobble_px <= BOX_WOBBLE_PX:
            lines.append(line)
        points = points[np.abs(points[:, 0] - offset - slope * points[:, 1]) > thickness + 3]
    return lines


def _followed(mask: Pixels, offset: float, slope: float, shortest: float, graze_px: int) -> tuple[_Line | None, int]:
    """Return the line along a course, if there is one, and the ink's thickness there.

    Its wobble is measured in the columns that are at most `graze_px` thicker than that.
    """
    columns = np.arange(mask.shape[1])
    tops, bottoms = _runs(mask, np.rint(offset + slope * columns).astype(np.int64), columns)
    inked = np.flatnonzero(bottoms >= tops)
    along = max(np.split(inked, np.flatnonzero(np.diff(inked) > CORNER_PX) + 1), key=len)
    if not len(along):
        return None, 0
    thickness = int(np.sort((bottoms - tops)[along])[len(along) // 3])
    bare, judged = (along[(bottoms - tops)[along] <= thickness + extra] for extra in (GRAZE_PX, graze_px))
    if len(along) < shortest or len(judged) < UNCROSSED * len(along):
        return None, thickness
    middles = (tops + bottoms)[judged] / 2
    wobble = np.quantile(np.abs(middles - np.polyval(np.polyfit(judged, middles, 1), judged)), UNBROKEN)
    return _Line(bare, tops[bare], bottoms[bare], float(wobble)), thickness


@kernel
def _strongest_line(points: Floats, length: int, height: int, width: int) -> tuple[float, float, int]:
    """Return the offset, slope and votes of the nearly level band, two pixels high, that holds most points."""
    reach = int(STEEPEST_SLOPE * width) + 2
    steps = min(int(STEEPEST_SLOPE * length / 2) + 1, 60)
    counts = np.empty(height + 2 * reach + 1, np.int32)
    best = 0.0, 0.0, 0
    for step in range(-steps, steps + 1):
        slope = np.float32(STEEPEST_SLOPE * step / steps)
        counts[:] = 0
        for point in range(len(points)):
            counts[np.uint32(points[point, 0] - slope * points[point, 1] + np.float32(reach + 0.5))] += 1
        for row in range(len(counts) - 1):
            if counts[row] + counts[row + 1] > best[2]:
                best = row + 0.5 - reach, float(slope), int(counts[row] + counts[row + 1])
    return best


@kernel
def _runs(mask: Pixels, rows: Indices, columns: Indices) -> tuple[Indices, Indices]:
    """Return the first and last row of the ink within two pixels of each place. With none, last is before first."""
    tops, bottoms = np.zeros(len(rows), np.int64), np.full(len(rows), -1)
    for index in range(len(rows)):
        column = columns[index]
        for row in (rows[index], rows[index] - 1, rows[index] + 1, rows[index] - 2, rows[index] + 2):
            if 0 <= row < len(mask) and mask[row, column]:
                top = bottom = row
                while top > 0 and mask[top - 1, column]:
                    top -= 1
                while bottom < len(mask) - 1 and mask[bottom + 1, column]:
                    bottom += 1
                tops[index], bottoms[index] = top, bottom
                break
    return tops, bottoms
