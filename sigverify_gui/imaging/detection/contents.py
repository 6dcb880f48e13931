"""What the network sees on a page: its handwriting, its type, and the groups that may be signatures."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

from sigverify_gui.base.arrays import Box, Floats, Indices
from sigverify_gui.imaging.detection.components import Marks, find_marks
from sigverify_gui.imaging.detection.groups import Group, signature_groups
from sigverify_gui.imaging.separation.glance import reduced
from sigverify_gui.imaging.separation.lifting import handwriting_in
from sigverify_gui.imaging.separation.network import EVEN, odds_of
from sigverify_gui.imaging.separation.paper import darkness_of, measured

# The picture that the network is shown.
PAGE_PX = 1.6e6  # its area
MOST_ZOOM = 1.6
LARGEST_LETTER_PX = 60


@dataclass(frozen=True)
class PageContents:
    """A page's handwriting and print. Places are in working pixels, of which there are `zoom` to one of the page's."""

    written: Marks
    letters: Indices  # the boxes of the printed marks that are of a letter's size
    letter_lengths: Floats
    printed_px: int
    darkest: float  # the share of the light that the darkest ink takes; 0 where nothing stands out from the paper
    groups: list[Group]
    zoom: float
    size: tuple[int, int]  # the page's own width and height

    def on_page(self, box: Indices) -> Box:
        left, top, right, bottom = (box / self.zoom).tolist()
        return int(left), int(top), min(self.size[0], math.ceil(right)), min(self.size[1], math.ceil(bottom))


def contents_of(image: Image.Image, most_zoom: float = MOST_ZOOM) -> PageContents:
    """Show the network a page at about 130 dpi, or smaller if `most_zoom` says so."""
    zoom = min(math.sqrt(PAGE_PX / (image.width * image.height)), MOST_ZOOM, most_zoom)
    pixels = reduced(image, zoom)
    odds = odds_of(pixels)
    handwriting = (handwriting_in(odds) > EVEN).view(np.uint8)
    written = find_marks(handwriting)
    printed = find_marks((odds.print > EVEN).view(np.uint8) & (1 - handwriting))
    letters = (printed.heights >= 4) & (np.maximum(printed.widths, printed.heights) <= LARGEST_LETTER_PX)
    groups = signature_groups(written, odds)
    darkness = darkness_of(np.ascontiguousarray(np.atleast_3d(pixels)[..., pixels.ndim - 2]))
    darkest = float(np.quantile(darkness[::2, ::2], 0.9995)) / 255 if measured(darkness) else 0.0
    return PageContents(
        written=written,
        letters=printed.boxes[letters],
        letter_lengths=printed.lengths[letters],
        printed_px=int(printed.areas.sum()),
        darkest=darkest,
        groups=groups,
        zoom=zoom,
        size=image.size,
    )
