"""Whether two lots of line are as broad and as dark as each other, so that one pen could have drawn both."""

import cv2
import numpy as np

from sigverify_gui.base.arrays import Pixels
from sigverify_gui.imaging.separation.paper import median_level

WIDTH_FACTOR = 1.4  # either way from the pen's
DARKNESS_FACTOR = 1.25
_SIDES = np.array([[0, -1, 0], [-1, 4, -1], [0, -1, 0]], np.float32)


def has_pens_weight(darkness: Pixels, line: Pixels, written: Pixels, slack: float = 1) -> bool:
    """Say whether the ink in one mask is of about the width and the darkness of that in a mask of handwriting.

    `slack` multiplies both tolerances.
    """
    crest = np.asarray(cv2.dilate(darkness, np.ones((3, 3), np.uint8)), np.uint8)
    solid = (line | written) & (darkness > crest // 2)
    open_sides = np.asarray(cv2.filter2D(solid, -1, _SIDES))
    places = [np.flatnonzero((solid & mask).view(bool)) for mask in (line, written)]
    if not all(map(len, places)):
        return False
    narrower, broader = sorted(len(at) / max(int(open_sides.ravel()[at].sum()), 1) for at in places)
    paler, darker = sorted(median_level(crest.ravel()[at]) for at in places)
    return broader <= slack * WIDTH_FACTOR * narrower and darker <= slack * DARKNESS_FACTOR * paler
