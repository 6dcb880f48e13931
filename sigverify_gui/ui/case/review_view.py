"""The Groups tab: chosen signatures sorted by likeness, and what to do about references that do not fit."""

from collections.abc import Sequence

from PySide6.QtCore import Signal

from sigverify_gui.base.messages import say
from sigverify_gui.case.reference_set import ReferenceSet
from sigverify_gui.case.state import Item
from sigverify_gui.engine.grouping.groups import MOST_GROUPED
from sigverify_gui.figures.verification.references import consistency
from sigverify_gui.ui.app.workspace import ANALYSIS, Workspace
from sigverify_gui.ui.case.grouping.board_view import BoardView
from sigverify_gui.ui.case.grouping.odd_banner import OddBanner
from sigverify_gui.ui.case.grouping.run import GroupingRun, Outcome
from sigverify_gui.ui.case.grouping.scope import ScopeChooser
from sigverify_gui.ui.case.panel import Panel
from sigverify_gui.ui.widgets.controls import button, column, label, row


class ReviewView(Panel):
    pair_chosen = Signal()  # the selection now holds a pair that the bench should show

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._run = GroupingRun(self)
        self.scope, self.banner, self.groups = ScopeChooser(self), OddBanner(workspace), BoardView()
        self.scope.changed.connect(self.redraw)
        self.groups.pair_chosen.connect(self._open)
        self.canvas, self.question = self.groups.canvas, self.banner.question
        self.keep, self.leave_out, self.only = self.banner.keep, self.banner.leave_out, self.banner.only
        self.summary = label(style="section", wrap=False)
        self.summary.setMinimumWidth(1)
        self.notes, self.caution = label(style="muted"), label(style="warning")
        self.again = button("Start again", "Start the grouping that was stopped.", self._start_again)
        top = row((self.scope.box, 1), (self.summary, 1), self.again, *self.groups.forms.buttons())
        middle = row(self.scope.ticks, (self.groups, 1))
        self.setLayout(column(self.banner, top, self.notes, (middle, 1), self.caution, margin=8))

    def forget(self) -> None:
        self.scope.forget()
        self.banner.ask_about(self.workspace.now.known())
        self.groups.show_board(None)

    def redraw(self) -> None:
        now, subject = self.workspace.now, self.workspace.selection.subject
        chosen, known = self.scope.update(now, subject)
        self.banner.ask_about(known or now.known(subject))
        items = [item for item in chosen if not (now.hidden(item) or now.problem(item))]
        outcome, otherwise = self._grouped(items)
        board = outcome.board if outcome else None
        odd = {item.label for references in now.reference_sets.values() for item in references.odd}
        self.groups.show_board(board, odd, otherwise)
        self.summary.setText(board.summary if board else "")
        self.again.setVisible(self._run.is_stopped)
        notes = " ".join(self._notes(chosen, known, outcome))
        for part, text in ((self.notes, notes), (self.caution, board.caution if board else "")):
            part.setText(text)
            part.setVisible(bool(text))

    def _grouped(self, items: Sequence[Item]) -> tuple[Outcome | None, str]:
        """Return the groups, or why there are none to show."""
        workspace, working = self.workspace, say("grouping.working", count=len(items))
        if len(items) < 2:
            obstacle = say("grouping.too-few")
        elif len(items) > MOST_GROUPED:
            obstacle = say("grouping.too-many", most=MOST_GROUPED, count=len(items))
        elif workspace.jobs.running(ANALYSIS) and not all(map(workspace.now.reading, items)):
            obstacle = working
        elif outcome := self._run.of(items):
            return (outcome, "") if len(outcome.board.labels) > 1 else (None, say("grouping.too-few"))
        else:
            return None, say("grouping.stopped") if self._run.is_stopped else working
        self._run.cancel()
        return None, obstacle

    def _notes(self, chosen: Sequence[Item], known: ReferenceSet | None, outcome: Outcome | None) -> list[str]:
        now, notes = self.workspace.now, []
        hidden = [item.label for item in chosen if now.hidden(item)]
        accounted = {*hidden, *outcome.board.labels} if outcome else None
        unusable = [item.label for item in chosen if now.problem(item) or (accounted and item.label not in accounted)]
        if hidden:
            notes.append(say("grouping.hidden", labels=hidden))
        if unusable:
            notes.append(say("grouping.unusable", labels=unusable))
        if outcome and outcome.board.grouping.distinct < len(outcome.board.labels):
            notes.append(say("grouping.copies"))
        if outcome and outcome.straightened:
            notes.append(say("grouping.straightened", labels=outcome.straightened))
        if known and not known.odd and len(chosen) == len(known.items):
            notes.append(consistency(now, known))
        return notes

    def _start_again(self) -> None:
        self._run.cancel()
        self.redraw()

    def _open(self, first_label: str, second_label: str) -> None:
        """Put a pair on the bench, with any questioned signature first."""
        pair = (self.workspace.now.state.by_label[name] for name in (first_label, second_label))
        first, second = sorted(pair, key=lambda item: item.is_reference)
        if first.is_reference:
            self.workspace.select(stand_in=first, reference=second, on_reference=True)
        elif second.is_reference:
            self.workspace.select(questioned=first, reference=second, on_reference=False)
        else:
            self.workspace.select(questioned=first, duplicate=second, on_reference=False)
        self.pair_chosen.emit()
