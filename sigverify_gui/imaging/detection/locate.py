"""Finding the signatures on a page, and recognising an image that is one signature and no page."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from sigverify_gui.base.arrays import Box, Indices
from sigverify_gui.base.parallel import serial_opencv
from sigverify_gui.imaging.detection.components import components, enclosing, gaps
from sigverify_gui.imaging.detection.contents import PageContents, contents_of
from sigverify_gui.imaging.detection.ranking import signature_likeness
from sigverify_gui.imaging.detection.specimens import find_specimens
from sigverify_gui.imaging.files.page import Page
from sigverify_gui.imaging.separation.glance import Glance, glance

LEAST_SCORE = 0.33  # a missed signature costs the examiner more than a box to dismiss
RIVAL_SCORE = 0.42  # from here up, a candidate is likely to be a signature
SURE_SCORE = 0.99  # only a sheet's specimens score more
SURE_CORE = 0.6
PORTRAIT = 1.2
LARGEST_CROP_PX = 1_800_000
# The network is shown the largest mark of handwriting at no more than this size.
PAGE_MARK_PX = 450
CROP_MARK_PX = 180  # in a crop that has hardly any print to make out
LITTLE_PRINT = 0.2  # a share of the handwriting's area
LEAST_CROP_ZOOM = 2.0  # times the thumbnail's, in which several signatures can run into one mark
SHOW_THROUGH = 0.125  # a page of type on which nothing is darker than this share of the light is the back of a sheet
SPECKS_PX = 500
# A crop's handwriting, as shares of the picture's side and of its own width and height.
LEAST_FRAME_SHARE = 0.4
LARGEST_PART_SHARE = 0.15
WIDEST_GAP_ACROSS = 0.17
WIDEST_GAP_DOWN = 0.1
TALLEST_PART_SHARE = 0.45
WIDEST_GAP_ON_A_FORM = 0.12  # narrower, since a form may hold two specimens side by side
FEWEST_LETTERS = 20  # printed letters on a page: more than the caption of a line to sign on
MOST_LETTERS = 250  # printed letters in a crop: fewer than a paragraph
ON_A_PAGE_SHARE = 0.2  # a signature on a page is under this share of its side; the words of a large crop are longer
MOST_MARKS_IN_A_NAME = 50
SHEET_TYPE_SHARE = 0.3  # of all the line on a sheet, at most this is headings and labels
SMALLEST_WRITING = 0.15  # of the writing's height
CHEQUE_SHAPE = (1.9, 3.0)
CHEQUE_SIGNED_FROM = (0.55, 0.5)
ELSEWHERE = 0.3
INITIALS_SIZE = 0.085
INITIALS_SHAPE = 2.2
MARGIN_SHARE = 0.14
INITIALS_CORE = 0.8


@dataclass(frozen=True)
class PossibleSignature:
    """Something on a page that may be a signature."""

    box: Box  # in the page's pixels, tight round the ink
    score: float  # from 0 to 1; it ranks candidates, and is no probability
    initials: bool = False  # it is small, short and in the margin


@serial_opencv
def survey(page: Page, seen: Glance | None = None) -> list[PossibleSignature] | None:
    """Return the possible signatures on a page, best first. Those on a sheet of specimens come in reading order.

    None means that the image is one signature and little else, or blank, and is to be judged whole.
    """
    seen = seen or glance(page.image)
    width, height = page.image.size
    # A whole page is always searched, since at a glance its watermark can pass for handwriting.
    page_signs = (height > PORTRAIT * width) + (width * height > LARGEST_CROP_PX)
    # A clean picture may have one of the two signs of a page, and any other picture neither.
    if page_signs <= seen.is_clean and plainly_one_signature(seen):
        return None
    contents = contents_of(page.image, _most_zoom(seen, may_be_page=page_signs > 0))
    if contents.darkest < SHOW_THROUGH and len(contents.letters) >= FEWEST_LETTERS:
        return []
    if not contents.groups:
        mostly_print = contents.darkest and contents.printed_px > max(contents.written.areas.sum(), SPECKS_PX)
        return [] if mostly_print else None
    if specimens := _specimens(contents):
        return [PossibleSignature(contents.on_page(box), 1.0) for box in specimens]
    if not (_is_page(contents, page_signs == 2) and (page_signs == 2 or _is_busy(contents))):
        return None
    candidates = [candidate for candidate in _candidates(contents) if candidate.score >= LEAST_SCORE]
    return sorted(candidates, key=lambda candidate: -candidate.score)


def in_reading_order(found: list[PossibleSignature]) -> list[PossibleSignature]:
    """Return the likely candidates row by row, from the left, and then the others. A sheet's are in order already."""
    if all(candidate.score == 1 for candidate in found):
        return found

    def place(candidate: PossibleSignature) -> tuple[bool, int, int]:
        left, top, _, bottom = candidate.box
        row_top = min(other.box[1] for other in found if other.box[1] <= (top + bottom) / 2 <= other.box[3])
        return candidate.score < RIVAL_SCORE, row_top, left

    return sorted(found, key=place)


