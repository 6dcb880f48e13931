"""A grouping as pictures or as a matrix, and the choice of a pair in it."""

from collections.abc import Collection

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Signal
from PySide6.QtWidgets import QApplication, QComboBox, QScrollBar, QWidget

from sigverify_gui.base.messages import say
from sigverify_gui.figures.comparison.groups import Board, Cards, Matrix
from sigverify_gui.figures.scene import Axis
from sigverify_gui.ui.widgets.canvas import Canvas
from sigverify_gui.ui.widgets.controls import button, choices, column, described, label, row

NARROWEST_PICTURE_PX, SCROLL_STEP_PX = 112, 30
_FORMS = {"Pictures": "Each group's signatures, side by side.", "Matrix": "How alike every pair is."}


class BoardView(QWidget):
    pair_chosen = Signal(str, str)  # two labels

    def __init__(self) -> None:
        super().__init__()
        self.board: Board | None = None
        self.drawn: Cards | Matrix | None = None
        self._odd: Collection[str] = ()
        self._laid_out_for: object = None
        self._drawn_for: object = None
        self.canvas = Canvas(on_paper=True, titled=False, captioned=False)
        self.canvas.pointed.connect(self._point)
        self.canvas.installEventFilter(self)
        self.canvas.plot.viewport().installEventFilter(self)
        self.bar = described(QScrollBar(), "Scroll", "Show more of the groups.")
        self.bar.setSingleStep(SCROLL_STEP_PX)
        self.bar.valueChanged.connect(self._draw)
        self.forms = choices(self, _FORMS, self._draw, flat=True)
        self.first = described(QComboBox(placeholderText="First"), "First signature", "The first of a pair.")
        self.second = described(QComboBox(placeholderText="Second"), "Second signature", "The second of a pair.")
        for box in (self.first, self.second):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            box.currentIndexChanged.connect(self._draw)
        self.open = button("Open on the bench", "Compare these two side by side.", self._open)
        self.hint = label(style="caption")
        self._pair = QWidget()
        self._pair.setLayout(row((self.hint, 1), self.first, self.second, self.open, spacing=6))
        self.setLayout(column((row((self.canvas, 1), self.bar, spacing=0), 1), self._pair))

    def show_board(self, board: Board | None, odd: Collection[str] = (), otherwise: str = "") -> None:
        """Show a grouping, or a sentence in its place. The `odd` labels are marked as not fitting."""
        if board is not self.board:
            self.board = None  # so that nothing is drawn while the controls change
            self.bar.setValue(0)
            for box in (self.first, self.second):
                box.clear()
                box.addItems(board.labels if board else ())
        self.board, self._odd = board, odd
        self._pair.setVisible(bool(board))
        if board:
            self._draw()
        else:
            self.drawn = self._laid_out_for = self._drawn_for = None
            self.bar.hide()
            self.canvas.show_figure(None, otherwise)

    @property
    def _chosen(self) -> list[int]:
        indices = self.first.currentIndex(), self.second.currentIndex()
        return [index for index in dict.fromkeys(indices) if index >= 0]

    def _lay_out(self, board: Board) -> None:
        """The room for the scroll bar is always left, so that its coming does not change the layout."""
        width, height = max(self.width() - self.bar.sizeHint().width(), 200), max(self.canvas.height(), 100)
        if (wanted := (board, self.forms.checkedId(), width, height)) == self._laid_out_for:
            return
        self._laid_out_for = wanted
        if self.forms.checkedId():
            self.drawn = Matrix.fitting(board, width, height)
        else:
            self.drawn = Cards.fitting(board, width, height, NARROWEST_PICTURE_PX)
        with QSignalBlocker(self.bar):
            self.bar.setMaximum(max(round(self.drawn.height - height), 0))
            self.bar.setPageStep(height)
        self.bar.setVisible(self.bar.maximum() > 0)

    def _draw(self) -> None:
        if self.board is None:
            return
        self._lay_out(self.board)
        chosen, top = self._chosen, self.bar.value()
        if (wanted := (self.drawn, chosen, top, self._odd)) == self._drawn_for:
            return
        self._drawn_for = wanted
        self.open.setEnabled(len(chosen) == 2)
        if isinstance(self.drawn, Cards):
            self.canvas.show_figure(self.drawn.figure(chosen, self._odd, Axis(top, top + self.bar.pageStep())))
            self.hint.setText(f"{say('grouping.pictures')}\nClick two to compare them.")
        elif self.drawn:
            self.canvas.show_figure(self.drawn.figure(chosen))
            self.hint.setText(f"{say('grouping.matrix')}\nClick a square to compare its pair.")

    def _point(self, x: float, y: float) -> None:
        """A first picture is marked, and a second one opens the pair. A click on the marked one takes it back."""
        chosen = self._chosen
        if isinstance(self.drawn, Matrix) and (pair := self.drawn.pair_at(x, y)):
            self._choose(*pair)
        elif isinstance(self.drawn, Cards) and (index := self.drawn.signature_at(x, y)) is not None:
            if chosen == [index]:
                self._choose(-1, -1)
            elif len(chosen) == 1:
                self._choose(chosen[0], index)
            else:
                self._choose(index, -1)

    def _choose(self, first: int, second: int) -> None:
        self.first.setCurrentIndex(first)
        self.second.setCurrentIndex(second)
        if len(self._chosen) == 2:
            self._open()

    def _open(self) -> None:
        self.pair_chosen.emit(self.first.currentText(), self.second.currentText())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Follow the canvas's size. Where the groups do not all fit, the wheel scrolls them and does not zoom."""
        if event.type() == QEvent.Type.Resize and watched is self.canvas:
            self._draw()
        elif event.type() == QEvent.Type.Wheel and self.bar.isVisible():
            QApplication.sendEvent(self.bar, event)
            return True
        return False
