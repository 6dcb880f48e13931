"""A quick run of the network on a thumbnail: where the handwriting is, how large, and whether there is print."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from sigverify_gui.base.arrays import Mask, Pixels, Record
from sigverify_gui.base.cached import cached_property
from sigverify_gui.imaging.detection.components import components
from sigverify_gui.imaging.separation.network import EVEN, STRIDE_PX, Odds, odds_of, scaled
from sigverify_gui.imaging.separation.paper import dark_on_light, median_level

THUMBNAIL_PX = 24_000
FEWEST_PX = 12
LEAST_RADIUS_PX = 18  # in the thumbnail; smaller writing cannot be told from print
MOST_PRINT_PX = 2  # in a clean picture's thumbnail
# The network takes parts of smooth strokes for print. Real print leaves more ink clear of the handwriting than these.
MOST_STRAY_INK = 0.04  # a share of the handwriting's area
MOST_JOINED_INK = 0.12  # likewise, if hardly any is in marks of its own
MOST_LOOSE_INK = 0.005  # likewise: in such marks
INKED = 0.25  # of the way from the paper to the handwriting, in the network's darkness
EDGE_PX = 4
LONGEST_ON_EDGE_PX = 6  # more print along an edge may be a scrap of a form's box
LEAST_WRITTEN = 1 / 8  # a mark with a smaller share of handwriting is loose


@dataclass(frozen=True)
class Glance(Record):
    """What the network saw in a picture's thumbnail."""

    handwriting: Pixels  # 1 on the thumbnail's handwriting
    print: Pixels  # 1 where it is more like anything else
    zoom: float  # thumbnail pixels per pixel of the picture
    cluttered: bool  # there is more to that than some stretches of the pen's own line, or a later stage found a rule

    @property
    def is_clean(self) -> bool:
        """Whether the picture holds handwriting and nothing else, unless that is a rule which passes for a stroke."""
        return not self.cluttered and (self.radius or 0) * self.zoom >= LEAST_RADIUS_PX

    @property
    def hints_at_print(self) -> bool:
        return bool(np.count_nonzero(self.print) > MOST_PRINT_PX)

    @cached_property
    def radius(self) -> float | None:
        """The handwriting's root-mean-square radius in the picture's pixels; None if too little was seen."""
        radius = radius_of(self.handwriting)
        return radius and radius / self.zoom


def runs_across(mask: Pixels | Mask) -> bool:
    """Say whether a mask reaches two opposite edges of its picture."""
    return any(side[:2].any() and side[-2:].any() for side in (mask, mask.T))


def _longest_on_an_edge(mask: Mask) -> int:
    strips = mask[:EDGE_PX], mask[-EDGE_PX:], mask.T[:EDGE_PX], mask.T[-EDGE_PX:]
    return max(int(np.count_nonzero(strip.any(0))) for strip in strips)


def _is_cluttered(odds: Odds, written: Mask, foreign: Mask) -> bool:
    """Say whether the supposed print is more than some stretches of the pen's own line."""
    written_px = np.count_nonzero(written)
    if np.count_nonzero(foreign) <= MOST_PRINT_PX:
        return False
    if not written_px or runs_across(foreign):
        return True
    on_edge_px = _longest_on_an_edge(foreign)
    if on_edge_px > LONGEST_ON_EDGE_PX or (on_edge_px and not _longest_on_an_edge(written)):
        return True
    paper, pen = (median_level(levels) for levels in (odds.darkness, odds.darkness[written]))
    inked = odds.darkness > int(paper + INKED * (pen - paper))
    stray_px = np.count_nonzero(inked > cv2.dilate(written.view(np.uint8), np.ones((3, 3), np.uint8)))
    if not MOST_STRAY_INK < stray_px / written_px <= MOST_JOINED_INK:
        return bool(stray_px / written_px > MOST_JOINED_INK)
    labels, _, areas = components((inked | written | foreign).view(np.uint8))
    loose = np.bincount(labels[written], minlength=len(areas) + 1)[1:] < LEAST_WRITTEN * areas
    return bool(areas[loose].sum() > MOST_LOOSE_INK * written_px)


def radius_of(mask: Pixels) -> float | None:
    """Return a mask's root-mean-square distance from its centre; None if it is nearly empty."""
    moments = cv2.moments(mask, True)
    return math.sqrt((moments["mu20"] + moments["mu02"]) / moments["m00"]) if moments["m00"] >= FEWEST_PX else None


def reduced(image: Image.Image, zoom: float) -> Pixels:
    """Return a picture at another size, as dark ink on light paper. A large one is never copied whole."""
    step = max(1, int(1 / zoom))
    return scaled(dark_on_light(np.asarray(image.reduce(step) if step > 1 else image)), zoom * step)


def glance(image: Image.Image) -> Glance:
    """Run the network on a thumbnail, whose size is chosen so that it needs hardly any padding."""
    width, height = image.size
    rows = STRIDE_PX * max(1, round(math.sqrt(THUMBNAIL_PX * height / width) / STRIDE_PX))
    columns = STRIDE_PX * max(1, round(THUMBNAIL_PX / rows / STRIDE_PX))
    zoom = min(1.0, (rows - 1) / height, (columns - 1) / width)
    odds = odds_of(reduced(image, zoom))
    foreign = (odds.print > EVEN) & (odds.print > odds.handwriting)
    written = odds.handwriting > EVEN
    return Glance(written.view(np.uint8), foreign.view(np.uint8), zoom, _is_cluttered(odds, written, foreign))
