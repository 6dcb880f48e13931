"""The rules of the copy alarm within a case: what raises it, what answers it, and how it outlives an item."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING

from sigverify_gui.base.caveat import warning
from sigverify_gui.base.messages import MOST_NAMED
from sigverify_gui.case.state import Alarm, Item, ItemName, ItemRole
from sigverify_gui.engine.verification.finding import Finding

if TYPE_CHECKING:
    from sigverify_gui.case.snapshot import Snapshot


@dataclass(frozen=True)
class CopyAlarms:
    _now: "Snapshot"

    def copied_references(self, item: Item) -> list[Item]:
        """Return the references that raised an item's alarm."""
        finding, references = self._now.own_finding(item), self._now.known(item).by_digest
        return [references[digest] for digest in finding.copies if digest in references] if finding else []

    def duplicates(self, item: Item) -> Iterator[Item]:
        """Yield the other questioned items that seem to come from the same act of writing, and are not explained.

        One file that is listed twice is plainly one document.
        """
        state = self._now.state
        for region in self._now.results.copies.groups.get(item.region, ()):
            if region != item.region:
                explained = state.same_document_as.get(item.label, ())
                yield from (other for other in state.by_region.get(region, ()) if other not in explained)

    def matches(self, item: Item, most: int = MOST_NAMED) -> list[Item]:
        """Return the first few items that an item's alarm is about, references first."""
        return [*self.copied_references(item), *islice(self.duplicates(item), most)][:most]

    def lost_matches(self, item: Item) -> list[ItemName]:
        """Return the signatures that raised an item's alarm, and left the case with it unanswered."""
        return list(dict.fromkeys(alarm.name for alarm in self._lost_alarms(item)))

    def _lost_alarms(self, item: Item) -> Iterator[Alarm]:
        """Items from one act of writing share their alarms, and an answer for any one of them."""
        now, state = self._now, self._now.state
        if not state.alarms:
            return
        group = islice(now.results.copies.groups.get(item.region, ()), MOST_NAMED)
        scans = [item, *(other for region in group for other in state.by_region.get(region, ()))]
        labels = {scan.label for scan in scans}
        answered = {name.label for label, name in state.withdrawn if label in labels}
        for scan in filter(now.reading, scans):
            for alarm in state.alarms_by_page.get((scan.source.sha256, scan.region.page or 1), ()):
                is_its_own = alarm.questioned.is_same(now.place(scan))
                if is_its_own and alarm.name.label not in answered and not self.still_has(alarm, item):
                    yield alarm

    def still_has(self, alarm: Alarm, questioned: Item | None = None) -> bool:
        """Say whether the other signature of an alarm is in the case, on the side where it was.

        A reference must also be among those that the `questioned` item is compared with.
        """
        now = self._now
        present = list(now.state.by_file.get(alarm.other.sha256, ()))
        if questioned and alarm.with_reference:
            present = [item for item in present if item.person == now.person_of(questioned)]
        return any(
            item.is_reference == alarm.with_reference and not now.problem(item) and alarm.other.is_same(now.place(item))
            for item in present
        )

    def added_to(self, finding: Finding, item: Item) -> Finding | None:
        """Return an item's own finding with the alarms and the answers that the rest of the case gives it.

        Return None where a signature that it matched has changed, and the copy check has yet to run again.
        """
        now, state = self._now, self._now.state
        group, lost = now.results.copies.groups.get(item.region, ()), self.lost_matches(item)
        withdrawn = [name for label, name in state.withdrawn if label == item.label]
        if not (group or lost or withdrawn):
            return finding
        duplicates = tuple(other.title for other in islice(self.duplicates(item), MOST_NAMED + 1))
        is_settled = duplicates or lost or now.from_other_engine or now.copies_checked
        if not is_settled and any(region not in state.by_region for region in group):
            return None
        answers = [warning("same-document", other=other.title) for other in state.same_document_as.get(item.label, ())]
        for name in withdrawn:
            variant = "reference" if name.role == ItemRole.REFERENCE else "removed"
            answers.append(warning("same-document", variant, other=name.title))
        alarms = [warning("copy", "questioned", withholds=True, others=duplicates)] if duplicates else []
        if lost:
            alarms.append(warning("copy", "lost", withholds=True, others=tuple(name.title for name in lost)))
        finding = replace(finding, caveats=(*alarms, *answers, *finding.caveats))
        return replace(finding, log10_lr=None, at_bound=False) if alarms else finding

    def to_remember(self, leaving: Collection[str], last_copied: Mapping[str, Sequence[str]]) -> Iterator[Alarm]:
        """Yield every alarm that may lose one of its two signatures when some labels leave or get another box.

        `last_copied` gives the references that each label was last shown to copy, for a finding that is being redone.
        """
        now, items = self._now, self._now.state.by_label
        for item in now.state.questioned:
            if now.own_finding(item):
                references = self.copied_references(item)
            else:
                references = [items[label] for label in last_copied.get(item.label, ()) if label in items]
            others = (other for side in (references, self.duplicates(item)) for other in side)
            affected = (other for other in others if other.label in leaving or item.label in leaving)
            for other in islice(affected, MOST_NAMED):
                if not now.place(item).is_same_scan(now.place(other)):  # a file that was added twice needs no answer
                    yield Alarm(now.place(item), now.place(other), other.name)
            for alarm in self._lost_alarms(item):  # each scan takes its own copy of the alarms that it shares
                yield replace(alarm, questioned=now.place(item))
