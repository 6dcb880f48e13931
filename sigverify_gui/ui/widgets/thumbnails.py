"""A small framed picture of a signature. It is drawn from the line, so a long list keeps no scans in memory."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QColor, QFont, QPainter, QPainterPath, QPen, QPixmap, QPixmapCache

from sigverify_gui.base.arrays import Pixels
from sigverify_gui.case.ink_summary import InkSummary
from sigverify_gui.figures.scene import LIGHT, Layer, Picture
from sigverify_gui.imaging.tracing.line import CentreLine
from sigverify_gui.ui.widgets.painting import paint

THUMBNAIL = QSize(88, 40)
INSET = 4


def _path(line: CentreLine) -> QPainterPath:
    """Return all the strokes as one path, which is several times quicker to paint than one line for each."""
    goes_on = np.ones(len(line.points), bool)
    goes_on[line.starts[1:] - 1] = False
    rows, columns = line.points.T.astype(float)
    path: QPainterPath = pg.arrayToQPath(columns, rows, goes_on, finiteCheck=False)
    return path


def thumbnail(content: InkSummary | Pixels | None, density: float) -> QPixmap:
    layers: list[Layer] = []
    height = width = 1
    key = f"{content.digest} {density}" if isinstance(content, InkSummary) else ""
    picture = QPixmap()
    if key and QPixmapCache.find(key, picture):
        return picture
    if isinstance(content, InkSummary):
        height, width = content.sketch.points.max(0).clip(1).tolist()
    elif content is not None:
        height, width = content.shape[:2]
        layers.append(Picture.spanning(content, Picture.CORNERS[:, ::-1]))
    picture = QPixmap(THUMBNAIL * density)
    picture.setDevicePixelRatio(density)
    picture.fill(QColor(0, 0, 0, 0))
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(LIGHT["faint"]))
        painter.setBrush(QColor(LIGHT["paper"]))
        painter.drawRoundedRect(QRectF(0.5, 0.5, THUMBNAIL.width() - 1, THUMBNAIL.height() - 1), 4, 4)
        zoom = min((THUMBNAIL.width() - 2 * INSET) / width, (THUMBNAIL.height() - 2 * INSET) / height)
        painter.translate((THUMBNAIL.width() - zoom * width) / 2, (THUMBNAIL.height() - zoom * height) / 2)
        painter.scale(zoom, zoom)
        paint(painter, layers, LIGHT, QFont())
        if isinstance(content, InkSummary):
            pen = QPen(QColor(LIGHT["ink"]), 0.9 * density)
            pen.setCosmetic(True)
            painter.strokePath(_path(content.sketch), pen)
    if key:
        QPixmapCache.insert(key, picture)
    return picture
