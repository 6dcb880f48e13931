"""Comparing like with like where the pens differ: the finer side is redrawn in the broader side's pen."""

import math
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from sigverify_gui.base.parallel import Progress, silent
from sigverify_gui.imaging.broadening import broadened
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.strokes.matcher import StrokeModel, enrol
from sigverify_gui.strokes.trace import Trace, trace

# Limits on the log of the questioned pen's width over the references'. The second is the wider, since a light copy
# seems finer than it was written, and gains nothing from being redrawn.
BROADER = 0.3
FINER = -0.8
STEP = 1.5  # between the widths at which the references are redrawn, so that a batch needs few

Side = Literal["references", "questioned"]


class Pairing(NamedTuple):
    """What the stroke matcher compares."""

    trace: Trace
    model: StrokeModel
    broadened: Side | None = None


class StrokeModels:
    """A writer's strokes as written and, once a signature needs them, in broader pens. Any thread may use it."""

    def __init__(self, inks: Sequence[Ink], turns_deg: Sequence[float], progress: Progress = silent) -> None:
        self._inks = inks
        self._turns_deg = turns_deg
        self._pen_px = float(np.exp(np.log([ink.pen_px for ink in inks]).mean()))
        self._broader: dict[int, StrokeModel] = {}
        self.as_written = enrol([trace(ink) for ink in inks], turns_deg, progress)
        self.complexity = float(np.median([reference.trace.complexity for reference in self.as_written.references]))

    def paired_with(self, ink: Ink, traced: Callable[[], Trace]) -> Pairing:
        """Return a questioned signature and the references in like pens. `traced` gives its trace as written."""
        gap = math.log(ink.pen_px / self._pen_px)
        if gap < FINER:
            return Pairing(trace(broadened(ink, self._pen_px)), self.as_written, "questioned")
        if gap > BROADER:
            return Pairing(traced(), self._in_broader_pen(round(gap / math.log(STEP))), "references")
        return Pairing(traced(), self.as_written)

    def _in_broader_pen(self, steps: int) -> StrokeModel:
        if steps not in self._broader:
            traces = [trace(broadened(ink, self._pen_px * STEP**steps)) for ink in self._inks]
            self._broader[steps] = enrol(traces, self._turns_deg)
        return self._broader[steps]
