"""What about a signature's picture should make a reader doubt its result."""

import cv2
import numpy as np

from sigverify_gui.base.arrays import Indices, Mask, Pixels
from sigverify_gui.base.caveat import Caveat, warning
from sigverify_gui.base.messages import message
from sigverify_gui.imaging.files.page import Page
from sigverify_gui.imaging.refusals import refused
from sigverify_gui.imaging.tracing.line import CentreLine, principal_variances

SMALLEST_RADIUS_PX, LOW_RADIUS_PX = 30.0, 45.0  # the writing's root-mean-square radius in the scan
LITTLE_INK_RADII = 4.0
HEAVY_OVERPRINT = 0.15  # as a share of the line
FULL_INK = 0.6  # of the way from the paper to the usual ink
RULED_POINTS = 100  # the length of a stroke that may be a rule, in working pixels
RULED_PX = 0.17  # its deviation from straight
FEWEST_ENDING_IN_LINE = 4  # whole signatures have so many about once in 400
FEWEST_AT_A_BAND = 5  # on its two sides together


def check_size(radius_px: float) -> None:
    """Raise `NotAssessable` if the writing's radius in the scan is too small to measure."""
    if radius_px < SMALLEST_RADIUS_PX:
        raise refused("too-small")


def judge(radius_px: float, length_radii: float, mended_share: float, cuts: int) -> list[Caveat]:
    """Return the warnings on one signature's picture."""
    applies = {
        "low-resolution": radius_px < LOW_RADIUS_PX,
        "little-ink": length_radii < LITTLE_INK_RADII,
        "overprinted": mended_share > HEAVY_OVERPRINT,
        "clipped": cuts > 0,
    }
    arguments = {"overprinted": {"share": mended_share}}
    return [Caveat(code, message(f"warning.{code}", **arguments.get(code, {}))) for code in applies if applies[code]]


def cut_strokes(dark: Pixels, pen_px: float) -> int:
    """Count the strokes that are cut short in a mask of full-strength ink: by its edge, or along a straight line.

    A tight crop touches the writing on every side, so there one stroke an edge does not count. A label, a fold or a
    redaction leaves paper beyond the cut, and shows as several strokes that end together: at the writing's own edge,
    or on both sides of a blank band through it.
    """
    at_edges = _strokes_across_edges(dark, pen_px)
    left, top, width, height = cv2.boundingRect(dark)
    writing = dark[top : top + height, left : left + width]
    by_the_picture = sum(max(count - (len(at_edges) == 4), 0) for count in at_edges)
    if not writing.size:
        return by_the_picture
    in_line = max(_strokes_across_edges(writing, pen_px))
    at_a_band = max(_strokes_at_a_band(side, pen_px) for side in (writing, writing.T))
    return max(
        by_the_picture, in_line * (in_line >= FEWEST_ENDING_IN_LINE), at_a_band * (at_a_band >= FEWEST_AT_A_BAND)
    )


def _strokes_across_edges(dark: Pixels, pen_px: float) -> list[int]:
    """Return how many strokes cross each edge of a mask that its ink reaches."""
    sides = dark, dark.T[::-1], dark[::-1, ::-1], dark.T[:, ::-1]  # each with another edge at the top
    return [_strokes_across_top(side, pen_px) for side in sides if side[:2].any()]


def _strokes_at_a_band(writing: Pixels, pen_px: float) -> int:
    """Return the most strokes that end at the two sides of a band of blank rows. A mere scratch is no band."""
    ends = (
        _strokes_across_top(writing[:start][::-1], pen_px) + _strokes_across_top(writing[end:], pen_px)
        for start, end in _runs(writing.max(1) == 0)
        if end - start > 2 * pen_px
    )
    return max(ends, default=0)


def _strokes_across_top(dark: Pixels, pen_px: float) -> int:
    reach, inner = round(4 * pen_px), dark[min(round(2 * pen_px), min(dark.shape) - 1)]
    across = (run for run in _runs(dark[0]) if 0.5 * pen_px <= run[1] - run[0] <= 3 * pen_px)  # not the back of a curve
    return sum(bool(inner[max(start - reach, 0) : end + reach].any()) for start, end in across)


def _runs(marked: Pixels | Mask) -> list[list[int]]:
    """Return the start and the end of each run of marked entries."""
    return list(np.flatnonzero(np.diff(np.concatenate([[0], marked, [0]]))).reshape(-1, 2).tolist())


def if_placed(page: Page, x: Indices, y: Indices) -> list[Caveat]:
    """Return a warning if the line at these page pixels is mostly painted by a separate object in a PDF."""
    kind = page.placed.kind_that_paints(x, y, page.image.size) if page.placed else None
    return [warning("placed", kind, withholds=True)] if kind else []


def has_ruled_stroke(line: CentreLine) -> bool:
    """Say whether some long stroke is so straight that it may be a printed rule."""
    for stroke in np.flatnonzero(np.diff(line.starts) > RULED_POINTS):
        points = line.points[line.starts[stroke] + 4 : line.starts[stroke + 1] - 4]
        offsets = points - points.mean(0)
        if principal_variances(offsets.T @ offsets / len(points))[0] < RULED_PX**2:
            return True
    return False
