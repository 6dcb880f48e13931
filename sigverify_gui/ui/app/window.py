"""The main window: where the panels go, and which of them is turned to."""

from typing import ClassVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QStackedWidget, QTabBar, QTabWidget, QWidget

from sigverify_gui.base.files import is_folder
from sigverify_gui.base.messages import Message
from sigverify_gui.case.actions.annotations import NoteSearch, SetDetails
from sigverify_gui.case.case import Case
from sigverify_gui.case.state import CaseState, Details, Item, Person, Search
from sigverify_gui.engine.profile.file import default_profile
from sigverify_gui.engine.verification.finding import ComparisonOptions
from sigverify_gui.evaluation.study import Error
from sigverify_gui.imaging.refusals import needs_choice
from sigverify_gui.imaging.region import SignatureRegion
from sigverify_gui.ui.app import exports, preferences
from sigverify_gui.ui.app.file_actions import FileActions
from sigverify_gui.ui.app.menus import Menus
from sigverify_gui.ui.app.status import CaseBanner, Notice, StatusBar
from sigverify_gui.ui.app.welcome import welcome
from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.case import report_forms
from sigverify_gui.ui.case.batch_view import BatchView
from sigverify_gui.ui.case.bench.compare_view import CompareView
from sigverify_gui.ui.case.finding import FindingPanel
from sigverify_gui.ui.case.items import ItemPanel
from sigverify_gui.ui.case.options import OptionsPanel
from sigverify_gui.ui.case.preparing.clean_view import CleanView
from sigverify_gui.ui.case.preparing.page_view import PageView
from sigverify_gui.ui.case.report_view import ReportView
from sigverify_gui.ui.case.retina_tabs import RetinasView, RotationView, SinogramView
from sigverify_gui.ui.case.review_view import ReviewView
from sigverify_gui.ui.case.stroke_views import RatioView, StrokesView
from sigverify_gui.ui.identify.searched_case import SearchedCase
from sigverify_gui.ui.identify.view import IdentifyView
from sigverify_gui.ui.validation.view import ValidationView
from sigverify_gui.ui.widgets.controls import card, column, described, tip
from sigverify_gui.ui.widgets.drops import dropped_paths, take_copy
from sigverify_gui.ui.widgets.parts import Parts
from sigverify_gui.ui.widgets.room import Room

STEPS = {
    "Prepare": "Find each signature on its page, and check what was cleaned away.",
    "Compare": "The bench: side by side, the wall, the overlay, measurements and your chart.",
    "Groups": "One hand or several? Signatures grouped by likeness.",
    "Evidence": "What the finding rests on: the strokes, the ratio and the retinas.",
    "Batch": "Every questioned page as a row.",
    "Report": "Your conclusions, a preview and the log.",
}
FEWEST_IN_A_BATCH = 8


