"""A questioned signature and its references in the order of their dates."""

import math
from collections.abc import Sequence

import numpy as np

from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import Item
from sigverify_gui.figures.comparison.measurements import MEASURES, sizes
from sigverify_gui.figures.scene import Axis, Figure, Layer, Line, Markers, Role, Shape, Text, linear_axis, xy
from sigverify_gui.text.wording import counted


def in_date_order(items: Sequence[Item]) -> list[Item]:
    """Return items from the earliest to the latest, and then those without a date."""
    return sorted(items, key=lambda item: item.notes.signed.middle if item.notes.signed else math.inf)


def timeline_figure(now: Snapshot, items: Sequence[Item], measure: int) -> Figure | None:
    """Plot one of `MEASURES` against date, for the dated items whose inks are in memory; None if none has a value."""
    points = {}
    for item in items:
        if (signed := item.notes.signed) and (ink := now.ink(item)):
            value = sizes(ink, now.rotation_deg(item))[measure]
            if np.isfinite(value):
                points[item] = signed.middle, value
    if not points:
        return None
    (first, least), (last, most) = np.min(list(points.values()), 0), np.max(list(points.values()), 0)
    kinds: dict[str, tuple[Role, Shape, list[Item]]] = {
        "References": ("accept", "circle", [item for item in points if item.is_reference and not item.set_aside]),
        "Set aside": ("muted", "ring", [item for item in points if item.set_aside]),
        "Questioned": ("ink", "diamond", [item for item in points if not item.is_reference]),
    }
    layers: list[Layer] = []
    for name, (role, shape, members) in kinds.items():
        for item in members:
            if (signed := item.notes.signed) and signed.day is None:  # the line spans the days that it may be
                reach = (signed.last - signed.first).days / 730.5
                layers.append(Line(xy([signed.middle - reach, signed.middle + reach], points[item][1]), role, 1))
            layers.append(Text(*points[item], item.label, role, 10, offset=(0, -11)))
        if members:
            layers.append(Markers(np.array([points[item] for item in members]), role, shape, 9, name))
    years = linear_axis(math.floor(first - 0.5), math.ceil(last + 0.5), "Year")
    x = Axis(years.low, years.high, years.label, tuple(tick for tick in years.ticks if tick[0].is_integer()))
    name, room = list(MEASURES)[measure], 0.2 * (most - least) or 0.1 * most
    y = linear_axis(least - room, most + 1.5 * room, "mm" if MEASURES[name].endswith("mm") else "Ratio", most_ticks=4)
    caption = "None of this counts for or against the writer."
    if missing := len(items) - len(points):
        caption += f" Not shown, for want of a date or a scale: {counted(missing, 'signature')}."
    return Figure(f"{name} against date", caption, x, y, tuple(layers))
