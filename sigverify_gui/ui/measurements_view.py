"""The quality of the line, and the table of plain measurements."""

from sigverify_gui.figures.line_quality import line_quality_figure
from sigverify_gui.figures.measurements import COLUMNS, measurements, reference_sizes
from sigverify_gui.figures.signature import scan_figure
from sigverify_gui.ui.canvas import Canvas
from sigverify_gui.ui.panel import Panel
from sigverify_gui.ui.parts import column, fill, label, plain_table, row
from sigverify_gui.ui.views import NO_QUESTIONED, heading, why_not_shown
from sigverify_gui.ui.workspace import Workspace


class MeasurementsView(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.canvas, self.note = Canvas(True, captioned=False), label(style="caption")
        self.table = plain_table("Measurements", "The questioned signature against the references' range.", COLUMNS, 0)
        self.table.setFixedHeight(6 * self.table.verticalHeader().defaultSectionSize() + 4)
        self._known: tuple[object, list[list[float]]] = None, []
        self.quality = Canvas()
        self.setLayout(column((row((self.canvas, 1), (self.quality, 1), spacing=14), 1), self.table, self.note))

    def redraw(self) -> None:
        workspace, now, item = self.workspace, self.workspace.now, self.workspace.selection.questioned
        placed = workspace.placed(item)
        # The references' turns are known once the writer is enrolled, or never under another engine's findings.
        unread = [one for one in now.state.references if now.foreign and not (workspace.ink(one) or now.problem(one))]
        ready = now.model or (now.foreign and not unread)
        if self._known[0] != (key := (now.state.references, bool(ready))):
            self._known = key, reference_sizes(now) if ready else []
        found = measurements(now, item, self._known[1]) if item and now.own_finding(item) else None
        figure = scan_figure(placed, heading(item)) if placed and item else None
        self.canvas.show_figure(figure, why_not_shown(workspace, item, NO_QUESTIONED))
        self.quality.show_figure(line_quality_figure(now, item) if item and found else None)
        fill(self.table, found.rows if found else ())
        self.note.setText(found.note if found else "The table fills once there is a reference to compare with.")
