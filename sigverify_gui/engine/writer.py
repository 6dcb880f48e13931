"""What the matchers learn from the references, and what they measure on a questioned signature."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from sigverify_gui.base.arrays import Floats, Record
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.work import Progress, serial_blas, silent
from sigverify_gui.engine.evidence import RawScores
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


@serial_blas
def enrol(references: Sequence[Ink], settings: Settings, progress: Progress = silent) -> WriterModel:
    """Learn a writer. Duplicates count once, and the order of the references does not matter."""
    distinct = dict(sorted({ink.digest: ink for ink in references}.items()))
    if not 0 < len(distinct) <= MOST_REFERENCES:
        raise SigverifyError(f"A writer needs 1 to {MOST_REFERENCES} usable references, not {len(distinct)}.")
    rings = retinas.enrol([ink.line for ink in distinct.values()], settings.retinas, progress)
    traces = [trace(ink) for ink in distinct.values()]
    return WriterModel(
        settings,
        tuple(distinct),
        rings,
        strokes.enrol(traces, rings.rotations_deg.tolist(), progress),
        all(ink.has_grey_levels for ink in references),
        float(np.median([one.complexity for one in traces])),
    )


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
    return Measurement(ink.digest, rings.rotation_deg, raw, points)
