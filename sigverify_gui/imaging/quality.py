"""What about a signature's picture should make a reader doubt its result."""

import numpy as np

from sigverify_gui.base.arrays import Floats, Pixels
from sigverify_gui.base.caveat import Caveat
from sigverify_gui.base.errors import NotAssessable

SMALLEST_RADIUS_PX, LOW_RADIUS_PX = 30.0, 45.0  # the writing's root-mean-square radius in the scan
LITTLE_INK_RADII = 4.0
HEAVY_OVERPRINT, RUINED = 0.15, 0.5  # shares of the line
CLIPPED_STROKES = 3


def check_size(radius_px: float) -> None:
    if radius_px < SMALLEST_RADIUS_PX:
        raise NotAssessable("the writing is too small in pixels to compare; scan it at a higher resolution")


def judge(radius_px: float, length_radii: float, mended_share: float, mask: Pixels, pen_px: float) -> list[Caveat]:
    """Return the warnings on one signature, or raise `NotAssessable` where no result could be trusted."""
    if mended_share > RUINED:
        raise NotAssessable("most of the writing is overprinted; erase the print by hand, or find a cleaner copy")
    found = {
        "low-resolution": radius_px < LOW_RADIUS_PX
        and "The writing is small in pixels, which makes the score less sure.",
        "little-ink": length_radii < LITTLE_INK_RADII and "There is very little writing; part of it may be missing.",
        "overprinted": mended_share > HEAVY_OVERPRINT
        and f"Print or another colour crosses {mended_share:.0%} of the line, which is left out of the stroke score.",
        "clipped": _clipped(mask, pen_px) and "Several strokes run off the edge of the image, so it may be cut short.",
    }
    return [Caveat(code, message) for code, message in found.items() if message]


def _clipped(mask: Pixels, pen_px: float) -> bool:
    """A tight crop touches each edge once or twice. A cut through the writing leaves several ends on one edge."""
    edges: list[Floats | Pixels] = [mask[0], mask[-1], mask[:, 0], mask[:, -1]]
    return any(np.count_nonzero(np.diff(np.flatnonzero(edge)) > 2 * pen_px) + 1 >= CLIPPED_STROKES for edge in edges)
