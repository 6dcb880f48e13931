"""A signature in the frame that the retinas see it in, and the overlays on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import cv2
import numpy as np

from sigverify_gui.base.arrays import Floats, Pixels
from sigverify_gui.base.cached import cached_property
from sigverify_gui.engine.verification.verdict import Vote
from sigverify_gui.figures.scene import Area, Axis, Figure, Layer, Line, Markers, Picture, Text, circle, xy
from sigverify_gui.figures.verification.standings import MARKS, ROLES
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.imaging.straightening.perspective import Straightening
from sigverify_gui.retinas import zoning
from sigverify_gui.retinas.settings import RetinaSettings
from sigverify_gui.text import wording

MARGIN = 26.0
SCAN_MARGIN = 0.15  # round a straightened signature, as a share of its longer side
STRAIGHTENED_PX = 1600
_SCALE_BARS_MM = (1, 2, 5, 10, 20, 50)


def on_white(ink: Ink, strength: float = 1.0, thickened: bool = False) -> Pixels:
    """Return the ink without its paper. Thickened, it can still be seen in a thumbnail."""
    shades = (255 - np.clip((np.arange(256) - 18) * 1.6, 0, 255) * strength).astype(np.uint8)
    darkness = cv2.dilate(ink.darkness, np.ones((4, 4), np.uint8)) if thickened else ink.darkness
    return np.asarray(cv2.LUT(darkness, shades), np.uint8)


def hidden_strokes(ink: Ink) -> list[Floats]:
    """Return the stretches of the line that print hid, or that were marked as obscured."""
    return _stretches(ink, hidden=True)


def scored_strokes(ink: Ink) -> list[Floats]:
    """Return the rest of the line."""
    return _stretches(ink, hidden=False)


def _stretches(ink: Ink, hidden: bool) -> list[Floats]:
    """Each runs on to the next one's first point, so that a stretch of one point can be drawn."""
    starts = set(ink.line.starts.tolist())
    breaks = np.union1d(ink.line.starts, np.flatnonzero(np.diff(ink.mended)) + 1).tolist()
    return [
        ink.line.points[start : end if end in starts else end + 1]
        for start, end in pairwise(breaks)
        if ink.mended[start] == hidden
    ]


@dataclass(frozen=True, eq=False)
class Placed:
    """Ink, turned and scaled as the matcher does it."""

    ink: Ink
    rotation_deg: float
    settings: RetinaSettings
    zoom: float = 1.0  # beyond the matcher's scale, for viewing only

    @cached_property
    def drawing(self) -> zoning.Drawing:
        drawing, zoom = zoning.draw(self.ink.line, self.rotation_deg, self.settings), self.zoom
        return replace(drawing, matrix=zoom * drawing.matrix, offset=zoom * drawing.offset, size=zoom * drawing.size)

    @property
    def units_per_px(self) -> float:
        """The figure's units to one pixel of the scan."""
        return self.ink.zoom * float(np.hypot(*self.drawing.matrix[0]))

    @cached_property
    def centres(self) -> Floats:
        """The (x, y) of each local retina."""
        return zoning.centres(self.drawing, self.settings)[:, ::-1]

    def at(self, working: Floats) -> Floats:
        """Return the (x, y) of (row, column) points in the ink's working pixels."""
        return np.asarray(working @ self.drawing.matrix.T + self.drawing.offset)[..., ::-1]

    def from_page(self, points: Floats) -> Floats:
        """Return where (x, y) points of the page lie. As in a box, they count from the corners of pixels."""
        return self.at(self.ink.from_page(points[:, ::-1] - 0.5))

    def on_page(self, points: Floats) -> Floats:
        working = (points[:, ::-1] - self.drawing.offset) @ np.linalg.inv(self.drawing.matrix).T
        return self.ink.on_page(working)[:, ::-1] + 0.5

    @cached_property
    def scan(self) -> Picture:
        """The picture before cleaning, straightened if the ink was."""
        if self.ink.straightening:
            return self._straightened_scan(self.ink.straightening)
        (left, top, right, bottom), pixels = self.ink.scan.box, self.ink.scan.pixels
        step = (right - left) / pixels.shape[1], (bottom - top) / pixels.shape[0]
        return Picture.spanning(pixels, self.from_page(Picture.CORNERS[:, ::-1] * step + (left, top)))

    def _straightened_scan(self, straightening: Straightening) -> Picture:
        ink = self.ink
        size = np.array(ink.darkness.shape) / ink.zoom
        margin = SCAN_MARGIN * size.max()
        top, left = np.floor(np.array(ink.corner) - margin).astype(int).tolist()
        bottom, right = np.ceil(ink.corner + size + margin).astype(int).tolist()
        step = max(1.0, max(right - left, bottom - top) / STRAIGHTENED_PX)
        pixels = straightening.warp(ink.scan.pixels, ink.scan.box, (left, top, right, bottom), 255, step)
        corners = Picture.CORNERS * step + (top, left) - 0.5
        return Picture.spanning(pixels, self.at((corners - ink.corner) * ink.zoom))

    def cleaned(self, strength: float = 1.0) -> Picture:
        """Return the ink alone, on white."""
        return Picture.spanning(on_white(self.ink, strength), self.at(Picture.CORNERS - 0.5))

    def figure(
        self,
        title: str,
        caption: str,
        layers: Sequence[Layer],
        margin: float = MARGIN,
        name: str = "The picture",
        cleaned: bool = True,
    ) -> Figure:
        """Frame some layers. The caption gains what was done to the picture, which by default is the cleaned one."""
        height, width = (self.drawing.size / 2 + margin).tolist()
        caption += wording.treatment([(name, self.ink)], cleaned)
        return Figure(title, caption, Axis(-width, width), Axis(-height, height), tuple(layers), on_paper=True)

    def nearest_retina(self, x: float, y: float) -> int:
        return int(np.square(self.centres - (x, y)).sum(1).argmin())

    def scale_bar(self) -> list[Layer]:
        """Return a bar of round length in millimetres; nothing where the resolution is unknown."""
        if self.ink.dpi is None:
            return []
        per_mm = self.ink.dpi / 25.4 * self.units_per_px
        millimetres = min(_SCALE_BARS_MM, key=lambda length: abs(length * per_mm - self.settings.side_px / 6))
        y, x = self.drawing.size / 2 + (MARGIN / 2, 0)
        start = x - millimetres * per_mm
        return [Line(xy([start, x], y), "muted", 2), Text(start, y, f"{millimetres} mm", "muted", 10, "right", (-5, 0))]


