"""The lines of type and the rules on a page, as straight segments."""

from dataclasses import dataclass

import cv2
import numpy as np

from sigverify_gui.base.arrays import Floats, Pixels, Record

STROKE_PX = 9  # dark marks narrower than this are ink
TYPE_SHARE = 0.8  # of the brightness of the paper round them
RULE_SHARE = 0.9  # a hairline is faint
PAPER_SHARE = 0.45  # of the brightest paper
FEWEST_INK_PX = 1500
SAMPLED_POINTS = 600
NEIGHBOUR_PX = np.array([14, 21, 29, 38, 48])  # distances at which ink is looked for along a line
SMALLEST_TYPE_PX = 4
WORD_GAP, SHORTEST_TEXT, THICKEST_TEXT = 2.0, 4.0, 2.2  # in heights of the type
SHORTEST_RULE = 0.15  # a share of the picture's longer side
RULE_REACH_PX = 3.0
MOST_RULES = 60
MOST_RULED_SHARE = 0.04  # of the picture; more is a photograph or a dirty copy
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
    shortest_rule = SHORTEST_RULE * max(grey.shape)
    letters, large = _marks(grey, 0.7 * shortest_rule)  # a sloping rule's box is shorter than it
    typed = cv2.countNonZero(letters) >= FEWEST_INK_PX
    if not typed and cv2.countNonZero(large) < FEWEST_INK_PX:
        return None
    angle = _direction(letters if typed else large)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    centre = (np.array(grey.shape[::-1]) - 1) / 2
    text = np.empty((0, 2, 2))
    type_px = 0.0
    if typed:
        turned = (_points(letters) - centre) @ turn
        low = np.floor(turned.min(0)) - 2
        size = (np.ceil(turned.max(0) - low).astype(int) + 3).tolist()
        matrix = np.column_stack([turn, turn @ low + centre])
        level = cv2.warpAffine(letters, matrix, size, flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP)
        type_px = _type_height(np.asarray(level, np.uint8))
        text = _text(np.asarray(level, np.uint8), type_px) + low
    cut = (np.abs(text @ turn.T) > centre - FRAME_PX - WORD_GAP * type_px).any(2)
    rules = (_rules(large, shortest_rule) - centre) @ turn
    return PrintLines(text, cut, rules, type_px, np.column_stack([turn, centre]))


def _points(mask: Pixels) -> Floats:
    return np.asarray(cv2.findNonZero(mask), np.float32).reshape(-1, 2)


def _marks(grey: Pixels, shortest_rule: float) -> tuple[Pixels, Pixels]:
    """Return masks of the thin dark marks on bright paper that may be type, and of those that may hold rules."""
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((STROKE_PX, STROKE_PX), np.uint8))
    levels = np.arange(256)
    levels[levels <= PAPER_SHARE * np.quantile(paper[::16, ::16], 0.95)] = 0

    def ink(share: float) -> Pixels:
        return np.asarray(grey < cv2.LUT(paper, (share * levels).astype(np.uint8))).view(np.uint8)

    return _of_length(ink(TYPE_SHARE), SMALLEST_TYPE_PX, shortest_rule), _of_length(ink(RULE_SHARE), shortest_rule)


def _of_length(ink: Pixels, shortest: float, longest: float = np.inf) -> Pixels:
    """Return the connected marks whose longer side lies in a range."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink, connectivity=8)
    lengths = np.asarray(stats)[:, 2:4].max(1)
    inked = np.flatnonzero(ink.view(bool))
    kept = np.zeros_like(ink)
    kept.ravel()[inked] = ((lengths >= shortest) & (lengths < longest))[np.asarray(labels).ravel()[inked]]
    return kept


def _direction(ink: Pixels) -> float:
    """Return the angle, in radians, along which ink most often has more ink."""
    points = _points(ink)
    points = points[:: len(points) // SAMPLED_POINTS]
    angles = np.radians(np.arange(-90, 90, 3))
    steps = NEIGHBOUR_PX[:, None, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    places = (points[:, None] + steps.reshape(-1, 2)).astype(np.float32)
    found = np.asarray(cv2.remap(ink, places[..., 0], places[..., 1], cv2.INTER_NEAREST))
    counts = found.reshape(-1, len(angles)).sum(0, np.int64)
    return float(angles[(np.roll(counts, 1) + 2 * counts + np.roll(counts, -1)).argmax()])


def _type_height(letters: Pixels) -> float:
    """Return the usual height of level type. Marks count by their width, so that specks hardly do."""
    outlines = cv2.findContours(letters, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    _, _, widths, heights = np.array([cv2.boundingRect(outline) for outline in outlines]).T
    return max(float(np.median(np.repeat(heights, widths))), SMALLEST_TYPE_PX)


def _text(letters: Pixels, type_px: float) -> Floats:
    """Run the letters together along their lines, and return the axis of each long, thin run."""
    reach = np.ones((1, round(WORD_GAP * type_px) | 1), np.uint8)
    runs = cv2.morphologyEx(letters, cv2.MORPH_CLOSE, reach, borderValue=(0,))
    runs = cv2.morphologyEx(runs, cv2.MORPH_OPEN, reach, borderValue=(0,))  # parts lines that touch by a tail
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
    if cv2.countNonZero(marks) > MOST_RULED_SHARE * marks.size:
        return np.empty((0, 2, 2))
    found = cv2.HoughLinesP(marks, 2, np.pi / 180, round(shortest / 2), minLineLength=shortest / 3, maxLineGap=3)
    if found is None or not len(found):
        return np.empty((0, 2, 2))
    rough = np.asarray(found, float).reshape(-1, 2, 2)
    points = _points(marks)
    segments = []
    taken: list[tuple[Floats, Floats]] = []  # a point on each line, and its normal
    for start, end in rough[np.argsort(-np.linalg.norm(rough[:, 1] - rough[:, 0], axis=1), kind="stable")[:MOST_RULES]]:
        along = (end - start) / np.linalg.norm(end - start)
        centre = (start + end) / 2
        if any(np.abs((np.array([start, end]) - on) @ normal).max() <= 2 * RULE_REACH_PX for on, normal in taken):
            continue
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
                taken.append((centre, np.array([along[1], -along[0]])))
    return np.array(segments, float).reshape(-1, 2, 2)
