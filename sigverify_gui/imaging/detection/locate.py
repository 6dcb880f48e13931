"""Finding the signatures on a page, and knowing when an image is no page at all."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from sigverify_gui.base.arrays import Box, Indices, Mask
from sigverify_gui.imaging.detection.groups import Group, signature_groups
from sigverify_gui.imaging.detection.marks import Marks, components, enclosing, find_marks
from sigverify_gui.imaging.detection.specimens import find_specimens
from sigverify_gui.imaging.files.page import Page
from sigverify_gui.imaging.separation.glance import Glance, glance, reduced
from sigverify_gui.imaging.separation.lifting import handwriting_in
from sigverify_gui.imaging.separation.network import EVEN, odds_of, serial_opencv

PAGE_PX, MOST_ZOOM, LARGEST_RADIUS_PX = 1.6e6, 1.6, 130  # of what the network is shown
LEAST_SCORE = 0.3  # a missed signature costs the examiner more than a box to dismiss
RIVAL_SCORE = 0.5  # from here up, a candidate is likely to be a signature
SURE_SCORE = 0.99  # only a sheet's specimens score more
LEAST_FRAME_SHARE, WIDEST_GAP_ACROSS, WIDEST_GAP_DOWN, TALLEST_PART_SHARE = 0.4, 0.17, 0.1, 0.45  # of a plain crop
PAGE_LETTERS, LARGEST_LETTER_PX = 20, 60  # more than the caption under a line
SHEET_TYPE_SHARE = 0.3  # of all the line on a sheet, at most this is headings and labels
SMALLEST_WRITING = 0.15  # of the writing's height
CHEQUE_SHAPE, CHEQUE_SIGNED_FROM, ELSEWHERE = (1.9, 3.0), (0.55, 0.5), 0.4
INITIALS_SIZE, INITIALS_SHAPE, MARGIN_SHARE = 0.085, 2.2, 0.14


@dataclass(frozen=True)
class PossibleSignature:
    """Something on a page that may be a signature."""

    box: Box  # in the page's pixels, tight round the ink
    score: float  # from 0 to 1; it ranks candidates, and is no probability
    initials: bool = False  # it is small, short and in the margin


@serial_opencv
def survey(page: Page, seen: Glance | None = None) -> list[PossibleSignature] | None:
    """Return the candidates on a page or a sheet, best first, and a sheet's in reading order.

    None means that the image is one signature and little else, or blank, and is to be judged whole.
    """
    seen = seen or glance(page.image)
    if plainly_one_signature(seen):
        return None
    width, height = page.image.size
    zoom = min(math.sqrt(PAGE_PX / (width * height)), MOST_ZOOM)
    if largest := _largest_mark_px(seen):
        zoom = min(zoom, 3.5 * LARGEST_RADIUS_PX / largest)
    odds = odds_of(reduced(page.image, zoom))
    written = (handwriting_in(odds) > EVEN).view(np.uint8)
    marks, printed = find_marks(written), find_marks((odds.print > EVEN).view(np.uint8) & (1 - written))
    letters = printed.drawn & (np.maximum(printed.widths, printed.heights) <= LARGEST_LETTER_PX)
    groups = signature_groups(marks, odds)
    if not groups:
        return [] if printed.areas.sum() > marks.areas.sum() else None
    signed = np.any([group.marks for group in groups if group.sureness >= RIVAL_SCORE] or groups[0].marks[None], axis=0)
    mostly_written = printed.lengths[letters].sum() * (1 - SHEET_TYPE_SHARE) < SHEET_TYPE_SHARE * marks.lengths.sum()
    if mostly_written and (specimens := _specimens(marks, signed)):
        return [PossibleSignature(_on_page(box, zoom, page), 1.0) for box in specimens]
    widest = max(max((group.box[2:] - group.box[:2]) / written.shape[::-1]) for group in groups)
    if widest > LEAST_FRAME_SHARE or (
        letters.sum() < PAGE_LETTERS and marks.lengths[signed].sum() > 0.5 * marks.lengths.sum()
    ):
        return None
    found = sorted((_candidate(group, zoom, page) for group in groups), key=lambda one: -one.score)
    return [one for one in found if one.score >= LEAST_SCORE]


def in_reading_order(found: list[PossibleSignature]) -> list[PossibleSignature]:
    """Return the likely candidates from the top down, and then the others. A sheet's are in order already."""
    if all(one.score == 1 for one in found):
        return found
    return sorted(found, key=lambda one: (one.score < RIVAL_SCORE, one.box[1], one.box[0]))


def _parts(seen: Glance) -> Indices:
    _, boxes, areas = components(np.asarray(cv2.dilate(seen.handwriting, np.ones((3, 3), np.uint8)), np.uint8))
    return np.asarray(boxes[areas > 20])


def _largest_mark_px(seen: Glance) -> float:
    parts = _parts(seen)
    return float((parts[:, 2:] - parts[:, :2]).max(initial=0) / seen.zoom)


def plainly_one_signature(seen: Glance) -> bool:
    """Say whether the handwriting fills much of the picture, and hangs together. False only means "look closer"."""
    parts = _parts(seen)
    if not len(parts):
        return False
    low, high, whole = parts[:, :2], parts[:, 2:], enclosing(parts)
    width, height = size = whole[2:] - whole[:2]
    return bool(
        size.max() >= LEAST_FRAME_SHARE * math.sqrt(seen.handwriting.size)
        and (high - low)[:, 1].max() >= TALLEST_PART_SHARE * height
        and _widest_gap(low[:, 0], high[:, 0]) <= WIDEST_GAP_ACROSS * width
        and _widest_gap(low[:, 1], high[:, 1]) <= WIDEST_GAP_DOWN * height
    )


def _widest_gap(starts: Indices, ends: Indices) -> int:
    order = starts.argsort()
    return int((starts[order][1:] - np.maximum.accumulate(ends[order])[:-1]).max(initial=0))


def _specimens(marks: Marks, signed: Mask) -> list[Indices]:
    """Return a sheet's boxes. Its handwritten labels have no core, and so are not `signed`."""
    own = find_marks(np.asarray(np.r_[False, signed][marks.labels], np.uint8))
    if not own.drawn.any():
        return []
    height = np.average(own.heights, weights=own.lengths * own.drawn)
    return find_specimens(own, own.drawn & (own.heights >= SMALLEST_WRITING * height))


def _candidate(group: Group, zoom: float, page: Page) -> PossibleSignature:
    """A cheque is signed at its lower right, and its other handwriting is a name and a sum."""
    box, size = _on_page(group.box, zoom, page), np.array(page.image.size)
    sides, centre = np.subtract(box[2:], box[:2]), np.add(box[:2], box[2:]) / 2 / size
    score = min(group.sureness, SURE_SCORE)
    if CHEQUE_SHAPE[0] < size[0] / size[1] < CHEQUE_SHAPE[1]:
        return PossibleSignature(box, score if (centre > CHEQUE_SIGNED_FROM).all() else ELSEWHERE * score)
    small = sides.max() < INITIALS_SIZE * size.max() and sides[0] < INITIALS_SHAPE * sides[1]
    return PossibleSignature(box, score, bool(small and np.abs(centre - 0.5).max() > 0.5 - MARGIN_SHARE))


def _on_page(box: Indices, zoom: float, page: Page) -> Box:
    left, top, right, bottom = (box / zoom).tolist()
    width, height = page.image.size
    return max(0, int(left)), max(0, int(top)), min(width, math.ceil(right)), min(height, math.ceil(bottom))
