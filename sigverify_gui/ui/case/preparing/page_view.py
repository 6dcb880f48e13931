"""The Page view: the boxes on a page, to accept, adjust or draw anew."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QListWidget

from sigverify_gui.base.arrays import Floats, Pixels
from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.base.parallel import Progress
from sigverify_gui.case.actions.batch_region import box_every_page
from sigverify_gui.case.actions.items import SetRegion
from sigverify_gui.case.state import Item
from sigverify_gui.figures.comparison.pages import Overview, overview, page_figure
from sigverify_gui.figures.scene import LIGHT
from sigverify_gui.imaging.files.page import page_count, read_page
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.region import Box, SignatureRegion
from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.case.panel import Panel
from sigverify_gui.ui.case.preparing.straighten_tools import StraightenTools
from sigverify_gui.ui.case.retina_tabs import NO_QUESTIONED, heading
from sigverify_gui.ui.widgets.canvas import Canvas
from sigverify_gui.ui.widgets.controls import button, column, described, row
from sigverify_gui.ui.widgets.painting import to_image

THUMBNAIL_PX, THUMBNAILS_NEAR, SMALLEST_BOX_PX = 76, 6, 8


class PageView(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.canvas = Canvas(True)
        self.canvas.pointed.connect(self._pick)
        self.canvas.plot.drawn.connect(self._drawn)
        self.box = pg.RectROI((0, 0), (1, 1), pen=pg.mkPen(LIGHT["focus"], width=2), handlePen=pg.mkPen(LIGHT["focus"]))
        self.box.addScaleHandle((0, 0), (1, 1))
        self.box.hide()
        self.canvas.plot.box.addItem(self.box, ignoreBounds=True)
        self.strip = described(QListWidget(), "Pages", "Go to a page of this file.")
        self.strip.setIconSize(QSize(THUMBNAIL_PX, THUMBNAIL_PX))
        self.strip.setFixedWidth(THUMBNAIL_PX + 52)
        self.strip.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.strip.currentRowChanged.connect(self._turn)
        self.draw = button("Draw a box", "Drag on the page to draw a box round a signature.", self.redraw)
        self.draw.setCheckable(True)
        self.next = button("Next box", "Select the next of the boxes that were found.", self._next)
        self.use = button("Use the box", "Make the selected box this item's signature.", self._use, primary=True)
        self.add = button("Add it too", "Add the selected box to the case as a further item.", self._add)
        self.add_all = button("All as references", "Add every dashed box but initials as a reference.", self._add_all)
        self.take_all = button("Take all", "Add every dashed box but initials as questioned.", self._take_all)
        self.every = button(
            "Use on every page", "Put this box in the same place on every questioned page.", self._every
        )
        self._wanted: tuple[Source, int] | None = None
        self.page: Overview | str | None = None
        self.straighten = StraightenTools(workspace, self.canvas, self.redraw)
        actions = row(self.draw, self.next, None, self.add_all, self.take_all, self.every, self.add, self.use)
        pictures = row(self.strip, (self.canvas, 3), (self.straighten.preview, 2))
        self.setLayout(column((pictures, 1), self.straighten, actions, margin=2))

    def redraw(self) -> None:
        selection = self.workspace.selection
        item = selection.subject
        wanted = (item.source, selection.page or item.region.page or 1) if item else None
        if wanted != self._wanted or (
            self.page is None and not self.workspace.jobs.running("page") and not self.workspace.paused
        ):
            self._load(wanted)
        page, chosen = self.page if isinstance(self.page, Overview) else None, self.box.isVisible()
        title = f"{heading(item).split(', page')[0]}, page {wanted[1]}" if item and wanted else ""
        absent = self.page if isinstance(self.page, str) else "Reading…" if item else NO_QUESTIONED
        own_page = item and wanted == (item.source, item.region.page or 1)
        self.straighten.follow(item if own_page else None, page)
        figure = self.straighten.outlined(page_figure(page, title, self._used())) if page else None
        if figure is None and own_page:
            figure = self.workspace.unprocessed(item, is_reference=False, whole_page=True)
        self.canvas.show_figure(figure, absent)
        self.canvas.plot.drawing = self.draw.isChecked()
        self.strip.setVisible(self.strip.count() > 1)
        batch = bool(item and not item.is_reference and len(self.workspace.now.state.questioned) > 1)
        self.every.setVisible(batch)
        several, questioned = len(self.workspace.now.state.people) > 1, bool(item and not item.is_reference)
        self.take_all.setVisible(several and questioned)
        self.add_all.setVisible(not (several and questioned) and (not batch or len(self._free_signatures()) > 1))
        self.use.setText(f"Use for {item.label}" if item else "Use the box")
        for control, possible in (
            (self.draw, page),
            (self.next, page and page.boxes),
            (self.use, chosen),
            (self.add, chosen),
            (self.every, chosen),
            (self.take_all, self._free_signatures()),
            (self.add_all, self._free_signatures()),
        ):
            control.setEnabled(bool(possible) and not self.workspace.case.read_only)

    def _turn(self, index: int) -> None:
        """A questioned page that has a row of its own takes the selection, so that its box is not given to another."""
        item = self.workspace.selection.subject
        rows = (one for one in self.workspace.now.state.questioned if item and one.source == item.source)
        own = next((one for one in rows if one.region.page == index + 1), None)
        if own and item and not item.is_reference and item.region.page != index + 1:
            self.workspace.select(questioned=own)
        else:
            self.workspace.select(page=index + 1 or None)

    def _load(self, wanted: tuple[Source, int] | None) -> None:
        if not (wanted and self._wanted and wanted[0] == self._wanted[0]):
            with QSignalBlocker(self.strip):
                self.strip.clear()
        self._wanted, self.page = wanted, None
        self.box.hide()
        if wanted is None:
            return
        source, number = wanted
        pictured = {row + 1 for row in range(self.strip.count()) if not self.strip.item(row).icon().isNull()}

        def work(progress: Progress) -> Iterator[tuple[int, int, Overview | Pixels | str]]:
            try:
                count = page_count(source)
                yield number, count, overview(source, number)
            except NotAssessable as error:
                yield number, 1, str(error)
                return
            near = range(max(1, number - THUMBNAILS_NEAR), min(count, number + THUMBNAILS_NEAR) + 1)
            for other in sorted(set(near) - pictured) if count > 1 else ():
                progress("Reading pages", other - near[0], len(near))
                with suppress(NotAssessable):
                    yield other, count, np.asarray(read_page(source, other, 2 * THUMBNAIL_PX).image)

        self.workspace.jobs.start(work, self._receive, "page", beside=True)

    def _receive(self, result: tuple[int, int, Overview | Pixels | str]) -> None:
        number, count, content = result
        if isinstance(content, np.ndarray):
            self.strip.item(number - 1).setIcon(QIcon(QPixmap.fromImage(to_image(np.ascontiguousarray(content)))))
            return
        self.page = content
        with QSignalBlocker(self.strip):
            self.strip.addItems([str(page + 1) for page in range(self.strip.count(), count)])
            self.strip.setCurrentRow(number - 1)
        self.redraw()

    @property
    def _found(self) -> tuple[Box, ...]:
        return (self.page.boxes or ()) if isinstance(self.page, Overview) else ()

    def _used(self) -> list[tuple[str, Box]]:
        """Return the case's items on this page. Each has the box that it was given, or else that it was found in."""
        state = self.workspace.now.state
        here = [
            one for one in state.references + state.questioned if (one.source, one.region.page or 1) == self._wanted
        ]
        return [(one.label, box) for one in here if (box := one.region.box or self._found_in(one))]

    def _found_in(self, item: Item) -> Box | None:
        reading = self.workspace.now.reading(item)
        if not (reading and reading.box and isinstance(self.page, Overview)):
            return None
        return self.page.by_stored_box.get(reading.box, reading.extent)

    def _free(self) -> list[Box]:
        return [box for box in self._found if box not in [used for _, used in self._used()]]

    def _free_signatures(self) -> list[Box]:
        initials = self.page.initials if isinstance(self.page, Overview) else frozenset()
        return [box for box in self._free() if box not in initials]

    def _select(self, box: Box) -> None:
        self.box.setPos(box[:2])
        self.box.setSize((box[2] - box[0], box[3] - box[1]))
        self.box.show()
        self.redraw()

    def _pick(self, x: float, y: float) -> None:
        for box in self._free() + [used for _, used in self._used()]:
            if box[0] <= x <= box[2] and box[1] <= y <= box[3]:
                self._select(box)
                return

    def _next(self) -> None:
        boxes, current = self._found, self._selected()
        if boxes:
            self._select(boxes[(boxes.index(current) + 1) % len(boxes) if current in boxes else 0])

    def _drawn(self, path: Floats, finished: bool) -> None:
        self.draw.setChecked(not finished)
        (left, top), (right, bottom) = np.sort(path[[0, -1]], axis=0).round().astype(int).tolist()
        self._select((left, top, right, bottom))

    def _selected(self) -> Box | None:
        if not (self.box.isVisible() and isinstance(self.page, Overview)):
            return None
        corners = np.array([self.box.pos().toTuple(), (self.box.pos() + self.box.size()).toTuple()])
        (left, top), (right, bottom) = np.sort(corners, axis=0).round().astype(int).clip(0, self.page.size).tolist()
        return (left, top, right, bottom) if min(right - left, bottom - top) >= SMALLEST_BOX_PX else None

    def _region(self, box: Box) -> SignatureRegion:
        """A further box on the selected item's page is straightened as that item is."""
        assert self._wanted is not None
        region = SignatureRegion(self._wanted[0], self._wanted[1] if self.strip.count() > 1 else None, box)
        item = self.straighten.item
        return replace(region, straighten=item.region.straighten) if item else region

    def _use(self) -> None:
        item, box = self.workspace.selection.subject, self._selected()
        if item and box:
            region = self._region(box)
            kept = item.region.steps if region.page == item.region.page else ()
            self.box.hide()
            self.workspace.do(SetRegion(item, replace(region, steps=kept)))

    def _every(self) -> None:
        box, page, items = self._selected(), self.page, self.workspace.now.state.questioned
        if box and isinstance(page, Overview):
            self.box.hide()
            name = self._region(box).name
            self.workspace.ahead_of_analysis(
                lambda progress: [box_every_page(items, box, page.size, name, progress)], self.workspace.do
            )

    def _add(self) -> None:
        case, item, box = self.workspace.case, self.workspace.selection.subject, self._selected()
        if item and box:
            self.box.hide()
            with self.workspace.trying():
                if item.is_reference:
                    case.add_references([self._region(box)], person=item.person)
                else:
                    case.add_questioned([self._region(box)])

    def _waiting_for_a_box(self, is_reference: bool) -> tuple[Item, ...]:
        """Return the selected item if it only awaits a choice on this page, and so makes way for the boxes."""
        item = self.workspace.selection.subject
        if item and item.is_reference == is_reference and item.region.box is None and self.workspace.now.problem(item):
            return (item,)
        return ()

    def _add_all(self) -> None:
        regions, person = map(self._region, self._free_signatures()), self.workspace.known.person.number
        with self.workspace.trying():
            self.workspace.case.add_references(regions, self._waiting_for_a_box(is_reference=True), person)

    def _take_all(self) -> None:
        regions = map(self._region, self._free_signatures())
        with self.workspace.trying():
            self.workspace.case.add_questioned(regions, self._waiting_for_a_box(is_reference=False))
