"""Which of a PDF page's images make up its scan: the sheets of paper, with the layers that a scanner split off."""

import io
import struct
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from sigverify_gui.base.arrays import Floats
from sigverify_gui.imaging.files.pdf_objects import (
    POINTS_PER_INCH,
    PageImage,
    PageObject,
    area,
    around,
    matrix_of,
    shared_area,
)
from sigverify_gui.imaging.files.scale import has_camera_shape, is_photograph, scanner_dpi

SMALLEST_SHEET_PT = (2.25 * POINTS_PER_INCH, 5 * POINTS_PER_INCH)  # a little under the smallest cheque
SHEET_SHARE = 0.5  # of the page: an image this large is a sheet too
PRINT_MARKS = 100  # more than a signature with a name and a date
THUMBNAIL_PX = 1000  # enough to part the words on a page
MOST_SHEETS = 24
MANY_TILES = 5  # so many that touch are one picture, even with its blank tiles left out
FINER = 1.4  # a scanner's mask has at least 1.5 times its background's resolution
GRID_TOLERANCE_PT = 0.015  # coordinates are often written to two decimals
BACKDROP_DPI, BACKDROP_PX = 97, 1200  # under both, a picture behind other objects may be decoration


@dataclass(frozen=True)
class Sheet:
    """The images of one piece of paper."""

    images: list[PageImage]  # from the bottom up
    is_backdrop: bool  # too coarse to set the resolution for what is drawn on it

    @property
    def finest(self) -> PageImage:
        return max(self.images, key=lambda image: image.density.max())

    @property
    def has_scale(self) -> bool:
        """Whether it lies on the page at the paper's size, which a photograph or a fitted picture does not."""
        if scanner_dpi(*(self.finest.density * POINTS_PER_INCH)) is None:
            return False
        box = around([image.box for image in self.images])
        return not has_camera_shape(*(box[2:] - box[:2])) and not _is_photograph(self.images[0])


def find_sheets(objects: list[PageObject], points: Floats) -> list[Sheet]:
    """Return the scanned sheets on a page of this width and height, largest first."""
    images = [image for image in objects if isinstance(image, PageImage)]
    only_images = len(images) == len(objects)
    sheets: list[Sheet] = []
    largest = 0.0
    for _ in range(MOST_SHEETS):
        if not images:
            break
        tiles = _tiles(images)
        extent = around([tile.box for tile in tiles])
        largest = max(largest, area(extent))
        is_alone = only_images and area(extent) > 0.9 * largest  # a crop, or either side of a card
        if not is_alone and not is_sheet_sized(extent, points):
            break
        images = [image for image in images if image not in tiles]
        if not only_images and all(tile.see_through for tile in tiles) and not _carry_print(tiles):
            continue  # a clear film over a typeset page
        over = [image for image in images if shared_area(image.box, extent) > 0.1 * area(image.box)]
        scan = tiles + [image for image in over if _is_layer(image, tiles[0], extent, points)]
        finest = max(image.density.max() for image in scan)
        coarse = finest * POINTS_PER_INCH < BACKDROP_DPI and finest * points.max() < BACKDROP_PX
        is_backdrop = bool(coarse and len(scan) < len(objects) and not _carry_print(scan))
        sheets.append(Sheet(scan, is_backdrop))
        settled = set(scan if is_backdrop else over)
        images = [image for image in images if image not in settled]
    return sheets


def is_sheet_sized(box: Floats, points: Floats) -> bool:
    """Say whether a box is as large as a document, and so larger than the picture of a signature."""
    return bool((np.sort(box[2:] - box[:2]) >= SMALLEST_SHEET_PT).all() or area(box) > SHEET_SHARE * points.prod())


def _tiles(images: list[PageImage]) -> list[PageImage]:
    """Return the lowest large image, with the other strips or tiles of the same picture."""
    largest = max(area(image.box) for image in images)
    first = next(image for image in images if area(image.box) > 0.9 * largest)
    tiles = [first]
    boxes = first.box[None]
    for image in images:
        if image is not first and np.allclose(image.density, first.density, rtol=0.02):
            overlaps = np.minimum(boxes[:, 2:], image.box[2:]) - np.maximum(boxes[:, :2], image.box[:2])
            if abs(overlaps.min(1).max()) * first.density.max() < 1.5:  # it touches one and covers none
                tiles.append(image)
                boxes = np.vstack([boxes, image.box])
    whole = sum(map(area, boxes)) > 0.995 * area(around(list(boxes)))
    return tiles if whole or len(tiles) >= MANY_TILES else [first]


def _is_layer(image: PageImage, background: PageImage, extent: Floats, points: Floats) -> bool:
    """Say whether an image over a scan's background is part of that scan.

    Mixed-raster compression lifts print and writing into one-bit masks, finer than the background and cut on the
    scanner's grid. A layer that has only some of these signs must also carry the page's print.
    """
    spans = np.allclose(image.box, extent, atol=2)
    finer = (image.density / background.density).min() > FINER
    if image.one_bit and finer and (spans or _is_on_grid(image, background, extent)):
        return True
    if not is_sheet_sized(image.box, points):
        return False
    if not image.see_through:
        return spans  # it hides the background, and is itself the page
    return bool(image.one_bit or finer) and _carry_print([image])


def _is_on_grid(patch: PageImage, background: PageImage, extent: Floats) -> bool:
    """Say whether a patch begins a whole number of a scanner's pixels from the edge of the scan.

    A place in whole points does not count: programs choose such places, and many fall on the grid by chance.
    """
    place = matrix_of(patch.item)[2, :2]
    if place.all() and np.allclose(place, place.round(), rtol=0, atol=0.001):
        return False
    grids = [background.density * np.round(2 * patch.density / background.density) / 2]
    if dpi := scanner_dpi(*(patch.density * POINTS_PER_INCH)):
        grids.append(np.full(2, dpi / POINTS_PER_INCH))
    from_edges = patch.box[:2] - extent.reshape(2, 2)
    for grid in grids:
        misses = np.abs(from_edges - np.round(from_edges * grid) / grid)
        if np.allclose(grid, patch.density, rtol=0.005) and (misses.min(0) < GRID_TOLERANCE_PT).all():
            return True
    return False


def _carry_print(images: list[PageImage]) -> bool:
    """Say whether images hold as many separate dark marks as some lines of print do."""
    marks = 0
    for image in images:
        thumbnail = image.thumbnail(THUMBNAIL_PX)
        grey = cv2.cvtColor(thumbnail, cv2.COLOR_BGRA2GRAY)
        dark = (grey < 160) & (thumbnail[..., 3] > 127)
        marks += cv2.connectedComponents(dark.astype(np.uint8))[0] - 1
        if marks >= PRINT_MARKS:
            return True
    return False


def _is_photograph(image: PageImage) -> bool:
    """Say whether an image's EXIF shows a camera. Only a JPEG can, since a PDF stores it whole."""
    if image.item.get_filters()[-1:] != ["DCTDecode"]:
        return False
    try:
        return is_photograph(Image.open(io.BytesIO(image.item.get_data(decode_simple=True)), formats=["JPEG"]))
    except (OSError, SyntaxError, ValueError, TypeError, struct.error):  # pdfium draws some that Pillow cannot read
        return False
