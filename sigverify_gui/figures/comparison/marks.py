"""The examiner's arrows, circles, notes and measurements, drawn on a signature."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sigverify_gui.base.arrays import Floats
from sigverify_gui.case.markup import Mark, Observation
from sigverify_gui.figures.comparison.signature import Placed
from sigverify_gui.figures.scene import Area, Layer, Line, Markers, Role, Text, circle, xy
from sigverify_gui.imaging.ink import Ink

ARROW_HEAD, RULER_END, ARC = 11.0, 5.0, 26.0


def _as_complex(points: Floats) -> Floats:
    return np.asarray(points[:, 0] + 1j * points[:, 1])


def as_measured(mark: Mark, ink: Ink) -> Mark:
    """Return a mark on the straightened page, if there is one, since lengths and angles are read there."""
    if ink.straightening is None:
        return mark
    points = ink.straightening.straightened(np.array(mark.points)[:, ::-1] - 0.5)[:, ::-1] + 0.5
    return replace(mark, points=tuple((x, y) for x, y in points.tolist()))


def length_px(mark: Mark) -> float:
    return math.dist(mark.points[0], mark.points[1])


def reading(mark: Mark, dpi: float | None) -> str:
    """Return what a ruler or a protractor shows. The angle is between its two lines, each in the way it was drawn."""
    if mark.kind == "ruler":
        return f"{length_px(mark) * 25.4 / dpi:.1f} mm" if dpi else f"{length_px(mark):.0f} px"
    if mark.kind == "angle" and len(mark.points) == 4:
        first, second = np.diff(_as_complex(np.array(mark.points)))[::2]
        return f"{abs(np.angle(second * first.conjugate(), deg=True)):.0f}°"
    return ""


def mark_layers(placed: Placed, mark: Mark, number: int | None = None, role: Role = "focus") -> list[Layer]:
    at = placed.from_page(np.array(mark.points))
    start, end = _as_complex(at[[0, min(1, len(at) - 1)]])
    way = (end - start) / abs(end - start) if end != start else 1

    def line(*places: complex) -> Floats:
        return xy(np.real(places), np.imag(places))

    layers: list[Layer] = []
    badge, middle = start, (start + end) / 2
    if mark.kind == "circle":
        layers.append(Line(circle(start.real, start.imag, abs(end - start)), role, 1.6))
        badge = start + abs(end - start) * np.exp(-0.75j * np.pi)
    elif mark.kind == "arrow":
        barbs = end - ARROW_HEAD * way * np.exp([0.36j, -0.36j])
        layers += [Line(line(start, barbs.mean()), role, 1.6), Area(line(end, *barbs), role, 1)]
    elif mark.kind == "ruler":
        layers += [Line(line(one + 1j * RULER_END * way, one - 1j * RULER_END * way), role) for one in (start, end)]
        layers.append(Line(at, role))
        badge = start - 14 * way
    elif mark.kind == "angle":
        layers += [Line(at[first : first + 2], role) for first in range(0, len(at), 2)]
        badge = start - 14 * way
        if len(at) == 4:
            opening = np.angle(np.diff(_as_complex(at[2:]))[0] / way)
            layers.append(Line(line(*start + ARC * way * np.exp(1j * np.linspace(0, opening, 24))), role, 1))
            middle = start + 1.6 * ARC * way * np.exp(0.5j * opening)
    if said := reading(as_measured(mark, placed.ink), placed.ink.dpi):
        x, y = middle.real, middle.imag
        layers.append(Text(x, y, said, role, offset=(0, -11 * (mark.kind == "ruler")), bold=True, halo=True))
    if number is not None:
        layers.append(Markers(line(badge), role, "circle", 18))
        layers.append(Text(badge.real, badge.imag, str(number), "paper", bold=True))
    return layers


def marks_on(placed: Placed, label: str, observations: Sequence[Observation], chosen: int | None = None) -> list[Layer]:
    """Return every numbered mark on one item. Those of the `chosen` point stand out."""
    return [
        layer
        for index, observation in enumerate(observations)
        for mark in observation.marks
        if mark.label == label
        for layer in mark_layers(placed, mark, index + 1, "second" if index == chosen else "focus")
    ]
