"""The order in which signatures are joined, the likest first."""

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices


def joins(costs: Floats) -> Indices:
    """Return the (n - 1, 2) nodes that average linkage joins. Node n + i is what the i-th join makes.

    Each signature's mean cost is first taken from all of its pairs. A careless signature is far from every other, and
    would otherwise be joined last, and not to the rest of its own hand.
    """
    usual = costs.sum(1) / max(len(costs) - 1, 1)
    return _average_linkage(costs - usual[:, None] - usual)


def likest_together(costs: Floats) -> Indices:
    """Return an order of the rows that puts like ones side by side."""
    nodes = [[index] for index in range(len(costs))]
    for left, right in _average_linkage(costs).tolist():
        nodes.append(nodes[left] + nodes[right])
    return np.array(nodes[-1])


def _average_linkage(costs: Floats) -> Indices:
    from scipy.cluster.hierarchy import linkage  # slow to import

    if len(costs) < 2:
        return np.empty((0, 2), int)
    pairs = costs[np.triu_indices(len(costs), 1)]
    return np.asarray(linkage(pairs - pairs.min(), "average")[:, :2], int)
