"""A tab that holds several views, one at a time."""

from collections.abc import Mapping

from PySide6.QtWidgets import QStackedWidget, QWidget

from sigverify_gui.ui.widgets.controls import choices, column, row


class Parts(QWidget):
    def __init__(self, parts: Mapping[str, tuple[QWidget, str]]) -> None:
        """`parts` has each view and its help, by its name."""
        super().__init__()
        self._stack = QStackedWidget(self)
        for view, _ in parts.values():
            self._stack.addWidget(view)
        helps = {name: help_text for name, (_, help_text) in parts.items()}
        self.parts = choices(self, helps, lambda: self._stack.setCurrentIndex(self.parts.checkedId()), flat=True)
        self.setLayout(column(row(*self.parts.buttons(), None, spacing=2), (self._stack, 1), margin=8))

    @property
    def current(self) -> QWidget:
        return self._stack.currentWidget() or self

    def holds(self, view: QWidget) -> bool:
        return self._stack.indexOf(view) >= 0

    def turn_to(self, view: QWidget) -> None:
        self.parts.button(self._stack.indexOf(view)).click()
