"""The likelihood ratio on its scale, among the validation's scores, and without each reference."""

import math
from collections.abc import Mapping

import numpy as np

from sigverify_gui.base.messages import say
from sigverify_gui.engine.profile.model import Scale
from sigverify_gui.figures.scene import Area, Axis, Figure, Layer, Line, Markers, Role, Text, box, linear_axis, xy
from sigverify_gui.figures.validation.curves import histograms
from sigverify_gui.text.strength import DEGREES, degree, left_out_sentence, times

RATIO_TICKS = tuple((float(power), f"{10**power:,}" if power >= 0 else f"1/{10**-power:,}") for power in range(-3, 4))


def _as_stated(log10_lr: float) -> float:
    return math.copysign(math.log10(times(log10_lr)), log10_lr)


def ratio_role(log10_lr: float) -> Role:
    return "muted" if degree(log10_lr) is None else "accept" if log10_lr > 0 else "reject"


def scale_figure(log10_lr: float, scale: Scale, named: bool = False) -> Figure:
    """Show the whole verbal scale, the part of it that the validation supports, and this ratio."""
    layers: list[Layer] = [Area(box(-math.log10(2), math.log10(2), 0, 0.55), "muted", 0.12)]
    names: list[Layer] = [Text(0, 0.27, "neither", size=10)]
    unsupported = (-3, scale.ratio.low), (scale.ratio.high, 3)
    for place, (start, name) in enumerate(DEGREES):
        low, high = math.log10(start), math.log10(DEGREES[place - 1][0] if place else 1000)
        for sign in (-1, 1):
            layers.append(Area(box(sign * low, sign * high, 0, 0.55), ratio_role(sign), 0.46 - 0.14 * place))
            names.append(Text(sign * (low + high) / 2, 0.27, say(f"strength.{name}"), size=10))
    layers += [Area(box(low, high, 0, 0.55), "faint", 1) for low, high in unsupported]
    layers += names * named
    log10_lr = _as_stated(log10_lr)
    layers += [Line(xy(log10_lr, [0.5 * named, 0.8]), "ink", 2), Markers(xy(log10_lr, 0.8), "ink", "diamond", 9)]
    caption = (
        "Left favours an imitation, and right the known writer. Grey ends are beyond what the validation supports."
    )
    ticks = RATIO_TICKS if named else RATIO_TICKS[1:-1]
    return Figure(
        "The likelihood ratio on its scale",
        caption,
        Axis(-3.25, 3.25, "Likelihood ratio", ticks),
        Axis(0, 1.1),
        tuple(layers),
    )


def among_validation(score: float, scale: Scale, label: str) -> Figure:
    shares = dict(zip(("Genuine", "Skilled forgeries"), 100 * scale.shares, strict=True))
    top = 115 * float(scale.shares.max())
    layers = [*histograms(scale.edges, shares), Line(xy(score, [0, top]), "ink", 2.5, label=label)]
    x = linear_axis(min(scale.edges[0], score - 0.5), max(scale.edges[-1], score + 0.5), "Score")
    caption = "Scores of other writers' signatures, each against that writer's references. Higher is more alike."
    y = linear_axis(0, top, "Share of the class", "%", 5)
    return Figure("This signature among the validation's", caption, x, y, tuple(layers))


def left_out_figure(log10_lr: float, ratios: Mapping[str, float]) -> Figure:
    places, values = np.arange(len(ratios)), list(ratios.values())
    layers: list[Layer] = [Line(xy([-1, len(ratios)], log10_lr), "muted", 1.5, True, "With all of them")]
    layers += [Line(xy(place, [log10_lr, value]), "focus", 1.5) for place, value in zip(places, values, strict=True)]
    layers.append(Markers(xy(places, values), "focus", "circle", 8, "Without this one"))
    every = 1 + len(ratios) // 17
    x = Axis(-0.6, len(ratios) - 0.4, "Reference left out", tuple(zip(places.tolist(), ratios, strict=True))[::every])
    low, high = math.floor(min(*values, log10_lr, 0) - 0.05), math.ceil(max(*values, log10_lr, 0) + 0.05)
    y = Axis(low, high, "Likelihood ratio", tuple(tick for tick in RATIO_TICKS if low <= tick[0] <= high))
    return Figure("Leaving out one reference", left_out_sentence(ratios), x, y, tuple(layers))
