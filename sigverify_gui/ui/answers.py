"""What the finding panel asks of the examiner: their own view in blind mode, and the answer to a copy alarm."""

from collections.abc import Callable

from PySide6.QtWidgets import QPlainTextEdit

from sigverify_gui.casework.actions import SameDocument
from sigverify_gui.casework.state import Item
from sigverify_gui.ui import dialogs
from sigverify_gui.ui.panel import Panel
from sigverify_gui.ui.parts import button, column, described, label, row
from sigverify_gui.ui.workspace import Workspace


class OwnViewBox(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.text = described(QPlainTextEdit(tabChangesFocus=True), "Your own view", "It cannot be edited afterwards.")
        self.text.setPlaceholderText("What do you make of this signature?")
        self.text.textChanged.connect(self._typed)
        self.record = button(
            "Record it and show the finding", "Your view goes in the log and the report.", self._record, True
        )
        said = label(
            "The finding is hidden until you have recorded your own view. Use the Compare tab to form it.", "muted"
        )
        self.setLayout(column(label("Blind mode", "headline"), said, (self.text, 1), self.record))

    def redraw(self) -> None:
        item = self.workspace.selection.questioned
        if (typed := self.workspace.unrecorded.get(item.label, "") if item else "") != self.text.toPlainText():
            self.text.setPlainText(typed)
        self.record.setEnabled(bool(self.text.toPlainText().strip()) and not self.workspace.case.read_only)

    def _typed(self) -> None:
        if item := self.workspace.selection.questioned:
            self.workspace.unrecorded[item.label] = self.text.toPlainText()
        self.redraw()

    def _record(self) -> None:
        if item := self.workspace.selection.questioned:
            with self.workspace.trying():
                self.workspace.case.record_view(item, self.text.toPlainText().strip())
                self.text.clear()


def matched(workspace: Workspace) -> Item | None:
    """Return what the selected item's copy alarm is about: a reference before another questioned item."""
    now, item = workspace.now, workspace.selection.questioned
    finding = now.finding(item) if item else None
    if not (item and finding and any(one.code == "copy" for one in finding.caveats)):
        return None
    return next(iter(now.copied_references(item)), None) or next(now.twins(item), None)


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
