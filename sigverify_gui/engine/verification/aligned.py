"""Running the retina and stroke matchers, which must agree on the signature's rotation."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from sigverify_gui.imaging.ink import Ink
from sigverify_gui.imaging.tracing.line import CentreLine
from sigverify_gui.retinas import matcher as retinas
from sigverify_gui.retinas.rotation import half_turns
from sigverify_gui.strokes import matcher as strokes
from sigverify_gui.strokes.parts import fit_parts
from sigverify_gui.strokes.pens import Pairing
from sigverify_gui.strokes.trace import Trace, trace

LARGE_ROTATION_DEG = 30.0  # Panton (2011), section 5.4.5
Tracer = Callable[[], Trace]
"""Computes a signature's trace on first call. It is lazy because a signature may be redrawn in another pen instead."""


class Aligned(NamedTuple):
    """What the two matchers found."""

    rings: retinas.RetinaMeasurement
    points: strokes.StrokeMeasurement | None
    part_gains: tuple[float, float]  # those of a `PartFit`, which grade the exhibit under either method


def tracer(ink: Ink, with_pattern: bool = True) -> Tracer:
    return cache(partial(trace, ink, with_pattern))


def run_matchers(
    line: CentreLine,
    ring_model: retinas.RetinaModel,
    pairing: Pairing,
    with_strokes: bool = True,
    may_warp: bool = True,
) -> Aligned:
    """Measure the retinas and, if `with_strokes`, the strokes. Unless it `may_warp`, no missing part is looked for.

    The ring model turns a few signatures in a hundred upside down, so a turn of over 30° is checked against the stroke
    matcher. That check runs even without `with_strokes`, so the retinas' result is the same either way.
    """
    traced, model, _ = pairing
    turn = retinas.align(line, ring_model.aligner, ring_model.settings)[0]
    turns = strokes.likely_turns(traced, model.guide_outlines, turn)
    part = fit_parts(traced, [turns[0], 0], model.parts) if may_warp else None
    points = strokes.measure(traced, turns, model, part) if with_strokes else None
    upright = strokes.most_upright(turns)
    if abs(turn) > LARGE_ROTATION_DEG and strokes.apart_deg(upright, turn) > strokes.SAME_TURN_DEG:
        turn = half_turns(upright)
    gains = (part.gain, part.references_gain) if part else (0.0, 0.0)
    return Aligned(retinas.measure(line, ring_model, turn), points, gains)
