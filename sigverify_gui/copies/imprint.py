"""What the copy check keeps of a signature: its line, thinned, and its coded chords."""

from dataclasses import dataclass

import cv2
import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Record
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.kernels import kernel
from sigverify_gui.copies.chords import MOST_CHORDS, coded_chords, find_landmarks
from sigverify_gui.imaging.refusals import refused
from sigverify_gui.imaging.tracing.line import CentreLine

SPACING_PX = 2.0
LEAST_POINTS = 8
MOST_POINTS = 560
# Fixed-point scales.
PER_PX = 16  # for places
UNIT = 127  # for directions and bends
BOW_SAMPLES = 10
STRAIGHT_PX = 0.8
FULL_BOW_PX = 6.0
SHORT_BEND = 0.6
RADIUS_CELLS = 37.0
CELL_LIMITS_PX = (1.6, 5.0)
MARGIN_CELLS = 7
BLUR_CELLS = 1.3
STRAIGHT_DARKNESS = 0.2
_TYPES = [np.dtype(name) for name in ("int16", "int8", "int8", "int16", "uint8", "uint64")]


@dataclass(frozen=True)
class Imprint(Record):
    """What the copy check keeps of one signature, in under 8 KB.

    Places are (row, column) in 1/16 of a working pixel.
    """

    points: Indices  # (n, 2) int16, spread evenly along the line
    directions: Indices  # (n, 2) int8, of the line at each point
    bends: Indices  # (n,) int8, from 0 on a straight stretch to `UNIT` on a tight curve
    length_px: float
    landmarks: Indices  # (landmarks, 2) int16
    chords: Indices  # (chords, 2) uint8, into the landmarks
    codes: Indices  # (2, chords) uint64

    def __post_init__(self) -> None:
        """Check the shapes and the indices, since the kernels do not, and an imprint may come from a file."""
        super().__post_init__()
        points, chords = len(self.points), len(self.chords)
        arrays = self.points, self.directions, self.bends, self.landmarks, self.chords, self.codes
        shapes = (points, 2), (points, 2), (points,), (len(self.landmarks), 2), (chords, 2), (2, chords)
        if (
            [(array.shape, array.dtype) for array in arrays] != list(zip(shapes, _TYPES, strict=True))
            or not (LEAST_POINTS <= points <= MOST_POINTS and chords <= MOST_CHORDS)
            or (chords and self.chords.max() >= len(self.landmarks))
        ):
            raise SigverifyError("A signature's imprint for the copy check is damaged.")

    def key(self) -> tuple[int, bytes]:
        """Return what orders imprints by their content, shorter lines first. It is equal only for the same line."""
        return len(self.points), self.points.tobytes()


def imprint(line: CentreLine) -> Imprint:
    """Return the imprint of an ink's line, which is in working pixels."""
    samples = line.sampled(SPACING_PX)
    if len(samples.points) < 2 * LEAST_POINTS:
        raise refused("too-short")
    bends = _bends(samples.points, samples.starts)
    density, corner, cell_px = _density(samples.points, samples.lengths, bends)
    picture = np.asarray(cv2.GaussianBlur(density, (9, 9), BLUR_CELLS), np.float32)
    landmarks = find_landmarks(picture)
    return Imprint(
        *_thinned(samples.points, samples.steps, samples.lengths, bends),
        float(samples.lengths.sum()),
        np.rint((landmarks * cell_px + corner) * PER_PX).astype(np.int16),
        *coded_chords(picture, landmarks),
    )


@kernel
def _bends(points: Floats, starts: Indices) -> Floats:
    """Return, from 0 to 1, how far the 40 pixels of stroke round each point bow. Shorter strokes count as well bent."""
    bends = np.full(len(points), SHORT_BEND)
    for stroke in range(len(starts) - 1):
        first = starts[stroke] + BOW_SAMPLES
        last = starts[stroke + 1] - 1 - BOW_SAMPLES
        for at in range(starts[stroke], starts[stroke + 1] if first <= last else 0):
            middle = min(max(at, first), last)
            top = points[middle - BOW_SAMPLES, 0]
            left = points[middle - BOW_SAMPLES, 1]
            down = points[middle + BOW_SAMPLES, 0] - top
            right = points[middle + BOW_SAMPLES, 1] - left
            area = 0.0
            for inner in (middle - BOW_SAMPLES // 2, middle, middle + BOW_SAMPLES // 2):
                area += abs((points[inner, 0] - top) * right - (points[inner, 1] - left) * down) / 3
            bends[at] = min(1.0, area / (2 * BOW_SAMPLES * SPACING_PX * FULL_BOW_PX))
    return bends


@kernel
def freehand(bend: float) -> float:
    """Return nearly 0 for a stretch that is straight enough to be a printed rule, and 1 for any other."""
    return min(1.0, 0.01 + (bend * FULL_BOW_PX / STRAIGHT_PX) ** 4)


@kernel
def _density(points: Floats, lengths: Floats, bends: Floats) -> tuple[Floats, Floats, float]:
    """Return a coarse picture of the line, where its first cell lies, and a cell's side.

    The freehand parts set the scale, so that a printed box left round a signature does not shrink it.
    """
    corner = np.zeros(2)
    span = np.zeros(2)
    spread = 0.0
    for axis in range(2):
        low = np.inf
        high = -np.inf
        total = 0.0
        first = 0.0
        second = 0.0
        for at in range(len(points)):
            place = points[at, axis]
            weight = lengths[at] * freehand(bends[at])
            low = min(low, place)
            high = max(high, place)
            total = total + weight
            first = first + weight * place
            second = second + weight * place**2
        corner[axis] = low
        span[axis] = high - low
        spread += max(second / total - (first / total) ** 2, 0.0)
    cell_px = min(max(np.sqrt(spread) / RADIUS_CELLS, CELL_LIMITS_PX[0]), CELL_LIMITS_PX[1])
    for axis in range(2):
        corner[axis] -= MARGIN_CELLS * cell_px
        span[axis] = span[axis] / cell_px + 2 * MARGIN_CELLS
    density = np.zeros((int(span[0]), int(span[1])), np.float32)
    for at in range(len(points)):
        y = (points[at, 0] - corner[0]) / cell_px
        x = (points[at, 1] - corner[1]) / cell_px
        ink = lengths[at] / cell_px * (STRAIGHT_DARKNESS + (1 - STRAIGHT_DARKNESS) * freehand(bends[at]))
        for row in (int(y), int(y) + 1):
            for column in (int(x), int(x) + 1):
                density[row, column] += ink * (1 - abs(row - y)) * (1 - abs(column - x))
    return density, corner, cell_px


@kernel
def _thinned(points: Floats, steps: Floats, lengths: Floats, bends: Floats) -> tuple[Indices, Indices, Indices]:
    count = min(len(points) // 2, MOST_POINTS)
    places = np.empty((count, 2), np.int16)
    directions = np.empty((count, 2), np.int8)
    bows = np.empty(count, np.int8)
    for kept in range(count):
        at = kept * len(points) // count
        bows[kept] = round(bends[at] * UNIT)
        for axis in range(2):
            places[kept, axis] = round(points[at, axis] * PER_PX)
            directions[kept, axis] = round(steps[at, axis] / lengths[at] * UNIT)
    return places, directions, bows
