"""A tab that holds several views, one at a time."""

from collections.abc import Mapping

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from sigverify_gui.ui.widgets.controls import choices, column, row


class Parts(QWidget):
    turning = Signal(object)  # to this view, which is not yet shown

    def __init__(self, parts: Mapping[str, tuple[QWidget, str]], *beside: QWidget, margin: int = 8) -> None:
        """`parts` has each view and its help, by its name. Other controls may stand `beside` their buttons."""
        super().__init__()
        self._stack = QStackedWidget(self)
        for view, _ in parts.values():
            self._stack.addWidget(view)
        helps = {name: help_text for name, (_, help_text) in parts.items()}
        self.parts = choices(self, helps, self._turn, flat=True)
        top = row(row(*self.parts.buttons(), spacing=2), None, *beside, spacing=4)
        self.setLayout(column(top, (self._stack, 1), margin=margin))

    def _turn(self) -> None:
        self.turning.emit(self._stack.widget(self.parts.checkedId()))
        self._stack.setCurrentIndex(self.parts.checkedId())

    @property
    def current(self) -> QWidget:
        return self._stack.currentWidget() or self

    def holds(self, view: QWidget) -> bool:
        return self._stack.indexOf(view) >= 0

    def turn_to(self, view: QWidget) -> None:
        self.parts.button(self._stack.indexOf(view)).click()
