"""Telling the ink at some place from one of another colour."""

import cv2
import numpy as np

from sigverify_gui.base.arrays import Floats, Mask, Pixels

SAMPLES = 1500
LEAST_APART = 0.12
NEUTRAL = 0.2  # saturation, as a share of the other colour's
OTHER_HUE_COS = 0.88  # the cosine between two hues
REACH_PX = 9
_OPPONENTS = np.array([[1, 0.5], [-1, 0.5], [0, -1]])
_LOGS = np.log(np.arange(256.0) + 12)


def _chroma(colours: Pixels, paper: Floats, darkness: Pixels) -> Floats:
    """Return red-green and yellow-blue differences of optical density, over the density of the grey.

    One ink gives one point however thickly it lies, and a shadow cancels.
    """
    density = np.log(paper + 12) - _LOGS[colours]
    return np.asarray(density @ _OPPONENTS / (_LOGS[255] - _LOGS[255 - darkness.clip(20)])[:, None])


def _two_means(chroma: Floats) -> Floats:
    """Return two cluster centres."""
    centred = chroma - chroma.mean(0)
    along = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
    order = along.argsort()
    count = len(along)
    rising = along[order]
    sums = rising.cumsum()
    low, high = np.interp([0.02 * (count - 1), 0.98 * (count - 1)], np.arange(count), rising)
    for _ in range(4):
        lower = int(rising.searchsorted((low + high) / 2, side="right"))
        if lower in (0, count):
            return np.zeros((2, 2))
        low = sums[lower - 1] / lower
        high = (sums[-1] - sums[lower - 1]) / (count - lower)
    return np.array([chroma[order[:lower]].mean(0), chroma[order[lower:]].mean(0)])


def _two_inks(centres: Floats) -> bool:
    """Say whether two cluster centres are different inks.

    One hue at two saturations is one ink, since JPEG washes the colour out of thin strokes.
    """
    weak, strong = np.sort(np.hypot(*centres.T))
    distinct = weak < NEUTRAL * strong or centres[0] @ centres[1] < OTHER_HUE_COS * weak * strong
    return bool(np.hypot(*(centres[0] - centres[1])) >= LEAST_APART and distinct)


def other_colour(image: Pixels, darkness: Pixels, mask: Pixels, picked: tuple[int, int]) -> Pixels | None:
    """Return the pixels of the mask that are not the pen's colour; None if there is only one colour.

    `picked` is the (row, column) of a pixel of the pen's. Where it crosses the other colour, the pixels stay with it.
    """
    inked = np.flatnonzero(mask.view(bool))
    levels = darkness.ravel()[inked]
    colours = image.reshape(-1, 3)
    solid = inked[levels >= 0.8 * cv2.dilate(darkness, np.ones((3, 3), np.uint8)).ravel()[inked]]  # not the fringes
    some = solid[:: len(solid) // SAMPLES + 1]
    paper = np.median(colours[:: len(colours) // SAMPLES | 1], axis=0)
    centres = _two_means(_chroma(colours[some], paper, darkness.ravel()[some]))
    if not _two_inks(centres):
        return None
    lean = np.zeros(mask.shape, np.float32)
    axis = centres[1] - centres[0]
    lean.flat[inked] = (
        np.tanh(4 * (_chroma(colours[inked], paper, levels) - centres.mean(0)) @ axis / (axis @ axis)) * levels
    )
    second: Mask = np.asarray(cv2.GaussianBlur(lean, (0, 0), 1.5)) > 0
    pen = mask & (second == second[picked])
    other = mask & (second != second[picked])
    return np.asarray(other > _bridged(pen), np.uint8)


def _bridged(pen: Pixels) -> Pixels:
    """Return the pen's mask with short gaps closed in any direction, as where it crosses a darker line."""
    bridged = pen.copy()
    for angle in np.arange(8) * np.pi / 8:
        bar = np.zeros((2 * REACH_PX - 3,) * 2, np.uint8)
        middle = np.full(2, REACH_PX - 2)
        step = np.rint((REACH_PX - 2) * np.array([np.cos(angle), np.sin(angle)]))
        cv2.line(bar, (middle - step).astype(int).tolist(), (middle + step).astype(int).tolist(), 1)
        along = cv2.morphologyEx(pen, cv2.MORPH_OPEN, bar[4:-4, 4:-4])  # only strokes that run this way
        bridged |= np.asarray(cv2.morphologyEx(along, cv2.MORPH_CLOSE, bar), np.uint8)
    return bridged
