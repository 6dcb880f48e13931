"""A signature's line, small. It needs no picture in memory, so a list of any length can show it."""

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QColor, QFont, QPainter, QPixmap, QPixmapCache

from sigverify_gui.casework.worked import Reading
from sigverify_gui.figures.scene import LIGHT, Line
from sigverify_gui.ui.painting import paint

THUMBNAIL, INSET = QSize(88, 40), 4


def thumbnail(reading: Reading | None, density: float) -> QPixmap:
    key, picture = f"{reading and reading.digest} {density}", QPixmap()
    if QPixmapCache.find(key, picture):
        return picture
    picture = QPixmap(THUMBNAIL * density)
    picture.setDevicePixelRatio(density)
    picture.fill(QColor(0, 0, 0, 0))
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(LIGHT["faint"]))
        painter.setBrush(QColor(LIGHT["paper"]))
        painter.drawRoundedRect(QRectF(0.5, 0.5, THUMBNAIL.width() - 1, THUMBNAIL.height() - 1), 4, 4)
        if reading:
            height, width = reading.sketch.points.max(0).clip(1).tolist()
            zoom = min((THUMBNAIL.width() - 2 * INSET) / width, (THUMBNAIL.height() - 2 * INSET) / height)
            painter.translate((THUMBNAIL.width() - zoom * width) / 2, (THUMBNAIL.height() - zoom * height) / 2)
            painter.scale(zoom, zoom)
            paint(painter, [Line(stroke[:, ::-1], "ink", 0.9) for stroke in reading.sketch.strokes()], LIGHT, QFont())
    QPixmapCache.insert(key, picture)
    return picture
