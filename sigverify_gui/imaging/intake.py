"""From files to the signatures on them, each page being decoded and searched once."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.base.messages import Message
from sigverify_gui.base.parallel import Progress, in_parallel, silent
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import Ink, ink_or_reason
from sigverify_gui.imaging.region import SignatureRegion, pages

MOST_READ_AHEAD = 250  # pages; the inks of a longer run would fill the memory

Taken = tuple[SignatureRegion, Ink | Message | None]
"""A signature, and its ink or why it has none; None where it has not been read."""


def known_signatures(sources: Sequence[Source], progress: Progress = silent) -> list[Taken]:
    """Return a region for each signed page and, on a sheet of specimens, for each specimen.

    Several signatures on a page of text stay one region that asks for a choice, since witnesses sign too.
    """

    def on_page(region: SignatureRegion, read: bool) -> list[Taken]:
        page, found = region.search()
        if found == []:
            return []
        is_sheet = found is not None and all(candidate.score == 1 for candidate in found)
        regions = [replace(region, box=candidate.box) for candidate in found] if found and is_sheet else [region]
        inks = in_parallel(lambda boxed: ink_or_reason(boxed, page) if read else None, regions)
        return list(zip(regions, inks, strict=True))

    return _taken(sources, on_page, progress)


def _taken(
    sources: Sequence[Source], on_page: Callable[[SignatureRegion, bool], list[Taken]], progress: Progress
) -> list[Taken]:
    """A file in which nothing is found keeps its first page, so that it is reported and not passed over."""
    files = [pages(source) for source in sources]
    every_page = [page for file in files for page in file]

    def safely(region: SignatureRegion) -> list[Taken]:
        try:
            return on_page(region, len(every_page) <= MOST_READ_AHEAD)
        except NotAssessable:
            return [(region, None)]

    found = in_parallel(safely, every_page, "Looking for signatures", progress)
    taken: list[Taken] = []
    for file in files:
        taken += [signature for _ in file for signature in next(found)] or [(file[0], None)]
    return taken
