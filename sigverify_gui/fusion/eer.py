"""The equal error rate as it is quoted: with an interval over writers, and with a threshold for each."""

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Mask
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.fusion.rates import Labels, resampled, thinned, wilson
from sigverify_gui.fusion.roc import Roc, roc


def eer_interval(scores: Floats, labels: Labels) -> tuple[float, float]:
    """Return a 95% bootstrap interval over writers, widened to Wilson's where errors are too few to resample."""
    scored = ~np.isnan(scores)
    scores, labels = scores[scored], labels[scored]
    whole = roc(scores, labels.genuine, labels.weights)
    thresholds = thinned(whole, 401).thresholds if np.isfinite(scores).any() else np.zeros(1)
    writer = np.unique(labels.writer, return_inverse=True)[1]
    table = np.zeros((2, writer.max() + 1, len(thresholds) + 1))
    np.add.at(table, (labels.genuine.astype(int), writer, np.searchsorted(thresholds, scores, "right")), labels.weights)
    below = resampled(writer.max() + 1) @ np.pad(np.cumsum(table, axis=2), ((0, 0), (0, 0), (1, 0)))
    rates = [
        Roc(thresholds, 1 - forged / forged[-1], genuine / genuine[-1]).eer
        for forged, genuine in zip(*below, strict=True)
        if forged[-1] and genuine[-1]
    ]
    bounds = [*np.quantile(rates, [0.025, 0.975]), *wilson(np.array(whole.eer), len(np.unique(labels.signature)))]
    return max(float(min(bounds)), 0.0), min(float(max(bounds)), 1.0)


def mean_own_eer(scores: Floats, genuine: Mask, owner: Indices) -> float:
    """Return the mean equal error rate when each owner gets the best threshold for its own trials.

    Papers often quote this. It needs forgeries of each client, which no examiner has.
    """
    groups = [rows for rows in grouped(owner) if genuine[rows].any() and not genuine[rows].all()]
    if not groups:
        raise SigverifyError("A threshold for each writer needs a writer with both genuine signatures and forgeries.")
    return float(np.mean([roc(scores[rows], genuine[rows]).eer for rows in groups]))


def grouped(owner: Indices) -> list[Indices]:
    """Return the rows of each owner, in one pass however many owners there are."""
    order = np.argsort(owner, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(owner[order])) + 1)
