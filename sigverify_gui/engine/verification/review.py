"""Whether a set of references looks like one person's signatures in one style."""

from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Floats, Mask

ODD_GAP = 0.78
"""The references are split where two groups of them differ by this much more than the larger does within itself."""
FEWEST_TO_REVIEW, LARGEST_GROUP = 4, 12


@dataclass(frozen=True)
class Review:
    odd: tuple[int, ...] = ()  # the smaller group: one stranger, or a second style
    gap: float = 0.0


def review(pairs: Floats) -> Review:
    """Find the clearest split in a symmetric table of the references' stroke costs against one another."""
    count = len(pairs)
    if count < FEWEST_TO_REVIEW:
        return Review()
    apart = ~np.eye(count, dtype=bool)

    def gap(group: Mask) -> float:
        return float(
            pairs[np.ix_(group, ~group)].mean() - pairs[np.ix_(~group, ~group)][apart[np.ix_(~group, ~group)]].mean()
        )

    # A second style is a reference with its nearest neighbours; a stranger is one reference alone.
    closest = np.argsort(np.argsort(np.where(apart, pairs, -np.inf), kind="stable"))
    groups = [ranks < size for size in range(1, min(count // 2, LARGEST_GROUP) + 1) for ranks in closest]
    best = max(groups, key=gap)
    return Review(tuple(np.flatnonzero(best).tolist()) if gap(best) > ODD_GAP else (), gap(best))
