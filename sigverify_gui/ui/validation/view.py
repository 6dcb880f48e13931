"""The Validation view: choose a corpus, run, see the curves and the worst errors, save a profile."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QListWidget,
    QPlainTextEdit,
    QSpinBox,
    QTabWidget,
    QWidget,
)

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.engine.profile.model import REFERENCE_COUNTS
from sigverify_gui.engine.verification.finding import DEFAULT_METHOD, METHODS
from sigverify_gui.evaluation.exhibits.conditions import GROUPS, TITLES
from sigverify_gui.evaluation.study import MOST_QUESTIONED, Error, Plan, Study
from sigverify_gui.figures.scene import Figure
from sigverify_gui.text import wording
from sigverify_gui.ui.app.status import JobProgress, Notice
from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.case import forms
from sigverify_gui.ui.case.options import ORIGINALS
from sigverify_gui.ui.validation.exhibits_page import ExhibitsPage
from sigverify_gui.ui.validation.run import LabRun
from sigverify_gui.ui.widgets import dialogs
from sigverify_gui.ui.widgets.canvas import Canvas
from sigverify_gui.ui.widgets.controls import button, card, column, described, label, row
from sigverify_gui.ui.widgets.drops import dropped_paths, take_copy
from sigverify_gui.ui.widgets.table_grid import TableGrid

PAGES = {
    "Curves": (("summary", 0), ("summary", 1), ("summary", 2)),
    "Ratios": (("ratios", 0), ("ratios", 1), ("ratios", 2)),
    "References": (("references", 0),),
    "Retinas": (("retinas", 0), ("ensemble-size", 0)),
    "Identification": (("identification", 0), ("identification", 1)),
}
"""Each tab's plots, by experiment and by place among its figures."""
CONDITIONS: dict[str, tuple[str, ...]] = {
    "Every condition": (),
    **{f"All the {group}": ("clean", group) for group in GROUPS},
    **{title: ("clean", name) for name, title in TITLES.items() if name != "clean"},
}
"""The choices of conditions for simulated exhibits. Each has the clean signatures to compare with."""
_TABS = len(PAGES) + 2  # with Exhibits and Left out
_INTRODUCTION = (
    "Measure the method on your own signatures before relying on it.\n\n"
    "Choose or drop a corpus: a folder for each writer with genuine/ and forged/ in it, or a CSV list with the "
    "columns file, writer and label. The published layouts of CEDAR and SigComp2011 open as they are."
)
_OUTDATED = "⚠ The options have changed. These results are of the earlier ones: run again, or put the options back."


