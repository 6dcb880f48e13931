"""A list whose rows each have a thumbnail, a name and a standing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import (
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QRect,
    QRectF,
    QSize,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import QFont, QFontMetrics, QKeyEvent, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from sigverify_gui.base.arrays import Pixels
from sigverify_gui.case.ink_summary import InkSummary
from sigverify_gui.figures.scene import Role
from sigverify_gui.ui.widgets import theme
from sigverify_gui.ui.widgets.controls import described, tip
from sigverify_gui.ui.widgets.thumbnails import THUMBNAIL, thumbnail

Index = QModelIndex | QPersistentModelIndex
ROW_HEIGHT, LINE_HEIGHT = 48, 14
NARROWEST = 72  # in percent: a name or a standing is condensed this far before it is shortened


@dataclass(frozen=True)
class Row:
    name: str
    standing: str
    role: Role
    picture: InkSummary | Pixels | None = field(default=None, compare=False)
    bar: float | None = None  # from -1 to 1, drawn either way from the middle
    detail: str = ""  # a line between the two
    more: str = ""  # for the tooltip


class _Rows(QStringListModel):
    """Qt counts the rows itself, since its layout asks for the count once for every row."""

    rows: Sequence[Row] = ()

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole) or index.row() >= len(self.rows):
            return None
        row = self.rows[index.row()]
        said = f"{row.name}{row.detail and f' ({row.detail})'}: {row.standing}"
        return said if role == Qt.ItemDataRole.DisplayRole else tip(f"{said} {row.more}")


class _Painter(QStyledItemDelegate):
    def __init__(self, rows: _Rows) -> None:
        super().__init__(rows)
        self._rows = rows
        self.painted: dict[int, Row] = {}  # what each row showed when it was last painted

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(THUMBNAIL.width(), ROW_HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, room, state = self._rows.rows[index.row()], option.rect.adjusted(1, 1, -1, -1), option.state
        self.painted[index.row()] = row
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.setPen(theme.colour("accept", float(bool(state & QStyle.StateFlag.State_HasFocus))))
        painter.setBrush(theme.colour("accept", 0.14 * bool(state & QStyle.StateFlag.State_Selected)))
        painter.drawRoundedRect(room, 6, 6)
        frame = QRect(room.topLeft() + QPoint(3, 3), THUMBNAIL)
        painter.drawPixmap(frame, thumbnail(row.picture, painter.device().devicePixelRatioF()))
        parts: list[tuple[str, Role]] = [(row.name, "ink"), (row.detail, "muted"), (row.standing, row.role)]
        lines, font = [part for part in parts if part[0]], QFont(option.font)
        left, top = frame.right() + 8, room.center().y() + 1 - LINE_HEIGHT * len(lines) // 2 - 4 * (row.bar is not None)
        width = room.right() - left - 2
        font.setPixelSize(11)
        for text, role in lines:
            font.setBold(role != "muted")
            font.setStretch(100)
            if role != "muted" and (needed := QFontMetrics(font).horizontalAdvance(text)) > width:
                font.setStretch(max(100 * width // needed - 2, NARROWEST))
            painter.setFont(font)
            painter.setPen(theme.colour(role))
            short = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, width)
            painter.drawText(QRect(left, top, width, LINE_HEIGHT), Qt.AlignmentFlag.AlignVCenter, short)
            top += LINE_HEIGHT
        if row.bar is not None:
            middle, y = left + width / 2, top + 3
            painter.fillRect(QRectF(left, y, width, 4), theme.colour("faint", 0.6))
            painter.fillRect(QRectF(middle, y, row.bar * width / 2, 4).normalized(), theme.colour(row.role))
            painter.fillRect(QRectF(middle - 0.5, y - 2, 1, 8), theme.colour("ink"))
        painter.restore()


class PictureList(QListView):
    entered_on = Signal()  # Enter or a double click. Qt's own `activated` is a single click on some desktops

    def __init__(self, name: str, help_text: str) -> None:
        super().__init__(uniformItemSizes=True)
        self._rows = _Rows(self)
        self.setObjectName("items")
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setModel(self._rows)
        self._painter = _Painter(self._rows)
        self.setItemDelegate(self._painter)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.doubleClicked.connect(self.entered_on)
        described(self, name, help_text)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entered_on.emit()
        else:
            super().keyPressEvent(event)

    @property
    def rows(self) -> Sequence[Row]:
        return self._rows.rows

    @property
    def current(self) -> int:
        return self.currentIndex().row()

    def choose(self, number: int) -> None:
        self.setCurrentIndex(self._rows.index(number))

    def show_rows(self, rows: Sequence[Row]) -> None:
        """Change the rows. The selection and the scroll stay where they are, unless there are fewer.

        Only those that differ are painted again.
        """
        before, self._rows.rows = len(self._rows.rows), rows
        if len(rows) < before:
            self._rows.setStringList([""] * len(rows))
        elif len(rows) > before:
            self._rows.insertRows(before, len(rows) - before)
        painted, self._painter.painted = self._painter.painted, {}
        for number, row in painted.items():
            index = self._rows.index(number)
            if number < len(rows) and self.visualRect(index).intersects(self.viewport().rect()):
                if (now := rows[number]) == row and now.picture is row.picture:
                    self._painter.painted[number] = row
                else:
                    self.update(index)
