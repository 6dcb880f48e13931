"""The state of the Identify view: a gallery, the files to identify, and what has come of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PySide6.QtCore import QObject, Signal

from sigverify_gui.api.identify import Gallery, Identification, identifications_csv
from sigverify_gui.api.verify import files_in
from sigverify_gui.base.arrays import Pixels
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.files import protect, write_whole
from sigverify_gui.base.messages import Message
from sigverify_gui.base.parallel import Progress
from sigverify_gui.figures.comparison.pages import Overview, overview
from sigverify_gui.figures.comparison.signature import on_white
from sigverify_gui.imaging.files.source import Source, printable
from sigverify_gui.imaging.ink import Ink, ink_or_reason, read_ink
from sigverify_gui.imaging.region import Box, SignatureRegion
from sigverify_gui.ui.app.error_log import reported
from sigverify_gui.ui.app.jobs import JobRunner
from sigverify_gui.ui.app.spreadsheet import local_spreadsheet

THUMBNAIL_PX, MOST_SHOWN = 176, 12


@dataclass(frozen=True, eq=False)
class Answer:
    """It holds no file, so that a long list stays small."""

    file: Path
    sha256: str
    box: Box | None
    result: Identification
    thumbnail: Pixels | None

    @property
    def name(self) -> str:
        return printable(self.file.name) + self.result.place


@dataclass(frozen=True)
class Pair:
    """A questioned signature and one candidate, ready to be looked at and verified."""

    answer: Answer
    questioned: SignatureRegion
    ink: Ink
    writer: str
    references: list[SignatureRegion]
    shown: list[tuple[str, Ink]]
    page: Overview | None  # that the signature was found on


def _thumbnail(ink: Ink | Message | None) -> Pixels | None:
    if not isinstance(ink, Ink):
        return None
    zoom = THUMBNAIL_PX / max(ink.darkness.shape)
    return np.asarray(cv2.resize(on_white(ink, thickened=True), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA))


class IdentifyRun(QObject):
    """It has a worker of its own, so that enrolling a gallery never holds up a case."""

    changed = Signal()
    noticed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.jobs = JobRunner(self)
        self.gallery: Gallery | None = None
        self.name, self.status = "", ""
        self._opened: Path | None = None
        self.answers: list[Answer] = []
        self.waiting: list[Path] = []
        self.portraits: dict[str, Pixels | None] = {}  # a thumbnail of each writer who has been a candidate
        self.pair: Pair | None = None
        self.jobs.failed.connect(lambda error: self.noticed.emit(reported(error)))
        self.jobs.idle.connect(self.changed)

    def open(self, path: Path) -> None:
        """Enrol or open a gallery, and identify every file again. If that fails, the last gallery stays."""

        def work(progress: Progress) -> Iterator[Gallery]:
            progress("Opening the gallery", 0, 0)
            yield Gallery(path, progress=progress)

        def receive(gallery: Gallery) -> None:
            self.jobs.cancel("identify")
            self.jobs.cancel("pair")
            self.gallery, self.name, self._opened = gallery, printable(path.name), path
            self.waiting = [*dict.fromkeys(answer.file for answer in self.answers), *self.waiting]
            self.answers, self.portraits, self.pair = [], {}, None
            self.resume()

        self.status = ""
        self.jobs.cancel("identify")
        self.jobs.start(work, receive, "gallery")
        self.changed.emit()

    def add(self, paths: Sequence[Path]) -> None:
        try:
            files = files_in(paths)
            if paths and not files:
                raise SigverifyError("There are no files in that folder.")
        except SigverifyError as error:
            self.noticed.emit(str(error))
            return
        again = set(files)  # a file that is added twice may have changed, so its old answers go
        self.answers = [answer for answer in self.answers if answer.file not in again]
        self.waiting = list(dict.fromkeys([*self.waiting, *files]))
        self.resume()

    def resume(self) -> None:
        """Identify the files that are waiting."""
        gallery, files = self.gallery, list(self.waiting)

        def work(progress: Progress) -> Iterator[list[Answer]]:
            assert gallery
            for done, file in enumerate(files):
                beat: Progress = lambda stage, *_, done=done: progress(stage, done, len(files))  # noqa: E731
                pages = gallery.examine(file, progress=beat if len(files) > 1 else progress)
                yield [Answer(file, cut.source.sha256, cut.box, found, _thumbnail(ink)) for found, cut, ink in pages]

        def receive(answers: list[Answer]) -> None:
            del self.waiting[0]
            self.answers += answers
            self.changed.emit()

        self.status = ""
        if gallery and files:
            self.jobs.start(work, receive, "identify")
        self.changed.emit()

    def look_at(self, answer: Answer | None, writer: str | None) -> None:
        """Fetch the pictures of a signature and a candidate, and then a thumbnail of every other candidate."""
        gallery, self.pair = self.gallery, None
        self.jobs.cancel("pair")
        if not (gallery and answer and writer):
            return
        missing = [one.writer for one in answer.result.candidates if one.writer not in self.portraits]

        def work(progress: Progress) -> Iterator[Pair | tuple[str, Pixels | None]]:
            questioned = SignatureRegion(Source.from_path(answer.file), answer.result.page, answer.box)
            if questioned.source.sha256 != answer.sha256:
                raise questioned.refuse("changed-since-search")
            references, ink = gallery.references(writer), read_ink(questioned)
            read = [(one.name, ink_or_reason(one)) for one in references[:MOST_SHOWN]]
            shown = [(name, one) for name, one in read if isinstance(one, Ink)]
            page = overview(questioned.source, questioned.page or 1) if ink.box else None
            yield Pair(answer, questioned, ink, writer, references, shown, page)
            for name in missing:
                progress("Fetching the references", 0, 0)
                yield name, _thumbnail(ink_or_reason(gallery.references(name, most=1)[0]))

        def receive(found: Pair | tuple[str, Pixels | None]) -> None:
            if isinstance(found, Pair):
                self.pair = found
            else:
                self.portraits.update([found])
            self.changed.emit()

        self.jobs.start(work, receive, "pair", beside=True)

    def save(self, path: Path) -> None:
        gallery, questioned = self.gallery, [*self.waiting, *(answer.file for answer in self.answers)]

        def work(progress: Progress) -> Iterator[str]:
            assert gallery
            protect(questioned, path)
            gallery.save(path, progress)
            yield f"Saved {printable(path.name)}."

        self.jobs.start(work, lambda status: setattr(self, "status", status), "save", writes=printable(path.name))
        self.changed.emit()

    def export(self, path: Path) -> None:
        gallery, answers, opened = self.gallery, list(self.answers), self._opened

        def work(progress: Progress) -> Iterator[str]:
            assert gallery
            protect([opened, *gallery.originals, *(answer.file for answer in answers)], path)
            write_whole(path, identifications_csv((answer.result for answer in answers), local_spreadsheet()))
            yield f"Exported {printable(path.name)}."

        self.jobs.start(work, lambda status: setattr(self, "status", status), writes=printable(path.name))
        self.changed.emit()

    def clear(self) -> None:
        self.jobs.cancel("identify")
        self.answers, self.waiting = [], []
        self.changed.emit()

    def cancel(self) -> None:
        for name in ("gallery", "identify", "save"):
            self.jobs.cancel(name)
        self.status = "Cancelled."
        self.changed.emit()
