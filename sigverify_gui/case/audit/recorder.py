"""Keeping account of results: which are new to the log, and what the case file is to hold for each item."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from sigverify_gui.case.analysis.results import ReferenceKey, Result
from sigverify_gui.case.audit.events import Facts, LeftOutShown, NoScoreShown, ResultShown, Shown
from sigverify_gui.case.audit.history import scores_shown
from sigverify_gui.case.audit.log import NewEntry
from sigverify_gui.case.place import Place
from sigverify_gui.case.snapshot import HIDDEN, NOT_RECORDED, Snapshot
from sigverify_gui.case.state import CaseState, Item
from sigverify_gui.case.storage.contents import CaseMetadata, Contents, Outcome, Row
from sigverify_gui.engine.verification.finding import Finding


def shown_result(now: Snapshot, item: Item, finding: Finding | None = None) -> Shown | None:
    """Return an item's finding and verdict as the log keeps them; None without a score."""
    finding = finding or now.finding(item)
    if finding is None or finding.score is None or finding.evidence is None:
        return None
    threshold, codes = now.threshold(item, finding.basis), tuple(caveat.code for caveat in finding.caveats)
    decided = now.decision(item, finding)
    return Shown(
        finding.score, finding.evidence, finding.log10_lr, codes, decided, threshold.score if threshold else None
    )


class _Logged(NamedTuple):
    finding: Finding
    result: object  # all of it that is worth another entry when it changes
    references: ReferenceKey


class Recorder:
    def __init__(self, now: Snapshot, contents: Contents) -> None:
        """Begin from a snapshot of some contents, whose results are in their log already."""
        self.rows = {label: row for label, row in contents.rows.items() if label in now.state.by_label}
        self.last_copied: dict[str, Sequence[str]] = {}  # by label, the references that it was last shown to copy
        self._logged: dict[str, _Logged] = {}
        self._scored = dict(contents.metadata.scored_before)  # by label, the signatures whose score has been shown
        self._moved = set(self._scored)
        for entry in contents.log:
            if isinstance(entry.event, ResultShown):
                self.last_copied[entry.label] = entry.event.copied
        for label in scores_shown(contents.log).keys() & now.state.by_label.keys() - self._moved:
            self._scored[label] = (now.place(now.state.by_label[label]),)
        for label, row in self.rows.items():
            if row.outcome:
                self._entry(now, now.state.by_label[label])

    def has_shown(self, now: Snapshot, item: Item) -> bool:
        """Say whether a score was shown for an item's signature, under any label."""
        return any(map(now.place(item).touches, chain.from_iterable(self._scored.values())))

    def scored_in(self, now: Snapshot, item: Item) -> list[Place]:
        """Return the signatures in an item's box that it has had a score shown for."""
        return list(filter(now.place(item).is_same, self._scored.get(item.label, ())))

    def note_moved(self, labels: Iterable[str]) -> None:
        """Note that some labels have new regions, so that where they were scored must now be stored."""
        self._moved.update(labels)

    def metadata(self, now: Snapshot, labels_given: dict[str, int]) -> CaseMetadata:
        apart = (self._scored.keys() - now.state.by_label.keys()) | (self._moved & self._scored.keys())
        summaries = {number: known.summary for number, known in now.reference_sets.items() if known.summary}
        scored_before = {label: self._scored[label] for label in sorted(apart)}
        return CaseMetadata(summaries, now.copies_checked, dict(labels_given), scored_before)

    def touched_by_change(self, before: CaseState, now: Snapshot) -> Sequence[Item]:
        """Return the items whose results a change of state can have altered."""

        def apart_from_additions(state: CaseState) -> tuple[object, ...]:
            earlier_items = state.questioned[: len(before.questioned)]
            return earlier_items, state.basis[1:], state.same_documents, state.withdrawn, state.alarms, state.blind

        after = now.state
        if apart_from_additions(before) != apart_from_additions(after):
            return after.items
        items = list(after.questioned[len(before.questioned) :])
        if items:
            items += [item for region in now.results.copies.groups for item in after.by_region.get(region, ())]
        if after.operating_point != before.operating_point:
            items += [item for item in before.questioned if self._is_decided_anew(now, item)]
        return items

    def _is_decided_anew(self, now: Snapshot, item: Item) -> bool:
        finding, result, _ = self._logged.get(item.label, (None, None, None))
        return isinstance(result, Shown) and now.decision(item, finding) != result.decision

    def touched_by_results(self, before: Snapshot, now: Snapshot, results: Iterable[Result]) -> Sequence[Item]:
        """Return the items that some new results are about."""
        regions = before.results.regions_altered_by(results)
        if regions is None:
            return now.state.items
        references = [item for item in now.state.references if item.region in regions]
        return [*references, *(item for region in regions for item in now.state.by_region.get(region, ()))]

    def record(self, now: Snapshot, touched: Iterable[Item]) -> Iterator[NewEntry]:
        """Bring some items' rows up to date, and yield an entry for each result that is newly shown."""
        for label in self.rows.keys() - now.state.by_label.keys():
            del self.rows[label]
        for item in sorted(set(touched), key=lambda item: (item.label[0], int(item.label[1:]))):
            before, row = self.rows.get(item.label), _row(now, item)
            if row is None:
                self.rows.pop(item.label, None)
                continue
            self.rows[item.label] = before if before and before.is_same(row) else row
            if row.outcome and (entry := self._entry(now, item)):
                yield entry
            if row.outcome and row.outcome.left_out and before and before.outcome and not before.outcome.left_out:
                yield NewEntry(Facts(LeftOutShown(item.label)), "note", item.label)

    def _entry(self, now: Snapshot, item: Item) -> NewEntry | None:
        """Note what is shown for an item, and return an entry if that is news."""
        label, finding, known = item.label, now.finding(item), now.known(item)
        if finding is None or finding is HIDDEN:
            return None
        result, logged = shown_result(now, item, finding), self._logged.get(label)
        self._logged[label] = _Logged(finding, replace(result, threshold=None) if result else finding.reason, known.key)
        if (
            logged
            and logged.result == self._logged[label].result
            and (result is None or logged.references == known.key)
        ):
            return None
        if result is None:
            assert finding.reason is not None
            return NewEntry(Facts(NoScoreShown(label, finding.reason)), "unscored", label)
        copied = self.last_copied[label] = tuple(reference.label for reference in now.alarms.copied_references(item))
        signature, references = self._signature(label, now.place(item)), " ".join(other.label for other in known.items)
        name = known.person.title if len(now.state.people) > 1 else ""
        event = ResultShown(label, result, signature, copied, known.person.number, name, references)
        return NewEntry(Facts(event), "found", label)

    def _signature(self, label: str, place: Place) -> int:
        """Return a scored place's number among a label's signatures. Each is known by the closest box that it had."""
        places = list(self._scored.get(label, ()))
        index = max((index for index, other in enumerate(places) if other.is_boxed_alike(place)), default=None)
        if index is None:
            index = len(places)
            places.append(place)
        elif place.boxed_area < places[index].boxed_area:
            places[index] = place
        self._scored[label] = tuple(places)
        return index + 1


def _row(now: Snapshot, item: Item) -> Row | None:
    reading, finding, known = now.recorded(item), now.own_finding(item), now.known(item)
    if reading is None:
        return None
    if finding is None or finding is NOT_RECORDED:
        return Row(reading)
    group = now.results.copies.groups.get(item.region, ())
    first = next((now.state.by_region[region][0].label for region in group if region in now.state.by_region), "")
    return Row(
        reading, Outcome(finding, first, now.person_of(item), known.results.left_out.get(known.finding_key(item)))
    )
