"""The mark that the mouse or the arrow keys are on, in a canvas that shows a cleaning."""

from pyqtgraph.GraphicsScene.mouseEvents import MouseClickEvent
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent

from sigverify_gui.figures.comparison.ink_marks import InkMark, InkMarks
from sigverify_gui.figures.scene import Line
from sigverify_gui.ui.widgets.canvas import Canvas

REACH_PX = 8  # on the screen
_WAYS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
_ZOOMS = {Qt.Key.Key_Plus: 1 / 1.5, Qt.Key.Key_Equal: 1 / 1.5, Qt.Key.Key_Minus: 1.5}


class MarkPointer(QObject):
    """It also gives the canvas the keyboard: + and − zoom, 0 fits, and Space asks for the other picture."""

    moved = Signal()  # to another mark, or to none
    chosen = Signal()  # by a click or by Enter
    flicked = Signal()

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._marks: InkMarks | None = None
        self.mark: InkMark | None = None
        self.outline: list[Line] = []
        canvas.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        canvas.installEventFilter(self)
        canvas.plot.scene().sigMouseMoved.connect(self._hover)
        canvas.plot.scene().sigMouseClicked.connect(self._click)

    def look_at(self, marks: InkMarks | None, same_place: bool) -> None:
        """Point among other marks, or none. In the same place, stay on the ink that was pointed at."""
        if marks is not self._marks:
            before, self._marks = self.mark, marks
            self.mark, self.outline = None, []
            if marks and before and same_place:
                self._take(marks.at(before.anchor[0] + 0.5, before.anchor[1] + 0.5, 1))

    def _take(self, mark: InkMark | None) -> bool:
        """Point at a mark, and say whether it is another."""
        other = (mark and mark.number) != (self.mark and self.mark.number)
        self.mark = mark
        if other:
            outlines = self._marks.outlines(mark) if self._marks and mark else []
            self.outline = [Line(outline, "focus", 2) for outline in outlines]
        return other

    def _point(self, mark: InkMark | None) -> None:
        if self._take(mark):
            self.moved.emit()

    def _hover(self, at: QPointF) -> None:
        if self._marks:
            place = self._canvas.plot.box.mapSceneToView(at)
            self._point(self._marks.at(place.x(), place.y(), REACH_PX * self._canvas.units_per_px))

    def _click(self, event: MouseClickEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and not event.double():
            self._hover(event.scenePos())
            self.chosen.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._point(None)
        return isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and self._pressed(event)

    def _pressed(self, event: QKeyEvent) -> bool:
        key, view = Qt.Key(event.key()), self._canvas.plot.box
        if key in _WAYS and self._marks:
            self._point(self._marks.after(self.mark, _WAYS[key]))
            if self.mark and not view.viewRect().contains(QPointF(*self.mark.anchor)):
                view.translateBy(QPointF(*self.mark.anchor) - view.viewRect().center())
        elif key in _ZOOMS:
            view.scaleBy((_ZOOMS[key], _ZOOMS[key]), QPointF(*self.mark.anchor) if self.mark else None)
        elif key == Qt.Key.Key_0:
            self._canvas.plot.fit()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            if not event.isAutoRepeat():
                (self.flicked if key == Qt.Key.Key_Space else self.chosen).emit()
        else:
            return False
        return True
