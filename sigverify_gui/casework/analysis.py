"""The long work on a case: reading, enrolling, measuring, and the copy check. It fills in a snapshot."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from sigverify_gui.base.errors import NotAssessable, SigverifyError
from sigverify_gui.base.work import Progress, in_parallel, silent
from sigverify_gui.casework.snapshot import Snapshot
from sigverify_gui.casework.state import Item
from sigverify_gui.casework.worked import Matches, Reading, Roll
from sigverify_gui.engine.guide import Guide, guided, guided_by_one_another
from sigverify_gui.engine.writer import WriterModel, enrol, measure
from sigverify_gui.imaging.cutting import Cutting, Guidance
from sigverify_gui.imaging.files.page import Page, read_page
from sigverify_gui.imaging.ink import Ink, ink_or_reason, needs_choice
from sigverify_gui.strokes.copies import copies_among

MOST_SHELVED = 250
Read = Callable[[Guidance | None], Ink | str]
"""Gives one item's ink, or why it has none."""


def has_work(now: Snapshot) -> bool:
    """A case that was opened from its file is complete, but its views still need the model."""
    return bool(now.state.items) and not now.foreign and (now.enrolment.model is None or not now.complete)


def compute(now: Snapshot, progress: Progress = silent) -> Iterator[Item | None]:
    """Work out what is missing. Yield each item as it is done, and None after a step that concerns them all."""
    if now.foreign:
        return
    if now.enrolment.model is None:
        yield from _read_references(now, progress)
        model = _enrol(now, progress)
        now.enrolment.guide = Guide.of(list(now.enrolment.inks.values()))
        now.enrolment.roll, now.enrolment.model = Roll.of(model), model
        yield None
    unfinished = [
        item
        for item in now.state.questioned
        if not now.own_finding(item, however_many=True) or _lacks_imprint(now, item)
    ]
    yield None
    yield from _each(now, unfinished, "Comparing", progress, partial(_measure, now))
    if not now.copies_checked:
        now.pictures.matches = _matches(now, progress)
        yield None


def holding(now: Snapshot, items: Iterable[Item], progress: Progress = silent) -> Snapshot:
    """Return the snapshot with some items' inks read, and kept in memory for as long as it is."""
    held = dict(now.held)

    def hold(item: Item, read: Read) -> None:
        ink = read(reading.guidance if (reading := now.reading(item)) else None)
        if isinstance(ink, Ink):
            held[item.cutting] = ink
        if not _waits_for_references(ink):
            _record(now, item, ink)

    for _ in _each(now, list(items), "Reading", progress, hold):
        pass
    return replace(now, held=held)


def _waits_for_references(ink: Ink | str) -> bool:
    return isinstance(ink, str) and needs_choice(ink)


def _lacks_imprint(now: Snapshot, item: Item) -> bool:
    return not now.copies_checked and bool((reading := now.reading(item)) and reading.imprint is None)


def _read_references(now: Snapshot, progress: Progress) -> Iterator[Item]:
    """Read each reference alone, and then as the others show that it should be."""
    alone: dict[Cutting, Ink | str] = {}

    def read_alone(item: Item, read: Read) -> None:
        alone[item.cutting] = ink = read(None)
        if not _waits_for_references(ink):
            _record(now, item, ink)

    yield from _each(now, now.state.references, "Reading the references", progress, read_alone)
    together = guided_by_one_another(alone)
    for item in now.state.references:
        ink = together.get(item.cutting)
        if isinstance(ink, Ink):
            now.enrolment.inks[item.cutting] = ink
            if (reading := now.reading(item)) is None or reading.digest != ink.digest:
                now.enrolment.readings.pop(item.cutting, None)
                now.record(item.cutting, Reading.of(ink))
        elif ink:
            _record(now, item, ink)


def _measure(now: Snapshot, item: Item, read: Read) -> None:
    reading = now.reading(item)
    if reading and reading.guidance:
        ink = read(reading.guidance)
    else:
        ink = guided(item.cutting, read(None), now.enrolment.guide)
        if isinstance(ink, Ink) and ink.guidance:
            now.record(item.cutting, Reading.of(ink))
    _record(now, item, ink)
    if isinstance(ink, Ink) and now.model and not now.measurement(item):
        reading, combined = now.reading(item), now.state.terms.method == "combined"
        measured = measure(ink, now.model, reading.imprint if reading else None, with_strokes=combined)
        now.enrolment.measurements[item.cutting] = replace(measured, strokes=None)
    now.own_finding(item, however_many=True)


def _each(
    now: Snapshot, items: Sequence[Item], stage: str, progress: Progress, use: Callable[[Item, Read], None]
) -> Iterator[Item]:
    """Use each item's ink. Items on one page are done together, so that it is decoded once.

    Whatever goes wrong with one file is that file's result, and the rest go on. A lost case file stops them all.
    """
    by_page = defaultdict[object, list[Item]](list)
    for item in items:
        if not now.problem(item):
            by_page[item.source, item.cutting.page].append(item)

    def work(together: list[Item]) -> list[Item]:
        page: Page | None = None

        def read(item: Item, guidance: Guidance | None) -> Ink | str:
            nonlocal page
            cutting = item.cutting
            if (ink := now.ink(Item(item.label, cutting))) and ink.guidance == guidance:
                return ink
            with suppress(NotAssessable):  # the item then meets the same error under its own name
                page = page or (read_page(item.source, cutting.page or 1) if len(together) > 1 else None)
            fresh = ink_or_reason(cutting, page, guidance)
            if isinstance(fresh, Ink) and len(items) <= MOST_SHELVED:  # a long batch would only churn the heap
                now.pictures.inks.put((cutting, guidance), fresh)
            return fresh

        for item in together:
            try:
                use(item, partial(read, item))
            except NotAssessable as error:
                _record(now, item, str(error))
            except SigverifyError:
                raise
            except Exception as error:
                fault = item.cutting.refuse(f"Sigverify failed on this image ({type(error).__name__}: {error})")
                _record(now, item, str(fault))
        return together

    for done in in_parallel(work, list(by_page.values()), stage, progress):
        yield from done


def _record(now: Snapshot, item: Item, ink: Ink | str) -> None:
    """Record an item's first reading, the imprint that a stored one lacks, or why it can get no finding."""
    known = now.reading(item)
    if isinstance(ink, str):
        if not now.own_finding(item):
            now.enrolment.readings.pop(item.cutting, None)
            now.record(item.cutting, ink)
    elif known is None:
        now.record(item.cutting, Reading.of(ink))
    elif known.imprint is None and known.guidance == ink.guidance:
        now.record(item.cutting, replace(known, imprint=Reading.of(ink).imprint))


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
    matches = Matches.of(among, groups.values(), now.enrolment.guidance)
    return replace(matches, groups=elsewhere | matches.groups)
