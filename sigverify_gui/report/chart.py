"""The examiner's comparison chart and overlays. The chart also makes a picture of its own."""

from typing import Any

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.parallel import Progress, silent
from sigverify_gui.case.analysis.pictures import holding
from sigverify_gui.case.markup import Overlay
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.figures.comparison.overlay import Superimposed
from sigverify_gui.figures.comparison.signature import Placed
from sigverify_gui.figures.comparison.wall import chart, chart_figure, charted_items, where_marked
from sigverify_gui.figures.scene import Figure, best_columns
from sigverify_gui.report.typeset import FULL_WIDTH, drawn, filling_height, typeset

PNG_PPI = 300


def chart_notes(now: Snapshot) -> list[dict[str, Any]]:
    """Return the numbered points, from a snapshot that holds the marked items' inks."""
    return [
        {"number": number, "marked_on": where_marked(now, one), "note": one.text, "marks": one.marks}
        for number, one in enumerate(now.state.observations, 1)
    ]


def chart_contents(now: Snapshot, lossless: bool = False) -> dict[str, str] | None:
    """Return the chart as a template takes it, from a snapshot that holds the marked items' inks."""
    wall = chart(now)
    if wall is None:
        return None
    figure = chart_figure(wall, best_columns(len(wall.items), wall.width / wall.height, FULL_WIDTH / 700))
    return drawn(figure, FULL_WIDTH, filling_height(figure, 700 if lossless or len(wall.items) > 2 else 400), lossless)


def chart_png(now: Snapshot, progress: Progress = silent) -> bytes:
    now = holding(now, charted_items(now.state), progress)
    if (plate := chart_contents(now, lossless=True)) is None:
        raise SigverifyError("There is no chart yet: mark a signature in the Compare tab first.")
    data = {"chart_plate": plate, "chart": chart_notes(now), "case": now.state.details.identifier}
    return typeset("chart.typ", data, PNG_PPI)


def figure_png(figure: Figure, captioned: bool = True) -> bytes:
    """Return any figure as wide as a report's text, at print resolution whatever the screen."""
    height = (
        filling_height(figure, 700) + 18 * bool(figure.legend) if figure.on_paper else 300 if figure.y.shown else 100
    )
    return typeset("figure.typ", {"figure": drawn(figure, FULL_WIDTH, height, True), "captioned": captioned}, PNG_PPI)


def overlay_plate(now: Snapshot, overlay: Overlay) -> dict[str, str]:
    """Return an overlay as a template takes it. Without a picture of each item there is only a caption."""
    questioned, other = (now.state.by_label[label] for label in overlay.pair)
    now = holding(now, [questioned, other])
    first, second = now.ink(questioned), now.ink(other)
    if not (first and second):
        return {"title": " over ".join(overlay.pair), "caption": "One of the two could not be read."}
    placed = Placed(first, now.rotation_deg(questioned), now.state.settings.retinas)
    finding = now.finding(questioned)
    figure = Superimposed(placed, second, bool(finding and second.digest in finding.copies)).figure(overlay)
    return drawn(figure, FULL_WIDTH, filling_height(figure, 250))
