"""The lists of references and of questioned signatures."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import (
    QAbstractListModel,
    QItemSelectionModel,
    QMimeData,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    Qt,
)
from PySide6.QtGui import QAction, QDragEnterEvent, QDragLeaveEvent, QDropEvent, QFont, QKeySequence, QPainter
from PySide6.QtWidgets import QFrame, QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from sigverify_gui.casework.actions import Remove
from sigverify_gui.casework.state import Item
from sigverify_gui.engine.verdict import borderline
from sigverify_gui.figures.batch import STANDINGS, own_warnings, standing
from sigverify_gui.figures.scene import Role
from sigverify_gui.imaging.ink import NEEDS_CHOICE
from sigverify_gui.ui import dialogs, forms, theme
from sigverify_gui.ui.parts import button, column, described, label, restyle, row, tip
from sigverify_gui.ui.thumbnails import THUMBNAIL, thumbnail
from sigverify_gui.ui.workspace import Workspace

Index = QModelIndex | QPersistentModelIndex
ROW_HEIGHT = 48
_SHORTER = {"Needs your choice": "Pick a box", "No signature found": "No signature"}


def dropped_paths(event: QDropEvent) -> list[Path]:
    return local_paths(event.mimeData())


def local_paths(content: QMimeData | None) -> list[Path]:
    return [Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()] if content else []


class _Items(QAbstractListModel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.workspace = workspace
        self.items: tuple[Item, ...] = ()

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.items)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        item = self.items[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{item.title}: {self.status(item)[0]}"
        said = [self.workspace.now.problem(item) or item.title, item.notes.provenance, item.notes.date]
        return tip(" · ".join(filter(None, said))) if role == Qt.ItemDataRole.ToolTipRole else None

    def status(self, item: Item) -> tuple[str, Role]:
        now = self.workspace.now
        if not item.is_reference and (finding := now.finding(item)):
            name = standing(now, finding)
            said = "Borderline" if borderline(finding, now.decision(finding)) else _SHORTER.get(name, name)
            mark, role = STANDINGS[name]
            return f"{mark} {said}{' ⚠' * bool(own_warnings(finding) and mark != '⚠')}".strip(), role
        if NEEDS_CHOICE in (now.problem(item) or ""):
            return "⚠ Pick a box", "reject"
        if now.problem(item):
            return "⚠ Not usable", "reject"
        if item.is_reference and now.reading(item):
            repeated = now.repeats(item)
            return (
                (f"⚠ Same as {repeated.label}", "reject")
                if repeated
                else ("⚠ Does not fit", "reject")
                if item in now.odd_references()
                else ("", "muted")
            )
        return "Paused" if self.workspace.paused else "Working…", "muted"


class _Row(QStyledItemDelegate):
    def __init__(self, items: _Items) -> None:
        super().__init__(items)
        self._items = items

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(THUMBNAIL.width(), ROW_HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        item, box = self._items.items[index.row()], option.rect.adjusted(1, 1, -1, -1)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(theme.colour("accept", 1.0 if option.state & QStyle.StateFlag.State_HasFocus else 0.0))
            painter.setBrush(theme.colour("accept", 0.14))
            painter.drawRoundedRect(box, 6, 6)
        frame = QRect(box.left() + 3, box.top() + 3, THUMBNAIL.width(), THUMBNAIL.height())
        painter.drawPixmap(
            frame, thumbnail(self._items.workspace.now.reading(item), painter.device().devicePixelRatioF())
        )
        status, role = self._items.status(item)
        lines: list[tuple[str, Role, bool]] = [(item.label, "ink", True), (item.cutting.name, "muted", False)]
        lines += [(status, role, True)] if status else []
        font, width = QFont(option.font), box.right() - frame.right() - 9
        font.setPixelSize(11)
        for number, (text, colour, bold) in enumerate(lines):
            font.setBold(bold)
            painter.setFont(font)
            painter.setPen(theme.colour(colour))
            place = QRect(frame.right() + 8, box.center().y() - 7 * len(lines) + 14 * number + 1, width, 14)
            painter.drawText(
                place,
                Qt.AlignmentFlag.AlignVCenter,
                painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, width),
            )
        painter.restore()


class ItemPanel(QFrame):
    """One of the two lists. It takes drops and has its own buttons."""

    def __init__(self, workspace: Workspace, references: bool) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.setObjectName("card")
        self._workspace, self._references = workspace, references
        self._name = "References" if references else "Questioned"
        self._items = _Items(workspace)
        self._heading = label(style="section", wrap=False)
        what = "signatures known to be the writer's" if references else "the signatures in dispute"
        self._hint = label(f"Drop {what} here.", "muted")
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.list = described(
            QListView(uniformItemSizes=True),
            self._name,
            f"Select among {what}. F2 edits its notes, and Delete removes it.",
        )
        self.list.setObjectName("items")
        self.list.setModel(self._items)
        self.list.setItemDelegate(_Row(self._items))
        self.list.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.list.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.list.selectionModel().currentChanged.connect(self._picked)
        self.list.clicked.connect(self._picked)
        self._syncing = False
        self.list.activated.connect(lambda _: self.edit_notes())
        commands = {"Notes…": ("F2", self.edit_notes), "Remove from the case": ("Del", self._remove)}
        for text, (keys, chosen) in commands.items():
            action = QAction(
                text, self.list, shortcut=QKeySequence(keys), shortcutContext=Qt.ShortcutContext.WidgetShortcut
            )
            action.triggered.connect(chosen)
            self.list.addAction(action)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._buttons = (
            button("Add folder…", f"Add a folder of {what}.", self.add_folder),
            button("Add files…", f"Add {what}.", self.add_files),
        )
        buttons = row(*self._buttons, spacing=6)
        self.setLayout(column(self._heading, (self._hint, 1), (self.list, 1), buttons, margin=8))
        workspace.changed.connect(self._show)
        self._show()

    def add_folder(self) -> None:
        self._workspace.add(dialogs.choose_folder(self, f"{self._name}: add a folder"), self._references)

    def add_files(self) -> None:
        self._workspace.add(dialogs.choose_images(self, f"{self._name}: add files"), self._references)

    def _show(self) -> None:
        state, selection = self._workspace.now.state, self._workspace.selection
        items = state.references if self._references else state.questioned
        current = selection.reference if self._references else selection.questioned
        self._syncing = True
        if items != self._items.items:
            self._items.beginResetModel()
            self._items.items = items
            self._items.endResetModel()
        at = self.list.currentIndex().row()
        if current and (at < 0 or items[at] != current):
            number = items.index(current)
            self.list.selectionModel().setCurrentIndex(
                self._items.index(number), QItemSelectionModel.SelectionFlag.ClearAndSelect
            )
        self._syncing = False
        self._heading.setText(f"{self._name} ({len(items):,})" if items else self._name)
        for one in self._buttons:
            one.setEnabled(not self._workspace.case.read_only)
        self._hint.setVisible(not items)
        self.list.setVisible(bool(items))
        self.list.viewport().update()

    def _picked(self, index: QModelIndex) -> None:
        if index.isValid() and not self._syncing:
            chosen = {"reference" if self._references else "questioned": self._items.items[index.row()]}
            self._workspace.select(on_reference=self._references, **chosen)

    def _selected(self) -> tuple[Item, ...]:
        return tuple(self._items.items[number] for number in sorted(one.row() for one in self.list.selectedIndexes()))

    def _remove(self) -> None:
        self._workspace.do(Remove(self._selected()))

    def edit_notes(self) -> None:
        if self._selected() and (action := forms.edit_notes(self, self._selected())):
            self._workspace.do(action)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_paths(event):
            take_copy(event)
            restyle(self, "dropping", True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        restyle(self, "dropping", False)

    def dropEvent(self, event: QDropEvent) -> None:
        restyle(self, "dropping", False)
        take_copy(event)
        self._workspace.add(dropped_paths(event), self._references)


def take_copy(event: QDropEvent) -> None:
    """Accept a drop as a copy. Accepted as a move, it would tell the file manager to delete the originals."""
    event.setDropAction(Qt.DropAction.CopyAction)
    event.accept()
