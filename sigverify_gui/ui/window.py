"""The main window: where the panels go, and the menus."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox, QSplitter, QStackedLayout, QTabBar, QTabWidget, QWidget

from sigverify_gui.base.files import is_folder
from sigverify_gui.casework.actions import SetDetails, SetProfile
from sigverify_gui.casework.case import Case
from sigverify_gui.casework.state import CaseState, Details, Item
from sigverify_gui.engine.finding import Terms
from sigverify_gui.engine.profile_file import default_profile
from sigverify_gui.evaluation.study import Error
from sigverify_gui.imaging.ink import NEEDS_CHOICE
from sigverify_gui.imaging.source import Source
from sigverify_gui.ui import dialogs, theme
from sigverify_gui.ui.clean_view import CleanView
from sigverify_gui.ui.finding import FindingPanel
from sigverify_gui.ui.items import ItemPanel, dropped_paths, local_paths, take_copy
from sigverify_gui.ui.page_view import PageView
from sigverify_gui.ui.parts import card, column, described
from sigverify_gui.ui.review_view import ReviewView
from sigverify_gui.ui.status import Notice, StatusBar
from sigverify_gui.ui.stroke_views import RatioView, StrokesView
from sigverify_gui.ui.terms import TermsPanel
from sigverify_gui.ui.validation import ValidationView
from sigverify_gui.ui.views import CompareView, RetinasView, RotationView, SinogramView
from sigverify_gui.ui.welcome import welcome
from sigverify_gui.ui.workspace import Workspace
from sigverify_gui.version import ENGINE_VERSION, __version__

Keys = QKeySequence.StandardKey
VIEWS = {
    "Compare": CompareView,
    "Page": PageView,
    "Clean": CleanView,
    "References": ReviewView,
    "Strokes": StrokesView,
    "Ratio": RatioView,
    "Retinas": RetinasView,
    "Sinogram": SinogramView,
    "Rotation": RotationView,
}


class Window(QMainWindow):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        workspace.setParent(self)
        self.references, self.questioned = (
            ItemPanel(workspace, references=True),
            ItemPanel(workspace, references=False),
        )
        self.terms = TermsPanel(workspace)
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Views")
        for name, view in VIEWS.items():
            self.tabs.addTab(view(workspace), name)
        self._pages = QStackedLayout()
        self._pages.addWidget(welcome(self.references.add_folder, self._open_demo))
        self._pages.addWidget(self.tabs)
        self.finding, self.notice, self.status = (
            FindingPanel(workspace, self.export),
            Notice(workspace.noticed),
            StatusBar(workspace),
        )
        self.validation, self._modes = ValidationView(workspace, self._open_error), QStackedLayout()
        self.mode = described(QTabBar(drawBase=False), "Mode", "Work on a case, or validate the method on a corpus.")
        self.mode.addTab("Case")
        self.mode.addTab("Validation")
        self.mode.currentChanged.connect(self._set_mode)
        self.mode.setStyleSheet("QTabBar::tab { padding: 3px 12px; }")
        self.menuBar().setCornerWidget(self.mode)
        self._offered: set[object] = set()
        self._exported: CaseState | None = None
        workspace.exported.connect(lambda _: setattr(self, "_exported", workspace.now.state))
        self.error_window: Window | None = None
        self._lay_out()
        self._add_menus()
        self.setAcceptDrops(True)
        workspace.changed.connect(self._show)
        self._show()

    def _lay_out(self) -> None:
        lists = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=8)
        lists.addWidget(self.references)
        lists.addWidget(self.questioned)
        lists.setSizes([380, 280])
        sides = QSplitter(childrenCollapsible=False, handleWidth=8)
        left = QWidget()
        left.setLayout(column((lists, 1), card(column(self.terms)), spacing=8))
        for part in (left, card(column((self._pages, 1), margin=3)), card(column(self.finding))):
            sides.addWidget(part)
        self.finding.setMinimumWidth(320)
        sides.setStretchFactor(1, 1)
        sides.setSizes([256, 720, 350])
        body, case_page = QWidget(), QWidget()
        case_page.setLayout(column(self.notice, (sides, 1)))
        self._modes.addWidget(case_page)
        self._modes.addWidget(self.validation)
        layout = column((self._modes, 1))
        layout.setContentsMargins(8, 6, 8, 0)
        body.setLayout(layout)
        self.setCentralWidget(body)
        self.setStatusBar(self.status)
        screen = self.screen().availableSize()
        self.resize(min(screen.width(), 1440), min(screen.height() - 30, 900))

    def _add_menus(self) -> None:
        def add(menu: QMenu, text: str, keys: str | Keys, chosen: Callable[[], object]) -> QAction:
            action = menu.addAction(text)
            action.setShortcut(QKeySequence(keys))
            action.triggered.connect(lambda: chosen())
            return action

        file, edit, case, view, about = map(self.menuBar().addMenu, ("&File", "&Edit", "&Case", "&View", "&Help"))
        add(file, "&New case", Keys.New, self._new_case)
        add(file, "Open the &demo", "", self._open_demo)
        file.addSeparator()
        add(file, "Add a &folder of references…", Keys.Open, self.references.add_folder)
        add(file, "Add &reference files…", "Ctrl+Shift+O", self.references.add_files)
        add(file, "Add &questioned files…", "Ctrl+I", self.questioned.add_files)
        file.addSeparator()
        self._export = add(file, "&Export report…", "Ctrl+E", self.export)
        file.addSeparator()
        add(file, "Q&uit", "Ctrl+Q", lambda: self._may_discard() and self.close())
        self._undo = add(edit, "&Undo", Keys.Undo, lambda: self.workspace.case.undo())
        self._redo = add(edit, "&Redo", "Ctrl+Shift+Z", lambda: self.workspace.case.redo())
        self._redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        edit.addSeparator()
        add(edit, "&Paste as questioned", Keys.Paste, lambda: self._paste(as_references=False))
        add(edit, "Paste as a re&ference", "Ctrl+Shift+V", lambda: self._paste(as_references=True))
        add(case, "&Details…", "Ctrl+D", self._edit_details)
        case.addSeparator()
        add(case, "Choose a &profile…", "", self._choose_profile)
        add(case, "Use the de&fault profile", "", lambda: self.workspace.case.do(SetProfile(default_profile())))
        for index, name in enumerate(VIEWS):
            add(view, name, f"Ctrl+{index + 1}", partial(self.tabs.setCurrentIndex, index))
        view.addSeparator()
        add(view, "&Case", "Ctrl+K", lambda: self.mode.setCurrentIndex(0))
        add(view, "&Validation", "Ctrl+L", lambda: self.mode.setCurrentIndex(1))
        view.addSeparator()
        add(view, "Switch between &light and dark", "", lambda: theme.apply(not theme.is_dark()))
        add(about, "&About Sigverify", "", self._about)

    def _show(self) -> None:
        case, state = self.workspace.case, self.workspace.now.state
        self._pages.setCurrentIndex(int(bool(state.references or state.questioned)))
        self.setWindowTitle(f"{state.details.identifier} – Sigverify" if state.details.identifier else "Sigverify")
        self._offer_page(self.workspace.selection.subject)
        self._export.setEnabled(bool(state.questioned) and self.workspace.now.complete)
        for action, verb, change in ((self._undo, "&Undo", case.undoable), (self._redo, "&Redo", case.redoable)):
            action.setEnabled(bool(change))
            action.setText(f"{verb} {change.name}" if change else verb)

    def _offer_page(self, item: Item | None) -> None:
        """Turn to the Page tab, once, for a file of several pages and for a page that needs a choice."""
        if item is None:
            return
        reasons: set[object] = {item.source} if item.cutting.page and not item.cutting.box else set()
        reasons |= {item} if NEEDS_CHOICE in (self.workspace.now.problem(item) or "") else set()
        if reasons - self._offered:
            self._offered |= reasons
            self.tabs.setCurrentIndex(list(VIEWS).index("Page"))

    def _set_mode(self, index: int) -> None:
        self._modes.setCurrentIndex(index)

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
        workspace.cancel()
        workspace.open(
            Case(CaseState(profile, profile.settings, Terms(study.plan.method, study.plan.originals), details=details))
        )
        workspace.add(error.draw.references, as_references=True)
        workspace.add([error.file], as_references=False)
        self.error_window.show()
        self.error_window.raise_()

    def _paste(self, as_references: bool) -> None:
        clipboard = QGuiApplication.clipboard()
        paths, image = local_paths(clipboard.mimeData()), clipboard.image()

        def encode(_: object) -> list[Source]:
            buffer = QBuffer()
            image.save(buffer, "PNG")  # type: ignore[call-overload]
            return [Source.from_bytes("pasted.png", bytes(buffer.data().data()))]

        if paths:
            self.workspace.add(paths, as_references)
        elif image.isNull():
            self.workspace.noticed.emit("The clipboard holds no picture and no file.")
        else:
            image.setDotsPerMeterX(1)  # the clipboard gives the screen's density, which is no scale for a document
            image.setDotsPerMeterY(1)
            self.workspace.add_sources(encode, as_references)

    def export(self) -> None:
        if path := dialogs.choose_output(self, "Export the report", "signature-report.pdf"):
            self.workspace.export(path)

    def _may_discard(self) -> bool:
        """Ask before findings are lost that no report holds."""
        now = self.workspace.now
        untouched_demo = now.state.generated and not self.workspace.case.undoable
        if untouched_demo or self._exported == now.state or not any(map(now.result, now.state.questioned)):
            return True
        question = "This case has not been exported, and its findings, boxes and cleaning will be lost. Close it?"
        return dialogs.confirm(self, "Close this case", question)

    def _new_case(self) -> None:
        if self._may_discard():
            self.workspace.cancel()
            self.workspace.open(Case())

    def _open_demo(self) -> None:
        if self._may_discard():
            self.workspace.open_demo()

    def _edit_details(self) -> None:
        self.workspace.case.do(SetDetails(dialogs.edit_details(self, self.workspace.now.state.details)))

    def _choose_profile(self) -> None:
        if path := dialogs.choose_file(self, "Choose a profile", dialogs.PROFILES):
            self.workspace.choose_profile(path)

    def _about(self) -> None:
        text = f"Sigverify {__version__}, engine {ENGINE_VERSION}\n\nIt measures and shows; the opinion is yours."
        QMessageBox.about(self, "About Sigverify", text)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_paths(event):
            take_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        """Outside the two lists, the first folder or set of files is the references, and all else is questioned."""
        take_copy(event)
        paths = dropped_paths(event)
        several = len(paths) > 1 or any(map(is_folder, paths))
        self.workspace.add(paths, as_references=several and not self.workspace.now.state.references)

    def closeEvent(self, event: QCloseEvent) -> None:
        if event.spontaneous() and self.parent() is None and not self._may_discard():
            event.ignore()
            return
        self.hide()
        if self.error_window:
            self.error_window.close()
        self.validation.run.jobs.close()
        self.workspace.close()
        event.accept()
