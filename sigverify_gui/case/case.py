"""The case: the one owner of its state, which the window, the command line and the report read."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.messages import Message
from sigverify_gui.base.parallel import Progress, silent
from sigverify_gui.case.actions.annotations import RecordView
from sigverify_gui.case.actions.base import Action
from sigverify_gui.case.actions.cascade import lost_work, with_regions
from sigverify_gui.case.actions.items import AddQuestioned, AddReferences
from sigverify_gui.case.actions.options import KeepOddReferences, Recompute, SetOperatingPoint
from sigverify_gui.case.actions.people import AddPerson, RenamePerson
from sigverify_gui.case.analysis import compute as analysis
from sigverify_gui.case.analysis.results import ItemRead, Result, Results
from sigverify_gui.case.audit.events import Authorised, DraftBegun, Event, Facts, Step
from sigverify_gui.case.audit.log import Kind, NewEntry, extended, now_in_iso
from sigverify_gui.case.audit.recorder import Recorder
from sigverify_gui.case.ink_summary import reading_of
from sigverify_gui.case.place import keeps_signature
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import Authorisation, CaseState, Item, ItemRole, OwnView, Person
from sigverify_gui.case.storage.codec import encode, encode_state
from sigverify_gui.case.storage.contents import Contents, StoredReport, sha256
from sigverify_gui.engine.profile.file import default_profile
from sigverify_gui.engine.verification.verdict import OperatingPoint
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.intake import Taken
from sigverify_gui.imaging.region import SignatureRegion

TAKE_IN_EVERY_S = 1.0
PERSON = "P"  # beside the counts of labels, so that a removed person's number is not given again
AUTHORISED = "This case is authorised, and so cannot be changed. Further work starts a new draft."
OTHER_ENGINE = (
    "These findings are from another version of the engine. Ask for new ones before changing what they rest on."
)
Signature = Source | SignatureRegion | Taken | ItemRead


def summarised(signatures: Iterable[Signature]) -> list[Signature]:
    """Sum up any inks that come with some signatures. A worker can do this, so that adding them is quick."""
    return [_summarised(signature) for signature in signatures]


def _summarised(signature: Signature) -> SignatureRegion | ItemRead:
    if not isinstance(signature, tuple):
        return SignatureRegion(signature) if isinstance(signature, Source) else signature
    region, ink = signature
    return ItemRead(region, reading_of(ink), None if isinstance(ink, Message) else ink) if ink else region


def _references_by_person(state: CaseState) -> set[tuple[str, int | None]]:
    return {(item.label, item.person) for item in state.references}


def _with_notes_of(replaced: Sequence[Item], items: tuple[Item, ...]) -> tuple[Item, ...]:
    """Give the signatures on a page the notes of the item that stood for that page."""
    if not replaced:
        return items
    notes = {(item.source, item.region.page): item.notes for item in replaced}
    return tuple(replace(item, notes=notes.get((item.source, item.region.page), item.notes)) for item in items)


class Case:
    """A state, the actions that led to it, its results, and a log that only grows. Use it from one thread."""

    def __init__(self, start: CaseState | Contents | None = None) -> None:
        start = start or CaseState(default_profile(), default_profile().settings)
        self.contents = start if isinstance(start, Contents) else Contents(start, encode_state(start))
        """What its file is to hold."""
        self.barred: str | None = None  # why changes could not be kept, if they could not
        self._settled = self._now = self.contents.snapshot()  # without and with a preview of the threshold
        self._document, self._document_sha256 = self.contents.document, sha256(self.contents.document)
        self._recorder = Recorder(self._now, self.contents)
        self._labels_given = Counter(self.contents.metadata.labels)
        self._preview: OperatingPoint | None = None
        self._is_behind = False  # results may have come while nothing could be recorded
        self._undoable: list[tuple[Action, CaseState]] = []  # each with the state before it
        self._redoable: list[tuple[Action, CaseState]] = []  # and after it
        self._observers: list[Callable[[], None]] = []

    @property
    def now(self) -> Snapshot:
        """The case as it stands. A snapshot may be handed to another thread."""
        return self._now

    @property
    def report(self) -> StoredReport | None:
        """The authorised report."""
        return self.contents.report

    @property
    def read_only(self) -> str | None:
        """Why the case can only be looked at, if that is so."""
        return AUTHORISED if self._settled.state.authorisation else self.barred

    def observe(self, observer: Callable[[], None]) -> None:
        """Have a function called after every change."""
        self._observers.append(observer)

    def ignore(self, observer: Callable[[], None]) -> None:
        self._observers = [other for other in self._observers if other != observer]

    # Actions

    def add_references(
        self, signatures: Iterable[Signature], replacing: tuple[Item, ...] = (), person: int | None = None
    ) -> tuple[Item, ...]:
        """Add references of one person, by default the first."""
        people = self._settled.state.people
        items = _with_notes_of(replacing, self._new_items(ItemRole.REFERENCE, signatures, person or people[0].number))
        names = [other.title for other in people if other.number == (person or people[0].number) and len(people) > 1]
        self.do(AddReferences(items, replacing, *names))
        return items

    def add_questioned(self, signatures: Iterable[Signature], replacing: tuple[Item, ...] = ()) -> tuple[Item, ...]:
        items = _with_notes_of(replacing, self._new_items(ItemRole.QUESTIONED, signatures))
        self.do(AddQuestioned(items, replacing))
        return items

    def add_person(self, name: str) -> Person:
        """Add a person. In a case that has only an unnamed one without references, that one gets the name."""
        state = self._settled.state
        if len(state.people) == 1 and not (state.people[0].name or state.references):
            person = replace(state.people[0], name=name)
            self.do(RenamePerson(person))
            return person
        number = 1 + max(self._labels_given[PERSON], *(person.number for person in state.people))
        self._labels_given[PERSON] = number
        self.do(AddPerson(person := Person(number, name)))
        return person

    def borrow_references(self, references: tuple[Item, ...]) -> None:
        """Add another case's references, with their notes."""
        labelled = self._new_items(ItemRole.REFERENCE, (item.region for item in references))
        relabelled = (replace(old, label=new.label) for old, new in zip(references, labelled, strict=True))
        self.do(AddReferences(tuple(relabelled)))

    def _new_items(
        self, role: ItemRole, signatures: Iterable[Signature], person: int | None = None
    ) -> tuple[Item, ...]:
        """Give out labels, and keep any ink that was read while the signatures were being found."""
        items, read = [], []
        for signature in map(_summarised, signatures):
            region = signature.region if isinstance(signature, ItemRead) else signature
            self._labels_given[role.value] += 1
            items.append(Item(f"{role}{self._labels_given[role]}", region, person=person))
            if isinstance(signature, ItemRead):
                read.append(signature)
        if read and not self._settled.from_other_engine:
            self._settled = self._settled.including(read)
        return tuple(items)

    def keep_odd_references(self, among: Item | None = None) -> None:
        """Confirm the references that do not look like the others: of one item's person, or of everybody."""
        for known in [self._now.known(among)] if among else self._now.reference_sets.values():
            if known.summary and known.odd:
                self.do(KeepOddReferences(tuple(known.odd), known.summary.odd))

    def record_view(self, item: Item, text: str) -> None:
        """Record the examiner's own view of an item. The case, not the examiner, says whether it was blind."""
        self.do(RecordView(item, OwnView(text, blind=not self._recorder.has_shown(self._now, item))))

    def do(self, action: Action) -> None:
        """Apply an action and log it. One that changes nothing is ignored."""
        self.settle()
        before = self._settled.state
        elsewhere = frozenset(label for label, region in action.new_regions if self._leaves_signature(label, region))
        after = with_regions(before, action.new_regions, elsewhere) if elsewhere else action.apply(before)
        if after == before:
            return
        if self.read_only:
            raise SigverifyError(self.read_only)
        needs_engine = action.bears_on_findings(before) and not isinstance(action, SetOperatingPoint | Recompute)
        if needs_engine and self._settled.from_other_engine:
            raise SigverifyError(OTHER_ENGINE)
        self._redoable.clear()
        self._undoable.append((action, before))
        if isinstance(action, Recompute):
            self._settled = replace(self._settled, results=Results())
            self.clear_undo()
        self._become(action, after)

    def _leaves_signature(self, label: str, region: SignatureRegion) -> bool:
        """Say whether a new region leaves an item's signature. A page that showed none has none to leave."""
        now, item = self._settled, self._settled.state.by_label.get(label)
        if item is None or (item.region.box is None and now.problem(item) and not (item.view or item.conclusion)):
            return False
        return not keeps_signature(item.region, [now.place(item), *self._recorder.scored_in(now, item)], region)

    def preview(self, point: OperatingPoint) -> None:
        """Show an operating point at once. It becomes one action when the slider settles, unless that is barred."""
        self._preview = point
        self._announce()

    def settle(self) -> None:
        """Make the previewed operating point, if any, an action."""
        if self._preview and not self.read_only:
            point, self._preview = self._preview, None
            self.do(SetOperatingPoint(point))

    @property
    def undoable(self) -> Action | None:
        return self._undoable[-1][0] if self._undoable else None

    @property
    def redoable(self) -> Action | None:
        return self._redoable[-1][0] if self._redoable else None

    def undo(self) -> None:
        self.settle()
        if self._undoable:
            action, before = self._undoable.pop()
            self._redoable.append((action, self._settled.state))
            self._become(action, before, "undone")

    def redo(self) -> None:
        self.settle()
        if self._redoable:
            action, after = self._redoable.pop()
            self._undoable.append((action, self._settled.state))
            self._become(action, after, "redone")

    def clear_undo(self) -> None:
        """Make the present state the earliest and the latest that undo and redo can reach."""
        self._undoable.clear()
        self._redoable.clear()

    def _become(self, action: Action, state: CaseState, step: Step = "done") -> None:
        before, moved = self._settled.state, {label for label, _ in action.new_regions}
        reassigned = {label for label, *_ in _references_by_person(before) - _references_by_person(state)}
        if leaving := (before.by_label.keys() - state.by_label.keys()) | moved | reassigned:
            # Only the reading of a new region will show whether it still has its signature.
            endangered = self._settled.alarms.to_remember(leaving, self._recorder.last_copied)
            alarms = tuple(dict.fromkeys([*before.alarms, *endangered]))
        else:
            alarms = before.alarms
        state = state if alarms == state.alarms else replace(state, alarms=alarms)
        kind: Kind = "change" if action.bears_on_findings(state if step == "undone" else before) else "note"
        facts = Facts(action.event(), step, None if step == "undone" else lost_work(before, state))
        self._recorder.note_moved(moved)
        self._set_state(state)
        touched = self._recorder.touched_by_change(before, self._settled)
        self._write([NewEntry(facts, kind, action.about)], touched)

    def _set_state(self, state: CaseState) -> None:
        now = self._settled.changed(state=state, revision=self._settled.revision + 1)
        now = now.changed(results=now.results.keeping([known.key for known in now.reference_sets.values()]))
        ready = analysis.interpretations(now)
        self._settled = now.including(ready) if ready else now
        self._document = encode_state(state)
        self._document_sha256 = sha256(self._document)

    def note(self, event: Event) -> None:
        """Add to the log, unless the case is only being looked at."""
        self._write([NewEntry(Facts(event))])

    # Results

    def take_in(self, results: Sequence[Result]) -> None:
        """Take in what a worker has worked out, from this snapshot or an earlier one."""
        before = self._settled
        if results:
            self._settled = before.including(results).changed(revision=before.revision + 1)
        self._write([], self._recorder.touched_by_results(before, self._settled, results))

    def work(self, results: Iterable[Result]) -> None:
        """Draw results from some work in this thread. What is done is kept on the way, and if the work stops."""
        waiting, last = list[Result](), time.monotonic()
        try:
            for result in results:
                waiting.append(result)
                if time.monotonic() - last > TAKE_IN_EVERY_S:
                    ready, waiting, last = waiting, [], time.monotonic()
                    self.take_in(ready)
        finally:
            self.take_in(waiting)

    def compute(self, progress: Progress = silent, only: tuple[Item, ...] | None = None) -> Snapshot:
        """Work everything out in this thread, and return the finished snapshot.

        With `only`, it is as if the case held no other questioned item, so the work does not grow with the case.
        """
        self.work(analysis.compute(self.part(only), progress))
        return self.part(only)

    def part(self, only: tuple[Item, ...] | None) -> Snapshot:
        """Return the case as if it held only some of its questioned items."""
        return self._now if only is None else replace(self._now, state=replace(self._now.state, questioned=only))

    def _write(self, entries: list[NewEntry], touched: Iterable[Item] = ()) -> None:
        now = self._settled
        # Another engine's results are never changed, so until its log grows its file stays as it was written.
        if self.read_only:
            self._is_behind = True
        elif entries or not now.from_other_engine:
            entries = [*entries, *self._recorder.record(now, now.state.items if self._is_behind else touched)]
            self._is_behind = False
            now = self._settled = now.changed(log=extended(now.log, entries, self._document_sha256))
            metadata = self._recorder.metadata(now, self._labels_given)
            self.contents = Contents(now.state, self._document, now.log, dict(self._recorder.rows), metadata)
        self._announce()

    def _announce(self) -> None:
        now = self._settled
        self._now = now.changed(state=replace(now.state, operating_point=self._preview)) if self._preview else now
        for observer in self._observers:
            observer()

    # Authorising

    def as_draft(self) -> Snapshot:
        """Return the case for any new export. Only the stored report is authorised, and a mere preview never counts."""
        self.settle()
        self._preview = None
        self._announce()
        now = self._settled
        return now.changed(state=replace(now.state, authorisation=None)) if self.report else now

    def authorising(self, by: str) -> Snapshot:
        """Return the case as it will stand once authorised, for the report that `authorise` then stores."""
        if self.read_only or not by.strip():
            raise SigverifyError(self.read_only or "A report is authorised in somebody's name; give one.")
        self.settle()
        now, state = self._settled, replace(self._settled.state, authorisation=Authorisation(by.strip(), now_in_iso()))
        entry = NewEntry(Facts(Authorised(by.strip(), self._results_sha256())))
        return now.changed(state=state, log=extended(now.log, [entry], sha256(encode_state(state))))

    def _results_sha256(self) -> str:
        return encode(replace(self.contents, as_read=None)).digests.of_results

    def authorise(self, proposed: Snapshot, report: StoredReport) -> None:
        event = proposed.log[-1].event
        unchanged = proposed.log[:-1] == self._settled.log and not self._preview
        if not (unchanged and isinstance(event, Authorised) and event.results_sha256 == self._results_sha256()):
            raise SigverifyError("The case changed while its report was being written, so it was not authorised.")
        self._set_state(proposed.state)
        self._settled = self._settled.changed(log=proposed.log)
        self.contents = replace(
            self.contents, state=proposed.state, document=self._document, log=proposed.log, report=report, as_read=None
        )
        self.clear_undo()
        self._announce()

    def start_new_draft(self) -> None:
        """Go on from an authorised case. Its file must be left first, so that it stays as it was."""
        if self.report:
            event, self._preview = DraftBegun(sha256(self.report.pdf), encode(self.contents).seal), None
            self._set_state(replace(self._settled.state, authorisation=None))
            self.note(event)
