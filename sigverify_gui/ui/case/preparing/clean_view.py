"""The Clean view: what is scored, hidden and removed, and the tools that correct it."""

from dataclasses import dataclass, replace
from itertools import groupby

import cv2
import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider

from sigverify_gui.base.arrays import Floats
from sigverify_gui.base.messages import Message
from sigverify_gui.case.actions.items import SetRegion
from sigverify_gui.case.state import Item
from sigverify_gui.figures.comparison.cleaning import cleaning_figure, untouched_figure
from sigverify_gui.figures.comparison.ink_marks import InkMarks
from sigverify_gui.figures.comparison.pages import supplied_figure
from sigverify_gui.figures.scene import Figure, Line
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.imaging.separation.corrections import Step, Tool
from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.case.panel import Panel, Prepared
from sigverify_gui.ui.case.preparing.mark_pointer import MarkPointer
from sigverify_gui.ui.case.retina_tabs import NO_QUESTIONED, heading, why_not_shown
from sigverify_gui.ui.widgets.canvas import Canvas
from sigverify_gui.ui.widgets.controls import button, choices, column, described, label, row

TOOLS: dict[str, tuple[Tool | None, str]] = {
    "Keep or drop": (None, "Click a mark to keep or drop it, or use ← → and Enter. Drag to pan."),
    "Obscured": ("obscure", "Drag an outline round a part where the pen's line cannot be seen."),
    "Eraser": ("erase", "Drag over whatever is not the signature."),
    "Brush": ("restore", "Drag to bring the original back. It can add nothing that was not there."),
    "Ink colour": ("colour", "Click a stroke of the signature, to keep that colour and remove the other."),
}
BRUSHES = "erase", "restore"
SMALLEST_OUTLINE_PX = 6  # on the screen: the side of a square of the least area


@dataclass(frozen=True)
class _Shown:
    """The last cleaning that arrived. It stays on the screen until that of a further correction does."""

    item: Item
    ink: Ink
    marks: InkMarks
    cleaned: Figure
    untouched: Figure

    @classmethod
    def of(cls, item: Item, ink: Ink) -> "_Shown":
        marks, title, steps = InkMarks(ink.scan).prepared(), heading(item), item.region.steps
        return cls(item, ink, marks, cleaning_figure(ink, title, steps, marks), untouched_figure(ink, title, steps))


def _differ_only_in_steps(one: Item, other: Item) -> bool:
    return one.label == other.label and replace(one.region, steps=other.region.steps) == other.region


