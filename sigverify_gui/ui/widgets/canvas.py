"""A widget that shows any figure. pyqtgraph supplies the zoom and the pan."""

import numpy as np
import pyqtgraph as pg
from pyqtgraph.GraphicsScene.mouseEvents import MouseClickEvent
from PySide6.QtCore import QMarginsF, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QFont, QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QStackedLayout, QWidget

from sigverify_gui.base.arrays import same
from sigverify_gui.figures.scene import LIGHT, Figure, Layer, legend_key
from sigverify_gui.ui.widgets import axes, theme
from sigverify_gui.ui.widgets.controls import column, label, tip
from sigverify_gui.ui.widgets.figure_menu import figure_menu
from sigverify_gui.ui.widgets.painting import paint

LEGEND_ROW = 16


class _Layers(pg.GraphicsObject):  # type: ignore[misc]
    """One item paints the whole figure, so that showing another costs a repaint and nothing more."""

    def __init__(self, font: QFont) -> None:
        super().__init__()
        self.figure: Figure | None = None
        self._font = font

    def boundingRect(self) -> QRectF:
        return QRectF(self.viewRect() or QRectF())

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: object) -> None:
        if self.figure:
            paint(painter, self.figure.layers, LIGHT if self.figure.on_paper else theme.colours(), self._font)


