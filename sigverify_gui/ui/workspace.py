"""What the window is looking at: the case, the selection, and the work under way."""

import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer, Signal

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.work import Progress, give_back_memory
from sigverify_gui.casework import analysis
from sigverify_gui.casework.actions import Action
from sigverify_gui.casework.attachments import set_aside
from sigverify_gui.casework.case import Case
from sigverify_gui.casework.case_file import is_case
from sigverify_gui.casework.demo import demo_case, rehearse
from sigverify_gui.casework.keeper import Keeper
from sigverify_gui.casework.sensitivity import leave_each_out
from sigverify_gui.casework.snapshot import Snapshot
from sigverify_gui.casework.state import Item
from sigverify_gui.engine.verdict import OperatingPoint
from sigverify_gui.figures.signature import Placed
from sigverify_gui.imaging.cutting import Cutting, known_signatures, pages
from sigverify_gui.imaging.files.source import Source, expand, read_sources
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.ui.at_hand import AtHand
from sigverify_gui.ui.faults import reported
from sigverify_gui.ui.jobs import JobRunner, Result
from sigverify_gui.ui.selection import Selection

SETTLE_MS, FREEING_MS = 600, 300
REFRESH_MS = (0, 20, 100, 10_000), (40, 40, 250, 700)  # for so many rows, the wait between two showings
SAVE_PATIENCE_S = 0.025  # an action is usually in the file before it is on the screen
ANALYSIS = "analysis"


def _free_the_last_case() -> None:
    gc.collect()
    give_back_memory()


