"""The part of the Page view that shows and chooses how a photographed page is straightened."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.base.parallel import Progress
from sigverify_gui.case.actions.items import Straighten
from sigverify_gui.case.state import Item
from sigverify_gui.figures.comparison.pages import Overview
from sigverify_gui.figures.comparison.straightening import preview_figure, with_outline
from sigverify_gui.figures.scene import Figure
from sigverify_gui.imaging.straightening.camera import Corners, in_order
from sigverify_gui.imaging.straightening.finding import Choice
from sigverify_gui.imaging.straightening.perspective import Straightening
from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.widgets.canvas import Canvas
from sigverify_gui.ui.widgets.controls import button, choices, label, row
from sigverify_gui.ui.widgets.corner_handles import CornerHandles

MODES = {
    "Automatic": "Straighten a photograph from the paper's edges or its print, where they clearly show a perspective.",
    "Four corners": "Mark the corners of the sheet, or of anything on it that is a rectangle.",
    "Off": "Leave the picture as it is.",
}
AUTOMATIC, CORNERS, OFF = range(3)
FIRST_INSET = 0.12  # of the picture, where the corners start when no outline was found
DRAG = "Drag each corner to a corner of the sheet, or use the arrow keys and Space. Enter applies them; Esc cancels."
NO_SHAPE = "These corners do not bound a sheet."
PREVIEW_JOB = "straightened page"


class StraightenTools(QWidget):
    """A row of choices, with a `preview` for its owner to lay out. Corners change the case only when applied."""

    def __init__(self, workspace: Workspace, canvas: Canvas, redraw: Callable[[], None]) -> None:
        super().__init__()
        self._workspace, self._redraw = workspace, redraw
        self.item: Item | None = None
        self._page: Overview | None = None
        self.editing = False
        self._previewed: object = None
        self.preview = Canvas(True)
        self.preview.hide()
        self.modes = choices(self, MODES, lambda: None)
        self.modes.idClicked.connect(self._chosen)
        self.said = label(style="caption")
        self.handles = CornerHandles(canvas)
        self.handles.moved.connect(redraw)
        self.cancel = button("Cancel", "Leave the straightening as it was.", self._stop)
        self.apply = button("Apply", "Straighten this item by the four corners.", self._apply, primary=True)
        modes = row(*self.modes.buttons(), spacing=4)
        name = label("Straighten", "muted", wrap=False)
        self.setLayout(row(name, modes, (self.said, 1), self.handles, self.cancel, self.apply))

    def follow(self, item: Item | None, page: Overview | None) -> None:
        """Show the state of an item on its own page. Corners that were being moved for another are dropped."""
        read_only = bool(self._workspace.case.read_only)
        if item != self.item or page is not self._page or read_only:
            self.editing = False
            self.handles.put_away()
        self.item, self._page = item, page
        choice, used = item.region.straighten if item else "automatic", self._straightening()
        mode = CORNERS if self.editing or isinstance(choice, tuple) else AUTOMATIC if choice == "automatic" else OFF
        with QSignalBlocker(self.modes):
            self.modes.button(mode).setChecked(True)
        self.setEnabled(bool(item and page) and not read_only)
        self.cancel.setVisible(self.editing)
        self.apply.setVisible(self.editing)
        self.apply.setEnabled(bool(used))
        if self.editing or not (item and page):
            self.said.setText("")
        else:
            unfound = "Left as it is." if mode == OFF else "No clear perspective was found."
            self.said.setText(f"{str(used.words).capitalize()}, outlined in green." if used else unfound)
        self._show_preview(used)

    def outlined(self, figure: Figure) -> Figure:
        """Return the page's figure with the outline that is used, or that is being moved."""
        if self.editing:
            return with_outline(replace(figure, caption=DRAG), self.handles.corners, numbered=True)
        used = self._straightening()
        return with_outline(figure, used.corners, numbered=False) if used else figure

    def _straightening(self) -> Straightening | None:
        if not (self.item and self._page):
            return None
        if not self.editing and (reading := self._workspace.now.reading(self.item)):
            return reading.straightening
        choice = self.handles.corners if self.editing else self.item.region.straighten
        if isinstance(choice, str):
            return self._page.straightening if choice == "automatic" else None
        corners = in_order(choice)
        return Straightening.of("corners", corners, self._page.size) if corners else None

    def _show_preview(self, used: Straightening | None) -> None:
        page = self._page
        reading = self._workspace.now.reading(self.item) if self.item else None
        signature = (self.item.region.box if self.item else None) or (reading.extent if reading else None)
        self.preview.setVisible(bool(used) or self.editing)
        if self._previewed == (id(page), used, signature):
            return
        if not (page and used and self.editing):
            self.preview.show_figure(None, "" if used else NO_SHAPE)
        self._previewed = id(page), used, signature
        self._workspace.jobs.cancel(PREVIEW_JOB)
        if not (page and used):
            return

        def work(_: Progress) -> list[Figure | None]:
            try:
                return [preview_figure(page, used, signature)]
            except NotAssessable:
                return [None]

        def receive(figure: Figure | None) -> None:
            self.preview.show_figure(figure, "The perspective is too steep to show.")

        self._workspace.jobs.start(work, receive, PREVIEW_JOB, beside=True)

    def _chosen(self, mode: int) -> None:
        if mode != CORNERS:
            self._set("automatic" if mode == AUTOMATIC else "off")
        elif self._page and not self.editing:
            used = self._straightening() or self._page.straightening
            self.editing = True
            self.handles.place(used.corners if used else _inset(self._page.size), self._page.size)
            self._redraw()

    def _apply(self) -> None:
        if corners := in_order(self.handles.corners):
            self._set(corners)

    def _set(self, choice: Choice) -> None:
        item = self.item
        self._stop()
        if item:
            self._workspace.do(Straighten(item, choice))

    def _stop(self) -> None:
        if self.editing:
            self.modes.button(CORNERS).setFocus()
        self.editing = False
        self.handles.put_away()
        self._redraw()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.editing and event.key() == Qt.Key.Key_Escape:
            self._stop()
        elif self.editing and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._apply()
        else:
            super().keyPressEvent(event)


def _inset(size: tuple[int, int]) -> Corners:
    left, top = (round(FIRST_INSET * side) for side in size)
    right, bottom = size[0] - left, size[1] - top
    return (left, top), (right, top), (right, bottom), (left, bottom)
