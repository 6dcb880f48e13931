"""Boolean combination of thresholded classifiers: Haker et al. (2005), and Khreich et al. (2010).

Both keep the corners of an ROC convex hull, and improve them with one classifier at a time. Each corner is a yes-or-no
rule, so a trial's score is the share of the corners that accept it.
"""

from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Mask
from sigverify_gui.fusion.hull import upper_hull
from sigverify_gui.fusion.training import Training, Transform
from sigverify_gui.fusion.vote import aucs

THRESHOLDS = 24
MOST_PASSES = 3
LEAST_GAIN = 1e-3
# A truth table gives the answer for (rule, classifier) = (no, no), (no, yes), (yes, no) and (yes, yes).
_TABLES = np.array([[code >> bit & 1 for bit in range(4)] for code in range(16)], bool)


@dataclass(frozen=True)
class _Step:
    """For each new corner: the earlier corner, the threshold on one classifier, and how the two are joined."""

    column: int
    earlier: Indices
    thresholds: Floats
    tables: Mask

    def __call__(self, accepted: Mask, scores: Floats) -> Mask:
        cell = 2 * accepted[self.earlier].view(np.uint8) + (scores[:, self.column] >= self.thresholds[:, None])
        return np.take_along_axis(self.tables, cell, axis=1)


def _cells(rules: Mask, passed: Mask, independent: bool) -> Floats:
    """Return (rules, thresholds, 4): the share of one class that falls in each cell of a truth table."""
    first = rules.mean(1)[:, None]
    second = passed.mean(1)
    both = first * second if independent else rules.astype(np.float32) @ passed.T.astype(np.float32) / rules.shape[1]
    return np.stack([1 - first - second + both, second - both, first - both, both], axis=-1)


def _improve(accepted: Mask, scores: Floats, genuine: Mask, column: int, haker: bool) -> tuple[_Step, float]:
    """Return the step to the hull of all combinations with one more classifier, and the area under that hull."""
    thresholds = np.quantile(scores[:, column], np.linspace(0, 1, THRESHOLDS))
    passed = scores[:, column] >= thresholds[:, None]
    true, false = (_cells(accepted[:, side], passed[:, side], haker) for side in (genuine, ~genuine))
    tables = np.broadcast_to(_TABLES, (*true.shape[:2], *_TABLES.shape))
    if haker:  # accept in each cell that is likelier for a genuine signature; never, always and the rule alone stay
        tables = np.concatenate([(true >= false)[:, :, None], tables[:, :, [0, 10, 12, 15]]], axis=2)
    x, y = ((tables * rates[:, :, None]).sum(-1).ravel().round(6) for rates in (false, true))
    corners = upper_hull(x, y)
    earlier, threshold, table = np.unravel_index(corners, tables.shape[:3])
    area = float(np.trapezoid(y[corners], x[corners]))
    return _Step(column, earlier, thresholds[threshold], tables[earlier, threshold, table]), area


def _fit(training: Training, haker: bool) -> Transform:
    fill = training.filler()
    scores = fill(training.scores)
    steps = []
    area = 0.0
    accepted: Mask = np.ones((1, len(scores)), bool)
    for _ in range(1 if haker else MOST_PASSES):  # independence does not hold for a classifier that is used twice
        before = area
        for column in np.argsort(-aucs(scores, training.genuine), kind="stable"):
            step, area = _improve(accepted, scores, training.genuine, column, haker)
            steps.append(step)
            accepted = step(accepted, scores)
        if area - before < LEAST_GAIN:
            break

    def share_accepting(new: Floats) -> Floats:
        corners: Mask = np.ones((1, len(new)), bool)
        filled = fill(new)
        for step in steps:
            corners = step(corners, filled)
        return np.asarray(corners.mean(0))

    return share_accepting


def haker(training: Training) -> Transform:
    """Join classifiers by the maximum-likelihood rule, taking them to be independent."""
    return _fit(training, haker=True)


def iterative_boolean(training: Training) -> Transform:
    """Join classifiers by whichever Boolean function is seen to do best, in several passes."""
    return _fit(training, haker=False)