class Workspace(QObject):
    """Every panel reads this, and redraws on `changed`. A case with no name is kept in the `unnamed` folder."""

    changed = Signal()
    noticed = Signal(str)  # something went wrong, in words
    opened = Signal()
    exported = Signal(object)
    settling = Signal()  # whatever is still being typed must now become an action
    saved = Signal()  # a save has ended, well or not
    case_dropped = Signal(object)
    _saved_elsewhere = Signal()

    def __init__(self, unnamed: Path | None = None) -> None:
        super().__init__()
        self.jobs, self.unnamed = JobRunner(self), unnamed
        self.paused = False  # the examiner cancelled the analysis
        self._settle = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settle.timeout.connect(lambda: self.case.settle())
        self._refresh = QTimer(self, singleShot=True)
        self._refresh.timeout.connect(self._take_in)
        self._saved_elsewhere.connect(self.saved, Qt.ConnectionType.QueuedConnection)
        self.jobs.failed.connect(self.report_failure)
        self.jobs.idle.connect(self._take_in)
        self._look_at(Keeper(Case(), unnamed, SAVE_PATIENCE_S))

    @property
    def case(self) -> Case:
        return self.keeper.case

    def open(self, case: Case | Keeper, discard: bool = False) -> None:
        """Leave the present case for another. With `discard`, an unnamed one is deleted."""
        self.settle()
        self.jobs.cancel()
        with self.trying():
            self.keeper.close(discard)
        self._look_at(case if isinstance(case, Keeper) else Keeper(case, self.unnamed, SAVE_PATIENCE_S))
        QTimer.singleShot(FREEING_MS, self, _free_the_last_case)

    def _look_at(self, keeper: Keeper) -> None:
        self.keeper, self.selection, self._at_hand = keeper, Selection(), AtHand(self.jobs, self.changed.emit)
        self._analysed: object = None
        keeper.on_saved = self._saved_elsewhere.emit
        keeper.case.observe(self._case_changed)
        self.now: Snapshot = keeper.case.now
        self.opened.emit()
        self._case_changed()

    def open_demo(self, discard: bool = False) -> None:
        self.ahead_of_analysis(lambda progress: [demo_case(progress)], lambda case: self.open(case, discard))

    def warm_up(self) -> None:
        """Load the compiled loops while the examiner is still choosing files."""

        def work(progress: Progress) -> list[None]:
            rehearse(progress)
            gc.freeze()
            return []

        self.jobs.start(work, lambda _: None)

    @contextmanager
    def trying(self) -> Iterator[None]:
        """Show a refusal as a notice, and put back any control that had already moved."""
        try:
            yield
        except SigverifyError as error:
            self.noticed.emit(str(error))
            self.changed.emit()

    def do(self, action: Action) -> None:
        if action.recut:
            self.settling.emit()  # what is being typed is about the signature that the box is leaving
        with self.trying():
            before = self.case.now.state
            self.case.do(action)
            if lost := set_aside(before, self.case.now.state):
                self.select(observation=None)
                self.noticed.emit(f"{lost} Undo brings that back.")

    def settle(self) -> None:
        """Bring the case and its log up to date with everything that is on the screen."""
        self.settling.emit()
        self.case.settle()
        self._take_in()

    def select(self, **changes: object) -> None:
        if (selection := self.selection.changed(**changes)) != self.selection:
            self.selection = selection
            self.changed.emit()

    def ink(self, item: Item | None) -> Ink | None:
        """Return an item's ink or, if it is not in memory, have it read and announce that."""
        return self._at_hand.ink(self.now, item) if item else None

    def placed(self, item: Item | None) -> Placed | None:
        return self._at_hand.placed(self.now, item) if item else None

    def add(self, paths: Sequence[Path], as_references: bool) -> None:
        """Read files and folders in the background, and add them as one action. A case file is opened instead."""

        def read(progress: Progress) -> list[Source]:
            files = expand(paths)
            if not files:
                raise SigverifyError(f"There are no files in {', '.join(path.name for path in paths)}.")
            return read_sources(files, progress)

        if case := next(filter(is_case, paths), None):
            self.case_dropped.emit(case)
        elif paths:
            self.add_sources(read, as_references)

    def add_sources(self, read: Callable[[Progress], list[Source]], as_references: bool) -> None:
        def cut(progress: Progress) -> Iterator[list[Cutting]]:
            sources = read(progress)
            yield (
                known_signatures(sources, progress)
                if as_references
                else [one for file in sources for one in pages(file)]
            )

        def receive(cuttings: list[Cutting]) -> None:
            with self.trying():
                if as_references:
                    self.case.add_references(cuttings)
                else:
                    self.select(questioned=self.case.add_questioned(cuttings)[0], on_reference=False, chosen=False)

        if self.case.read_only:
            self.noticed.emit(self.case.read_only)
        else:
            self.ahead_of_analysis(cut, receive)

    def preview(self, point: OperatingPoint) -> None:
        self.case.preview(point)
        self._settle.start()

    def leave_each_out(self) -> None:
        now, item = self.now, self.selection.questioned

        def work(progress: Progress) -> list[None]:
            leave_each_out(now, [item] if item else [], progress)
            return []

        self.ahead_of_analysis(work, lambda _: None)

    def cancel(self) -> None:
        self.jobs.cancel()
        self._at_hand.forget_requests()
        self.paused = analysis.has_work(self.now)
        self.case.refresh()

    def resume(self) -> None:
        self._analysed = None
        self._case_changed()

    def report_failure(self, error: BaseException) -> None:
        self.paused = analysis.has_work(self.now) and not self.jobs.running(ANALYSIS)
        self.noticed.emit(reported(error))

    def close(self, discard: bool = False) -> None:
        self.settle()
        self._settle.stop()
        self._refresh.stop()
        self.jobs.close()
        with self.trying():
            self.keeper.close(discard)

    def ahead_of_analysis(
        self, work: Callable[[Progress], Iterable[Result]], receive: Callable[[Result], None]
    ) -> None:
        """Run a short job ahead of the analysis, which then goes on from where it was."""
        self.jobs.cancel(ANALYSIS)
        self.jobs.start(work, receive)
        self._analysed = None
        self._analyse()

    def _case_changed(self) -> None:
        self.now = replace(self.case.now, held=self._at_hand.inks)
        self.selection = self.selection.kept_in(self.now)
        self._analyse()
        self.changed.emit()

    def _analyse(self) -> None:
        now, state = self.now, self.now.state
        wanted = state.references, state.questioned, state.settings, state.terms, state.profile, state.engine_version
        if wanted != self._analysed:
            self._analysed, self.paused = wanted, False
            self.jobs.cancel(ANALYSIS)
            if analysis.has_work(now):
                self.jobs.start(lambda progress: analysis.compute(now, progress), self._took, ANALYSIS)

    def _took(self, _: object) -> None:
        """A long batch is taken in less often, so that showing it costs the same share of the time."""
        if not self._refresh.isActive():
            self._refresh.start(int(np.interp(len(self.now.state.questioned), *REFRESH_MS)))

    def _take_in(self) -> None:
        self._refresh.stop()
        self.case.refresh()
