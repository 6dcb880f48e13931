"""The convex hull of points in ROC space, which is the maximum attainable ROC curve (Panton 2011, section 8.4.3)."""

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices
from sigverify_gui.base.kernels import kernel


def undominated(false_accepts: Floats, true_accepts: Floats) -> Indices:
    """Return, by rising false accepts, the points that no other beats on both rates."""
    order = np.lexsort((-true_accepts, false_accepts))
    best = np.maximum.accumulate(true_accepts[order])
    return np.asarray(order[np.concatenate([[True], best[1:] > best[:-1]])])


def upper_hull(false_accepts: Floats, true_accepts: Floats) -> Indices:
    """Return the corners of the hull, from the lowest point on the left to the rightmost point at the top."""
    first = np.lexsort((true_accepts, false_accepts))[0]
    last = np.lexsort((false_accepts, true_accepts))[-1]
    order = undominated(false_accepts, true_accepts)
    corners = order[_left_turns_dropped(false_accepts[order], true_accepts[order])]
    return np.array(list(dict.fromkeys([first, *corners, last])))


@kernel
def _left_turns_dropped(x: Floats, y: Floats) -> Indices:
    """Return the indices of the upper hull of points in rising order, by Andrew's monotone chain.

    Qhull is not used, since it refuses the straight or two-point curves that small corpora give.
    """
    kept = np.empty(len(x), np.int64)
    count = 0
    for point in range(len(x)):
        while count >= 2:
            a, b = kept[count - 2], kept[count - 1]
            if (x[b] - x[a]) * (y[point] - y[a]) < (y[b] - y[a]) * (x[point] - x[a]) - 1e-15:
                break
            count -= 1
        kept[count] = point
        count += 1
    return kept[:count]
