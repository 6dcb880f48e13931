"""From signatures to their groups."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Record
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.messages import say
from sigverify_gui.base.parallel import Progress, serial_blas, silent
from sigverify_gui.copies.check import copies_among
from sigverify_gui.copies.imprint import Imprint, imprint
from sigverify_gui.engine.grouping.cut import cut
from sigverify_gui.engine.grouping.pairs import pair_costs
from sigverify_gui.engine.grouping.tree import joins, likest_together
from sigverify_gui.engine.grouping.turns import align, compare_layouts
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.strokes.trace import Trace, trace

MOST_GROUPED = 600  # the work grows with the square


@dataclass(frozen=True)
class Specimen(Record):
    """All that grouping needs of a signature. It holds no picture and no name."""

    digest: str
    trace: Trace
    imprint: Imprint

    @classmethod
    def of(cls, ink: Ink) -> "Specimen":
        return cls(ink.digest, trace(ink), imprint(ink.line))


@dataclass(frozen=True)
class Grouping(Record):
    """Signatures are named by their places among those that were given."""

    groups: tuple[tuple[int, ...], ...]  # the largest first, each with its likest members side by side
    costs: Floats  # (n, n), of the shape; NaN between a signature and itself or its copy
    originals: Indices  # (n,), the signature that stands for each: itself, unless it is one of several copies

    @property
    def numbers(self) -> list[int]:
        """Each signature's group, from 1."""
        numbered = {index: number for number, group in enumerate(self.groups, 1) for index in group}
        return [numbered[index] for index in range(len(numbered))]

    @property
    def distinct(self) -> int:
        return len(np.unique(self.originals))

    def copies_of(self, index: int) -> list[int]:
        """Return the other signatures that come from the same act of writing."""
        return [other for other in np.flatnonzero(self.originals == self.originals[index]).tolist() if other != index]


def check_count(count: int) -> None:
    """Raise `SigverifyError` if there are too many to group."""
    if count > MOST_GROUPED:
        raise SigverifyError(say("grouping.too-many", most=MOST_GROUPED, count=count))


@serial_blas
def find_groups(specimens: Sequence[Specimen], progress: Progress = silent) -> Grouping:
    """Group signatures by likeness. Their order does not matter.

    Copies of one signature count once, since they would pass for a very steady hand.
    """
    check_count(len(specimens))
    if not specimens:
        return Grouping((), np.empty((0, 0)), np.empty(0, int))
    order = sorted(range(len(specimens)), key=lambda index: _rank(specimens[index]))
    acts = _acts_of_writing([specimens[index].imprint for index in order], progress)
    counted = np.array(order)[np.unique(acts, return_index=True)[1]]
    traces = [specimens[index].trace for index in counted]
    likeness, rough_deg = compare_layouts(traces, progress)
    costs = pair_costs(traces, align(traces, likeness, rough_deg, progress), progress)
    groups = []
    for members in sorted(cut(costs, joins(costs.combined)), key=lambda members: (-len(members), members[0])):
        arranged = np.array(members)[likest_together(costs.shape[np.ix_(members, members)])]
        groups.append(tuple(order[place] for act in arranged for place in np.flatnonzero(acts == act)))
    as_given = acts[np.argsort(order)]
    table = np.where(as_given[:, None] == as_given, np.nan, costs.shape[np.ix_(as_given, as_given)])
    return Grouping(tuple(groups), table, counted[as_given])


def _rank(specimen: Specimen) -> tuple[float, str]:
    """Sort by the length of line, which unlike the digest does not change with the paper or the file's format."""
    return float(specimen.trace.samples.lengths.sum()), specimen.digest


def _acts_of_writing(imprints: Sequence[Imprint], progress: Progress) -> Indices:
    """Return a number from 0 for each signature, which its copies share."""
    acts = np.arange(len(imprints))
    for first, second in copies_among(imprints, progress):
        earlier, later = sorted((acts[first], acts[second]))
        acts[acts == later] = earlier
    return np.unique(acts, return_inverse=True)[1]
