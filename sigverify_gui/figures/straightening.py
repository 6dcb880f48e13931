"""The outline by which a page is straightened, and the page once it is."""

import math
from dataclasses import replace

import numpy as np
from PIL import Image

from sigverify_gui.figures.pages import Overview
from sigverify_gui.figures.scene import Axis, Figure, Layer, Line, Picture, Text, box
from sigverify_gui.imaging.straightening.camera import Corners
from sigverify_gui.imaging.straightening.perspective import Straightening

PREVIEW_PX = 900
PREVIEW_MARGINS = {"edges": 0.02, "corners": 0.05, "print": 0.3}  # of the outline's longer side


def with_outline(figure: Figure, corners: Corners, numbered: bool) -> Figure:
    """Return a page's figure with four corners joined on it."""
    layers: list[Layer] = [Line(np.array([*corners, corners[0]], float), "second", 2)]
    if numbered:
        layers += [
            Text(x, y, str(number), "second", 12, offset=(18, 16), bold=True, halo=True)
            for number, (x, y) in enumerate(corners, 1)
        ]
    return replace(figure, layers=(*figure.layers, *layers))


def preview_figure(page: Overview, straightening: Straightening) -> Figure:
    """Show the page round the outline, straightened. Raises `NotAssessable` where the corners are too extreme."""
    width, height = straightening.size
    margin = PREVIEW_MARGINS[straightening.basis] * max(width, height)
    frame = box(-margin, width + margin, -margin, height + margin)
    reach = np.nan_to_num(straightening.on_photograph(frame[:, ::-1])[:, ::-1]).clip(0, page.size)
    scale = np.diag(page.picture.matrix)
    low = np.floor(reach.min(0) / scale).astype(int)
    high = np.maximum(np.floor(reach.max(0) / scale).astype(int), low + 1)
    part = Image.fromarray(page.picture.pixels).crop((*low.tolist(), *high.tolist()))
    reduced = np.asarray(part.reduce(math.ceil(max(part.size) / PREVIEW_PX)))
    covered = np.rint([*low * scale, *high * scale]).astype(int).tolist()
    pixels, (top, left), pixel = straightening.warp(reduced, covered, 255)
    picture = Picture.spanning(pixels, Picture.CORNERS[:, ::-1] * pixel + (left, top))
    layers = picture, Line(box(0, width, 0, height), "second", 1.5)
    x, y = Axis(-margin, width + margin), Axis(-margin, height + margin)
    return Figure("Straightened", straightening.caveat.message, x, y, layers, on_paper=True)
