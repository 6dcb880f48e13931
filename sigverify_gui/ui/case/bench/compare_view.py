"""The Compare tab: the examiner's own bench. Nothing on it shows the program's finding."""

from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.case.bench.measurements_view import MeasurementsView
from sigverify_gui.ui.case.bench.overlay_view import OverlayView
from sigverify_gui.ui.case.bench.pair_view import PairView
from sigverify_gui.ui.case.bench.wall_views import ChartView, WallView
from sigverify_gui.ui.widgets.parts import Parts


class CompareView(Parts):
    def __init__(self, workspace: Workspace) -> None:
        pair, wall, overlay = PairView(workspace), WallView(workspace), OverlayView(workspace)
        measurements, chart = MeasurementsView(workspace), ChartView(workspace)
        super().__init__(
            {
                "Side by side": (pair, "The questioned signature and one reference, to zoom, measure and mark."),
                "Wall and dates": (wall, "The questioned signature and every reference, also in date order."),
                "Overlay": (overlay, "Two signatures over each other, in two colours."),
                "Measurements": (measurements, "Size, proportion and line quality, against the references' range."),
                "Chart": (chart, "Your numbered marks, as the report shows them."),
            }
        )
        self.pair, self.wall, self.overlay, self.measurements, self.chart = pair, wall, overlay, measurements, chart
