"""The objects on a PDF page: which of them make up its scan, and which were placed there electronically.

pdfium is not thread-safe, so call these only while `pdf.py` has the document open.
"""

import ctypes
import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from sigverify_gui.base.arrays import Floats, Pixels

POINTS_PER_INCH = 72
SCAN_SHARE, LAYER_SHARE = 0.5, 0.25  # of the page that a scan covers, and of the scan that a layer of it spans
BACKDROP_DPI, BACKDROP_PX = 97, 1200  # under both, a picture behind other objects is decoration and not a scan
JOINED_PT = 8  # objects this close are one: a signature is often a path per stroke or a text object per letter
DEEPEST_FORM = 64  # beyond what pdfium draws
_WRITTEN = (
    *(raw.FPDF_ANNOT_INK, raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT),
    *(raw.FPDF_ANNOT_POLYLINE, raw.FPDF_ANNOT_POLYGON, raw.FPDF_ANNOT_WATERMARK),
)
_UNIT = (0, 0, 1, 1)


@dataclass(frozen=True, eq=False)
class PageObject:
    """One object that draws. Boxes are left, top, right and bottom, in points on the upright page."""

    item: pdfium.PdfObject
    to_page: Floats  # from the coordinates of the form or page that holds it
    box: Floats
    pixels: Floats | None  # an image's, across and down the page

    @property
    def density(self) -> Floats:
        """An image's pixels per point, across and down."""
        assert self.pixels is not None
        return self.pixels / (self.box[2:] - self.box[:2])


def upright_matrix(page: pdfium.PdfPage) -> Floats:
    """Return the matrix that takes rows of (x, y, 1) in the file to the cropped, turned page, with y downwards."""
    converter = pdfium.PdfPosConv(page, (0, 0, 1, 1, 0))
    origin, across, down = (np.array(converter.to_page(x, y)) for x, y in ((0, 0), (1, 0), (0, 1)))
    width, height = page.get_size()
    return np.linalg.inv(np.c_[np.array([(across - origin) / width, (down - origin) / height, origin]), [0, 0, 1]])


def matrix_of(item: pdfium.PdfObject) -> Floats:
    return np.c_[np.reshape(item.get_matrix().get(), (3, 2)), [0.0, 0.0, 1.0]]  # type: ignore[no-any-return]


def _box(bounds: tuple[float, float, float, float], matrix: Floats) -> Floats:
    corners = np.array([(x, y, 1) for x in bounds[::2] for y in bounds[1::2]]) @ matrix[:, :2]
    return np.concatenate([corners.min(0), corners.max(0)])


def around(boxes: list[Floats]) -> Floats:
    return np.concatenate([np.min(boxes, 0)[:2], np.max(boxes, 0)[2:]])


def area(box: Floats) -> float:
    return float(max(box[2] - box[0], 0) * max(box[3] - box[1], 0))


def shared_area(one: Floats, other: Floats) -> float:
    return area(np.concatenate([np.maximum(one[:2], other[:2]), np.minimum(one[2:], other[2:])]))


def page_objects(page: pdfium.PdfPage, upright: Floats) -> Iterator[PageObject]:
    """Yield what the page draws, from the bottom up, with the contents of each form in its place."""
    matrices = {0: upright}
    for item in page.get_objects(max_depth=DEEPEST_FORM):
        to_page = matrices[item.level]
        if item.type == raw.FPDF_PAGEOBJ_FORM:
            matrices[item.level + 1] = matrix_of(item) @ to_page
        elif item.type == raw.FPDF_PAGEOBJ_IMAGE:
            matrix, pixels = matrix_of(item) @ to_page, np.array(item.get_px_size(), float)
            if pixels.all():
                on_its_side = abs(matrix[0, 1]) > abs(matrix[0, 0])
                yield PageObject(item, to_page, _box(_UNIT, matrix), pixels[::-1] if on_its_side else pixels)
        elif not _is_invisible_text(item):
            yield PageObject(item, to_page, _box(item.get_bounds(), to_page), None)


def _fill(item: pdfium.PdfObject) -> list[int]:
    """Return red, green, blue and opacity."""
    channels = [ctypes.c_uint(level) for level in (0, 0, 0, 255)]
    raw.FPDFPageObj_GetFillColor(item, *channels)
    return [channel.value for channel in channels]


def _is_invisible_text(item: pdfium.PdfObject) -> bool:
    mode = raw.FPDFTextObj_GetTextRenderMode(item)
    return mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or (mode == raw.FPDF_TEXTRENDERMODE_FILL and not _fill(item)[3])


def _is_stationery(one: PageObject, points: Floats) -> bool:
    """Say whether this is a background, a frame or a rule: one rectangle or line across much of the page."""
    wide = (one.box[2:] - one.box[:2] > points / 2).any()
    if not wide or not 0 < (segments := raw.FPDFPath_CountSegments(one.item)) <= 5:
        return False
    kinds = (raw.FPDFPathSegment_GetType(raw.FPDFPath_GetPathSegment(one.item, index)) for index in range(segments))
    return raw.FPDF_SEGMENT_BEZIERTO not in kinds


