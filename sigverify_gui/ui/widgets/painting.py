"""A figure's layers, painted with Qt."""

from collections.abc import Iterable

import cv2
import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPen, QPolygonF, QTransform

from sigverify_gui.base.arrays import Floats, Pixels
from sigverify_gui.figures.scene import Area, Layer, Line, Markers, Picture, Role, Text

_SHIFT = {"left": 0.0, "centre": 0.5, "right": 1.0}
# Qt is slow to stroke a long line, so one of many points is first simplified by less than can be seen.
MANY_POINTS = 200
UNSEEN_PX = 0.1


def to_image(pixels: Pixels) -> QImage:
    """Return a view of contiguous grey or RGB pixels, which must outlive it."""
    kind = QImage.Format.Format_Grayscale8 if pixels.ndim == 2 else QImage.Format.Format_RGB888
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], kind)


def _polygon(points: Floats) -> QPolygonF:
    polygon: QPolygonF = pg.functions.arrayToQPolygonF(points[:, 0], points[:, 1])
    return polygon


def paint(painter: QPainter, layers: Iterable[Layer], colours: dict[Role, str], font: QFont) -> None:
    """Paint through the painter's transform. Widths, markers and text keep their size in pixels."""
    view = painter.worldTransform()
    scale = np.array([view.m11(), view.m22()])
    shift = np.array([view.dx(), view.dy()])
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    painter.setWorldTransform(QTransform())
    for layer in layers:
        if isinstance(layer, Picture):
            shown = np.abs(scale).max() * np.hypot(*layer.matrix[:, :2]).max() * painter.device().devicePixelRatioF()
            pixels = np.ascontiguousarray(layer.at_most(shown))
            painter.setWorldTransform(QTransform(*layer.matrix.T.ravel().tolist()) * view)
            painter.drawImage(QRectF(0, 0, layer.pixels.shape[1], layer.pixels.shape[0]), to_image(pixels))
            painter.setWorldTransform(QTransform())
        elif isinstance(layer, Text):
            _text(painter, layer, QPointF(*((layer.x, layer.y) * scale + shift + layer.offset)), colours, font)
        elif len(layer.points):
            _shape(painter, layer, layer.points * scale + shift, colours)
    painter.setWorldTransform(view)


def _shape(painter: QPainter, layer: Line | Area | Markers, points: Floats, colours: dict[Role, str]) -> None:
    colour = QColor(colours[layer.role])
    if isinstance(layer, Line):
        style = Qt.PenStyle.DashLine if layer.dashed else Qt.PenStyle.SolidLine
        painter.setPen(
            QPen(QColor(layer.colour(colours)), layer.width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.BevelJoin)
        )
        if len(points) > MANY_POINTS:
            points = cv2.approxPolyDP(points.astype(np.float32), UNSEEN_PX, False)[:, 0].astype(float)
        painter.drawPolyline(_polygon(points))
        return
    painter.setPen(Qt.PenStyle.NoPen)
    if isinstance(layer, Area):
        colour.setAlphaF(layer.opacity)
        painter.setBrush(colour)
        painter.drawPolygon(_polygon(points))
        return
    ring = layer.shape == "ring"
    outline = layer.outline
    painter.setBrush(QColor(colours["paper"]) if ring else colour)
    if ring:
        painter.setPen(QPen(colour, 2))
    for x, y in points.tolist():
        if outline is None:
            painter.drawEllipse(QPointF(x, y), layer.size / 2 - ring, layer.size / 2 - ring)
        else:
            painter.drawPolygon(_polygon(outline + np.array([x, y])))


def _text(painter: QPainter, text: Text, at: QPointF, colours: dict[Role, str], base: QFont) -> None:
    font = QFont(base)
    font.setPixelSize(round(text.size))
    font.setBold(text.bold)
    painter.setFont(font)
    width = painter.fontMetrics().horizontalAdvance(text.text) + 2
    height = text.size + 4
    box = QRectF(at.x() - _SHIFT[text.align] * width, at.y() - height / 2, width, height)
    if text.halo:
        ground = QColor(colours["paper"])
        ground.setAlphaF(0.88)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(ground)
        painter.drawRoundedRect(box.adjusted(-2, 0, 2, 0), 3, 3)
    painter.setPen(QColor(colours[text.role]))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text.text)
