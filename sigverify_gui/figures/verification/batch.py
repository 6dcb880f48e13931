"""Many questioned signatures at once: where each stands, how the counts add up, and what chance alone would give."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Mask, Record
from sigverify_gui.base.messages import say
from sigverify_gui.case.snapshot import HIDDEN, Snapshot
from sigverify_gui.case.standing import Standing, standing
from sigverify_gui.case.state import Item
from sigverify_gui.engine.profile.model import Basis
from sigverify_gui.engine.verification.condition import GRADES
from sigverify_gui.engine.verification.finding import Finding
from sigverify_gui.engine.verification.verdict import Threshold, threshold_for
from sigverify_gui.figures.scene import Area, Figure, Layer, Line, box, linear_axis, xy
from sigverify_gui.figures.verification.standings import STANDINGS
from sigverify_gui.text import wording

ORDER = tuple(Standing)
ACCEPTED, REJECTED = ORDER.index(Standing.CONSISTENT), ORDER.index(Standing.NOT_CONSISTENT)
FEWEST_FOR_CHANCE, BINS = 5, 40

Kind = tuple[int, Basis]
"""A person's number and a kind of score. Each has a threshold of its own."""


def _poorest_last(kind: Kind) -> tuple[int, int]:
    person, basis = kind
    return [*GRADES, "shape", "ink"].index(basis.key), person


def shared_letters(names: Sequence[str]) -> tuple[int, int]:
    """Return how many letters all of some names share at their start and at their end, without splitting a word."""
    if len(set(names)) < 2:
        return 0, 0

    def shared_start(texts: Sequence[str]) -> int:
        shared = os.path.commonprefix(texts)  # noqa: RUF071 (letter by letter is what is wanted)
        return len(re.sub(r"(\d+|[^\W\d_]+)$", "", shared))

    start = shared_start(names)
    return start, shared_start([name[start:][::-1] for name in names])


def own_warnings(finding: Finding | None) -> list[str]:
    """Return the codes of the warnings that are not about the references, and so differ from row to row."""
    return [one.code for one in finding.caveats if not one.of_references] if finding else []


