"""The tabs of the combined method: the map of the strokes, and the likelihood ratio."""

from PySide6.QtGui import QResizeEvent

from sigverify_gui.case.analysis.pictures import lacks_strokes
from sigverify_gui.case.analysis.sensitivity import MOST_REFERENCES, can_leave_out
from sigverify_gui.figures.scene import best_columns
from sigverify_gui.figures.verification.ratio import among_validation, left_out_figure, scale_figure
from sigverify_gui.figures.verification.strokes import DETAIL_LABEL, StrokeMap, stroke_map
from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.case.panel import Panel
from sigverify_gui.ui.case.retina_tabs import NO_QUESTIONED, heading
from sigverify_gui.ui.widgets.canvas import Canvas
from sigverify_gui.ui.widgets.controls import button, column, label, row


def _why_absent(workspace: Workspace) -> str:
    now, item = workspace.now, workspace.selection.questioned
    finding = now.finding(item) if item else None
    if finding and finding.is_combined and now.from_other_engine:
        return "The map is not recorded, and only the engine that made this finding could draw it."
    if finding and finding.is_combined and not now.rates(item):
        return "The profile has no error rates for an exhibit so poor."
    if finding is None or finding.is_combined:
        return ("Paused." if workspace.paused else "Working…") if item else NO_QUESTIONED
    return str(finding.reason or "This belongs to the combined method. Choose it on the left.")


class StrokesView(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.map, self.details = Canvas(True), Canvas(True)
        self.map.pointed.connect(self._pick)
        self._shown: StrokeMap | None = None
        self._drawn_for: tuple[object, ...] = ()
        self._buttons = [
            button("Least typical", "Go to the next of the three least typical places.", lambda: self._next(False)),
            button("Most typical", "Go to the next of the three most typical places.", lambda: self._next(True)),
        ]
        hint = label("Click a stroke to see the same place in every reference.", "caption")
        self.setLayout(column((self.map, 6), row((hint, 1), *self._buttons), (self.details, 5), margin=2))

    def forget(self) -> None:
        self._shown, self._drawn_for = None, ()

    def redraw(self) -> None:
        now, item, point = self.workspace.now, self.workspace.selection.questioned, self.workspace.selection.point
        finding = now.finding(item) if item else None
        ready = bool(self.workspace.ink(item, strokes=True) and item and not lacks_strokes(now, item))
        known, decided = now.known(item), bool(item and now.decision(item) != "none")
        inputs = finding and finding.score, decided, ready and bool(known.model), known.items
        wanted = item, inputs, point, self.details.size()
        if wanted[:2] != self._drawn_for[:2]:
            self._shown = stroke_map(now, item) if item else None
        for one in self._buttons:
            one.setEnabled(bool(self._shown))
        if not (self._shown and item):
            self.map.show_figure(None, _why_absent(self.workspace))
            self.details.show_figure(None)
        elif wanted != self._drawn_for:  # the map does not move with the slider
            chosen = self._shown.places(typical=False)[0] if point is None else point
            title = "The least typical place" if point is None else "The same place in every reference"
            self.map.show_figure(self._shown.figure(heading(item), chosen))
            self.details.show_figure(self._shown.details(chosen, title, self._columns(len(self._shown.references) + 1)))
        self._drawn_for = wanted

    def _columns(self, cells: int) -> int:
        return best_columns(cells, 1 / (1 + DETAIL_LABEL), self.details.aspect)

    def _pick(self, x: float, y: float) -> None:
        if self._shown:
            self.workspace.select(point=self._shown.nearest(x, y))

    def _next(self, typical: bool) -> None:
        if self._shown:
            places, point = self._shown.places(typical), self.workspace.selection.point
            current = self._shown.places(False)[0] if point is None else point
            self.workspace.select(point=places[(places.index(current) + 1) % len(places) if current in places else 0])

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.redraw_if_seen()


class RatioView(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.scale, self.among, self.left_out = Canvas(), Canvas(), Canvas()
        self.scale.setFixedHeight(128)
        self.check = button(
            "Leave out each reference", "See whether the ratio hangs on any one reference.", workspace.leave_each_out
        )
        self.setLayout(
            column(self.scale, (self.among, 1), (self.left_out, 1), row(None, self.check), spacing=10, margin=2)
        )

    def redraw(self) -> None:
        now, item = self.workspace.now, self.workspace.selection.questioned
        finding = now.finding(item) if item else None
        tier = now.known(item).tier
        if not (item and finding and finding.is_combined and finding.score is not None and tier and now.rates(item)):
            self.scale.show_figure(None)
            self.among.show_figure(None, _why_absent(self.workspace))
            self.left_out.show_figure(None)
            self.check.setEnabled(False)
            return
        scale, ratio, ratios = tier.combined[finding.basis.key], finding.log10_lr, now.left_out_ratios(item)
        absent = "This finding has no likelihood ratio; the reason is on the right."
        self.scale.show_figure(None if ratio is None else scale_figure(ratio, scale, named=True), absent)
        among = among_validation(finding.score, scale, item.label) if now.decision(item) != "none" else None
        self.among.show_figure(among, "While the finding is withheld, its score is no evidence of who wrote it.")
        self.check.setEnabled(can_leave_out(now, item) and not ratios and not self.workspace.jobs.busy)
        if ratios and ratio is not None:
            self.left_out.show_figure(left_out_figure(ratio, {one.label: at for one, at in ratios.items()}))
        else:
            offer = (
                f"Does the ratio hang on one reference? The button below checks, for up to {MOST_REFERENCES} of them."
            )
            self.left_out.show_figure(None, "" if ratio is None else offer)
