"""Deciding whether a page is straightened, and from what. In doubt it is left as it is."""

import math
from typing import Literal

import numpy as np

from sigverify_gui.base.arrays import Floats
from sigverify_gui.base.lru_cache import LruCache
from sigverify_gui.imaging.files.page import Page
from sigverify_gui.imaging.refusals import refused
from sigverify_gui.imaging.straightening.camera import Corners, convergence_deg, distortion, in_order, rectangle_seen
from sigverify_gui.imaging.straightening.edges import may_show_desk, sheet_corners
from sigverify_gui.imaging.straightening.perspective import SURE_PROPORTION, Basis, Straightening
from sigverify_gui.imaging.straightening.print_lines import find_lines
from sigverify_gui.imaging.straightening.vanishing import print_corners

Choice = Literal["automatic", "off"] | Corners
"""How the examiner wants a page straightened."""

WORKING_PX = 1200  # the longer side of the copy that is searched
SMALLEST_PAGE_PX = 400  # the shorter side of a page
LEAST_CONVERGENCE_DEG = 3.0  # between opposite sides; a feeder's drag or a guillotine gives less
LEAST_TILT_DEG: dict[Basis, float] = {"edges": 6.0, "print": 10.0}
MOST_TILT_DEG = 62.0
MOST_MISFIT = 3.5
LEAST_GAIN = 2.0  # the distortion that is undone, over the doubt that is left
SCANNER_BEDS_INCHES = ((8.27, 11.69), (8.5, 11.0), (8.5, 11.69), (8.5, 14.0), (11.69, 16.54))
BED_TOLERANCE = 0.02
KEPT_PAGES = 256

_found = LruCache[object, tuple[Straightening | None]](lambda _: 1, KEPT_PAGES, 0)


def straightening_for(page: Page, choice: Choice, key: object, by_print: bool = True) -> Straightening | None:
    """Return a page's straightening under the examiner's choice.

    An automatic result is cached under the page's `key`.
    """
    if choice == "off":
        return None
    if choice != "automatic":
        if (corners := in_order(choice)) is None:
            raise refused("no-sheet")
        return Straightening.of("corners", corners, page.image.size)
    key = key, page.image.size, by_print
    return (_found.get(key) or _found.put(key, (find_straightening(page, by_print),)))[0]


def find_straightening(page: Page, by_print: bool = True) -> Straightening | None:
    """Find a page's perspective from its edges or else, with `by_print`, from its print."""
    image = page.image
    if min(image.size) < SMALLEST_PAGE_PX:
        return None
    by_edges = not _fills_scanner_bed(page) and may_show_desk(image)
    if not (by_edges or by_print):
        return None
    step = max(1, round(max(image.size) / WORKING_PX))
    grey = np.asarray(image.reduce(step).convert("L"))

    def on_page(corners: Floats | None) -> Corners | None:
        return None if corners is None else in_order((corners + 0.5) * step)

    from_edges = _if_tilted("edges", on_page(sheet_corners(grey)), image.size) if by_edges else None
    lines = find_lines(grey) if by_print or from_edges else None
    printed = on_page(print_corners(lines, math.hypot(*grey.shape))) if lines else None
    if from_edges and not (printed and _distorts(from_edges, printed)):
        return from_edges
    return _if_tilted("print", printed, image.size)


def _fills_scanner_bed(page: Page) -> bool:
    """Say whether the picture is as large as a scanner's bed.

    Edges are ignored there, because a slip that was cut askew has the outline of a tilted sheet.
    """
    if page.dpi is None:
        return False
    inches = np.sort(page.image.size) / page.dpi
    return bool((np.abs(inches / SCANNER_BEDS_INCHES - 1) < BED_TOLERANCE).all(1).any())


def _distorts(straightening: Straightening, printed: Corners) -> bool:
    """Say whether straightening would make the sides of the rectangle round the print less parallel."""
    after = straightening.straightened(np.array(printed, float)[:, ::-1])
    return not convergence_deg(after) <= convergence_deg(printed) + 1


def _if_tilted(basis: Basis, corners: Corners | None, size: tuple[int, int]) -> Straightening | None:
    """Accept corners only if they are what a usual camera sees of a rectangle, from clearly off its axis.

    The proportions must be known well enough for straightening to do more good than harm.
    """
    if corners is None or convergence_deg(corners) < LEAST_CONVERGENCE_DEG:
        return None
    seen = rectangle_seen(corners, size)
    if seen.misfit > MOST_MISFIT or not LEAST_TILT_DEG[basis] <= seen.tilt_deg <= MOST_TILT_DEG:
        return None
    if seen.doubt > SURE_PROPORTION and distortion(corners, seen.proportion) < LEAST_GAIN * seen.doubt:
        return None
    return Straightening.of(basis, corners, size)
