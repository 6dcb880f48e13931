"""Keeping account of results: which are new to the log, and what the case file is to hold for each item."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain

from sigverify_gui.base.packing import pack
from sigverify_gui.casework.contents import Contents, Outcome, Row, sha256
from sigverify_gui.casework.log import Draft, found_for, scores_shown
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
        self._recut = set(self._scored)
        now.enrolment.roll, groups = contents.tally.roll, defaultdict[str, list[Cutting]](list)
        for label, row in self.rows.items():
            item = now.state.by_label[label]
            now.record(item.cutting, row.reading)
            if outcome := row.unpacked():
                finding = now.enrolment.findings.setdefault(now.finding_key(item), outcome.finding)
                self._stored[label] = finding, outcome.group
                groups[outcome.group].append(item.cutting)
        groups.pop("", None)
        # An item's group goes with its finding, so where one is missing the copy check must be run again.
        checked = contents.tally.copies_checked and len(self._stored) == len(now.state.questioned)
        among = now.state.questioned_cuttings if checked else frozenset()
        self.matches = Matches.of(among, groups.values(), now.enrolment.guidance)
        self._groups = {cutting: label for label, group in groups.items() for cutting in group}
        now.pictures.matches = self.matches
        if now.enrolment.roll and len(self._stored) == len(now.state.questioned):
            now.enrolment.finished = now.basis
        for label in scores_shown(contents.log).keys() & now.state.by_label.keys() - self._recut:
            self._scored[label] = (now.place(now.state.by_label[label]),)
        for label in list(self._stored):
            self._take_in(now, now.state.by_label[label])

    def has_shown(self, now: Snapshot, item: Item) -> bool:
        """Say whether a score was shown for an item's signature, under any label."""
        return any(map(now.place(item).touches, chain.from_iterable(self._scored.values())))

    def scored_in(self, now: Snapshot, item: Item) -> list[Place]:
        """Return the signatures in an item's box that it has had a score shown for."""
        return list(filter(now.place(item).is_same, self._scored.get(item.label, ())))

    def note_recut(self, labels: Iterable[str]) -> None:
        self._recut.update(labels)

    def scored_before(self, state: CaseState) -> dict[str, tuple[Place, ...]]:
        """Return the places that cannot be told from the items as they now are."""
        labels = (self._scored.keys() - state.by_label.keys()) | (self._recut & self._scored.keys())
        return {label: self._scored[label] for label in sorted(labels)}

    def _signature(self, label: str, place: Place) -> int:
        """Return a scored place's number among a label's signatures. Each is known by the closest box that it had."""
        places = list(self._scored.get(label, ()))
        at = max((at for at, one in enumerate(places) if one.is_same(place)), default=len(places))
        places[at : at + 1] = [min([place, *places[at : at + 1]], key=lambda one: one.area)]
        self._scored[label] = tuple(places)
        return at + 1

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
            threshold_of = cache(now.threshold_of)
            for item in before.questioned:
                shown, seen = self._logged.get(item.label, (None, ()))
                if shown and decision(shown, threshold_of(shown.basis)) != seen[1]:
                    items.append(item)
        return items

    def take_in(self, now: Snapshot, touched: Iterable[Item]) -> Iterator[Draft]:
        """Record what has been worked out since last time, and go over the `touched` items again.

        Yield a log entry for each result that is newly shown.
        """
        state, rows = now.state, self.rows
        again = {item.label for item in touched} | self._regrouped(now)
        for label in rows.keys() - state.by_label.keys():
            del rows[label]
        for item in state.items:
            unsettled = now.recorded(item) if (row := rows.get(item.label)) is None else row.outcome is None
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
        label, own, reading = item.label, now.own_finding(item), now.recorded(item)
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
        return "found", label, sha256(row.outcome), found_for(label, self._signature(label, now.place(item)), result)
