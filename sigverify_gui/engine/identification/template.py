"""A writer in a gallery: what the matchers learnt, in a fifteenth of a `WriterModel`'s memory.

The strokes' descriptions are most of a model and are quick to make again, so only their traces are kept. The rings take
far longer to train than to decode, so they are kept, with every number at half its width.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Record
from sigverify_gui.base.lru_cache import LruCache
from sigverify_gui.base.parallel import Progress, serial_blas, silent
from sigverify_gui.engine.global_descriptor import sketch
from sigverify_gui.engine.verification.aligned import run_matchers
from sigverify_gui.engine.verification.evidence import z_p
from sigverify_gui.engine.verification.matchers import retina_likeness
from sigverify_gui.engine.verification.writer import Settings, WriterModel, enrol
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.imaging.tracing.line import CentreLine
from sigverify_gui.retinas import matcher as retinas
from sigverify_gui.strokes import matcher as strokes
from sigverify_gui.strokes.pens import Pairing
from sigverify_gui.strokes.trace import Trace, trace

TEMPLATE_VERSION = 1  # goes up when a sketch or a template changes and `ENGINE_VERSION` does not
MOST_COMPARED = 10  # of a writer's references; this bounds the time and the memory that one writer can take
RESTORED_BYTES = 128 << 20  # about fifteen writers
Kept = TypeVar("Kept")
_NARROWER: dict[Any, Any] = {np.float64: np.float32, np.float32: np.float16}
_WIDER = {narrow: wide for wide, narrow in _NARROWER.items()}


@dataclass(frozen=True)
class Probe:
    """All that is compared of a questioned signature."""

    line: CentreLine
    trace: Trace

    @classmethod
    def of(cls, ink: Ink) -> "Probe":
        return cls(ink.line, trace(ink))


@dataclass(frozen=True)
class _Learnt(Record):
    rings: retinas.RetinaModel
    usual: tuple[Floats, Floats]
    traces: tuple[Trace, ...]
    turns_deg: Floats
    baseline: Floats
    pairs: Floats


@dataclass(frozen=True)
class Template(Record):
    sketches: Floats  # (references, values), for the first stage
    learnt: _Learnt  # narrowed

    def __len__(self) -> int:
        return len(self.sketches)


def _cast(value: Kept, kinds: dict[Any, Any]) -> Kept:
    """Return records, tuples and arrays with each array of one of some types changed to another."""
    cast: Any = value
    if isinstance(value, np.ndarray):
        cast = value.astype(kinds.get(value.dtype.type, value.dtype))
    elif isinstance(value, tuple):
        cast = tuple(_cast(one, kinds) for one in value)
    elif is_dataclass(value) and not isinstance(value, type):
        cast = replace(value, **{one.name: _cast(getattr(value, one.name), kinds) for one in fields(value) if one.init})
    return cast  # type: ignore[no-any-return]


def covering(sketches: Floats, count: int) -> Indices:
    """Choose some sketches greedily, so that each of the others has a near one among them. A second style gets one."""
    alike, nearest, chosen = sketches @ sketches.T, np.zeros(len(sketches)), list[int]()
    for _ in range(min(count, len(sketches))):
        gains = np.maximum(alike, nearest).sum(1)
        gains[chosen] = -np.inf
        chosen.append(int(gains.argmax()))
        nearest = np.maximum(nearest, alike[chosen[-1]])
    return np.array(chosen)


@serial_blas
def make_template(
    references: Sequence[Ink], settings: Settings, progress: Progress = silent, most: int = MOST_COMPARED
) -> tuple[Template, frozenset[str]]:
    """Enrol a writer from up to `most` references. Also return the digests of those that do not fit the others."""
    distinct = [ink for _, ink in sorted({ink.digest: ink for ink in references}.items())]
    if len(distinct) > most:
        chosen = covering(np.array([sketch(trace(ink).samples, 0) for ink in distinct]), most)
        distinct = [distinct[index] for index in chosen]
    model = enrol(distinct, settings, progress)
    return template_of(model), model.odd


def template_of(model: WriterModel) -> Template:
    described = model.strokes.references
    traces = tuple(reference.trace for reference in described)
    turns = np.array([reference.turn_deg for reference in described])
    learnt = _Learnt(model.retinas, model.retinas.usual, traces, turns, model.strokes.baseline, model.strokes.pairs)
    sketches = np.array([sketch(one.samples, turn) for one, turn in zip(traces, turns, strict=True)])
    return Template(sketches, _cast(learnt, _NARROWER))


class _Restored(NamedTuple):
    template: Template  # held, so that no other can take its id
    learnt: _Learnt
    model: strokes.StrokeModel


# Describing the strokes again takes longer than comparing them, and a batch meets the same writers many times.
_recent = LruCache[int, _Restored](lambda restored: 2 * restored.model.stack.shape.nbytes, RESTORED_BYTES, 0)


def _restored(template: Template) -> _Restored:
    if found := _recent.get(id(template)):
        return found
    learnt = _cast(template.learnt, _WIDER)
    model = strokes.restored(learnt.traces, learnt.turns_deg.tolist(), learnt.baseline, learnt.pairs)
    return _recent.put(id(template), _Restored(template, learnt, model))


@serial_blas
def compare(template: Template, probes: Sequence[Probe]) -> Floats:
    """Return the full matchers' (probes, 2) scores: the likeness of the strokes' shape, and of the retinas."""
    _, learnt, model = _restored(template)

    def scores(probe: Probe) -> tuple[float, Floats]:
        # Among many writers, a warp would mostly help the wrong one to fit.
        rings, points, _ = run_matchers(probe.line, learnt.rings, Pairing(probe.trace, model), may_warp=False)
        assert points
        return -points.costs.mean(0)[strokes.SHAPE], retina_likeness(rings.distances, learnt.usual[0])

    return np.array([scores(probe) for probe in probes])


@serial_blas
def compare_retinas(template: Template, probes: Sequence[Probe]) -> Floats:
    """Return each retina's Z_P, as (probes, retinas)."""
    learnt = _cast(template.learnt, _WIDER)
    return z_p(np.array([retinas.measure(probe.line, learnt.rings).distances for probe in probes]), *learnt.usual)
