"""Telling the pen's ink from a stamp or print of another colour."""

import cv2
import numpy as np

from sigverify_gui.base.arrays import Floats, Mask, Pixels

SAMPLES = 1500
LEAST_APART, LEAST_APART_WHEN_PICKED, LEAST_SHARE = 0.3, 0.12, 0.03
NEUTRAL = 0.2  # saturation, as a share of the other colour's
OTHER_HUE_COS, OTHER_HUE_COS_WHEN_PICKED = 0.6, 0.88  # the cosine between two hues
OWN_GROUND, REACH_PX = 0.5, 9  # a real second colour lies mostly away from the first, and not along its edges
LONG_SHARE, STAMP_HUE_DOUBT = 0.12, 0.08
_OPPONENTS = np.array([[1, 0.5], [-1, 0.5], [0, -1]])
_LOGS = np.log(np.arange(256.0) + 12)


def _chroma(colours: Pixels, paper: Floats, darkness: Pixels) -> Floats:
    """Return red-green and yellow-blue differences of optical density, over the density of the grey.

    One ink gives one point however thickly it lies, and a shadow cancels.
    """
    density = np.log(paper + 12) - _LOGS[colours]
    return np.asarray(density @ _OPPONENTS / (_LOGS[255] - _LOGS[255 - darkness.clip(20)])[:, None])


def _two_means(chroma: Floats) -> tuple[Floats, float]:
    """Return two cluster centres, and the smaller cluster's share."""
    centred = chroma - chroma.mean(0)
    along = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
    order, count = along.argsort(), len(along)
    rising = along[order]
    sums, (low, high) = rising.cumsum(), np.interp([0.02 * (count - 1), 0.98 * (count - 1)], np.arange(count), rising)
    for _ in range(4):
        lower = int(rising.searchsorted((low + high) / 2, side="right"))
        if lower in (0, count):
            return np.zeros((2, 2)), 0.0
        low, high = sums[lower - 1] / lower, (sums[-1] - sums[lower - 1]) / (count - lower)
    return np.array([chroma[order[:lower]].mean(0), chroma[order[lower:]].mean(0)]), min(lower, count - lower) / count


def _two_inks(centres: Floats, share: float, picked: bool) -> bool:
    """One hue at two saturations is one ink, since JPEG washes the colour out of thin strokes."""
    weak, strong = np.sort(np.hypot(*centres.T))
    apart, cosine = (LEAST_APART_WHEN_PICKED, OTHER_HUE_COS_WHEN_PICKED) if picked else (LEAST_APART, OTHER_HUE_COS)
    distinct = weak < NEUTRAL * strong or centres[0] @ centres[1] < cosine * weak * strong
    return bool((picked or share >= LEAST_SHARE) and np.hypot(*(centres[0] - centres[1])) >= apart and distinct)


def _like_writing(mask: Pixels, centre: Floats) -> float:
    """Return the length of outline in long parts. Pens are blue or black far more often than stamps are."""
    outlines = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    length = sum(len(one) for one in outlines if max(cv2.boundingRect(one)[2:]) > LONG_SHARE * max(mask.shape))
    pen_colour = np.hypot(*centre) < LEAST_APART or centre[1] > abs(centre[0])
    return length * (1.0 if pen_colour else STAMP_HUE_DOUBT)


def other_colour(image: Pixels, darkness: Pixels, mask: Pixels, picked: tuple[int, int] | None) -> Pixels | None:
    """Return the pixels of the mask that are not the pen's colour; None if there is only one colour.

    `picked` is the (x, y) of a place that the examiner says is the pen's. Where the pen crosses the other colour,
    the pixels stay with the pen.
    """
    inked = np.flatnonzero(mask.view(bool))
    levels, colours = darkness.ravel()[inked], image.reshape(-1, 3)
    solid = inked[levels >= 0.8 * cv2.dilate(darkness, np.ones((3, 3), np.uint8)).ravel()[inked]]  # not the fringes
    some, paper = solid[:: len(solid) // SAMPLES + 1], np.median(colours[:: len(colours) // SAMPLES | 1], axis=0)
    centres, share = _two_means(_chroma(colours[some], paper, darkness.ravel()[some]))
    if not _two_inks(centres, share, picked is not None):
        return None
    lean = np.zeros(mask.shape, np.float32)
    axis = centres[1] - centres[0]
    lean.flat[inked] = (
        np.tanh(4 * (_chroma(colours[inked], paper, levels) - centres.mean(0)) @ axis / (axis @ axis)) * levels
    )
    second: Mask = np.asarray(cv2.GaussianBlur(lean, (0, 0), 1.5)) > 0
    layers = [mask & ~second, mask & second]
    if picked:
        rows, columns = np.divmod(inked, mask.shape[1])
        own = int(second.flat[inked[np.hypot(rows - picked[1], columns - picked[0]).argmin()]])
    else:
        own = int(_like_writing(layers[1], centres[1]) > _like_writing(layers[0], centres[0]))
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (REACH_PX, REACH_PX))
    pen, other = layers[own], layers[1 - own]
    if not picked and np.count_nonzero(other > cv2.dilate(pen, disc)) < OWN_GROUND * np.count_nonzero(other):
        return None
    return np.asarray(other > _bridged(pen), np.uint8)


def _bridged(pen: Pixels) -> Pixels:
    """Return the pen's mask with short gaps closed in any direction, as where it crosses a darker line."""
    bridged = pen.copy()
    for angle in np.arange(8) * np.pi / 8:
        bar = np.zeros((2 * REACH_PX - 3,) * 2, np.uint8)
        middle, step = np.full(2, REACH_PX - 2), np.rint((REACH_PX - 2) * np.array([np.cos(angle), np.sin(angle)]))
        cv2.line(bar, (middle - step).astype(int).tolist(), (middle + step).astype(int).tolist(), 1)
        along = cv2.morphologyEx(pen, cv2.MORPH_OPEN, bar[4:-4, 4:-4])  # only strokes that run this way
        bridged |= np.asarray(cv2.morphologyEx(along, cv2.MORPH_CLOSE, bar), np.uint8)
    return bridged
