"""Keeping account of results: which are new to the log, and what the case file is to hold for each item."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from sigverify_gui.base.packing import pack
from sigverify_gui.casework.contents import Contents, Outcome, Row, sha256
from sigverify_gui.casework.log import Draft, scores_shown
from sigverify_gui.casework.place import Place
from sigverify_gui.casework.snapshot import HIDDEN, NOT_RECORDED, Snapshot
from sigverify_gui.casework.state import CaseState, Item
from sigverify_gui.casework.worked import Matches
from sigverify_gui.engine.finding import Finding
from sigverify_gui.engine.verdict import decision
from sigverify_gui.imaging.cutting import Cutting


class Ledger:
    def __init__(self, now: Snapshot, contents: Contents) -> None:
        """Fill an empty snapshot with a file's recorded results. They are in its log already."""
        self.rows = {label: row for label, row in contents.rows.items() if label in now.state.by_label}
        self._stored: dict[str, tuple[Finding | None, str]] = {}  # what each row's outcome was packed from
        self._logged: dict[str, tuple[Finding, tuple[object, ...]]] = {}
        self._scored = dict(contents.tally.scored_before)  # by label, the signatures whose score has been shown
        now.enrolment.roll, groups = contents.tally.roll, defaultdict[str, list[Cutting]](list)
        for label, row in self.rows.items():
            item = now.state.by_label[label]
            now.pictures.readings[item.cutting] = row.reading
            if outcome := row.unpacked():
                finding = now.enrolment.findings.setdefault(now.finding_key(item), outcome.finding)
                self._stored[label] = finding, outcome.group
                groups[outcome.group].append(item.cutting)
        groups.pop("", None)
        # An item's group goes with its finding, so where one is missing the copy check must be run again.
        checked = contents.tally.copies_checked and len(self._stored) == len(now.state.questioned)
        self.matches = Matches.of(now.state.questioned_cuttings if checked else frozenset(), groups.values())
        self._groups = {cutting: label for label, group in groups.items() for cutting in group}
        now.pictures.matches = self.matches
        if now.enrolment.roll and len(self._stored) == len(now.state.questioned):
            now.enrolment.finished = now.basis
        for label, shown in scores_shown(contents.log).items():
            if shown[-1] and label in now.state.by_label:
                self._scored[label] = now.place(now.state.by_label[label])
        for label in list(self._stored):
            self._take_in(now, now.state.by_label[label])

    def has_shown(self, now: Snapshot, item: Item) -> bool:
        """Say whether a score was shown for an item, or for the same signature under another label."""
        return item.label in self._scored or any(map(now.place(item).touches, self._scored.values()))

    def part_with(self, labels: Iterable[str]) -> None:
        """Keep the places that some labels are leaving, since a score was shown for the signature and not the label."""
        for label in labels:
            self._logged.pop(label, None)
            if place := self._scored.pop(label, None):
                self._scored[f"{label} {place.page} {place.box}"] = place

    def scored_before(self, state: CaseState) -> dict[str, Place]:
        return {label: self._scored[label] for label in self._scored.keys() - state.by_label.keys()}

    def touched(self, before: CaseState, now: Snapshot) -> Sequence[Item]:
        """Return the items whose results a change can have altered."""

        def basis(state: CaseState) -> tuple[object, ...]:
            chosen = state.profile, state.terms, state.same_documents, state.withdrawn, state.alarms, state.blind
            return *chosen, state.engine_version, state.references, state.questioned[: len(before.questioned)]

        after = now.state
        if basis(before) != basis(after):
            return after.items
        more = self._groups and len(after.questioned) > len(before.questioned)
        items = [item for item in before.questioned if item.cutting in self._groups] if more else []
        if after.operating_point != before.operating_point:
            kinds = (None, *now.tier.combined) if now.tier else ()
            thresholds = {evidence: now.threshold_of(evidence) for evidence in kinds}
            for item in before.questioned:
                shown, seen = self._logged.get(item.label, (None, ()))
                if shown and decision(shown, thresholds.get(shown.evidence)) != seen[1]:
                    items.append(item)
        return items

    def take_in(self, now: Snapshot, touched: Iterable[Item]) -> Iterator[Draft]:
        """Record what has been worked out since last time, and go over the `touched` items again.

        Yield a log entry for each result that is newly shown.
        """
        state, rows, read = now.state, self.rows, now.pictures.readings
        again = {item.label for item in touched} | self._regrouped(now)
        for label in rows.keys() - state.by_label.keys():
            del rows[label]
        for item in state.items:
            unsettled = item.cutting in read if (row := rows.get(item.label)) is None else row.outcome is None
            if (unsettled or item.label in again) and (draft := self._take_in(now, item)):
                yield draft

    def _regrouped(self, now: Snapshot) -> set[str]:
        """Take in the copy check, and return the labels that it may have a new answer for."""
        matches, before = now.pictures.matches, self._groups
        if matches is self.matches:
            return set()
        grouped = [one for one in now.state.questioned if one.cutting in matches.groups or one.cutting in before]
        labels = {item.cutting: item.label for item in reversed(grouped) if item.cutting in matches.groups}
        self.matches = matches
        self._groups = {cutting: labels.get(group[0], "?") for cutting, group in matches.groups.items()}
        return {item.label for item in grouped}

    def _take_in(self, now: Snapshot, item: Item) -> Draft | None:
        label, own, reading = item.label, now.own_finding(item), now.pictures.readings.get(item.cutting)
        if reading is None:
            self.rows.pop(label, None)
            return None
        row, group = self.rows.get(label), self._groups.get(item.cutting, "")
        own, (before, grouped) = None if own is NOT_RECORDED else own, self._stored.get(label, (None, ""))
        if row is None or own is not before or (own and group != grouped):
            row, self._stored[label] = Row(reading, pack(Outcome(own, group)) if own else None), (own, group)
        self.rows[label] = row if row.reading is reading else Row(reading, row.outcome)
        shown = now.finding(item) if own else None
        if not (shown and row.outcome) or shown is HIDDEN:
            return None
        seen = row.outcome, now.decision(shown), len(shown.caveats), shown.log10_lr
        if label in self._logged and seen == self._logged[label][1]:
            return None
        self._logged[label], result = (shown, seen), now.result(item)
        if result is None:
            return "unscored", label, sha256(row.outcome), f"No score for {label}: {shown.reason}"
        self._scored[label] = now.place(item)
        return "found", label, sha256(row.outcome), f"Found for {label}: {result}."
