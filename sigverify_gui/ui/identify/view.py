"""The Identify view: open a gallery, drop signatures on it, see whose each one looks like, and go on to verify it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QPlainTextEdit, QStackedWidget, QWidget

from sigverify_gui.api.identify import Candidate, Outcome
from sigverify_gui.base.files import is_folder
from sigverify_gui.base.messages import Message
from sigverify_gui.engine.identification.gallery import SUFFIX
from sigverify_gui.figures.comparison.cleaning import cleaning_figure
from sigverify_gui.figures.comparison.lineup import lineup
from sigverify_gui.figures.comparison.pages import place_figure
from sigverify_gui.figures.scene import Role
from sigverify_gui.imaging.files.source import printable
from sigverify_gui.imaging.region import SignatureRegion
from sigverify_gui.text.wording import counted, signed
from sigverify_gui.ui.app.status import JobProgress, Notice
from sigverify_gui.ui.identify.run import Answer, IdentifyRun, Pair
from sigverify_gui.ui.identify.searched_case import SearchedCase
from sigverify_gui.ui.widgets import dialogs
from sigverify_gui.ui.widgets.canvas import Canvas
from sigverify_gui.ui.widgets.controls import button, card, column, described, label, restyle, row
from sigverify_gui.ui.widgets.drops import dropped_paths, take_copy
from sigverify_gui.ui.widgets.picture_list import PictureList, Row

GALLERIES = f"Sigverify galleries (*{SUFFIX});;All files (*)"
FULL_BAR, LONGEST_NAME = 15.0, 60
_STANDINGS: dict[Outcome, tuple[str, Role]] = {
    "named": ("", "accept"),
    "none-of-these": ("None of these", "ink"),
    "withheld": ("⚠ Not named", "reject"),
    "not-assessable": ("⚠ Not assessable", "reject"),
}
_NO_GALLERY = (
    "Open or drop a gallery: a folder that holds one folder of known signatures for each writer, or a saved gallery. "
    "Then drop the signatures in question."
)
_NO_QUESTIONED = "Drop the signatures in question here: crops, photos, pages or PDFs."
_SCOPE = "Each is ranked against every writer. The answer is whose signature it looks like, not whether it is genuine."


class IdentifyView(QWidget):
    def __init__(
        self,
        open_case: Callable[[str, list[SignatureRegion], SignatureRegion, Message], None],
        open_search: Callable[[SearchedCase], None],
    ) -> None:
        """`open_case` gets a writer's name and references, the questioned signature, and how they were matched."""
        super().__init__()
        self._open_case, self.run = open_case, IdentifyRun(self)
        self.jobs, self._open_search = self.run.jobs, open_search
        self._chosen: tuple[Answer | None, str | None] = None, None
        self._drawn: Pair | None = None
        self._showing = False
        self.notice = Notice(self.run.noticed)
        self._gallery_card, self._questioned_card = self._gallery_panel(), self._questioned_panel()
        left = QWidget()
        left.setLayout(column(self._gallery_card, (self._questioned_card, 1), spacing=8))
        left.setFixedWidth(268)
        middle, self._ranking = self._answer_panel(), self._ranking_panel()
        self.setLayout(column(self.notice, (row(left, (middle, 1), self._ranking), 1)))
        self.setAcceptDrops(True)
        self.run.changed.connect(self._show)
        for one in (self.questioned, self.candidates):
            one.selectionModel().currentChanged.connect(self._show)
        self._show()

    def _gallery_panel(self) -> QWidget:
        self.summary = label(style="muted")
        self.problems = described(
            QPlainTextEdit(readOnly=True, tabChangesFocus=True),
            "Problems in the gallery",
            "Writers and files that could not be used, or that look misfiled.",
        )
        self.problems.setFixedHeight(92)
        self.problems.setStyleSheet("QPlainTextEdit { font-size: 11px; }")
        self.save = button("Save…", "Write the gallery as one file, so that it is enrolled only once.", self._save)
        buttons = row(
            button("Folder…", "Enrol a folder that holds one folder of references for each writer.", self._open_folder),
            button("File…", "Open a saved gallery.", self._open_file),
            self.save,
            spacing=6,
        )
        return card(column(label("Gallery", "section"), self.summary, self.problems, buttons, margin=10))

    def _questioned_panel(self) -> QWidget:
        self._count, self._hint = label(style="section", wrap=False), label("Drop signatures here.", "muted")
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.questioned = PictureList("Questioned", "Select a signature to see whose it looks like.")
        self.progress = JobProgress(self.jobs, self.run.cancel)
        self.resume = button("Resume", "Identify the files that are still waiting.", self.run.resume)
        self.clear = button("Clear", "Empty this list. The files are not touched.", self.run.clear)
        add = button("Add files…", "Add the signatures in question.", self.add_files)
        self.export = button("Export CSV…", "Write every answer for a spreadsheet, once none is waiting.", self._export)
        self.as_case = button(
            "Open all as a case",
            "Take every named writer into a case, to correct boxes and write a report.",
            self._as_case,
        )
        return card(column(
            self._count, (self._hint, 1), (self.questioned, 1), self.progress, self.resume,
            row((add, 1), self.clear, spacing=6), self.export, self.as_case, margin=10,
        ))  # fmt: skip

    def _answer_panel(self) -> QWidget:
        self._step = label(style="muted")
        self._start = button("Open a folder of writers…", "Enrol a gallery.", self._open_folder, primary=True)
        self._add = button("Add signatures…", "Add the signatures in question.", self.add_files, primary=True)
        words = QWidget()
        words.setMaximumWidth(520)
        title, actions = label("Who signed this?", "title"), row(self._start, self._add, None)
        words.setLayout(column(None, title, self._step, label(_SCOPE, "muted"), actions, None, spacing=14))
        self.headline, self.explanation, self.warnings = label(style="title"), label(), label(style="warning")
        self.headline.setMinimumWidth(1)
        self.picture, self.place, self.references = (Canvas(on_paper=True) for _ in range(3))
        welcome, answer, self._pages = QWidget(), QWidget(), QStackedWidget()
        welcome.setLayout(row(None, (words, 20), None))
        pictures = row((column((self.picture, 1), (self.place, 1)), 2), (self.references, 3), spacing=14)
        answer.setLayout(column(self.headline, self.explanation, self.warnings, (pictures, 1), spacing=10))
        for page in (welcome, answer):
            self._pages.addWidget(page)
        return card(column((self._pages, 1), margin=14))

    def _ranking_panel(self) -> QWidget:
        self.candidates = PictureList("Candidates", "Select a writer to see their references. Enter verifies.")
        self.candidates.entered_on.connect(self._verify)
        self.verify = button(
            "Verify against this writer", "Open a case, to weigh whether it is genuine.", self._verify, primary=True
        )
        self._shortlisted = label(style="caption")
        heading = label("Most alike", "section")
        panel = card(column(heading, self._shortlisted, (self.candidates, 1), self.verify, margin=10))
        panel.setFixedWidth(280)
        return panel

    def _open_folder(self) -> None:
        for folder in dialogs.choose_folder(self, "Choose a folder of writers"):
            self._open(folder)

    def _open_file(self) -> None:
        if path := dialogs.choose_file(self, "Open a gallery", GALLERIES):
            self._open(path)

    def _open(self, path: Path) -> None:
        self.notice.hide()
        self.run.open(path)

    def add_files(self) -> None:
        self.run.add(dialogs.choose_images(self, "Add signatures to identify"))

    def _save(self) -> None:
        if path := dialogs.choose_output(self, "Save the gallery", self.run.name.removesuffix(SUFFIX) + SUFFIX):
            self.run.save(path)

    def _export(self) -> None:
        if path := dialogs.choose_output(self, "Export every answer", "identification.csv"):
            self.run.export(path)

    def _as_case(self) -> None:
        if gallery := self.run.gallery:
            answers = list(self.run.answers)
            self.jobs.start(lambda progress: [SearchedCase.of(gallery, answers, progress)], self._open_search)

    def _verify(self) -> None:
        if pair := self.run.pair:
            assert self.run.gallery
            how = pair.answer.result.how_picked(pair.writer, len(self.run.gallery.writers))
            self._open_case(pair.writer, pair.references, pair.questioned, how)

    def _show(self) -> None:
        if self._showing:  # changing a list changes its selection
            return
        self._showing = True
        self._show_gallery()
        answer = self._show_questioned()
        self._show_ranking(answer)
        self._show_answer(answer)
        self.progress.show_state(self.run.status)
        self.progress.setVisible(bool(self.run.status) or self.jobs.busy)
        self._showing = False

    def _show_gallery(self) -> None:
        gallery, opening = self.run.gallery, self.jobs.running("gallery")
        said, problems = "Opening…" if opening else "None is open.", gallery.problems if gallery else []
        if gallery:
            counts = gallery.writers.values()
            said = f"{_cut(self.run.name)}\n{counted(len(counts), 'writer')}, {counted(sum(counts), 'reference')}"
            said += f"; {len(gallery.left_out)} not enrolled" * bool(gallery.left_out)
        self.summary.setText(said)
        if (text := "\n".join(f"⚠ {problem}" for problem in problems)) != self.problems.toPlainText():
            self.problems.setPlainText(text)
        self.problems.setVisible(bool(problems))
        self.save.setEnabled(bool(gallery) and not (opening or self.jobs.running("save")))
        working = "Opening the gallery…" if opening else "Identifying…" if self.jobs.running("identify") else ""
        self._step.setText(working or (_NO_QUESTIONED if gallery else _NO_GALLERY))
        self._start.setVisible(not (gallery or working))
        self._add.setVisible(bool(gallery) and not working)

    def _show_questioned(self) -> Answer | None:
        run, working = self.run, self.jobs.running("identify") or self.jobs.running("gallery")
        pending = "Waiting…" if working else "Not identified yet" if run.gallery else "Needs a gallery"
        rows = [*map(_answer_row, run.answers), *(Row(printable(file.name), pending, "muted") for file in run.waiting)]
        self.questioned.show_rows(rows)
        if rows and self.questioned.current < 0:
            self.questioned.choose(0)
        self._count.setText(f"Questioned ({len(rows):,})" if rows else "Questioned")
        self._hint.setVisible(not rows)
        self.questioned.setVisible(bool(rows))
        self.clear.setEnabled(bool(rows))
        self.export.setEnabled(bool(run.answers) and not (run.waiting or working))
        self.as_case.setEnabled(self.export.isEnabled() and any(answer.result.best for answer in run.answers))
        self.resume.setVisible(bool(run.gallery and run.waiting) and not working)
        return run.answers[self.questioned.current] if 0 <= self.questioned.current < len(run.answers) else None

    def _show_ranking(self, answer: Answer | None) -> None:
        ranked = answer.result.candidates if answer else ()
        self.candidates.show_rows([self._candidate_row(place, one) for place, one in enumerate(ranked, 1)])
        if ranked and (answer is not self._chosen[0] or self.candidates.current < 0):
            self.candidates.choose(0)
        if (chosen := (answer, ranked[self.candidates.current].writer if ranked else None)) != self._chosen:
            self._chosen = chosen
            self.run.look_at(*chosen)
        self._ranking.setVisible(bool(answer))
        writers = counted(len(self.run.gallery.writers), "writer") if self.run.gallery else ""
        said = f"The nearest {len(ranked)} of {writers}. A score of 0 or more is alike enough to be named."
        self._shortlisted.setText(said if ranked else "Nobody was compared.")
        self.verify.setEnabled(bool(self.run.pair))

    def _candidate_row(self, place: int, one: Candidate) -> Row:
        standing = f"{signed(one.score)}  ·  {'alike' if one.score >= 0 else 'not alike'}"
        picture, bar = self.run.portraits.get(one.writer), max(-1.0, min(one.score / FULL_BAR, 1.0))
        return Row(f"{place}. {one.writer}", standing, "accept" if one.score >= 0 else "muted", picture, bar)

    def _show_answer(self, answer: Answer | None) -> None:
        self._pages.setCurrentIndex(int(bool(answer)))
        if answer is None:
            return
        result, pair = answer.result, self.run.pair
        self.headline.setText(result.headline)
        restyle(self.headline, "role", _STANDINGS[result.outcome][1])
        self.explanation.setText(result.explanation)
        self.warnings.setText("\n".join(f"⚠ {caution}" for caution in result.cautions))
        self.warnings.setVisible(bool(result.cautions))
        if pair is None:
            self.references.show_figure(None)
            if not (self._drawn and self._drawn.answer is answer):
                self.picture.show_figure(None)
                self.place.hide()
                self._drawn = None
        elif pair is not self._drawn:
            self._drawn, count = pair, len(pair.references)
            name, room = answer.name, self.references.size()
            title = f"Questioned: {name}"
            self.picture.show_figure(
                cleaning_figure(pair.ink, title)
                if pair.page
                else lineup(title, "Without its paper.", [(name, pair.ink)], 1)
            )
            self.place.show_figure(place_figure(pair.page, pair.ink) if pair.page else None)
            self.place.setVisible(bool(pair.page))
            shown = (
                counted(count, "reference") if len(pair.shown) == count else f"{len(pair.shown)} of {count} references"
            )
            title, caption = f"Known: {pair.writer}", f"{shown}. The wheel zooms, and a double click fits."
            wall = lineup(title, caption, pair.shown, room.width() / max(room.height() - 40, 1)) if pair.shown else None
            self.references.show_figure(wall)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_paths(event):
            take_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        """Each of the two cards takes a drop as its own kind. Elsewhere, one folder is the gallery if none is open."""
        take_copy(event)
        paths, place = dropped_paths(event), event.position().toPoint()
        on_gallery, on_questioned = (
            one.rect().contains(one.mapFrom(self, place)) for one in (self._gallery_card, self._questioned_card)
        )
        galleries = [path for path in paths if path.suffix.lower() == SUFFIX]
        if on_gallery or (len(paths) == 1 and is_folder(paths[0]) and not (on_questioned or self.run.gallery)):
            galleries = paths
        if len(galleries) > 1:
            self.run.noticed.emit("Drop one gallery: the folder that holds the writers' folders, or a saved file.")
        elif galleries:
            self._open(galleries[0])
        if questioned := [path for path in paths if path not in galleries]:
            self.run.add(questioned)


def _answer_row(answer: Answer) -> Row:
    standing, role = _STANDINGS[answer.result.outcome]
    warned = " ⚠" * bool(answer.result.cautions and not answer.result.reason)
    return Row(answer.name, f"{standing or f'Like {answer.result.best}'}{warned}", role, answer.thumbnail)


def _cut(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"
