"""What can be seen of a signature's picture and of its line, whoever wrote it. None of it is evidence by itself."""

import math
from enum import IntEnum

import cv2
import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Pixels
from sigverify_gui.base.kernels import kernel
from sigverify_gui.imaging.ink import WORKING_RADIUS_PX, Ink
from sigverify_gui.imaging.separation.cleaning import Layer
from sigverify_gui.imaging.tracing.line import elongation, free_ends

STEP_PX = 2.0  # along the line, in working pixels
BESIDE_PX = 7


class Look(IntEnum):
    """The columns of the vector that `appearance` returns."""

    RADIUS = 0  # the log of the writing's radius, in the scan's pixels
    PEN = 1  # the log of the pen's width, in working pixels
    GREY = 2  # 1 if the darkness varies along the line
    GRAIN = 3  # the log of the darkness's change from one step to the next, as a share of its mean
    PRESSURE = 4  # the spread of the amount of ink along whole strokes, as a share of its mean
    LENGTH = 5  # the log of the line's length, in radii
    ENDS = 6  # the log of the number of free ends for each radius of line
    FORKS = 7  # the log of the number of pieces between ends and crossings, for each radius of line
    ELONGATION = 8  # the log of the line's spread along its length over that across it
    CUTS = 9  # strokes that run off the picture
    HIDDEN = 10  # the share of the line that is under print or obscured
    TOUCHED = 11  # the ink that was removed right beside the line, as a share of the signature's ink
    STRAY_GAP = 12  # the widest clear band that parts a lesser piece from the rest, as a share of the extent
    TREMOR = 13  # the log of the usual change of bend from one step to the next, in radians
    BLUNTNESS = 14  # the darkness at the strokes' ends, as a share of the line's
    DOUBT = 15  # the pixels that could be pen or print, as a share of the handwriting's


def appearance(ink: Ink) -> Floats:
    """Return one value for each `Look`."""
    line = ink.line
    samples = ink.line.sampled(STEP_PX)
    length = samples.lengths.sum() / samples.radius
    ends, outward = free_ends(line.points, line.starts)
    offsets = (samples.points - samples.centre) / WORKING_RADIUS_PX
    mass = _mass(ink.darkness, samples.points, round(ink.pen_px / 2) + 1)
    usual = max(float(mass.mean()), 1.0)
    low, high = np.sort(mass)[[len(mass) * 3 // 20, len(mass) * 17 // 20]]  # the 15th and 85th percentiles
    tips = _mass(ink.darkness, ends - 0.4 * outward, round(ink.pen_px / 2) + 1)
    crest = ink.darkness[tuple(np.rint(samples.points).astype(int).T)].astype(float)
    looks = {
        Look.RADIUS: math.log(WORKING_RADIUS_PX / ink.zoom),
        Look.PEN: math.log(ink.pen_px),
        Look.GREY: ink.has_grey_levels,
        Look.GRAIN: math.log(np.abs(np.diff(crest)).mean() / max(crest.mean(), 1) + 0.02),
        Look.PRESSURE: (high - low) / usual,
        Look.LENGTH: math.log(length),
        Look.ENDS: math.log((len(ends) + 2) / length),
        Look.FORKS: math.log((len(line.starts) + 2) / length),
        Look.ELONGATION: elongation(offsets.T @ offsets / len(offsets)),
        Look.CUTS: ink.cuts,
        Look.HIDDEN: ink.mended.mean(),
        Look.TOUCHED: _touched(ink.scan.layers),
        Look.STRAY_GAP: line.stray_gap,
        Look.TREMOR: math.log(_tremor(samples.points, samples.starts) + 0.005),
        Look.BLUNTNESS: tips.mean() / usual if len(tips) else 1.0,
        Look.DOUBT: ink.doubt,
    }
    return np.array([looks[look] for look in Look], float)


def _touched(layers: Pixels | None) -> float:
    if layers is None:
        return 0.0
    written = (layers >= Layer.SCORED).view(np.uint8)
    beside = cv2.dilate(written, np.ones((BESIDE_PX, BESIDE_PX), np.uint8)) & (layers == Layer.REMOVED)
    return cv2.countNonZero(beside) / max(cv2.countNonZero(written), 1)


@kernel
def _mass(darkness: Pixels, points: Floats, reach: int) -> Floats:
    """Return the ink in a disc round each point."""
    mass = np.zeros(len(points))
    for index in range(len(points)):
        y, x = int(points[index, 0] + 0.5), int(points[index, 1] + 0.5)
        for row in range(max(y - reach, 0), min(y + reach + 1, darkness.shape[0])):
            for column in range(max(x - reach, 0), min(x + reach + 1, darkness.shape[1])):
                mass[index] += darkness[row, column] * ((row - y) ** 2 + (column - x) ** 2 <= reach * (reach + 1))
    return mass


@kernel
def _tremor(points: Floats, starts: Indices) -> float:
    """Return the 40th percentile of the change of bend within a few steps, in radians.

    A letter's corners change the bend too, but only a tremor does so all along the strokes.
    """
    changes = np.empty(len(points))
    count = 0
    span = 2
    for stroke in range(len(starts) - 1):
        for at in range(starts[stroke] + 1, starts[stroke + 1] - 3 * span - 1):
            turn = 0.0
            for part, sign in ((0, 1.0), (1, -1.0)):
                first = at + part * span
                middle = at + (part + 1) * span
                last = at + (part + 2) * span
                a = points[middle, 0] - points[first, 0]
                b = points[middle, 1] - points[first, 1]
                c = points[last, 0] - points[middle, 0]
                d = points[last, 1] - points[middle, 1]
                turn += sign * np.arctan2(a * d - b * c, a * c + b * d)
            changes[count] = abs(turn)
            count += 1
    return np.sort(changes[:count])[count * 2 // 5] if count else 0.0
