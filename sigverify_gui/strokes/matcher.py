"""Enrolling a writer's strokes, and measuring a questioned signature against them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Record
from sigverify_gui.base.cached import cached_property
from sigverify_gui.base.parallel import Progress, in_parallel, silent
from sigverify_gui.strokes import blend, matching
from sigverify_gui.strokes.describe import Description, Outline, describe, outline, stacked_outlines
from sigverify_gui.strokes.fitting import correction, costs_of, fitted
from sigverify_gui.strokes.parts import PartFit, Parts, parts_of
from sigverify_gui.strokes.proportions import spread_of, undoing
from sigverify_gui.strokes.trace import Trace
from sigverify_gui.strokes.warp import Warp

BLEND_RIDGE = 0.3
RESIDUAL_FLOOR = 0.01
INK_GAIN = 10.0  # it gives the two costs about the same spread
# These bound the weights, so that no one point counts for nothing or for everything.
LEAST_BEND = 0.05
CLOSE_SHAPE = 0.05
MOST_BLENDED = 24  # of the references: the nearest to the signature
GUIDES = 7  # how many references' outlines are used to find a turn
TYPICAL = 2  # how many are used to find a missing part
TURN_ROUNDS = 3
SETTLED_DEG = 2.0  # after a smaller correction the next would be negligible
SAME_TURN_DEG = 20.0
CLOSE_FIT = 1.1  # a turn within this factor of the best cost is tried too: a poor imitation fits as badly either way up
SHAPE, INK = range(2)
"""The columns of a cost: the logs of the shape's squared residual, and of the ink pattern's under the same blend."""


@dataclass(frozen=True)
class Reference(Record):
    """One reference's trace, and its outline once aligned."""

    trace: Trace
    outline: Outline  # at the scored points

    @property
    def turn_deg(self) -> float:
        """The turn at which it was described."""
        before = self.trace.samples.points[self.trace.scored]
        return float(np.angle(np.vdot(before @ (1, 1j), self.outline.points @ (1, 1j)), deg=True))


@dataclass(frozen=True)
class Stack(Record):
    """The references' descriptions end to end, so that one kernel can go through them all."""

    outlines: matching.Stacked  # at the scored points
    details: matching.Stacked  # at every sample, like the rest
    shape: Floats
    ink: Floats
    in_ink: Floats  # each sample in its reference's working pixels


@dataclass(frozen=True)
class StrokeModel(Record):
    """What `enrol` learns of one writer's strokes."""

    references: tuple[Reference, ...]
    stack: Stack
    baseline: Floats  # (2,), the mean cost of a reference against the others; NaN for a lone one
    pairs: Floats  # (references, references), the shape cost of one against one other; symmetric

    @property
    def guides(self) -> list[Outline]:
        return [reference.outline for reference in self.references[:GUIDES]]

    @cached_property
    def usual_nearest(self) -> float:
        """The mean shape cost of a reference against the one that is most like it."""
        return float(np.where(np.eye(len(self.pairs)), np.inf, self.pairs).min(1).mean())

    @cached_property
    def guide_outlines(self) -> matching.Stacked:
        return stacked_outlines(self.guides)

    @cached_property
    def spread(self) -> Floats:
        """The guides' mean (2, 2) covariance, in radii."""
        return np.asarray(np.mean([spread_of(guide.points) for guide in self.guides], axis=0))

    @cached_property
    def parts(self) -> Parts:
        typical = [self.references[index] for index in np.argsort(self.pairs.mean(0), kind="stable")[:TYPICAL]]
        return parts_of([Warp.turning(reference.turn_deg).of(reference.trace) for reference in typical])


@dataclass(frozen=True)
class StrokeMeasurement(Record):
    """One signature's strokes against one writer's. The first three arrays have a row for each scored point."""

    points: Floats  # in the ink's working pixels
    costs: Floats  # (points, 2)
    matches: Floats  # (points, references, 2), in each reference's working pixels
    pairs: Floats  # (references,), the shape cost against each alone
    shares: Floats  # (references,), of the blend, over all the points
    turn_deg: float
    warped: bool  # it was compared with the references' proportions, and not its own
    is_part: bool = False  # that warp also placed it as a part of them
    mirror_gain: float = 0.0  # the log of the outline's cost as it is, over its cost in a mirror


def apart_deg(first: float, second: float) -> float:
    """Return the smaller angle between two directions, from 0 to 180 degrees."""
    return abs((first - second + 180) % 360 - 180)


