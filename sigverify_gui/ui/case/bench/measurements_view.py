"""The quality of the line, and the table of plain measurements."""

from sigverify_gui.figures.comparison.line_quality import line_quality_figure
from sigverify_gui.figures.comparison.measurements import COLUMNS, Measurements, measurements
from sigverify_gui.figures.comparison.signature import scan_figure
from sigverify_gui.figures.scene import Figure
from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.case.panel import Panel, Prepared
from sigverify_gui.ui.case.retina_tabs import NO_QUESTIONED, heading, why_not_shown
from sigverify_gui.ui.widgets.canvas import Canvas
from sigverify_gui.ui.widgets.controls import column, fill, label, plain_table, row


class MeasurementsView(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.canvas, self.note = Canvas(True, captioned=False), label(style="caption")
        self.table = plain_table("Measurements", "The questioned signature against the references' range.", COLUMNS, 0)
        self.table.setFixedHeight(6 * self.table.verticalHeader().defaultSectionSize() + 4)
        self._measured = Prepared[tuple[Measurements | None, Figure | None]](self)
        self.quality = Canvas()
        self.setLayout(column((row((self.canvas, 1), (self.quality, 1), spacing=14), 1), self.table, self.note))

    def redraw(self) -> None:
        workspace, now, item = self.workspace, self.workspace.now, self.workspace.selection.questioned
        placed = workspace.placed(item)
        # The references' turns are known once the writer is enrolled, or never under another engine's findings.
        known = now.known(item)
        ready = known.model or (
            now.from_other_engine and all(workspace.ink(one) or now.problem(one) for one in known.items)
        )
        found = quality = None
        if item and placed and ready and now.own_finding(item):
            inputs = placed, known.items
            measured = self._measured.of(inputs, lambda _: (measurements(now, item), line_quality_figure(now, item)))
            found, quality = measured or (None, None)
        figure = scan_figure(placed, heading(item)) if placed and item else None
        self.canvas.show_figure(figure, why_not_shown(workspace, item, NO_QUESTIONED))
        self.quality.show_figure(quality)
        fill(self.table, found.rows if found else ())
        self.note.setText(found.note if found else "The table fills once there is a reference to compare with.")
