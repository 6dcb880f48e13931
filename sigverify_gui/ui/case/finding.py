"""The right-hand side: what was found for the selected questioned signature."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QWidget

from sigverify_gui.case.state import Item
from sigverify_gui.engine.verification.finding import Finding
from sigverify_gui.figures.scene import Role
from sigverify_gui.figures.verification.ratio import ratio_role, scale_figure
from sigverify_gui.figures.verification.standings import ROLES
from sigverify_gui.text import disclosures, strength, wording
from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.case.answers import CopyAlarm, OwnViewBox, matched
from sigverify_gui.ui.case.panel import Panel
from sigverify_gui.ui.case.threshold import ThresholdPanel
from sigverify_gui.ui.case.vote_grid import VoteGrid
from sigverify_gui.ui.widgets.canvas import Canvas
from sigverify_gui.ui.widgets.controls import button, column, label, restyle, row, tip


class FindingPanel(Panel):
    def __init__(self, workspace: Workspace, export: Callable[[], None], show_overlay: Callable[[Item], None]) -> None:
        super().__init__(workspace)
        self._title, self.headline = label(style="section"), label(style="headline")
        self.explanation, self.warnings = label(style="muted"), label(style="warning")
        self.strength, self.ratio, self.scale = label(style="headline"), label(), Canvas(titled=False, captioned=False)
        self.scale.setFixedHeight(68)
        self.votes, self.threshold = VoteGrid(workspace), ThresholdPanel(workspace)
        self.export = button("Export report…", "Write the PDF report on every questioned signature.", export, True)
        self.alarm, self.own_view = CopyAlarm(workspace, show_overlay), OwnViewBox(workspace)
        self.leaning, self.recorded = label(style="caption"), label(style="caption")
        # The words scroll in a box of their own, so that the slider never moves under the pointer.
        words, scroller = QWidget(), QScrollArea(widgetResizable=True)
        words.setLayout(
            column(
                self.strength,
                self.ratio,
                self.headline,
                self.explanation,
                self.alarm,
                self.warnings,
                self.scale,
                self.leaning,
                self.recorded,
                None,
                spacing=3,
            )
        )
        scroller.setWidget(words)
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroller.setSizePolicy(scroller.sizePolicy().Policy.Ignored, scroller.sizePolicy().Policy.Ignored)
        scroller.setMinimumHeight(84)
        votes_title = row(
            label("Retina votes", "section", wrap=False), None, label("shaded ones count", "caption", wrap=False)
        )
        self._found = QWidget()
        self._found.setLayout(column((scroller, 7), votes_title, self.votes, (self.threshold, 10)))
        self.setLayout(column(self._title, (self._found, 1), (self.own_view, 1), self.export, margin=10))

    def redraw(self) -> None:
        now, item = self.workspace.now, self.workspace.selection.questioned
        headline, explanation, role, warnings = self._words()
        finding = now.finding(item) if item else None
        basis = f" · {strength.basis(finding)}" if finding and finding.score is not None else ""
        alerts = f" · ⚠ {len(finding.caveats)}" if finding and finding.caveats else ""
        self._title.setText(f"Finding for {item.label}{basis}{alerts}" if item else "Finding")
        self._show_strength(finding)
        self.headline.setText(headline)
        restyle(self.headline, "role", role)
        self.explanation.setText(explanation)
        restyle(
            self.explanation,
            "style",
            "warning" if finding and any(one.withholds for one in finding.caveats) else "muted",
        )
        self.warnings.setText("\n".join(f"⚠ {warning}" for warning in warnings))
        self.warnings.setVisible(bool(warnings))
        self.alarm.other = matched(self.workspace)
        self.alarm.setVisible(bool(self.alarm.other or (item and now.alarms.lost_matches(item))))
        self.alarm.overlay.setVisible(bool(self.alarm.other))
        self.leaning.setText(strength.leaning(now, item) if item else "")
        self.leaning.setVisible(bool(self.leaning.text()))
        self.recorded.setText(f"Your own view: {item.view.text}" if item and item.view else "")
        self.recorded.setVisible(bool(item and item.view))
        hidden = bool(item and now.hidden(item))
        self._found.setVisible(not hidden)
        self.own_view.setVisible(hidden)
        picked, obstacle = len(now.state.picked), now.why_no_report
        self.export.setText(f"Export report on {wording.counted(picked, 'row')}…" if picked else "Export report…")
        self.export.setToolTip(tip(obstacle or "Write the PDF report, and its JSON twin."))
        self.export.setEnabled(not obstacle)

    def _show_strength(self, finding: Finding | None) -> None:
        """The ratio leads where there is one, and the verdict then takes second place."""
        tier, ratio = (
            self.workspace.now.known(self.workspace.selection.questioned).tier,
            finding.log10_lr if finding else None,
        )
        for widget in (self.strength, self.ratio, self.scale):
            widget.setVisible(ratio is not None)
        restyle(self.headline, "style", "headline" if ratio is None else "section")
        if finding and finding.is_combined and tier and ratio is not None:
            self.strength.setText(strength.headline(ratio))
            restyle(self.strength, "role", ratio_role(ratio))
            bound = ", at the validation's bound" * finding.at_bound
            self.ratio.setText(f"Likelihood ratio {strength.ratio(ratio)}{bound}")
            self.ratio.setToolTip(tip(strength.sentence(finding)))
            self.scale.show_figure(scale_figure(ratio, tier.combined[finding.basis.key]))

    def _words(self) -> tuple[str, str, Role, list[str]]:
        now, item = self.workspace.now, self.workspace.selection.questioned
        if item and (finding := now.finding(item)):
            both, state = (finding, now.verdict(item)), now.state
            disclosed = (
                disclosures.lost_references(now, [item]),
                disclosures.search(state),
                disclosures.fitted_on(state.profile, (item, *state.references)),
            )
            return (
                wording.headline(*both),
                wording.explanation(*both),
                ROLES[both[1].decision],
                [*wording.warnings(*both), *filter(None, disclosed)],
            )
        if self.workspace.paused:
            return "Paused", "The work was cancelled. Choose Resume to go on.", "muted", []
        if item:
            return "Working…", "", "muted", []
        step = "Now add a questioned signature." if now.state.references else "Start by adding the references."
        obstacle = now.known().obstacle if now.state.references else None
        return "Nothing to report yet", step, "muted", [str(obstacle)] if obstacle else []
