"""Whether a signature's ink comes from a PDF page's scan or from a separate object placed on it.

The page is drawn with and without those objects, and the two drawings are compared along the signature's line.
"""

from contextlib import closing
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
import pypdfium2.raw as raw

from sigverify_gui.base.arrays import Floats, Indices, Pixels
from sigverify_gui.imaging.files.pdf_document import draw, opened
from sigverify_gui.imaging.files.pdf_objects import PageObject, all_items
from sigverify_gui.imaging.files.pdf_scan import Sheet, is_sheet_sized
from sigverify_gui.imaging.files.source import Source

Kind = Literal["annotation", "image", "drawing", "text"]

MOST_OF_THE_LINE = 0.5
FADED = 0.5  # of its contrast with the paper: ink with less than this left is gone
LONGEST_PX = 1600  # of the signature, as it is drawn for the comparison
PAPER_REACH = 0.05  # of the signature's length: wider than any pen
_ORDER: tuple[Kind, ...] = ("annotation", "image", "drawing", "text")
_KINDS: dict[int, Kind] = {raw.FPDF_PAGEOBJ_IMAGE: "image", raw.FPDF_PAGEOBJ_TEXT: "text"}


@dataclass(frozen=True)
class SeparateObject:
    kind: Kind
    index: int | None  # among `all_items`; None for an annotation
    box: tuple[float, ...]  # left, top, right and bottom, as shares of the page


@dataclass(frozen=True)
class SeparateObjects:
    """All that a page draws besides its scan."""

    source: Source
    number: int
    objects: tuple[SeparateObject, ...]

    def kind_that_paints(self, x: Indices, y: Indices, size: tuple[int, int]) -> Kind | None:
        """Return the kind of object without which most of a line's ink is gone; None if the ink is the scan's.

        The line's points are pixels of the page at this width and height.
        """
        shares = (np.column_stack([x, y]) + 0.5) / size
        near = self._holding(shares)
        if not near:
            return None
        length = max(int(np.ptp(x)), int(np.ptp(y)), 1)
        zoom = min(1, LONGEST_PX / length)
        width, height = np.ceil(np.multiply(size, zoom)).astype(int).tolist()
        reach = int(PAPER_REACH * length * zoom) + 2
        points = (shares * (width, height)).astype(int)
        left, top = (points.min(0) - reach).tolist()
        right, bottom = (points.max(0) + reach + 1).tolist()
        box = left, top, right, bottom
        columns, rows = (points - (left, top)).T
        with opened(self.source) as document, closing(document[self.number - 1]) as page:
            whole = _contrast(draw(page, (width, height), box), reach)[rows, columns]
            weights = np.square(whole, dtype=float)  # so that a pale watermark in the line cannot outweigh the pen
            items = list(all_items(page))
            for kind in _ORDER:
                indices = [found.index for found in near if found.kind == kind]
                if not indices:
                    continue
                for index in indices:
                    if index is not None:
                        raw.FPDFPageObj_SetIsActive(items[index], False)
                rest = _contrast(draw(page, (width, height), box, annotations=False), reach)[rows, columns]
                if weights[rest < FADED * whole].sum() > MOST_OF_THE_LINE * weights.sum():
                    return kind
        return None

    def _holding(self, shares: Floats) -> list[SeparateObject]:
        """Return the objects whose boxes hold any of the points; none unless together they hold most."""
        near = []
        held = np.zeros(len(shares), bool)
        for candidate in self.objects:
            inside = ((shares >= candidate.box[:2]) & (shares <= candidate.box[2:])).all(1)
            if inside.any():
                near.append(candidate)
                held |= inside
        return near if held.mean() > MOST_OF_THE_LINE else []


def separate_objects(
    objects: list[PageObject], annotations: list[Floats], sheets: list[Sheet], points: Floats
) -> tuple[SeparateObject, ...]:
    """Return the objects and annotations that are no part of a scan, on a page of this width and height."""
    scan = {image.index for sheet in sheets for image in sheet.images}
    page = np.tile(points, 2)
    separate = [SeparateObject("annotation", None, tuple(box / page)) for box in annotations]
    for drawn in objects:
        kind = _KINDS.get(drawn.item.type, "drawing")
        # Over a scan, text or a path as large as a sheet is a watermark or a frame. A rectangle as large as one
        # shows writing only when it is filled with a scan, as a pattern.
        is_rectangle = 0 < raw.FPDFPath_CountSegments(drawn.item) <= 5
        is_stationery = kind != "image" and (sheets or is_rectangle) and is_sheet_sized(drawn.box, points)
        if drawn.index not in scan and not is_stationery:
            separate.append(SeparateObject(kind, drawn.index, tuple(drawn.box / page)))
    return tuple(separate)


def _contrast(pixels: Pixels, reach: int) -> Pixels:
    """Return how much darker than the paper round it the darkest pixel beside each pixel is."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    contrast = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((reach | 1, reach | 1), np.uint8))
    return np.asarray(cv2.dilate(contrast, np.ones((3, 3), np.uint8)), np.uint8)
