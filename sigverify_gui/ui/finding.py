"""The right-hand side: what was found for the selected questioned signature."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QWidget

from sigverify_gui.figures import wording
from sigverify_gui.figures.scene import Role
from sigverify_gui.ui.panel import Panel
from sigverify_gui.ui.parts import button, column, label, restyle, row
from sigverify_gui.ui.threshold import ThresholdPanel
from sigverify_gui.ui.vote_grid import VoteGrid
from sigverify_gui.ui.workspace import Workspace


class FindingPanel(Panel):
    def __init__(self, workspace: Workspace, export: Callable[[], None]) -> None:
        super().__init__(workspace)
        self._title, self.headline = label(style="section"), label(style="headline")
        self.explanation, self.warnings = label(), label(style="warning")
        self.votes, self.threshold = VoteGrid(workspace), ThresholdPanel(workspace)
        self.export = button("Export report…", "Write the PDF report on every questioned signature.", export, True)
        # The words scroll in a box of their own, so that the slider never moves under the pointer.
        words, scroller = QWidget(), QScrollArea(widgetResizable=True)
        words.setLayout(column(self.headline, self.explanation, self.warnings, None, spacing=4))
        scroller.setWidget(words)
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroller.setSizePolicy(scroller.sizePolicy().Policy.Ignored, scroller.sizePolicy().Policy.Ignored)
        scroller.setMinimumHeight(110)
        votes_title = row(
            label("Retina votes", "section", wrap=False), None, label("shaded ones count", "caption", wrap=False)
        )
        self.setLayout(
            column(self._title, (scroller, 2), votes_title, self.votes, (self.threshold, 5), self.export, margin=10)
        )

    def redraw(self) -> None:
        now, item = self.workspace.now, self.workspace.selection.questioned
        headline, explanation, role, warnings = self._words()
        self._title.setText(f"Finding for {item.label}" if item else "Finding")
        self.headline.setText(headline)
        restyle(self.headline, "role", role)
        self.explanation.setText(explanation)
        self.warnings.setText("\n".join(f"⚠ {warning}" for warning in warnings))
        self.warnings.setVisible(bool(warnings))
        self.export.setEnabled(bool(item) and now.complete)

    def _words(self) -> tuple[str, str, Role, list[str]]:
        now, item = self.workspace.now, self.workspace.selection.questioned
        if item and (finding := now.finding(item)):
            both = finding, now.verdict(item)
            return (
                wording.headline(*both),
                wording.explanation(*both),
                wording.ROLES[both[1].decision],
                wording.warnings(*both),
            )
        if self.workspace.paused:
            return "Paused", "The work was cancelled. Choose Resume to go on.", "muted", []
        if item:
            return "Working…", "", "muted", []
        step = "Now add a questioned signature." if now.state.references else "Start by adding the references."
        return ("Nothing to report yet", step, "muted", [now.obstacle] if now.obstacle and now.state.references else [])
