"""The Clean tab: what was taken out of a signature, and the tools that correct it."""

from dataclasses import replace
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider

from sigverify_gui.base.arrays import Floats
from sigverify_gui.casework.actions import Recut
from sigverify_gui.figures.pages import cleaning_figure
from sigverify_gui.figures.scene import Figure, Line
from sigverify_gui.imaging.cutting import Step
from sigverify_gui.ui.canvas import Canvas
from sigverify_gui.ui.panel import Panel
from sigverify_gui.ui.parts import button, choices, column, described, label, row
from sigverify_gui.ui.views import NO_QUESTIONED, heading, why_not_shown
from sigverify_gui.ui.workspace import Workspace

TOOLS: dict[str, tuple[Literal["erase", "restore", "colour"] | None, str]] = {
    "Move": (None, "Drag to pan. The wheel always zooms."),
    "Eraser": ("erase", "Drag over whatever is not the signature."),
    "Brush": ("restore", "Drag to bring the original back. It can add nothing that was not there."),
    "Ink colour": ("colour", "Click a stroke of the signature, to keep that colour and remove the other."),
}


class CleanView(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.canvas = Canvas(True)
        self.tools = choices(self, {name: help_text for name, (_, help_text) in TOOLS.items()}, self.redraw)
        self.canvas.plot.drawn.connect(self._drawn)
        self._figure: Figure | None = None
        self._drawn_for: object = None
        self.size_px = described(QSlider(Qt.Orientation.Horizontal), "Size", "The tool's width on screen.")
        self.size_px.setRange(4, 60)
        self.size_px.setValue(16)
        self.reset = button("Reset", "Take back all of this item's corrections.", lambda: self._set_steps(()))
        tools = row(*self.tools.buttons(), label("Size", "muted"), (self.size_px, 1), self.reset)
        self.setLayout(column((self.canvas, 1), tools, margin=10))

    @property
    def _tool(self) -> Literal["erase", "restore", "colour"] | None:
        return list(TOOLS.values())[self.tools.checkedId()][0]

    def redraw(self) -> None:
        item, now = self.workspace.selection.subject, self.workspace.now
        ink = self.workspace.ink(item)
        self.canvas.plot.drawing = bool(self._tool) and not self.workspace.case.read_only
        self.reset.setEnabled(bool(item and item.cutting.steps))
        working = (
            item and not ink and not now.problem(item) and self._figure and item.label in self._figure.title.split()
        )
        if (
            self._drawn_for != (item, bool(ink)) and not working
        ):  # the old picture, and its zoom, stay until the new one comes
            self._drawn_for, self._figure = (
                (item, bool(ink)),
                cleaning_figure(ink, heading(item)) if ink and item else None,
            )
            self.canvas.show_figure(self._figure, why_not_shown(self.workspace, item, NO_QUESTIONED))
        elif self._figure is None:
            self.canvas.show_figure(None, why_not_shown(self.workspace, item, NO_QUESTIONED))

    def _drawn(self, path: Floats, finished: bool) -> None:
        item, tool = self.workspace.selection.subject, self._tool
        if not (item and tool and self._figure):
            return
        trail = Line(path, "reject" if tool == "erase" else "second", self.size_px.value(), tint=0.5)
        self.canvas.show_figure(replace(self._figure, layers=(*self._figure.layers, trail)))
        if finished:
            radius = max(round(self.size_px.value() * self.canvas.units_per_px / 2), 1)
            points = tuple(dict.fromkeys((int(x), int(y)) for x, y in path.tolist()))
            self._set_steps(
                (*item.cutting.steps, Step(tool, points[:1], 0) if tool == "colour" else Step(tool, points, radius))
            )

    def _set_steps(self, steps: tuple[Step, ...]) -> None:
        if item := self.workspace.selection.subject:
            self.workspace.do(Recut(item, replace(item.cutting, steps=steps)))
