"""One box for every page of a batch, as on cheques."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.base.work import Progress, in_parallel, silent
from sigverify_gui.casework.actions import Action, with_items
from sigverify_gui.casework.state import CaseState, Item
from sigverify_gui.imaging.cutting import Box
from sigverify_gui.imaging.page import read_page

GLIMPSE_PX = 16


@dataclass(frozen=True)
class BoxEveryPage(Action):
    items: tuple[Item, ...]  # with their new boxes
    drawn: Box
    drawn_on: str
    name = "put one box on every page"

    def apply(self, state: CaseState) -> CaseState:
        present = (one for one in self.items if one.label in state.by_label)
        return with_items(
            state, {one.label: replace(state.by_label[one.label], cutting=one.cutting) for one in present}
        )

    def describe(self) -> str:
        return f"Put the box {self.drawn} of {self.drawn_on} in the same place on {len(self.items):,} questioned pages."


def box_every_page(
    items: Sequence[Item], box: Box, size: tuple[int, int], drawn_on: str, progress: Progress = silent
) -> BoxEveryPage:
    """Return the action for a box that was drawn on a page of some size. It keeps its place at any resolution.

    A page that cannot be read stays as it is, and so does one on which several signatures have been boxed.
    """
    on_page: dict[object, list[Item]] = {}
    for item in items:
        on_page.setdefault((item.source, item.cutting.page), []).append(item)

    def boxed(together: list[Item]) -> list[Item]:
        cutting = together[0].cutting
        try:
            width, height = read_page(cutting.source, cutting.page or 1, GLIMPSE_PX).full_size
        except NotAssessable:
            return []
        left, top, right, bottom = (
            round(at * scale) for at, scale in zip(box, (width / size[0], height / size[1]) * 2, strict=True)
        )
        if len({item.cutting.box for item in together}) > 1 or right <= left or bottom <= top:
            return []
        return [replace(item, cutting=replace(item.cutting, box=(left, top, right, bottom))) for item in together]

    changed = in_parallel(boxed, list(on_page.values()), "Placing the box", progress)
    return BoxEveryPage(tuple(item for together in changed for item in together), box, drawn_on)
