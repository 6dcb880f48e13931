"""Which part of which file is one signature, and how the examiner has corrected its cleaning."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sigverify_gui.base.arrays import Box as Box
from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.base.shelf import Shelf
from sigverify_gui.base.work import Progress, in_parallel, silent
from sigverify_gui.imaging.detection.locate import PossibleSignature, survey
from sigverify_gui.imaging.files.page import Page, page_count, read_page
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.separation.corrections import Step as Step
from sigverify_gui.imaging.straightening.finding import Choice

Surveyed = tuple[Page, list[PossibleSignature] | None]
KEPT_PAGES_BYTES = 64 << 20


def _bytes_held(surveyed: Surveyed) -> int:
    image = surveyed[0].image
    return image.width * image.height * (1 if image.mode == "L" else 4)


_surveyed = Shelf[tuple[str, int], Surveyed](_bytes_held, KEPT_PAGES_BYTES, 0)


@dataclass(frozen=True)
class Guidance:
    """What a writer's references have shown of where the signature is in a cutting. It is worked out, never set."""

    box: Box | None = None  # the one among a page's signatures that is like them
    within: Box | None = None  # marks whose centres lie outside this are other writing


@dataclass(frozen=True)
class Cutting:
    """The source is never altered. Without a `box`, the signature is looked for."""

    source: Source
    page: int | None = None  # from 1; None in a file of a single page
    box: Box | None = None
    steps: tuple[Step, ...] = ()
    straighten: Choice = "automatic"

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """Every result of a batch is looked up by its cutting, many times over."""
        return hash((self.source, self.page, self.box, self.steps, self.straighten))

    @property
    def name(self) -> str:
        return self.source.name if self.page is None else f"{self.source.name}, page {self.page}"

    def refuse(self, cause: str) -> NotAssessable:
        return NotAssessable(f"{self.name}: {cause}.")

    def surveyed(self) -> Surveyed | None:
        """Return the page and what is on it, if they have lately been remembered."""
        return _surveyed.get((self.source.sha256, self.page or 1))

    def remember(self, surveyed: Surveyed) -> None:
        _surveyed.put((self.source.sha256, self.page or 1), surveyed)


def pages(source: Source) -> list[Cutting]:
    """Return one cutting for each page. A file that cannot be opened gets one, which says why when it is read."""
    try:
        count = page_count(source)
    except NotAssessable:
        count = 1
    return [Cutting(source, number if count > 1 else None) for number in range(1, count + 1)]


def known_signatures(sources: Sequence[Source], progress: Progress = silent) -> list[Cutting]:
    """Return a cutting for each page and, on a sheet of specimens, for each specimen.

    Several signatures on a page of text stay one cutting that asks for a choice, since witnesses sign too.
    """

    def on_page(cutting: Cutting) -> list[Cutting]:
        try:
            page = read_page(cutting.source, cutting.page or 1)
        except NotAssessable:
            return [cutting]
        found = survey(page)
        cutting.remember((page, found))
        if found and all(candidate.score == 1 for candidate in found):
            return [Cutting(cutting.source, cutting.page, candidate.box) for candidate in found]
        return [] if found == [] else [cutting]

    every = [pages(source) for source in sources]
    cut = iter(in_parallel(on_page, [page for file in every for page in file], "Looking for signatures", progress))
    return [one for file in every for one in [one for _ in file for one in next(cut)] or file[:1]]


def as_json(box: Box | None) -> dict[str, int] | None:
    return {"x": box[0], "y": box[1], "width": box[2] - box[0], "height": box[3] - box[1]} if box else None


def with_margin(box: Box, size: tuple[int, int], share: float) -> Box:
    """Widen a box by a share of its longer side, within a page of some size."""
    margin = math.ceil(share * max(box[2] - box[0], box[3] - box[1]))
    return (
        max(box[0] - margin, 0),
        max(box[1] - margin, 0),
        min(box[2] + margin, size[0]),
        min(box[3] + margin, size[1]),
    )


def stored_box(page: Page, box: Box) -> Box:
    """Return a box in the pixels that the file stores, which may not be square."""
    across, down = (stored / shown for stored, shown in zip(page.stored_size, page.image.size, strict=True))
    return round(box[0] * across), round(box[1] * down), round(box[2] * across), round(box[3] * down)
