"""The long work on a case: reading, enrolling, measuring, and the copy check. It fills in a snapshot."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from sigverify_gui.base.errors import NotAssessable, SigverifyError
from sigverify_gui.base.work import Progress, in_parallel, silent
from sigverify_gui.casework.snapshot import Snapshot
from sigverify_gui.casework.state import Item
from sigverify_gui.casework.worked import Matches, Reading, Roll
from sigverify_gui.engine.writer import WriterModel, enrol, measure
from sigverify_gui.imaging.cutting import Cutting
from sigverify_gui.imaging.files.page import Page, read_page
from sigverify_gui.imaging.ink import Ink, read_ink
from sigverify_gui.strokes.copies import copies_among

MOST_SHELVED = 250


def has_work(now: Snapshot) -> bool:
    """A case that was opened from its file is complete, but its views still need the model."""
    return bool(now.state.items) and not now.foreign and (now.enrolment.model is None or not now.complete)


def compute(now: Snapshot, progress: Progress = silent) -> Iterator[Item | None]:
    """Work out what is missing. Yield each item as it is done, and None after a step that concerns them all."""
    if now.foreign:
        return
    if now.enrolment.model is None:
        yield from _each(now, now.state.references, "Reading the references", progress, _keep_reference)
        model = _enrol(now, progress)
        now.enrolment.roll, now.enrolment.model = Roll.of(model), model
        yield None
    unfinished = [
        item
        for item in now.state.questioned
        if not now.own_finding(item, however_many=True) or _lacks_imprint(now, item)
    ]
    yield None
    yield from _each(now, unfinished, "Comparing", progress, _measure)
    if not now.copies_checked:
        now.pictures.matches = _matches(now, progress)
        yield None


def holding(now: Snapshot, items: Iterable[Item], progress: Progress = silent) -> Snapshot:
    """Return the snapshot with some items' inks read, and kept in memory for as long as it is."""
    held = dict(now.held)
    for _ in _each(now, list(items), "Reading", progress, lambda _, item, ink: held.update({item.cutting: ink})):
        pass
    return replace(now, held=held)


def _lacks_imprint(now: Snapshot, item: Item) -> bool:
    return not now.copies_checked and bool((reading := now.reading(item)) and reading.imprint is None)


def _keep_reference(now: Snapshot, item: Item, ink: Ink) -> None:
    now.enrolment.inks[item.cutting] = ink
    if (reading := now.reading(item)) and reading.digest != ink.digest:  # recorded where the file decoded otherwise
        now.pictures.readings[item.cutting] = Reading.of(ink)


def _measure(now: Snapshot, item: Item, ink: Ink) -> None:
    if now.model and not now.measurement(item):
        reading, combined = now.reading(item), now.state.terms.method == "combined"
        measured = measure(ink, now.model, reading.imprint if reading else None, with_strokes=combined)
        now.enrolment.measurements[item.cutting] = replace(measured, strokes=None)
    now.own_finding(item, however_many=True)


def _each(
    now: Snapshot, items: Sequence[Item], stage: str, progress: Progress, use: Callable[[Snapshot, Item, Ink], None]
) -> Iterator[Item]:
    """Read each item's ink and use it. Items on one page are done together, so that it is decoded once."""
    readings, by_page = now.pictures.readings, defaultdict[object, list[Item]](list)
    for item in items:
        if not now.problem(item):
            by_page[item.source, item.cutting.page].append(item)

    def work(together: list[Item]) -> list[Item]:
        page: Page | None = None
        for item in together:
            cutting = item.cutting
            try:
                ink = now.ink(Item(item.label, cutting))
                if ink is None:
                    with suppress(NotAssessable):  # the item then meets the same error under its own name
                        page = page or (read_page(item.source, cutting.page or 1) if len(together) > 1 else None)
                    ink = read_ink(cutting, page)
                    if len(items) <= MOST_SHELVED:  # a long batch would only churn the shelf, and the heap with it
                        now.pictures.inks.put(cutting, ink)
                if (known := now.reading(item)) is None:
                    readings[cutting] = Reading.of(ink)
                elif known.imprint is None:
                    readings[cutting] = replace(known, imprint=Reading.of(ink).imprint)
                use(now, item, ink)
            except Exception as error:
                _record(now, item, error)
        return together

    for done in in_parallel(work, list(by_page.values()), stage, progress):
        yield from done


def _record(now: Snapshot, item: Item, error: Exception) -> None:
    """Whatever goes wrong with one file is that file's result, and the rest go on. A lost case file stops them all."""
    if isinstance(error, SigverifyError) and not isinstance(error, NotAssessable):
        raise error
    fault = item.cutting.refuse(f"Sigverify failed on this image ({type(error).__name__}: {error})")
    if not now.own_finding(item):
        now.pictures.readings[item.cutting] = str(error if isinstance(error, NotAssessable) else fault)


def _enrol(now: Snapshot, progress: Progress) -> WriterModel | str:
    references = now.state.references
    if not references:
        return "There are no references yet."
    if not now.enrolment.inks:
        return f"No reference can be used. {now.problem(references[0])}"
    try:
        return enrol(list(now.enrolment.inks.values()), now.state.settings, progress)
    except SigverifyError as error:
        return str(error)


def _matches(now: Snapshot, progress: Progress) -> Matches:
    """Group the questioned signatures by act of writing. A copy of a copy belongs with the first."""
    readings = ((item.cutting, now.reading(item)) for item in now.state.questioned)
    imprints = {cutting: reading.imprint for cutting, reading in readings if reading and reading.imprint}
    cuttings, pairs = list(imprints), copies_among(list(imprints.values()), progress)
    groups: dict[int, list[Cutting]] = defaultdict(list)
    if pairs:
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        graph = coo_array((np.ones(len(pairs)), tuple(np.transpose(pairs))), shape=(len(cuttings),) * 2)
        for cutting, group in zip(cuttings, connected_components(graph, directed=False)[1].tolist(), strict=True):
            groups[group].append(cutting)
    among = now.state.questioned_cuttings
    elsewhere = {cutting: group for cutting, group in now.pictures.matches.groups.items() if cutting not in among}
    return Matches(among, elsewhere | Matches.of(among, groups.values()).groups)
