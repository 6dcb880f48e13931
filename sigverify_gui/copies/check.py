"""The copy check: whether two signatures coincide more closely than a hand can repeat itself."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, product
from typing import NamedTuple

from sigverify_gui.base.arrays import Floats, Record
from sigverify_gui.base.parallel import Progress, in_parallel, silent
from sigverify_gui.copies.imprint import Imprint, imprint
from sigverify_gui.copies.poses import UNMOVED, Pose, as_matrix, by_chords, by_outline, inverse, unstretched
from sigverify_gui.copies.registration import fitted
from sigverify_gui.copies.shortlist import shortlist

__all__ = ["Imprint", "Registration", "copies_among", "copies_of", "imprint", "register"]

LEAST_SHARE = 0.5
# A hand repeats a plain loop far better than a name, so the gap allowed grows with the length of curve that coincides.
LARGEST_GAP_PX = 0.42
GAP_PER_BENT_PX = 0.0014
LEAST_BENT_PX = 40.0
MOST_TWINS = 8
PAIRS_PER_TASK = 128
STAGE = "Looking for copies"


@dataclass(frozen=True)
class Registration(Record):
    """How one signature lies on another, and whether the two are one act of writing."""

    matrix: Floats  # (2, 3), from (row, column, 1) in one's working pixels to the other's
    share: float  # of the line that coincides under the matrix, for whichever has more; straight stretches hardly count
    gap_px: float  # the mean distance between the lines where they run together
    one_act: bool  # both come from one act of writing, so at least one is a copy


class _Fit(NamedTuple):
    pose: Pose
    share: float
    gap_px: float
    one_act: bool


def register(one: Imprint, other: Imprint, rigid: bool = False) -> Registration:
    """Return the best alignment of one imprint with another.

    With `rigid`, the alignment has no stretch. That does not change the decision, `one_act`.
    """
    first, second = sorted((one, other), key=Imprint.key)
    fit = test = _test_pair(first, second)
    if not test.one_act:
        fit = _refined(first, second, by_outline(first, second, unstretched(first, test.pose)), rigid)
    elif rigid:
        fit = _refined(first, second, unstretched(first, test.pose), rigid)
    return Registration(as_matrix(fit.pose if first is one else inverse(fit.pose)), fit.share, fit.gap_px, test.one_act)


def copies_of(one: Imprint, others: Sequence[Imprint]) -> list[int]:
    """Return the indices of the others that come from the same act of writing."""
    return [index for index, other in enumerate(others) if _test_pair(*sorted((one, other), key=Imprint.key)).one_act]


def copies_among(imprints: Sequence[Imprint], progress: Progress = silent) -> list[tuple[int, int]]:
    """Return sorted pairs (i < j) that come from one act of writing.

    Each of many copies of one signature is paired with a few of the rest, not with all. Of more than `MOST_TWINS`
    identical imprints, the first ones stand for the rest.
    """
    identical = defaultdict(list)
    for index, entry in enumerate(imprints):
        identical[entry.key()].append(index)
    duplicates = [identical[key] for key in sorted(identical)]
    distinct = [imprints[group[0]] for group in duplicates]
    pairs = shortlist(distinct, STAGE, progress)

    def matching(start: int) -> list[tuple[int, int]]:
        return [
            (i, j) for i, j in pairs[start : start + PAIRS_PER_TASK] if _test_pair(distinct[i], distinct[j]).one_act
        ]

    found = chain.from_iterable(in_parallel(matching, range(0, len(pairs), PAIRS_PER_TASK), STAGE, progress))
    groups = [(duplicates[i], duplicates[j]) for i, j in found] + [(group, group) for group in duplicates]
    linked: set[tuple[int, int]] = set()
    for ours, theirs in groups:
        for i, j in chain(product(ours[:MOST_TWINS], theirs), product(ours, theirs[:MOST_TWINS])):
            if i != j:
                linked.add((min(i, j), max(i, j)))
    return sorted(linked)


def _test_pair(first: Imprint, second: Imprint) -> _Fit:
    """Decide whether two imprints are one act of writing.

    Callers pass them in key order, so the decision is symmetric.
    """
    if first.key() == second.key():
        return _Fit(UNMOVED, 1.0, 0.0, one_act=True)
    pose, _ = by_chords((first.landmarks, first.chords, first.codes), (second.landmarks, second.chords, second.codes))
    return _refined(first, second, pose, rigid=False, may_give_up=True)


def _refined(first: Imprint, second: Imprint, pose: Pose, rigid: bool, may_give_up: bool = False) -> _Fit:
    lines = (first.points, first.directions, first.bends), (second.points, second.directions, second.bends)
    pose, share, gap_px, bent = fitted(*lines, pose, rigid, may_give_up)
    bent_px = bent * (first.length_px * second.length_px) ** 0.5
    allowed_px = min(LARGEST_GAP_PX, GAP_PER_BENT_PX * (bent_px - LEAST_BENT_PX))
    return _Fit(pose, share, gap_px, share >= LEAST_SHARE and gap_px < allowed_px)
