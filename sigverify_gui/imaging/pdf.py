"""A PDF page as pixels, and what on it was placed electronically."""

import ctypes
import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

import cv2
import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image

from sigverify_gui.base.arrays import Floats, Pixels
from sigverify_gui.imaging.source import Source

POINTS_PER_INCH, TYPESET_DPI = 72, 600
TYPESET_MEGAPIXELS = 70  # A3 at 600 dpi; a larger page is rendered more coarsely
SCANNER_DPI = (100, 120, 150, 200, 204, 240, 250, 300, 360, 400, 500, 600, 720, 800, 1000, 1200, 1600, 2400)
SCAN_SHARE, LAYER_SHARE = 0.5, 0.25  # of the page that a scan covers, and of the scan that a layer of it spans
BACKDROP_DPI, BACKDROP_PX = 97, 1200  # under both, a picture behind other objects is decoration and not a scan
JOINED_PT = 8  # objects this close are one: a signature is often a path per stroke or a text object per letter
DEEPEST_FORM = 64  # beyond what pdfium draws
_WRITTEN = (
    *(raw.FPDF_ANNOT_INK, raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT),
    *(raw.FPDF_ANNOT_POLYLINE, raw.FPDF_ANNOT_POLYGON, raw.FPDF_ANNOT_WATERMARK),
)
_UNIT = (0, 0, 1, 1)

_lock = threading.Lock()  # pdfium is not thread-safe, even across documents


@dataclass(frozen=True)
class Rendering:
    image: Image.Image
    dpi: float | None  # of the full render
    full_size: tuple[int, int]
    placed: tuple[tuple[int, int, int, int], ...]


@dataclass(frozen=True, eq=False)
class _Mark:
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


class TooLarge(Exception):
    """An image on the page has more pixels than may be decoded."""


def count(source: Source) -> int:
    with _opened(source) as document:
        return len(document)


def render(source: Source, number: int, longest_px: int | None, most_pixels: float) -> Rendering:
    """Draw a page with its forms and annotations, at its scan's resolution if it has a scan."""
    with _opened(source) as document, closing(document[number - 1]) as page:
        points = np.array(page.get_size())
        upright = _upright(page)
        marks = list(_marks(page, upright))
        if any(mark.pixels is not None and mark.pixels.prod() > most_pixels for mark in marks):
            raise TooLarge
        marks = [mark for mark in marks if _shared(mark.box, np.r_[0, 0, points]) > 0]
        scan, others = _separate(marks, points)
        scale, dpi = _scale(scan, points, most_pixels)
        full = np.rint(points * scale).clip(1)
        size = np.rint(full * min(1, (longest_px or math.inf) / full.max())).clip(1)
        for mark in scan:
            _snap(mark, size / points)
        pixels = _draw(page, int(size[0]), int(size[1]))
        placed = _joined([*others, *_annotations(page, upright)], points, size)
    return Rendering(_picture(pixels), dpi, (int(full[0]), int(full[1])), placed)


@contextmanager
def _opened(source: Source) -> Iterator[pdfium.PdfDocument]:
    """Hold the lock from opening to closing, so that nothing is left for another thread's garbage collection."""
    damaged = source.refuse("the PDF is damaged or cut off")
    # pdfium would mend a cut-off file in silence, and show part of a scan or an earlier revision.
    if b"%%EOF" not in source.content.rstrip(b"\0")[-1024:]:
        raise damaged
    with _lock:
        try:
            with closing(pdfium.PdfDocument(source.content)) as document:
                document.init_forms()
                yield document
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise source.refuse("the PDF is encrypted; save a copy without its password") from error
            raise damaged from error


def _upright(page: pdfium.PdfPage) -> Floats:
    """Return the matrix that takes rows of (x, y, 1) in the file to the cropped, turned page, with y downwards."""
    converter = pdfium.PdfPosConv(page, (0, 0, 1, 1, 0))
    origin, across, down = (np.array(converter.to_page(x, y)) for x, y in ((0, 0), (1, 0), (0, 1)))
    width, height = page.get_size()
    return np.linalg.inv(np.c_[np.array([(across - origin) / width, (down - origin) / height, origin]), [0, 0, 1]])


def _matrix(item: pdfium.PdfObject) -> Floats:
    return np.c_[np.reshape(item.get_matrix().get(), (3, 2)), [0.0, 0.0, 1.0]]  # type: ignore[no-any-return]


