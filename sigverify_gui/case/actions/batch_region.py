"""One box for every page of a batch, as on cheques."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.base.parallel import Progress, in_parallel, silent
from sigverify_gui.case.actions.base import Action
from sigverify_gui.case.actions.cascade import with_regions
from sigverify_gui.case.audit import events
from sigverify_gui.case.state import CaseState, Item
from sigverify_gui.imaging.files.page import read_page
from sigverify_gui.imaging.region import Box, SignatureRegion

GLIMPSE_PX = 16


@dataclass(frozen=True)
class BoxEveryPage(Action):
    items: tuple[Item, ...]  # with their new boxes
    drawn: Box
    drawn_on: str
    name = "put one box on every page"

    def apply(self, state: CaseState) -> CaseState:
        return with_regions(state, self.new_regions)

    @property
    def new_regions(self) -> Iterable[tuple[str, SignatureRegion]]:
        return [(item.label, item.region) for item in self.items]

    def event(self) -> events.Event:
        return events.BoxPutOnPages(len(self.items), self.drawn, self.drawn_on)


def with_box(
    regions: Sequence[SignatureRegion], box: Box, size: tuple[int, int], progress: Progress = silent
) -> list[SignatureRegion]:
    """Put a box that was drawn on a page of some size in the same place on others, whatever their resolution."""

    def boxed(region: SignatureRegion) -> SignatureRegion:
        try:
            width, height = read_page(region.source, region.page or 1, GLIMPSE_PX).full_size
        except NotAssessable:
            return region
        scales = (width / size[0], height / size[1]) * 2
        left, top, right, bottom = (round(at * scale) for at, scale in zip(box, scales, strict=True))
        is_empty = right <= left or bottom <= top
        return region if is_empty else replace(region, box=(left, top, right, bottom), box_was_found=False)

    return list(in_parallel(boxed, regions, "Placing the box", progress))


def box_every_page(
    items: Sequence[Item], box: Box, size: tuple[int, int], drawn_on: str, progress: Progress = silent
) -> BoxEveryPage:
    """Return the action. A page on which several signatures have been boxed stays as it is."""
    boxes = Counter((one.source, one.page) for one in {item.region for item in items})
    alone = [item for item in items if boxes[item.source, item.region.page] == 1]
    changed = zip(alone, with_box([item.region for item in alone], box, size, progress), strict=True)
    return BoxEveryPage(tuple(replace(item, region=region) for item, region in changed if region.box), box, drawn_on)
