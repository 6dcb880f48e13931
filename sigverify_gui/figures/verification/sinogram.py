"""One retina's Radon transform, and the projection at one angle."""

from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Floats, Pixels
from sigverify_gui.base.cached import cached_property
from sigverify_gui.figures.comparison.signature import Placed, retina_outline
from sigverify_gui.figures.scene import Area, Axis, Figure, Layer, Line, Picture, Text, linear_axis, xy
from sigverify_gui.retinas import matcher, radon
from sigverify_gui.text import wording

_SHADES = np.array([(255, 255, 255), (158, 202, 235), (43, 123, 190), (16, 52, 110), (8, 16, 40)])
_COLOURS = np.column_stack([np.interp(np.linspace(0, 4, 256), range(5), one) for one in _SHADES.T]).astype(np.uint8)


def _coloured(values: Floats) -> Pixels:
    return np.ascontiguousarray(_COLOURS[(255 * (values.T / values.max()) ** 0.8).astype(np.uint8)])


def _angle_axis(degrees: int) -> Axis:
    return Axis(0, degrees, "Angle", tuple((float(at), f"{at}°") for at in range(0, degrees + 1, degrees // 4)))


@dataclass(frozen=True)
class Sinogram:
    """The views of one retina of one signature. An empty retina has only `on_signature`."""

    placed: Placed
    retina: int

    @cached_property
    def _centre(self) -> Floats | None:
        return matcher.retina_centres(self.placed.drawing, self.placed.settings)[self.retina]

    @cached_property
    def _projections(self) -> Floats | None:
        return matcher.projections(self.placed.drawing, self._centre, self.placed.settings)

    @cached_property
    def _pictures(self) -> tuple[Pixels, Pixels] | None:
        frames = matcher.observations(self.placed.drawing, self._centre, self.placed.settings)
        if frames is None or self._projections is None:
            return None
        return _coloured(self._projections), _coloured(radon.mirrored(frames))

    def prepared(self) -> "Sinogram":
        """Do the transform now, so that its figures are quick to draw."""
        _ = self._pictures, self._ink
        return self

    @cached_property
    def _ink(self) -> Picture:
        return self.placed.cleaned()

    def _degrees(self, angle: int) -> float:
        return angle * 180 / self.placed.settings.angles

    def before(self, angle: int) -> Figure | None:
        if self._pictures is None:
            return None
        half = len(self._pictures[0]) / 2
        caption = "Each column is the ink summed along parallel beams at one angle. Drag to move the cursor."
        axis = linear_axis(-half, half, "Beam, px from the centre")
        return self._figure("Sinogram", caption, self._pictures[0], axis, 180, angle)

    def after(self, angle: int | None = None) -> Figure | None:
        if self._pictures is None:
            return None
        caption = "Empty beams dropped, each column stretched back, and the mirror images appended."
        axis = linear_axis(0, len(self._pictures[1]), "Beam, stretched")
        return self._figure("After zero decimation: what the model sees", caption, self._pictures[1], axis, 360, angle)

    def _figure(self, title: str, caption: str, pixels: Pixels, y: Axis, degrees: int, angle: int | None) -> Figure:
        step = self._degrees(1)
        layers: list[Layer] = [Picture(pixels, np.array([[step, 0, -step / 2], [0, 1, y.low]]))]
        cursors = [] if angle is None else np.arange(self._degrees(angle), degrees, 180).tolist()
        layers += [Line(xy(at, [y.low, y.high]), "reject", 2, dashed=at >= 180) for at in cursors]
        return Figure(title, caption, _angle_axis(degrees), y, tuple(layers))

    def projection(
        self, angle: int, beside: "Sinogram | None" = None, names: tuple[str, str] = ("", "")
    ) -> Figure | None:
        """Plot the projection at one angle, with that of another signature `beside` it as a dashed line."""
        if self._projections is None:
            return None
        values = self._projections[angle] / self.placed.settings.pen_px
        curve, half = xy(np.arange(len(values)) - len(values) // 2, values), len(values) / 2
        layers: list[Layer] = [Area(curve, "reject", 0.2), Line(curve, "reject", 1.5, label=names[0])]
        top = float(self._projections.max())
        if beside and (theirs := beside._projections) is not None:
            beams = np.arange(theirs.shape[1]) - theirs.shape[1] // 2
            layers.append(Line(xy(beams, theirs[angle] / self.placed.settings.pen_px), "accept", 1.5, True, names[1]))
            top, half = max(top, float(theirs.max())), max(half, len(beams) / 2)
        return Figure(
            f"Projection at {self._degrees(angle):.0f}°",
            "The column under the cursor. A peak is a stroke that runs along the beams.",
            linear_axis(-half, half, "Beam, px from the centre"),
            linear_axis(0, top / self.placed.settings.pen_px * 1.05, "Line per beam, px"),
            tuple(layers),
        )

    def on_signature(self, angle: int) -> Figure:
        """Show the beams' direction across the retina, and the arrow along which they are counted."""
        local, turn = self._centre is not None, np.radians(self._degrees(angle))
        centre = self._centre[::-1] if self._centre is not None else np.zeros(2)
        radius = self.placed.settings.radius_px if local else float(self.placed.drawing.size.max()) / 2
        across, along = np.array([np.cos(turn), -np.sin(turn)]), np.array([np.sin(turn), np.cos(turn)])
        layers: list[Layer] = [self._ink, *retina_outline(self.placed, self.retina)]
        for offset in np.linspace(-0.9, 0.9, 11):
            ends = centre + radius * (offset * across + np.outer([-1, 1], along) * np.sqrt(1 - offset**2))
            layers.append(Line(ends, "reject", 0.7))
        tip = centre + radius * across
        layers.append(Line(np.array([centre - radius * across, tip]), "reject", 2))
        layers.append(
            Area(tip + np.array([4 * across, 7 * along - 14 * across, -7 * along - 14 * across]), "reject", 1)
        )
        if self._projections is None:
            layers.append(Text(centre[0], centre[1], "No ink in this retina", "muted", 12, bold=True, halo=True))
        title = f"Beams through {wording.retina_name(self.retina, self.placed.settings)}"
        caption = "Ink is summed along the thin lines, and the sums are laid out along the arrow."
        return self.placed.figure(title, caption, layers, margin=70)