class _Plot(pg.GraphicsView):  # type: ignore[misc]
    pointed = Signal(float, float)
    drawn = Signal(object, bool)  # while `drawing`: the drag's (x, y) points so far, and whether it has ended

    def __init__(self, on_paper: bool) -> None:
        self.drawing = False
        self._path: list[tuple[float, float]] = []
        self._margins = QMarginsF()  # for the axes
        self.box = pg.ViewBox(lockAspect=on_paper, enableMouse=on_paper, invertY=on_paper, enableMenu=False)
        super().__init__()
        self.on_paper = on_paper
        self.layers = _Layers(self.font())
        self.addItem(self.box)
        self.box.addItem(self.layers, ignoreBounds=True)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)  # it takes the room that is left
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)  # so that the canvas's own opens
        self.setAcceptDrops(False)  # so that a drop reaches the window
        self.viewport().setAcceptDrops(False)
        self.scene().sigMouseClicked.connect(self._clicked)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self._place_box()

    def _place_box(self) -> None:
        self.box.setGeometry(QRectF(self.rect()).marginsRemoved(self._margins))

    def drawBackground(self, painter: QPainter, exposed: QRectF) -> None:
        figure = self.layers.figure
        painter.fillRect(exposed, LIGHT["paper"] if self.on_paper else theme.colour("paper"))
        if figure and not self.on_paper:
            axes.paint_axes(painter, figure, self.box.geometry(), self.font())

    def _clicked(self, event: MouseClickEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if self.on_paper and event.double():
            self.fit()
        elif self.on_paper:
            self.pointed.emit(*self.box.mapSceneToView(event.scenePos()).toTuple())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            return  # it opens the menu, which would swallow the release that ends a drag
        if self.drawing and event.button() == Qt.MouseButton.LeftButton:
            self._path = [self._place(event)]
        else:
            super().mousePressEvent(event)
            self._point(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._path:
            self._path.append(self._place(event))
            self.drawn.emit(np.array(self._path), False)
        else:
            super().mouseMoveEvent(event)
            self._point(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            return
        path, self._path = self._path, []
        if path:
            self.drawn.emit(np.array([*path, self._place(event)]), True)
        else:
            super().mouseReleaseEvent(event)

    def _place(self, event: QMouseEvent) -> tuple[float, float]:
        place = self.box.mapSceneToView(self.mapToScene(event.position().toPoint()))
        return place.x(), place.y()

    def _point(self, event: QMouseEvent) -> None:
        if not self.on_paper and event.buttons() & Qt.MouseButton.LeftButton:
            self.pointed.emit(*self._place(event))

    def fit(self) -> None:
        if figure := self.layers.figure:
            self.box.setRange(xRange=(figure.x.low, figure.x.high), yRange=(figure.y.low, figure.y.high), padding=0)

    def frame(self, figure: Figure) -> None:
        """Make room for a figure's axes, and show the whole of it."""
        if not self.on_paper:
            self._margins = axes.margins(figure, self.font())
            self._place_box()
        self.fit()
        self.viewport().update()


class _Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._figure: Figure | None = None
        self._layers: list[Layer] = []

    def lay_out(self, figure: Figure | None) -> None:
        self._figure, self._layers, font = figure, [], self.font()
        font.setPixelSize(11)
        x = row = 0
        for entry in figure.legend if figure else ():
            length = 34 + QFontMetrics(font).horizontalAdvance(entry.label)
            if x and x + length - 10 > self.width():
                x, row = 0, row + 1
            self._layers += legend_key(entry, x, (row + 0.5) * LEGEND_ROW)
            x += length
        self.setFixedHeight((row + 1) * LEGEND_ROW if self._layers else 0)
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.lay_out(self._figure)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            on_paper = bool(self._figure and self._figure.on_paper)  # its inks are the same in either theme
            if on_paper:
                painter.fillRect(self.rect(), LIGHT["paper"])
            paint(painter, self._layers, LIGHT if on_paper else theme.colours(), self.font())


class Canvas(QWidget):
    """A figure with its title, legend and caption. A picture zooms with the wheel, and a double click fits it.

    A right click copies or saves it.
    """

    pointed = Signal(float, float)  # a click, or on a plot also a drag, in the figure's own units

    def __init__(self, on_paper: bool = False, titled: bool = True, captioned: bool = True) -> None:
        super().__init__()
        self.figure: Figure | None = None
        self.plot = _Plot(on_paper)
        self.plot.pointed.connect(self.pointed)
        self.plot.setMinimumHeight(36)
        self._title, self._caption, self._empty = (
            label(style="section", wrap=False),
            label(style="caption"),
            label(style="muted"),
        )
        self._title.setMinimumWidth(1)
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._legend, self._pages = _Legend(), QStackedLayout()
        self.setLayout(column(self._title, self._legend, (self._pages, 1), self._caption, spacing=3))
        # A stack shows its first page at once, and one that has no parent yet would show it as a window.
        self._pages.addWidget(self._empty)
        self._pages.addWidget(self.plot)
        self._title.setVisible(titled)
        self._caption.setVisible(captioned)

    def show_figure(self, figure: Figure | None, otherwise: str = "") -> None:
        """Show a figure, or a sentence in its place. The zoom is kept while the axes stay the same."""
        if figure and same(figure, self.figure):
            return
        before, self.figure = self.figure, figure
        self.plot.layers.figure = figure
        self._pages.setCurrentWidget(self.plot if figure else self._empty)
        self._empty.setText(otherwise)
        self._title.setText(figure.title if figure else "")
        self._caption.setText(figure.caption if figure else "")
        self._legend.lay_out(figure)
        if figure:
            self.setAccessibleName(figure.title)
            self.setAccessibleDescription(figure.caption)
            self.setToolTip(tip(figure.caption) if self._caption.isHidden() else "")
            if not before or (before.x, before.y) != (figure.x, figure.y):
                self.plot.frame(figure)
        self.plot.layers.update()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.figure:
            menu = figure_menu(self, self.figure)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.popup(event.globalPos())

    @property
    def units_per_px(self) -> float:
        return float(self.plot.box.viewPixelSize()[0])

    @property
    def aspect(self) -> float:
        """The width over the height of the room that a picture has, between the title and the caption."""
        return self.width() / max(self.height() - 40, 1)

    def link_zoom(self, other: "Canvas") -> None:
        """Make two pictures follow each other when either is zoomed or panned."""
        for leader, follower in ((self.plot.box, other.plot.box), (other.plot.box, self.plot.box)):
            leader.sigRangeChangedManually.connect(lambda _, a=leader, b=follower: b.setRange(a.viewRect(), padding=0))
