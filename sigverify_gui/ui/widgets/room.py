"""A boundary between layouts."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget


class Room(QWidget):
    """Gives one widget all of its space, and passes none of that widget's wishes on, except its first minimum size.

    Otherwise a label that changes has the whole window laid out again, which wraps the text of every hidden tab.
    """

    def __init__(self, inside: QWidget) -> None:
        super().__init__()
        self._inside = inside
        inside.setParent(self)
        self.setMinimumSize(inside.minimumSizeHint())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._inside.resize(self.size())