def _try_turn(trace: Trace, outlines: matching.Stacked, turn_deg: float) -> tuple[float, float]:
    """Return the cost of a turn, and the turn as the affine fits would correct it."""
    maps, costs = fitted(trace, Warp.turning(turn_deg), outlines)
    return float(costs.sum()), turn_deg + correction(maps).turn_deg


def _try_starting_turns(trace: Trace, outlines: matching.Stacked, rough_deg: float) -> list[tuple[float, float]]:
    """Return the (cost, corrected turn) of each starting turn, cheapest first.

    The ring model's usual mistake is half a turn, and any other is caught by trying the scan as it lies.
    """
    starts = [rough_deg, rough_deg + 180]
    if all(apart_deg(start, 0) > SAME_TURN_DEG for start in starts):
        starts.append(0.0)
    return sorted(_try_turn(trace, outlines, start) for start in starts)


def likely_turns(trace: Trace, outlines: matching.Stacked, rough_deg: float) -> list[float]:
    """Return the turn that best fits some references' outlines, and any close rival. The rough one may be wrong."""
    (least, best), *others = _try_starting_turns(trace, outlines, rough_deg)
    turns = [best, *(turn for cost, turn in others if cost <= CLOSE_FIT * least)]
    return [_settled(trace, outlines, turn) for turn in turns]


def _settled(trace: Trace, outlines: matching.Stacked, turn_deg: float) -> float:
    for _ in range(TURN_ROUNDS - 1):
        before = turn_deg
        turn_deg = _try_turn(trace, outlines, turn_deg)[1]
        if abs(turn_deg - before) < SETTLED_DEG:
            break
    return turn_deg


def most_upright(turns_deg: Sequence[float]) -> float:
    """Choose among turns that fit about equally well. Most scans are upright."""
    return min(turns_deg, key=lambda degrees: apart_deg(degrees, 0))


def _compare(questioned: Description, stack: Stack, chosen: Indices) -> tuple[Floats, Indices, Floats, Floats]:
    """Match and blend the questioned points against the chosen references.

    Return (points, 2) costs, (points, chosen) matches as rows of the stack, and each chosen reference's shape cost
    alone and its share of the blend.
    """
    rough = questioned.outline
    matches = matching.match(rough.points, rough.coarse, questioned.fine, stack.outlines, stack.details, chosen)
    shape, squares = blend.gather_gaps(stack.shape, matches, questioned.shape)
    ink, _ = blend.gather_gaps(stack.ink, matches, questioned.ink)
    pairs = np.log(squares + RESIDUAL_FLOOR).mean(0)
    shares = np.zeros(len(chosen))
    nearest = np.sort(np.argsort(pairs, kind="stable")[:MOST_BLENDED])
    if len(chosen) > MOST_BLENDED:
        shape = np.take(shape, nearest, axis=1)
        ink = np.take(ink, nearest, axis=1)
    weights = blend.blend_weights(blend.grams(shape), BLEND_RIDGE)
    shares[nearest] = weights.mean(0)
    shape_left = blend.residuals(shape, weights)
    ink_left = blend.residuals(ink, weights)
    # Anyone can copy a straight stroke, and ink can be compared only where the strokes correspond.
    shape_costs = _weighted(np.log(shape_left + RESIDUAL_FLOOR), questioned.bend + LEAST_BEND)
    ink_costs = _weighted(2 * np.log1p(INK_GAIN * ink_left), 1 / (shape_left + CLOSE_SHAPE))
    return np.column_stack([shape_costs, ink_costs]), matches, pairs, shares


def _weighted(costs: Floats, weights: Floats) -> Floats:
    """Scale each cost's distance from the weighted mean by its weight. Their plain mean is then the weighted one."""
    mean = np.average(costs, weights=weights)
    return np.asarray(mean + weights / weights.mean() * (costs - mean))


def _rows_of(description: Description, rows: Indices) -> Description:
    rough = Outline(description.outline.points[rows], description.outline.coarse[rows])
    values = description.fine, description.shape, description.ink, description.bend
    return Description(rough, *(array[rows] for array in values))


def _assembled(
    traces: Sequence[Trace], described: Sequence[Description]
) -> tuple[tuple[Reference, ...], Stack, list[Description]]:
    """Return the references, all their samples together, and each one's description at its scored points."""
    probes = [_rows_of(description, trace.scored) for description, trace in zip(described, traces, strict=True)]
    stack = Stack(
        stacked_outlines([probe.outline for probe in probes]),
        matching.stacked(
            [description.outline.points for description in described], [description.fine for description in described]
        ),
        np.concatenate([description.shape for description in described]),
        np.concatenate([description.ink for description in described]),
        np.concatenate([trace.in_ink(slice(None)) for trace in traces], dtype=np.float32),
    )
    return tuple(Reference(trace, probe.outline) for trace, probe in zip(traces, probes, strict=True)), stack, probes


