"""The References tab: how alike they are, and what to do about any that do not fit."""

from sigverify_gui.case.actions.items import Remove
from sigverify_gui.case.reference_set import ReferenceSet
from sigverify_gui.figures.verification.references import references_figure
from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.case.panel import Panel
from sigverify_gui.ui.widgets.canvas import Canvas
from sigverify_gui.ui.widgets.controls import button, card, column, label, row


class ReviewView(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.canvas, self.question = Canvas(), label()
        self.canvas.pointed.connect(self._pick)
        self.keep = button("Keep", "Confirm that these are the known writer's. The report will say so.", self._keep)
        self.leave_out = button("Leave out", "Remove the flagged references from the case.", lambda: self._remove(True))
        self.only = button("Keep only these", "Use this style, and remove the others.", lambda: self._remove(False))
        self._decision = card(
            column(self.question, row(None, self.keep, self.leave_out, self.only), margin=8), "notice"
        )
        self.setLayout(column(self._decision, (self.canvas, 1), spacing=10, margin=10))

    @property
    def _known(self) -> ReferenceSet:
        return self.workspace.now.known(self.workspace.selection.subject)

    def redraw(self) -> None:
        now, known = self.workspace.now, self._known
        odd, kept = known.odd, known.keeps_odd
        self.canvas.show_figure(
            references_figure(now, known), "This compares the references once there are two or more."
        )
        self._decision.setVisible(bool(odd))
        self.only.setVisible(len(odd) > 1)
        self.keep.setEnabled(not kept)
        labels = ", ".join(item.label for item in odd)
        what = (
            f"{labels} look like another style or another person."
            if len(odd) > 1
            else f"{labels} does not look like the others."
        )
        then = (
            "You have kept this as it is."
            if kept
            else "That widens what passes as the writer's, so there is no verdict until you decide."
        )
        self.question.setText(f"⚠ {what} {then}")

    def _keep(self) -> None:
        with self.workspace.trying():
            self.workspace.case.keep_odd_references(self.workspace.selection.subject)

    def _remove(self, flagged: bool) -> None:
        known = self._known
        chosen = (item for item in known.items if ((known.repeats(item) or item) in known.odd) == flagged)
        self.workspace.do(Remove(tuple(chosen)))

    def _pick(self, x: float, _: float) -> None:
        counted = list(self._known.counted.values())
        self.workspace.select(reference=counted[min(max(round(x), 0), len(counted) - 1)], on_reference=True)
