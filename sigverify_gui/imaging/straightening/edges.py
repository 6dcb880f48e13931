"""The four edges of a sheet that lies on something darker."""

import cv2
import numpy as np
from PIL import Image

from sigverify_gui.base.arrays import Floats, Pixels

THUMBNAIL_PX = 24
DARKER = 0.93  # the desk's brightness, at most, as a share of the paper's
LEAST_DESK_SHARE = 0.3  # of the frame's border
COARSE_PX = 320  # the sheet is sought in a copy this long
PRINT_PX = 5  # marks thinner than this are closed in that copy
LEAST_SHEET_SHARE = 0.12  # of the frame; on a smaller one, a slight error in an edge is a large tilt
PROBES = 48  # across each edge
PROBE_REACH = 2.5  # their reach in coarse pixels
LEAST_STEP = 6  # in grey levels, across two pixels
ON_EDGE_PX, ON_EDGE_SHARE = 1.0, 0.004  # a probe's distance from the straight edge: so much, or this share of it
LEAST_SUPPORT = 0.7  # of an edge's probes


def may_show_desk(image: Image.Image) -> bool:
    """Say from a few pixels whether much of the frame's border is darker than its middle."""
    small = np.asarray(image.resize((THUMBNAIL_PX, THUMBNAIL_PX), Image.Resampling.NEAREST).convert("L"))
    middle = np.sort(small[4:-4, 4:-4], axis=None)
    border = np.concatenate([small[0], small[-1], small[:, 0], small[:, -1]])
    return bool(np.count_nonzero(border < DARKER * middle[-len(middle) // 5]) >= LEAST_DESK_SHARE * len(border))


def sheet_corners(grey: Pixels) -> Floats | None:
    """Return the (x, y) at which a sheet's four straight edges meet, counted from the centres of pixels."""
    step = max(1, round(max(grey.shape) / COARSE_PX))
    coarse = np.asarray(Image.fromarray(grey).reduce(step))
    coarse = np.asarray(cv2.morphologyEx(coarse, cv2.MORPH_CLOSE, np.ones((PRINT_PX, PRINT_PX), np.uint8)), np.uint8)
    smooth = np.asarray(cv2.GaussianBlur(grey, (3, 3), 0), np.float32)
    for bright in _bright_parts(coarse):
        sides = _four_sides(bright)
        if sides is None:
            continue
        edges = [_edge(smooth, (side + 0.5) * step - 0.5, round(PROBE_REACH * step) + 1) for side in sides]
        lines = np.array([edge for edge in edges if edge is not None])
        if len(lines) < 4:
            continue
        meetings = np.cross(np.roll(lines, 1, 0), lines)
        if np.abs(meetings[:, 2]).min() > 0.1:
            return np.asarray(meetings[:, :2] / meetings[:, 2:])
    return None


def _bright_parts(coarse: Pixels) -> list[Pixels]:
    """Return masks that may hold the sheet: by three levels of brightness, and within edges for uneven light."""

    def otsu_level(levels: Pixels) -> float:
        return float(cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)[0]) if levels.size else 0

    middle = otsu_level(coarse)
    levels = middle, otsu_level(coarse[coarse > middle]), otsu_level(coarse[coarse <= middle])
    masks = [(coarse > level).view(np.uint8) for level in levels]
    square = np.ones((3, 3), np.uint8)
    even = cv2.morphologyEx(coarse, cv2.MORPH_GRADIENT, square) < LEAST_STEP
    _, labels = cv2.connectedComponents(even.view(np.uint8), connectivity=4)
    central = np.asarray(labels)[len(coarse) // 4 : -len(coarse) // 4, coarse.shape[1] // 4 : -coarse.shape[1] // 4]
    counts = np.bincount(central.ravel(), minlength=2)
    within = np.asarray(labels == 1 + counts[1:].argmax()).view(np.uint8)
    return [*masks, np.asarray(cv2.dilate(within, square), np.uint8)]


def _four_sides(mask: Pixels) -> Floats | None:
    """Return the ends of the four long sides of the largest part, clockwise. A corner may be folded or out of frame."""
    opened = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((PRINT_PX, PRINT_PX), np.uint8))
    outlines, _ = cv2.findContours(opened, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    outline = max(outlines, key=cv2.contourArea, default=None)
    if outline is None or cv2.contourArea(outline) < LEAST_SHEET_SHARE * mask.size:
        return None
    points = np.asarray(cv2.approxPolyDP(cv2.convexHull(outline), 2.5, True), float)[:, 0]
    sides = np.stack([points, np.roll(points, -1, 0)], 1)
    on_frame = ((sides <= 1) | (sides >= np.array(mask.shape[::-1]) - 2)).all(1).any(1)
    lengths = np.linalg.norm(sides[:, 1] - sides[:, 0], axis=1)
    longest = np.sort(np.argsort(-lengths * ~on_frame, kind="stable")[:4])
    if len(longest) < 4 or on_frame[longest].any() or lengths[longest].sum() < 0.8 * lengths.sum():
        return None
    return np.asarray(sides[longest])


def _edge(grey: Floats, side: Floats, reach: int) -> Floats | None:
    """Return the line (a, b, c), with ax + by + c = 0, where the picture darkens outwards near a side."""
    start, end = side
    length = float(np.linalg.norm(end - start))
    outwards = np.array([end[1] - start[1], start[0] - end[0]]) / length
    feet = start + np.linspace(0.04, 0.96, PROBES)[:, None] * (end - start)
    offsets = np.arange(-reach - 2, reach + 3)
    places = (feet[:, None] + offsets[:, None] * outwards).astype(np.float32)
    profiles = np.asarray(cv2.remap(grey, places[..., 0], places[..., 1], cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE))
    falls = profiles[:, :-2] - profiles[:, 2:]
    weights = (falls - falls.max(1, keepdims=True) / 2).clip(0)
    clear = falls.max(1) >= LEAST_STEP
    if clear.mean() < LEAST_SUPPORT:
        return None
    points = feet[clear] + (weights[clear] @ offsets[1:-1] / weights[clear].sum(1))[:, None] * outwards
    along_x, along_y, x, y = cv2.fitLine(points.astype(np.float32), cv2.DIST_HUBER, 0.5, 0.01, 0.001).ravel().tolist()
    line = np.array([along_y, -along_x, along_x * y - along_y * x])
    near = np.abs(points @ line[:2] + line[2]) <= max(ON_EDGE_PX, ON_EDGE_SHARE * length)
    return line if near.sum() >= LEAST_SUPPORT * PROBES else None
