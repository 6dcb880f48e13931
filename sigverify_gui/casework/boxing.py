"""One box for every page of a batch, as on cheques."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.base.work import Progress, in_parallel, silent
from sigverify_gui.casework.actions import Action, box_in_words
from sigverify_gui.casework.attachments import with_cuttings
from sigverify_gui.casework.state import CaseState, Item
from sigverify_gui.imaging.cutting import Box, Cutting
from sigverify_gui.imaging.files.page import read_page

GLIMPSE_PX = 16


@dataclass(frozen=True)
class BoxEveryPage(Action):
    items: tuple[Item, ...]  # with their new boxes
    drawn: Box
    drawn_on: str
    name = "put one box on every page"

    def apply(self, state: CaseState) -> CaseState:
        return with_cuttings(state, self.recut)

    @property
    def recut(self) -> Iterable[tuple[str, Cutting]]:
        return [(item.label, item.cutting) for item in self.items]

    def describe(self) -> str:
        drawn = f"{self.drawn_on} ({box_in_words(self.drawn)})"
        return f"Put the box of {drawn} in the same place on {len(self.items):,} questioned pages."


def with_box(
    cuttings: Sequence[Cutting], box: Box, size: tuple[int, int], progress: Progress = silent
) -> list[Cutting]:
    """Put a box that was drawn on a page of some size in the same place on others, whatever their resolution."""

    def boxed(cutting: Cutting) -> Cutting:
        try:
            width, height = read_page(cutting.source, cutting.page or 1, GLIMPSE_PX).full_size
        except NotAssessable:
            return cutting
        scales = (width / size[0], height / size[1]) * 2
        left, top, right, bottom = (round(at * scale) for at, scale in zip(box, scales, strict=True))
        return replace(cutting, box=(left, top, right, bottom)) if right > left and bottom > top else cutting

    return list(in_parallel(boxed, cuttings, "Placing the box", progress))


def box_every_page(
    items: Sequence[Item], box: Box, size: tuple[int, int], drawn_on: str, progress: Progress = silent
) -> BoxEveryPage:
    """Return the action. A page on which several signatures have been boxed stays as it is."""
    boxes = Counter((one.source, one.page) for one in {item.cutting for item in items})
    alone = [item for item in items if boxes[item.source, item.cutting.page] == 1]
    changed = zip(alone, with_box([item.cutting for item in alone], box, size, progress), strict=True)
    return BoxEveryPage(
        tuple(replace(item, cutting=cutting) for item, cutting in changed if cutting.box), box, drawn_on
    )
