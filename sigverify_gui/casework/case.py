"""The case: the one object that the window, the command line and the report read."""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.work import Progress, silent
from sigverify_gui.casework import analysis
from sigverify_gui.casework.actions import Action, AddQuestioned, AddReferences, Recompute, SetOperatingPoint, SetTerms
from sigverify_gui.casework.attachments import set_aside, with_cuttings
from sigverify_gui.casework.contents import Contents, StoredReport, Tally, sha256, to_document
from sigverify_gui.casework.leaving import on_other_signatures, remembering_alarms
from sigverify_gui.casework.ledger import Ledger
from sigverify_gui.casework.log import Draft, Kind, extended, now_in_iso
from sigverify_gui.casework.remarks import RecordView
from sigverify_gui.casework.snapshot import Snapshot
from sigverify_gui.casework.state import Authorisation, CaseState, Item, OwnView
from sigverify_gui.casework.worked import Enrolment, Pictures
from sigverify_gui.engine.profile_file import default_profile
from sigverify_gui.engine.verdict import OperatingPoint
from sigverify_gui.imaging.cutting import Cutting
from sigverify_gui.imaging.files.source import Source

KEPT_ENROLMENTS = 4  # so that undoing a change to the references needs no training
TAKE_IN_EVERY_S = 1.0
UNDONE = "Undone: "
AUTHORISED = "This case is authorised, and so cannot be changed. Further work starts a new draft."
FOREIGN = "These findings are from another version of the engine. Ask for new ones before changing what they rest on."


