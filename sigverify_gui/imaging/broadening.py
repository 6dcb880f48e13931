"""Redrawing a signature as a broader pen would have written it."""

from dataclasses import replace

import cv2
import numpy as np

from sigverify_gui.imaging.ink import Ink
from sigverify_gui.imaging.tracing.ridges import centre_line

SPREAD = 0.8  # of the difference in width; a pen's measured width includes its soft edge


def broadened(ink: Ink, pen_px: float) -> Ink:
    """Return the ink spread to a pen's width and traced again, so that the loops which that pen would fill are gone.

    Ink that is already as broad, or that would be left without a line, comes back as it is.
    """
    reach = SPREAD * (pen_px - ink.pen_px) / 2 + 0.3
    if reach < 1:
        return ink
    side = int(reach) + 1
    disc = (np.hypot(*np.ogrid[-side : side + 1, -side : side + 1]) <= reach).astype(np.uint8)
    darkness = np.asarray(cv2.dilate(ink.darkness, disc), np.uint8)
    line = centre_line(darkness, pen_px)
    if len(line.points) < len(ink.line.points) / 4:
        return ink
    guessed = np.zeros_like(darkness)
    guessed[tuple(np.rint(ink.line.points[ink.mended]).astype(int).T)] = 1
    mended = np.asarray(cv2.dilate(guessed, disc))[tuple(np.rint(line.points).astype(int).T)] > 0
    return replace(ink, darkness=darkness, line=line, mended=mended, pen_px=pen_px)
