"""Small widgets made the same way everywhere: text stays text, and every control says what it does."""

import html
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from PySide6.QtCore import QEvent, QLocale, Qt
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QButtonGroup,
    QDoubleSpinBox,
    QFrame,
    QHeaderView,
    QLabel,
    QLayout,
    QPushButton,
    QTableView,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

Control = TypeVar("Control", bound=QWidget)
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""Something to lay out, perhaps with its share of the spare room. None is the spare room itself."""


def label(text: str = "", style: str = "", wrap: bool = True) -> QLabel:
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("style", style)
    return widget


def tip(text: str) -> str:
    """Return a tooltip that shows text literally; Qt would otherwise guess that a file's name is markup."""
    return f"<p>{html.escape(text)}</p>"


def described(control: Control, name: str, help_text: str) -> Control:
    control.setAccessibleName(name)
    control.setToolTip(tip(help_text))
    return control


def button(text: str, help_text: str, pressed: Callable[[], object], primary: bool = False) -> QPushButton:
    widget = described(QPushButton(text), text.rstrip("…"), help_text)
    widget.setProperty("primary", primary)
    widget.setAutoDefault(True)  # so that Enter presses the one that has the focus
    widget.clicked.connect(lambda: pressed())
    return widget


def link(text: str, help_text: str, pressed: Callable[[], object]) -> QPushButton:
    """Return a small button for a heading's row."""
    widget = button(text, help_text, pressed)
    widget.setProperty("style", "link")
    return widget


def show_text(widget: QLabel, text: str) -> None:
    """Set a label's text, and hide it while it has none."""
    widget.setText(text)
    widget.setVisible(bool(text))


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the style sheet selects on."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)
        QApplication.sendEvent(widget, QEvent(QEvent.Type.StyleChange))  # or it keeps its old padding
        widget.update()


def _laid_out(direction: QBoxLayout.Direction, parts: tuple[Part, ...], spacing: int, margin: int) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, stretch)
        else:
            layout.addWidget(item, stretch)
    return layout


def row(*parts: Part, spacing: int = 8, margin: int = 0) -> QBoxLayout:
    return _laid_out(QBoxLayout.Direction.LeftToRight, parts, spacing, margin)


def column(*parts: Part, spacing: int = 6, margin: int = 0) -> QBoxLayout:
    return _laid_out(QBoxLayout.Direction.TopToBottom, parts, spacing, margin)


def card(layout: QLayout, name: str = "card") -> QFrame:
    frame = QFrame()
    frame.setObjectName(name)
    frame.setLayout(layout)
    return frame


def choices(
    parent: QWidget, options: Mapping[str, str], chosen: Callable[[], object], flat: bool = False
) -> QButtonGroup:
    """Return buttons of which one is down, from each one's text and help. Their ids count from 0."""
    group = QButtonGroup(parent)
    for number, (text, help_text) in enumerate(options.items()):
        option = described(QPushButton(text), text, help_text)
        option.setCheckable(True)
        option.setFlat(flat)
        option.setChecked(not number)
        group.addButton(option, number)
    group.idToggled.connect(lambda _, down: down and chosen())
    return group


def plain_table(name: str, help_text: str, columns: Sequence[str], stretched: int) -> QTableWidget:
    table = described(QTableWidget(0, len(columns)), name, help_text)
    table.setHorizontalHeaderLabels(list(columns))
    style_table(table)
    table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    table.horizontalHeader().setSectionResizeMode(stretched, QHeaderView.ResizeMode.Stretch)
    return table


def style_table(table: QTableView) -> None:
    table.verticalHeader().hide()
    table.setShowGrid(False)
    table.setTabKeyNavigation(False)
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    table.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
    table.horizontalHeader().setHighlightSections(False)
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)


def fill(table: QTableWidget, rows: Sequence[Sequence[str]]) -> None:
    table.setRowCount(len(rows))
    for number, cells in enumerate(rows):
        for place, text in enumerate(cells):
            table.setItem(number, place, QTableWidgetItem(text))


class NumberBox(QDoubleSpinBox):
    """Takes a point or a comma as the decimal mark, so that 1.5 is never read as 15 under any locale."""

    def __init__(self, suffix: str, low: float, high: float, value: float, step: float = 1.0) -> None:
        super().__init__(suffix=suffix, decimals=1, minimum=low, maximum=high, value=value, singleStep=step)
        self.setLocale(QLocale.c())
        self.setKeyboardTracking(False)

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        return super().validate(text.replace(",", "."), position)