@dataclass(frozen=True)
class Batch(Record):
    """The findings as columns, so that a new threshold decides every row at once."""

    items: tuple[Item, ...]
    scores: Floats  # NaN without one
    ratios: Floats
    unlike: Mask  # the rows that no threshold accepts
    warnings: Indices  # how many of its own each has
    kinds_of_score: tuple[Kind, ...]
    kinds: Indices  # into those
    fixed: Indices  # into `ORDER`, for a row that no threshold can change; else -1
    shared_letters: tuple[int, int]  # with which all the files' names begin, and end

    @classmethod
    def of(cls, now: Snapshot) -> "Batch":
        items = now.state.questioned
        findings = [now.finding(item) for item in items]
        fixed = np.array([ORDER.index(standing(now, *pair)) for pair in zip(items, findings, strict=True)], int)
        kinds = [
            (now.known(item).person.number, (finding or HIDDEN).basis)
            for item, finding in zip(items, findings, strict=True)
        ]
        numbers = {kind: number for number, kind in enumerate(sorted(set(kinds), key=_poorest_last))}
        return cls(
            items,
            np.array([finding and finding.score for finding in findings], float),
            np.array([finding and finding.log10_lr for finding in findings], float),
            np.array([bool(finding and finding.is_unlike) for finding in findings], bool),
            np.array([len(own_warnings(finding)) for finding in findings], int),
            tuple(numbers),
            np.array([numbers[kind] for kind in kinds], int),
            np.where(np.isin(fixed, (ACCEPTED, REJECTED)), -1, fixed),
            shared_letters([item.region.name for item in items]),
        )

    @property
    def people(self) -> Indices:
        """The number of the person that each row was compared with."""
        return np.array([person for person, _ in self.kinds_of_score], int)[self.kinds]

    @property
    def decided(self) -> Mask:
        return self.fixed < 0

    def thresholds(self, now: Snapshot) -> dict[int, Threshold]:
        """Return the threshold of each kind of score that has a verdict here."""
        thresholds = {}
        for kind in np.unique(self.kinds[self.decided]).tolist():
            person, basis = self.kinds_of_score[kind]
            tier = now.reference_sets[person].tier if person in now.reference_sets else None
            if tier and (threshold := threshold_for(basis, tier, now.state.operating_point)):
                thresholds[kind] = threshold
        return thresholds

    def standings(self, now: Snapshot) -> Indices:
        """Return each row's index into `ORDER` at a snapshot's operating point."""
        found = np.where(self.decided, ORDER.index(Standing.WAITING), self.fixed)
        for kind, threshold in self.thresholds(now).items():
            rows = self.decided & (self.kinds == kind)
            found[rows] = np.where((self.scores[rows] >= threshold.score) & ~self.unlike[rows], ACCEPTED, REJECTED)
        return found

    def counts(self, now: Snapshot) -> dict[Standing, int]:
        counted = np.bincount(self.standings(now), minlength=len(ORDER)).tolist()
        return {name: count for name, count in zip(ORDER, counted, strict=True) if count}

    def worst_first(self, now: Snapshot) -> Indices:
        return np.lexsort([self.scores, self.standings(now)])

    def in_words(self, now: Snapshot) -> str:
        names = {name: wording.standing_name(name).lower() for name in ORDER}
        names[Standing.COPY_ALARM] = "with a copy alarm"
        parts = (f"{count:,} {names[name]}" for name, count in self.counts(now).items())
        return f"{wording.counted(len(self.items), 'row')}: {', '.join(parts)}."

    def by_chance(self, now: Snapshot) -> str:
        """Return how many alarms the operating point would raise if the known writer had signed them all."""
        rates = [
            np.count_nonzero(self.decided & (self.kinds == kind)) * np.array([*vars(one.genuine_rejected).values()])
            for kind, one in self.thresholds(now).items()
        ]
        if (count := np.count_nonzero(self.decided)) < FEWEST_FOR_CHANCE or not rates:
            return ""
        expected, low, high = np.sum(rates, axis=0).tolist()
        some = say("disclosure.by-chance-about" if expected >= 1 else "disclosure.by-chance-rare", expected=expected)
        return say("disclosure.by-chance", count=int(count), some=some, low=np.floor(low), high=np.ceil(high))

    def histogram(self, now: Snapshot) -> Figure | None:
        thresholds, standings = self.thresholds(now), self.standings(now)
        if not thresholds:
            return None
        scores, lines = self.scores[self.decided], [one.score for one in thresholds.values()]
        edges = np.linspace(min(scores.min(), -1), max(scores.max(), 1) + 1e-9, BINS + 1)
        below, above = (np.histogram(self.scores[standings == side], edges)[0] for side in (REJECTED, ACCEPTED))
        top = 1.1 * max((below + above).max(), 4)
        layers: list[Layer] = []
        for side, floors, heights in ((REJECTED, 0 * below, below), (ACCEPTED, below, above)):
            role, inset = STANDINGS[ORDER[side]][1], 0.06 * (edges[1] - edges[0])
            layers.append(Area(xy([], []), role, 0.75, wording.standing_name(ORDER[side])))
            layers += [
                Area(box(edges[at] + inset, edges[at + 1] - inset, floors[at], floors[at] + heights[at]), role, 0.75)
                for at in np.flatnonzero(heights)
            ]
        bases = {kind: self.kinds_of_score[kind][1].key for kind in thresholds}
        named: list[str] = []
        for kind, threshold in thresholds.items():
            name = f"Threshold, {bases[kind]}" if len(set(bases.values())) > 1 else "Threshold"
            poorer = list(dict.fromkeys(bases.values())).index(bases[kind])
            line = xy(threshold.score, [0, top])
            layers.append(Line(line, "ink", 2, poorer > 0, "" if name in named else name, 0.3 * max(poorer - 1, 0)))
            named.append(name)
        x = linear_axis(min(edges[0], *lines), max(edges[-1], *lines), "Score", most_ticks=10)
        caption = "Each bar counts the signatures with that score. Those left of the line are not consistent."
        if len(thresholds) > 1:
            caption += " The line's place follows the exhibit's grade and the number of references."
        return Figure(
            "The scores of the batch", caption, x, linear_axis(0, top, "Signatures", most_ticks=4), tuple(layers)
        )
