"""Grouped signatures as pictures, and the matrix of their likeness. A unit is a pixel of the room that is given."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from sigverify_gui.base.arrays import Floats, Pixels
from sigverify_gui.base.messages import say
from sigverify_gui.case.state import ItemRole
from sigverify_gui.engine.grouping.groups import Grouping
from sigverify_gui.engine.grouping.rates import cautions
from sigverify_gui.figures.comparison.signature import on_white
from sigverify_gui.figures.scene import LIGHT, Area, Axis, Figure, Layer, Line, Picture, Role, Text, box
from sigverify_gui.imaging.ink import Ink

PICTURE_PX = 360  # along the longer side
THICKENING_PX = 0.45  # as shown
WIDEST_CELL, HEADING, LABEL, GAP = 330.0, 21.0, 14.0, 4.0
CELL_ASPECTS = 1.3, 3.0
ROOM_FOR_COUNT, ROOM_FOR_NAME, ROOM_FOR_MARK, ROOM_FOR_LABEL = 170.0, 66.0, 104.0, 36.0  # widths
LEGIBLE_ROW, LEGIBLE_COLUMN, TALLEST_ROW = 11.0, 24.0, 90.0  # of the matrix
MATRIX_LABELS, MATRIX_KEY = 34.0, 76.0
MOST_ALIKE, LEAST_ALIKE = -1.9, -0.2  # shape costs. The shades are fixed, so that slight differences look slight
_ROLES: tuple[Role, ...] = "second", "focus", "third"  # they only tell neighbours apart


def small_picture(ink: Ink) -> Pixels:
    """Return a signature without its paper or its margins, small enough to keep hundreds."""
    top, left = np.floor(ink.line.points.min(0) - ink.pen_px).astype(int).clip(0)
    bottom, right = np.ceil(ink.line.points.max(0) + ink.pen_px).astype(int) + 1
    pixels = on_white(ink)[top:bottom, left:right]
    zoom = min(PICTURE_PX / max(pixels.shape), 1)
    return np.asarray(cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA), np.uint8)


@dataclass(frozen=True, eq=False)
class Board:
    """A grouping, with a label and a picture for each of its signatures."""

    grouping: Grouping
    labels: tuple[str, ...]
    pictures: tuple[Pixels, ...]

    @property
    def order(self) -> list[int]:
        return [index for group in self.grouping.groups for index in group]

    @property
    def summary(self) -> str:
        return say("grouping.summary", count=len(self.labels), groups=len(self.grouping.groups))

    @property
    def caution(self) -> str:
        """What groups can show, and how often they were wrong."""
        return " ".join(map(str, cautions(self.grouping.distinct)))

    def original_of(self, index: int) -> str | None:
        """Return the label of the first signature that this one is a copy of."""
        first = min([index, *self.grouping.copies_of(index)])
        return None if first == index else self.labels[first]


class Rectangle(NamedTuple):
    left: float
    right: float
    top: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    def inset(self, margin: float) -> "Rectangle":
        return Rectangle(self.left + margin, self.right - margin, self.top + margin, self.bottom - margin)

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x < self.right and self.top <= y < self.bottom


@dataclass(frozen=True, eq=False)
class Cards:
    """One card of pictures for each group. Small ones share a row."""

    board: Board
    width: float
    cards: tuple[Rectangle, ...]  # of each group
    cells: dict[int, Rectangle]  # of each signature

    @classmethod
    def fitting(cls, board: Board, width: float, height: float, narrowest: float = 20.0) -> "Cards":
        """Make the pictures as large as fit. Where even the `narrowest` do not, the cards run on below the room."""
        fewest = math.ceil(width / WIDEST_CELL)
        for columns in range(fewest, max(int(width / narrowest), fewest) + 1):
            cards = cls._in_columns(board, width, columns)
            if cards.height <= height:
                break
        return cards

    @classmethod
    def _in_columns(cls, board: Board, width: float, columns: int) -> "Cards":
        aspect = np.clip(np.median([pixels.shape[1] / len(pixels) for pixels in board.pictures]), *CELL_ASPECTS)
        pitch = width / columns
        cell_height = (pitch - 2 * GAP) / float(aspect) + 2 * GAP + (LABEL if pitch >= ROOM_FOR_LABEL else 0)
        cards, cells = [], {}
        used, top, bottom = 0, 0.0, 0.0
        for group in board.grouping.groups:
            if used + len(group) > columns:
                used, top = 0, bottom
            across, rows = min(len(group), columns), math.ceil(len(group) / columns)
            bottom = top + HEADING + rows * cell_height + 2 * GAP
            card = Rectangle(used * pitch, (used + across) * pitch, top, bottom).inset(GAP)
            for place, index in enumerate(group):
                row, column = divmod(place, across)
                x, y = card.left + column * card.width / across, card.top + HEADING + row * cell_height
                cells[index] = Rectangle(x, x + card.width / across, y, y + cell_height)
            cards.append(card)
            used += len(group)
        return cls(board, width, tuple(cards), cells)

    @property
    def height(self) -> float:
        return self.cards[-1].bottom + GAP

    def signature_at(self, x: float, y: float) -> int | None:
        return next((index for index, cell in self.cells.items() if cell.holds(x, y)), None)

    def figure(self, chosen: Collection[int] = (), odd: Collection[str] = (), rows: Axis | None = None) -> Figure:
        """Draw it all, or what lies within some `rows`. The `odd` labels are marked as not fitting."""
        rows = rows or Axis(0, self.height)
        layers: list[Layer] = []
        for number, card in enumerate(self.cards, 1):
            layers += self._card(number, card)
        for index, cell in self.cells.items():
            if cell.bottom > rows.low and cell.top < rows.high:
                layers += self._cell(index, cell, self.board.labels[index] in odd)
        layers += [Line(box(*self.cells[index].inset(2)), "accept", 2.5) for index in chosen]
        caption = [say("grouping.pictures"), self.board.caution]
        if self.board.grouping.distinct < len(self.cells):
            caption.insert(1, say("grouping.copies"))
        if any(self.board.labels[index] in odd and cell.width < ROOM_FOR_MARK for index, cell in self.cells.items()):
            caption.insert(1, say("grouping.odd-key"))
        return Figure(self.board.summary, " ".join(caption), Axis(0, self.width), rows, tuple(layers), on_paper=True)

    def _card(self, number: int, card: Rectangle) -> list[Layer]:
        role, count = _role(number), len(self.board.grouping.groups[number - 1])
        heading = say("grouping.heading", number=number, count=count)
        if card.width < ROOM_FOR_COUNT:
            heading = say("grouping.group", number=number) if card.width >= ROOM_FOR_NAME else str(number)
        return [
            Area(box(card.left, card.right, card.top, card.top + HEADING), role, 0.16),
            Line(box(*card), role, 1.2, tint=0.3),
            Text(card.left + 6, card.top + HEADING / 2, heading, "ink", 12, "left", bold=True),
        ]

    def _cell(self, index: int, cell: Rectangle, is_odd: bool) -> list[Layer]:
        pixels, label = self.board.pictures[index], self.board.labels[index]
        if cell.width + 2 * GAP < ROOM_FOR_LABEL:
            return [_fitted(pixels, cell.inset(1))]
        role: Role = "reject" if is_odd else "muted" if label[0] == ItemRole.REFERENCE else "ink"
        if is_odd:
            label = say("grouping.odd-mark" if cell.width >= ROOM_FOR_MARK else "grouping.odd-brief", label=label)
        elif original := self.board.original_of(index):
            label = say("grouping.copy-mark", label=label, other=original)
        return [
            _fitted(pixels, cell._replace(top=cell.top + LABEL).inset(GAP)),
            Text(cell.left + 6, cell.top + LABEL - 3, label, role, 11, "left", bold=True),
        ]


@dataclass(frozen=True, eq=False)
class Matrix:
    """Every pair's likeness as a shaded square, in the order of the groups."""

    board: Board
    squares: Rectangle
    width: float
    height: float

    @classmethod
    def fitting(cls, board: Board, width: float, height: float) -> "Matrix":
        count = len(board.labels)
        beside = CELL_ASPECTS[1] if count * LEGIBLE_ROW < height else 0  # the pictures' width, in squares
        across = (width - MATRIX_LABELS - MATRIX_KEY) / (count + beside)
        pitch = max(min(across, (height - HEADING - GAP) / count, TALLEST_ROW), 0.1)
        left = (width + MATRIX_LABELS - MATRIX_KEY + (beside - count) * pitch) / 2
        return cls(board, Rectangle(left, left + count * pitch, HEADING, HEADING + count * pitch), width, height)

    @property
    def _pitch(self) -> float:
        return self.squares.width / len(self.board.labels)

    def pair_at(self, x: float, y: float) -> tuple[int, int] | None:
        """Return the signatures of a square's row and column, unless they are one."""
        if not self.squares.holds(x, y):
            return None
        row, column = int((y - self.squares.top) / self._pitch), int((x - self.squares.left) / self._pitch)
        return None if row == column else (self.board.order[row], self.board.order[column])

    def _block(self, row: int, column: int, side: int = 1) -> Rectangle:
        x, y = self.squares.left + column * self._pitch, self.squares.top + row * self._pitch
        return Rectangle(x, x + side * self._pitch, y, y + side * self._pitch)

    def figure(self, chosen: Sequence[int] = ()) -> Figure:
        order = self.board.order
        layers: list[Layer] = [_fitted(self._shades(), self.squares), *self._margins(), *self._key()]
        start = 0
        for number, group in enumerate(self.board.grouping.groups, 1):
            layers += self._frame(number, self._block(start, start, len(group)))
            start += len(group)
        if len(chosen) == 2:
            square = box(*self._block(order.index(chosen[0]), order.index(chosen[1])))
            layers += [Line(square, "paper", 5), Line(square, "accept", 2.5)]
        caption = f"{say('grouping.matrix')} {self.board.caution}"
        return Figure(self.board.summary, caption, Axis(0, self.width), Axis(0, self.height), tuple(layers), True)

    def _frame(self, number: int, block: Rectangle) -> list[Layer]:
        role = _role(number)
        if self._pitch < LEGIBLE_ROW:
            return [Line(box(*block), role, 1.2)]
        return [
            Line(box(*block), "paper", 5),
            Line(box(*block), role, 2.5),
            Text(block.right, block.top + 6, str(number), role, 11, "left", (6, 0), bold=True, halo=True),
        ]

    def _shades(self) -> Pixels:
        order = self.board.order
        costs = np.nan_to_num(self.board.grouping.costs[np.ix_(order, order)], nan=MOST_ALIKE)
        shades = _shaded(np.interp(costs, (MOST_ALIKE, LEAST_ALIKE), (1, 0)))
        repeats = math.ceil(2 * self._pitch)  # so that smoothing does not blur one square into the next
        return shades.repeat(repeats, 0).repeat(repeats, 1)

    def _margins(self) -> Iterator[Layer]:
        """Yield each row's picture and label, and each column's label, as far as there is room."""
        pitch, right = self._pitch, self.squares.left - MATRIX_LABELS
        for place, index in enumerate(self.board.order if pitch >= LEGIBLE_ROW else ()):
            square, label = self._block(place, place), self.board.labels[index]
            room = Rectangle(right - CELL_ASPECTS[1] * pitch, right, square.top, square.bottom)
            yield _fitted(self.board.pictures[index], room.inset(1))
            yield Text(self.squares.left - 6, square.top + pitch / 2, label, "muted", 10, "right", bold=True)
            if place % math.ceil(LEGIBLE_COLUMN / pitch) == 0:
                yield Text(square.left + pitch / 2, HEADING / 2, label, "muted", 10, bold=True)

    def _key(self) -> list[Layer]:
        x, top = self.squares.right + MATRIX_KEY / 2 + GAP, self.squares.top
        ramp = _shaded(np.linspace(1, 0, 100)[:, None].repeat(12, 1))
        return [
            Text(x, top + 6, "More alike", "muted", 10),
            _fitted(ramp, Rectangle(x - 6, x + 6, top + 16, top + 116)),
            Text(x, top + 126, "Less alike", "muted", 10),
        ]


def _role(number: int) -> Role:
    return _ROLES[(number - 1) % len(_ROLES)]


def _shaded(likeness: Floats) -> Pixels:
    """Return RGB pixels, from nearly white at 0 to the colour of ink at 1."""
    ink = np.array(list(bytes.fromhex(LIGHT["ink"][1:])))
    return np.asarray(248 + likeness[..., None] * (ink - 248), np.uint8)


def _fitted(pixels: Pixels, room: Rectangle) -> Picture:
    """Return a picture as large as fits in the middle of a room. Fine lines are thickened, or they would fade."""
    height, width = pixels.shape[:2]
    zoom = min(room.width / width, (room.bottom - room.top) / height)
    if pixels.ndim == 2 and (spread := round(THICKENING_PX / zoom)) > 1:
        pixels = np.asarray(cv2.erode(pixels, np.ones((spread, spread), np.uint8)), np.uint8)
    x, y = (room.left + room.right - zoom * width) / 2, (room.top + room.bottom - zoom * height) / 2
    return Picture(pixels, np.array([[zoom, 0, x], [0, zoom, y]]))
