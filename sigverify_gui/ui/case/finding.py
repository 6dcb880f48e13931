"""The right-hand side: one statement on the selected questioned signature, with the votes and the threshold below."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QScrollArea, QSizePolicy, QWidget

from sigverify_gui.base.messages import say
from sigverify_gui.case.actions.annotations import MarkChecked
from sigverify_gui.case.state import Item
from sigverify_gui.engine.verification.finding import Finding
from sigverify_gui.figures.scene import Role
from sigverify_gui.figures.verification.ratio import ratio_role, scale_figure
from sigverify_gui.figures.verification.standings import MARKS, ROLES
from sigverify_gui.text import notes, strength, wording
from sigverify_gui.text.finding_text import finding_as_text
from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.case.answers import CopyAlarm, OwnViewBox, matched
from sigverify_gui.ui.case.panel import Panel
from sigverify_gui.ui.case.people import ComparedWith
from sigverify_gui.ui.case.threshold import ThresholdPanel
from sigverify_gui.ui.case.vote_grid import VoteGrid
from sigverify_gui.ui.widgets import dialogs
from sigverify_gui.ui.widgets.canvas import Canvas
from sigverify_gui.ui.widgets.controls import button, column, label, link, restyle, row, show_text, tip


class FindingPanel(Panel):
    def __init__(self, workspace: Workspace, export: Callable[[], None], show_overlay: Callable[[Item], None]) -> None:
        super().__init__(workspace)
        self._title, self.compared_with = label(style="section", wrap=False), ComparedWith(workspace)
        self.headline, self.explanation = label(style="headline"), label(style="statement")
        self.warning, self.recorded = label(style="warning"), label(style="caption")
        self.scale = Canvas(titled=False, captioned=False)
        self.scale.setFixedHeight(62)
        self.more = link("Notes", "Read every warning and note on this finding.", self._show_notes)
        self.copy = link("Copy", "Copy the finding as text, with both propositions and its notes.", self._copy)
        self.checked = link("Mark checked", "Say that you have looked at its box and its cleaning.", self._mark_checked)
        self.alarm, self.own_view = CopyAlarm(workspace, show_overlay), OwnViewBox(workspace)
        self.verdict, self.differ = label(style="section", wrap=False), label(style="caption")
        self.verdict.setMinimumWidth(1)
        self.votes, self.threshold = VoteGrid(workspace), ThresholdPanel(workspace)
        self.export = button("Export report…", "Write the PDF report on every questioned signature.", export, True)
        self._found = QWidget()
        self._found.setLayout(column((self._words(), 11), self.verdict, self.votes, (self.threshold, 11), spacing=4))
        title = row(self._title, None, self.checked, self.copy, self.more, spacing=6)
        parts = title, self.compared_with, (self._found, 1), (self.own_view, 1), self.export
        self.setLayout(column(*parts, spacing=4, margin=10))

    def _words(self) -> QWidget:
        """The words have a box of their own, so that the slider never moves under the pointer."""
        words, self.scroller = QWidget(), QScrollArea(widgetResizable=True)
        parts = self.headline, self.explanation, self.warning, self.alarm, self.scale, self.recorded
        words.setLayout(column(*parts, None, spacing=3))
        self.scroller.setWidget(words)
        self.scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        box = QWidget()
        box.setLayout(column((self.scroller, 1), self.differ, spacing=3))
        box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        box.setMinimumHeight(84)
        return box

    def redraw(self) -> None:
        now, item = self.workspace.now, self.workspace.selection.questioned
        finding, several = now.finding(item) if item else None, bool(item and len(now.state.people) > 1)
        self._title.setText("Finding" if item is None else f"Finding for {item.label}")
        self.compared_with.setVisible(several)
        if item and finding:
            self._show_finding(item, finding)
        else:
            self._show_waiting(item)
        self.alarm.other = matched(self.workspace)
        self.alarm.setVisible(bool(self.alarm.other or (item and now.alarms.lost_matches(item))))
        self.alarm.overlay.setVisible(bool(self.alarm.other))
        show_text(self.recorded, f"Your own view: {item.view.text}" if item and item.view else "")
        hidden = bool(item and now.hidden(item))
        self._found.setVisible(not hidden)
        self.own_view.setVisible(hidden)
        picked, obstacle = len(now.state.picked), now.why_no_report
        self.export.setText(f"Export report on {wording.counted(picked, 'row')}…" if picked else "Export report…")
        self.export.setToolTip(tip(obstacle or "Write the PDF report, and its JSON twin."))
        self.export.setEnabled(not obstacle)

    def _lead_with(self, headline: str, role: Role, explanation: str, withheld: bool = False) -> None:
        self.headline.setText(headline)
        restyle(self.headline, "role", role)
        show_text(self.explanation, explanation)
        restyle(self.explanation, "style", "warning" if withheld else "statement")

    def _show_finding(self, item: Item, finding: Finding) -> None:
        """The strength of the evidence leads where there is a ratio, and the verdict where there is none."""
        now, ratio = self.workspace.now, finding.log10_lr
        verdict, tier, warnings = now.verdict(item), now.known(item).tier, notes.on_finding(now, item)
        if ratio is not None and tier:
            self._lead_with(strength.headline(ratio), ratio_role(ratio), strength.sentence(finding))
            self.scale.show_figure(scale_figure(ratio, tier.combined[finding.basis.key]))
        else:
            withheld = any(caveat.withholds for caveat in finding.caveats)
            self._lead_with(
                wording.headline(finding, verdict),
                ROLES[verdict.decision],
                wording.explanation(finding, verdict),
                withheld,
            )
        self.scale.setVisible(ratio is not None)
        show_text(self.warning, f"⚠ {warnings[0]}" if warnings else "")
        self.more.setText(f"⚠ {len(warnings) - 1} more" if len(warnings) > 1 else "Notes")
        self.more.setVisible(finding.score is not None or len(warnings) > 1)
        self.copy.setVisible(not now.hidden(item))
        unchecked = any(caveat.code in notes.SETTLED_BY_CHECKING for caveat in finding.caveats) and not item.checked
        self.checked.setVisible(unchecked and not self.workspace.case.read_only)
        show_text(self.differ, notes.why_they_differ(finding, verdict))
        if verdict.decision == "none":
            self.verdict.setText("Retina votes and threshold")
        else:
            words = say(f"changes.{verdict.decision}")
            words = say("standing.borderline", standing=words) if verdict.borderline else words
            self.verdict.setText(f"At this threshold: {MARKS[verdict.decision]} {words}")
        self.verdict.setToolTip(tip(wording.explanation(finding, verdict)))

    def _show_waiting(self, item: Item | None) -> None:
        now = self.workspace.now
        if self.workspace.paused:
            self._lead_with("Paused", "muted", "The work was cancelled. Choose Resume to go on.")
        elif item:
            self._lead_with("Working…", "muted", "")
        else:
            step = "Now add a questioned signature." if now.state.references else "Start by adding the references."
            self._lead_with("Nothing to report yet", "muted", step)
        obstacle = self.workspace.known.obstacle if now.state.references and item is None else None
        show_text(self.warning, f"⚠ {obstacle}" if obstacle else "")
        for widget in (self.scale, self.more, self.copy, self.checked, self.differ):
            widget.hide()
        self.verdict.setText("Retina votes and threshold")

    def all_notes(self) -> list[str]:
        """Return every warning on the selected finding, then what it rests on, then the notes on its references."""
        now, item = self.workspace.now, self.workspace.selection.questioned
        if item is None or (finding := now.finding(item)) is None:
            return []
        lines = [f"⚠ {warning}" for warning in notes.on_finding(now, item)]
        if now.decision(item) != "none":
            explanation = wording.explanation(finding, now.verdict(item))
            lines.append(f"It was scored on {strength.basis(finding)}. {explanation} {strength.leaning(now, item)}")
        return lines + [caveat.message for caveat in finding.caveats if caveat.of_references]

    def _show_notes(self) -> None:
        if item := self.workspace.selection.questioned:
            dialogs.tell(self, f"Notes on the finding for {item.label}", self.all_notes())

    def _copy(self) -> None:
        self.workspace.settle()
        if item := self.workspace.selection.questioned:
            QApplication.clipboard().setText(finding_as_text(self.workspace.recorded, item))

    def _mark_checked(self) -> None:
        if item := self.workspace.selection.questioned:
            self.workspace.do(MarkChecked((item,)))
