"""A printed box that lies askew. Its straight, square sides round all the ink give it away."""

import cv2
import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Pixels
from sigverify_gui.base.kernels import kernel
from sigverify_gui.imaging.separation.ruling import SHORTEST_PX, STEEPEST_SLOPE, find_ruling

STRAIGHT_PX, SQUARE_RADIANS = 2.5, 0.03
LONGEST_SIDE_SHARE, INKED_SHARE, CLEAR_SHARE = 0.5, 0.9, 0.75
CLEAR_FROM_PX, CLEAR_TO_PX, STEP_PX = 9.0, 18.0, 8.0


def find_skewed_box(mask: Pixels, outline: Indices) -> Pixels | None:
    """Return the pixels of a box that `find_ruling` would pass over for its slope; None if there is none."""
    points = np.ascontiguousarray(outline[::3, ::-1], np.float32)
    corners = cv2.approxPolyDP(cv2.convexHull(points), STRAIGHT_PX, True)[:, 0]
    turn = _turn_of_box(np.asarray(corners, np.float32), points)
    if not abs(np.tan((turn + np.pi / 4) % (np.pi / 2) - np.pi / 4)) > STEEPEST_SLOPE:
        return None
    levelling = cv2.getRotationMatrix2D((0, 0), float(np.degrees(turn)), 1)
    level = outline[:, ::-1] @ levelling[:, :2].T
    levelling[:, 2] = -level.min(0)
    width, height = (np.ptp(level, axis=0) + 1.5).astype(int).tolist()
    if height < SHORTEST_PX:  # the two edges of one stroke
        return None
    levelled = np.asarray(cv2.warpAffine(255 * mask, levelling, (width, height)) > 100, np.uint8)
    ruling = find_ruling(levelled, np.rint(level - level.min(0)).astype(np.int32)[:, ::-1])
    if ruling is None:
        return None
    # Resampling blurs the edges, so all the ink goes that is nearer to the ruling than to what stays.
    taken, kept = (
        cv2.warpAffine(cv2.blur(255 * part, (5, 5)), levelling, mask.shape[::-1], flags=cv2.WARP_INVERSE_MAP)
        for part in (ruling, levelled & ~ruling)
    )
    return np.asarray(mask & (taken > kept), np.uint8)


@kernel
def _turn_of_box(corners: Floats, points: Floats) -> float:
    """Return the direction of the hull's longest printed side, if another lies square or parallel to it; else NaN."""
    count, span, found, longest = len(corners), 0.0, np.nan, 0.0
    turns, lengths = np.empty(count), np.empty(count)
    for side in range(count):
        across, down = corners[(side + 1) % count] - corners[side]
        turns[side], lengths[side] = np.arctan2(down, across), np.hypot(across, down)
        for other in range(side):
            span = max(span, np.hypot(corners[side, 0] - corners[other, 0], corners[side, 1] - corners[other, 1]))
    for side in range(count):
        for other in range(count if lengths[side] > max(LONGEST_SIDE_SHARE * span, longest) else 0):
            square = abs(np.sin(2 * (turns[side] - turns[other]))) < 2 * SQUARE_RADIANS
            if other != side and square and lengths[other] >= SHORTEST_PX:
                pair = np.array([side, other])
                if _printed(corners[pair], turns[pair], lengths[pair], points):
                    found, longest = turns[side], lengths[side]
    return found


@kernel
def _printed(starts: Floats, turns: Floats, lengths: Floats, points: Floats) -> bool:
    """Say whether ink runs all along each side, with paper just inside most of it."""
    for side in range(len(starts)):
        inked, crowded = np.zeros((2, int(lengths[side] / STEP_PX)))
        cos, sin = np.cos(turns[side]), np.sin(turns[side])
        for point in range(len(points)):
            across, down = points[point, 0] - starts[side, 0], points[point, 1] - starts[side, 1]
            along, away = (across * cos + down * sin) / STEP_PX, abs(down * cos - across * sin)
            if 0 <= along < len(inked):
                inked[int(along)] += away <= STRAIGHT_PX
                crowded[int(along)] += CLEAR_FROM_PX < away < CLEAR_TO_PX
        if (inked > 0).mean() < INKED_SHARE or (crowded == 0).mean() < CLEAR_SHARE:
            return False
    return True
