"""Keeping account of results: which are new to the log, and what the case file is to hold for each item."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from sigverify_gui.base.packing import pack
from sigverify_gui.casework.contents import Contents, Outcome, Row, sha256
from sigverify_gui.casework.log import Draft
from sigverify_gui.casework.snapshot import HIDDEN, Snapshot
from sigverify_gui.casework.state import CaseState, Item
from sigverify_gui.casework.worked import Matches
from sigverify_gui.engine.finding import Finding
from sigverify_gui.imaging.cutting import Cutting


def touched(before: CaseState, after: CaseState) -> tuple[Item, ...] | None:
    """Return the only items whose results a change can have altered; None if it can be any of them."""

    def basis(state: CaseState) -> tuple[object, ...]:
        chosen = state.profile, state.terms, state.operating_point, state.same_documents, state.blind
        return *chosen, state.engine_version, state.references, state.questioned[: len(before.questioned)]

    return after.questioned[len(before.questioned) :] if basis(before) == basis(after) else None


class Ledger:
    def __init__(self) -> None:
        self.rows: dict[str, Row] = {}
        self._stored: dict[str, tuple[Finding | None, str]] = {}
        self._logged: dict[str, tuple[object, ...]] = {}
        self._groups: tuple[Matches | None, dict[Cutting, str]] = None, {}

    @property
    def matches(self) -> Matches | None:
        """The copy check that the rows have taken in."""
        return self._groups[0]

    def restore(self, now: Snapshot, contents: Contents) -> None:
        """Fill an empty snapshot with a file's recorded results. They are in its log already."""
        now.enrolment.roll, groups = contents.tally.roll, defaultdict[str, list[Cutting]](list)
        for item in now.state.items:
            if row := contents.rows.get(item.label):
                self.rows[item.label], now.pictures.readings[item.cutting] = row, row.reading
                if outcome := row.unpacked():
                    finding = now.enrolment.findings.setdefault(now.finding_key(item), outcome.finding)
                    self._stored[item.label] = finding, outcome.group
                    groups[outcome.group].append(item.cutting)
        groups.pop("", None)
        among = now.state.questioned_cuttings if contents.tally.copies_checked else frozenset()
        now.pictures.matches = Matches.of(among, groups.values())
        self._groups = now.pictures.matches, {one: label for label, group in groups.items() for one in group}
        for _ in self.take_in(now, now.state.questioned):
            pass

    def take_in(self, now: Snapshot, items: Iterable[Item] | None = None) -> Iterator[Draft]:
        """Bring some items' rows, or all, up to date, and yield a log entry for each result that is newly shown."""
        if (matches := now.pictures.matches) is not self.matches:
            grouped = [one for one in now.state.questioned if one.cutting in matches.groups] if matches.groups else []
            labels = {item.cutting: item.label for item in reversed(grouped)}
            groups = {one: labels.get(matches.groups[one][0], "?") for one in labels}
            self._groups, items = (matches, groups), items if groups == self._groups[1] else None
        if items is None:
            items = now.state.items
            for label in self.rows.keys() - now.state.by_label.keys():
                del self.rows[label]
        for item in items:
            if now.state.by_label.get(item.label) == item and (draft := self._take_in(now, item)):
                yield draft

    def _take_in(self, now: Snapshot, item: Item) -> Draft | None:
        label, own, reading = item.label, now.own_finding(item), now.pictures.readings.get(item.cutting)
        if reading is None:
            self.rows.pop(label, None)
            return None
        row, group = self.rows.get(label), self._groups[1].get(item.cutting, "")
        before, grouped = self._stored.get(label, (None, ""))
        if row is None or own is not before or group != grouped:
            row, self._stored[label] = Row(reading, pack(Outcome(own, group)) if own else None), (own, group)
        self.rows[label] = row if row.reading is reading else Row(reading, row.outcome)
        shown = now.finding(item) if own and (group or now.state.blind) else own
        if not (shown and row.outcome) or shown is HIDDEN:
            return None
        seen = row.outcome, now.decision(shown), len(shown.caveats), shown.log10_lr
        if seen == self._logged.get(label):
            return None
        self._logged[label], result = seen, now.result(item)
        if result is None:
            return "unscored", label, sha256(row.outcome), f"No score for {label}: {shown.reason}"
        return "found", label, sha256(row.outcome), f"Found for {label}: {result}."
