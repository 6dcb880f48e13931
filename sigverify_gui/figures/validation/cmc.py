"""Cumulative match characteristic curves."""

import numpy as np

from sigverify_gui.base.arrays import Floats
from sigverify_gui.figures.scene import Axis, Figure, Line, Role, linear_axis, xy

ROLES: tuple[Role, ...] = ("accept", "reject", "second", "focus", "third")
MOST_PLACES = 10


def cmc_figure(title: str, curves: dict[str, Floats]) -> Figure:
    """Plot the shares ranked within the first few places. The first curve is heavy, so it shows where all tie."""
    shown = {name: 100 * curve[:MOST_PLACES] for name, curve in curves.items()}
    places = np.arange(1, len(next(iter(shown.values()))) + 1)
    lines = tuple(
        Line(xy(places, curve), ROLES[number % len(ROLES)], 1.5 if number else 3.5, number >= len(ROLES), name)
        for number, (name, curve) in enumerate(shown.items())
    )
    span = max(100 - min(curve[0] for curve in shown.values()), 1.0)
    x = Axis(0.8, places[-1] + 0.2, "Places considered", tuple((float(place), str(place)) for place in places))
    y = linear_axis(100 - 1.08 * span, 100 + 0.04 * span, "True writer among them", "%", 6)
    caption = "How often the true writer is among the first so many candidates. Higher at the left is better."
    return Figure(title, caption, x, y, lines)
