"""The matchers, and the named features that each gives the combined method. A new one needs a line in `MATCHERS`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from sigverify_gui.base.arrays import Floats
from sigverify_gui.base.cached import cached_property
from sigverify_gui.base.parallel import Progress
from sigverify_gui.engine.verification.aligned import Aligned, Tracer, run_matchers
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.retinas import matcher as retinas
from sigverify_gui.retinas.settings import RetinaSettings
from sigverify_gui.strokes import matcher as strokes
from sigverify_gui.strokes.pens import Pairing, StrokeModels

WORST_RETINA = -0.8  # an empty or wild retina counts as this log ratio, so that it cannot swamp the others
# The lowest shape and ink baselines. The corpora have hardly a steadier writer, so the weights are untested below them.
STEADIEST = -3.0, 0.7

Scores = Mapping[str, Floats]
"""Raw scores by name. Every array may have a leading axis of trials."""
Learnt = Mapping[str, Any]
"""What each matcher has learnt of one writer, by the matcher's name."""


@dataclass(frozen=True)
class Settings:
    """All that `enrol` and `measure` see of a profile."""

    retinas: RetinaSettings = field(default_factory=RetinaSettings)


@dataclass(frozen=True)
class Feature:
    """One number that the combined method weighs. Higher is more like the known writer."""

    name: str
    value: Callable[[Scores], Floats]
    uses_ink: bool = False  # it holds only as far as the pens are alike
    either_sign: bool = False  # it describes the writer and not the match, so its weight may be negative


@dataclass(frozen=True)
class Comparison:
    """One questioned signature and one writer, with the work that several matchers share."""

    ink: Ink
    traced: Tracer
    learnt: Learnt
    with_strokes: bool = True  # False for the retina vote, which needs no stroke costs

    @cached_property
    def pairing(self) -> Pairing:
        pens: StrokeModels = self.learnt["strokes"]
        return pens.paired_with(self.ink, self.traced)

    @cached_property
    def aligned(self) -> Aligned:
        return run_matchers(self.ink.line, self.learnt["retinas"], self.pairing, self.with_strokes)


class Matcher(Protocol):
    """One way of comparing signatures, with the features that it gives the combined method."""

    @property
    def name(self) -> str: ...

    @property
    def features(self) -> Sequence[Feature]: ...

    def enrol(self, references: Sequence[Ink], settings: Settings, learnt: Learnt, progress: Progress) -> object:
        """Learn a writer from distinct references. `learnt` holds what the matchers before this one returned."""

    def measure(self, comparison: Comparison) -> Scores:
        """Return the raw scores that its features are made from, under names that no other matcher uses."""


def retina_likeness(distances: Floats, means: Floats) -> Floats:
    """Return the log of the references' mean distance over this signature's, averaged over the retinas that vote."""
    ratios = np.maximum(np.log(means) - np.log(np.maximum(distances, 1e-9)), WORST_RETINA)
    voters = np.count_nonzero(~np.isnan(ratios), axis=-1)
    return np.asarray(np.nansum(ratios, axis=-1) / np.maximum(voters, 1))


class RetinaMatcher:
    """The ring HMMs of Panton (2011), on Radon transforms of circular windows."""

    name = "retinas"
    features = (Feature("retinas", lambda scores: retina_likeness(scores["distances"], scores["means"])),)

    def enrol(self, references: Sequence[Ink], settings: Settings, learnt: Learnt, progress: Progress) -> object:
        return retinas.enrol([ink.line for ink in references], settings.retinas, progress)

    def measure(self, comparison: Comparison) -> Scores:
        means, deviations = comparison.learnt["retinas"].usual
        return {"distances": comparison.aligned.rings.distances, "means": means, "deviations": deviations}


def _better_than_usual(cost: int) -> Callable[[Scores], Floats]:
    return lambda scores: np.asarray(scores["baseline"][..., cost] - scores["costs"][..., cost])


def _usual(cost: int) -> Callable[[Scores], Floats]:
    return lambda scores: np.maximum(scores["baseline"][..., cost], STEADIEST[cost])


class StrokeMatcher:
    """Each stroke point against its matches in the references. It starts from the turns that the retinas found."""

    name = "strokes"
    features = (
        Feature("shape", _better_than_usual(strokes.SHAPE)),
        Feature("shape baseline", _usual(strokes.SHAPE), either_sign=True),
        Feature("ink", _better_than_usual(strokes.INK), uses_ink=True),
        Feature("ink baseline", _usual(strokes.INK), uses_ink=True, either_sign=True),
    )

    def enrol(self, references: Sequence[Ink], settings: Settings, learnt: Learnt, progress: Progress) -> object:
        return StrokeModels(references, learnt["retinas"].rotations_deg.tolist(), progress)

    def measure(self, comparison: Comparison) -> Scores:
        _, points, part_gains = comparison.aligned
        pens = comparison.learnt["strokes"]
        complexity = np.array(min(comparison.traced().complexity, pens.complexity))
        if points is None:
            return {
                "costs": np.full(2, np.nan),
                "baseline": pens.as_written.baseline,
                "nearest": np.full(3, np.nan),
                "warped": np.array(0.0),
                "is_part": np.array(0.0),
                "part_gains": np.array(part_gains),
                "mirror_gain": np.array(0.0),
                "complexity": complexity,
            }
        model = comparison.pairing.model
        return {
            "costs": points.costs.mean(0),
            "baseline": model.baseline,
            "nearest": np.array([*np.sort(points.pairs).take([0, 1], mode="clip"), model.usual_nearest]),
            "warped": np.array(float(points.warped)),
            "is_part": np.array(float(points.is_part)),
            "part_gains": np.array(part_gains),
            "mirror_gain": np.array(points.mirror_gain),
            "complexity": complexity,
        }


MATCHERS: list[Matcher] = [RetinaMatcher(), StrokeMatcher()]


def all_features() -> dict[str, Feature]:
    """Return every matcher's features by name, with those that use the ink last."""
    features = [feature for matcher in MATCHERS for feature in matcher.features]
    return {feature.name: feature for feature in sorted(features, key=lambda feature: feature.uses_ink)}
