"""The quality of a questioned signature's line, beside the references' own range."""

import numpy as np

from sigverify_gui.base.arrays import Floats
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import Item
from sigverify_gui.figures.scene import Area, Axis, Figure, Layer, Line, Markers, Text, box, xy
from sigverify_gui.imaging.appearance import Look, appearance

REACH = 1.2  # in logs, either side of the references' mean
_TICKS = tuple((float(np.log(times)), name) for times, name in ((0.5, "half"), (1, "their mean"), (2, "twice")))
CAPTION = (
    "A slowly drawn line lies to the right on all four. So can an old or ill hand's, or another pen's, and a poor copy "
    "adds tremor and breaks. These four are never counted towards an imitation."
)


def qualities(looks: Floats) -> dict[str, Floats]:
    """Return the log of each quality, from one appearance or several."""
    return {
        "Tremor": looks[..., Look.TREMOR],
        "Even pressure": -np.log(looks[..., Look.PRESSURE] + 0.05),
        "Blunt ends": np.log(looks[..., Look.BLUNTNESS] + 0.05),
        "Pen lifts and breaks": looks[..., Look.ENDS],
    }


def line_quality_figure(now: Snapshot, item: Item) -> Figure | None:
    """Return None until the item's ink is in memory and the writer is enrolled."""
    ink, model = now.ink(item), now.known(item).model
    if not (ink and model):
        return None
    measurement = now.known(item).measurement(item)
    own, known = qualities(measurement.raw.looks if measurement else appearance(ink)), qualities(model.looks)
    layers: list[Layer] = [Line(xy(0, [-0.5, len(own) - 0.5]), "muted", 1, dashed=True)]
    for place, name in enumerate(reversed(own)):
        theirs, ours = ((values[name] - known[name].mean()).clip(-REACH, REACH) for values in (known, own))
        layers += [
            Area(box(theirs.min(), theirs.max(), place - 0.3, place + 0.3), "accept", 0.15),
            Markers(xy(theirs, place), "accept", "circle", 5, "" if place else "References"),
            Markers(xy(ours, place), "ink", "diamond", 11, "" if place else item.label),
            Text(-REACH - 0.75, place, name, align="left"),
        ]
    x = Axis(-REACH - 0.8, REACH + 0.1, "Against the references", _TICKS)
    return Figure("Line quality", CAPTION, x, Axis(-0.6, len(own) - 0.4), tuple(layers))
