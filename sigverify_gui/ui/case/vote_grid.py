"""The retinas' votes, laid out as the retinas lie on the signature."""

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QFont, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip

from sigverify_gui.base.arrays import same
from sigverify_gui.figures.comparison.signature import vote_label
from sigverify_gui.figures.verification.standings import ROLES
from sigverify_gui.figures.verification.votes import Margins, margins
from sigverify_gui.text import wording
from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.case.panel import Panel
from sigverify_gui.ui.widgets import theme
from sigverify_gui.ui.widgets.controls import tip

CELL_HEIGHT, GLOBAL_HEIGHT = 31, 22
_VERBS = {"accept": "accepts", "reject": "rejects", "abstain": "abstains, as the references leave it empty"}


class VoteGrid(Panel):
    """Click a cell, or use the arrow keys, to select a retina everywhere."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.seen: Margins | None = None
        self._painted: object = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Retina votes")

    @property
    def _grid(self) -> tuple[int, int]:
        return self.workspace.now.state.settings.retinas.grid

    def redraw(self) -> None:
        now, item = self.workspace.now, self.workspace.selection.questioned
        self.seen = margins(now, item)
        self.setFixedHeight(self._grid[0] * CELL_HEIGHT + GLOBAL_HEIGHT)
        retina = self.workspace.selection.retina
        self.setAccessibleDescription("" if retina is None else self._describe(retina))
        if not same(self._painted, shown := (self.seen, retina, self._grid)):
            self._painted = shown
            self.update()

    def cells(self) -> list[QRectF]:
        rows, columns = self._grid
        width = self.width() / columns
        local = [QRectF(c * width, r * CELL_HEIGHT, width, CELL_HEIGHT) for r in range(rows) for c in range(columns)]
        return [*local, QRectF(0, rows * CELL_HEIGHT, self.width(), GLOBAL_HEIGHT)]

    def paintEvent(self, event: QPaintEvent) -> None:
        cells, font, flags = self.cells(), QFont(self.font()), Qt.AlignmentFlag
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.hasFocus():
                painter.setPen(theme.colour("ink"))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
            for index, cell in enumerate(cells):
                vote, whole = self.seen.votes[index] if self.seen else None, index == len(cells) - 1
                role, member = ROLES[vote.ballot] if vote else "muted", bool(vote and vote.member)
                pen = QPen(theme.colour(role, 0.5) if member else theme.colour("muted", 0.5), 1)
                pen.setStyle(Qt.PenStyle.SolidLine if member else Qt.PenStyle.DotLine)
                chosen = index == self.workspace.selection.retina
                painter.setPen(QPen(theme.colour("focus"), 2.5 if self.hasFocus() else 2) if chosen else pen)
                painter.setBrush(theme.colour(role, 0.15 if member else 0))
                painter.drawRoundedRect(cell.adjusted(1.5, 1.5, -1.5, -1.5), 4, 4)
                font.setPixelSize(10 if whole else 9)
                font.setBold(False)
                painter.setFont(font)
                painter.setPen(theme.colour("muted"))
                name = f"{index + 1}  whole signature" if whole else str(index + 1)
                painter.drawText(cell.adjusted(6, 2, 0, -2), flags.AlignVCenter if whole else flags.AlignTop, name)
                if vote and self.seen:
                    font.setPixelSize(11)
                    font.setBold(member)
                    painter.setFont(font)
                    painter.setPen(theme.colour(role))
                    place = cell if whole else cell.adjusted(0, 8, 0, 0)
                    painter.drawText(place, flags.AlignCenter, vote_label(vote, self.seen.values[index]))

    def _at(self, x: float, y: float) -> int | None:
        return next((index for index, cell in enumerate(self.cells()) if cell.contains(x, y)), None)

    def _describe(self, index: int) -> str:
        name = wording.retina_name(index, self.workspace.now.state.settings.retinas).capitalize()
        if self.seen is None:
            return f"{name} has not voted."
        vote = self.seen.votes[index]
        counted = (
            "It is a member of the ensemble." if vote.member else "It is not in the ensemble, so it is not counted."
        )
        margin = "The number is its margin from the threshold, in the references' own spreads."
        return f"{name} {_VERBS[vote.ballot]}. {counted} {margin}"

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (index := self._at(event.x(), event.y())) is not None:
            QToolTip.showText(event.globalPos(), tip(self._describe(index)), self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self._at(event.position().x(), event.position().y())
        self.workspace.select(retina=None if index == self.workspace.selection.retina else index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        columns, current = self._grid[1], self.workspace.selection.retina
        steps = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: -columns, Qt.Key.Key_Down: columns}
        if step := steps.get(Qt.Key(event.key())):
            self.workspace.select(retina=0 if current is None else min(max(current + step, 0), len(self.cells()) - 1))
        elif event.key() == Qt.Key.Key_Escape:
            self.workspace.select(retina=None)
        else:
            super().keyPressEvent(event)
