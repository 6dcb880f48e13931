"""The case: the one object that the window, the command line and the report read."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime

from sigverify_gui.base.work import Progress, silent
from sigverify_gui.casework.actions import Action, AddQuestioned, AddReferences, SetOperatingPoint, SetTerms
from sigverify_gui.casework.snapshot import Enrolment, LogEntry, Snapshot
from sigverify_gui.casework.state import CaseState, Item
from sigverify_gui.engine.finding import Finding
from sigverify_gui.engine.profile_file import default_profile
from sigverify_gui.engine.verdict import Decision, OperatingPoint
from sigverify_gui.imaging.cutting import Cutting
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.imaging.source import Source

KEPT_ENROLMENTS = 4  # so that undoing a change to the references needs no training


class Case:
    """A state, the actions that led to it, and a log that only grows. Use it from one thread."""

    def __init__(self, state: CaseState | None = None) -> None:
        self._state = state or CaseState(default_profile(), default_profile().settings)
        self._preview: OperatingPoint | None = None
        self._undoable: list[tuple[Action, CaseState]] = []  # each with the state before it
        self._redoable: list[Action] = []
        self._log: tuple[LogEntry, ...] = ()
        self._logged: dict[str, tuple[Finding, Decision]] = {}
        self._first: dict[str, str] = {}
        self._labels: Counter[str] = Counter()
        self._inks: dict[Cutting, Ink | str] = {}
        self._enrolments: dict[object, Enrolment] = {}
        self._observers: list[Callable[[], None]] = []
        self._now = self._snapshot()

    @property
    def now(self) -> Snapshot:
        """The case as it stands. A snapshot may be handed to another thread."""
        return self._now

    def observe(self, observer: Callable[[], None]) -> None:
        """Have a function called after every change."""
        self._observers.append(observer)

    def add_references(self, sources: Iterable[Source | Cutting], replacing: tuple[Item, ...] = ()) -> tuple[Item, ...]:
        items = self._items("K", sources)
        self.do(AddReferences(items, replacing))
        return items

    def add_questioned(self, sources: Iterable[Source | Cutting]) -> tuple[Item, ...]:
        items = self._items("Q", sources)
        self.do(AddQuestioned(items))
        return items

    def _items(self, letter: str, sources: Iterable[Source | Cutting]) -> tuple[Item, ...]:
        cuttings = (one if isinstance(one, Cutting) else Cutting(one) for one in sources)
        items = tuple(Item(f"{letter}{n}", cutting) for n, cutting in enumerate(cuttings, self._labels[letter] + 1))
        self._labels[letter] += len(items)
        return items

    def keep_odd_references(self) -> None:
        """Confirm the references that do not look like the others, if there are any."""
        model, terms = self._now.model, self._state.terms
        if model and model.odd:
            self.do(SetTerms(replace(terms, kept=terms.kept | model.odd), keeping=tuple(self._now.odd_references())))

    def do(self, action: Action) -> None:
        """Apply an action and log it. One that changes nothing is ignored."""
        self.settle()
        if action.apply(self._state) != self._state:
            self._redoable.clear()
            self._apply(action, action.describe())

    def preview(self, point: OperatingPoint) -> None:
        """Show an operating point at once. It becomes one action when the slider settles."""
        self._preview = point
        self._changed()

    def settle(self) -> None:
        """Make the previewed operating point, if any, an action."""
        point, self._preview = self._preview, None
        if point:
            self.do(SetOperatingPoint(point))

    @property
    def undoable(self) -> Action | None:
        return self._undoable[-1][0] if self._undoable else None

    @property
    def redoable(self) -> Action | None:
        return self._redoable[-1] if self._redoable else None

    def undo(self) -> None:
        self.settle()
        if self._undoable:
            action, self._state = self._undoable.pop()
            self._redoable.append(action)
            self.note(f"Undone: {action.describe()}")

    def redo(self) -> None:
        self.settle()
        if self._redoable:
            action = self._redoable.pop()
            self._apply(action, f"Redone: {action.describe()}")

    def clear_undo(self) -> None:
        """Make the present state the earliest that undo can reach."""
        self._undoable.clear()

    def _apply(self, action: Action, entry: str) -> None:
        self._undoable.append((action, self._state))
        self._state = action.apply(self._state)
        self.note(entry)

    def note(self, *entries: str) -> None:
        """Add to the log, followed by every result that is new."""
        time = datetime.now().astimezone()
        self._log += tuple(LogEntry(time, text) for text in (*entries, *self._new_results()))
        self._changed()

    def refresh(self) -> None:
        """Take in whatever `Snapshot.compute` has worked out."""
        self.note()

    def _new_results(self) -> list[str]:
        """Return an entry for each finding or verdict that differs from the last one logged for its item."""
        entries, now = [], self._snapshot(settled=True)
        for item in self._state.questioned:
            finding, decision = now.finding(item), now.verdict(item).decision
            before, decided = self._logged.get(item.label, (None, None))
            if finding and (finding is not before or decision != decided) and (result := now.result(item)):
                self._logged[item.label] = finding, decision
                self._first.setdefault(item.label, result)
                entries.append(f"Found for {item.label}: {result}.")
        return entries

    def compute(self, progress: Progress = silent) -> Snapshot:
        """Work everything out in this thread, and return the finished snapshot."""
        for _ in self._now.compute(progress):
            pass
        self.refresh()
        return self._now

    def _changed(self) -> None:
        self._now = self._snapshot()
        for observer in self._observers:
            observer()

    def _snapshot(self, settled: bool = False) -> Snapshot:
        state = replace(self._state, operating_point=self._preview) if self._preview and not settled else self._state
        key = frozenset(item.cutting for item in state.references), state.settings
        self._enrolments[key] = self._enrolments.pop(key, Enrolment())
        if len(self._enrolments) > KEPT_ENROLMENTS:
            del self._enrolments[next(iter(self._enrolments))]
        return Snapshot(state, self._log, self._inks, self._enrolments[key], self._first)