def _box(bounds: tuple[float, float, float, float], matrix: Floats) -> Floats:
    corners = np.array([(x, y, 1) for x in bounds[::2] for y in bounds[1::2]]) @ matrix[:, :2]
    return np.concatenate([corners.min(0), corners.max(0)])


def _around(boxes: list[Floats]) -> Floats:
    return np.concatenate([np.min(boxes, 0)[:2], np.max(boxes, 0)[2:]])


def _area(box: Floats) -> float:
    return float(max(box[2] - box[0], 0) * max(box[3] - box[1], 0))


def _shared(one: Floats, other: Floats) -> float:
    return _area(np.concatenate([np.maximum(one[:2], other[:2]), np.minimum(one[2:], other[2:])]))


def _marks(page: pdfium.PdfPage, upright: Floats) -> Iterator[_Mark]:
    """Yield what the page draws, from the bottom up, with the contents of each form in its place."""
    matrices = {0: upright}
    for item in page.get_objects(max_depth=DEEPEST_FORM):
        to_page = matrices[item.level]
        if item.type == raw.FPDF_PAGEOBJ_FORM:
            matrices[item.level + 1] = _matrix(item) @ to_page
        elif item.type == raw.FPDF_PAGEOBJ_IMAGE:
            matrix, pixels = _matrix(item) @ to_page, np.array(item.get_px_size(), float)
            if pixels.all():
                on_its_side = abs(matrix[0, 1]) > abs(matrix[0, 0])
                yield _Mark(item, to_page, _box(_UNIT, matrix), pixels[::-1] if on_its_side else pixels)
        elif not _is_invisible_text(item):
            yield _Mark(item, to_page, _box(item.get_bounds(), to_page), None)


def _fill(item: pdfium.PdfObject) -> list[int]:
    """Return red, green, blue and opacity."""
    channels = [ctypes.c_uint(level) for level in (0, 0, 0, 255)]
    raw.FPDFPageObj_GetFillColor(item, *channels)
    return [channel.value for channel in channels]


def _is_invisible_text(item: pdfium.PdfObject) -> bool:
    mode = raw.FPDFTextObj_GetTextRenderMode(item)
    return mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or (mode == raw.FPDF_TEXTRENDERMODE_FILL and not _fill(item)[3])


def _is_stationery(mark: _Mark, points: Floats) -> bool:
    """Say whether this is a background, a frame or a rule: one rectangle or line across much of the page."""
    wide = (mark.box[2:] - mark.box[:2] > points / 2).any()
    if not wide or not 0 < (segments := raw.FPDFPath_CountSegments(mark.item)) <= 5:
        return False
    kinds = (raw.FPDFPathSegment_GetType(raw.FPDFPath_GetPathSegment(mark.item, index)) for index in range(segments))
    return raw.FPDF_SEGMENT_BEZIERTO not in kinds


def _separate(marks: list[_Mark], points: Floats) -> tuple[list[_Mark], list[Floats]]:
    """Return the images that make up the page's scan, and the boxes of all else that shows."""
    marks = [mark for mark in marks if not _is_stationery(mark, points)]
    base = _base([mark for mark in marks if mark.pixels is not None])
    if not base:
        return [], [mark.box for mark in marks]
    extent, first = _around([mark.box for mark in base]), marks.index(base[0])
    # Some programs hide recognised text beneath the scan, and not by making it invisible.
    if first and all(_opacity(mark).all() for mark in base):
        marks = [mark for mark in marks[:first] if _shared(mark.box, extent) < 0.9 * _area(mark.box)] + marks[first:]
    scan, others = list(base), []
    for mark in marks:
        if mark in base:
            continue
        box = mark.box if mark.pixels is None else _laid_over(mark, base[0], extent)
        if box is None:
            scan.append(mark)
        else:
            others.append(box)
    finest = max(mark.density.max() for mark in scan)
    backdrop = finest * POINTS_PER_INCH < BACKDROP_DPI and finest * points.max() < BACKDROP_PX
    if others and (backdrop or _area(extent) < SCAN_SHARE * points.prod()):
        return [], [mark.box for mark in marks]
    return scan, others


def _base(images: list[_Mark]) -> list[_Mark]:
    """Return the lowest large image, with the other strips or tiles of the same picture."""
    if not images:
        return []
    largest = max(_area(mark.box) for mark in images)
    first = next(mark for mark in images if _area(mark.box) > 0.9 * largest)
    tiles, boxes = [first], first.box[None]
    for mark in images:
        if mark is not first and np.allclose(mark.density, first.density, rtol=0.02):
            overlaps = np.minimum(boxes[:, 2:], mark.box[2:]) - np.maximum(boxes[:, :2], mark.box[:2])
            if abs(overlaps.min(1).max()) * first.density.max() < 1.5:  # it touches one and covers none
                tiles, boxes = [*tiles, mark], np.vstack([boxes, mark.box])
    whole = sum(map(_area, boxes)) > 0.995 * _area(_around(list(boxes)))
    return tiles if whole else [first]


