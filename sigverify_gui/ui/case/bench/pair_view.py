"""Two signatures with linked zoom, and the tools that measure and mark them."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QSlider

from sigverify_gui.base.arrays import Floats
from sigverify_gui.case.actions.annotations import SetObservation
from sigverify_gui.case.actions.items import SetNotes
from sigverify_gui.case.markup import Mark, MarkKind, Observation
from sigverify_gui.case.state import Item
from sigverify_gui.figures.comparison.enhancing import CHANNELS, Enhancement
from sigverify_gui.figures.comparison.marks import as_measured, length_px, mark_layers, marks_on, reading
from sigverify_gui.figures.comparison.signature import MARGIN, Placed, as_written, cleaned_figure, scan_figure
from sigverify_gui.figures.scene import Axis, Figure
from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.case.panel import Panel
from sigverify_gui.ui.case.retina_tabs import NO_QUESTIONED, NO_REFERENCE, heading, why_not_shown
from sigverify_gui.ui.widgets import dialogs
from sigverify_gui.ui.widgets.canvas import Canvas
from sigverify_gui.ui.widgets.controls import button, choices, column, described, label, row

TOOLS: dict[str, tuple[MarkKind | None, str]] = {
    "Move": (None, "Scroll to zoom, drag to pan, double-click to fit."),
    "Ruler": ("ruler", "Drag along whatever you want to measure."),
    "Protractor": ("angle", "Drag one line and then another, each outwards from the corner."),
    "Arrow": ("arrow", "Drag towards a feature. Marking the other signature next gives it the same number."),
    "Circle": ("circle", "Drag out from a feature. Marking the other signature next gives it the same number."),
    "Note": ("note", "Click to place a number, and type what you see there."),
}
SHORTEST_DRAG_PX = 5


class PairView(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.questioned, self.reference = Canvas(True, captioned=False), Canvas(True, captioned=False)
        self.questioned.link_zoom(self.reference)
        for canvas in (self.questioned, self.reference):
            canvas.plot.drawn.connect(partial(self._drawn, canvas))
        self.tools = choices(self, {name: help_text for name, (_, help_text) in TOOLS.items()}, self._tool_chosen)
        self.measured = described(QCheckBox("Traced line"), "Traced line", "Show what is measured, not the scan.")
        self.measured.toggled.connect(self.redraw)
        as_written_help = "Show both unturned, and at one scale: in millimetres if both files give that."
        self.true_scale = described(
            QCheckBox("As written, at true scale"), "As written, at true scale", as_written_help
        )
        self.channel = described(
            QComboBox(), "Colour channel", "Look at one channel of a colour scan. No score changes."
        )
        self.channel.addItems(CHANNELS)
        self.contrast = described(QSlider(Qt.Orientation.Horizontal), "Contrast", "Darken faint ink. No score changes.")
        self.contrast.setRange(2, 12)
        for changed in (self.true_scale.toggled, self.channel.currentIndexChanged, self.contrast.valueChanged):
            changed.connect(self.redraw)
        self._as_written: tuple[list[Placed], list[Placed]] = [], []
        self.draft: Mark | None = None  # being drawn, or a reading that is not in the chart
        self._first_line: Mark | None = None
        self._plain: dict[Canvas, tuple[object, Figure]] = {}
        self.hint, self._number = label(style="caption"), label(style="section", wrap=False)
        self.text = described(QLineEdit(maxLength=1000), "Note", "What this point of the chart shows.")
        self.text.setPlaceholderText("What do you see here?")
        self.text.editingFinished.connect(self._keep_text)
        workspace.settling.connect(self._keep_text)
        workspace.opened.connect(self._tool_chosen)
        self._editing: int | None = None
        self.done = button("Done", "Give the next mark a new number.", lambda: workspace.select(observation=None))
        self.keep = button("Add to the chart", "Keep this measurement as a numbered point.", self._keep)
        self.scale = button("Set the scale…", "Say how long this line really is.", self._set_scale)
        under = row((self.hint, 1), self._number, (self.text, 2), self.done, self.scale, self.keep)
        under.addStrut(self.done.sizeHint().height())
        tools = row(*self.tools.buttons(), None, spacing=4)
        looks = row(self.true_scale, self.measured, None, self.channel, label("Contrast", "muted"), (self.contrast, 1))
        self.setLayout(column((self.questioned, 1), (self.reference, 1), looks, tools, under, spacing=4))

    @property
    def _tool(self) -> tuple[MarkKind | None, str]:
        return list(TOOLS.values())[self.tools.checkedId()]

    def _item(self, canvas: Canvas) -> Item | None:
        selection = self.workspace.selection
        return selection.first if canvas is self.questioned else selection.other

    def _placed(self, item: Item | None) -> Placed | None:
        """Return one of the pair as it is shown: aligned, or as written."""
        selection, own = self.workspace.selection, self.workspace.placed(item)
        if own is None or not self.true_scale.isChecked():
            return own
        aligned = list(filter(None, map(self.workspace.placed, (selection.first, selection.other))))
        if aligned != self._as_written[0]:
            self._as_written = aligned, as_written(aligned)
        return self._as_written[1][aligned.index(own)]

    def _plain_figure(self, item: Item, placed: Placed, enhancement: Enhancement) -> Figure:
        """Return a picture without marks. Its title says all that was done to it."""
        done = ["straightened"] if placed.ink.straightening else []
        if self.true_scale.isChecked():
            in_mm = all(signature.ink.dpi for signature in self._as_written[1])
            done.append("as written" if in_mm else "as written, pixel for pixel: the true size is not known")
        if self.measured.isChecked():
            return cleaned_figure(placed, " · ".join([heading(item), *done, "cleaned"]))
        figure = scan_figure(placed, " · ".join([heading(item), *done, *enhancement.words(placed.scan)]))
        caption = (
            "The scan, with only what its title says done to it." if self.true_scale.isChecked() else figure.caption
        )
        return replace(figure, caption=caption, layers=(enhancement.of(placed.scan), *figure.layers[1:]))

    def forget(self) -> None:
        self._as_written = [], []
        self._plain.clear()

    def _tool_chosen(self) -> None:
        self.draft = self._first_line = None
        self.workspace.select(observation=None)
        self.redraw_if_seen()

    def redraw(self) -> None:
        self._show(self.questioned, NO_QUESTIONED)
        self._show(self.reference, NO_REFERENCE)
        state, chosen, draft = self.workspace.now.state, self.workspace.selection.observation, self.draft
        editable, ink = (
            not self.workspace.case.read_only,
            self.workspace.ink(state.by_label.get(draft.label) if draft else None),
        )
        said = reading(as_measured(draft, ink), ink.dpi) if draft and ink else ""
        if chosen != self._editing or not self.text.isModified():
            self._editing = chosen
            self.text.setText("" if chosen is None else state.observations[chosen].text)
        self._number.setText("" if chosen is None else f"Point {chosen + 1}")
        self.text.setReadOnly(not editable)
        lacking = "A straightened picture has" if ink and ink.straightening else "The file gives"
        unscaled = f" {lacking} no scale; measure something of known length to set it." * said.endswith("px")
        self.hint.setText(f"{said}.{unscaled}" if said else self._tool[1])
        for part in (self._number, self.text, self.done):
            part.setVisible(chosen is not None and not said)
        self.hint.setVisible(not self.text.isVisibleTo(self))
        for control in (self.channel, self.contrast):
            control.setEnabled(not self.measured.isChecked())
        self.keep.setVisible(bool(said) and editable)
        self.scale.setVisible(bool(said and draft and draft.kind == "ruler") and editable)
        for number, (kind, _) in enumerate(TOOLS.values()):
            self.tools.button(number).setEnabled(editable or kind in (None, "ruler", "angle"))

    def _show(self, canvas: Canvas, absent: str) -> None:
        item, workspace = self._item(canvas), self.workspace
        placed, canvas.plot.drawing = self._placed(item), bool(self._tool[0])
        if not (item and placed):
            canvas.plot.drawing = False
            unprocessed = workspace.unprocessed(item, is_reference=canvas is self.reference)
            canvas.show_figure(unprocessed, why_not_shown(workspace, item, absent))
            return
        enhancement = Enhancement(self.channel.currentIndex(), self.contrast.value() / 2)
        key = placed, item.label, self.measured.isChecked(), enhancement
        if canvas not in self._plain or self._plain[canvas][0] != key:
            self._plain[canvas] = key, self._plain_figure(item, placed, enhancement)
        figure = self._plain[canvas][1]
        marks = marks_on(placed, item.label, workspace.now.state.observations, workspace.selection.observation)
        marks += mark_layers(placed, self.draft, role="second") if self.draft and self.draft.label == item.label else []
        both = filter(None, map(self._placed, (workspace.selection.first, workspace.selection.other)))
        down, right = (np.max([one.drawing.size for one in both], axis=0) / 2 + MARGIN).tolist()  # so, one scale
        canvas.show_figure(replace(figure, x=Axis(-right, right), y=Axis(-down, down), layers=(*figure.layers, *marks)))

    def _drawn(self, canvas: Canvas, path: Floats, finished: bool) -> None:
        item, kind = self._item(canvas), self._tool[0]
        if not (item and kind and (placed := self._placed(item))):
            return
        ends = path[[-1] if kind == "note" else [0, -1]]
        if not np.isfinite(placed.on_page(ends)).all():  # so far off a straightened page that no camera saw it
            return
        points = tuple((x, y) for x, y in placed.on_page(ends).round(2).tolist())
        first = self._first_line.points if self._first_line and self._first_line.label == item.label else ()
        self.draft = Mark(item.label, kind, first + points)
        if finished and kind != "note" and np.hypot(*(ends[1] - ends[0])) < SHORTEST_DRAG_PX * canvas.units_per_px:
            self.draft = self._first_line = None
        elif finished and kind == "angle":
            self._first_line = None if first else self.draft
        elif finished and kind != "ruler":
            self._keep()
        self.redraw()

    def _keep(self) -> None:
        """A mark joins the point that is being made, unless that has a mark on this signature or has lost one."""
        self._keep_text()
        mark, self.draft = self.draft, None
        observations, index = self.workspace.now.state.observations, self.workspace.selection.observation
        if mark is None:
            return
        point = None if index is None else observations[index]
        if index is None or not point or point.lost or any(one.label == mark.label for one in point.marks):
            index, observation = len(observations), Observation((mark,))
        else:
            observation = replace(point, marks=(*point.marks, mark))
        self.workspace.do(SetObservation(index, observation))
        if index < len(self.workspace.now.state.observations):
            self.workspace.select(observation=index)
            self.text.setFocus()

    def _keep_text(self) -> None:
        observations, index = self.workspace.now.state.observations, self._editing
        if self.text.isModified() and index is not None and index < len(observations):
            self.text.setModified(False)
            self.workspace.do(SetObservation(index, replace(observations[index], text=self.text.text().strip())))

    def _set_scale(self) -> None:
        mark = self.draft
        item = self.workspace.now.state.by_label.get(mark.label) if mark else None
        ink = self.workspace.ink(item)
        if mark and item and ink and (length_mm := dialogs.ask_length_mm(self)):
            dpi = round(25.4 * length_px(as_measured(mark, ink)) / length_mm, 1)
            self.workspace.do(SetNotes((replace(item, notes=replace(item.notes, dpi=dpi)),)))
