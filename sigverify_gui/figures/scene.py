"""The few shapes that every figure is made of. Positions are (x, y); sizes are in screen pixels."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from sigverify_gui.base.arrays import Floats, Pixels

Role = Literal["ink", "muted", "faint", "paper", "accept", "reject", "focus", "second", "third"]
Shape = Literal["circle", "ring", "diamond", "bar", "triangle"]

# Blue against vermilion stays apart under every common colour blindness, and in grey print.
LIGHT: dict[Role, str] = {
    "ink": "#1c2330", "muted": "#5f6b7c", "faint": "#d8dde5", "paper": "#ffffff", "accept": "#0b62b0",
    "reject": "#c8500a", "focus": "#8a3fb5", "second": "#0a8a6a", "third": "#a88400",
}  # fmt: skip
DARK: dict[Role, str] = {
    "ink": "#e7ebf1", "muted": "#9ba6b6", "faint": "#3a4250", "paper": "#20252e", "accept": "#62b0f5",
    "reject": "#f79551", "focus": "#cd96ee", "second": "#43c9a5", "third": "#e3c54a",
}  # fmt: skip

_SHAPES: dict[Shape, list[tuple[float, float]]] = {
    "diamond": [(0, -0.62), (0.62, 0), (0, 0.62), (-0.62, 0)],
    "bar": [(-0.08, -0.5), (0.08, -0.5), (0.08, 0.5), (-0.08, 0.5)],
    "triangle": [(0, -0.58), (0.56, 0.42), (-0.56, 0.42)],
}


@dataclass(frozen=True)
class Line:
    points: Floats
    role: Role = "ink"
    width: float = 1.5
    dashed: bool = False
    label: str = ""
    tint: float = 0.0  # how far its colour is mixed towards the paper's

    def colour(self, colours: dict[Role, str]) -> str:
        own, paper = (bytes.fromhex(colours[role][1:]) for role in (self.role, "paper"))
        return "#" + bytes(round(a + self.tint * (b - a)) for a, b in zip(own, paper, strict=True)).hex()


@dataclass(frozen=True)
class Area:
    points: Floats
    role: Role
    opacity: float = 0.15
    label: str = ""


@dataclass(frozen=True)
class Markers:
    points: Floats
    role: Role = "ink"
    shape: Shape = "circle"
    size: float = 9
    label: str = ""

    @property
    def outline(self) -> Floats | None:
        """The marker's corners round its centre, with y downwards; None for a round one."""
        return self.size * np.array(_SHAPES[self.shape]) if self.shape in _SHAPES else None


@dataclass(frozen=True)
class Text:
    x: float
    y: float
    text: str
    role: Role = "ink"
    size: float = 11
    align: Literal["left", "centre", "right"] = "centre"
    offset: tuple[float, float] = (0, 0)  # in pixels, right and down
    bold: bool = False
    halo: bool = False  # set on a patch of paper, to be read over ink


@dataclass(frozen=True)
class Picture:
    """An image in a figure. The corner (x, y) of its pixel grid lies at `matrix @ (x, y, 1)`."""

    pixels: Pixels  # grey or RGB
    matrix: Floats
    _reduced: dict[int, Pixels] = field(default_factory=dict, repr=False, compare=False)

    CORNERS: ClassVar[Floats] = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0]])
    """The (row, column) of the first pixel's top left, top right and bottom left corners."""

    @classmethod
    def spanning(cls, pixels: Pixels, corners: Floats) -> "Picture":
        """Return the picture whose `CORNERS` lie at three (x, y) places."""
        origin, right, down = corners
        return cls(pixels, np.column_stack([right - origin, down - origin, origin]))

    def _factor(self, scale: float) -> int:
        return max(min(int(1 / max(scale, 1e-6)), *self.pixels.shape[:2]), 1)

    def at_most(self, scale: float) -> Pixels:
        """Return the pixels, averaged down for showing at a scale, since mere sampling would drop thin strokes."""
        factor = self._factor(scale)
        if factor > 1 and factor not in self._reduced:
            self._reduced[factor] = np.asarray(Image.fromarray(self.pixels).reduce(factor))
        return self._reduced.get(factor, self.pixels)

    def upright(self, bounds: Sequence[float], pixels_per_unit: float) -> "Picture":
        """Return what lies within a left, top, right and bottom, resampled to stand square on white."""
        left, top, right, bottom = bounds
        scale = pixels_per_unit * np.hypot(*self.matrix[:, :2]).max()
        pixels = self.at_most(scale)
        reduced = self._factor(scale)
        to_patch = pixels_per_unit * np.column_stack([self.matrix[:, :2] * reduced, self.matrix[:, 2] - (left, top)])
        # OpenCV counts from the centres of pixels, not their corners.
        to_patch[:, 2] += to_patch[:, :2].sum(1) / 2 - 0.5
        size = round(pixels_per_unit * (right - left)), round(pixels_per_unit * (bottom - top))
        patch = cv2.warpAffine(pixels, to_patch, size, flags=cv2.INTER_LINEAR, borderValue=(255, 255, 255))
        return Picture.spanning(np.asarray(patch, np.uint8), self.CORNERS[:, ::-1] / pixels_per_unit + (left, top))