class CleanView(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._shown: _Shown | None = None
        self._prepared = Prepared[_Shown](self)
        self._trail: list[Line] = []
        self._waiting = False  # for the cleaning that follows a correction
        self.canvas = Canvas(True)
        self.canvas.plot.drawn.connect(self._drawn)
        self.setFocusProxy(self.canvas)
        self.tools = choices(self, {name: help_text for name, (_, help_text) in TOOLS.items()}, self.redraw)
        self.size_px = described(QSlider(Qt.Orientation.Horizontal), "Size", "The eraser's and the brush's width.")
        self.size_px.setRange(4, 60)
        self.size_px.setValue(16)
        self.untouched = button("Show the scan", "Flick to the untouched scan and back (Space).", self.redraw)
        self.untouched.setCheckable(True)
        self.undo = button("Undo", "Take back the last correction (Ctrl+Z).", lambda: self.workspace.case.undo())
        self.reset = button("Reset", "Take back all of this item's corrections.", lambda: self._set_steps(()))
        self.refusal, self.hint = label(style="warning"), label(style="muted", wrap=False)
        self.hint.setMinimumWidth(1)
        self.pointer = MarkPointer(self.canvas)
        self.pointer.moved.connect(self._paint)
        self.pointer.chosen.connect(self._toggle)
        self.pointer.flicked.connect(self.untouched.click)
        tools = row(*self.tools.buttons(), label("Size", "muted"), (self.size_px, 1), spacing=6)
        actions = row((self.hint, 1), self.untouched, self.undo, self.reset, spacing=6)
        self.setLayout(column((self.canvas, 1), self.refusal, tools, actions, margin=2))

    @property
    def _tool(self) -> Tool | None:
        return list(TOOLS.values())[self.tools.checkedId()][0]

    @property
    def _problem(self) -> Message | None:
        item = self.workspace.selection.subject
        return self.workspace.now.problem(item) if item else None

    @property
    def _editable(self) -> bool:
        return bool(self._shown and not self._problem and not self.workspace.case.read_only)

    def forget(self) -> None:
        self._shown = None
        self.pointer.look_at(None, False)

    def redraw(self) -> None:
        item, before = self.workspace.selection.subject, self._shown
        ink, problem = self.workspace.ink(item), self._problem
        same_place = bool(item and before and _differ_only_in_steps(item, before.item))
        fresh = self._prepared.of((item, id(ink.scan)), lambda _: _Shown.of(item, ink)) if item and ink else None
        if fresh or not same_place:
            self._shown = fresh
        self._waiting = bool(self._shown and not fresh and not problem)
        if not self._waiting:
            self._trail = []
        shown, writable = self._shown, not self.workspace.case.read_only
        editable = self._editable
        corrected = bool(item and item.region.steps and writable)
        self.pointer.look_at(shown.marks if shown and editable and not self._tool else None, same_place)
        self.canvas.plot.drawing = editable and bool(self._tool)
        for tool in self.tools.buttons():
            tool.setEnabled(editable)
        self.size_px.setEnabled(editable and self._tool in BRUSHES)
        self.untouched.setEnabled(bool(shown and not problem))
        self.undo.setEnabled(writable and self._was_corrected_last(item))
        self.reset.setEnabled(corrected)
        way_back = (
            "Undo takes back the last change, and Reset takes back" if self.undo.isEnabled() else "Reset takes back"
        )
        self.refusal.setText(f"⚠ As corrected, it cannot be assessed. {problem} {way_back} all of its corrections.")
        self.refusal.setVisible(bool(problem) and corrected)
        view = self.canvas.plot.box.viewRect()
        self._paint()
        if same_place and shown is not before:  # the picture grows once anything has been removed from it
            self.canvas.plot.box.setRange(view, padding=0)

    def _was_corrected_last(self, item: Item | None) -> bool:
        """Say whether the case's undo would take back a change to this item's corrections."""
        last = self.workspace.case.undoable
        return bool(item and isinstance(last, SetRegion) and _differ_only_in_steps(item, last.item))

    def _paint(self) -> None:
        shown, figure = self._shown, None
        if shown and self._problem:
            figure = supplied_figure(shown.ink, heading(shown.item))
        elif shown:
            figure = shown.untouched if self.untouched.isChecked() else shown.cleaned
            figure = replace(figure, layers=(*figure.layers, *self.pointer.outline, *self._trail))
        self.canvas.show_figure(figure, why_not_shown(self.workspace, self.workspace.selection.subject, NO_QUESTIONED))
        self.hint.setText(self._hint())
        if self.canvas.plot.drawing:
            self.canvas.plot.viewport().setCursor(Qt.CursorShape.CrossCursor)
        else:
            pointing = Qt.CursorShape.PointingHandCursor if self.pointer.mark else Qt.CursorShape.ArrowCursor
            self.canvas.plot.viewport().setCursor(pointing)

    def _hint(self) -> str:
        if self._waiting:
            return "Paused before the last change." if self.workspace.paused else "Cleaning again…"
        if not self._editable:
            return ""
        if mark := self.pointer.mark:
            return "Click or Enter drops this mark." if mark.kept else "Click or Enter keeps this removed mark."
        return list(TOOLS.values())[self.tools.checkedId()][1]

    def _toggle(self) -> None:
        if self._shown and self.pointer.mark:
            self._add(self._shown.marks.toggled(self.pointer.mark))

    def _drawn(self, path: Floats, finished: bool) -> None:
        tool = self._tool
        if tool is None:
            return
        if tool == "obscure":
            self._trail = [Line(np.vstack([path, path[0]]), "focus", 1.6, dashed=True)]
        elif tool in BRUSHES:
            self._trail = [Line(path, "reject" if tool == "erase" else "accept", self.size_px.value(), tint=0.5)]
        if not finished:
            self._paint()
        elif step := self._step(tool, path):
            self._add(step)
        else:
            self.redraw()

    def _step(self, tool: Tool, path: Floats) -> Step | None:
        """Return the correction that a drag makes. An outline round next to nothing makes none."""
        points, unit = np.floor(path).astype(np.int32), self.canvas.units_per_px
        places = tuple(place for place, _ in groupby((x, y) for x, y in points.tolist()))
        if tool in BRUSHES:
            return Step(tool, places, max(round(self.size_px.value() * unit / 2), 1))
        if tool == "colour":
            return Step(tool, places[:1])
        area = cv2.contourArea(cv2.convexHull(points))
        return Step(tool, places) if area >= (SMALLEST_OUTLINE_PX * unit) ** 2 else None

    def _add(self, step: Step) -> None:
        item = self.workspace.selection.subject
        if item and not (self._waiting and item.region.steps[-1:] == (step,)):
            self._set_steps((*item.region.steps, step))

    def _set_steps(self, steps: tuple[Step, ...]) -> None:
        if item := self.workspace.selection.subject:
            self.workspace.do(SetRegion(item, replace(item.region, steps=steps)))
