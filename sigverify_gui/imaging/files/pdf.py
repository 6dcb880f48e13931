"""A PDF page as pixels, at the resolution of its scan if it has one."""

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
from sigverify_gui.imaging.files.pdf_objects import (
    POINTS_PER_INCH,
    PageObject,
    annotation_boxes,
    area,
    around,
    grouped_boxes,
    matrix_of,
    page_objects,
    separate,
    shared_area,
    upright_matrix,
)
from sigverify_gui.imaging.files.source import Source

TYPESET_DPI = 600
TYPESET_MEGAPIXELS = 70  # A3 at 600 dpi; a larger page is rendered more coarsely
SCANNER_DPI = (100, 120, 150, 200, 204, 240, 250, 300, 360, 400, 500, 600, 720, 800, 1000, 1200, 1600, 2400)

_lock = threading.Lock()  # pdfium is not thread-safe, even across documents


@dataclass(frozen=True)
class Rendering:
    image: Image.Image
    dpi: float | None  # of the full render
    full_size: tuple[int, int]
    placed: tuple[tuple[int, int, int, int], ...]


class TooLarge(Exception):
    """An image on the page has more pixels than may be decoded."""


def count(source: Source) -> int:
    with _opened(source) as document:
        return len(document)


def render(source: Source, number: int, longest_px: int | None, most_pixels: float) -> Rendering:
    """Draw a page with its forms and annotations, at its scan's resolution if it has a scan."""
    with _opened(source) as document, closing(document[number - 1]) as page:
        points = np.array(page.get_size())
        upright = upright_matrix(page)
        objects = list(page_objects(page, upright))
        if any(one.pixels is not None and one.pixels.prod() > most_pixels for one in objects):
            raise TooLarge
        objects = [one for one in objects if shared_area(one.box, np.r_[0, 0, points]) > 0]
        scan, others = separate(objects, points)
        scale, dpi = _scale(scan, points, most_pixels)
        full = np.rint(points * scale).clip(1)
        size = np.rint(full * min(1, (longest_px or math.inf) / full.max())).clip(1)
        for one in scan:
            _snap(one, size / points)
        pixels = _draw(page, int(size[0]), int(size[1]))
        placed = grouped_boxes([*others, *annotation_boxes(page, upright)], points, size)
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


def _scale(scan: list[PageObject], points: Floats, most_pixels: float) -> tuple[float, float | None]:
    """Return the pixels per point to render at, and the dots per inch if they can be believed."""
    scale, room = TYPESET_DPI / POINTS_PER_INCH, TYPESET_MEGAPIXELS * 1e6
    if scan:
        scale = max(float(one.density.max()) for one in scan)
        room = max(room, 2 * area(around([one.box for one in scan])) * scale**2)
    finest = min(math.sqrt(min(room, most_pixels) / points.prod()), 65_000 / float(points.max()))
    if scale > finest:
        return finest, None
    # A photograph or a crop that was fitted to the page has a resolution that no scanner offers.
    return scale, next((dpi for dpi in SCANNER_DPI if math.isclose(dpi, scale * POINTS_PER_INCH, rel_tol=0.005)), None)


def _snap(image: PageObject, scale: Floats) -> None:
    """Move an image by under a pixel, so that it is copied and not resampled. The file itself is not changed.

    pdfium rounds an image's box outwards, so the least rounding error stretches it by a pixel and blurs all of it.
    """
    assert image.pixels is not None
    corner, size = image.box[:2], image.box[2:] - image.box[:2]
    if np.abs(size * scale - image.pixels).max() < 1:
        stretch = (image.pixels - 0.2) / scale / size
        move = np.diag([*stretch, 1])
        move[2, :2] = (np.rint(corner * scale) + 0.1) / scale - corner * stretch
        moved = matrix_of(image.item) @ image.to_page @ move @ np.linalg.inv(image.to_page)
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