def restored(traces: Sequence[Trace], turns_deg: Sequence[float], baseline: Floats, pairs: Floats) -> StrokeModel:
    """Rebuild a model from its stored parts. The turns, the baseline and the pairs are what is slow to find."""
    described = [describe(trace, turn, slice(None)) for trace, turn in zip(traces, turns_deg, strict=True)]
    return StrokeModel(*_assembled(traces, described)[:2], baseline, pairs)


def enrol(traces: Sequence[Trace], rough_turns_deg: Sequence[float], progress: Progress = silent) -> StrokeModel:
    """Align and describe the references, and measure how well each is rebuilt from the others."""
    pairs = list(zip(traces, rough_turns_deg, strict=True))
    guides = [outline(trace, Warp.turning(turn), trace.scored) for trace, turn in pairs[: GUIDES + 1]]

    def prepare(index: int) -> Description:
        trace, turn = pairs[index]
        others = (guides[:index] + guides[index + 1 :])[:GUIDES]
        turns = likely_turns(trace, stacked_outlines(others), turn) if others else [turn]
        return describe(trace, most_upright(turns), slice(None))

    described = list(in_parallel(prepare, range(len(pairs)), "Describing the strokes", progress))
    references, stack, probes = _assembled(traces, described)
    if len(references) == 1:
        return StrokeModel(references, stack, np.full(2, np.nan), np.zeros((1, 1)))

    def left_out(index: int) -> tuple[Floats, Floats]:
        costs, _, against, _ = _compare(probes[index], stack, np.delete(np.arange(len(probes)), index))
        return costs.mean(0), np.insert(against, index, 0)

    costs, against = zip(
        *in_parallel(left_out, range(len(references)), "Comparing the references", progress), strict=True
    )
    return StrokeModel(references, stack, np.mean(costs, axis=0), (np.array(against) + np.transpose(against)) / 2)


def _at_turn(trace: Trace, turn_deg: float, model: StrokeModel, warp: Warp | None = None) -> StrokeMeasurement:
    """Compare a signature after turning it. A `warp` includes its own turn, and replaces `turn_deg`."""
    described = describe(warp.of(trace), 0, trace.scored) if warp else describe(trace, turn_deg, trace.scored)
    costs, matches, pairs, shares = _compare(described, model.stack, np.arange(len(model.references)))
    points = trace.in_ink(trace.scored)
    turn_deg = warp.turn_deg if warp else turn_deg
    return StrokeMeasurement(
        points=points,
        costs=costs,
        matches=model.stack.in_ink[matches],
        pairs=pairs,
        shares=shares,
        turn_deg=turn_deg,
        warped=bool(warp),
    )


def _cheapest(measurements: Iterable[StrokeMeasurement]) -> StrokeMeasurement:
    return min(measurements, key=lambda measurement: measurement.costs[:, SHAPE].mean())


def measure(trace: Trace, turns: Sequence[float], model: StrokeModel, part: PartFit | None) -> StrokeMeasurement:
    """Fit a signature to the references as a whole, and rebuild each of its scored points from them.

    `turns` are its `likely_turns`. A rival turn is compared in full only if it is more upright than the best.
    `part` is its fit as a part of the references. Without one it is only turned, and never warped.
    """
    turns = list(dict.fromkeys([turns[0], most_upright(turns)]))
    if part is None:
        return _cheapest(_at_turn(trace, turn, model) for turn in turns)
    if warp := undoing(trace, turns[0], model.spread, model.guide_outlines):
        tried = [_at_turn(trace, 0, model, warp)]
    else:
        tried = [_at_turn(trace, turn, model) for turn in turns]
    if part.warp:
        tried.append(replace(_at_turn(trace, 0, model, part.warp), is_part=True))
    return replace(_cheapest(tried), mirror_gain=_mirror_gain(trace, turns[0], model.guide_outlines))


def _mirror_gain(trace: Trace, turn_deg: float, outlines: matching.Stacked) -> float:
    """A sheet that is scanned from its back is mirrored from left to right, or else from top to bottom."""
    mirrors = (Warp(np.diag([sign, -sign]), np.zeros(2)) for sign in (1.0, -1.0))
    as_it_is, *mirrored = (costs_of(trace, warp, outlines).sum() for warp in (Warp.turning(turn_deg), *mirrors))
    return float(np.log(as_it_is / min(mirrored)))
