"""The map of why: each stretch of a questioned signature, coloured by its share of the score."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sigverify_gui.base.arrays import Floats
from sigverify_gui.base.cached import cached_property
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import Item
from sigverify_gui.engine.verification.finding import point_scores
from sigverify_gui.figures.comparison.signature import Placed, hidden_strokes
from sigverify_gui.figures.scene import Axis, Figure, Layer, Line, Picture, Role, Text, box, circle
from sigverify_gui.text import wording

GRADE_EDGES = (-3.0, -1.0, 1.0, 3.0)
GRADES: tuple[tuple[Role, float, float, str], ...] = (
    ("reject", 0.0, 6.0, "Far from the references"),
    ("reject", 0.45, 4.2, "Unusual"),
    ("muted", 0.35, 2.6, "Neither"),
    ("accept", 0.5, 2.2, "Usual"),
    ("accept", 0.0, 2.2, "Very typical"),
)
"""Colour, tint, width and name for each range of a point's score. The worse grades are also the broader."""
PLACE_PX, PLACES_APART_PX, PLACES = 12.0, 60.0, 3
DETAIL_PX, DETAIL_PIXELS, DETAIL_LABEL = 46.0, 200, 0.24


@dataclass(frozen=True)
class StrokeMap:
    """A questioned signature's point scores, and where each point was found in the references."""

    label: str
    placed: Placed
    points: Floats  # (x, y) on `placed`
    scores: Floats
    references: tuple[tuple[str, Placed, Floats], ...]  # each with its points in its ink's working pixels
    has_verdict: bool

    def nearest(self, x: float, y: float) -> int:
        return int(np.square(self.points - (x, y)).sum(1).argmin())

    @cached_property
    def _apart(self) -> Floats:
        return np.asarray(np.linalg.norm(self.points[:, None] - self.points, axis=2))

    def places(self, typical: bool) -> list[int]:
        """Return the few separate places whose neighbourhoods score highest, or lowest."""
        near = np.exp(-0.5 * (self._apart / PLACE_PX) ** 2)
        local, chosen = near @ self.scores / near.sum(1), list[int]()
        for point in np.argsort(-local if typical else local, kind="stable").tolist():
            if len(chosen) < PLACES and all(self._apart[point, other] > PLACES_APART_PX for other in chosen):
                chosen.append(point)
        return chosen

    @cached_property
    def _coloured(self) -> list[Layer]:
        samples = self.placed.ink.line.sampled(3.0)
        along = self.placed.at(samples.points)
        scored = np.square(along[:, None] - self.points).sum(2).argmin(1)
        grades = np.digitize(self.scores, GRADE_EDGES)[scored]
        breaks = np.union1d(samples.starts, np.flatnonzero(np.diff(grades)) + 1)
        runs = [(grades[start], along[start : end + (end not in samples.starts)]) for start, end in pairwise(breaks)]
        key = [(grade, np.empty((0, 2))) for grade in range(len(GRADES))]
        lines: list[Layer] = [self.placed.cleaned(0.12)]
        for grade, points in key + sorted(runs, key=lambda run: -run[0]):
            role, tint, width, name = GRADES[grade]
            lines.append(Line(points, role, width, label="" if len(points) else name, tint=tint))
        hidden = [Line(self.placed.at(stroke), "second", 4) for stroke in hidden_strokes(self.placed.ink)]
        return lines + hidden + [Line(np.empty((0, 2)), "second", 4, label="Hidden, not scored")] * bool(hidden)

    def figure(self, title: str, selected: int | None = None, marks: dict[str, int] | None = None) -> Figure:
        """Return the map, with a ring round the selected point and round each lettered place."""
        layers = list(self._coloured)
        for name, point in {**(marks or {}), **({} if selected is None else {"": selected})}.items():
            x, y = self.points[point]
            layers.append(Line(circle(x, y, 16), "ink" if name else "focus", 1 if name else 2))
            layers += [Text(x + 16, y - 16, name, bold=True, halo=True)] * bool(name)
        caption = (
            f"Each point is rebuilt from the same place in the references, and graded by how well. The score, "
            f"{wording.signed(self.scores.mean(), 2)}, is the mean of the points' own, so this is the score itself."
        )
        if not self.has_verdict:
            caption += " It gets no verdict, so neither the colours nor the score are evidence either way."
        if turn_deg := round(abs(self.placed.rotation_deg)):
            caption += f" It is shown turned by {turn_deg}°, as it was aligned with the references."
        return self.placed.figure(title, caption, layers)

    def details(self, point: int, title: str, columns: int, most: int | None = None) -> Figure:
        """Return one place enlarged: in the questioned signature, and then in each reference."""
        cells = [(self.label, self.placed, self.points[point])]
        cells += [(label, placed, placed.at(found[point])) for label, placed, found in self.references[:most]]
        layers: list[Layer] = []
        for number, (label, placed, centre) in enumerate(cells):
            left, top = 1.06 * (number % columns), (1.06 + DETAIL_LABEL) * (number // columns) + DETAIL_LABEL
            role: Role = "muted" if number else "focus"
            layers += [
                _enlarged(placed, centre, left, top),
                Line(box(left, left + 1, top, top + 1), role if not number else "faint", 1 if number else 2),
                Line(circle(left + 0.5, top + 0.5, 0.09), "focus", 1),
                Text(left, top, label, role, align="left", offset=(0, -8), bold=not number),
            ]
        size = 1.06 * min(columns, len(cells)), (1.06 + DETAIL_LABEL) * -(-len(cells) // columns)
        caption = f"This point's own score is {wording.signed(self.scores[point])}. Rings mark the matched points."
        caption += wording.treatment((label, placed.ink) for label, placed, _ in cells)
        return Figure(title, caption, Axis(-0.03, size[0]), Axis(0, size[1]), tuple(layers), on_paper=True)


def _enlarged(placed: Placed, centre: Floats, left: float, top: float) -> Picture:
    """Return the scan round a point as an upright picture that fills a unit square."""
    patch = placed.scan.upright([*(centre - DETAIL_PX), *(centre + DETAIL_PX)], DETAIL_PIXELS / (2 * DETAIL_PX))
    return Picture.spanning(patch.pixels, Picture.CORNERS[:, ::-1] / DETAIL_PIXELS + (left, top))


def stroke_map(now: Snapshot, item: Item) -> StrokeMap | None:
    """Return an item's map; None unless the combined method has scored it, and its ink and strokes are in memory."""
    known, finding, ink = now.known(item), now.finding(item), now.ink(item)
    measurement, model, settings = known.measurement(item), known.model, now.state.settings.retinas
    strokes = measurement.strokes if measurement else None
    if not (finding and finding.is_combined and ink and strokes and model and known.tier):
        return None
    references = tuple(
        (
            reference.label,
            Placed(its_ink, now.rotation_deg(reference), settings),
            strokes.matches[:, model.digests.index(its_ink.digest)],
        )
        for reference, its_ink in now.counted_references(item)
    )
    placed, scores = Placed(ink, now.rotation_deg(item), settings), point_scores(finding, strokes.costs, known.tier)
    return StrokeMap(item.label, placed, placed.at(strokes.points), scores, references, now.decision(item) != "none")
