"""What the matchers learn from the references, and what they measure on a questioned signature."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial

import numpy as np

from sigverify_gui.base.arrays import Floats, Record
from sigverify_gui.base.caveat import Caveat
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.work import Progress, serial_blas, silent
from sigverify_gui.engine.aligned import Tracer, run_matchers, tracer
from sigverify_gui.engine.evidence import RawScores
from sigverify_gui.engine.review import Review, review
from sigverify_gui.imaging.appearance import appearance
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.retinas import matcher as retinas
from sigverify_gui.retinas.settings import RetinaSettings
from sigverify_gui.strokes import matcher as strokes
from sigverify_gui.strokes.copies import Imprint, copies_of, imprint
from sigverify_gui.strokes.pens import Side, StrokeModels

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
    pens: StrokeModels = field(compare=False)
    strokes: strokes.StrokeModel  # as written
    imprints: tuple[Imprint, ...]
    looks: Floats  # each one's appearance
    complexity: float  # of the usual reference
    review: Review
    rescans: dict[str, str] = field(default_factory=dict)  # from a reference that is not counted to the one that is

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

    rotation_deg: float
    raw: RawScores
    strokes: strokes.StrokeMeasurement | None  # point by point; None where that was not measured or not kept
    copies: tuple[str, ...]  # the digests of the references that come from the same act of writing
    caveats: tuple[Caveat, ...]  # on the picture
    model: str | None  # the digest of a reference that it follows as a tracing would
    leans_on: tuple[str, float] | None  # the digest of the reference that counts for most, and its share
    stroke_turn_deg: float | None  # at which the strokes were compared
    broadened: Side | None = None  # the side that was redrawn in the other's pen for that

    @property
    def has_strokes(self) -> bool:
        """Whether the raw scores include the stroke matcher's."""
        return not np.isnan(self.raw.complexity)


def _relative_length(ink: Ink) -> float:
    """Return the length of the line over its root-mean-square radius."""
    samples = ink.line.sampled(8.0)
    return float(samples.lengths.sum() / samples.radius)


@serial_blas
def enrol(references: Sequence[Ink], settings: Settings, progress: Progress = silent) -> WriterModel:
    """Learn a writer. References that the copy check finds to be one count once, and their order does not matter."""
    # Unlike an order by digest, this one survives the last bits in which two computers differ.
    ordered = sorted(
        {ink.digest: ink for ink in references}.values(), key=lambda ink: (_relative_length(ink), ink.digest)
    )
    if not 0 < len(ordered) <= MOST_REFERENCES:
        raise SigverifyError(f"A writer needs 1 to {MOST_REFERENCES} usable references, not {len(ordered)}.")
    inks, imprints, rescans = list[Ink](), list[Imprint](), dict[str, str]()
    for ink in ordered:
        if earlier := copies_of(own := imprint(ink.line), imprints):
            rescans[ink.digest] = inks[earlier[0]].digest
        else:
            inks.append(ink)
            imprints.append(own)
    rings = retinas.enrol([ink.line for ink in inks], settings.retinas, progress)
    pens = StrokeModels(inks, rings.rotations_deg.tolist(), progress)
    return WriterModel(
        settings=settings,
        digests=tuple(ink.digest for ink in inks),
        retinas=rings,
        pens=pens,
        strokes=pens.as_written,
        imprints=tuple(imprints),
        looks=np.array([appearance(ink) for ink in inks]),
        complexity=float(np.median([reference.trace.complexity for reference in pens.as_written.references])),
        review=review(pens.as_written.pairs),
        rescans=rescans,
    )


@serial_blas
def match(
    ink: Ink, traced: Tracer, model: WriterModel, with_strokes: bool = True
) -> tuple[float, RawScores, strokes.StrokeMeasurement | None, Side | None]:
    """Run the matchers alone, and return the turn too. One trace serves against any number of models."""
    paired = cache(partial(model.pens.paired_with, ink, traced))
    rings, points = run_matchers(ink.line, model.retinas, paired, with_strokes)
    costs, baseline, nearest, complexity = np.full(2, np.nan), model.strokes.baseline, np.full(3, np.nan), np.nan
    if points:
        costs, complexity = points.costs.mean(0), min(traced().complexity, model.complexity)
        nearest = np.array([*np.sort(points.pairs).take([0, 1], mode="clip"), paired().model.usual_nearest])
        baseline = paired().model.baseline
    raw = RawScores(
        rings.distances, *model.usual, costs, baseline, nearest, appearance(ink), model.looks.mean(0),
        np.array(bool(points and points.warped), float), np.array(complexity),
    )  # fmt: skip
    return rings.rotation_deg, raw, points, paired().broadened if points else None


@serial_blas
def measure(ink: Ink, model: WriterModel, own: Imprint | None = None, with_strokes: bool = True) -> Measurement:
    """Return a questioned signature's raw scores. `own` is its imprint, if that has been made.

    The retina vote can do without the strokes, whose costs are then NaN.
    """
    turn_deg, raw, points, broadened = match(ink, tracer(ink), model, with_strokes)
    copies = tuple(model.digests[index] for index in copies_of(own or imprint(ink.line), model.imprints))
    if points is None:
        return Measurement(turn_deg, raw, None, copies, ink.caveats, None, None, None)
    followed = model.digests[int(points.pairs.argmin())] if raw.has_model else None
    leans_on = model.digests[int(points.shares.argmax())], float(points.shares.max())
    return Measurement(turn_deg, raw, points, copies, ink.caveats, followed, leans_on, points.turn_deg, broadened)
