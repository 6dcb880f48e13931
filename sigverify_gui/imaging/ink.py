"""The ink of one signature, at a working size that does not depend on the scan's."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Pixels, Record
from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.base.work import Held
from sigverify_gui.imaging.line import CentreLine
from sigverify_gui.imaging.page import Page, read_page
from sigverify_gui.imaging.paper import Flattened, flatten
from sigverify_gui.imaging.ridges import trace
from sigverify_gui.imaging.ruling import find_ruling
from sigverify_gui.imaging.source import Source

WORKING_RADIUS_PX = 140.0  # the ink's root-mean-square distance from its centre, once scaled
FARTHEST_RADII, MARGIN_RADII, BORDER_PX = 5.0, 0.2, 8
SMALLEST_RADIUS_PX, LARGEST_SCAN_PX = 12.0, 2000
SHORTEST_LINE_RADII, LONGEST_LINE_RADII, MOST_OUTLINES = 2.0, 70.0, 400
NARROWEST_PENS, NARROWEST_RADII = 0.7, 0.01  # spread across the writing; one straight stroke has half a pen
LEAST_VARIATION = 0.03
FAINT_INK, SOLID_INK = 0.27, 0.45  # of the way from the paper to the usual ink


def _one_opencv_thread() -> Callable[[], None]:
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    return lambda: cv2.setNumThreads(threads)


_serial_opencv = Held(_one_opencv_thread)  # waking its threads takes longer than a signature's small images do


@dataclass(frozen=True)
class Scan(Record):
    """The untouched picture around a signature, for viewing. A very large one is reduced."""

    pixels: Pixels  # grey or RGB
    box: tuple[int, int, int, int]  # top, left, bottom and right on the page


@dataclass(frozen=True)
class Ink(Record):
    """A signature without its paper. Its darkness, line and pen are in working pixels."""

    darkness: Pixels  # 0 is paper and 128 the signature's usual ink
    line: CentreLine
    pen_px: float
    corner: tuple[float, float]  # where working pixel (0, 0) lies on the page
    zoom: float  # working pixels per page pixel
    scan: Scan
    has_grey_levels: bool
    dpi: float | None
    digest: str  # the same for two files that hold the same pixels

    def from_page(self, points: Floats) -> Floats:
        """Return where (row, column) points of the page lie in working pixels."""
        return np.asarray((points - self.corner) * self.zoom)


def read_ink(source: Source) -> Ink:
    """Return the ink in a file, or raise `NotAssessable` with the file's name and the cause."""
    page = read_page(source)
    try:
        return extract(page)
    except NotAssessable as error:
        raise source.refuse(str(error)) from None


def ink_or_reason(source: Source) -> Ink | str:
    """Return the ink in a file, or the message that says why there is none."""
    try:
        return read_ink(source)
    except NotAssessable as error:
        return str(error)


