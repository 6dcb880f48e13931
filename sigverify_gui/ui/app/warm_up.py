"""Loading the compiled kernels at the start or, at the first start, compiling them, while files can be looked at."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.kernels import reporting_compilation
from sigverify_gui.base.messages import catalogue
from sigverify_gui.base.parallel import Progress
from sigverify_gui.case.demo import rehearse
from sigverify_gui.figures.comparison.pages import file_figure
from sigverify_gui.figures.scene import Figure
from sigverify_gui.imaging.files.source import Source, expand
from sigverify_gui.imaging.region import Box, SignatureRegion
from sigverify_gui.ui.app.jobs import JobRunner

KEPT_PICTURES = 8


class WarmUp(QObject):
    """Even finding a signature on its page needs kernels. Until they are ready, views show files as they are."""

    changed = Signal()  # it has begun, or a picture has come
    ended = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.jobs = JobRunner(self)
        self.running = False
        self.dropped: dict[bool, SignatureRegion] = {}  # the first of the files being added, by whether as references
        self._pictures: dict[tuple[SignatureRegion, Box | None], Figure | None] = {}
        self.jobs.idle.connect(self._end)

    def start(self) -> None:
        def work(progress: Progress) -> list[None]:
            catalogue()
            with reporting_compilation(progress):
                rehearse(progress)
            return []

        self.running = True
        self.jobs.start(work, lambda _: None)
        self.changed.emit()

    def _end(self) -> None:
        if self.running and not self.jobs.busy:
            self.running = False
            self.forget()
            self.ended.emit()

    def forget(self) -> None:
        self.dropped.clear()
        self._pictures.clear()

    def note_dropped(self, paths: Sequence[Path], as_references: bool) -> None:
        """Open the first of some files, which may have to wait for the kernels before they are in the case."""

        def first(_: Progress) -> list[SignatureRegion]:
            try:
                return [SignatureRegion(Source.from_path(file)) for file in expand(paths)[:1]]
            except SigverifyError:  # adding them meets the same fault, and reports it
                return []

        def receive(region: SignatureRegion) -> None:
            if self.running:
                self.dropped[as_references] = region
                self.changed.emit()

        if self.running:
            self.jobs.start(first, receive, f"dropped {as_references}", beside=True)

    def picture(self, region: SignatureRegion, around: Box | None = None) -> Figure | None:
        """Return a region's page, or the part `around` a box, or else have it decoded and announce that."""
        key = region, around

        def decode(_: Progress) -> list[Figure]:
            try:
                return [file_figure(region.read_page(), region.name, around)]
            except SigverifyError:
                return []

        def receive(figure: Figure) -> None:
            if self.running:
                self._pictures = dict([*self._pictures.items()][-KEPT_PICTURES:]) | {key: figure}
                self.changed.emit()

        if self.running and key not in self._pictures:
            self._pictures[key] = None
            self.jobs.start(decode, receive, beside=True)
        return self._pictures.get(key)
