"""Two signatures laid over each other in two colours."""

from dataclasses import dataclass

import cv2
import numpy as np

from sigverify_gui.base.arrays import Floats, Pixels
from sigverify_gui.base.cached import cached_property
from sigverify_gui.case.markup import Overlay
from sigverify_gui.copies.check import Registration, register
from sigverify_gui.copies.imprint import imprint
from sigverify_gui.figures.comparison.signature import Placed, on_white
from sigverify_gui.figures.scene import Area, Figure, Picture, Role, xy
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.imaging.tracing.line import turn_matrix
from sigverify_gui.text import wording

PIXELS_PER_UNIT, REACH = 1.8, 48.0
# Where both inks lie, these multiply to near black. The second is much the lighter, for grey print.
_FIRST, _SECOND = np.array([11, 98, 176]), np.array([247, 149, 60])


def _tinted(grey: Pixels, colour: Floats) -> Pixels:
    shades = (colour + np.arange(256)[:, None] / 255 * (255 - colour)).astype(np.uint8)
    return np.asarray(cv2.LUT(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), shades[:, None]), np.uint8)


@dataclass(frozen=True)
class Superimposed:
    """A questioned signature, and another that is fitted to it."""

    placed: Placed
    other: Ink
    is_model: bool = False  # the other raised the questioned signature's copy alarm

    @cached_property
    def registration(self) -> Registration:
        """A copy may have been stretched, so that is undone. Any other pair is only turned, moved and scaled."""
        pair = imprint(self.other.line), imprint(self.placed.ink.line)
        free = register(*pair)
        return free if free.one_act or self.is_model else register(*pair, rigid=True)

    @cached_property
    def _bounds(self) -> tuple[float, float, float, float]:
        down, right = (self.placed.drawing.size / 2 + REACH).tolist()
        return -right, -down, right, down

    @cached_property
    def _first(self) -> Picture:
        upright = self.placed.cleaned().upright(self._bounds, PIXELS_PER_UNIT)
        return Picture(_tinted(upright.pixels, _FIRST), upright.matrix)

    def at(self, working: Floats, overlay: Overlay) -> Floats:
        """Return the (x, y) at which (row, column) points of the other signature's working pixels are shown."""
        matrix = self.registration.matrix
        fitted = self.placed.at(working @ matrix[:, :2].T + matrix[:, 2])
        turned = (overlay.zoom * fitted[:, ::-1] @ turn_matrix(overlay.turn_deg).T)[:, ::-1]
        return np.asarray(turned + np.array(overlay.shift) * self.placed.settings.side_px)

    def figure(self, overlay: Overlay, remarks: bool = True) -> Figure:
        """Without `remarks`, the caption does not give away what the copy check found."""
        second = Picture.spanning(on_white(self.other), self.at(Picture.CORNERS - 0.5, overlay))
        tinted = _tinted(second.upright(self._bounds, PIXELS_PER_UNIT).pixels, _SECOND)
        both = Picture(
            np.asarray(cv2.multiply(self._first.pixels, tinted, scale=1 / 255), np.uint8), self._first.matrix
        )
        parts: dict[Role, str] = {
            "accept": f"{overlay.questioned} alone",
            "reject": f"{overlay.other} alone",
            "ink": "Both",
        }
        key = (Area(xy([], []), role, 0.55 if role == "reject" else 1, name) for role, name in parts.items())
        title = f"{overlay.questioned} over {overlay.other}"
        caption = self._caption(overlay) if remarks else "Dark line is where the two coincide."
        caption += wording.treatment([(overlay.other, self.other)], cleaned=True)
        return self.placed.figure(title, caption, [both, *key, *self.placed.scale_bar()], REACH, overlay.questioned)

    def _caption(self, overlay: Overlay) -> str:
        stretched = self.registration.one_act or self.is_model
        fitted = "turned, moved and stretched" if stretched else "turned, moved and scaled"
        said = f"{overlay.other} was {fitted} to fit"
        if overlay.by_hand:
            return f"{said}, and then adjusted by hand. Dark line is where the two coincide."
        if self.registration.one_act:
            return f"{said}. Dark line is where the two coincide: a hand does not repeat itself so closely."
        return f"{said}. Dark line is where the two coincide; two signatures by one hand seldom do for long."