class Window(QMainWindow):
    MODES: ClassVar = {"Case": "Ctrl+K", "Identify": "Ctrl+J", "Validation": "Ctrl+L"}

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self.file_actions = workspace, FileActions(self, workspace)
        workspace.setParent(self)
        self.references, self.questioned = ItemPanel(workspace, references=True), ItemPanel(workspace, references=False)
        self.options, self.compare = OptionsPanel(workspace), CompareView(workspace)
        self.batch = BatchView(workspace, self._open_row)
        self.report = ReportView(workspace, self.edit_details, self.file_actions.authorise)
        self.groups = ReviewView(workspace)
        self.groups.pair_chosen.connect(self._show_pair)
        preparing = {
            "Page": (PageView(workspace), "The page and its boxes."),
            "Clean": (CleanView(workspace), "What was removed from the picture, and tools to correct it."),
        }
        evidence = {
            "Strokes": (StrokesView(workspace), "Which strokes the score rests on."),
            "Ratio": (RatioView(workspace), "The likelihood ratio on its scale."),
            "Retinas": (RetinasView(workspace), "The zoning grid, and each retina's vote and margin."),
            "Sinogram": (SinogramView(workspace), "A retina's Radon transform, beside a reference's."),
            "Rotation": (RotationView(workspace), "How the signature was turned."),
        }
        steps = Parts(preparing), self.compare, self.groups, Parts(evidence), self.batch, self.report
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Steps")
        for (name, help_text), step in zip(STEPS.items(), steps, strict=True):
            self.tabs.setTabToolTip(self.tabs.addTab(step, name), tip(help_text))
        self.views: dict[str, QWidget] = {
            **{name: view for name, (view, _) in preparing.items()},
            "Compare": self.compare,
            "Groups": self.groups,
            **{name: view for name, (view, _) in evidence.items()},
            "Batch": self.batch,
            "Report": self.report,
        }
        self._pages = QStackedWidget()
        self._pages.addWidget(
            welcome(self.references.add_folder, self.file_actions.choose, self.file_actions.open_demo)
        )
        self._pages.addWidget(self.tabs)
        self.finding, self.status = FindingPanel(workspace, self.export, self.show_overlay), StatusBar(workspace)
        self.notice, self.standing = (
            Notice(workspace.noticed),
            CaseBanner(workspace, self.file_actions.new_draft, self.file_actions.save_as),
        )
        self.validation, self._modes = ValidationView(workspace, self._open_error), QStackedWidget()
        self.identify = IdentifyView(self._verify, self._open_search)
        self.mode = described(
            QTabBar(drawBase=False), "Mode", "Work on a case, find whose signature this is, or validate the method."
        )
        for name in self.MODES:
            self.mode.addTab(name)
        self.mode.currentChanged.connect(self._modes.setCurrentIndex)
        self.mode.setStyleSheet("QTabBar::tab { padding: 3px 12px; }")
        self.menuBar().setCornerWidget(self.mode)
        self._offered: set[object] = set()
        self._listed: tuple[object, int] = None, 0
        self._discard = False
        self.error_window: Window | None = None
        self._lay_out()
        self.menus = Menus(self)
        self.mode.currentChanged.connect(self.menus.show_state)
        self.setAcceptDrops(True)
        workspace.changed.connect(self._show)
        workspace.opened.connect(self.notice.hide)
        workspace.saved.connect(self._show_title)
        self._show()

    def _lay_out(self) -> None:
        lists = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=8)
        lists.addWidget(self.references)
        lists.addWidget(self.questioned)
        lists.setSizes([380, 280])
        sides = QSplitter(childrenCollapsible=False, handleWidth=8)
        left = QWidget()
        left.setLayout(column((lists, 1), card(column(self.options)), spacing=8))
        for part in (left, card(column((Room(self._pages), 1), margin=3)), card(column(self.finding))):
            sides.addWidget(part)
        self.finding.setMinimumWidth(320)
        sides.setStretchFactor(1, 1)
        sides.setSizes([256, 720, 350])
        body, case_page = QWidget(), QWidget()
        case_page.setLayout(column(self.notice, self.standing, (sides, 1)))
        for page in (case_page, self.identify, self.validation):
            self._modes.addWidget(page)
        layout = column((self._modes, 1))
        layout.setContentsMargins(8, 6, 8, 0)
        body.setLayout(layout)
        self.setCentralWidget(body)
        self.setStatusBar(self.status)
        screen = self.screen().availableSize()
        self.resize(min(screen.width(), 1440), min(screen.height() - 30, 900))
        self.restoreGeometry(preferences.layout("layout/window"))
        self._splitters = {"layout/lists": lists, "layout/sides": sides}
        for name, splitter in self._splitters.items():
            splitter.restoreState(preferences.layout(name))

    def turn_to(self, name: str) -> None:
        self.mode.setCurrentIndex(0)
        self._raise(self.views[name])
        (self.views[name].focusProxy() or self.tabs).setFocus()

    def _raise(self, view: QWidget) -> None:
        for step in map(self.tabs.widget, range(self.tabs.count())):
            if isinstance(step, Parts) and step.holds(view):
                step.turn_to(view)
                view = step
        self.tabs.setCurrentWidget(view)

    @property
    def current_view(self) -> QWidget:
        """The one of `views` that is turned to."""
        step = self.tabs.currentWidget()
        return step.current if isinstance(step, Parts) and step is not self.compare else step

    def add_questioned(self) -> None:
        (self.identify if self.identify.isVisible() else self.questioned).add_files()

    def _show(self) -> None:
        has_pictures = bool(self.workspace.now.state.items or self.workspace.warm_up.dropped)
        self._pages.setCurrentIndex(int(has_pictures))
        self._show_title()
        self.menus.show_state()
        self._offer_a_view()

    def _show_title(self) -> None:
        autosave, state = self.workspace.autosave, self.workspace.now.state
        name = autosave.path.name if autosave.path and autosave.named else ""
        title = " – ".join(filter(None, [state.details.identifier, name, "Sigverify"]))
        self.setWindowTitle(title.replace("[*]", "[*][*]"))

    def _offer_a_view(self) -> None:
        """Turn, once for each, to a new batch, to a page that needs a choice, and to a copy alarm's overlay."""
        workspace, item = self.workspace, self.workspace.selection.subject
        (case, before), count = self._listed, len(workspace.now.state.questioned)
        self._listed = workspace.case, count
        if case is not workspace.case:
            self._offered, before = set(), 0
            self.tabs.setCurrentWidget(self.compare)
        if count - before >= FEWEST_IN_A_BATCH:
            self.tabs.setCurrentWidget(self.batch)
        if item is None or self.tabs.currentWidget() in (self.batch, self.report):
            return
        reasons: set[object] = {item.source} if item.region.page and not item.region.box else set()
        reasons |= {item} if needs_choice(workspace.now.problem(item)) else set()
        if reasons - self._offered:
            self._offered |= reasons
            self._raise(self.views["Page"])
        elif (other := self.finding.alarm.other) and (
            pair := frozenset([item.label, other.label])
        ) not in self._offered:
            self._offered.add(pair)
            if self.tabs.currentWidget() is self.compare and not item.is_reference:
                self.show_overlay(other)

    def _open_row(self) -> None:
        item = self.workspace.selection.questioned
        self.turn_to("Page" if item and self.workspace.now.problem(item) else "Compare")
        self._offer_a_view()

    def _show_pair(self) -> None:
        self.turn_to("Compare")
        self.compare.turn_to(self.compare.pair)

    def show_overlay(self, other: Item) -> None:
        self.workspace.select(**{"reference" if other.is_reference else "duplicate": other})
        self.tabs.setCurrentWidget(self.compare)
        self.compare.turn_to(self.compare.overlay)

    def _verify(
        self, writer: str, references: list[SignatureRegion], questioned: SignatureRegion, how_picked: Message
    ) -> None:
        """Start a case from an identification. Its log and its report's first page say that there was a search."""
        if self.file_actions.new():
            case = self.workspace.case
            case.do(SetDetails(Details(), people=(Person(name=writer),)))
            case.add_references(references)
            case.do(NoteSearch(Search(case.add_questioned([questioned])[0].label, how_picked, questioned.box)))
            case.clear_undo()
            self.turn_to("Compare")

    def _open_search(self, search: SearchedCase) -> None:
        """Start a case of every writer whom a search named, with all its signatures."""
        if self.file_actions.new():
            search.fill(self.workspace.case)
            self.turn_to("Compare")

    def _open_error(self, error: Error) -> None:
        """Show it in a second window, so that the examiner's own case stays as it is."""
        study = self.validation.run.study
        assert study is not None
        if self.error_window is None or not self.error_window.isVisible():
            if self.error_window:
                self.error_window.deleteLater()
            self.error_window = Window(Workspace())
            self.error_window.setParent(self, Qt.WindowType.Window)
        profile, workspace = study.plan.profile or default_profile(), self.error_window.workspace
        details = Details(f"{study.corpus.name}, writer {error.draw.writer}: {error.kind.lower()}")
        options = ComparisonOptions(study.plan.method, study.plan.originals)
        workspace.open(Case(CaseState(profile, profile.settings, options, details=details)))
        workspace.add(error.draw.references, as_references=True)
        workspace.add([error.file], as_references=False)
        self.error_window.show()
        self.error_window.raise_()

    def export(self) -> None:
        exports.report(self, self.workspace)

    def preview(self) -> None:
        self.turn_to("Report")
        self.report.turn_to(self.report.preview)

    def edit_details(self) -> None:
        before = self.workspace.now.state
        if action := report_forms.edit_details(self, before):
            self.workspace.do(action)
            if action.letterhead and action.letterhead != before.letterhead:
                preferences.remember_letterhead(action.letterhead)

    def edit_notes(self) -> None:
        subject = self.workspace.selection.subject
        (self.references if subject and subject.is_reference else self.questioned).edit_notes()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_paths(event):
            take_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        """Outside the two lists, the first folder or set of files is the references, and all else is questioned."""
        take_copy(event)
        paths = dropped_paths(event)
        several = len(paths) > 1 or any(map(is_folder, paths))
        self.workspace.add(paths, as_references=several and not self.workspace.now.state.references)

    def _may_quit(self) -> bool:
        return self.file_actions.may_leave(self.validation.run.jobs, self.identify.jobs)

    def quit(self) -> None:
        self._discard = self._may_quit()
        if self._discard:
            self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        """Closed unasked, as by Ctrl+C, an unnamed case stays on the disk to be offered at the next start."""
        if event.spontaneous() and self.parent() is None:
            self._discard = self._may_quit()
            if not self._discard:
                event.ignore()
                return
        if self.parent() is None and self.isVisible():
            preferences.remember("layout/window", self.saveGeometry())
            for name, splitter in self._splitters.items():
                preferences.remember(name, splitter.saveState())
        self.hide()
        if self.error_window:
            self.error_window.close()
        self.validation.run.jobs.close()
        self.identify.jobs.close()
        self.workspace.close(self._discard)
        event.accept()