class ValidationView(QWidget):
    def __init__(self, workspace: Workspace, open_error: Callable[[Error], None]) -> None:
        super().__init__()
        self._workspace = workspace
        self.run = LabRun(self)
        self._shown_study: Study | None = None
        self.notice = Notice(self.run.noticed)
        self.progress = JobProgress(self.run.jobs, self.run.cancel)
        self.headline = label(style="headline")
        self.details = label(style="muted")
        self.errors = described(QListWidget(), "Worst errors", "Open a signature against its references.")
        for signal in (self.errors.itemClicked, self.errors.itemActivated):
            signal.connect(lambda item: open_error(self.run.overview.errors[self.errors.row(item)]))
        self.left_out = described(
            QPlainTextEdit(self, readOnly=True), "Left out", "Writers and files that could not be used."
        )
        self.left_out.hide()
        self._empty = label(_INTRODUCTION, "muted")
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.tabs = QTabWidget()
        self.canvases = dict[tuple[str, int], Canvas]()
        self.tables: dict[tuple[str, int], TableGrid] = {}
        self.outdated = label(_OUTDATED, "warning")
        results = card(column(self.outdated, self.headline, self.details, (self.tabs, 1), (self._empty, 1), margin=12))
        self._worst = card(
            column(
                label("Worst errors", "section"),
                label("Click one to open it against its references.", "caption"),
                self.errors,
                margin=10,
            )
        )
        self._worst.setFixedWidth(270)
        self.exhibits_page: ExhibitsPage | None = None
        self._example_column = column(margin=10)
        self._example = card(self._example_column)
        self._example.setFixedWidth(270)
        self.setLayout(column(self.notice, (row(self._controls(), (results, 1), self._worst, self._example), 1)))
        self.tabs.currentChanged.connect(self._show_side)
        self.tabs.currentChanged.connect(self._demand)
        self.tabs.currentChanged.connect(self._show_page)
        self.setAcceptDrops(True)
        self.run.changed.connect(self._show)
        for box in (self.originals, self.later, self.identification, self.exhibits):
            box.toggled.connect(self._show_outdated)
        for changed in (
            self.references.valueChanged,
            self.method.currentIndexChanged,
            self.fitting.currentIndexChanged,
            self.conditions.currentIndexChanged,
            self.questioned.valueChanged,
            workspace.changed,
        ):
            changed.connect(self._show_outdated)
        self.run.jobs.progressed.connect(self._add_page)
        self._show()

    def _controls(self) -> QWidget:
        self._corpus, self._out = label(), label(style="muted")
        self.references = described(
            QSpinBox(minimum=REFERENCE_COUNTS[0], maximum=50, value=8),
            "References",
            "How many references each writer gets.",
        )
        self.method = described(QComboBox(), "Method", "The method to measure.")
        self.method.addItems(METHODS)
        self.method.setCurrentText(DEFAULT_METHOD)
        self.fitting = described(QComboBox(), "Fitting", "Fit on other writers, or test the case's profile.")
        self.fitting.addItems(["Refit on other writers", "Test the case's profile"])
        self.originals = described(QCheckBox("Every item is an original"), "Every item is an original", ORIGINALS)
        self.later = described(
            QCheckBox("Later sitting"), "Later sitting", "Take each writer's first files as the references."
        )
        self.identification = described(
            QCheckBox("Compare identification"),
            "Compare identification",
            "Also treat the corpus as a gallery, and compare ways of ranking its writers. It takes a minute or two.",
        )
        exhibit_options = self._exhibit_controls()
        self.start = button("Run", "Score the corpus and measure the error rates.", self._start, primary=True)
        self._outputs = [
            button("Save profile…", "Fit a profile on this corpus, for use in cases.", self._save_profile),
            button(
                "Export report…",
                "Write these tables and plots as a PDF.",
                lambda: self._ask("Export the report", "validation.pdf", self.run.export_report),
            ),
            button(
                "Export scores…",
                "Write every trial's scores for a spreadsheet.",
                lambda: self._ask("Export the scores", "scores.csv", self.run.export_scores),
            ),
        ]
        choosers = row(
            button(
                "Folder…",
                "Choose the corpus's folder.",
                lambda: self.run.choose(*dialogs.choose_folder(self, "Choose a corpus")),
            ),
            button(
                "CSV list…",
                "Choose a list of file, writer and label.",
                lambda: self.run.choose(dialogs.choose_file(self, "Choose a list", dialogs.LISTS)),
            ),
        )
        keep = button(
            "Keep scores in…", "Choose a folder for the raw scores, so that a second run is quick.", self._choose_out
        )
        controls = card(column(
            label("Corpus", "section"), self._corpus, choosers, label(), label("Run", "section"),
            row(label("References"), self.references), self.method, self.fitting, self.originals, self.later,
            self.identification, self.exhibits, exhibit_options, keep, self._out,
            self.start, self.progress, None, *self._outputs, margin=10,
        ))  # fmt: skip
        controls.setFixedWidth(240)
        return controls

    def _exhibit_controls(self) -> QWidget:
        """Make the box that asks for exhibits, and return the options that it reveals."""
        self.exhibits = described(
            QCheckBox("Simulate exhibits"),
            "Simulate exhibits",
            "Also measure the error rates under simulated clutter and damage. Every condition together takes up to "
            "a minute for each writer.",
        )
        self.conditions = described(QComboBox(), "Conditions", "What the signatures are put under.")
        self.conditions.addItems(list(CONDITIONS))
        self.questioned = described(
            QSpinBox(minimum=1, maximum=MOST_QUESTIONED, value=Plan.questioned),
            "Questioned",
            "How many genuine signatures of each writer are questioned in a draw, and as many forgeries.",
        )
        options = QWidget(self, visible=False)
        options.setLayout(column(self.conditions, row(label("Questioned"), self.questioned)))
        self.exhibits.toggled.connect(options.setVisible)
        return options

    def _add_page(self) -> None:
        """Add the next tab. They are added one by one while the first corpus is scored, so that the start is quick."""
        if self.tabs.count() == _TABS:
            return
        if self.tabs.count() == len(PAGES):
            self.exhibits_page = ExhibitsPage(self.run)
            self._example_column.addWidget(self.exhibits_page.beside)
            self.tabs.addTab(self.exhibits_page, "Exhibits")
            self.tabs.addTab(self.left_out, "Left out")
            return
        name, places = list(PAGES.items())[self.tabs.count()]
        page = QWidget()
        grid = QGridLayout(page)
        grid.setSpacing(14)
        columns = 1 if name in ("References", "Retinas") else 2
        for number, place in enumerate(places):
            self.canvases[place] = Canvas(on_paper=place[0] == "retinas")
            is_last = number == len(places) - 1
            grid.addWidget(self.canvases[place], *divmod(number, columns), 1, -1 if is_last else 1)
            grid.setRowStretch(number // columns, 1)
            grid.setColumnStretch(number % columns, 1)
            if place[0] == "identification":
                self.tables[place] = TableGrid()
                grid.addWidget(self.tables[place], 1, number)
        self.tabs.addTab(page, name)

    def _show_page(self) -> None:
        """Fill the tab that is turned to."""
        sections, ticked = self.run.sections, self.run.asked[1] if self.run.asked else ()
        boxes = {"identification": self.identification, "exhibits": self.exhibits}

        def why_absent(name: str) -> str:
            if name in boxes and name not in ticked:
                return f"Not measured. Tick “{boxes[name].text()}” and run again."
            return "Working…" if self.run.jobs.busy else "Not measured."

        for place in self._places:
            name, index = place
            self.canvases[place].show_figure(self._figure(*place), why_absent(name))
            if place in self.tables:
                self.tables[place].show_table(sections[name].tables[index] if name in sections else None)
        if self.exhibits_page and self.tabs.currentWidget() is self.exhibits_page:
            self.exhibits_page.show_section(sections.get("exhibits"), why_absent("exhibits"))

    @property
    def _places(self) -> tuple[tuple[str, int], ...]:
        return PAGES.get(self.tabs.tabText(self.tabs.currentIndex()), ())

    def _demand(self) -> None:
        """Have the experiments of the tab that is turned to run, if they have not been."""
        self.run.demand(name for name, _ in self._places)

    def _show_side(self) -> None:
        """Show the worst errors beside the tabs or, on the Exhibits tab, an example.

        The errors are of unaltered scans.
        """
        simulated = "exhibits" in self.run.sections and self.tabs.currentWidget() is self.exhibits_page
        self._worst.setVisible(bool(self.run.study) and not simulated)
        self._example.setVisible(simulated)

    def _choose_out(self) -> None:
        self.run.choose(None, *dialogs.choose_folder(self, "Keep the scores in"))

    def _ask(self, title: str, suggestion: str, write: Callable[[Path], None]) -> None:
        if path := dialogs.choose_output(self, title, suggestion):
            write(path)

    def _save_profile(self) -> None:
        if self.run.study and (script := forms.ask_script(self, self.run.study.corpus.name)) is not None:
            self._ask("Save the profile", "laboratory.sigprofile", lambda path: self.run.save_profile(path, script))

    def _options(self) -> tuple[Plan, tuple[str, ...]]:
        profile = self._workspace.now.state.profile if self.fitting.currentIndex() else None
        method = METHODS[self.method.currentIndex()]
        originals = self.originals.isChecked()
        plan = Plan(self.references.value(), method, profile, originals, self.later.isChecked())
        extra = ["identification"] if self.identification.isChecked() else []
        if self.exhibits.isChecked():
            extra.append("exhibits")
            conditions = CONDITIONS[self.conditions.currentText()]
            plan = replace(plan, conditions=conditions, questioned=self.questioned.value())
        return plan, tuple(extra)

    def _start(self) -> None:
        self.notice.hide()
        try:
            self.run.start(*self._options())
        except SigverifyError as error:
            self.run.noticed.emit(str(error))

    def _show_outdated(self) -> None:
        try:
            outdated = bool(self.run.study) and self._options() != self.run.asked
        except SigverifyError:
            outdated = True
        self.outdated.setVisible(outdated)
        for output in self._outputs:
            output.setEnabled(bool(self.run.study) and not (outdated or self.run.jobs.busy))

    def _figure(self, experiment: str, index: int) -> Figure | None:
        figures = self.run.sections[experiment].figures if experiment in self.run.sections else ()
        return figures[index] if index < len(figures) else None

    def _show(self) -> None:
        run = self.run
        study = self.run.study
        busy = self.run.jobs.busy
        self._corpus.setText(run.corpus.name if run.corpus else "None chosen")
        self._out.setText(f"Kept in {run.out.name}" if run.out else "Scores stay in memory")
        self.start.setEnabled(bool(run.corpus) and not busy)
        self.progress.show_state(run.status)
        self._show_outdated()
        for widget in (self.headline, self.details, self.tabs):
            widget.setVisible(bool(study))
        self._show_side()
        self._empty.setVisible(not study)
        self._empty.setText("Scoring the corpus…" if busy else _INTRODUCTION)
        if study is None:
            self.errors.clear()
            self._shown_study = None
            return
        while self.tabs.count() < _TABS:
            self._add_page()
        self.headline.setText(run.overview.headline)
        warnings = (f"⚠ {warning}" for section in run.sections.values() for warning in section.warnings)
        self.details.setText(" ".join([*run.overview.sentences, *warnings]))
        self._show_page()
        problems = [f"Writer {problem.writer}: {problem.message}" for problem in study.trials.problems]
        self.left_out.setPlainText("\n".join(problems) or "Every writer and file took part.")
        self.tabs.setTabText(_TABS - 1, f"Left out ({len(problems)})")
        if not self.errors.count():
            self.errors.addItems([_describe(error) for error in run.overview.errors])
        if study is not self._shown_study:
            self._shown_study = study
            self._demand()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if len(dropped_paths(event)) == 1:
            take_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        take_copy(event)
        self.run.choose(dropped_paths(event)[0])


def _describe(error: Error) -> str:
    return f"{error.kind}, {wording.signed(error.score, 2)}\nWriter {error.draw.writer} · {error.name}"
