"""Running the two matchers at one turn."""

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
"""Gives a signature's trace, which the retina vote seldom needs."""


def tracer(ink: Ink) -> Tracer:
    return cache(partial(trace, ink))


def run_matchers(
    line: CentreLine,
    ring_model: retinas.RetinaModel,
    paired: Callable[[], Pairing],
    with_strokes: bool = True,
    may_warp: bool = True,
) -> tuple[retinas.RetinaMeasurement, strokes.StrokeMeasurement | None]:
    """The ring lays a few signatures in a hundred on their heads, so a large turn must have the strokes' consent.

    The retinas' result is the same with and without the strokes' costs.
    """
    turn = retinas.align(line, ring_model.aligner, ring_model.settings)[0]
    points = strokes.measure(paired().trace, turn, paired().model, may_warp) if with_strokes else None
    if abs(turn) > LARGE_ROTATION_DEG:
        second = points.turn_deg if points else strokes.find_turn(paired().trace, turn, paired().model)
        turn = half_turns(second) if strokes.apart_deg(second, turn) > strokes.SAME_TURN_DEG else turn
    return retinas.measure(line, ring_model, turn), points
