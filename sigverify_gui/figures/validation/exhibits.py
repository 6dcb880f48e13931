"""The verdicts under each simulated condition, and a picture of one exhibit."""

from collections.abc import Collection, Sequence

import numpy as np

from sigverify_gui.base.arrays import Pixels
from sigverify_gui.evaluation.exhibits.rates import ExhibitRates, Outcomes
from sigverify_gui.figures.scene import Area, Axis, Figure, Layer, Line, Picture, Text, box, xy

ROW_PX = 18
FRAME_PX = 90
LONGEST_TITLE = 42  # characters
# Across the figure, a panel is 1 wide.
_TITLES_WIDTH = 1.3
_SECOND_PANEL = 1.2
_HALF_BAR = 0.33  # in rows


def height_px(rows: int) -> int:
    """Return the height that suits `verdicts_figure`."""
    return FRAME_PX + ROW_PX * rows


def verdicts_figure(rows: Sequence[tuple[str, ExhibitRates]], totals: Collection[int]) -> Figure:
    """Return a bar of the genuine signatures and one of the forgeries for each titled row. `totals` stand out."""
    sides = [side for _, rates in rows for side in (rates.genuine, rates.forged)]
    longest = max(max(side.wrong.high, side.wrong.expected + side.no_verdict) for side in sides)
    full = next((share for share in (0.2, 0.4, 0.6, 0.8) if longest <= share), 1.0)
    across = -_TITLES_WIDTH, _SECOND_PANEL + 1.08
    layers: list[Layer] = [
        Area(xy([0, 0, 0], 0), "reject", 0.9, "Wrong verdict"),
        Line(xy([0, 0], 0), "ink", 1, label="Its 95% interval"),
        Area(xy([0, 0, 0], 0), "muted", 0.35, "No verdict"),
        Text(0.02, 1.1, "Genuine signatures", align="left", bold=True),
        Text(_SECOND_PANEL + 0.02, 1.1, "Forgeries", align="left", bold=True),
    ]
    for number, (title, rates) in enumerate(rows):
        if number in totals:
            layers.append(Area(box(*across, 0.5 - number, -0.5 - number), "muted", 0.1))
        shown = title if len(title) <= LONGEST_TITLE else f"{title[: LONGEST_TITLE - 1]}…"
        layers.append(Text(0, -number, shown, align="right", offset=(-8, 0), bold=number in totals))
        layers += _bar(rates.genuine, 0, -number, full)
        layers += _bar(rates.forged, _SECOND_PANEL, -number, full)
    ticks = tuple((left + step / 4, f"{full * step / 4:.0%}") for left in (0, _SECOND_PANEL) for step in range(5))
    caption = (
        "Shorter is better. A wrong verdict rejects a genuine signature or accepts a forgery, at the threshold that a "
        "case starts with. The conditions are simulated."
    )
    return Figure(
        "Verdicts under each condition",
        caption,
        Axis(*across, "Share of the genuine or the forged trials", ticks),
        Axis(0.3 - len(rows), 1.8),
        tuple(layers),
    )


def _bar(outcomes: Outcomes, left: float, level: float, full: float) -> list[Layer]:
    wrong_end = left + outcomes.wrong.expected / full
    edges = level + _HALF_BAR, level - _HALF_BAR
    return [
        Area(box(left, wrong_end, *edges), "reject", 0.9),
        Area(box(wrong_end, wrong_end + outcomes.no_verdict / full, *edges), "muted", 0.35),
        Line(xy(left + np.array([outcomes.wrong.low, outcomes.wrong.high]) / full, level), "ink", 1),
    ]


def example_figure(pixels: Pixels, title: str, caption: str) -> Figure:
    height, width = pixels.shape[:2]
    return Figure(title, caption, Axis(0, width), Axis(0, height), (Picture(pixels, np.eye(2, 3)),), on_paper=True)
