"""Noticing a second signature beside the questioned one. At the standard size, two have no more line than one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sigverify_gui.base.arrays import Mask, Record
from sigverify_gui.engine.aligned import Tracer
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.imaging.quality import clear_band
from sigverify_gui.imaging.tracing.line import CentreLine
from sigverify_gui.strokes import matcher as strokes
from sigverify_gui.strokes.trace import trace

PART_SHARES = 0.15, 1.0  # of the line, on the lesser side of a band
LEAST_BAND, EXTRA_BAND, EXTRA_ELONGATION = 0.02, 0.04, 0.2


@dataclass(frozen=True)
class Layout(Record):
    """The range of the references' layouts. Only a signature outside it is worth the time to compare in parts."""

    widest_band: float
    elongations: tuple[float, float]

    @classmethod
    def of(cls, lines: Sequence[CentreLine]) -> "Layout":
        elongations = list(map(_elongation, lines))
        return cls(max(clear_band(line, PART_SHARES)[0] for line in lines), (min(elongations), max(elongations)))

    def admits(self, line: CentreLine, band: float) -> bool:
        (low, high), usual = self.elongations, band < self.widest_band + EXTRA_BAND
        return usual and low - EXTRA_ELONGATION < _elongation(line) < high + EXTRA_ELONGATION


def _elongation(line: CentreLine) -> float:
    """Return the log of the line's spread along its length over that across it."""
    across, along = np.linalg.eigvalsh(np.cov(line.sampled(8.0).points.T))
    return float(np.log((along + 1) / (across + 1)) / 2)


def _part(ink: Ink, chosen: Mask) -> Ink:
    lengths = np.diff(ink.line.starts)
    points = np.repeat(chosen, lengths)
    line = CentreLine(ink.line.points[points], np.cumsum([0, *lengths[chosen]]))
    return replace(ink, line=line, mended=ink.mended[points])


def fits_in_part(ink: Ink, traced: Tracer, layout: Layout, model: strokes.StrokeModel, turn_deg: float) -> bool:
    """Say whether one side of a clear band fits the references better than the whole does."""
    band, side = clear_band(ink.line, PART_SHARES)
    if band < LEAST_BAND or side.all() or not side.any() or layout.admits(ink.line, band):
        return False
    cost = partial(strokes.outline_cost, guides=model.guides, rough_deg=turn_deg)
    return min(cost(trace(_part(ink, one))) for one in (side, ~side)) < cost(traced())
