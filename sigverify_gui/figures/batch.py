"""Many questioned signatures at once: where each stands, how the counts add up, and what chance alone would give."""

from dataclasses import dataclass
from typing import get_args

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Mask, Record
from sigverify_gui.casework.snapshot import HIDDEN, Snapshot
from sigverify_gui.casework.state import Item
from sigverify_gui.engine.condition import GRADES
from sigverify_gui.engine.evidence import Evidence
from sigverify_gui.engine.finding import Finding
from sigverify_gui.engine.profile import Basis
from sigverify_gui.engine.verdict import Threshold, borderline
from sigverify_gui.figures import wording
from sigverify_gui.figures.scene import Area, Figure, Layer, Line, Role, box, linear_axis, xy
from sigverify_gui.imaging.ink import is_unsigned, needs_choice

STANDINGS: dict[str, tuple[str, Role]] = {
    "Copy alarm": ("⚠", "reject"),
    "Not consistent": ("✗", "reject"),
    "Needs your choice": ("⚠", "reject"),
    "Not assessable": ("–", "muted"),
    "No verdict": ("–", "muted"),
    "No signature found": ("–", "muted"),
    "Consistent": ("✓", "accept"),
    "Hidden": ("", "muted"),
    "Waiting": ("", "muted"),
}
"""Every row has exactly one of these, here with its mark and colour. They run from the most to the least pressing."""
NAMES = tuple(STANDINGS)
ACCEPTED, REJECTED = NAMES.index("Consistent"), NAMES.index("Not consistent")
FEWEST_FOR_CHANCE, BINS = 5, 40
_KINDS = [Basis(combined, key) for combined in (False, True) for key in (*GRADES, *get_args(Evidence))]


def standing(now: Snapshot, finding: Finding | None) -> str:
    if finding is None or finding is HIDDEN:
        return "Hidden" if finding else "Waiting"
    if (decided := now.decision(finding)) != "none":
        return NAMES[ACCEPTED if decided == "accept" else REJECTED]
    if finding.copy_alarm:
        return "Copy alarm"
    if finding.rotation_deg is not None:
        return "No verdict"
    if needs_choice(finding.reason):
        return "Needs your choice"
    return "No signature found" if is_unsigned(finding.reason) else "Not assessable"


def own_warnings(finding: Finding | None) -> list[str]:
    """Return the codes of the warnings that are not about the references, and so differ from row to row."""
    return [one.code for one in finding.caveats if not one.of_references] if finding else []


def row_status(now: Snapshot, finding: Finding | None) -> tuple[str, Role]:
    """Return a standing with its mark, for a list."""
    name = standing(now, finding)
    mark, role = STANDINGS[name]
    close = finding and borderline(finding, now.decision(finding))
    return f"{mark} {name}".strip() + " (borderline)" * bool(close), role


@dataclass(frozen=True)
class Batch(Record):
    """The findings as columns, so that a new threshold decides every row at once."""

    items: tuple[Item, ...]
    scores: Floats  # NaN without one
    ratios: Floats
    warnings: Indices  # how many of its own each has
    kinds: Indices  # into `_KINDS`
    fixed: Indices  # into `NAMES`, for a row that no threshold can change; else -1

    @classmethod
    def of(cls, now: Snapshot) -> "Batch":
        items = now.state.questioned
        findings = [now.finding(item) for item in items]
        fixed = np.array([NAMES.index(standing(now, one)) for one in findings], int)
        return cls(
            items,
            np.array([one and one.score for one in findings], float),
            np.array([one and one.log10_lr for one in findings], float),
            np.array([len(own_warnings(one)) for one in findings], int),
            np.array([_KINDS.index(one.basis) if one else 0 for one in findings], int),
            np.where(np.isin(fixed, (ACCEPTED, REJECTED)), -1, fixed),
        )

    @property
    def decided(self) -> Mask:
        return self.fixed < 0

    def thresholds(self, now: Snapshot) -> dict[int, Threshold]:
        """Return the threshold of each kind of score that has a verdict here."""
        placed = {kind: now.threshold_of(_KINDS[kind]) for kind in np.unique(self.kinds[self.decided]).tolist()}
        return {kind: threshold for kind, threshold in placed.items() if threshold}

    def standings(self, now: Snapshot) -> Indices:
        """Return each row's index into `NAMES` at a snapshot's operating point."""
        found = np.where(self.decided, NAMES.index("Waiting"), self.fixed)
        for kind, threshold in self.thresholds(now).items():
            rows = self.decided & (self.kinds == kind)
            found[rows] = np.where(self.scores[rows] >= threshold.score, ACCEPTED, REJECTED)
        return found

    def counts(self, now: Snapshot) -> dict[str, int]:
        counted = np.bincount(self.standings(now), minlength=len(NAMES)).tolist()
        return {name: count for name, count in zip(NAMES, counted, strict=True) if count}

    def worst_first(self, now: Snapshot) -> Indices:
        return np.lexsort([self.scores, self.standings(now)])

    def in_words(self, now: Snapshot) -> str:
        parts = (f"{count:,} {name.lower()}" for name, count in self.counts(now).items())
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
        some = f"about {expected:,.0f}" if expected >= 1 else "on average fewer than one"
        return (
            f"If the known writer had signed all {count:,} that have a verdict, this threshold would still call {some} "
            f"of them not consistent by chance ({np.floor(low):,.0f} to {np.ceil(high):,.0f} at the ends of the "
            "rate's interval)."
        )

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
            role, inset = STANDINGS[NAMES[side]][1], 0.06 * (edges[1] - edges[0])
            layers.append(Area(xy([], []), role, 0.75, NAMES[side]))
            layers += [
                Area(box(edges[at] + inset, edges[at + 1] - inset, floors[at], floors[at] + heights[at]), role, 0.75)
                for at in np.flatnonzero(heights)
            ]
        for kind, threshold in thresholds.items():
            name = "Threshold" + f", {_KINDS[kind].key}" * (len(thresholds) > 1)
            layers.append(Line(xy(threshold.score, [0, top]), "ink", 2, kind != min(thresholds), name))
        x = linear_axis(min(edges[0], *lines), max(edges[-1], *lines), "Score", most_ticks=10)
        caption = "Each bar counts the signatures with that score. Those left of the line are not consistent."
        caption += " Each grade of exhibit has a line of its own." * (len(thresholds) > 1)
        return Figure(
            "The scores of the batch", caption, x, linear_axis(0, top, "Signatures", most_ticks=4), tuple(layers)
        )
