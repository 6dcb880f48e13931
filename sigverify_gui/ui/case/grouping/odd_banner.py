"""The question of what to do about references that do not fit."""

from PySide6.QtWidgets import QFrame

from sigverify_gui.base.messages import say
from sigverify_gui.case.actions.items import Remove
from sigverify_gui.case.reference_set import ReferenceSet
from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.widgets.controls import button, column, label, row


class OddBanner(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("notice")
        self._workspace = workspace
        self._known = workspace.now.known()
        self.question = label()
        self.keep = button("Keep", "Confirm that these are the known writer's. The report will say so.", self._keep)
        self.leave_out = button("Leave out", "Remove the flagged references from the case.", lambda: self._remove(True))
        self.only = button("Keep only these", "Use this style, and remove the others.", lambda: self._remove(False))
        self.setLayout(column(self.question, row(None, self.keep, self.leave_out, self.only), spacing=2, margin=8))

    def ask_about(self, known: ReferenceSet) -> None:
        """Show itself if some of a person's references do not fit."""
        self._known, labels = known, [item.label for item in known.odd]
        self.setVisible(bool(labels))
        self.only.setVisible(len(labels) > 1)
        self.keep.setEnabled(not known.keeps_odd)
        what = say("grouping.odd-several" if len(labels) > 1 else "grouping.odd-one", labels=labels)
        self.question.setText(f"⚠ {what} {say('grouping.odd-kept' if known.keeps_odd else 'grouping.odd-undecided')}")

    def _keep(self) -> None:
        with self._workspace.trying():
            self._workspace.case.keep_odd_references(self._known.items[0])

    def _remove(self, flagged: bool) -> None:
        known = self._known
        chosen = (item for item in known.items if ((known.repeats(item) or item) in known.odd) == flagged)
        self._workspace.do(Remove(tuple(chosen)))
