"""Scraps of a form: marks that are nothing but ruled edges, too short or too broken to be found as lines."""

from collections.abc import Sequence

import cv2
import numpy as np

from sigverify_gui.base.arrays import Indices, Pixels
from sigverify_gui.imaging.detection.marks import enclosing, gaps
from sigverify_gui.imaging.separation.ruling import SHORTEST_PX, STEEPEST_SLOPE

STRAIGHT_PX, SHORTEST_EDGE_PX, RULED_SHARE = 1.6, 40, 0.85
FAR = 0.25  # of the writing's diagonal


def find_scraps(mask: Pixels, outlines: Sequence[Indices], on_a_form: bool) -> Pixels | None:
    """Return the ruled marks that lie far from the writing or, where other ruling was found, merely beside it."""
    boxes = np.array([cv2.boundingRect(one) for one in outlines]).reshape(-1, 4)
    long = np.flatnonzero(boxes[:, 2:].max(1) >= SHORTEST_PX).tolist()
    ruled = [index for index in long if _is_ruled(outlines[index])]
    if not 0 < len(ruled) < len(outlines):
        return None
    boxes[:, 2:] += boxes[:, :2]
    writing = enclosing(np.delete(boxes, ruled, axis=0))
    apart = np.maximum(*gaps(boxes[ruled], writing[None]))[:, 0]
    least = -SHORTEST_EDGE_PX / 8 if on_a_form else FAR * np.hypot(*(writing[2:] - writing[:2]))
    scraps = np.zeros_like(mask)
    for index in np.array(ruled)[apart > least]:
        cv2.drawContours(scraps, [outlines[index]], 0, 1, cv2.FILLED)
    return scraps & mask


def _is_ruled(outline: Indices) -> bool:
    """Say whether a thin mark's outline runs dead level or upright nearly all the way round."""
    if not 0 <= -cv2.contourArea(outline, oriented=True) < 5 * len(outline):  # a hole's area has the other sign
        return False
    corners = cv2.approxPolyDP(outline, STRAIGHT_PX, True)[:, 0]
    across, along = np.sort(np.abs(corners - np.roll(corners, 1, axis=0)), axis=1).T
    edges = (along >= SHORTEST_EDGE_PX) & (across <= STEEPEST_SLOPE * along + STRAIGHT_PX)
    return bool(along[edges].sum() >= RULED_SHARE * along.sum())
