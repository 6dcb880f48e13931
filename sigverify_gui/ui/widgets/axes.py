"""A plot's grid and axes. They are painted directly, since pyqtgraph's take milliseconds each to make and lay out."""

from PySide6.QtCore import QLineF, QMarginsF, QRectF
from PySide6.QtGui import QFont, QFontMetrics, QPainter

from sigverify_gui.figures.scene import Axis, Figure, Text
from sigverify_gui.ui.widgets import theme
from sigverify_gui.ui.widgets.painting import paint

TICK_TEXT_PX, LABEL_TEXT_PX = 10, 11
TICK_PX, TICKS_ROW_PX, LABEL_ROW_PX = 3, 17, 16
TOP_PX, RIGHT_PX = 6, 14  # for the half of the last tick's text that overhangs the plot


def margins(figure: Figure, font: QFont) -> QMarginsF:
    """Return the room that a plot's axes need round it."""
    font = QFont(font)
    font.setPixelSize(TICK_TEXT_PX)
    metrics = QFontMetrics(font)
    widest = max((metrics.horizontalAdvance(text) for _, text in figure.y.ticks), default=0)
    left = widest + 24 if figure.y.shown else 0
    bottom = TICKS_ROW_PX if figure.x.shown else 0
    return QMarginsF(left, TOP_PX, RIGHT_PX, bottom + (LABEL_ROW_PX if figure.x.label else 0))


def _places(axis: Axis, start: float, end: float) -> list[tuple[float, str]]:
    """Return each tick's pixel and text, on an axis that runs between two pixels."""
    shares = (((at - axis.low) / (axis.high - axis.low), text) for at, text in axis.ticks)
    return [(start + share * (end - start), text) for share, text in shares if -1e-6 < share < 1 + 1e-6]


def paint_axes(painter: QPainter, figure: Figure, room: QRectF, font: QFont) -> None:
    """Paint the grid in the `room` that the plot fills, and the axes round it."""
    left, top, right, bottom = room.left(), room.top(), room.right(), room.bottom()
    across, up = _places(figure.x, left, right), _places(figure.y, bottom, top)
    grid = [QLineF(x, top, x, bottom) for x, _ in across] + [QLineF(left, y, right, y) for y, _ in up]
    lines = [QLineF(x, bottom, x, bottom + TICK_PX) for x, _ in across]
    lines += [QLineF(left - TICK_PX, y, left, y) for y, _ in up]
    if figure.x.shown:
        lines.append(QLineF(left, bottom, right, bottom))
    if figure.y.shown:
        lines.append(QLineF(left, top, left, bottom))
    for colour, drawn in ((theme.colour("faint", 0.6), grid), (theme.colour("muted", 0.6), lines)):
        painter.setPen(colour)
        painter.drawLines(drawn)
    texts = [Text(x, bottom + 11, text, "muted", TICK_TEXT_PX) for x, text in across]
    texts += [Text(left - 5, y, text, "muted", TICK_TEXT_PX, "right") for y, text in up]
    texts.append(Text(room.center().x(), bottom + TICKS_ROW_PX + 8, figure.x.label, "muted", LABEL_TEXT_PX))
    paint(painter, texts, theme.colours(), font)
    label_font = QFont(font)
    label_font.setPixelSize(LABEL_TEXT_PX)
    half_length = QFontMetrics(label_font).horizontalAdvance(figure.y.label) / 2
    painter.save()
    painter.setFont(label_font)
    painter.setPen(theme.colour("muted"))
    painter.translate(LABEL_TEXT_PX, max(room.center().y() + half_length, 2 * half_length))
    painter.rotate(-90)
    painter.drawText(0, 0, figure.y.label)
    painter.restore()
