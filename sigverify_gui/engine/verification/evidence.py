"""The raw scores of a trial, and the checks for what neither proposition covers: other names and tracings."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from sigverify_gui.base.arrays import Floats, Mask
from sigverify_gui.engine.verification.condition import limits
from sigverify_gui.engine.verification.matchers import Scores, all_features
from sigverify_gui.imaging.appearance import Look
from sigverify_gui.strokes.matcher import SHAPE

Evidence = Literal["shape", "ink"]
"""What a combined score rests on: shape alone, or shape and the ink pattern."""

UNLIKE_COST = -0.96  # most other names cost more than this, and few skilled imitations do
MIRRORED_GAIN = 0.3  # no genuine signature or imitation in the corpora gains half as much in a mirror
# A reference may have been traced if its shape cost is lower by both of these margins.
MODEL_GAP = 0.4  # than the next nearest reference's
MODEL_NEARER = 0.25  # than the references' costs against one another
STEADY_COST = -2.9  # only a very steady writer's cost is below this, and there the margins are smaller
DRAWN_GAP = 0.22  # replaces the margins for a drawn line, which strays from its model
# A line is drawn if it exceeds the references' by both of these.
LEAST_TREMOR = 0.1  # in tremor
DRAWN = 0.55  # in tremor plus twice the evenness of pressure


def _score_property(name: str) -> Any:
    return property(lambda raw: raw.scores[name])


@dataclass(frozen=True)
class RawScores:
    """All that a profile needs to score a trial, by name. Every array may have a leading axis of trials."""

    scores: Scores

    distances = _score_property("distances")  # per retina; infinite where the questioned signature leaves it empty
    means = _score_property("means")  # of the references' own distances; NaN where the retina abstains
    deviations = _score_property("deviations")
    costs = _score_property("costs")  # the stroke matcher's two, as means over the points
    baseline = _score_property("baseline")  # the same for a reference against the others
    nearest = _score_property("nearest")  # shape costs: against the two nearest references, and a reference's own
    warped = _score_property("warped")  # 1 if the strokes were compared with the references' proportions
    is_part = _score_property("is_part")  # 1 if they were, further, compared as a part of the references
    part_gains = _score_property("part_gains")  # above 0 as far as it seems to lack a part, and the references do
    mirror_gain = _score_property("mirror_gain")  # above 0 as far as its mirror image fits the references better
    complexity = _score_property("complexity")  # of this signature or of the usual reference, whichever is the simpler
    looks = _score_property("looks")  # the signature's appearance
    usual_looks = _score_property("usual_looks")  # the references' mean one

    def changed(self, **scores: Floats) -> "RawScores":
        """Return a copy with some scores replaced."""
        return RawScores({**self.scores, **scores})

    @property
    def z_p(self) -> Floats:
        return z_p(self.distances, self.means, self.deviations)

    def features(self, names: Iterable[str]) -> Floats:
        """Return the named features of the matchers, as (..., names)."""
        known = all_features()
        return np.stack([known[name].value(self.scores) for name in names], axis=-1)

    def limits(self, originals: Mask | bool = False) -> Floats:
        return limits(self.looks, self.usual_looks, self.warped > 0, self.part_gains.max(-1), originals)

    @property
    def is_unlike(self) -> Mask:
        """Whether it does not resemble the references even as an imitation would."""
        return np.asarray((self.costs[..., SHAPE] > UNLIKE_COST) | self.is_mirrored)

    @property
    def is_mirrored(self) -> Mask:
        return np.asarray(self.mirror_gain > MIRRORED_GAIN)

    @property
    def has_model(self) -> Mask:
        """Whether it follows one reference far more closely than a writer's signatures follow one another."""
        first, second, usual = np.moveaxis(self.nearest, -1, 0)
        margin_scale = np.where(first < STEADY_COST, 0.7, 1)
        copied = (second - first > margin_scale * MODEL_GAP) & (usual - first > margin_scale**2 * MODEL_NEARER)
        return np.asarray(copied | (self.is_drawn & (second - first > DRAWN_GAP)))

    @property
    def is_drawn(self) -> Mask:
        """Whether its line both wavers more than the references' and is more even, as a slow tracing's is.

        A fax or a light copy wavers but is uneven, and a felt tip is even but smooth.
        """
        excess = self.looks - self.usual_looks
        tremor = excess[..., Look.TREMOR]
        evenness = -excess[..., Look.PRESSURE]
        drawn = (tremor > LEAST_TREMOR) & (evenness > 0) & (tremor + 2 * evenness > DRAWN)
        return np.asarray(drawn & ~self.is_copy)

    @property
    def is_copy(self) -> Mask:
        """Whether it has lost grey levels that the references have. Its line then has steps, which are no tremor."""
        return np.asarray(self.looks[..., Look.GREY] < self.usual_looks[..., Look.GREY] - 0.5)

    def deciding(self, score: Floats) -> Floats:
        """Return combined scores as a threshold sees them: what does not resemble the references passes none."""
        return np.where(self.is_unlike, -np.inf, score)

    def gives_ratio(self, score: Floats) -> Mask:
        """Say whether a likelihood ratio may be given.

        The two propositions exclude other names, tracings and copies.
        """
        return np.asarray(~(self.is_unlike | self.has_model | (self.is_drawn & (score > 0))))


def z_p(distances: Floats, means: Floats, deviations: Floats) -> Floats:
    """Return Z_P (Panton 2011, equation 7.5.3) with its sign turned, so that higher is more alike."""
    return (means - distances) / deviations