def _laid_over(image: _Mark, base: _Mark, extent: Floats) -> Floats | None:
    """Return the box of an image that was added to a scan, or None for a mixed-raster layer of the scan itself.

    A scanner's layers either span the page, or are one-bit patches on a finer grid that lines up with the background.
    """
    wide = _shared(image.box, extent) > SCAN_SHARE * _area(extent)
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
    return _box((left, 1 - top - height, left + width, 1 - top), _matrix(image.item) @ image.to_page)


def _opacity(image: _Mark) -> Pixels:
    """Return a small square picture of where an image hides what lies beneath it."""
    matrix = image.item.get_matrix()
    image.item.set_matrix(pdfium.PdfMatrix().scale(512, 512))
    # The copy lets pdfium's bitmap be freed here, under the lock.
    opacity: Pixels = image.item.get_bitmap(render=True, scale_to_original=False).to_numpy()[..., 3].copy()
    image.item.set_matrix(matrix)
    return opacity


def _scale(scan: list[_Mark], points: Floats, most_pixels: float) -> tuple[float, float | None]:
    """Return the pixels per point to render at, and the dots per inch if they can be believed."""
    scale, room = TYPESET_DPI / POINTS_PER_INCH, TYPESET_MEGAPIXELS * 1e6
    if scan:
        scale = max(float(mark.density.max()) for mark in scan)
        room = max(room, 2 * _area(_around([mark.box for mark in scan])) * scale**2)
    finest = min(math.sqrt(min(room, most_pixels) / points.prod()), 65_000 / float(points.max()))
    if scale > finest:
        return finest, None
    # A photograph or a crop that was fitted to the page has a resolution that no scanner offers.
    return scale, next((dpi for dpi in SCANNER_DPI if math.isclose(dpi, scale * POINTS_PER_INCH, rel_tol=0.005)), None)


def _snap(image: _Mark, scale: Floats) -> None:
    """Move an image by under a pixel, so that it is copied and not resampled. The file itself is not changed.

    pdfium rounds an image's box outwards, so the least rounding error stretches it by a pixel and blurs all of it.
    """
    assert image.pixels is not None
    corner, size = image.box[:2], image.box[2:] - image.box[:2]
    if np.abs(size * scale - image.pixels).max() < 1:
        stretch = (image.pixels - 0.2) / scale / size
        move = np.diag([*stretch, 1])
        move[2, :2] = (np.rint(corner * scale) + 0.1) / scale - corner * stretch
        moved = _matrix(image.item) @ image.to_page @ move @ np.linalg.inv(image.to_page)
        image.item.set_matrix(pdfium.PdfMatrix(*moved[:, :2].ravel()))


def _draw(page: pdfium.PdfPage, width: int, height: int) -> Pixels:
    """Return RGB rows of exactly this size, which `page.render` cannot promise since it rounds up."""
    flags = raw.FPDF_ANNOT | raw.FPDF_REVERSE_BYTE_ORDER
    with closing(pdfium.PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGR)) as bitmap:
        pixels: Pixels = bitmap.to_numpy()
        pixels.fill(255)
        raw.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, flags)
        if page.formenv:
            raw.FPDF_FFLDraw(page.formenv, bitmap, page, 0, 0, width, height, 0, flags)
    return pixels


def _picture(pixels: Pixels) -> Image.Image:
    bands = (cv2.split(pixels[top : top + 16]) for top in range(0, len(pixels), 16))
    grey = all(np.array_equal(red, green) and np.array_equal(red, blue) for red, green, blue in bands)
    return Image.fromarray(cv2.extractChannel(pixels, 0) if grey else pixels)


def _annotations(page: pdfium.PdfPage, upright: Floats) -> Iterator[Floats]:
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


def _joined(boxes: list[Floats], points: Floats, size: Floats) -> tuple[tuple[int, int, int, int], ...]:
    """Return a box in pixels round each group of neighbouring objects."""
    shares = [box for box in (np.reshape(boxes, (-1, 4)) / np.tile(points, 2)).clip(0, 1) if _area(box) > 0]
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
        for left, top, right, bottom in map(_around, groups.values())
    )
