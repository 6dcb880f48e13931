"""The raw scores of a trial, and the features that the combined method weighs."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from sigverify_gui.base.arrays import Floats, Mask, Record
from sigverify_gui.engine.condition import limits
from sigverify_gui.imaging.appearance import Look
from sigverify_gui.strokes.matcher import INK, SHAPE

Evidence = Literal["shape", "ink"]
"""What a combined score rests on: shape alone, or shape and the ink pattern."""

SHAPE_FEATURES = 3  # the first few features, which need no ink pattern
EITHER_SIGN = False, False, True, False, True  # the baselines describe the writer, and not the match
WORST_RETINA = -0.8  # an empty or wild retina counts as this log ratio, so that it cannot swamp the others
STEADIEST = -3.0, 0.5  # baselines; the corpora have hardly a steadier writer, so the weights say nothing of one
UNLIKE_COST = -0.99  # most other names cost more than this, and few skilled imitations do
MODEL_GAP, MODEL_NEARER = 0.4, 0.25  # than the next reference; than references are to one another
STEADY_COST = -2.9  # only a very steady writer comes so near, and then less of a gap will do
DRAWN_GAP = 0.22  # a drawn line strays from its model, and needs less still
LEAST_TREMOR, DRAWN = 0.1, 0.55  # beyond the references'


@dataclass(frozen=True)
class RawScores(Record):
    """All that a profile needs to score a trial. Every array may have a leading axis of trials."""

    distances: Floats  # per retina; infinite where the questioned signature leaves it empty
    means: Floats  # of the references' own distances; NaN where the retina abstains
    deviations: Floats
    costs: Floats  # the stroke matcher's two, as means over the points
    baseline: Floats  # the same for a reference against the others
    nearest: Floats  # the shape cost against the nearest reference, the next nearest, and a reference's own nearest
    looks: Floats  # the signature's appearance
    usual_looks: Floats  # the references' mean one
    warped: Floats  # 1 if the strokes were compared with the references' proportions
    complexity: Floats  # of this signature or of the usual reference, whichever is the simpler

    @property
    def z_p(self) -> Floats:
        return z_p(self.distances, self.means, self.deviations)

    @property
    def features(self) -> Floats:
        """How much better than usual the shape is, the retinas' likeness and the baseline; then the ink's two."""
        better, retinas = self.baseline - self.costs, retina_likeness(self.distances, self.means)
        usual = np.maximum(self.baseline, STEADIEST)
        return np.stack([better[..., SHAPE], retinas, usual[..., SHAPE], better[..., INK], usual[..., INK]], axis=-1)

    def limits(self, originals: Mask | bool = False) -> Floats:
        return limits(self.looks, self.usual_looks, self.warped > 0, originals)

    @property
    def is_unlike(self) -> Mask:
        """Whether it does not resemble the references even as an imitation would."""
        return np.asarray(self.costs[..., SHAPE] > UNLIKE_COST)

    @property
    def has_model(self) -> Mask:
        """Whether it follows one reference far more closely than a writer's signatures follow one another."""
        first, second, usual = np.moveaxis(self.nearest, -1, 0)
        share = np.where(first < STEADY_COST, 0.7, 1)
        copied = (second - first > share * MODEL_GAP) & (usual - first > share**2 * MODEL_NEARER)
        return np.asarray(copied | (self.is_drawn & (second - first > DRAWN_GAP)))

    @property
    def is_drawn(self) -> Mask:
        """Whether its line both wavers more than the references' and is more even, as a slow tracing's is.

        A fax or a light copy wavers but is uneven, and a felt tip is even but smooth.
        """
        more = self.looks - self.usual_looks
        tremor, evenness = more[..., Look.TREMOR], -more[..., Look.PRESSURE]
        drawn = (tremor > LEAST_TREMOR) & (evenness > 0) & (tremor + 2 * evenness > DRAWN)
        return np.asarray(drawn & ~self.is_copy)

    @property
    def is_copy(self) -> Mask:
        """Whether it has lost grey levels that the references have. Its line then has steps, which are no tremor."""
        return np.asarray(self.looks[..., Look.GREY] < self.usual_looks[..., Look.GREY] - 0.5)

    def gives_ratio(self, score: Floats) -> Mask:
        """Say whether the two propositions cover it. They leave out other names, tracings and copies."""
        return np.asarray(~(self.is_unlike | self.has_model | (self.is_drawn & (score > 0))))


def z_p(distances: Floats, means: Floats, deviations: Floats) -> Floats:
    """Return Z_P (Panton 2011, equation 7.5.3) with its sign turned, so that higher is more alike."""
    return (means - distances) / deviations


def retina_likeness(distances: Floats, means: Floats) -> Floats:
    """Return the log of the references' mean distance over this signature's, averaged over the retinas that vote."""
    ratios = np.maximum(np.log(means) - np.log(np.maximum(distances, 1e-9)), WORST_RETINA)
    voters = np.count_nonzero(~np.isnan(ratios), axis=-1)
    return np.asarray(np.nansum(ratios, axis=-1) / np.maximum(voters, 1))
