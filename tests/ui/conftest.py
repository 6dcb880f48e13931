import gc
import threading

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QMenu, QMessageBox

from sigverify_gui.ui.app import preferences
from sigverify_gui.ui.app.window import Window
from sigverify_gui.ui.app.workspace import Workspace

PATIENCE_MS = 120_000  # enough to compile the kernels on a first run


@pytest.fixture(autouse=True)
def no_leaks(qapp):
    """Fail any test that leaves a thread or a top-level widget behind."""

    def top_level():
        # A menu is a top-level widget even with a parent. Those that were never shown go with the next collection.
        return {one for one in qapp.topLevelWidgets() if one.isVisible() or not isinstance(one, QMenu)}

    threads, widgets = set(threading.enumerate()), top_level()
    gc.disable()  # as in the program, which collects only between events
    yield
    qapp.processEvents()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)
    gc.enable()
    assert set(threading.enumerate()) <= threads
    assert top_level() <= widgets


@pytest.fixture(autouse=True)
def local_folder(tmp_path_factory, monkeypatch):
    """Stands for the user's own folder of preferences and unnamed cases."""
    folder = tmp_path_factory.mktemp("local")
    monkeypatch.setattr(preferences, "local_folder", lambda: folder)
    return folder


@pytest.fixture(autouse=True)
def no_unanswered_dialog(monkeypatch):
    """A dialog that no test answers would wait for ever."""
    for kind in (QDialog, QFileDialog, QMessageBox):
        monkeypatch.setattr(kind, "exec", lambda dialog: pytest.fail(f"“{dialog.windowTitle()}” was not expected"))


@pytest.fixture
def window(no_leaks, qtbot):
    shown = Window(Workspace(preferences.unnamed_folder()))
    shown.resize(1366, 768)
    with qtbot.waitExposed(shown):
        shown.show()
    yield shown
    shown.close()
    shown.deleteLater()


@pytest.fixture
def finish(window, qtbot):
    """Return a function that waits for the window's work to end, and gives the case as it then stands."""

    def wait():
        qtbot.waitUntil(lambda: not window.workspace.jobs.running(), timeout=PATIENCE_MS)
        QApplication.processEvents()
        return window.workspace.now

    return wait


@pytest.fixture
def turn_to(window):
    """Return a function that turns the window to its view of some class, and gives that view."""

    def turn(kind):
        (name,) = (name for name, view in window.views.items() if isinstance(view, kind))
        window.turn_to(name)
        return window.views[name]

    return turn


@pytest.fixture
def judged(window, finish, make_case):
    """The window on a finished retina-vote case, with the genuine signature selected."""
    window.workspace.open(make_case(method="retina-vote"))
    finish()
    return window


@pytest.fixture
def drop():
    """Return a function that drags files or URLs onto a widget as a file manager does, proposing a move."""

    def send(widget, *dragged):
        data = QMimeData()
        data.setUrls([one if isinstance(one, QUrl) else QUrl.fromLocalFile(one) for one in dragged])
        actions = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
        rest = actions, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
        entered, dropped = QDragEnterEvent(QPointF(20, 20), *rest), QDropEvent(QPointF(20, 20), *rest)
        QApplication.sendEvent(widget, entered)
        if not entered.isAccepted():
            return Qt.DropAction.IgnoreAction
        QApplication.sendEvent(widget, dropped)
        return dropped.dropAction()

    return send


@pytest.fixture
def spot():
    """Return a function from a place in a canvas's figure to the pixel that shows it."""

    def find(canvas, x, y):
        QApplication.processEvents()
        return canvas.plot.mapFromScene(canvas.plot.box.mapViewToScene(QPointF(x, y)))

    return find


@pytest.fixture
def grey():
    """Return a function from a widget to what it paints, as (row, column) grey levels."""

    def grab(widget, settle=True):
        if settle:
            QApplication.processEvents()
        image = widget.grab().toImage().scaled(widget.size()).convertToFormat(QImage.Format.Format_Grayscale8)
        return np.array(image.constBits()).reshape(image.height(), -1)[:, : image.width()]

    return grab
