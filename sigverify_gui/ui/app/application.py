"""Starting and stopping the window's process."""

import gc
import signal
import sys
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from sigverify_gui.base.resources import resource
from sigverify_gui.ui.app.collector import Collector

if TYPE_CHECKING:
    from sigverify_gui.ui.app.window import Window

GIL_TURN_S = 0.0005  # the window regains the interpreter this soon from a busy worker


class _Application(QApplication):
    window: "Window | None" = None

    def event(self, event: QEvent) -> bool:
        """macOS sends a double-clicked case as an event, not as an argument."""
        if isinstance(event, QFileOpenEvent) and event.file() and self.window:
            self.window.file_actions.open(Path(event.file()))
            return True
        return super().event(event)


def start(with_demo: bool = False, case: Path | None = None) -> "Window":
    """Create the application and show the window."""
    application = _Application(["Sigverify"])
    application.setDesktopFileName("sigverify")
    application.setApplicationName("Sigverify")
    application.setWindowIcon(QIcon(str(resource("icon.svg"))))
    Collector(application)
    # Imported only now, since Python's own collections would take a fifth of the time.
    from sigverify_gui.ui.app import preferences
    from sigverify_gui.ui.app.file_actions import empty_case
    from sigverify_gui.ui.app.window import Window
    from sigverify_gui.ui.app.workspace import Workspace
    from sigverify_gui.ui.widgets import theme

    theme.follow_system()
    sys.setswitchinterval(GIL_TURN_S)
    workspace = Workspace(preferences.unnamed_folder())
    workspace.open(empty_case())
    window = application.window = Window(workspace)
    window.show()
    application.processEvents()  # so that it is painted before the warm-up competes for the interpreter
    gc.freeze()
    workspace.warm_up.start()
    if case:
        window.file_actions.open(case)
    else:
        QTimer.singleShot(30, window, workspace.open_demo if with_demo else window.file_actions.offer_unnamed)
    return window


def run_window(with_demo: bool, case: Path | None) -> int:
    window = start(with_demo, case)

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        window.workspace.report_failure(error)

    sys.excepthook = report
    # Ctrl+C takes the same path as Quit.
    signal.signal(signal.SIGINT, lambda *_: window.close())
    return QApplication.exec()