def _parts(seen: Glance) -> Indices:
    _, boxes, areas = components(np.asarray(cv2.dilate(seen.handwriting, np.ones((3, 3), np.uint8)), np.uint8))
    return np.asarray(boxes[areas > 20])


def _most_zoom(seen: Glance, may_be_page: bool) -> float:
    """Return the largest scale that is worth searching at, given the size of the handwriting."""
    parts = _parts(seen)
    mark_px = max(float((parts[:, 2:] - parts[:, :2]).max(initial=0) / seen.zoom), 1)
    if may_be_page or np.count_nonzero(seen.print) > LITTLE_PRINT * np.count_nonzero(seen.handwriting):
        return PAGE_MARK_PX / mark_px
    return min(PAGE_MARK_PX / mark_px, max(CROP_MARK_PX / mark_px, LEAST_CROP_ZOOM * seen.zoom))


def plainly_one_signature(seen: Glance) -> bool:
    """Say whether the handwriting fills much of the picture without wide gaps.

    False only means that it must be searched.
    """
    parts = _parts(seen)
    if not len(parts):
        return False
    low = parts[:, :2]
    high = parts[:, 2:]
    whole = enclosing(parts)
    width, height = size = whole[2:] - whole[:2]
    return bool(
        size.max() >= LEAST_FRAME_SHARE * math.sqrt(seen.handwriting.size)
        and (high - low).max() >= LARGEST_PART_SHARE * math.sqrt(seen.handwriting.size)
        and (high - low)[:, 1].max() >= TALLEST_PART_SHARE * height
        and _widest_gap(low[:, 0], high[:, 0]) <= (WIDEST_GAP_ACROSS if seen.is_clean else WIDEST_GAP_ON_A_FORM) * width
        and _widest_gap(low[:, 1], high[:, 1]) <= WIDEST_GAP_DOWN * height
    )


def _widest_gap(starts: Indices, ends: Indices) -> int:
    order = starts.argsort()
    return int((starts[order][1:] - np.maximum.accumulate(ends[order])[:-1]).max(initial=0))


def _specimens(page: PageContents) -> list[Indices]:
    """Return a sheet's boxes. Its handwritten labels have no core, and are left out."""
    marks = page.written
    typed = page.letter_lengths.sum()
    signed = marks.drawn & np.any([group.marks & (group.sureness >= SURE_CORE) for group in page.groups], axis=0)
    if not signed.any() or typed > SHEET_TYPE_SHARE * (typed + marks.lengths.sum()):
        return []
    height = np.average(marks.heights, weights=marks.lengths * signed)
    ruled = page.printed_px > marks.areas.sum()
    return find_specimens(marks, signed & (marks.heights >= SMALLEST_WRITING * height), bool(ruled))


def _is_busy(page: PageContents) -> bool:
    """Say whether a picture holds more print than handwriting, or more handwriting than any one name has."""
    return bool(
        page.printed_px > page.written.areas.sum() or np.count_nonzero(page.written.drawn) > MOST_MARKS_IN_A_NAME
    )


def _is_page(page: PageContents, whole_page: bool) -> bool:
    """Say whether the signature must be picked out from much else."""
    marks = page.written
    letters = len(page.letters)
    signed = np.any([group.marks for group in page.groups], axis=0)
    sure = np.reshape([group.box for group in page.groups if group.sureness >= SURE_CORE], (-1, 4))
    small = (sure[:, 2:] - sure[:, :2]).max(1, initial=0) < ON_A_PAGE_SHARE * math.sqrt(marks.ink.size)
    if whole_page and len(sure) > 1 and small.any():
        return True
    if letters < FEWEST_LETTERS:
        return bool(marks.lengths[signed].sum() < marks.lengths.sum() / 3 or len(page.groups) > 5)
    longest = max((group.box[2:] - group.box[:2]).max() for group in page.groups)
    several = np.maximum(*gaps(sure, sure)).max(initial=0) > longest / 2
    return bool(several or letters > MOST_LETTERS or longest < LEAST_FRAME_SHARE * math.sqrt(marks.ink.size))


def _candidates(page: PageContents) -> Iterator[PossibleSignature]:
    """Score each group of handwriting.

    A cheque is signed at its lower right. Its other handwriting is a name and a sum, and scores less.
    """
    size = np.array(page.written.ink.shape[::-1])
    cheque = CHEQUE_SHAPE[0] < size[0] / size[1] < CHEQUE_SHAPE[1]
    for group, likeness in zip(page.groups, signature_likeness(page).tolist(), strict=True):
        sides = group.box[2:] - group.box[:2]
        centre = (group.box[:2] + group.box[2:]) / 2 / size
        small = sides.max() < INITIALS_SIZE * size.max() and sides[0] < INITIALS_SHAPE * sides[1]
        in_margin = centre[1] > 1 - MARGIN_SHARE
        initials = bool(small and in_margin and group.sureness > INITIALS_CORE and not cheque)
        if cheque:
            likeness = max(likeness, group.sureness) if (centre > CHEQUE_SIGNED_FROM).all() else ELSEWHERE * likeness
        score = max(likeness, LEAST_SCORE) if initials else likeness
        yield PossibleSignature(page.on_page(group.box), min(score, SURE_SCORE), initials)
