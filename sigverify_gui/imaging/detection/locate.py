"""Finding the signatures on a page, and knowing when an image is no page at all."""

import math
from dataclasses import dataclass, replace

import numpy as np

from sigverify_gui.base.arrays import Indices, Mask
from sigverify_gui.imaging.detection.glance import plainly_one_signature
from sigverify_gui.imaging.detection.handwriting import signature_likeness, written_groups
from sigverify_gui.imaging.detection.marks import Marks, enclosing, find_marks
from sigverify_gui.imaging.detection.specimens import find_specimens
from sigverify_gui.imaging.files.page import Page

LEAST_SCORE = 0.2  # a missed signature costs the examiner more than a box to dismiss
RIVAL_SCORE = 0.3  # from here up, a candidate is likely to be a signature
PAGE_LETTERS = 30  # more than a name in capitals, or the caption under a line
PAGE_MARKS = 150  # type that is askew or blurred stands in no rows, but is still many marks
PAGE_SPAN = 12.0  # the writing's extent over its longest mark
SHEET_TYPE_SHARE = 0.3  # of all the line on a sheet, at most this is headings and labels
SIDEWAYS = 1.5  # letters in lines that run up or down the page, for each in a level line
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
    if not lies_sideways(marks):
        return _ranked(marks, page)
    return max((_turned(page, quarters) for quarters in (1, 3)), key=lambda found: found[0].score if found else 0)


def in_reading_order(found: list[PossibleSignature]) -> list[PossibleSignature]:
    """Return the likely candidates from the top down, and then the others. A sheet's are in order already."""
    if all(one.score == 1 for one in found):
        return found
    return sorted(found, key=lambda one: (one.score < RIVAL_SCORE, one.box[1], one.box[0]))


def lies_sideways(marks: Marks | None) -> bool:
    """Say whether a page's type runs up or down it."""
    if marks is None:
        return False
    level, upright = (np.count_nonzero(typed & marks.drawn) for typed in (marks.typed, marks.typed_sideways))
    return bool(upright > max(SIDEWAYS * level, PAGE_LETTERS / 3))


def _turned(page: Page, quarters: int) -> list[PossibleSignature]:
    """Search a page after some anticlockwise quarter turns, and return the boxes as the page lies."""
    turned, (width, height) = Page(page.image.rotate(90 * quarters, expand=True), page.dpi), page.image.size
    marks = find_marks(turned.image)

    def back(left: int, top: int, right: int, bottom: int) -> tuple[int, int, int, int]:
        return (
            (width - bottom, left, width - top, right)
            if quarters == 1
            else (top, height - right, bottom, height - left)
        )

    return [replace(one, box=back(*one.box)) for one in _ranked(marks, turned)] if marks else []


def _ranked(marks: Marks, page: Page) -> list[PossibleSignature]:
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
