"""How well a set of likelihood ratios is calibrated."""

import numpy as np

from sigverify_gui.base.arrays import Floats, Mask
from sigverify_gui.figures.scene import Axis, Figure, Line, linear_axis, xy
from sigverify_gui.figures.verification.ratio import RATIO_TICKS
from sigverify_gui.fusion.ratios import cross_entropy, pav

_GRID = np.linspace(-3.2, 3.2, 321)


def _ratio_axis(label: str) -> Axis:
    return Axis(-3.2, 3.2, label, RATIO_TICKS[1:-1])


def tippett(log10_lr: Floats, genuine: Mask) -> Figure:
    above = [100 - 100 * np.searchsorted(np.sort(log10_lr[side]), _GRID) / side.sum() for side in (genuine, ~genuine)]
    layers = (
        Line(xy(0, [0, 100]), "muted", 1),
        Line(xy(_GRID, above[0]), "accept", 2, label="Genuine"),
        Line(xy(_GRID, above[1]), "reject", 2, True, "Skilled forgeries"),
    )
    caption = "Forgeries to the right of 1, and the genuine signatures missing to its left, are misleading evidence."
    return Figure(
        "Tippett plot", caption, _ratio_axis("Likelihood ratio"), linear_axis(-1, 101, "At least this", "%", 6), layers
    )


def pav_plot(log10_lr: Floats, genuine: Mask) -> Figure:
    stated, first = np.unique(log10_lr.round(2), return_index=True)
    ideal = xy(stated, pav(log10_lr, genuine)[first].clip(-3.15, 3.15))
    layers = Line(xy(_GRID, _GRID), "muted", 1, True, "Calibrated"), Line(ideal, "focus", 2, label="These ratios")
    caption = "The ratio that the trials bear out, against the one stated. Flatter than the diagonal overstates."
    return Figure("PAV plot", caption, _ratio_axis("Stated ratio"), _ratio_axis("Borne out"), layers)


def ece_plot(log10_lr: Floats, genuine: Mask) -> Figure:
    priors = _GRID[::8]
    neutral, stated, best = (
        xy(priors, cross_entropy(ratios, genuine, priors))
        for ratios in (0 * log10_lr, log10_lr, pav(log10_lr, genuine))
    )
    layers = (
        Line(neutral, "muted", 1, label="No evidence"),
        Line(stated, "reject", 2, label="These ratios"),
        Line(best, "accept", 1.5, True, "At best"),
    )
    caption = "The uncertainty that is left at each prior. The ratios help wherever they lie below “no evidence”."
    y = linear_axis(0, max(1.05, stated[:, 1].max()), "Cross-entropy, bits", most_ticks=6)
    return Figure("Empirical cross-entropy", caption, _ratio_axis("Prior odds"), y, layers)
