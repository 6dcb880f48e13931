"""What the matchers learn from the references, and what they measure on a questioned signature."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from sigverify_gui.base.arrays import Floats, Record
from sigverify_gui.base.caveat import Caveat
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.work import Progress, serial_blas, silent
from sigverify_gui.engine.evidence import RawScores
from sigverify_gui.engine.review import Review, repeats, review
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.retinas import matcher as retinas
from sigverify_gui.retinas.settings import RetinaSettings
from sigverify_gui.strokes import matcher as strokes
from sigverify_gui.strokes.trace import trace

MOST_REFERENCES = 200


@dataclass(frozen=True)
class Settings:
    """All that `enrol` and `measure` see of a profile."""

    retinas: RetinaSettings = field(default_factory=RetinaSettings)


@dataclass(frozen=True)
class WriterModel(Record):
    """One writer, learnt from distinct references in an order that depends on their ink alone."""

    settings: Settings
    digests: tuple[str, ...]
    retinas: retinas.RetinaModel
    strokes: strokes.StrokeModel
    has_grey_levels: bool  # every reference has
    complexity: float  # of the usual reference
    cuts: int  # the most strokes that run off any reference's picture
    longest: float  # the most line that any reference has, for its size
    review: Review
    rescans: dict[str, str] = field(default_factory=dict)  # from a reference that is not counted to the one that is

    def counted_as(self, digest: str) -> str:
        """Return the digest under which a reference counts, which differs for another scan of the same signature."""
        return self.rescans.get(digest, digest)

    @property
    def odd(self) -> frozenset[str]:
        """The digests of the references that look like another person's, or another style."""
        return frozenset(self.digests[index] for index in self.review.odd)

    @cached_property
    def usual(self) -> tuple[Floats, Floats]:
        """The mean and the deviation of the references' own distances in each retina; NaN where it abstains."""
        distances = np.ma.masked_invalid(self.retinas.distances)
        mean = distances.mean(0).filled(np.nan)
        deviation = distances.std(0, ddof=1).filled(0)
        return mean, np.maximum(deviation, self.settings.retinas.least_spread * mean)


@dataclass(frozen=True)
class Measurement(Record):
    """One questioned signature against one writer."""

    digest: str
    rotation_deg: float
    raw: RawScores
    strokes: strokes.StrokeMeasurement
    caveats: tuple[Caveat, ...]  # on the picture
    extra_cuts: int  # strokes that run off it, beyond the most that do in a reference
    length_ratio: float  # its line over the longest reference's, each at the standard size


def _relative_length(ink: Ink) -> float:
    """Return the length of the line over its root-mean-square radius."""
    samples = ink.line.sampled(8.0)
    length = samples.lengths.sum()
    centre = samples.lengths @ samples.points / length
    return float(length / np.sqrt(samples.lengths @ np.square(samples.points - centre).sum(1) / length))


@serial_blas
def enrol(references: Sequence[Ink], settings: Settings, progress: Progress = silent) -> WriterModel:
    """Learn a writer. Duplicates count once, and the order of the references does not matter."""
    # Unlike an order by digest, this one survives the last bits in which two computers differ.
    by_digest = {ink.digest: ink for ink in references}
    distinct = dict(sorted(by_digest.items(), key=lambda pair: (_relative_length(pair[1]), pair[0])))
    if not 0 < len(distinct) <= MOST_REFERENCES:
        raise SigverifyError(f"A writer needs 1 to {MOST_REFERENCES} usable references, not {len(distinct)}.")
    rings = retinas.enrol([ink.line for ink in distinct.values()], settings.retinas, progress)
    traces, digests = [trace(ink) for ink in distinct.values()], tuple(distinct)
    points = strokes.enrol(traces, rings.rotations_deg.tolist(), progress)
    if rescans := {digests[later]: digests[earlier] for later, earlier in repeats(points.pairs).items()}:
        model = enrol([ink for ink in references if ink.digest not in rescans], settings, progress)
        return replace(
            model, rescans={later: model.counted_as(earlier) for later, earlier in rescans.items()} | model.rescans
        )
    grey, complexity = (
        all(ink.has_grey_levels for ink in references),
        float(np.median([one.complexity for one in traces])),
    )
    cuts, longest = max(ink.cuts for ink in references), max(map(_relative_length, references))
    return WriterModel(settings, digests, rings, points, grey, complexity, cuts, longest, review(points.pairs))


@serial_blas
def measure(ink: Ink, model: WriterModel) -> Measurement:
    """Return a questioned signature's raw scores."""
    rings, traced = retinas.measure(ink.line, model.retinas), trace(ink)
    points = strokes.measure(traced, rings.rotation_deg, model.strokes)
    raw = RawScores(
        rings.distances,
        *model.usual,
        points.costs.mean(0),
        model.strokes.baseline,
        np.array(float(ink.has_grey_levels and model.has_grey_levels)),
        np.array(min(traced.complexity, model.complexity)),
    )
    length_ratio = _relative_length(ink) / model.longest
    return Measurement(ink.digest, rings.rotation_deg, raw, points, ink.caveats, ink.cuts - model.cuts, length_ratio)
