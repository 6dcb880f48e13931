"""The validation lab's plots."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from sigverify_gui.base.arrays import Floats
from sigverify_gui.figures.scene import (
    Area,
    Axis,
    Figure,
    Layer,
    Line,
    Markers,
    Role,
    Shape,
    Text,
    box,
    circle,
    linear_axis,
    xy,
)
from sigverify_gui.fusion.rates import thinned
from sigverify_gui.fusion.roc import Roc

STYLES: tuple[tuple[Role, Shape], ...] = (
    ("accept", "circle"),
    ("reject", "diamond"),
    ("second", "triangle"),
    ("focus", "ring"),
)
_DET_TICKS = (0.1, 1, 5, 20, 50)
_deviate: Callable[[Floats], Floats] = np.vectorize(lambda rate: NormalDist().inv_cdf(min(max(rate, 1e-5), 1 - 1e-5)))


def _roc_axes(span: float = 100) -> tuple[Axis, Axis]:
    x = linear_axis(-0.01 * span, span, "Forgeries accepted", "%", 6)
    return x, linear_axis(100 - span, 100 + 0.01 * span, "Genuine accepted", "%", 6)


def _two_curves(curves: dict[str, Roc], place: Callable[[Floats, Floats], Floats]) -> list[Layer]:
    layers: list[Layer] = []
    for number, (name, whole) in enumerate(curves.items()):
        curve = thinned(whole, 301)
        role, shape = STYLES[number + 1]
        eer = np.array([whole.eer])
        layers.append(Line(place(curve.forgeries_accepted, curve.genuine_rejected), role, 2, dashed=number > 0))
        layers.append(Markers(place(eer, eer), role, shape, 10, f"{name}, {whole.eer:.1%}"))
    return layers


def roc_curves(curves: dict[str, Roc]) -> Figure:
    span = float(np.clip(800 * max(curve.eer for curve in curves.values()), 10, 100))
    layers = [Line(xy([0, 100], [100, 0]), "faint", 1), *_two_curves(curves, lambda x, y: 100 * xy(x, 1 - y))]
    caption = "Each point is one threshold for all writers. Nearer the top left is better; markers are equal errors."
    return Figure("ROC curve", caption, *_roc_axes(span), tuple(layers))


def det_curves(curves: dict[str, Roc]) -> Figure:
    ticks = tuple((float(_deviate(np.array(rate / 100))), f"{rate:g}%") for rate in _DET_TICKS)
    x, y = (Axis(-3.3, 0.4, label, ticks) for label in ("Forgeries accepted", "Genuine rejected"))
    layers = [Line(xy([-4, 1], [-4, 1]), "faint", 1), *_two_curves(curves, lambda a, b: xy(_deviate(a), _deviate(b)))]
    caption = (
        "The same two errors on normal-deviate axes, which spread out low rates. Nearer the bottom left is better."
    )
    return Figure("DET curve", caption, x, y, tuple(layers))


def histograms(edges: Floats, shares: dict[str, Floats]) -> list[Layer]:
    """Return each class's percentages as a shaded outline."""
    layers: list[Layer] = []
    for number, (name, heights) in enumerate(shares.items()):
        outline = xy(np.repeat(edges, 2), np.pad(np.repeat(heights, 2), 1))
        role = STYLES[number][0]
        width = 2.0 if number == 0 else 1.5
        layers += [Area(outline, role, 0.16), Line(outline, role, width, dashed=number == 1, label=name)]
    return layers


def distributions(scores: dict[str, Floats]) -> Figure:
    finite = {name: values[np.isfinite(values)] for name, values in scores.items() if np.isfinite(values).any()}
    edges = np.histogram_bin_edges(np.concatenate(list(finite.values())), 40)
    shares = {name: 100 * np.histogram(values, edges)[0] / len(values) for name, values in finite.items()}
    y = linear_axis(0, 1.08 * max(heights.max() for heights in shares.values()), "Share of the class", "%", 5)
    caption = "A higher score is more like the writer. Errors happen where the classes overlap."
    return Figure(
        "Score distributions", caption, linear_axis(edges[0], edges[-1], "Score"), y, tuple(histograms(edges, shares))
    )


