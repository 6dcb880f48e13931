"""The wall of references, and the comparison chart."""

from collections.abc import Callable
from dataclasses import replace
from typing import cast

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QTableWidgetItem

from sigverify_gui.base.parallel import Progress
from sigverify_gui.case.actions.annotations import SetObservation
from sigverify_gui.case.analysis.pictures import holding
from sigverify_gui.case.state import Item
from sigverify_gui.figures.comparison.signature import Placed
from sigverify_gui.figures.comparison.wall import Wall, chart_figure, charted_items, where_marked
from sigverify_gui.figures.scene import Figure, Picture, best_columns
from sigverify_gui.ui.app import exports
from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.case.panel import Panel, Prepared
from sigverify_gui.ui.case.retina_tabs import NO_REFERENCE
from sigverify_gui.ui.widgets.canvas import Canvas
from sigverify_gui.ui.widgets.controls import button, column, fill, plain_table, row

MOST_REDUCED = 14


class _WallPanel(Panel):
    """Lays out its signatures away from the window's thread, and in as many columns as suit its shape."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.canvas = Canvas(True)
        self.canvas.pointed.connect(self._pick)
        self._wall = Prepared[Wall](self)
        self._columns = 1
        self._drawn_for: object = None

    @property
    def wall(self) -> Wall | None:
        return self._wall.latest

    def _show(self, items: list[Item], figure: Callable[[Wall, int], Figure], absent: str, marked: bool) -> None:
        now = self.workspace.now
        observations = now.state.observations if marked else ()
        wanted = items, [now.rotation_deg(one) for one in items], observations

        def build(progress: Progress) -> Wall | None:
            held, settings = holding(now, items, progress), now.state.settings.retinas
            shown = [(one, Placed(ink, held.rotation_deg(one), settings)) for one in items if (ink := held.ink(one))]
            wall = Wall.of(shown, observations) if shown else None
            for picture, *_ in wall.cells if wall else ():  # so that zooming finds each size ready
                for factor in range(2, MOST_REDUCED):
                    cast(Picture, picture).at_most(1 / (factor + 0.5))
            return wall

        self._wall.of(wanted, build)
        wall = self.wall if items else None
        self._columns = best_columns(len(wall.cells), wall.width / wall.height, self.canvas.aspect) if wall else 1
        if (drawn := (wall, self._columns, self.workspace.selection.reference, bool(items))) != self._drawn_for:
            self._drawn_for = drawn
            self.canvas.show_figure(figure(wall, self._columns) if wall else None, "Reading…" if items else absent)

    def _pick(self, x: float, y: float) -> None:
        if self.wall and (item := self.wall.item_at(x, y, self._columns)) in self.workspace.now.state.items and item:
            self.workspace.select(**{"reference" if item.is_reference else "questioned": item})

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.redraw_if_seen()


class WallView(_WallPanel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.setLayout(column((self.canvas, 1)))

    def redraw(self) -> None:
        selection, caption = self.workspace.selection, "Scroll to zoom and drag to pan. Click a reference to select it."
        self._show(
            [*filter(None, [selection.questioned]), *self.workspace.now.known(selection.subject).items],
            lambda wall, columns: wall.figure("The wall of references", caption, columns, selection.reference),
            NO_REFERENCE,
            marked=False,
        )


class ChartView(_WallPanel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.points = plain_table("Points", "Double-click a note to edit it.", ("Point", "Marked on", "Note"), 2)
        self.points.itemChanged.connect(self._edited)
        self.points.itemActivated.connect(lambda cell: self._edit(cell.row()))
        self.points.currentCellChanged.connect(lambda at, *_: workspace.select(observation=None if at < 0 else at))
        self.remove = button(
            "Remove the point", "Take the selected point and its marks out of the chart.", self._remove
        )
        self.save = button("Save as PNG…", "Write the chart with its notes as a picture.", self._save)
        self._rows: list[tuple[str, str, str]] = []
        self.setLayout(column((self.canvas, 3), (self.points, 1), row(self.remove, None, self.save)))

    def redraw(self) -> None:
        now, chosen, items = (
            self.workspace.now,
            self.workspace.selection.observation,
            charted_items(self.workspace.now.state),
        )
        self._show(
            items, chart_figure, "Arrows, circles and notes that you draw side by side are gathered here.", marked=True
        )
        for item in items:
            self.workspace.ink(item)
        rows = [(str(number), where_marked(now, one), one.text) for number, one in enumerate(now.state.observations, 1)]
        self.points.blockSignals(True)
        if rows != self._rows:
            self._rows = rows
            fill(self.points, rows)
        if chosen != self.points.currentRow():
            self.points.setCurrentCell(-1 if chosen is None else chosen, 2)
        self.points.blockSignals(False)
        self.points.setVisible(bool(rows))
        self.remove.setEnabled(chosen is not None and not self.workspace.case.read_only)
        self.save.setEnabled(bool(items))

    def _edit(self, number: int) -> None:
        if not self.workspace.case.read_only and (cell := self.points.item(number, 2)):
            self.points.editItem(cell)

    def _edited(self, cell: QTableWidgetItem) -> None:
        observation = self.workspace.now.state.observations[cell.row()]
        self._rows[cell.row()] = *self._rows[cell.row()][:2], cell.text()
        self.workspace.do(SetObservation(cell.row(), replace(observation, text=cell.text().strip())))

    def _remove(self) -> None:
        if (chosen := self.workspace.selection.observation) is not None:
            self.workspace.do(SetObservation(chosen, None))

    def _save(self) -> None:
        exports.chart(self, self.workspace)
