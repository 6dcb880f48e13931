"""Two signatures in two colours, fitted automatically and adjusted by hand."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtWidgets import QCheckBox

from sigverify_gui.base.arrays import Floats
from sigverify_gui.case.actions.annotations import SetOverlay
from sigverify_gui.case.markup import Overlay
from sigverify_gui.figures.comparison.overlay import Superimposed
from sigverify_gui.ui.app.workspace import SETTLE_MS, Workspace
from sigverify_gui.ui.case.panel import Panel
from sigverify_gui.ui.case.retina_tabs import NO_QUESTIONED, NO_REFERENCE, why_not_shown
from sigverify_gui.ui.widgets.canvas import Canvas
from sigverify_gui.ui.widgets.controls import NumberBox, button, column, described, label, row


class OverlayView(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.canvas = Canvas(True)
        self.canvas.plot.drawn.connect(self._dragged)
        self.overlay: Overlay | None = None
        self._both: Superimposed | None = None
        self._drawn_for: object = None
        self._before_drag: Overlay | None = None
        self._settle = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settle.timeout.connect(self._keep)
        workspace.settling.connect(lambda: self._keep() if self._settle.isActive() else None)
        self.boxes = {
            "Turn": described(NumberBox("°", -180, 180, 0, 0.5), "Turn", "Turn the orange signature anticlockwise."),
            "Size": described(NumberBox("%", 25, 400, 100, 0.5), "Size", "Enlarge or reduce the orange signature."),
            "Right": described(NumberBox("%", -100, 100, 0, 0.2), "Right", "Move it right, by a share of the length."),
            "Down": described(NumberBox("%", -100, 100, 0, 0.2), "Down", "Move it down, by a share of the length."),
        }
        for box in self.boxes.values():
            box.valueChanged.connect(self._typed)
        self.by_hand = button("Drag by hand", "Drag the orange signature, in place of panning.", self.redraw)
        self.by_hand.setCheckable(True)
        self.automatic = button("Fit automatically", "Take back every adjustment.", self._reset)
        self.reported = described(QCheckBox("In the report"), "In the report", "Print this overlay in the report.")
        self.reported.clicked.connect(self._keep)
        numbers = row(*(part for name, box in self.boxes.items() for part in (label(name, "muted", False), (box, 1))))
        self.setLayout(column((self.canvas, 1), row(self.by_hand, self.automatic, None, self.reported), numbers))

    def forget(self) -> None:
        self.overlay = self._both = self._drawn_for = None

    def redraw(self) -> None:
        workspace, selection = self.workspace, self.workspace.selection
        item, other = selection.first, selection.other
        placed, ink = workspace.placed(item), workspace.ink(other)
        for control in (self.by_hand, self.automatic, *self.boxes.values()):
            control.setEnabled(bool(placed and ink))
        self.reported.setEnabled(bool(placed and ink) and not (workspace.case.read_only or selection.stand_in))
        if not (item and other and placed and ink):
            missing = (other, NO_REFERENCE) if placed else (item, NO_QUESTIONED)
            self.canvas.show_figure(None, why_not_shown(workspace, *missing))
            self.overlay = self._drawn_for = None
            return
        pair = item.label, other.label
        kept = next((one for one in workspace.now.state.overlays if one.pair == pair), None)
        adjusting = self._settle.isActive() or kept is None or workspace.case.read_only
        if not (self.overlay and self.overlay.pair == pair and adjusting):
            self.overlay = kept or Overlay(*pair)
        finding = workspace.now.finding(item)
        is_model, both = bool(finding and ink.digest in finding.copies), self._both
        if not (both and both.placed is placed and (both.other.digest, both.is_model) == (ink.digest, is_model)):
            self._fit(Superimposed(placed, ink, is_model))
            return
        if (wanted := (id(both), self.overlay, workspace.now.hidden(item))) != self._drawn_for:
            self._drawn_for = wanted
            self.canvas.show_figure(both.figure(self.overlay, remarks=not workspace.now.hidden(item)))
        values = self.overlay.turn_deg, 100 * self.overlay.zoom, *(100 * part for part in self.overlay.shift)
        for box, value in zip(self.boxes.values(), values, strict=True):
            with QSignalBlocker(box):
                box.setValue(value)
        self.reported.setChecked(kept is not None)
        self.canvas.plot.drawing = self.by_hand.isChecked()

    def _fit(self, both: Superimposed) -> None:
        def fitted(_: object) -> None:
            self._both = both
            self.redraw_if_seen()

        self._both = self._drawn_for = None
        self.canvas.show_figure(None, "Fitting…")
        if not self.workspace.jobs.running("overlay"):
            self.workspace.jobs.start(lambda _: [both.registration], fitted, "overlay", beside=True)

    def _adjust(self, overlay: Overlay) -> None:
        self.overlay = overlay
        if self.reported.isChecked() and not self.workspace.case.read_only:
            self._settle.start()
        self.redraw()

    def _typed(self) -> None:
        turn, size, right, down = (box.value() for box in self.boxes.values())
        if self.overlay:
            self._adjust(Overlay(*self.overlay.pair, turn, size / 100, (right / 100, down / 100)))

    def _dragged(self, path: Floats, finished: bool) -> None:
        before = self._before_drag or self.overlay
        self._before_drag = None if finished else before
        if before and self._both:
            right, down = (
                (before.shift + (path[-1] - path[0]) / self._both.placed.settings.side_px).clip(-1, 1).tolist()
            )
            self._adjust(replace(before, shift=(round(right, 3), round(down, 3))))

    def _reset(self) -> None:
        if self.overlay:
            self._adjust(Overlay(*self.overlay.pair))

    def _keep(self) -> None:
        self._settle.stop()
        if self.overlay and all(label in self.workspace.now.state.by_label for label in self.overlay.pair):
            self.workspace.do(SetOverlay(self.overlay, self.reported.isChecked()))
