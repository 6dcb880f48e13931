"""The ROC curve with the operating point. Its axes are square roots, which spreads out the low error rates."""

import numpy as np

from sigverify_gui.base.arrays import Floats
from sigverify_gui.engine.verification.verdict import Threshold
from sigverify_gui.figures.scene import Area, Axis, Figure, Layer, Line, Markers, xy
from sigverify_gui.fusion.rates import ErrorRates
from sigverify_gui.fusion.roc import Roc

_TICKS = (0, 1, 5, 20, 50, 100)
_Y_TICKS = (0, 5, 20, 50, 100)  # fewer, since the plot is low beside the slider
X = Axis(-0.03, 1.03, "Skilled forgeries accepted", tuple(((rate / 100) ** 0.5, f"{rate}%") for rate in _TICKS))
Y = Axis(-0.03, 1.03, "Genuine accepted", tuple((1 - (rate / 100) ** 0.5, f"{100 - rate}%") for rate in _Y_TICKS))


def position(forgeries_accepted: Floats | float, genuine_rejected: Floats | float) -> Floats:
    """Return where error rates lie on the plot."""
    return xy(np.sqrt(np.clip(forgeries_accepted, 0, 1)), 1 - np.sqrt(np.clip(genuine_rejected, 0, 1)))


def points(curve: Roc) -> Floats:
    return position(curve.forgeries_accepted, curve.genuine_rejected)


def nearest_step(rates: ErrorRates, x: float, y: float) -> int:
    """Return the supported step of the curve that is nearest to a place on the plot."""
    supported = points(rates.curve)[rates.first : rates.last + 1]
    return rates.first + int(np.square(supported - (x, y)).sum(1).argmin())


def roc_figure(
    rates: ErrorRates, threshold: Threshold, score: float | None, retina: tuple[str, Roc] | None = None
) -> Figure:
    """Show the curve, its interval, the operating point, where a score flips, and one retina's own curve."""
    curve = points(rates.curve)
    best, worst = (position(*bounds) for bounds in zip(rates.forgeries_interval, rates.genuine_interval, strict=True))
    layers: list[Layer] = [Area(np.vstack([best, worst[::-1]]), "muted", 0.14), Line(curve, "muted", 1, dashed=True)]
    if retina:
        layers.append(Line(points(retina[1]), "focus", 1.2, label=retina[0]))
    layers.append(Line(curve[rates.first : rates.last + 1], "ink", 2))
    caption = "Each point is a threshold, tested on other writers; the band is its interval."
    if score is not None:
        caption += (
            " The signature is consistent at thresholds to the upper right of the diamond, and not at those to its "
            "lower left."
        )
        flip = xy(*(np.interp(score, rates.curve.thresholds, values) for values in curve.T))
        layers.append(Markers(flip, "second", "diamond", 12, "Verdict flips"))
    layers.append(Markers(curve[threshold.step][None], "ink", "ring", 12, "Threshold"))
    return Figure("Error rates at every threshold (ROC curve)", caption, X, Y, tuple(layers))