def separate(objects: list[PageObject], points: Floats) -> tuple[list[PageObject], list[Floats]]:
    """Return the images that make up the page's scan, and the boxes of all else that shows."""
    objects = [one for one in objects if not _is_stationery(one, points)]
    base = _base([one for one in objects if one.pixels is not None])
    if not base:
        return [], [one.box for one in objects]
    extent, first = around([one.box for one in base]), objects.index(base[0])
    # Some programs hide recognised text beneath the scan, and not by making it invisible.
    if first and all(_opacity(one).all() for one in base):
        showing = [one for one in objects[:first] if shared_area(one.box, extent) < 0.9 * area(one.box)]
        objects = showing + objects[first:]
    scan, others = list(base), []
    for one in objects:
        if one in base:
            continue
        box = one.box if one.pixels is None else _laid_over(one, base[0], extent)
        if box is None:
            scan.append(one)
        else:
            others.append(box)
    finest = max(one.density.max() for one in scan)
    backdrop = finest * POINTS_PER_INCH < BACKDROP_DPI and finest * points.max() < BACKDROP_PX
    if others and (backdrop or area(extent) < SCAN_SHARE * points.prod()):
        return [], [one.box for one in objects]
    return scan, others


def _base(images: list[PageObject]) -> list[PageObject]:
    """Return the lowest large image, with the other strips or tiles of the same picture."""
    if not images:
        return []
    largest = max(area(one.box) for one in images)
    first = next(one for one in images if area(one.box) > 0.9 * largest)
    tiles, boxes = [first], first.box[None]
    for one in images:
        if one is not first and np.allclose(one.density, first.density, rtol=0.02):
            overlaps = np.minimum(boxes[:, 2:], one.box[2:]) - np.maximum(boxes[:, :2], one.box[:2])
            if abs(overlaps.min(1).max()) * first.density.max() < 1.5:  # it touches one and covers none
                tiles, boxes = [*tiles, one], np.vstack([boxes, one.box])
    whole = sum(map(area, boxes)) > 0.995 * area(around(list(boxes)))
    return tiles if whole else [first]


def _laid_over(image: PageObject, base: PageObject, extent: Floats) -> Floats | None:
    """Return the box of an image that was added to a scan, or None for a mixed-raster layer of the scan itself.

    A scanner's layers either span the page, or are one-bit patches on a finer grid that lines up with the background.
    """
    wide = shared_area(image.box, extent) > SCAN_SHARE * area(extent)
    finer, offset = image.density / base.density, (image.box[:2] - base.box[:2]) * image.density
    lined_up = np.allclose(finer, finer.round(), atol=0.02) and np.allclose(offset, offset.round(), atol=0.1)
    if lined_up and (wide or finer.min() > 1.5) and image.item.get_metadata().bits_per_pixel == 1:
        return None
    if not wide:
        return image.box
    # A page-sized sheet that is clear but for one spot was added, whatever its size.
    left, top, width, height = np.array(cv2.boundingRect(opacity := _opacity(image))) / len(opacity)
    if width * height > LAYER_SHARE or not width:
        return None
    return _box((left, 1 - top - height, left + width, 1 - top), matrix_of(image.item) @ image.to_page)


def _opacity(image: PageObject) -> Pixels:
    """Return a small square picture of where an image hides what lies beneath it."""
    matrix = image.item.get_matrix()
    image.item.set_matrix(pdfium.PdfMatrix().scale(512, 512))
    # The copy lets pdfium's bitmap be freed here, under the lock.
    opacity: Pixels = image.item.get_bitmap(render=True, scale_to_original=False).to_numpy()[..., 3].copy()
    image.item.set_matrix(matrix)
    return opacity


def annotation_boxes(page: pdfium.PdfPage, upright: Floats) -> Iterator[Floats]:
    """Yield the boxes of the annotations and filled form fields that could show a signature."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation, rect = raw.FPDFPage_GetAnnot(page, index), raw.FS_RECTF()
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        hidden = raw.FPDFAnnot_GetFlags(annotation) & (raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW)
        empty = kind == raw.FPDF_ANNOT_WIDGET and not raw.FPDFAnnot_GetObjectCount(annotation)
        raw.FPDFAnnot_GetRect(annotation, rect)
        raw.FPDFPage_CloseAnnot(annotation)
        if kind in _WRITTEN and not hidden and not empty:
            yield _box((rect.left, rect.bottom, rect.right, rect.top), upright)


def grouped_boxes(boxes: list[Floats], points: Floats, size: Floats) -> tuple[tuple[int, int, int, int], ...]:
    """Return a box in pixels round each group of neighbouring objects."""
    shares = [box for box in (np.reshape(boxes, (-1, 4)) / np.tile(points, 2)).clip(0, 1) if area(box) > 0]
    cells = np.ceil(points / 2).clip(1, 2000)
    reach = np.array([0, 0, JOINED_PT, JOINED_PT]) / np.tile(points, 2)
    spans = [((box + reach) * np.tile(cells, 2)).astype(int) for box in shares]
    covered = np.zeros(cells[::-1].astype(int), np.uint8)
    for left, top, right, bottom in spans:
        covered[top : bottom + 1, left : right + 1] = 1
    labels = cv2.connectedComponents(covered)[1]
    groups: dict[int, list[Floats]] = {}
    for box, (left, top, _, _) in zip(shares, spans, strict=True):
        groups.setdefault(int(labels[top, left]), []).append(box * np.tile(size, 2))
    return tuple(
        (math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom))
        for left, top, right, bottom in map(around, groups.values())
    )
