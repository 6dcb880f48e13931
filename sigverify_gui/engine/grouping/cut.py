"""Deciding which branches of the tree stay apart.

Two sets stay apart when they differ from each other by more than each differs within itself. The shape must show that
alone, and with the ink pattern. So the ink can prevent a split but cannot cause one, and a change of pen, which alters
the pattern, does not pass for a change of hand.
"""

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices
from sigverify_gui.engine.grouping.pairs import PairCosts

# docs/manual/grouping.md says which writers these were chosen on.
LEAST_GAP = 0.15
CHANCE_GAP = 0.6  # more is needed between small sets: this, times the mean of one over each size
CLOSE_SETS, CLOSE_GAIN = -0.8, 0.5  # and more below this shape cost, where a steady hand's variants lie
UNLIKE_PAIR = -0.5  # two lone signatures have no variation to go by, and stay apart above this shape cost
UNLIKE_SETS = -0.3  # any two sets stay apart above this, which is usual between different names


def cut(costs: PairCosts, joins: Indices) -> list[list[int]]:
    """Return the members of each group.

    At each join the groups of both branches are pooled, and merged while any two are too alike to stay apart.
    """
    sums = np.array([costs.shape, costs.combined])  # between the groups that each row and column leads
    members = {index: [index] for index in range(len(costs.shape))}
    leaders = [[index] for index in members]
    for left, right in joins.tolist():
        pooled = sorted(leaders[left] + leaders[right])
        while len(pooled) > 1:
            margins = _margins(sums[:, pooled][:, :, pooled], np.array([len(members[index]) for index in pooled]))
            if margins.min() >= 0:
                break
            kept, merged = sorted(pooled[place] for place in divmod(int(margins.argmin()), len(pooled)))
            sums[:, kept] += sums[:, merged]
            sums[:, :, kept] += sums[:, :, merged]
            members[kept] += members.pop(merged)
            pooled.remove(merged)
        leaders.append(pooled)
    return [sorted(group) for group in members.values()]


def _margins(sums: Floats, sizes: Indices) -> Floats:
    """Return by how much each two groups pass the test for staying apart, from (2, groups, groups) sums of costs."""
    between = sums / np.outer(sizes, sizes)
    within = sums.diagonal(axis1=1, axis2=2) / np.maximum(sizes * (sizes - 1), 1)  # zero for a lone signature
    varies = (sizes > 1).astype(int)
    varying = varies[:, None] + varies
    gaps = between - (within[:, :, None] + within[:, None]) / np.maximum(varying, 1)
    needed = LEAST_GAP + CHANCE_GAP * (1 / sizes[:, None] + 1 / sizes) / 2
    needed += CLOSE_GAIN * np.maximum(CLOSE_SETS - between[0], 0)
    of_sets = np.maximum(gaps.min(0) - needed, between[0] - UNLIKE_SETS)
    margins = np.where(varying > 0, of_sets, between[0] - UNLIKE_PAIR)
    np.fill_diagonal(margins, np.inf)
    return np.asarray(margins)
