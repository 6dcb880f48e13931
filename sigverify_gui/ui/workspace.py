"""What the window is looking at: the case, the selection, and the work under way."""

import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from sigverify_gui.base.errors import SigverifyError, explained
from sigverify_gui.base.work import Progress, in_parallel
from sigverify_gui.casework.actions import SetProfile
from sigverify_gui.casework.case import Case
from sigverify_gui.casework.demo import demo_case, rehearse
from sigverify_gui.casework.sensitivity import leave_each_out
from sigverify_gui.casework.snapshot import Snapshot
from sigverify_gui.casework.state import Item
from sigverify_gui.engine.profile_file import load_profile
from sigverify_gui.engine.verdict import OperatingPoint
from sigverify_gui.figures.signature import Placed
from sigverify_gui.imaging.cutting import Cutting, known_signatures, pages
from sigverify_gui.imaging.source import Source, expand
from sigverify_gui.ui.jobs import JobRunner, Result

SETTLE_MS, REFRESH_MS = 600, 40
ANALYSIS = "analysis"


@dataclass(frozen=True)
class Selection:
    questioned: Item | None = None
    reference: Item | None = None
    on_reference: bool = False  # which of the two the single-signature views show
    retina: int | None = None  # from 0
    point: int | None = None  # among the questioned signature's scored points
    page: int | None = None  # of the subject's file, where the Page tab has left the subject's own
    angle: int = 0  # the sinogram's cursor, in steps

    @property
    def subject(self) -> Item | None:
        return (self.reference if self.on_reference else self.questioned) or self.reference or self.questioned


def _successor(chosen: Item | None, items: tuple[Item, ...]) -> Item | None:
    """Return the item that has the chosen one's label, which a change of box keeps; or else the first."""
    return next((item for item in items if chosen and item.label == chosen.label), next(iter(items), None))


