"""A quick run of the network on a thumbnail: where the handwriting is, how large, and whether there is print."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from sigverify_gui.base.arrays import Pixels, Record
from sigverify_gui.imaging.separation.network import EVEN, STRIDE_PX, odds_of, scaled
from sigverify_gui.imaging.separation.paper import dark_on_light

THUMBNAIL_PX = 24_000
FEWEST_PX = 12
LEAST_RADIUS_PX = 18  # in the thumbnail; smaller writing cannot be told from print
MOST_PRINT_PX = 2  # in a clean picture's thumbnail


@dataclass(frozen=True)
class Glance(Record):
    """What the network saw in a picture's thumbnail."""

    handwriting: Pixels  # 1 on the thumbnail's handwriting
    print_px: int  # how many of its pixels hold anything else
    zoom: float  # thumbnail pixels per pixel of the picture
    doubted: bool = False  # a later stage saw what may be print, so the picture must be cleaned at full size

    @property
    def is_clean(self) -> bool:
        """Whether the picture holds handwriting and nothing else."""
        large = (self.radius or 0) * self.zoom >= LEAST_RADIUS_PX
        return self.print_px <= MOST_PRINT_PX and large and not self.doubted

    @property
    def radius(self) -> float | None:
        """The handwriting's root-mean-square radius in the picture's pixels; None if too little was seen."""
        radius = radius_of(self.handwriting)
        return radius and radius / self.zoom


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
    return Glance((odds.handwriting > EVEN).view(np.uint8), int(np.count_nonzero(foreign)), zoom)
