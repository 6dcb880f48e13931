"""Going through items page by page, so that each page is decoded once and one bad file stops no other."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from sigverify_gui.base.cached import cached_property
from sigverify_gui.base.errors import Cancelled, NotAssessable, SigverifyError
from sigverify_gui.base.messages import Message
from sigverify_gui.base.parallel import Progress, in_parallel
from sigverify_gui.case.analysis.results import ItemRead, Result
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import Item
from sigverify_gui.imaging.files.page import Page
from sigverify_gui.imaging.ink import Ink, ink_or_reason
from sigverify_gui.imaging.region import Guidance, SignatureRegion


class PageReader:
    """Gives the inks on one page. It decodes the page only for an ink that is not in memory."""

    def __init__(self, now: Snapshot, region: SignatureRegion) -> None:
        self._now, self._region = now, region

    @cached_property
    def page(self) -> Page | None:
        with suppress(NotAssessable):  # each item then meets the same error under its own name
            return self._region.read_page()
        return None

    @property
    def page_if_decoded(self) -> Page | None:
        return vars(self).get("page")

    def ink(self, item: Item, guidance: Guidance | None = None) -> Ink | Message:
        now = self._now
        in_memory = (
            now.ink(Item(item.label, item.region, person=item.person)),
            now.results.inks.get((item.region, guidance)),
        )
        for ink in in_memory:
            if ink and ink.guidance == guidance:
                return ink
        return ink_or_reason(item.region, self.page, guidance)


Work = Callable[[Snapshot, Item, PageReader], Iterator[Result]]


def for_each_item(now: Snapshot, items: Sequence[Item], work: Work, stage: str, progress: Progress) -> Iterator[Result]:
    """Yield what some work gives for each item. A fault is that item's result, but a lost case file stops them all."""
    for results in in_parallel(partial(on_page, now, work), by_page(items), stage, progress):
        yield from results


def by_page(items: Sequence[Item]) -> list[list[Item]]:
    pages = defaultdict[object, list[Item]](list)
    for item in items:
        pages[item.source, item.region.page].append(item)
    return list(pages.values())


def on_page(now: Snapshot, work: Work, together: list[Item]) -> list[Result]:
    """Return what some work gives for the items of one page."""
    reader, results = PageReader(now, together[0].region), list[Result]()
    for item in together:
        try:
            results += list(work(now, item, reader))
        except NotAssessable as error:
            results += _refusals(now, item, error.reason.about(error.reason.subject or item.region.name))
        except (SigverifyError, Cancelled):
            raise
        except Exception as error:
            fault = item.region.refuse("fault", kind=type(error).__name__, detail=str(error))
            results += _refusals(now, item, fault.reason)
    return results


def _refusals(now: Snapshot, item: Item, reason: Message) -> list[Result]:
    """Refuse an item alone and beside its references, which overrides any earlier reading. A finding stands."""
    if now.own_finding(item):
        return []
    return [ItemRead(item.region, reason), ItemRead(item.region, reason, references=now.known(item).key)]
