"""The raw scores of a trial, and the checks for what is outside both propositions."""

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

UNLIKE_COST = -1.0  # most other names cost more than this, and few skilled imitations do
MODEL_GAP, MODEL_NEARER = 0.4, 0.25  # than the next reference; than references are to one another
STEADY_COST = -2.9  # only a very steady writer comes so near, and then less of a gap will do
DRAWN_GAP = 0.22  # a drawn line strays from its model, and needs less still
LEAST_TREMOR, DRAWN = 0.1, 0.55  # beyond the references'


def _named(name: str) -> Any:
    return property(lambda raw: raw.scores[name])


@dataclass(frozen=True)
class RawScores:
    """All that a profile needs to score a trial, by name. Every array may have a leading axis of trials."""

    scores: Scores

    distances = _named("distances")  # per retina; infinite where the questioned signature leaves it empty
    means = _named("means")  # of the references' own distances; NaN where the retina abstains
    deviations = _named("deviations")
    costs = _named("costs")  # the stroke matcher's two, as means over the points
    baseline = _named("baseline")  # the same for a reference against the others
    nearest = _named("nearest")  # the shape cost against the two nearest references, and a reference's own nearest
    warped = _named("warped")  # 1 if the strokes were compared with the references' proportions
    complexity = _named("complexity")  # of this signature or of the usual reference, whichever is the simpler
    looks = _named("looks")  # the signature's appearance
    usual_looks = _named("usual_looks")  # the references' mean one

    def changed(self, **scores: Floats) -> "RawScores":
        return RawScores({**self.scores, **scores})

    @property
    def z_p(self) -> Floats:
        return z_p(self.distances, self.means, self.deviations)

    def features(self, names: Iterable[str]) -> Floats:
        """Return some of the matchers' features, along the last axis."""
        known = all_features()
        return np.stack([known[name].value(self.scores) for name in names], axis=-1)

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
