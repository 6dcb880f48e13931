"""Which part of which file is one signature, and how the examiner has corrected its cleaning."""

import math
from dataclasses import dataclass

from sigverify_gui.base.arrays import Box as Box
from sigverify_gui.base.cached import cached_property
from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.base.lru_cache import LruCache
from sigverify_gui.base.messages import Argument
from sigverify_gui.imaging.detection.locate import PossibleSignature, survey
from sigverify_gui.imaging.files.page import Page, page_count, read_page
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.refusals import refused
from sigverify_gui.imaging.separation.corrections import Step as Step
from sigverify_gui.imaging.straightening.finding import Choice

Surveyed = tuple[Page, list[PossibleSignature] | None]
KEPT_PAGES_BYTES = 64 << 20


def _bytes_held(surveyed: Surveyed) -> int:
    image = surveyed[0].image
    return image.width * image.height * (1 if image.mode == "L" else 4)


_recent_searches = LruCache[tuple[str, int], Surveyed](_bytes_held, KEPT_PAGES_BYTES, 0)


@dataclass(frozen=True)
class Guidance:
    """Where the references show the signature to be in a region. It is computed, and never set by the examiner."""

    box: Box | None = None  # the one among a page's signatures that is like the references
    within: Box | None = None  # marks whose centres lie outside this are other writing


@dataclass(frozen=True)
class SignatureRegion:
    """The file, page, box and cleaning steps that make one signature.

    The source is never altered. Without a `box`, the page is searched for the signature.
    """

    source: Source
    page: int | None = None  # from 1; None in a file of a single page
    box: Box | None = None
    steps: tuple[Step, ...] = ()
    straighten: Choice = "automatic"
    box_was_found: bool = False  # the program drew the box, and nobody chose it

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """The hash is cached, since every result of a batch is looked up by its region many times."""
        return hash((self.source, self.page, self.box, self.steps, self.straighten))

    @property
    def name(self) -> str:
        return page_name(self.source.name, self.page)

    def refuse(self, key: str, **arguments: Argument) -> NotAssessable:
        return refused(key, self.name, **arguments)

    def surveyed(self) -> Surveyed | None:
        """Return the page and the signatures found on it, if they are in the cache of recent searches."""
        return _recent_searches.get((self.source.sha256, self.page or 1))

    def read_page(self) -> Page:
        """Return the page from the cache of recent searches, or else decode it."""
        surveyed = self.surveyed()
        return surveyed[0] if surveyed else read_page(self.source, self.page or 1)

    def search(self, page: Page | None = None) -> Surveyed:
        """Return the page and the signatures on it, and cache both. Pass `page` if it is already decoded."""
        if surveyed := self.surveyed():
            return surveyed
        page = page or self.read_page()
        surveyed = page, survey(page)
        self.remember(surveyed)
        return surveyed

    def remember(self, surveyed: Surveyed) -> None:
        _recent_searches.put((self.source.sha256, self.page or 1), surveyed)


def page_name(file: str, page: int | None) -> str:
    """Return a page's name. Refusals and findings store it, so its form is not the catalogue's to change."""
    return file if page is None else f"{file}, page {page}"


def pages(source: Source) -> list[SignatureRegion]:
    """Return one region for each page. A file that cannot be opened gets one, whose reading gives the cause."""
    try:
        count = page_count(source)
    except NotAssessable:
        count = 1
    return [SignatureRegion(source, number if count > 1 else None) for number in range(1, count + 1)]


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