Layer = Line | Area | Markers | Text | Picture


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    label: str = ""
    ticks: tuple[tuple[float, str], ...] = ()

    @property
    def shown(self) -> bool:
        return bool(self.label or self.ticks)


@dataclass(frozen=True)
class Figure:
    """A plot, or with `on_paper` a picture: no axes, y downwards, square units, and always a white ground."""

    title: str
    caption: str  # says how to read it
    x: Axis
    y: Axis
    layers: tuple[Layer, ...]
    on_paper: bool = False

    @property
    def legend(self) -> list[Line | Area | Markers]:
        return [layer for layer in self.layers if isinstance(layer, Line | Area | Markers) and layer.label]


def moved(layer: Layer, right: float, down: float) -> Layer:
    if isinstance(layer, Text):
        return replace(layer, x=layer.x + right, y=layer.y + down)
    if isinstance(layer, Picture):
        return replace(layer, matrix=layer.matrix + np.array([[0, 0, right], [0, 0, down]]))
    return replace(layer, points=layer.points + np.array([right, down]))


def best_columns(count: int, cell_aspect: float, room_aspect: float) -> int:
    """Return the number of columns at which pictures come out largest. An aspect is a width over a height."""
    return max(
        range(1, count + 1), key=lambda columns: min(room_aspect / cell_aspect / columns, 1 / -(-count // columns))
    )


def xy(x: ArrayLike, y: ArrayLike) -> Floats:
    """Return (n, 2) points. Either coordinate may be a single number."""
    return np.column_stack(np.broadcast_arrays(np.atleast_1d(x), y)).astype(float)


def box(left: float, right: float, top: float, bottom: float) -> Floats:
    return xy([left, right, right, left, left], [top, top, bottom, bottom, top])


def circle(x: float, y: float, radius: float) -> Floats:
    turn = np.linspace(0, 2 * np.pi, 97)
    return xy(x + radius * np.cos(turn), y + radius * np.sin(turn))


def linear_axis(low: float, high: float, label: str, suffix: str = "", most_ticks: int = 7) -> Axis:
    """Return an axis with ticks at round numbers."""
    span = high - low or 1.0
    steps = 10.0 ** np.floor(np.log10(span / most_ticks)) * np.array([1, 2, 5, 10])
    step = float(steps[span / steps <= most_ticks][0])
    values = (np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1) * step + 0.0).tolist()
    return Axis(low, low + span, label, tuple((v, f"{v:g}{suffix}".replace("-", "−")) for v in values))


def legend_key(entry: Line | Area | Markers, x: float, y: float) -> list[Layer]:
    """Return one entry of a legend, in pixels from its left end: a sample 18 wide, and then the label."""
    sample: Layer
    if isinstance(entry, Markers):
        sample = replace(entry, points=xy(x + 9, y), size=min(entry.size, 10))
    elif isinstance(entry, Line):
        sample = replace(entry, points=xy([x, x + 18], y))
    else:
        sample = replace(entry, points=xy([x, x + 18, x + 18, x], [y - 5, y - 5, y + 5, y + 5]))
    return [sample, Text(x + 23, y, entry.label, "muted", align="left")]
