"""The comparison chart, for the report and as a picture of its own."""

from typing import Any

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.work import Progress, silent
from sigverify_gui.casework.analysis import holding
from sigverify_gui.casework.snapshot import Snapshot
from sigverify_gui.figures.wall import chart, chart_figure, charted_items, where_marked
from sigverify_gui.report.typeset import FULL_WIDTH, drawn, typeset

PNG_PPI = 300


def chart_contents(now: Snapshot) -> dict[str, Any] | None:
    """Return the chart as a template takes it, from a snapshot that holds the marked items' inks."""
    wall = chart(now)
    if wall is None:
        return None
    figure = chart_figure(wall, 1 if len(wall.items) <= 2 else 2)
    height = min(FULL_WIDTH * (figure.y.high - figure.y.low) / (figure.x.high - figure.x.low), 760)
    points = [(where_marked(now, one), one.text) for one in now.state.observations]
    return {"figure": drawn(figure, FULL_WIDTH, height), "points": points}


def chart_png(now: Snapshot, progress: Progress = silent) -> bytes:
    contents = chart_contents(holding(now, charted_items(now.state), progress))
    if contents is None:
        raise SigverifyError("There is no chart yet: mark a signature in the Compare tab first.")
    return typeset("chart.typ", {"chart": contents, "case": now.state.details.identifier}, PNG_PPI)
