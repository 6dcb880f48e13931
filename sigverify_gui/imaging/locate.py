"""Finding the signatures on a page, and knowing when an image is no page at all."""

import math
from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Indices, Mask
from sigverify_gui.imaging.glance import plainly_one_signature
from sigverify_gui.imaging.handwriting import signature_likeness, written_groups
from sigverify_gui.imaging.marks import Marks, enclosing, find_marks
from sigverify_gui.imaging.page import Page
from sigverify_gui.imaging.specimens import find_specimens

LEAST_SCORE = 0.2  # a missed signature costs the examiner more than a box to dismiss
PAGE_LETTERS = 30  # more than a name in capitals, or the caption under a line
PAGE_MARKS = 150  # type that is askew or blurred stands in no rows, but is still many marks
PAGE_SPAN = 12.0  # the writing's extent over its longest mark
SHEET_TYPE_SHARE = 0.3  # of all the line on a sheet, at most this is headings and labels
STEEPEST_RULE = 0.05
SHEET_TYPE_HEIGHT, SMALLEST_WRITING = 0.5, 0.15  # of the writing's height


@dataclass(frozen=True)
class PossibleSignature:
    """Something on a page that may be a signature."""

    box: tuple[int, int, int, int]  # left, top, right and bottom in the page's pixels, tight round the ink
    score: float  # from 0 to 1; it ranks candidates, and is no probability


def survey(page: Page) -> list[PossibleSignature] | None:
    """Return the candidates on a page or a sheet, best first, and a sheet's in reading order.

    None means that the image is one signature and little else, or blank, and is to be judged whole.
    """
    if plainly_one_signature(page.image):
        return None
    marks = find_marks(page.image)
    if marks is None or not marks.drawn.any():
        return None
    writing = _sheet_writing(marks)
    if specimens := find_specimens(marks, writing):
        return [PossibleSignature(_on_page(box, marks, page), 1.0) for box in specimens]
    if not _is_page(marks):
        return None
    boxes, features = written_groups(marks)
    scores = signature_likeness(features)
    ranked = [index for index in np.argsort(-scores, kind="stable") if scores[index] >= LEAST_SCORE]
    return [PossibleSignature(_on_page(boxes[index], marks, page), float(scores[index])) for index in ranked]


def _sheet_writing(marks: Marks) -> Mask:
    """Return the marks that may belong to specimens: none where much of the ink is type."""
    lengths = marks.lengths * marks.drawn
    height = float(np.average(marks.heights, weights=lengths))
    labels = marks.typed & (marks.heights < SHEET_TYPE_HEIGHT * height)
    if max(lengths[typed].sum() for typed in (marks.typed, marks.typed_sideways)) > SHEET_TYPE_SHARE * lengths.sum():
        return np.zeros_like(labels)
    narrow, long = np.sort([marks.widths, marks.heights], axis=0)
    slivers = narrow <= 2 * marks.areas / marks.lengths + STEEPEST_RULE * long + 1  # what is left of a rule
    return np.asarray(marks.drawn & (long >= SMALLEST_WRITING * height) & ~labels & ~slivers)


def _is_page(marks: Marks) -> bool:
    drawn = marks.drawn
    if max(np.count_nonzero(typed & drawn) for typed in (marks.typed, marks.typed_sideways)) >= PAGE_LETTERS:
        return True
    left, top, right, bottom = enclosing(marks.boxes[drawn]).tolist()
    longest = np.hypot(marks.widths, marks.heights)[drawn].max()
    scattered = math.hypot(right - left, bottom - top) >= PAGE_SPAN * longest
    return bool(drawn.sum() >= (PAGE_LETTERS / 2 if scattered else PAGE_MARKS))


def _on_page(box: Indices, marks: Marks, page: Page) -> tuple[int, int, int, int]:
    left, top, right, bottom = (box / marks.zoom).tolist()
    width, height = page.image.size
    return max(0, int(left)), max(0, int(top)), min(width, math.ceil(right)), min(height, math.ceil(bottom))
