"""The menu bar. Every command that a pointer can reach has a place here, and so a way by keyboard."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

from sigverify_gui.case.actions.options import SetProfile
from sigverify_gui.engine.profile.file import default_profile, load_profile
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.ui.app import preferences
from sigverify_gui.ui.case.answers import set_blind
from sigverify_gui.ui.case.people import add_person
from sigverify_gui.ui.widgets import dialogs, theme
from sigverify_gui.ui.widgets.drops import local_paths
from sigverify_gui.version import ENGINE_VERSION, __version__

if TYPE_CHECKING:
    from sigverify_gui.ui.app.window import Window

Keys = QKeySequence.StandardKey
_TAB_KEYS = {"Batch": "Ctrl+B", "Report": "Ctrl+R"}


def _add(menu: QMenu, text: str, keys: str | Keys, chosen: Callable[[], object]) -> QAction:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(lambda: chosen())
    return action


class Menus:
    def __init__(self, window: "Window") -> None:
        self._window, self._workspace = window, window.workspace
        self._changing: list[QAction] = []  # those that a read-only case cannot take
        for title, fill in {
            "&File": self._file,
            "&Edit": self._edit,
            "&Case": self._case,
            "&View": self._view,
            "&Help": self._help,
        }.items():
            fill(window.menuBar().addMenu(title))

    def _file(self, menu: QMenu) -> None:
        window, file_actions = self._window, self._window.file_actions
        _add(menu, "&New case", Keys.New, file_actions.new)
        _add(menu, "&Open a case…", "Ctrl+Alt+O", file_actions.choose)
        self.recent = menu.addMenu("Recen&t cases")
        self.recent.aboutToShow.connect(self._list_recent)
        _add(menu, "Open the &demo", "", file_actions.open_demo)
        _add(menu, "&Save", Keys.Save, file_actions.save)
        _add(menu, "Save &as…", "Ctrl+Shift+S", file_actions.save_as)
        menu.addSeparator()
        self._changing += [
            _add(menu, "Add a &folder of references…", Keys.Open, window.references.add_folder),
            _add(menu, "Add &reference files…", "Ctrl+Shift+O", window.references.add_files),
            _add(menu, "Add a folder of questioned f&iles…", "Ctrl+Shift+I", window.questioned.add_folder),
        ]
        self._questioned = _add(menu, "Add &questioned files…", "Ctrl+I", window.add_questioned)
        menu.addSeparator()
        _add(menu, "&Preview the report", "Ctrl+P", window.preview)
        self._export = _add(menu, "&Export report…", "Ctrl+E", window.export)
        menu.addSeparator()
        _add(menu, "Q&uit", "Ctrl+Q", window.quit)

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in preferences.recent_cases():
            text = f"{path.name}  –  {path.parent.name}".replace("&", "&&")
            _add(self.recent, text, "", partial(self._window.file_actions.open, path))
        self.recent.addSeparator()
        _add(self.recent, "&Clear this list", "", lambda: preferences.remember("recent", ""))

    def _edit(self, menu: QMenu) -> None:
        self._undo = _add(menu, "&Undo", Keys.Undo, self._take_back)
        self._redo = _add(menu, "&Redo", "", lambda: self._workspace.case.redo())
        self._redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        menu.addSeparator()
        self._changing += [
            _add(menu, "&Paste as questioned", Keys.Paste, lambda: self._paste(as_references=False)),
            _add(menu, "Paste as a re&ference", "Ctrl+Shift+V", lambda: self._paste(as_references=True)),
        ]

    def _case(self, menu: QMenu) -> None:
        window, workspace = self._window, self._workspace
        details = _add(menu, "&Details…", "Ctrl+D", window.edit_details)
        notes = _add(menu, "&Notes on the selected item…", "Ctrl+M", window.edit_notes)
        self._blind = _add(menu, "&Blind mode", "", lambda: set_blind(window, workspace, not workspace.now.state.blind))
        self._blind.setCheckable(True)
        person = _add(menu, "Add a p&erson…", "", lambda: add_person(window, workspace))
        aside = _add(menu, "Set the selected references aside, or bring them ba&ck", "", window.references.set_aside)
        menu.addSeparator()
        choose = _add(menu, "Choose a &profile…", "", self._choose_profile)
        default = _add(menu, "Use the de&fault profile", "", lambda: workspace.do(SetProfile(default_profile())))
        menu.addSeparator()
        self._authorise = _add(menu, "&Authorise…", "", window.file_actions.authorise)
        self._new_draft = _add(menu, "&Start a new draft", "", window.file_actions.new_draft)
        self._replay = _add(menu, "&Replay…", "", window.file_actions.replay)
        self._changing += [details, notes, person, aside, self._blind]
        self._profiles = choose, default  # the validation can test these too, and the status bar shows the one in use

    def _view(self, menu: QMenu) -> None:
        window = self._window
        for index, name in enumerate(window.views):
            _add(menu, name, _TAB_KEYS.get(name, f"Ctrl+{index + 1}"), partial(window.turn_to, name))
        menu.addSeparator()
        for index, (name, keys) in enumerate(window.MODES.items()):
            _add(menu, f"&{name}", keys, partial(window.mode.setCurrentIndex, index))
        menu.addSeparator()
        _add(menu, "Switch between &light and dark", "", theme.switch)

    def _help(self, menu: QMenu) -> None:
        _add(menu, "The &manual", "F1", self._show_manual)
        text = f"Sigverify {__version__}, engine {ENGINE_VERSION}\n\nIt measures and shows; the opinion is yours."
        _add(menu, "&About Sigverify", "", lambda: QMessageBox.about(self._window, "About Sigverify", text))

    def _show_manual(self) -> None:
        from sigverify_gui.ui.app.manual import show_manual  # slow to import

        show_manual(self._window)

    def show_state(self) -> None:
        case, now = self._workspace.case, self._workspace.now
        mode = list(self._window.MODES)[self._window.mode.currentIndex()]
        seen = mode == "Case"  # nothing may change a case that is out of sight
        ready = seen and not now.why_no_report
        for action in self._changing:
            action.setEnabled(seen and not case.read_only)
        for action in self._profiles:
            action.setEnabled(not case.read_only)
        self._questioned.setEnabled(mode == "Identify" or (seen and not case.read_only))
        self._blind.setChecked(now.state.blind)
        self._export.setEnabled(ready)
        self._authorise.setEnabled(ready and not case.read_only)
        self._replay.setEnabled(seen and bool(now.state.items))
        self._new_draft.setEnabled(seen and bool(case.report))
        for action, verb, change in ((self._undo, "&Undo", case.undoable), (self._redo, "&Redo", case.redoable)):
            action.setEnabled(seen and bool(change))
            action.setText(f"{verb} {change.name}" if change else verb)

    def _take_back(self) -> None:
        self._window.notice.hide()  # it may be about what is undone
        self._workspace.case.undo()

    def _choose_profile(self) -> None:
        if path := dialogs.choose_file(self._window, "Choose a profile", dialogs.PROFILES):
            workspace = self._workspace
            workspace.ahead_of_analysis(
                lambda _: [load_profile(path)], lambda profile: workspace.do(SetProfile(profile))
            )

    def _paste(self, as_references: bool) -> None:
        clipboard = QGuiApplication.clipboard()
        paths, image = local_paths(clipboard.mimeData()), clipboard.image()

        def encode(_: object) -> list[Source]:
            buffer = QBuffer()
            image.save(buffer, "PNG")  # type: ignore[call-overload]
            return [Source.from_bytes("pasted.png", bytes(buffer.data().data()))]

        if paths:
            self._workspace.add(paths, as_references)
        elif image.isNull():
            self._workspace.noticed.emit("The clipboard holds no picture and no file.")
        else:
            image.setDotsPerMeterX(1)  # the clipboard gives the screen's density, which is no scale for a document
            image.setDotsPerMeterY(1)
            self._workspace.add_sources(encode, as_references)
