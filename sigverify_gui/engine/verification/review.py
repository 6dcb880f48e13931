"""Whether a set of references looks like one person's signatures in one style."""

from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Floats, Mask

ODD_GAP = 0.78
"""The references are split where the mean cost between two groups exceeds that within the larger by this much."""
FEWEST_TO_REVIEW = 4
LARGEST_GROUP = 12


@dataclass(frozen=True)
class Review:
    """The clearest split of the references. `odd` holds indices, and is empty unless `gap` is over `ODD_GAP`."""

    odd: tuple[int, ...] = ()  # the smaller group: one stranger, or a second style
    gap: float = 0.0


def review(pairs: Floats) -> Review:
    """Find the clearest split in a symmetric table of the references' stroke costs against one another."""
    count = len(pairs)
    if count < FEWEST_TO_REVIEW:
        return Review()
    off_diagonal = ~np.eye(count, dtype=bool)

    def gap(group: Mask) -> float:
        between = pairs[np.ix_(group, ~group)]
        rest = np.ix_(~group, ~group)
        within_rest = pairs[rest][off_diagonal[rest]]
        return float(between.mean() - within_rest.mean())

    # A second style is a reference with its nearest neighbours; a stranger is one reference alone.
    closest = np.argsort(np.argsort(np.where(off_diagonal, pairs, -np.inf), kind="stable"))
    groups = [ranks < size for size in range(1, min(count // 2, LARGEST_GROUP) + 1) for ranks in closest]
    best = max(groups, key=gap)
    return Review(tuple(np.flatnonzero(best).tolist()) if gap(best) > ODD_GAP else (), gap(best))
