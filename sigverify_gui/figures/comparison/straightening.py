"""The outline by which a page is straightened, and the page once it is."""

import math
from dataclasses import replace

import numpy as np

from sigverify_gui.figures.comparison.pages import Overview
from sigverify_gui.figures.scene import Axis, Figure, Layer, Line, Picture, Text, box
from sigverify_gui.imaging.region import Box
from sigverify_gui.imaging.straightening.camera import Corners
from sigverify_gui.imaging.straightening.perspective import Straightening

PREVIEW_PX = 900
PREVIEW_MARGIN = 0.03  # of the longer side


def with_outline(figure: Figure, corners: Corners, numbered: bool) -> Figure:
    """Return a page's figure with four corners joined on it."""
    layers: list[Layer] = [Line(np.array([*corners, corners[0]], float), "second", 2)]
    if numbered:
        layers += [
            Text(x, y, str(number), "second", 12, offset=(18, 16), bold=True, halo=True)
            for number, (x, y) in enumerate(corners, 1)
        ]
    return replace(figure, layers=(*figure.layers, *layers))


def preview_figure(page: Overview, straightening: Straightening, signature: Box | None) -> Figure:
    """Show what the outline and a signature's box hold, straightened. Raises `NotAssessable` if that is too steep."""
    width, height = straightening.size
    held = np.array([(0, 0, width, height), *([straightening.window(signature)] if signature else [])]).reshape(-1, 2)
    margin = math.ceil(PREVIEW_MARGIN * np.ptp(held, axis=0).max())
    (left, top), (right, bottom) = (held.min(0) - margin).tolist(), (held.max(0) + margin).tolist()
    step = max(right - left, bottom - top) / PREVIEW_PX
    reduced = page.picture.at_most(page.picture.matrix[0, 0] / step)
    pixels = straightening.warp(reduced, (0, 0, *page.size), (left, top, right, bottom), 255, step)
    picture = Picture.spanning(pixels, Picture.CORNERS[:, ::-1] * step + (left, top))
    layers = picture, Line(box(0, width, 0, height), "second", 1.5)
    caption = f"The page, {straightening.words}. {straightening.limit}"
    return Figure("Straightened", caption, Axis(left, right), Axis(top, bottom), layers, on_paper=True)
