"""Running the retina and stroke matchers, which must agree on the signature's rotation."""

from collections.abc import Callable
from functools import cache, partial

from sigverify_gui.imaging.ink import Ink
from sigverify_gui.imaging.tracing.line import CentreLine
from sigverify_gui.retinas import matcher as retinas
from sigverify_gui.retinas.rotation import half_turns
from sigverify_gui.strokes import matcher as strokes
from sigverify_gui.strokes.pens import Pairing
from sigverify_gui.strokes.trace import Trace, trace

LARGE_ROTATION_DEG = 30.0  # Panton (2011), section 5.4.5
Tracer = Callable[[], Trace]
"""Computes a signature's trace on first call. It is lazy because the retina vote seldom needs one."""


def tracer(ink: Ink) -> Tracer:
    return cache(partial(trace, ink))


def run_matchers(
    line: CentreLine,
    ring_model: retinas.RetinaModel,
    paired: Callable[[], Pairing],
    with_strokes: bool = True,
    may_warp: bool = True,
) -> tuple[retinas.RetinaMeasurement, strokes.StrokeMeasurement | None]:
    """Return the retina measurement and, if `with_strokes`, the stroke measurement.

    The ring model turns a few signatures in a hundred upside down, so a turn of over 30° is checked against the stroke
    matcher. That check runs even without `with_strokes`, so the retinas' result is the same either way.
    """
    turn = retinas.align(line, ring_model.aligner, ring_model.settings)[0]
    is_doubtful = abs(turn) > LARGE_ROTATION_DEG
    points = None
    if with_strokes or is_doubtful:
        traced, model, _ = paired()
        turns = strokes.likely_turns(traced, model.guide_outlines, turn)
        points = strokes.measure(traced, turns, model, may_warp) if with_strokes else None
        if is_doubtful and strokes.apart_deg(strokes.most_upright(turns), turn) > strokes.SAME_TURN_DEG:
            turn = half_turns(strokes.most_upright(turns))
    return retinas.measure(line, ring_model, turn), points
