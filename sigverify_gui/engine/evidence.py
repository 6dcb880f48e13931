"""The raw scores of a trial, and the features that the combined method weighs."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from sigverify_gui.base.arrays import Floats, Mask, Record
from sigverify_gui.strokes.matcher import INK, SHAPE_ALONE, SHAPE_WITH_INK

Evidence = Literal["shape", "ink"]
"""What a combined score rests on: shape alone, or shape and the ink pattern."""

COSTS: dict[Evidence, list[int]] = {"shape": [SHAPE_ALONE], "ink": [SHAPE_WITH_INK, INK]}
WORST_RETINA = -0.8  # an empty or wild retina counts as this log ratio, so that it cannot swamp the others


@dataclass(frozen=True)
class RawScores(Record):
    """All that a profile needs to score a trial. Every array may have a leading axis of trials."""

    distances: Floats  # per retina; infinite where the questioned signature leaves it empty
    means: Floats  # of the references' own distances; NaN where the retina abstains
    deviations: Floats
    costs: Floats  # the stroke matcher's three, as means over the points
    baseline: Floats  # the same for a reference against the others
    grey: Floats  # 1 if this and every reference has grey levels, else 0
    complexity: Floats  # of this signature or of the usual reference, whichever is the simpler

    @property
    def z_p(self) -> Floats:
        return z_p(self.distances, self.means, self.deviations)

    def features(self, evidence: Evidence) -> Floats:
        """Return how much better than usual each stroke cost is, the retinas' likeness, and then the baselines."""
        retinas = retina_likeness(self.distances, self.means)[..., None]
        baseline = self.baseline[..., COSTS[evidence]]
        return np.concatenate([baseline - self.costs[..., COSTS[evidence]], retinas, baseline], axis=-1)


def z_p(distances: Floats, means: Floats, deviations: Floats) -> Floats:
    """Return Z_P (Panton 2011, equation 7.5.3) with its sign turned, so that higher is more alike."""
    return (means - distances) / deviations


def retina_likeness(distances: Floats, means: Floats) -> Floats:
    """Return the log of the references' mean distance over this signature's, averaged over the retinas that vote."""
    ratios = np.maximum(np.log(means) - np.log(np.maximum(distances, 1e-9)), WORST_RETINA)
    voters = np.count_nonzero(~np.isnan(ratios), axis=-1)
    return np.asarray(np.nansum(ratios, axis=-1) / np.maximum(voters, 1))


def either_sign(evidence: Evidence) -> Mask:
    """Say which features may weigh either way: the baselines, which describe the writer and not the match."""
    return np.arange(2 * len(COSTS[evidence]) + 1) > len(COSTS[evidence])