@_serial_opencv
def extract(page: Page) -> Ink:
    """Return the ink of a page that holds one signature and little else."""
    flat = flatten(np.asarray(page.image.convert("L")))
    if flat is None:
        raise NotAssessable("the image is blank, with no ink that stands out from the paper")
    mask = flat.darker_than(FAINT_INK)
    outline = _outline(mask)
    ruling = find_ruling(mask, outline)
    if ruling is not None:
        flat = flat.erased(ruling, mask)
        if flat is None:
            raise NotAssessable("the image holds printed lines, but no writing")
        outline = _outline(flat.darker_than(FAINT_INK))
    (top, left, bottom, right), radius, pen_px = _extent(flat, outline)
    zoom = WORKING_RADIUS_PX / radius
    crop = flat.darkness[top:bottom, left:right]
    gain = 128 / (flat.ink_level - flat.paper_level)
    small = _resized(crop, zoom)
    darkness = cv2.addWeighted(small, gain, small, 0, -gain * flat.paper_level)
    darkness = np.pad(np.asarray(darkness, np.uint8), BORDER_PX)
    line = trace(darkness * np.float32(1 / 128), pen_px * zoom)
    length = line.sampled(WORKING_RADIUS_PX).lengths.sum() / WORKING_RADIUS_PX
    if length < SHORTEST_LINE_RADII:
        raise NotAssessable("the image holds too little writing to be a signature")
    if length > LONGEST_LINE_RADII:
        raise _more_than_a_signature()
    inset = (0.5 - BORDER_PX) / zoom - 0.5
    digest = hashlib.blake2b(line.points.tobytes(), digest_size=16).hexdigest()
    corner = top + inset, left + inset
    box = top, left, top + crop.shape[0], left + crop.shape[1]
    shown = page.image.reduce(-(-max(crop.shape) // LARGEST_SCAN_PX), (left, top, box[3], box[2]))
    scan = Scan(np.asarray(shown), box)
    grey = _has_grey_levels(crop, line.points / zoom + inset)
    return Ink(darkness, line, pen_px * zoom, corner, zoom, scan, grey, page.dpi, digest)


def _has_grey_levels(darkness: Pixels, points: Floats) -> bool:
    """Say whether the darkness varies along the line. It does not in a black-and-white scan, even one saved as JPEG."""
    rows, columns = np.rint(points[::4]).astype(int).clip(0, np.array(darkness.shape) - 1).T
    crest = np.sort(np.asarray(cv2.dilate(darkness, np.ones((3, 3), np.uint8)))[rows, columns])
    low, high = crest[[len(crest) // 4, 3 * len(crest) // 4]].tolist()
    return bool(high - low > LEAST_VARIATION * high)


def _more_than_a_signature() -> NotAssessable:
    return NotAssessable("the image holds much more than one signature; crop it to the signature")


def _resized(image: Pixels, zoom: float) -> Pixels:
    """Scale by exactly `zoom`, averaging first where sampling alone would skip thin strokes."""
    while zoom <= 0.5 and min(image.shape) >= 2:
        image, zoom = (np.asarray(cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)), zoom * 2)
    if zoom < 0.75:
        image = np.asarray(cv2.GaussianBlur(image, (3, 3), 0.4 / zoom))
    return np.asarray(cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_LINEAR))


def _outline(mask: Pixels) -> Indices:
    """Return the (row, column) points round the ink. They weigh a stroke by its length, whatever its width."""
    outlines = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    speck = max(12, max(map(len, outlines)) / 40)
    kept = [outline for outline in outlines if len(outline) >= speck]
    if not kept:
        raise NotAssessable("the image is blank but for specks")
    if len(kept) > MOST_OUTLINES:
        raise _more_than_a_signature()
    return np.asfortranarray(np.concatenate(kept)[:, 0, ::-1], np.int32)


def _extent(flat: Flattened, outline: Indices) -> tuple[tuple[int, int, int, int], float, float]:
    """Return the box around the writing, its radius and the pen's width, all in page pixels."""
    points = outline.T
    centre, radius = points.mean(1), float(np.sqrt(points.var(1).sum()))
    if radius < SMALLEST_RADIUS_PX:
        raise NotAssessable("the writing is too small in pixels to compare; scan it at a higher resolution")
    low = np.maximum(points.min(1), centre - FARTHEST_RADII * radius) - MARGIN_RADII * radius
    high = np.minimum(points.max(1), centre + FARTHEST_RADII * radius) + MARGIN_RADII * radius
    (top, left), (bottom, right) = np.floor(low).clip(0).astype(int), np.floor(high).astype(int) + 1
    # An outline runs through the outermost ink pixels, so it is 0.9 of the perimeter in pixels.
    pen_px = 2 * cv2.countNonZero(flat.darker_than(SOLID_INK)) / (points.shape[1] / 0.9)
    if np.linalg.eigvalsh(np.cov(points))[0] < max(NARROWEST_PENS * pen_px, NARROWEST_RADII * radius) ** 2:
        raise NotAssessable("the image holds a straight line, but no writing")
    return (int(top), int(left), int(bottom), int(right)), radius, float(pen_px)
