"""The stroke matcher's cost of every signature against every other, in bounded memory."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Floats, Record
from sigverify_gui.base.parallel import Progress, in_parallel, silent
from sigverify_gui.strokes import blend, matching
from sigverify_gui.strokes.describe import Description, describe
from sigverify_gui.strokes.matcher import INK_GAIN, LEAST_BEND, RESIDUAL_FLOOR
from sigverify_gui.strokes.trace import Trace

BLOCK = 16  # signatures that one thread holds described at every sample, at about 1 MB each
MOST_IN_FULL = 200  # beyond this every second point is scored, and beyond twice this every third
STAGE = "Comparing every pair"


@dataclass(frozen=True)
class PairCosts(Record):
    """Symmetric (n, n) tables with a diagonal of zero. A lower cost is more alike."""

    shape: Floats  # the log of the squared difference between matched points, which count for more at bends
    ink: Floats  # the same for the ink pattern, which is ranked within each signature

    @property
    def combined(self) -> Floats:
        return (self.shape + self.ink) / 2


def pair_costs(traces: Sequence[Trace], turns_deg: Sequence[float], progress: Progress = silent) -> PairCosts:
    """Match each signature's points in every other, and average the two directions."""
    count = len(traces)
    stride = 1 + (count - 1) // MOST_IN_FULL

    def probe(index: int) -> Description:
        return describe(traces[index], turns_deg[index], traces[index].scored[::stride])

    probes = list(in_parallel(probe, range(count), "Describing the strokes", progress))

    def against_block(start: int) -> Floats:
        block = slice(start, start + BLOCK)
        return _against(probes, traces[block], turns_deg[block])

    blocks = list(in_parallel(against_block, range(0, count, BLOCK), STAGE, progress))
    shape, ink = ((costs + costs.T) / 2 for costs in np.concatenate(blocks, axis=2))
    np.fill_diagonal(shape, 0)
    np.fill_diagonal(ink, 0)
    return PairCosts(shape, ink)


def _against(probes: Sequence[Description], traces: Sequence[Trace], turns_deg: Sequence[float]) -> Floats:
    """Return the (2, probes, traces) costs of shape and of ink."""
    targets = [describe(trace, turn, slice(None)) for trace, turn in zip(traces, turns_deg, strict=True)]
    outlines = _stacked(
        [target.outline.points[trace.scored] for target, trace in zip(targets, traces, strict=True)],
        [target.outline.as_rows[trace.scored] for target, trace in zip(targets, traces, strict=True)],
    )
    details = _stacked([target.outline.points for target in targets], [target.fine for target in targets])
    shapes = np.concatenate([target.shape for target in targets])
    inks = np.concatenate([target.ink for target in targets])
    costs, every = np.empty((2, len(probes), len(targets))), np.arange(len(targets))
    for row, probe in enumerate(probes):
        matches = matching.match(probe.outline.points, probe.outline.coarse, probe.fine, outlines, details, every)
        _, shape_squares = blend.gather_gaps(shapes, matches, probe.shape)
        _, ink_squares = blend.gather_gaps(inks, matches, probe.ink)
        costs[0, row] = np.average(np.log(shape_squares + RESIDUAL_FLOOR), axis=0, weights=probe.bend + LEAST_BEND)
        costs[1, row] = 2 * np.log1p(INK_GAIN * ink_squares).mean(0)
    return costs


def _stacked(points: Sequence[Floats], values: Sequence[Floats]) -> matching.Stacked:
    return np.cumsum([0, *map(len, points)]), np.concatenate(points), np.concatenate(values)
