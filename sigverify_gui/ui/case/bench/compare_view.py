"""The Compare tab: the examiner's own bench. Nothing on it shows the machine's finding."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.case.bench.measurements_view import MeasurementsView
from sigverify_gui.ui.case.bench.overlay_view import OverlayView
from sigverify_gui.ui.case.bench.pair_view import PairView
from sigverify_gui.ui.case.bench.wall_views import ChartView, WallView
from sigverify_gui.ui.widgets.controls import choices, column, row

_PARTS = {
    "Side by side": "The questioned signature and one reference, to zoom, measure and mark.",
    "Wall": "The questioned signature and every reference.",
    "Overlay": "Two signatures over each other, in two colours.",
    "Measurements": "Width, height, proportion and length of line, against the references' range.",
    "Chart": "Your numbered marks, as the report shows them.",
}


class CompareView(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.pair, self.wall, self.overlay = PairView(workspace), WallView(workspace), OverlayView(workspace)
        self.measurements, self.chart = MeasurementsView(workspace), ChartView(workspace)
        self._stack = QStackedWidget()
        for part in (self.pair, self.wall, self.overlay, self.measurements, self.chart):
            self._stack.addWidget(part)
        self.parts = choices(self, _PARTS, lambda: self._stack.setCurrentIndex(self.parts.checkedId()), flat=True)
        self.setLayout(column(row(*self.parts.buttons(), None, spacing=2), (self._stack, 1), margin=8))

    def turn_to(self, part: QWidget) -> None:
        self.parts.button(self._stack.indexOf(part)).click()
