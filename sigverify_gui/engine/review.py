"""Whether a set of references looks like one person's signatures in one style."""

from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Floats, Mask

ODD_GAP = 0.78
"""The references are split where two groups of them differ by this much more than the larger does within itself."""
BEYOND_MOST_HANDS, BEYOND_THIS_HAND, BEYOND_ANY_HAND = -2.7, 0.8, -3.75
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


def one_act(pairs: Floats) -> float:
    """Return the stroke cost below which two signatures come from one act of writing, given the references' own table.

    The closest natural pairs in the research corpora cost about -2.4, and a second scan typically costs -3.8.
    """
    usual = np.median(pairs[~np.eye(len(pairs), dtype=bool)]) if len(pairs) > 1 else -np.inf
    return float(np.clip(usual - BEYOND_THIS_HAND, BEYOND_ANY_HAND, BEYOND_MOST_HANDS))


def repeats(pairs: Floats) -> dict[int, int]:
    """Return, for each reference that is another scan of an earlier one, that earlier one."""
    found: dict[int, int] = {}
    for later, earlier in zip(*np.nonzero(np.tril(pairs < one_act(pairs), -1)), strict=True):
        found.setdefault(int(later), found.get(int(earlier), int(earlier)))
    return found
