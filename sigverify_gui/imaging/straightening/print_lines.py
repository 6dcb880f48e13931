"""The lines of type and the rules on a page, as straight segments."""

from dataclasses import dataclass

import cv2
import numpy as np

from sigverify_gui.base.arrays import Floats, Pixels, Record

STROKE_PX = 9  # dark marks narrower than this are ink
INK_SHARE, PAPER_SHARE = 0.8, 0.45  # of the paper round it; of the brightest paper
FEWEST_INK_PX, SAMPLED_POINTS = 1500, 600
NEIGHBOUR_PX = np.array([14, 21, 29, 38, 48])  # distances at which ink is looked for along a line
SMALLEST_TYPE_PX, LARGEST_TYPE_PX, FEWEST_LETTERS = 3, 50, 60
WORD_GAP, SHORTEST_TEXT, THICKEST_TEXT = 2.0, 4.0, 2.2  # in heights of the type
SHORTEST_RULE, RULE_REACH_PX, MOST_RULES = 0.15, 3.0, 40  # the first is a share of the picture's longer side
FRAME_PX = 3


@dataclass(frozen=True)
class PrintLines(Record):
    """Segments as (count, 2 ends, x and y), round the picture's centre and turned so that the type is nearly level."""

    text: Floats  # each from left to right
    cut: Floats  # (count, 2): whether each end of the text is at the frame, and so no true end
    rules: Floats
    type_px: float
    to_picture: Floats  # the 2 × 3 matrix back to the picture's own pixels


def find_lines(grey: Pixels) -> PrintLines | None:
    """Return the print's lines; None where there is too little ink."""
    ink = _ink(grey)
    inked = cv2.findNonZero(ink)
    if inked is None or len(inked) < FEWEST_INK_PX:
        return None
    points = np.asarray(inked).reshape(-1, 2)
    angle = _direction(ink, points[:: len(points) // SAMPLED_POINTS].astype(float))
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    centre = (np.array(grey.shape[::-1]) - 1) / 2
    turned = (points - centre) @ turn
    low = np.floor(turned.min(0)) - 2
    size = np.ceil(turned.max(0) - low).astype(int) + 3
    matrix = np.column_stack([turn, turn @ low + centre])
    level = np.asarray(cv2.warpAffine(ink, matrix, size.tolist(), flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP), np.uint8)
    letters, large, type_px = _by_size(level, SHORTEST_RULE * max(grey.shape))
    text = _text(letters, type_px) + low
    cut = (np.abs(text @ turn.T) > centre - FRAME_PX - WORD_GAP * type_px).any(2)
    rules = _rules(large, SHORTEST_RULE * max(grey.shape)) + low
    return PrintLines(text, cut, rules, type_px, np.column_stack([turn, centre]))


def _ink(grey: Pixels) -> Pixels:
    """Return 1 for each pixel of a thin dark mark on bright paper."""
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((STROKE_PX, STROKE_PX), np.uint8))
    brightest = float(np.quantile(paper[::16, ::16], 0.95))
    levels = np.arange(256)
    darkest_paper = np.where(levels > PAPER_SHARE * brightest, INK_SHARE * levels, 0).astype(np.uint8)
    return np.asarray(grey < cv2.LUT(paper, darkest_paper)).view(np.uint8)


def _direction(ink: Pixels, points: Floats) -> float:
    """Return the angle, in radians, along which ink most often has more ink."""
    angles = np.radians(np.arange(-90, 90, 3))
    steps = NEIGHBOUR_PX[:, None, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    places = (points[:, None] + steps.reshape(-1, 2)).astype(np.float32)
    found = np.asarray(cv2.remap(ink, places[..., 0], places[..., 1], cv2.INTER_NEAREST))
    counts = found.reshape(-1, len(angles)).sum(0, np.int64)
    return float(angles[(np.roll(counts, 1) + 2 * counts + np.roll(counts, -1)).argmax()])


def _by_size(ink: Pixels, shortest_rule: float) -> tuple[Pixels, Pixels, float]:
    """Return the marks that may be type, those that may hold rules, and the type's usual height."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink, connectivity=8)
    _, _, widths, heights, _ = np.asarray(stats).T
    large = np.maximum(widths, heights) >= 0.7 * shortest_rule
    letters = ~large & (heights >= SMALLEST_TYPE_PX) & (heights <= LARGEST_TYPE_PX)
    type_px = float(np.median(heights[letters])) if letters.sum() >= FEWEST_LETTERS else 0.0
    letters &= heights <= 3 * type_px
    inked = np.flatnonzero(ink.view(bool))
    kinds = np.zeros_like(ink)
    kinds.ravel()[inked] = (letters + 2 * large)[np.asarray(labels).ravel()[inked]]
    return kinds & 1, kinds >> 1, type_px


def _text(letters: Pixels, type_px: float) -> Floats:
    """Run the letters together along their lines, and return the axis of each long, thin run."""
    reach = np.ones((1, round(WORD_GAP * type_px) | 1), np.uint8)
    runs = cv2.morphologyEx(letters, cv2.MORPH_CLOSE, reach, borderValue=(0,))
    segments = []
    for outline in cv2.findContours(runs, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, _, width, _ = cv2.boundingRect(outline)
        if width < SHORTEST_TEXT * type_px or not (moments := cv2.moments(outline))["m00"]:
            continue
        slope = moments["mu11"] / moments["mu20"]
        variance = (moments["mu02"] - slope * moments["mu11"]) / moments["m00"]
        if 12 * variance <= (THICKEST_TEXT * type_px) ** 2:
            x, y = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
            segments.append([(end, y + slope * (end - x)) for end in (left, left + width - 1)])
    return np.array(segments, float).reshape(-1, 2, 2)


def _rules(marks: Pixels, shortest: float) -> Floats:
    """Return the long straight lines among some marks, each fitted to its own pixels."""
    found = cv2.HoughLinesP(marks, 2, np.pi / 120, round(shortest), minLineLength=shortest / 2, maxLineGap=3)
    if found is None or not len(found):
        return np.empty((0, 2, 2))
    rough = np.asarray(found, float).reshape(-1, 2, 2)
    points = np.asarray(cv2.findNonZero(marks), np.float32).reshape(-1, 2)
    segments = []
    for start, end in rough[np.argsort(-np.linalg.norm(rough[:, 1] - rough[:, 0], axis=1), kind="stable")[:MOST_RULES]]:
        along, centre = (end - start) / np.linalg.norm(end - start), (start + end) / 2
        for _ in range(3):
            near = np.abs((points - centre) @ (along[1], -along[0])) <= RULE_REACH_PX
            if near.sum() < shortest:
                break
            along, centre = np.asarray(cv2.fitLine(points[near], cv2.DIST_L2, 0, 0.01, 0.01), float).reshape(2, 2)
        else:
            places = np.unique(np.rint((points[near] - centre) @ along))
            unbroken = max(np.split(places, np.flatnonzero(np.diff(places) > 4) + 1), key=len)
            if unbroken[-1] - unbroken[0] >= shortest:
                segments.append(centre + unbroken[[0, -1], None] * along)
                points = points[~near]
    return np.array(segments, float).reshape(-1, 2, 2)
