"""The base of everything that shows the workspace."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from sigverify_gui.ui.workspace import Workspace


class Panel(QWidget):
    """Redraws when the workspace changes, but only while it can be seen."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        workspace.changed.connect(self._redraw_if_seen)

    def redraw(self) -> None:
        raise NotImplementedError

    def _redraw_if_seen(self) -> None:
        if self.isVisible():
            self.redraw()

    def showEvent(self, event: QShowEvent) -> None:
        self.redraw()
