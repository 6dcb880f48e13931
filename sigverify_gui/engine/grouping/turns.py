"""Turning each signature to lie like those that resemble it, where there are no references to turn it to."""

from collections.abc import Sequence

import numpy as np

from sigverify_gui.base.arrays import Floats
from sigverify_gui.base.deterministic_matmul import product
from sigverify_gui.base.parallel import Progress, in_parallel, silent
from sigverify_gui.engine.global_descriptor import TURN_STEP_DEG, at_every_turn
from sigverify_gui.strokes.describe import Outline, outline, stacked_outlines
from sigverify_gui.strokes.matcher import apart_deg, likely_turns
from sigverify_gui.strokes.trace import Trace
from sigverify_gui.strokes.warp import Warp

GUIDES = 4
LEAST_LIKENESS = 0.9  # of two layouts, for one to guide the other's turn. Two names usually give 0.85
STAGE = "Aligning the signatures"


def compare_layouts(traces: Sequence[Trace], progress: Progress = silent) -> tuple[Floats, Floats]:
    """Return two (n, n) tables: how alike two layouts are, from 0 to 1, and the row's turn that fits the column."""
    turned = list(in_parallel(lambda trace: at_every_turn(trace.samples), traces, STAGE, progress))
    as_scanned = np.ascontiguousarray(np.array([sketches[0] for sketches in turned]).T)
    likeness, turns_deg = np.empty((2, len(traces), len(traces)))
    for row, sketches in enumerate(turned):
        fits = product(sketches, as_scanned)
        likeness[row] = fits.max(0)
        turns_deg[row] = TURN_STEP_DEG * fits.argmax(0)
    return (likeness + likeness.T) / 2, turns_deg


def align(traces: Sequence[Trace], likeness: Floats, rough_deg: Floats, progress: Progress = silent) -> list[float]:
    """Return each signature's turn.

    They are placed in the order of Prim's spanning tree, from the most typical. Each is fitted to the few placed ones
    that are most like it, so several names can share a set. One that resembles none of them stays as it was scanned.
    """
    count = len(traces)
    turns_deg, placed = [0.0] * count, dict[int, Outline]()
    pull = likeness.mean(1) - 1  # below any likeness, so it chooses only the first
    for done in range(count):
        progress(STAGE, done, count)
        index = int(pull.argmax())
        nearest = sorted(placed, key=lambda other: -likeness[index, other])[:GUIDES]
        guides = [other for other in nearest if likeness[index, other] >= LEAST_LIKENESS]
        if guides:
            rough = rough_deg[index, guides[0]] + turns_deg[guides[0]]
            turns = likely_turns(traces[index], stacked_outlines([placed[other] for other in guides]), rough)
            turns_deg[index] = min(turns, key=lambda turn: apart_deg(turn, turns_deg[guides[0]]))  # most lie alike
        placed[index] = outline(traces[index], Warp.turning(turns_deg[index]), traces[index].scored)
        pull = np.maximum(pull, likeness[index])
        pull[list(placed)] = -np.inf
    return turns_deg
