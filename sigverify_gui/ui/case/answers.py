"""What the finding panel asks of the examiner: their own view in blind mode, and the answer to a copy alarm."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMessageBox, QPlainTextEdit, QWidget

from sigverify_gui.case.actions.annotations import SetBlind, TypeView
from sigverify_gui.case.actions.items import SameAsRemoved, SameDocument
from sigverify_gui.case.state import Item
from sigverify_gui.text.wording import some_of
from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.case.panel import Panel
from sigverify_gui.ui.widgets import dialogs
from sigverify_gui.ui.widgets.controls import button, column, described, label, row

KEEP_TYPING_MS = 2000


class OwnViewBox(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.text = described(QPlainTextEdit(tabChangesFocus=True), "Your own view", "It cannot be edited afterwards.")
        self.text.setPlaceholderText("What do you make of this signature?")
        self.text.textChanged.connect(self._typed)
        self.text.installEventFilter(self)
        self._typing: TypeView | None = None  # not yet in the case
        self._pause = QTimer(self, singleShot=True, interval=KEEP_TYPING_MS)
        self._pause.timeout.connect(self._keep)
        workspace.settling.connect(self._keep)
        self.record = button(
            "Record it and show the finding", "Your view goes in the log and the report.", self._record, True
        )
        said = label(
            "The finding is hidden until you have recorded your own view. Use the Compare tab to form it.", "muted"
        )
        self.setLayout(column(label("Blind mode", "headline"), said, (self.text, 1), self.record))

    def redraw(self) -> None:
        item, typed = self.workspace.selection.questioned, dict(self.workspace.now.state.unrecorded)
        typed |= {self._typing.label: self._typing.text} if self._typing else {}
        if (text := typed.get(item.label, "") if item else "") != self.text.toPlainText().strip():
            with QSignalBlocker(self.text):
                self.text.setPlainText(text)
        self.text.setReadOnly(bool(self.workspace.case.read_only))
        self.record.setEnabled(bool(text) and not self.workspace.case.read_only)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Leave Undo to the case while there is no typing to undo."""
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride):
            return False
        return event.matches(QKeySequence.StandardKey.Undo) and not self.text.document().isUndoAvailable()

    def _typed(self) -> None:
        if item := self.workspace.selection.questioned:
            earlier, self._typing = self._typing, TypeView(item.label, self.text.toPlainText().strip())
            if earlier and earlier.label != item.label:
                self.workspace.do(earlier)
            if not self._pause.isActive():
                self._pause.start()
        self.redraw()

    def _keep(self) -> None:
        self._pause.stop()
        typing, self._typing = self._typing, None
        if typing:
            self.workspace.do(typing)

    def _record(self) -> None:
        if item := self.workspace.selection.questioned:
            text = self.text.toPlainText().strip()
            self._keep()
            with self.workspace.trying():
                self.workspace.case.record_view(item, text)


def set_blind(parent: QWidget, workspace: Workspace, blind: bool) -> None:
    """Once the findings show, a view that was only typed can no longer be recorded as blind. So ask first."""
    workspace.settle()
    if not blind and (typed := dict(workspace.now.state.unrecorded)):
        question = (
            f"Your own view of {some_of(list(typed))} is typed but not recorded, so it is in no report. "
            "Record it before the findings are shown?"
        )
        role = QMessageBox.ButtonRole
        answers = {
            "record": ("&Record it", role.AcceptRole),
            "leave": ("&Leave it unrecorded", role.DestructiveRole),
            "stay": ("Cancel", role.RejectRole),
        }
        answer = dialogs.ask(parent, "Turn blind mode off", question, answers)
        blind = answer not in ("record", "leave")
        with workspace.trying():
            for name, text in typed.items() if answer == "record" else ():
                workspace.case.record_view(workspace.now.state.by_label[name], text)
    workspace.do(SetBlind(blind))
    workspace.changed.emit()  # puts back a tick that was cancelled


def matched(workspace: Workspace) -> Item | None:
    """Return what the selected item's copy alarm is about: a reference before another questioned item."""
    now, item = workspace.now, workspace.selection.questioned
    finding = now.finding(item) if item else None
    if not (item and finding and finding.copy_alarm):
        return None
    return next(iter(now.alarms.matches(item)), None)


class CopyAlarm(Panel):
    def __init__(self, workspace: Workspace, show_overlay: Callable[[Item], None]) -> None:
        super().__init__(workspace)
        self.other: Item | None = None
        self.overlay = button(
            "Show the overlay", "Lay the two over each other.", lambda: show_overlay(self.other) if self.other else None
        )
        self.same = button("Same document…", "Say that both are scans of one piece of paper.", self._answer)
        self.setLayout(row(self.overlay, self.same, None, spacing=6))

    def redraw(self) -> None:
        self.same.setEnabled(not self.workspace.case.read_only)

    def _answer(self) -> None:
        item, other = self.workspace.selection.questioned, self.other
        if item and not other and (lost := self.workspace.now.alarms.lost_matches(item)):
            question = (
                f"Are {item.title} and the former {lost[0].title} one piece of paper? "
                "It then gets its verdict, and the report gives your answer."
            )
            if dialogs.confirm(self, "Same document", question, "&They are"):
                self.workspace.do(SameAsRemoved(item, lost[0]))
        if not (item and other):
            return
        then = (
            f"A signature cannot be its own reference, so {other.label} will be removed from the case."
            if other.is_reference
            else "Each then gets its verdict, and the report says that they are one document."
        )
        if dialogs.confirm(
            self, "Same document", f"Are {item.title} and {other.title} one piece of paper? {then}", "&They are"
        ):
            self.workspace.do(SameDocument(item, other))
