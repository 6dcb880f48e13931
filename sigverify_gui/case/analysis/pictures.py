"""Bringing back into memory what a view or a report needs of an item, and a large case has let go."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from sigverify_gui.base.parallel import Progress, silent
from sigverify_gui.case.analysis.reading import PageReader, for_each_item
from sigverify_gui.case.analysis.results import ItemRead, Measured, Result
from sigverify_gui.case.ink_summary import reading_of
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import Item
from sigverify_gui.imaging.ink import Ink


def lacks_strokes(now: Snapshot, item: Item) -> bool:
    """Say whether an item's map of the strokes could be drawn, but needs it to be measured first."""
    finding, known = now.own_finding(item), now.known(item)
    if not (finding and finding.is_combined and known.model):
        return False
    measurement = known.measurement(item)
    return measurement is None or measurement.strokes is None


def fetch(now: Snapshot, items: Iterable[Item], progress: Progress = silent, strokes: bool = False) -> Iterator[Result]:
    """Yield each item's ink and, with `strokes`, its measurement point by point where that is not in memory."""

    def read(now: Snapshot, item: Item, reader: PageReader) -> Iterator[Result]:
        known, earlier = now.known(item), now.reading(item)
        ink = reader.ink(item, earlier.guidance if earlier else None)
        if isinstance(ink, Ink):
            yield ItemRead(item.region, earlier or reading_of(ink), ink, known.key if ink.guidance else None)
            if strokes and known.model and known.results.enrolled and lacks_strokes(now, item):
                yield Measured(known.key, item.region, known.results.enrolled.measure(ink))
        elif not earlier:
            yield ItemRead(item.region, ink)

    return for_each_item(now, [item for item in items if not now.problem(item)], read, "Reading", progress)


def holding(now: Snapshot, items: Iterable[Item], progress: Progress = silent, strokes: bool = False) -> Snapshot:
    """Return the snapshot with what `fetch` gives, kept in memory for as long as it is."""
    results = list(fetch(now, items, progress, strokes))
    inks = {result.region: result.ink for result in results if isinstance(result, ItemRead) and result.ink}
    measured = [result for result in results if isinstance(result, Measured)]
    return replace(now.including(measured) if measured else now, held={**now.held, **inks})
