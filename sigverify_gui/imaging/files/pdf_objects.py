"""The objects that a PDF page draws, and where they lie.

pdfium is not thread-safe, so use these only while the document is `opened`.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from sigverify_gui.base.arrays import Floats, Pixels
from sigverify_gui.base.cached import cached_property
from sigverify_gui.imaging.files.pdf_entries import ImageMask

POINTS_PER_INCH = 72
DEEPEST_FORM = 64  # beyond what pdfium draws
OPACITY_PX = 64
_UNIT = (0, 0, 1, 1)


@dataclass(frozen=True, eq=False)
class PageObject:
    """One object that draws. Boxes are left, top, right and bottom, in points on the upright page."""

    item: pdfium.PdfObject
    index: int  # among `all_items`
    box: Floats


@dataclass(frozen=True, eq=False)
class PageImage(PageObject):
    to_page: Floats  # from the coordinates of the form or page that holds it
    masks: tuple[ImageMask, ...]  # of the page's images that have this one's size in pixels

    def thumbnail(self, side_px: int) -> Pixels:
        """Return the image alone, stretched to a square, in BGRA."""
        matrix = self.item.get_matrix()
        self.item.set_matrix(pdfium.PdfMatrix().scale(side_px, side_px))
        # The copy lets pdfium's bitmap be freed here, under the lock.
        pixels: Pixels = self.item.get_bitmap(render=True, scale_to_original=False).to_numpy().copy()
        self.item.set_matrix(matrix)
        return pixels

    @cached_property
    def _opacity(self) -> Pixels:
        return self.thumbnail(OPACITY_PX)[..., 3]

    @cached_property
    def mask(self) -> ImageMask | None:
        """Its mask, if one hides any of it. Of several that may be its own, the one whose shape fits best."""
        if not self.masks or self._opacity.min() == 255:
            return None
        width, height = np.hypot(*(matrix_of(self.item) @ self.to_page)[:2, :2].T)
        return min(self.masks, key=lambda mask: abs(mask.size[0] * height - mask.size[1] * width) / max(mask.size))

    @cached_property
    def pixels(self) -> Floats:
        """Its pixels across and down the page, or its mask's where those are more."""
        size = self.item.get_px_size()
        if any(max(mask.size) > max(size) for mask in self.masks) and self.mask:
            size = max(size, self.mask.size, key=max)
        matrix = matrix_of(self.item) @ self.to_page
        on_its_side = abs(matrix[0, 1]) > abs(matrix[0, 0])
        return np.array(size[::-1] if on_its_side else size, float)

    @cached_property
    def density(self) -> Floats:
        """Pixels per point, across and down."""
        return self.pixels / (self.box[2:] - self.box[:2])

    @cached_property
    def one_bit(self) -> bool:
        """Whether its shapes are stored without grey levels, in itself or in its mask."""
        if self.mask:
            return self.mask.one_bit
        if {"DCTDecode", "JPXDecode"} & set(self.item.get_filters()):  # asking for the depth could decode it
            return False
        return bool(self.item.get_metadata().bits_per_pixel == 1)

    @cached_property
    def see_through(self) -> bool:
        """Whether what lies beneath shows through most of it."""
        if raw.FPDFPageObj_HasTransparency(self.item):
            return True
        return bool((self.mask or self.one_bit) and self._opacity.mean() < 128)


def upright_matrix(page: pdfium.PdfPage, points: Floats) -> Floats:
    """Return the matrix that takes rows of (x, y, 1) in the file to the cropped, turned page, with y downwards.

    `points` is that page's width and height.
    """
    converter = pdfium.PdfPosConv(page, (0, 0, 1, 1, 0))
    origin, across, down = (np.array(converter.to_page(x, y)) for x, y in ((0, 0), (1, 0), (0, 1)))
    width, height = points
    return np.linalg.inv(np.c_[np.array([(across - origin) / width, (down - origin) / height, origin]), [0, 0, 1]])


def matrix_of(item: pdfium.PdfObject) -> Floats:
    """Return an object's transform as a (3, 3) matrix that acts on rows of (x, y, 1)."""
    return np.c_[np.reshape(item.get_matrix().get(), (3, 2)), [0.0, 0.0, 1.0]]  # type: ignore[no-any-return]


def _box(bounds: tuple[float, float, float, float], matrix: Floats) -> Floats:
    corners = np.array([(x, y, 1) for x in bounds[::2] for y in bounds[1::2]]) @ matrix[:, :2]
    return np.concatenate([corners.min(0), corners.max(0)])


def around(boxes: list[Floats]) -> Floats:
    return np.concatenate([np.min(boxes, 0)[:2], np.max(boxes, 0)[2:]])


def area(box: Floats) -> float:
    return float(max(box[2] - box[0], 0) * max(box[3] - box[1], 0))


def shared_area(first: Floats, second: Floats) -> float:
    return area(np.concatenate([np.maximum(first[:2], second[:2]), np.minimum(first[2:], second[2:])]))


def all_items(page: pdfium.PdfPage) -> Iterator[pdfium.PdfObject]:
    """Yield the page's objects from the bottom up, with each form followed by its contents."""
    yield from page.get_objects(max_depth=DEEPEST_FORM)


def page_objects(page: pdfium.PdfPage, upright: Floats, masks: tuple[ImageMask, ...]) -> Iterator[PageObject]:
    """Yield what the page draws, from the bottom up, with the contents of each form in its place."""
    matrices = {0: upright}
    for index, item in enumerate(all_items(page)):
        to_page = matrices[item.level]
        if item.type == raw.FPDF_PAGEOBJ_FORM:
            matrices[item.level + 1] = matrix_of(item) @ to_page
        elif item.type == raw.FPDF_PAGEOBJ_IMAGE:
            if all(size := item.get_px_size()):
                own = tuple(mask for mask in masks if mask.image_size == size)
                yield PageImage(item, index, _box(_UNIT, matrix_of(item) @ to_page), to_page, own)
        elif raw.FPDFTextObj_GetTextRenderMode(item) != raw.FPDF_TEXTRENDERMODE_INVISIBLE:
            yield PageObject(item, index, _box(item.get_bounds(), to_page))


def annotation_boxes(page: pdfium.PdfPage, upright: Floats) -> Iterator[Floats]:
    """Yield the box of each annotation and form field."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        rect = raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(annotation, rect)
        raw.FPDFPage_CloseAnnot(annotation)
        yield _box((rect.left, rect.bottom, rect.right, rect.top), upright)