class Workspace(QObject):
    """Every panel reads this, and redraws on `changed`."""

    changed = Signal()
    noticed = Signal(str)  # something went wrong, in words
    exported = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.jobs = JobRunner(self)
        self.selection = Selection()
        self.paused = False  # the examiner cancelled the analysis
        self._analysed: object = None
        self._placed: dict[tuple[Item, float], Placed] = {}
        self._settle = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settle.timeout.connect(lambda: self.case.settle())
        self._refresh = QTimer(self, singleShot=True, interval=REFRESH_MS)
        self._refresh.timeout.connect(lambda: self.case.refresh())
        self.jobs.failed.connect(self.report_failure)
        self.jobs.idle.connect(self.changed)
        self.open(Case())

    @property
    def now(self) -> Snapshot:
        return self.case.now

    def open(self, case: Case) -> None:
        self.jobs.cancel(ANALYSIS)
        self.case, self.selection, self._analysed = case, Selection(), None
        self._placed.clear()
        case.observe(self._case_changed)
        self._case_changed()

    def open_demo(self) -> None:
        self.ahead_of_analysis(lambda progress: [demo_case(progress)], self.open)

    def warm_up(self) -> None:
        """Load the compiled loops while the examiner is still choosing files."""

        def work(progress: Progress) -> list[None]:
            rehearse(progress)
            gc.freeze()
            return []

        self.jobs.start(work, lambda _: None)

    def select(self, **changes: object) -> None:
        selection = replace(self.selection, **changes)  # type: ignore[arg-type]
        if selection.questioned != self.selection.questioned:
            selection = replace(selection, point=None)
        if selection.subject != self.selection.subject:
            selection = replace(selection, page=None)
        if selection != self.selection:
            self.selection = selection
            self.changed.emit()

    def placed(self, item: Item | None) -> Placed | None:
        """Return an item's ink, aligned with the references. The last few are kept with what was drawn from them."""
        ink, settings = self.now.ink(item), self.now.state.settings.retinas
        if item is None or ink is None:
            return None
        key = item, self.now.rotation_deg(item)
        if key not in self._placed or self._placed[key].settings != settings:
            self._placed = {**dict(list(self._placed.items())[-7:]), key: Placed(ink, key[1], settings)}
        return self._placed[key]

    def add(self, paths: Sequence[Path], as_references: bool) -> None:
        """Read files and folders in the background, and add them as one action."""

        def read(progress: Progress) -> list[Source]:
            files = expand(paths)
            if not files:
                raise SigverifyError(f"There are no files in {', '.join(path.name for path in paths)}.")
            return list(in_parallel(Source.from_path, files, "Opening files", progress))

        if paths:
            self.add_sources(read, as_references)

    def add_sources(self, read: Callable[[Progress], list[Source]], as_references: bool) -> None:
        def cut(progress: Progress) -> Iterator[list[Cutting]]:
            sources = read(progress)
            yield (
                known_signatures(sources, progress)
                if as_references
                else [page for one in sources for page in pages(one)]
            )

        def receive(cuttings: list[Cutting]) -> None:
            if as_references:
                self.case.add_references(cuttings)
            else:
                self.select(questioned=self.case.add_questioned(cuttings)[0], on_reference=False)

        self.ahead_of_analysis(cut, receive)

    def choose_profile(self, path: Path) -> None:
        self.ahead_of_analysis(lambda _: [load_profile(path)], lambda profile: self.case.do(SetProfile(profile)))

    def preview(self, point: OperatingPoint) -> None:
        self.case.preview(point)
        self._settle.start()

    def leave_each_out(self) -> None:
        now, item = self.now, self.selection.questioned

        def work(progress: Progress) -> list[None]:
            leave_each_out(now, [item] if item else [], progress)
            return []

        self.ahead_of_analysis(work, lambda _: None)

    def export(self, path: Path) -> None:
        self.case.settle()
        self.case.refresh()
        now = self.now

        def write(progress: Progress) -> Iterator[Path]:
            from sigverify_gui.report.case_report import write_report

            write_report(now, path, progress)
            yield path

        def done(written: Path) -> None:
            self.case.note(f"Exported the report as {written.name}.")
            self.exported.emit(written)

        self.jobs.start(write, done)

    def cancel(self) -> None:
        self.jobs.cancel()
        self.paused = self._has_work()
        self.case.refresh()

    def resume(self) -> None:
        self._analysed = None
        self._case_changed()

    def report_failure(self, error: BaseException) -> None:
        self.paused = self._has_work() and not self.jobs.running(ANALYSIS)
        self.noticed.emit(explained(error))

    def close(self) -> None:
        self._settle.stop()
        self._refresh.stop()
        self.jobs.close()

    def ahead_of_analysis(
        self, work: Callable[[Progress], Iterable[Result]], receive: Callable[[Result], None], name: str | None = None
    ) -> None:
        """Run a short job ahead of the analysis, which then goes on from where it was."""
        self.jobs.cancel(ANALYSIS)
        self.jobs.start(work, receive, name)
        if name is None or not self.paused:
            self._analysed = None
            self._analyse()

    def _case_changed(self) -> None:
        now, selection = self.now, self.selection
        references, questioned = now.state.references, now.state.questioned
        self.selection = replace(
            selection,
            questioned=_successor(selection.questioned, questioned),
            reference=_successor(selection.reference, references),
            point=selection.point if selection.questioned in questioned else None,
            retina=selection.retina if (selection.retina or 0) < now.state.settings.retinas.retinas else None,
        )
        self._analyse()
        self.changed.emit()

    def _analyse(self) -> None:
        now = self.now
        wanted = now.state.references, now.state.questioned, now.state.settings
        if wanted != self._analysed:
            self._analysed, self.paused = wanted, False
            self.jobs.cancel(ANALYSIS)
            if self._has_work():
                self.jobs.start(now.compute, self._took_in, ANALYSIS)

    def _has_work(self) -> bool:
        return bool(self.now.state.references or self.now.state.questioned) and not self.now.complete

    def _took_in(self, _: object) -> None:
        if not self._refresh.isActive():
            self._refresh.start()
