"""Several signatures at once: the wall of references, and the numbered comparison chart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sigverify_gui.case.markup import Observation
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import CaseState, Item
from sigverify_gui.figures.comparison.marks import as_measured, marks_on, reading
from sigverify_gui.figures.comparison.signature import MARGIN, Placed
from sigverify_gui.figures.scene import Axis, Figure, Layer, Line, Role, Text, box, moved
from sigverify_gui.text import wording

GAP, MOST_PIXELS_PER_UNIT, PIXEL_BUDGET = 14.0, 3.0, 24e6


@dataclass(frozen=True, eq=False)
class Wall:
    """Signatures in cells of one size, each aligned with the references and scaled to the same length."""

    items: tuple[Item, ...]
    cells: tuple[tuple[Layer, ...], ...]  # each round the origin
    width: float
    height: float
    straightened: str = ""  # what a caption must add

    @classmethod
    def of(cls, shown: Sequence[tuple[Item, Placed]], observations: Sequence[Observation] = ()) -> "Wall":
        reach = [placed.drawing.size[::-1] / 2 for _, placed in shown]
        marks = [marks_on(placed, item.label, observations) for item, placed in shown]
        reach += [np.abs(one.points).max(0) for layers in marks for one in layers if hasattr(one, "points")]
        right, down = (np.max(reach, axis=0) + MARGIN).tolist()
        detail = min(MOST_PIXELS_PER_UNIT, (PIXEL_BUDGET / (4 * right * down * len(shown))) ** 0.5)
        cells = tuple(
            (placed.scan.upright((-right, -down, right, down), detail), *placed.scale_bar(), *own)
            for (_, placed), own in zip(shown, marks, strict=True)
        )
        straightened = wording.treatment((item.label, placed.ink) for item, placed in shown)
        return cls(tuple(item for item, _ in shown), cells, 2 * right, 2 * down, straightened)

    def _corner(self, index: int, columns: int) -> tuple[float, float]:
        return index % columns * (self.width + GAP), index // columns * (self.height + GAP)

    def item_at(self, x: float, y: float, columns: int) -> Item | None:
        column, row = int(x // (self.width + GAP)), int(y // (self.height + GAP))
        return (
            self.items[index]
            if 0 <= column < columns and 0 <= (index := row * columns + column) < len(self.items)
            else None
        )

    def figure(self, title: str, caption: str, columns: int, chosen: Item | None = None, dated: bool = False) -> Figure:
        layers: list[Layer] = []
        for index, (item, cell) in enumerate(zip(self.items, self.cells, strict=True)):
            left, top = self._corner(index, columns)
            role: Role = "accept" if item == chosen else "muted" if item.is_reference else "ink"
            frame = Line(
                box(left, left + self.width, top, top + self.height),
                role,
                0.6 if role == "muted" else 2,
                item.set_aside,
            )
            name = Text(left, top, _cell_name(item, dated), role, 12, "left", (5, 11), bold=True, halo=True)
            layers += [*(moved(layer, left + self.width / 2, top + self.height / 2) for layer in cell), frame, name]
        right = self._corner(min(columns, len(self.cells)) - 1, columns)[0] + self.width
        bottom = self._corner(len(self.cells) - 1, columns)[1] + self.height
        caption += self.straightened
        if any(item.set_aside for item in self.items):
            caption += " Those in a dashed frame are set aside."
        return Figure(title, caption, Axis(-4, right + 4), Axis(-4, bottom + 4), tuple(layers), on_paper=True)


def _cell_name(item: Item, dated: bool) -> str:
    return f"{item.label} · {item.notes.signed or 'no date'}" if dated else item.label


def charted_items(state: CaseState) -> list[Item]:
    """Return the items that bear a mark, the questioned ones first."""
    labels = dict.fromkeys(mark.label for observation in state.observations for mark in observation.marks)
    return sorted((state.by_label[label] for label in labels), key=lambda one: (one.is_reference, int(one.label[1:])))


def chart(now: Snapshot) -> Wall | None:
    """Return the comparison chart, of those marked items whose inks are in memory."""
    settings = now.state.settings.retinas
    inks = ((item, now.ink(item)) for item in charted_items(now.state))
    shown = [(item, Placed(ink, now.rotation_deg(item), settings)) for item, ink in inks if ink]
    return Wall.of(shown, now.state.observations) if shown else None


def chart_figure(wall: Wall, columns: int) -> Figure:
    caption = "The numbered marks are the examiner's. Each signature is turned and scaled to match; see its scale bar."
    return wall.figure("Comparison chart", caption, columns)


def where_marked(now: Snapshot, observation: Observation) -> str:
    """Return the items that one point is marked on, with any measurements."""

    def said(label: str) -> str:
        ink = now.ink(now.state.by_label[label])
        values = (reading(as_measured(mark, ink), ink.dpi) for mark in observation.marks if ink and mark.label == label)
        return " ".join([label, *filter(None, values)])

    marked = ", ".join(map(said, dict.fromkeys(mark.label for mark in observation.marks))) or "Nothing now"
    lost = f". Its mark on {', '.join(observation.lost)} went when that item was removed or its box moved"
    return marked + lost * bool(observation.lost)
