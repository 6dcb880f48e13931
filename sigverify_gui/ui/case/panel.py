"""The base of everything that shows the workspace."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from sigverify_gui.base.parallel import Progress
from sigverify_gui.ui.app.workspace import Workspace

Value = TypeVar("Value")
_NOTHING = object()


class Panel(QWidget):
    """Redraws when the workspace changes, but only while it can be seen."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        workspace.changed.connect(self.redraw_if_seen)
        workspace.opened.connect(self.forget)

    def redraw(self) -> None:
        raise NotImplementedError

    def forget(self) -> None:
        """Let go of whatever was kept from the last case. Out of sight, no redraw would replace it."""

    def redraw_if_seen(self) -> None:
        if self.isVisible():
            self.redraw()

    def showEvent(self, event: QShowEvent) -> None:
        self.redraw()


class Prepared(Generic[Value]):
    """Something that a panel shows and that is too slow to make on the window's thread."""

    def __init__(self, panel: Panel) -> None:
        self.latest: Value | None = None  # perhaps from earlier inputs
        self._workspace, self._arrived = panel.workspace, panel.redraw_if_seen
        self._inputs: object = _NOTHING
        self._job = f"prepared {id(self)}"
        panel.workspace.opened.connect(self._forget)

    def _forget(self) -> None:
        self.latest, self._inputs = None, _NOTHING

    def of(self, inputs: object, make: Callable[[Progress], Value | None]) -> Value | None:
        """Return what `make` gives for some inputs. Until a worker has made it return None, and then redraw."""
        if inputs == self._inputs:
            return self.latest

        def receive(value: Value | None) -> None:
            self.latest, self._inputs = value, inputs
            self._arrived()

        if not self._workspace.jobs.running(self._job):
            self._workspace.jobs.start(lambda progress: [make(progress)], receive, self._job, beside=True)
        return None
