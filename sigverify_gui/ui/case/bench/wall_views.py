"""The wall of references, and the comparison chart."""

from collections.abc import Callable
from dataclasses import replace
from typing import cast

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QSpinBox, QTableWidgetItem

from sigverify_gui.base.parallel import Progress
from sigverify_gui.case.actions.annotations import SetObservation
from sigverify_gui.case.actions.people import SetAside, only_within
from sigverify_gui.case.analysis.pictures import holding
from sigverify_gui.case.state import Item
from sigverify_gui.figures.comparison.measurements import MEASURES
from sigverify_gui.figures.comparison.signature import Placed
from sigverify_gui.figures.comparison.timeline import in_date_order, timeline_figure
from sigverify_gui.figures.comparison.wall import Wall, chart_figure, charted_items, where_marked
from sigverify_gui.figures.scene import Figure, Picture, best_columns
from sigverify_gui.ui.app import exports
from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.case.panel import Panel, Prepared
from sigverify_gui.ui.case.retina_tabs import NO_REFERENCE
from sigverify_gui.ui.widgets.canvas import Canvas
from sigverify_gui.ui.widgets.controls import button, column, described, fill, plain_table, row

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

    def forget(self) -> None:
        self._drawn_for = None

    def _show(
        self,
        items: list[Item],
        figure: Callable[[Wall, int], Figure],
        absent: str,
        marked: bool,
        variant: object = None,
    ) -> None:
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
        if (
            drawn := (wall, self._columns, self.workspace.selection.reference, bool(items), variant)
        ) != self._drawn_for:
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
        self.by_date = described(
            QCheckBox("In date order"), "In date order", "F2 on an item in its list gives it a date."
        )
        self.by_date.toggled.connect(self.redraw)
        self.measure = described(QComboBox(), "Measurement", "What is plotted against date.")
        self.measure.addItems(list(MEASURES))
        self.measure.setCurrentText("Proportion (width ÷ height)")
        self.measure.activated.connect(self.redraw)
        self.years = described(QSpinBox(minimum=1, maximum=99, value=3, suffix=" years"), "Years", "Either side of it.")
        self.near = button("Use only those within", "Set aside every reference that is dated further off.", self._near)
        self.all_back = button("Bring all back", "Use every reference again.", self._bring_back)
        self.timeline, self._timeline = Canvas(), Prepared[Figure](self)
        self.timeline.setMinimumHeight(220)
        controls = row(self.by_date, self.measure, None, self.near, self.years, self.all_back, spacing=6)
        self.setLayout(column((self.canvas, 3), (self.timeline, 2), controls))

    def redraw(self) -> None:
        now, selection, known = self.workspace.now, self.workspace.selection, self.workspace.known
        questioned, dated = self._theirs(), self.by_date.isChecked()
        items = [*filter(None, [questioned]), *known.listed]
        items = in_date_order(items) if dated else items
        title = "The wall of references" if len(now.state.people) == 1 else f"The references of {known.person.title}"
        caption = "Scroll to zoom and drag to pan. Click a reference to select it."

        def figure(wall: Wall, columns: int) -> Figure:
            return wall.figure(title, caption, columns, selection.reference, dated)

        self._show(items, figure, NO_REFERENCE, marked=False, variant=(dated, title))
        for widget in (self.timeline, self.measure, self.near, self.years):
            widget.setVisible(dated)
        writable = not self.workspace.case.read_only
        self.near.setEnabled(writable and bool(questioned))
        self.all_back.setVisible(writable and len(known.items) < len(known.listed))
        if dated:
            measure = self.measure.currentIndex()
            inputs = items, [now.rotation_deg(item) for item in items], measure
            plot = self._timeline.of(
                inputs, lambda progress: timeline_figure(holding(now, items, progress), items, measure)
            )
            has_dates = any(item.notes.signed for item in items)
            absent = "Sizes need a scale, which no dated signature has." if has_dates and measure < 3 else ""
            self.timeline.show_figure(
                plot, absent if has_dates else "Select an item in its list and press F2 to date it."
            )

    def _theirs(self) -> Item | None:
        """Return the selected questioned signature, unless it bears another name than the listed person's."""
        item = self.workspace.selection.questioned
        borne = self.workspace.now.shown_person(item) if item else None
        return item if borne in (None, self.workspace.known.person) else None

    def _near(self) -> None:
        if item := self._theirs():
            with self.workspace.trying():
                self.workspace.do(only_within(self.workspace.known.listed, self.years.value(), item))

    def _bring_back(self) -> None:
        self.workspace.do(SetAside(back=self.workspace.known.listed))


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