@dataclass(frozen=True)
class Series:
    """Error rates as fractions. A dashed series belongs to the solid one before it."""

    name: str
    x: Floats
    y: Floats
    band: Floats | None = None  # low, then high
    dashed: bool = False


def error_plot(title: str, caption: str, x_label: str, series: Sequence[Series]) -> Figure:
    layers: list[Layer] = []
    style = -1
    for rates in series:
        points = xy(rates.x, 100 * rates.y)
        if not rates.dashed:
            style += 1
        role, shape = STYLES[style]
        if rates.dashed:
            layers.append(Line(points, role, 1.2, True, rates.name))
            continue
        if rates.band is not None:
            low = xy(rates.x, 100 * rates.band[0])
            high = xy(rates.x, 100 * rates.band[1])
            layers.append(Area(np.vstack([low, high[::-1]]), role, 0.14))
        layers += [Line(points, role, 2), Markers(points, role, shape, 8, rates.name)]
    top = 110 * max(max(rates.y.max(), 0.005 if rates.band is None else rates.band.max()) for rates in series)
    ticks = tuple((float(at), f"{at:g}") for at in series[0].x)
    x = Axis(ticks[0][0] - 0.5, ticks[-1][0] + 0.5, x_label, ticks)
    return Figure(title, caption, x, linear_axis(0, top, "Equal error rate", "%", 6), tuple(layers))


def attainable_curves(curves: dict[str, Floats]) -> Figure:
    layers = tuple(
        Line(100 * np.vstack([(0, 0), points, (1, 1)]), STYLES[number][0], 2, number > 0, name)
        for number, (name, points) in enumerate(curves.items())
    )
    caption = "The convex hull of every candidate ensemble, on the first iteration's fitted writers."
    return Figure("Maximum attainable ROC curve", caption, *_roc_axes(), layers)


def averaged_curves(title: str, means: Floats, deviations: Floats, traditional: Floats) -> Figure:
    layers: list[Layer] = [
        Area(100 * (mean + circle(0, 0, 2) * spread), "accept", 0.1)
        for mean, spread in zip(means, deviations, strict=True)
    ]
    layers.append(Line(100 * traditional, "reject", 1.5, True, "Traditional"))
    layers += [Line(100 * means, "accept", 2), Markers(100 * means, "accept", "circle", 7, "Operating points")]
    caption = "Each ellipse reaches two deviations from where a criterion lands on unseen writers."
    return Figure(title, caption, *_roc_axes(75), tuple(layers))


def retina_map(grid: tuple[int, int], ranks: Floats, eers: Sequence[float | None]) -> Figure:
    rows, columns = grid
    layers: list[Layer] = []
    for index, (rank, eer) in enumerate(zip(ranks.tolist(), eers, strict=True)):
        whole = index == rows * columns
        top, left = divmod(index, columns)
        width, height = (columns, 0.7) if whole else (1, 1)
        strength = 0.62 - 0.58 * (rank - 1) / len(ranks)
        corners = box(left + 0.03, left + width - 0.03, top + 0.03, top + height - 0.03)
        x = left + width / 2
        y = top + height / 2
        name = f"{index + 1}, the whole signature" if whole else str(index + 1)
        layers += [Area(corners, "accept", strength), Text(x, y, name, size=10, offset=(0, -7))]
        layers.append(Text(x, y, "–" if eer is None else f"{eer:.0%}", size=12, offset=(0, 7), bold=True))
    caption = "The retinas as they lie on a signature, each with its equal error rate alone. Darker ranks higher."
    return Figure("The retinas' worth", caption, Axis(0, columns), Axis(0, rows + 0.7), tuple(layers), on_paper=True)
