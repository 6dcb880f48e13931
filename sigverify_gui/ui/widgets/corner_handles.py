"""Four corners on a canvas, moved by the mouse or the keyboard."""

import pyqtgraph as pg
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QPushButton

from sigverify_gui.figures.scene import LIGHT
from sigverify_gui.imaging.straightening.camera import Corners
from sigverify_gui.ui.widgets.canvas import Canvas
from sigverify_gui.ui.widgets.controls import described

HANDLE_PX, KEY_STEP_PX = 16, 4  # on the screen
BEYOND_FRAME = 0.5  # of the picture's size: a sheet's corner may lie outside it
_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
HELP = "The arrow keys move this corner, by one pixel with Shift. Space goes to the next corner, as do 1 to 4."


class CornerHandles(QPushButton):
    """Four handles on a canvas, and a button that names the corner which the arrow keys move while it has the focus."""

    moved = Signal()

    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        described(self, "Corner to move", HELP)
        self._canvas = canvas
        self._size = (0, 0)
        self.current = 0
        self.handles = [pg.TargetItem(size=HANDLE_PX, symbol="o") for _ in range(4)]
        for handle in self.handles:
            handle.setPen(pg.mkPen(LIGHT["paper"], width=2))
            handle.setHoverPen(pg.mkPen(LIGHT["ink"], width=2))
            handle.setZValue(20)
            handle.sigPositionChanged.connect(self._dragged)
            canvas.plot.box.addItem(handle, ignoreBounds=True)
        self.clicked.connect(lambda: self._choose((self.current + 1) % 4))
        self.put_away()

    @property
    def corners(self) -> Corners:
        return tuple((round(handle.pos().x()), round(handle.pos().y())) for handle in self.handles)

    def place(self, corners: Corners, size: tuple[int, int]) -> None:
        """Show the handles on a picture of some size, and take the keyboard."""
        self._size = size
        for handle, corner in zip(self.handles, corners, strict=True):
            with QSignalBlocker(handle):
                handle.setPos(corner)
            handle.show()
        self.show()
        self._choose(0)
        self.setFocus()

    def put_away(self) -> None:
        self.hide()
        for handle in self.handles:
            handle.hide()

    def _choose(self, index: int) -> None:
        self.current = index
        self.setText(f"Corner {index + 1}")
        for number, handle in enumerate(self.handles):
            brush = pg.mkBrush(LIGHT["focus" if number == index else "second"])
            handle.setBrush(brush)
            handle.setHoverBrush(brush)

    def _dragged(self, handle: pg.TargetItem) -> None:
        places = zip(handle.pos().toTuple(), self._size, strict=True)
        with QSignalBlocker(handle):
            handle.setPos([min(max(at, -BEYOND_FRAME * side), (1 + BEYOND_FRAME) * side) for at, side in places])
        self._choose(self.handles.index(handle))
        self.setFocus()
        self.moved.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if way := _ARROWS.get(Qt.Key(event.key())):
            fine = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            step = 1 if fine else max(1, round(KEY_STEP_PX * self._canvas.units_per_px))
            x, y = self.corners[self.current]
            self.handles[self.current].setPos((x + step * way[0], y + step * way[1]))
        elif event.text() in ("1", "2", "3", "4"):
            self._choose(int(event.text()) - 1)
        else:
            super().keyPressEvent(event)
