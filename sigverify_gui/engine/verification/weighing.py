"""From a trial's raw scores to the combined method's score."""

from dataclasses import dataclass, replace

import numpy as np

from sigverify_gui.base.arrays import Floats, Mask, Record
from sigverify_gui.engine.verification.condition import CUT, PROPORTIONS, TREMOR
from sigverify_gui.engine.verification.evidence import RawScores
from sigverify_gui.fusion.logistic import Linear

LEAST_INK_SHARE = 0.1  # below this the ink pattern is left out altogether
VOTE_LOSS = 1.5
WAVERING_LOSS = 1.2  # a line that wavers may have been drawn, so its likeness is worth less still
MISSING_PART_LOSS = 0.7  # a missing part can explain a difference, though not a likeness


@dataclass(frozen=True)
class Weighed(Record):
    """The combined score, and what the exhibit's condition did to it. Each array may have a leading axis of trials."""

    score: Floats  # about log10 of the likelihood ratio
    visible: Floats  # the share of the evidence that the exhibit's condition leaves
    ink_share: Floats  # the weight of `Weighing.with_ink` in the score, from 0 to 1
    losses: Floats  # what each limit takes from the log of `visible`


@dataclass(frozen=True)
class Weighing(Record):
    """The combined method's fitted weights.

    Two linear scores are mixed: one on shape alone, and one that also uses the ink pattern. An exhibit's limits lower
    the share of the second (`ink_losses`), and shrink the mixture towards 0 (`losses`).
    """

    features: tuple[str, ...]  # the names of what `with_ink` weighs; `shape` weighs the first few
    shape: Linear
    with_ink: Linear  # holds where both sides are real ink, from like pens
    losses: Floats  # for each limit; none is negative
    ink_losses: Floats

    def __call__(self, raw: RawScores, originals: Mask | bool = False) -> Weighed:
        features = raw.features(self.features)
        limits = raw.limits(originals)
        losses = limits * self.losses
        visible = np.exp(-losses.sum(-1))
        ink_share = np.exp(-limits @ self.ink_losses)
        ink_share = np.where(ink_share < LEAST_INK_SHARE, 0, ink_share)
        mixed = (1 - ink_share) * self.by_shape(features) + ink_share * self.with_ink(features)
        wavering_loss = WAVERING_LOSS * limits[..., TREMOR] * ~raw.is_copy
        one_sided_loss = np.where(mixed > 0, wavering_loss, MISSING_PART_LOSS * limits[..., CUT])
        return Weighed(visible * np.exp(-one_sided_loss) * mixed, visible, ink_share, losses)

    def by_shape(self, features: Floats) -> Floats:
        return self.shape(features[..., : len(self.shape.weights)])

    def for_the_vote(self, raw: RawScores) -> Weighed:
        """Weigh the condition for the retina vote. It cannot allow for proportions or a cut, so those cost it more."""
        losses = self.losses + VOTE_LOSS * np.isin(np.arange(len(self.losses)), (PROPORTIONS, CUT))
        return replace(self, losses=losses)(raw.changed(warped=0 * raw.warped))

    def slopes(self, visible: float, ink_share: float) -> Floats:
        """Return how much the score falls with each of the two stroke costs."""
        of_shape = self.features.index("shape")
        of_ink = self.features.index("ink")
        shape = (1 - ink_share) * self.shape.weights[of_shape] + ink_share * self.with_ink.weights[of_shape]
        return np.array([visible * shape, visible * ink_share * self.with_ink.weights[of_ink]])

    def towards(self, other: "Weighing", share: float) -> "Weighing":
        """Return the weighing that lies `share` of the way to another."""
        return Weighing(
            self.features,
            self.shape.towards(other.shape, share),
            self.with_ink.towards(other.with_ink, share),
            self.losses + share * (other.losses - self.losses),
            self.ink_losses + share * (other.ink_losses - self.ink_losses),
        )
