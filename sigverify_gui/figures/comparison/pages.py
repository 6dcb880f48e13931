"""A page with its boxes, and the picture round a signature. Positions are the page's pixels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from sigverify_gui.base.arrays import Pixels
from sigverify_gui.figures.scene import Area, Axis, Figure, Layer, Line, Picture, Role, Text, box
from sigverify_gui.imaging.detection.locate import in_reading_order
from sigverify_gui.imaging.files.page import Page
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.imaging.region import Box, SignatureRegion, stored_box, with_margin
from sigverify_gui.imaging.straightening.finding import straightening_for
from sigverify_gui.imaging.straightening.perspective import Straightening

OVERVIEW_PX = 3000
AROUND_MARGIN = 0.1  # as a share of the longer side


@dataclass(frozen=True)
class Overview:
    """A page for viewing, reduced if it is large, with the signatures that were found on it."""

    picture: Picture
    size: tuple[int, int]  # of the full page
    boxes: tuple[Box, ...] | None  # None where the whole image is one signature
    straightening: Straightening | None = None  # that is found automatically
    initials: frozenset[Box] = frozenset()  # those of the boxes that look like initials
    by_stored_box: Mapping[Box, Box] = field(default_factory=dict)  # the boxes, from the file's stored pixels


def overview(source: Source, number: int) -> Overview:
    page, found = SignatureRegion(source, number).search()
    pixels = np.asarray(page.image.reduce(-(-max(page.image.size) // OVERVIEW_PX)))
    return Overview(
        _stretched(pixels, (0, 0, *page.image.size)),
        page.image.size,
        None if found is None else tuple(one.box for one in in_reading_order(found)),
        straightening_for(page, "automatic", (source.sha256, number), by_print=found is not None),
        frozenset(one.box for one in found or () if one.initials),
        {stored_box(page, one.box): one.box for one in found or ()},
    )


def file_figure(page: Page, title: str, around: Box | None = None) -> Figure:
    """Show a page, or the part of it round a box, as its file has it. This needs no kernel."""
    box = with_margin(around, page.image.size, AROUND_MARGIN) if around else (0, 0, *page.image.size)
    left, top, right, bottom = box
    pixels = np.asarray(page.image.reduce(-(-max(right - left, bottom - top) // OVERVIEW_PX), box))
    caption = "The file as it was supplied. It has not been cleaned, turned or scaled."
    return Figure(title, caption, Axis(left, right), Axis(top, bottom), (_stretched(pixels, box),), on_paper=True)


def _stretched(pixels: Pixels, to: Box) -> Picture:
    left, top, right, bottom = to
    return Picture(
        pixels, np.array([[(right - left) / pixels.shape[1], 0, left], [0, (bottom - top) / pixels.shape[0], top]])
    )


def page_figure(page: Overview, title: str, used: Sequence[tuple[str, Box]]) -> Figure:
    """Show the boxes that were found, numbered, and those that are already items of the case, by their labels."""
    width, height = page.size
    layers: list[Layer] = [page.picture, Line(box(0, width, 0, height), "faint", 1)]
    free = [
        (f"{number} · initials" if found in page.initials else str(number), found)
        for number, found in enumerate(page.boxes or (), 1)
        if found not in [at for _, at in used]
    ]
    for boxes, taken in ((free, False), (used, True)):
        for name, (left, top, right, bottom) in boxes:
            role: Role = "accept" if taken else "reject"
            outline = box(left, right, top, bottom)
            layers += [Area(outline, role, 0.08), Line(outline, role, 1.5, dashed=not taken)]
            layers.append(Text(left, top, name, role, align="left", offset=(0, -9), bold=True, halo=True))
    caption = "Dashed boxes were found; solid ones are in the case. Click one, and drag its corners to adjust it."
    if any(found in page.initials for _, found in free):
        caption += " Small writing in the margin is taken for initials."
    return Figure(title, caption, Axis(0, width), Axis(0, height), tuple(layers), on_paper=True)


def place_figure(page: Overview, ink: Ink) -> Figure:
    """Show where on its page one signature is."""
    figure = page_figure(replace(page, boxes=None), "On its page", [("", ink.scan.box)])
    return replace(figure, caption="If the box is wrong, crop the signature and add that.")


def supplied_figure(ink: Ink, title: str) -> Figure:
    """Show the picture round a signature with nothing done to it."""
    left, top, right, bottom = ink.scan.box
    layers = (_stretched(ink.scan.pixels, ink.scan.box),)
    return Figure(title, "The picture as it was supplied.", Axis(left, right), Axis(top, bottom), layers, on_paper=True)
