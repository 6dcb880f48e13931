"""Error rates at every threshold."""

from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Floats, Mask, Record
from sigverify_gui.base.errors import SigverifyError


@dataclass(frozen=True)
class Roc(Record):
    """The two error rates at each rising threshold."""

    thresholds: Floats
    forgeries_accepted: Floats
    genuine_rejected: Floats

    def at(self, threshold: Floats | float) -> tuple[Floats, Floats]:
        """Return the shares of forgeries accepted and of genuine rejected at any thresholds."""
        index = np.minimum(np.searchsorted(self.thresholds, threshold), len(self.thresholds) - 1)
        return self.forgeries_accepted[index], self.genuine_rejected[index]

    @property
    def eer(self) -> float:
        """The equal error rate: where the curve, joined by straight lines, has both rates the same."""
        gap = self.genuine_rejected - self.forgeries_accepted
        return float(np.interp(0, gap, self.forgeries_accepted))

    @property
    def auc(self) -> float:
        """The chance that a genuine signature outscores a forgery, with ties counted as half."""
        return float(np.trapezoid(1 - self.forgeries_accepted, self.genuine_rejected))


def roc(scores: Floats, genuine: Mask, weights: Floats | None = None) -> Roc:
    """Return the curve of the trials that have a score. Its last threshold rejects everything."""
    scored = np.flatnonzero(~np.isnan(scores))
    order = scored[np.argsort(scores[scored])]
    rising, is_genuine = scores[order], genuine[order]
    mass = np.ones(len(order)) if weights is None else weights[order]
    genuine_below, forged_below = (np.concatenate([[0], np.cumsum(mass * side)]) for side in (is_genuine, ~is_genuine))
    if not (genuine_below[-1] > 0 and forged_below[-1] > 0):
        raise SigverifyError("Error rates need at least one genuine signature and one forgery with a score.")
    steps = np.flatnonzero(np.concatenate([[True], rising[1:] != rising[:-1], [True]]))
    return Roc(
        np.append(rising, np.inf)[steps],
        1 - forged_below[steps] / forged_below[-1],
        genuine_below[steps] / genuine_below[-1],
    )
