"""What the matchers learn from the references, and what they measure on a questioned signature."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy as np

from sigverify_gui.base.arrays import Floats, Record
from sigverify_gui.base.caveat import Caveat
from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.base.messages import message
from sigverify_gui.base.parallel import Progress, serial_blas, silent
from sigverify_gui.copies.check import copies_of
from sigverify_gui.copies.imprint import Imprint, imprint
from sigverify_gui.engine.verification.aligned import Tracer, tracer
from sigverify_gui.engine.verification.evidence import RawScores
from sigverify_gui.engine.verification.matchers import MATCHERS, Comparison, Learnt
from sigverify_gui.engine.verification.matchers import Settings as Settings
from sigverify_gui.engine.verification.review import Review, review
from sigverify_gui.imaging.appearance import appearance
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.retinas import matcher as retinas
from sigverify_gui.strokes import matcher as strokes
from sigverify_gui.strokes.pens import Side, StrokeModels

MOST_REFERENCES = 200


@dataclass(frozen=True)
class WriterModel(Record):
    """One writer, learnt from distinct references in an order that depends on their ink alone."""

    settings: Settings
    digests: tuple[str, ...]
    learnt: Learnt
    imprints: tuple[Imprint, ...]
    looks: Floats  # each one's appearance
    review: Review
    # Digest of a second scan, which is not counted, to that of the first.
    rescans: dict[str, str] = field(default_factory=dict)

    @property
    def odd(self) -> frozenset[str]:
        """The digests of the references that look like another person's, or another style."""
        return frozenset(self.digests[index] for index in self.review.odd)

    @property
    def retinas(self) -> retinas.RetinaModel:
        return cast(retinas.RetinaModel, self.learnt["retinas"])

    @property
    def strokes(self) -> strokes.StrokeModel:
        """The strokes as they were written."""
        return cast(StrokeModels, self.learnt["strokes"]).as_written


@dataclass(frozen=True)
class Measurement(Record):
    """One questioned signature against one writer."""

    rotation_deg: float
    raw: RawScores
    strokes: strokes.StrokeMeasurement | None  # point by point; None where that was not measured or not kept
    copies: tuple[str, ...]  # the digests of the references that come from the same act of writing
    caveats: tuple[Caveat, ...]  # on the picture
    model: str | None = None  # the digest of a reference that it follows as a tracing would
    leans_on: tuple[str, float] | None = None  # the digest of the reference that counts for most, and its share
    stroke_turn_deg: float | None = None  # at which the strokes were compared
    broadened: Side | None = None  # the side that was redrawn in the other's pen for that

    @property
    def has_strokes(self) -> bool:
        """Whether the raw scores include the stroke matcher's."""
        return not np.isnan(self.raw.costs[strokes.SHAPE])


def _relative_length(ink: Ink) -> float:
    """Return the length of the line over its root-mean-square radius."""
    samples = ink.line.sampled(8.0)
    return float(samples.lengths.sum() / samples.radius)


@serial_blas
def enrol(references: Sequence[Ink], settings: Settings, progress: Progress = silent) -> WriterModel:
    """Learn a writer from references in any order.

    Those that the copy check finds to be the same signature count once.
    """
    # Sort by length first. Unlike an order by digest, that survives the last bits in which two computers differ.
    ordered = sorted(
        {ink.digest: ink for ink in references}.values(), key=lambda ink: (_relative_length(ink), ink.digest)
    )
    if not 0 < len(ordered) <= MOST_REFERENCES:
        raise NotAssessable(message("reason.many-references", most=MOST_REFERENCES, count=len(ordered)))
    inks: list[Ink] = []
    imprints: list[Imprint] = []
    rescans: dict[str, str] = {}
    for ink in ordered:
        own = imprint(ink.line)
        if earlier := copies_of(own, imprints):
            rescans[ink.digest] = inks[earlier[0]].digest
        else:
            inks.append(ink)
            imprints.append(own)
    learnt: dict[str, Any] = {}
    for matcher in MATCHERS:
        learnt[matcher.name] = matcher.enrol(inks, settings, learnt, progress)
    return WriterModel(
        settings=settings,
        digests=tuple(ink.digest for ink in inks),
        learnt=learnt,
        imprints=tuple(imprints),
        looks=np.array([appearance(ink) for ink in inks]),
        review=review(learnt["strokes"].as_written.pairs),
        rescans=rescans,
    )


@serial_blas
def match(ink: Ink, traced: Tracer, model: WriterModel, with_strokes: bool = True) -> tuple[Comparison, RawScores]:
    """Run the matchers alone, without the copy check. One trace serves against any number of models."""
    comparison = Comparison(ink, traced, model.learnt, with_strokes)
    scores = {"looks": appearance(ink), "usual_looks": model.looks.mean(0)}
    for matcher in MATCHERS:
        scores.update(matcher.measure(comparison))
    return comparison, RawScores(scores)


@serial_blas
def measure(ink: Ink, model: WriterModel, own: Imprint | None = None, with_strokes: bool = True) -> Measurement:
    """Return a questioned signature's raw scores. `own` is its imprint, if that has been made.

    The retina vote can do without the strokes, whose costs are then NaN.
    """
    comparison, raw = match(ink, tracer(ink, with_strokes), model, with_strokes)
    rings, points, _ = comparison.aligned
    copies = tuple(model.digests[index] for index in copies_of(own or imprint(ink.line), model.imprints))
    measured = Measurement(rings.rotation_deg, raw, points, copies, ink.caveats)
    if points is None:
        return measured
    return replace(
        measured,
        model=model.digests[int(points.pairs.argmin())] if raw.has_model else None,
        leans_on=(model.digests[int(points.shares.argmax())], float(points.shares.max())),
        stroke_turn_deg=points.turn_deg,
        broadened=comparison.pairing.broadened,
    )
