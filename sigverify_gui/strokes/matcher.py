"""Enrolling a writer's strokes, and measuring a questioned signature against them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Record
from sigverify_gui.base.work import Progress, in_parallel, silent
from sigverify_gui.strokes import blend, matching
from sigverify_gui.strokes.describe import Description, Outline, describe, outline
from sigverify_gui.strokes.trace import Trace

BLEND_RIDGE, RESIDUAL_FLOOR = 0.3, 0.01
MOST_BLENDED = 24  # of the references: the nearest to the signature
GUIDES, TURN_ROUNDS, SAME_TURN_DEG = 7, 3, 20.0
SHAPE_ALONE, SHAPE_WITH_INK, INK = range(3)
"""The columns of a cost. The last two share one blend, and the first has its own."""


@dataclass(frozen=True)
class Reference(Record):
    trace: Trace
    outline: Outline  # at the scored points
    description: Description  # at every sample


@dataclass(frozen=True)
class StrokeModel(Record):
    references: tuple[Reference, ...]
    baseline: Floats  # (3,), the mean cost of a reference against the others; NaN for a lone one
    pairs: Floats  # (references, references), the shape cost of one against one other; symmetric


@dataclass(frozen=True)
class StrokeMeasurement(Record):
    """One row for each scored point."""

    points: Floats  # in the ink's working pixels
    costs: Floats  # (points, 3), the log of the squared residual
    matches: Floats  # (points, references, 2), in each reference's working pixels
    pairs: Floats  # (references,), the shape cost against each alone


def _fit(questioned: Outline, reference: Outline) -> tuple[Floats, Floats, Floats, float]:
    return matching.fit_affine(questioned.points, reference.points, reference.costs(questioned))


def find_turn(trace: Trace, guides: Sequence[Outline], rough_deg: float) -> float:
    """Return the turn that best fits a signature to some references, given a rough one that may be wrong."""

    def tried(turn_deg: float) -> tuple[float, float]:
        """Return the cost of a turn, and the turn as the affine fits would correct it."""
        seen = outline(trace, turn_deg, trace.scored[::2])
        fits = [_fit(seen, guide) for guide in guides]
        (a, b), (c, d), _ = np.sort([fit[0] for fit in fits], axis=0)[[len(fits) // 2, ~(len(fits) // 2)]].mean(0)
        return sum(fit[3] for fit in fits), turn_deg + float(np.degrees(np.arctan2(b - c, 2 + a + d)))

    # A ring model's usual mistake is half a turn, and any other is caught by trying the scan as it lies.
    starts = [0.0, *(turn for turn in (rough_deg, rough_deg + 180) if abs((turn + 180) % 360 - 180) > SAME_TURN_DEG)]
    _, turn = min(map(tried, starts))
    for _ in range(TURN_ROUNDS - 1):
        _, turn = tried(turn)
    return turn


def _compare(questioned: Description, references: Sequence[Reference]) -> tuple[Floats, Indices, Floats]:
    """Return each point's costs, its match in each reference, and the mean shape cost against each alone."""
    points = questioned.outline.points
    near = matching.closeness(points)
    matches = np.empty((len(points), len(references)), np.int64)
    shape = np.empty((*matches.shape, questioned.shape.shape[1]), np.float32)
    ink = np.empty((*matches.shape, questioned.ink.shape[1]), np.float32)
    for index, reference in enumerate(references):
        known = reference.description
        places = matching.warped(points, near, *_fit(questioned.outline, reference.outline)[:3])
        found = matches[:, index] = matching.best_nearby(places, questioned.fine, known.outline.points, known.fine)
        blend.gather_gaps(shape, index, known.shape, found, questioned.shape)
        blend.gather_gaps(ink, index, known.ink, found, questioned.ink)
    pairs = np.log(np.einsum("prv,prv->pr", shape, shape) + RESIDUAL_FLOOR).mean(0, dtype=float)
    if len(references) > MOST_BLENDED:
        nearest = np.sort(np.argsort(pairs, kind="stable")[:MOST_BLENDED])
        shape, ink = np.take(shape, nearest, axis=1), np.take(ink, nearest, axis=1)
    shapes, inks = blend.grams(shape), blend.grams(ink)
    alone, together = blend.blend_weights(shapes, BLEND_RIDGE), blend.blend_weights(shapes + inks, BLEND_RIDGE)
    left = [blend.residuals(*pair) for pair in ((shapes, alone), (shapes, together), (inks, together))]
    return np.log(np.column_stack(left).astype(float) + RESIDUAL_FLOOR), matches, pairs


def _at(description: Description, rows: Indices) -> Description:
    rough = Outline(description.outline.points[rows], description.outline.coarse[rows])
    return Description(rough, description.fine[rows], description.shape[rows], description.ink[rows])


def enrol(traces: Sequence[Trace], rough_turns_deg: Sequence[float], progress: Progress = silent) -> StrokeModel:
    """Align and describe the references, and measure how well each is rebuilt from the others."""
    pairs = list(zip(traces, rough_turns_deg, strict=True))
    guides = [outline(trace, turn, trace.scored) for trace, turn in pairs[: GUIDES + 1]]

    def prepare(index: int) -> Reference:
        trace, turn = pairs[index]
        others = (guides[:index] + guides[index + 1 :])[:GUIDES]
        description = describe(trace, find_turn(trace, others, turn) if others else turn, slice(None))
        return Reference(trace, _at(description, trace.scored).outline, description)

    references = tuple(in_parallel(prepare, range(len(pairs)), "Describing the strokes", progress))

    if len(references) == 1:
        return StrokeModel(references, np.full(3, np.nan), np.zeros((1, 1)))

    def left_out(index: int) -> tuple[Floats, Floats]:
        probe = _at(references[index].description, references[index].trace.scored)
        costs, _, against = _compare(probe, references[:index] + references[index + 1 :])
        return costs.mean(0), np.insert(against, index, 0)

    costs, against = zip(
        *in_parallel(left_out, range(len(references)), "Comparing the references", progress), strict=True
    )
    return StrokeModel(references, np.mean(costs, axis=0), (np.array(against) + np.transpose(against)) / 2)


def measure(trace: Trace, rough_turn_deg: float, model: StrokeModel) -> StrokeMeasurement:
    """Turn a signature to fit the references, and rebuild each of its scored points from them."""
    turn = find_turn(trace, [reference.outline for reference in model.references[:GUIDES]], rough_turn_deg)
    costs, matches, pairs = _compare(describe(trace, turn, trace.scored), model.references)
    places = [reference.trace.in_ink(found) for reference, found in zip(model.references, matches.T, strict=True)]
    return StrokeMeasurement(trace.in_ink(trace.scored), costs, np.stack(places, axis=1).astype(np.float32), pairs)
