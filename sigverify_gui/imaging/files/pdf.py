"""A PDF page as pixels, at the resolution of its scan if it has one."""

import math
from contextlib import closing
from dataclasses import dataclass

import cv2
import numpy as np
import pypdfium2 as pdfium
from PIL import Image

from sigverify_gui.base.arrays import Floats, Pixels
from sigverify_gui.imaging.files.pdf_document import draw, opened
from sigverify_gui.imaging.files.pdf_entries import read_entries
from sigverify_gui.imaging.files.pdf_ink import SeparateObjects, separate_objects
from sigverify_gui.imaging.files.pdf_objects import (
    POINTS_PER_INCH,
    PageImage,
    annotation_boxes,
    area,
    around,
    matrix_of,
    page_objects,
    shared_area,
    upright_matrix,
)
from sigverify_gui.imaging.files.pdf_scan import Sheet, find_sheets
from sigverify_gui.imaging.files.scale import scanner_dpi
from sigverify_gui.imaging.files.source import Source

TYPESET_DPI = 600
TYPESET_MEGAPIXELS = 70  # A3 at 600 dpi; a larger page is rendered more coarsely
SQUARE_ENOUGH = 1.002  # a page's size is often rounded to whole points, which is no reason to resample its scan


@dataclass(frozen=True)
class Rendering:
    image: Image.Image
    dpi: float | None  # of the full render, where that is the scale of the paper
    full_size: tuple[int, int]
    separate: SeparateObjects | None


def prints(content: bytes, word: str) -> bool:
    """Say whether a page of a PDF has a word, which may be broken over lines. Later pages are then not read."""
    with opened(Source.from_bytes("The report", content)) as document:
        return any(word in "".join(page.get_textpage().get_text_bounded().split()) for page in document)


class TooLarge(Exception):
    """An image on the page has more pixels than may be decoded."""


def count(source: Source) -> int:
    with opened(source) as document:
        return len(document)


def render(source: Source, number: int, longest_px: int | None, most_pixels: float) -> Rendering:
    """Draw a page with its forms and annotations, at its scan's resolution if it has a scan."""
    with opened(source) as document, closing(document[number - 1]) as page:
        entries = read_entries(source, document, number)
        points = np.array(page.get_size()) * entries.unit_pt
        upright = upright_matrix(page, points)
        objects = list(page_objects(page, upright, entries.masks))
        if any(_most_decoded(image) > most_pixels for image in objects if isinstance(image, PageImage)):
            raise TooLarge
        objects = [drawn for drawn in objects if shared_area(drawn.box, np.r_[0, 0, points]) > 0]
        sheets = find_sheets(objects, points)
        separate = separate_objects(objects, list(annotation_boxes(page, upright)), sheets, points)
        scale, dpi = _scale([sheet for sheet in sheets if not sheet.is_backdrop], points, most_pixels)
        full = np.rint(points * scale).clip(1)
        size = np.rint(full * min(1, (longest_px or math.inf) / full.max())).clip(1)
        for sheet in sheets:
            for image in sheet.images:
                _snap(image, size / points)
        pixels = draw(page, (int(size[0]), int(size[1])))
    besides = SeparateObjects(source, number, separate) if separate else None
    return Rendering(_picture(pixels), dpi, (int(full[0]), int(full[1])), besides)


def _most_decoded(image: PageImage) -> int:
    """Return the pixels of an image or of its mask, whichever has more."""
    return max(math.prod(size) for size in (image.item.get_px_size(), *(mask.size for mask in image.masks)))


def _scale(sheets: list[Sheet], points: Floats, most_pixels: float) -> tuple[Floats, float | None]:
    """Return the pixels per point to render at, across and down, and the dots per inch if they are the paper's."""
    scale = np.full(2, TYPESET_DPI / POINTS_PER_INCH)
    room = TYPESET_MEGAPIXELS * 1e6
    if sheets:
        scale = max((sheet.finest.density for sheet in sheets), key=np.max)
        if scale.max() > SQUARE_ENOUGH * scale.min():
            scale = np.full(2, scale.max())
        extent = around([image.box for sheet in sheets for image in sheet.images])
        room = max(room, 2 * area(extent) * scale.prod())
    finest = min(math.sqrt(min(room, most_pixels) / points.prod()), 65_000 / float(points.max()))
    if scale.max() > finest:
        return np.full(2, finest), None
    if sheets and all(sheet.has_scale for sheet in sheets):
        return scale, scanner_dpi(*(scale * POINTS_PER_INCH))
    return scale, None


def _snap(image: PageImage, scale: Floats) -> None:
    """Move an image by under a pixel, so that it is copied and not resampled. The file itself is not changed.

    pdfium rounds an image's box outwards, so the least rounding error stretches it by a pixel and blurs all of it.
    """
    corner = image.box[:2]
    size = image.box[2:] - image.box[:2]
    if np.abs(size * scale - image.pixels).max() < 1:
        stretch = (image.pixels - 0.2) / scale / size
        move = np.diag([*stretch, 1])
        move[2, :2] = (np.rint(corner * scale) + 0.1) / scale - corner * stretch
        moved = matrix_of(image.item) @ image.to_page @ move @ np.linalg.inv(image.to_page)
        image.item.set_matrix(pdfium.PdfMatrix(*moved[:, :2].ravel()))


def _picture(pixels: Pixels) -> Image.Image:
    bands = (cv2.split(pixels[top : top + 16]) for top in range(0, len(pixels), 16))
    grey = all(np.array_equal(red, green) and np.array_equal(red, blue) for red, green, blue in bands)
    return Image.fromarray(cv2.extractChannel(pixels, 0) if grey else pixels)