def as_written(placed: Sequence[Placed]) -> list[Placed]:
    """Return signatures unturned and at one scale: in millimetres if that is known of all, and otherwise in pixels."""
    unturned = [replace(signature, rotation_deg=0, zoom=1) for signature in placed]
    all_scaled = all(signature.ink.dpi for signature in placed)
    scales = [signature.units_per_px * ((signature.ink.dpi or 1) if all_scaled else 1) for signature in unturned]
    return [replace(signature, zoom=min(scales) / scale) for signature, scale in zip(unturned, scales, strict=True)]


def scan_figure(placed: Placed, title: str) -> Figure:
    picture = "The picture before cleaning" if placed.ink.straightening else "The scan as it was supplied"
    caption = f"{picture}, turned and scaled to match the references."
    return placed.figure(title, caption, [placed.scan, *placed.scale_bar()], cleaned=False)


def cleaned_figure(placed: Placed, title: str) -> Figure:
    """Show what is measured: the centre line, over the ink that it was traced from."""
    strokes = [Line(placed.at(stroke), "ink", 1.2) for stroke in placed.ink.line.strokes()]
    strokes += [Line(placed.at(stroke), "second", 3) for stroke in hidden_strokes(placed.ink)]
    caption = "The line is all that is measured, and its broad green stretches are hidden. Grey ink alone was left out."
    return placed.figure(title, caption, [placed.cleaned(0.3), *strokes, *placed.scale_bar()])


def retina_outline(placed: Placed, retina: int) -> list[Layer]:
    """Return the highlight of one retina: its disc, or for the global one a frame round everything."""
    if retina < len(placed.centres):
        outline = circle(placed.centres[retina, 0], placed.centres[retina, 1], placed.settings.radius_px)
    else:
        outline = (placed.drawing.size[::-1] / 2 + 8) * xy([-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1])
    return [Area(outline, "focus", 0.07), Line(outline, "focus", 2)]


def retinas_figure(
    placed: Placed, title: str, selected: int | None, votes: Sequence[Vote] = (), margins: Floats | None = None
) -> Figure:
    """Show the zoning grid and the retinas, with each local retina's vote and margin where there are any."""
    height, width = placed.drawing.size / 2 + 10
    rows, columns = zoning.grid_lines(placed.drawing, placed.settings)
    layers: list[Layer] = [placed.cleaned(0.75)]
    layers += [Line(circle(x, y, placed.settings.radius_px), "faint", 0.8) for x, y in placed.centres]
    layers += [Line(xy([-width, width], row), "muted", 0.8, dashed=True) for row in rows]
    layers += [Line(xy(column, [-height, height]), "muted", 0.8, dashed=True) for column in columns]
    if selected is not None:
        layers += retina_outline(placed, selected)
    for index, (x, y) in enumerate(placed.centres.tolist()):
        vote = votes[index] if votes else None
        role = ROLES[vote.ballot] if vote else "muted"
        solid = bool(vote and vote.member)
        layers.append(Markers(xy(x, y), role, "circle" if solid else "ring", 20))
        layers.append(Text(x, y, str(index + 1), "paper" if solid else role, bold=True))
        if vote:
            said = MARKS[vote.ballot] if margins is None else vote_label(vote, margins[index])
            layers.append(Text(x, y, said, role, 10, offset=(0, 18), bold=True, halo=True))
    below = (
        "is its vote"
        if margins is None
        else "are its vote and its margin from the threshold, in the references' own spreads"
    )
    caption = (
        "Dashed lines share out the ink, and a retina is centred on each crossing. A filled badge is a member "
        f"of the ensemble. Below it {below}."
    )
    return placed.figure(title, caption, layers, margin=40)


def vote_label(vote: Vote, margin: float) -> str:
    """Return a vote's mark, and its margin or why it has none."""
    text = (
        "abstains"
        if np.isnan(margin)
        else "empty"
        if np.isinf(margin)
        else wording.signed(margin, 1 + (abs(margin) < 0.05))
    )
    return text if vote.ballot == "abstain" else f"{MARKS[vote.ballot]} {text}"