class Case:
    """A state, the actions that led to it, and a log that only grows. Use it from one thread."""

    def __init__(self, start: CaseState | Contents | None = None) -> None:
        start = start or CaseState(default_profile(), default_profile().settings)
        contents = start if isinstance(start, Contents) else Contents(start, to_document(start))
        self._state, self._document, self._log = contents.state, contents.document, contents.log
        self.report, self._labels = contents.report, Counter(contents.tally.labels)
        self.barred: str | None = None  # why changes could not be kept, if they could not
        self._preview: OperatingPoint | None = None
        self._undoable: list[tuple[Action, CaseState]] = []  # each with the state before it
        self._redoable: list[tuple[Action, CaseState]] = []  # and after it
        self._pictures = Pictures()
        self._enrolments: dict[object, Enrolment] = {}
        self._observers: list[Callable[[], None]] = []
        self._now = self._snapshot(self._state)
        self._ledger = Ledger(self._now, contents)
        self.contents = contents  # what its file is to hold

    @property
    def now(self) -> Snapshot:
        """The case as it stands. A snapshot may be handed to another thread."""
        return self._now

    @property
    def read_only(self) -> str | None:
        """Why the case can only be looked at, if that is so."""
        return AUTHORISED if self._state.authorisation else self.barred

    def observe(self, observer: Callable[[], None]) -> None:
        """Have a function called after every change."""
        self._observers.append(observer)

    def ignore(self, observer: Callable[[], None]) -> None:
        self._observers = [one for one in self._observers if one != observer]

    def add_references(self, sources: Iterable[Source | Cutting], replacing: tuple[Item, ...] = ()) -> tuple[Item, ...]:
        items = self._items("K", sources)
        self.do(AddReferences(items, replacing))
        return items

    def add_questioned(self, sources: Iterable[Source | Cutting]) -> tuple[Item, ...]:
        items = self._items("Q", sources)
        self.do(AddQuestioned(items))
        return items

    def borrow_references(self, references: tuple[Item, ...]) -> None:
        """Add another case's references, with their notes."""
        labelled = self._items("K", (item.cutting for item in references))
        self.do(
            AddReferences(tuple(replace(old, label=new.label) for old, new in zip(references, labelled, strict=True)))
        )

    def _items(self, letter: str, sources: Iterable[Source | Cutting]) -> tuple[Item, ...]:
        cuttings = (one if isinstance(one, Cutting) else Cutting(one) for one in sources)
        items = tuple(Item(f"{letter}{n}", cutting) for n, cutting in enumerate(cuttings, self._labels[letter] + 1))
        self._labels[letter] += len(items)
        return items

    def keep_odd_references(self) -> None:
        """Confirm the references that do not look like the others, if there are any."""
        roll, terms = self._now.enrolment.roll, self._state.terms
        if roll and roll.odd:
            self.do(SetTerms(replace(terms, kept=terms.kept | roll.odd), keeping=tuple(self._now.odd_references())))

    def record_view(self, item: Item, text: str) -> None:
        """Record the examiner's own view of an item. The case, not the examiner, says whether it was blind."""
        self.refresh()
        self.do(RecordView(item, OwnView(text, blind=not self._ledger.has_shown(self._now, item))))

    def do(self, action: Action) -> None:
        """Apply an action and log it. One that changes nothing is ignored."""
        self.settle()
        elsewhere = on_other_signatures(self._now, action.recut, self._ledger)
        after = with_cuttings(self._state, action.recut, elsewhere) if elsewhere else action.apply(self._state)
        if after == self._state:
            return
        if self.read_only:
            raise SigverifyError(self.read_only)
        if (
            self._now.foreign
            and action.bears_on_findings(self._state)
            and not isinstance(action, SetOperatingPoint | Recompute)
        ):
            raise SigverifyError(FOREIGN)
        self._redoable.clear()
        self._undoable.append((action, self._state))
        if isinstance(action, Recompute):
            self._pictures = Pictures()
            self.clear_undo()
        self._become(action, after)

    def preview(self, point: OperatingPoint) -> None:
        """Show an operating point at once. It becomes one action when the slider settles, unless that is barred."""
        self._preview = point
        self._changed()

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
            self._redoable.append((action, self._state))
            self._become(action, before, UNDONE)

    def redo(self) -> None:
        self.settle()
        if self._redoable:
            action, after = self._redoable.pop()
            self._undoable.append((action, self._state))
            self._become(action, after, "Redone: ")

    def clear_undo(self) -> None:
        """Make the present state the earliest and the latest that undo and redo can reach."""
        self._undoable.clear()
        self._redoable.clear()

    def _become(self, action: Action, state: CaseState, prefix: str = "") -> None:
        recut = [label for label, _ in action.recut]
        state = remembering_alarms(self._now, state, recut)
        self._document, self._state, before = to_document(state), state, self._state
        kind: Kind = "change" if action.bears_on_findings(state if prefix == UNDONE else before) else "note"
        seal, lost = sha256(self._document), "" if prefix == UNDONE else set_aside(before, state)
        self._ledger.note_recut(recut)
        draft: Draft = kind, action.about, seal, f"{prefix}{action.describe()} {lost}".strip()
        self._write([draft], self._ledger.touched(before, self._snapshot(state)))

    def note(self, text: str) -> None:
        """Add to the log, unless the case is only being looked at."""
        self._write([("note", "", sha256(self._document), text)])

    def refresh(self) -> None:
        """Take in whatever `analysis.compute` has worked out."""
        self._write([])

    def _write(self, drafts: list[Draft], touched: Iterable[Item] = ()) -> None:
        if not self.read_only:
            now = self._snapshot(self._state)
            self._log = extended(self._log, [*drafts, *self._ledger.take_in(now, touched)])
            self._gather(now)
        self._changed()

    def _gather(self, now: Snapshot) -> None:
        checked = now.copies_checked and now.pictures.matches is self._ledger.matches
        tally = Tally(now.enrolment.roll, checked, dict(self._labels), self._ledger.scored_before(self._state))
        self.contents = Contents(self._state, self._document, self._log, dict(self._ledger.rows), tally, self.report)

    def compute(self, progress: Progress = silent, only: tuple[Item, ...] | None = None) -> Snapshot:
        """Work everything out in this thread, and return the finished snapshot. What is done is kept on the way.

        With `only`, it is as if the case held no other questioned item, so the work does not grow with the case.
        """

        def part() -> Snapshot:
            return self._now if only is None else replace(self._now, state=replace(self._now.state, questioned=only))

        last = time.monotonic()
        try:
            for _ in analysis.compute(part(), progress):
                if time.monotonic() - last > TAKE_IN_EVERY_S:
                    self.refresh()
                    last = time.monotonic()
        finally:
            self.refresh()
        return part()

    def as_draft(self) -> Snapshot:
        """Return the case for any new export. Only the stored report is authorised, and a mere preview never counts."""
        self.settle()
        self._preview = None
        self.refresh()
        return self._snapshot(replace(self._state, authorisation=None)) if self.report else self._now

    def authorising(self, by: str) -> Snapshot:
        """Return the case as it will stand once authorised, for the report that `authorise` then stores."""
        if self.read_only or not by.strip():
            raise SigverifyError(self.read_only or "A report is authorised in somebody's name; give one.")
        self.settle()
        self.refresh()
        state = replace(self._state, authorisation=Authorisation(by.strip(), now_in_iso()))
        log = extended(self._log, [("note", "", sha256(to_document(state)), f"Authorised by {by.strip()}.")])
        return replace(self._snapshot(state), log=log)

    def authorise(self, proposed: Snapshot, report: StoredReport) -> None:
        if proposed.log[:-1] != self._log or self._preview:
            raise SigverifyError("The case changed while its report was being written, so it was not authorised.")
        self._state, self._document, self._log = proposed.state, to_document(proposed.state), proposed.log
        self.report = report
        self.clear_undo()
        self._gather(proposed)
        self._changed()

    def start_new_draft(self) -> None:
        """Go on from an authorised case. Its file must be left first, so that it stays as it was."""
        if self.report:
            text = f"Began a new draft. The report authorised before has the SHA-256 {sha256(self.report.pdf)}."
            self._state, self.report, self._preview = replace(self._state, authorisation=None), None, None
            self._document = to_document(self._state)
            self.note(text)

    def _changed(self) -> None:
        self._now = self._snapshot(
            replace(self._state, operating_point=self._preview) if self._preview else self._state
        )
        for observer in self._observers:
            observer()

    def _snapshot(self, state: CaseState) -> Snapshot:
        key = tuple((item.label, item.cutting) for item in state.references), state.settings, state.engine_version
        self._enrolments[key] = self._enrolments.pop(key, Enrolment())
        if len(self._enrolments) > KEPT_ENROLMENTS:
            del self._enrolments[next(iter(self._enrolments))]
        return Snapshot(state, self._log, self._pictures, self._enrolments[key])
