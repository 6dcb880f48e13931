"""What the window is looking at: the case, the selection, and the work under way."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer, Signal

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.files import is_folder
from sigverify_gui.base.parallel import Progress, give_back_memory
from sigverify_gui.case.actions.base import Action
from sigverify_gui.case.actions.cascade import lost_work
from sigverify_gui.case.actions.people import MOST_PEOPLE
from sigverify_gui.case.analysis import compute as analysis
from sigverify_gui.case.analysis.results import Result as CaseResult
from sigverify_gui.case.analysis.sensitivity import leave_each_out
from sigverify_gui.case.case import Case, Signature, summarised
from sigverify_gui.case.demo import demo_case
from sigverify_gui.case.reference_set import ReferenceSet
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import Item
from sigverify_gui.case.storage.autosave import Autosave
from sigverify_gui.case.storage.case_file import is_case
from sigverify_gui.engine.verification.verdict import OperatingPoint
from sigverify_gui.figures.comparison.signature import Placed
from sigverify_gui.figures.scene import Figure
from sigverify_gui.imaging.files.source import Source, entries, expand, printable, read_sources
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.imaging.intake import known_signatures, questioned_signatures
from sigverify_gui.imaging.region import pages
from sigverify_gui.text import log
from sigverify_gui.ui.app.error_log import reported
from sigverify_gui.ui.app.ink_loader import InkLoader
from sigverify_gui.ui.app.jobs import JobRunner, Result
from sigverify_gui.ui.app.selection import Selection
from sigverify_gui.ui.app.warm_up import WarmUp

SETTLE_MS, FREEING_MS = 600, 300
REFRESH_MS = (0, 20, 100, 10_000), (40, 40, 250, 700)  # for so many rows, the wait between two showings
SAVE_PATIENCE_S = 0.015  # an action is usually in the file before it is on the screen
ANALYSIS = "analysis"


def _folders_of_people(path: Path) -> list[Path]:
    """Return the folders in a folder that holds nothing else. Each is taken for one person's references."""
    with suppress(SigverifyError):
        if is_folder(path) and (inside := entries(path)) and all(map(is_folder, inside)):
            return inside
    return []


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
        self._freeing = QTimer(self, singleShot=True, interval=FREEING_MS)
        self._freeing.timeout.connect(self._give_back_memory)
        self.warm_up = WarmUp(self)
        self.warm_up.changed.connect(self.changed)
        self.warm_up.ended.connect(self.resume)
        self.warm_up.jobs.failed.connect(self.report_failure)
        self._saved_elsewhere.connect(self.saved, Qt.ConnectionType.QueuedConnection)
        self.jobs.failed.connect(self.report_failure)
        self.jobs.idle.connect(self._take_in)
        self._look_at(Autosave(Case(), unnamed, SAVE_PATIENCE_S))

    @property
    def case(self) -> Case:
        return self.autosave.case

    @property
    def known(self) -> ReferenceSet:
        """The references that are listed."""
        return self.selection.known(self.now)

    def open(self, case: Case | Autosave, discard: bool = False) -> None:
        """Leave the present case for another. With `discard`, an unnamed one is deleted."""
        self.settle()
        self.jobs.cancel()
        with self.trying():
            self.autosave.close(discard)
        self._look_at(case if isinstance(case, Autosave) else Autosave(case, self.unnamed, SAVE_PATIENCE_S))
        self.warm_up.forget()
        self._freeing.start()

    def _look_at(self, autosave: Autosave) -> None:
        self.autosave, self.selection, self._ink_loader = autosave, Selection(), InkLoader(self.jobs, self._take_in)
        self._analysed: object = None
        self._arrived: list[CaseResult] = []  # from the worker, and not yet in the case
        autosave.on_saved = self._saved_elsewhere.emit
        autosave.case.observe(self._case_changed)
        self.now: Snapshot = autosave.case.now
        self.selection = self.selection.kept_in(self.now)
        self.opened.emit()
        self._case_changed()

    def open_demo(self, discard: bool = False) -> None:
        self.ahead_of_analysis(lambda progress: [demo_case(progress)], lambda case: self.open(case, discard))

    def _give_back_memory(self) -> None:
        def work(_: Progress) -> list[None]:
            give_back_memory()
            return []

        self.jobs.start(work, lambda _: None, beside=True)

    @contextmanager
    def trying(self) -> Iterator[None]:
        """Show a refusal as a notice, and put back any control that had already moved."""
        try:
            yield
        except SigverifyError as error:
            self.noticed.emit(str(error))
            self.changed.emit()

    @property
    def recorded(self) -> Snapshot:
        """The case as a report gives it, without a threshold that is only being tried."""
        return self.now.changed(state=self.case.contents.state)

    def do(self, action: Action) -> None:
        if action.new_regions:
            self.settling.emit()  # what is being typed is about the signature that the box is leaving
        with self.trying():
            before = self.case.now.state
            self.case.do(action)
            if lost := lost_work(before, self.case.now.state):
                self.select(observation=None)
                self.noticed.emit(f"{log.lost_work(lost)} Undo brings that back.")

    def settle(self) -> None:
        """Bring the case and its log up to date with everything that is on the screen."""
        self.settling.emit()
        self.case.settle()
        self._take_in()

    def select(self, **changes: object) -> None:
        if (selection := self.selection.changed(**changes).kept_in(self.now)) != self.selection:
            self.selection = selection
            self.changed.emit()

    def ink(self, item: Item | None, strokes: bool = False) -> Ink | None:
        """Return an item's ink or, if it is not in memory, have it read and announce that."""
        return self._ink_loader.ink(self.now, item, strokes) if item and not self.warm_up.running else None

    def placed(self, item: Item | None) -> Placed | None:
        return self._ink_loader.placed(self.now, item) if item and not self.warm_up.running else None

    def unprocessed(self, item: Item | None, is_reference: bool, whole_page: bool = False) -> Figure | None:
        """While the kernels are not ready, return an item's file as it is; with no item, one that is being added."""
        if item is None:
            region = self.warm_up.dropped.get(is_reference)
            return self.warm_up.picture(region) if region else None
        reading = self.now.reading(item)
        around = item.region.box or (reading.extent if reading and reading.box else None)
        figure = self.warm_up.picture(item.region, None if whole_page else around)
        return replace(figure, title=f"{item.title} · as supplied") if figure else None

    def add(self, paths: Sequence[Path], as_references: bool) -> None:
        """Read files and folders in the background, and add them as one action. A case file is opened instead."""

        def read(progress: Progress) -> list[Source]:
            files = expand(paths)
            if not files:
                raise SigverifyError(f"There are no files in {', '.join(path.name for path in paths)}.")
            return read_sources(files, progress)

        if case := next(filter(is_case, paths), None):
            self.case_dropped.emit(case)
            return
        self.warm_up.note_dropped(paths, as_references)
        if len(paths) == 1 and as_references and (folders := _folders_of_people(paths[0])):
            self.add_people(folders)
        elif paths:
            self.add_sources(read, as_references)

    def add_sources(self, read: Callable[[Progress], list[Source]], as_references: bool) -> None:
        """Add references of the listed person, or questioned pages. Among several people, each signature is taken."""
        person = self.known.person.number

        def find(progress: Progress) -> Iterator[Sequence[Signature]]:
            sources = read(progress)
            if as_references:
                yield summarised(known_signatures(sources, progress))
            elif len(self.now.state.people) > 1:  # read late, since people may be added by a job ahead of this
                yield summarised(questioned_signatures(sources, progress))
            else:
                yield [(page, None) for file in sources for page in pages(file)]

        def receive(signatures: Sequence[Signature]) -> None:
            with self.trying():
                if as_references:
                    self.case.add_references(signatures, person=person)
                else:
                    self.select(questioned=self.case.add_questioned(signatures)[0], on_reference=False, chosen=False)

        self._add(find, receive)

    def add_people(self, folders: Sequence[Path]) -> None:
        """Add each folder's files as the references of a person with its name, who is added if need be."""

        def find(progress: Progress) -> Iterator[tuple[str, list[Signature]]]:
            if len(folders) > MOST_PEOPLE:
                raise SigverifyError(f"A case holds at most {MOST_PEOPLE} people; use Identify to search among more.")
            for folder in folders:
                sources = read_sources(expand([folder]), progress)
                yield printable(folder.name), summarised(known_signatures(sources, progress))

        def receive(found: tuple[str, list[Signature]]) -> None:
            name, signatures = found
            with self.trying():
                same = (person for person in self.now.state.people if person.name.casefold() == name.casefold())
                self.case.add_references(signatures, person=(next(same, None) or self.case.add_person(name)).number)

        self._add(find, receive)

    def _add(self, find: Callable[[Progress], Iterable[Result]], receive: Callable[[Result], None]) -> None:
        if self.case.read_only:
            self.noticed.emit(self.case.read_only)
        else:
            self.ahead_of_analysis(find, receive)

    def preview(self, point: OperatingPoint) -> None:
        self.case.preview(point)
        self._settle.start()

    def leave_each_out(self) -> None:
        now, item = self.now, self.selection.questioned
        if item:
            self.ahead_of_analysis(lambda progress: leave_each_out(now, [item], progress), self._took)

    def cancel(self) -> None:
        self.jobs.cancel()
        self._ink_loader.forget_requests()
        self.warm_up.forget()
        self._take_in()
        self.paused = analysis.has_work(self.now)
        self.changed.emit()

    def resume(self) -> None:
        self._analysed = None
        self._case_changed()

    def report_failure(self, error: BaseException) -> None:
        was_paused, self.paused = self.paused, analysis.has_work(self.now) and not self.jobs.running(ANALYSIS)
        self.noticed.emit(reported(error))
        if self.paused != was_paused:  # and only then, since it may be a redraw that failed
            self.changed.emit()

    def close(self, discard: bool = False) -> None:
        self.settle()
        self._settle.stop()
        self._refresh.stop()
        self._freeing.stop()
        self.warm_up.jobs.cancel()  # first, since any job may be waiting for the compiler
        self.jobs.close()
        self.warm_up.jobs.close()
        with self.trying():
            self.autosave.close(discard)

    def ahead_of_analysis(
        self, work: Callable[[Progress], Iterable[Result]], receive: Callable[[Result], None]
    ) -> None:
        """Run a short job ahead of the analysis, which then goes on from where it was."""
        self.jobs.cancel(ANALYSIS)
        self.jobs.start(work, receive)
        self._analysed = None
        self._take_in()

    def _case_changed(self) -> None:
        self.case.now.complete  # noqa: B018 (asked of the case's own snapshot, which hands the answer on to its next)
        self.now = self.case.now.changed(held=self._ink_loader.inks)
        self.selection = self.selection.kept_in(self.now)
        self._analyse()
        self.changed.emit()

    def _analyse(self) -> None:
        if self.now.state.basis != self._analysed and not self.warm_up.running:
            self._analysed, self.paused = self.now.state.basis, False
            self.jobs.cancel(ANALYSIS)
            now = self.now.including(self._arrived) if self._arrived else self.now
            if analysis.has_work(now):
                self.jobs.start(lambda progress: analysis.compute(now, progress), self._took, ANALYSIS)

    def _took(self, result: CaseResult) -> None:
        """A long batch is taken in less often, so that showing it costs the same share of the time."""
        self._arrived.append(result)
        if not self._refresh.isActive():
            self._refresh.start(int(np.interp(len(self.now.state.questioned), *REFRESH_MS)))

    def _take_in(self, more: Sequence[CaseResult] = ()) -> None:
        self._refresh.stop()
        results, self._arrived = [*self._arrived, *more], []
        self.case.take_in(results)
