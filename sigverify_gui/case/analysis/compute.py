"""The long work on a case: reading, enrolling, measuring, and the copy check."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.base.messages import Message, message
from sigverify_gui.base.parallel import Progress, silent
from sigverify_gui.case.analysis.batch import for_each_in_batch
from sigverify_gui.case.analysis.people import Proposer, make_templates
from sigverify_gui.case.analysis.reading import PageReader, for_each_item
from sigverify_gui.case.analysis.results import (
    CopiesChecked,
    Enrolled,
    Interpreted,
    ItemRead,
    Measured,
    Proposed,
    ReferenceSummary,
    Result,
)
from sigverify_gui.case.ink_summary import InkSummary, reading_of
from sigverify_gui.case.reference_set import ReferenceSet
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import Item
from sigverify_gui.copies.check import copies_among
from sigverify_gui.engine.verification.guide import Guide, guided, guided_by_one_another
from sigverify_gui.engine.verification.writer import enrol
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.imaging.refusals import needs_choice
from sigverify_gui.imaging.region import SignatureRegion

# Of so many questioned items. In a longer batch, few are looked at, and they are read again when they are.
MOST_KEPT_PICTURES, MOST_KEPT_STROKES = 60, 250
INTERPRETED_AT_ONCE = 60  # under new options, the findings of a larger batch wait for the worker


def has_work(now: Snapshot) -> bool:
    """A case that was opened from its file is complete, but its views still need the models."""
    if now.from_other_engine or not now.state.items:
        return False
    return any(known.needs_training for known in now.reference_sets.values()) or not now.complete


def compute(now: Snapshot, progress: Progress = silent) -> Iterator[Result]:
    """Yield each result that a snapshot lacks, as soon as it is ready."""
    if now.from_other_engine:
        return
    for known in now.reference_sets.values():
        if known.needs_training:
            now = yield from _including(now, _enrolment(now, known, progress))
    unfinished = [item for item in now.state.questioned if not now.own_finding(item) or _lacks_imprint(now, item)]
    proposer = None
    if any(now.person_of(item) is None for item in unfinished):
        now = yield from _including(now, make_templates(now, progress))
        proposer = Proposer(now)
    compare = partial(_compare, proposer, len(now.state.questioned))
    now = yield from _including(now, for_each_in_batch(now, unfinished, compare, "Comparing", progress))
    if not now.copies_checked:
        yield _check_copies(now, progress)


def finished(now: Snapshot, progress: Progress = silent) -> Snapshot:
    """Return a snapshot with everything worked out. Its case is left as it is."""
    results = list(compute(now, progress))
    return now.including(results) if results else now


def interpretations(now: Snapshot) -> list[Result]:
    """Return the findings of a small case that need no new measurement, as after a change of options."""
    results: list[Result] = []
    for item in now.state.questioned if len(now.state.questioned) <= INTERPRETED_AT_ONCE else ():
        known = now.known(item)
        if known.model and (measurement := known.measurement(item)) and not now.own_finding(item):
            results.append(Interpreted(known.key, known.finding_key(item), known.interpret(item, measurement)))
    return results


def _including(now: Snapshot, results: Iterable[Result]) -> Generator[Result, None, Snapshot]:
    """Pass some results on, and return the snapshot with them for the next stage."""
    passed = []
    for result in results:
        passed.append(replace(result, ink=None) if isinstance(result, ItemRead) else result)
        yield result
    return now.including(passed)


def _lacks_imprint(now: Snapshot, item: Item) -> bool:
    return not now.copies_checked and bool((reading := now.reading(item)) and reading.imprint is None)


def _enrolment(now: Snapshot, known: ReferenceSet, progress: Progress) -> Iterator[Result]:
    """Read each reference alone, then as the others show that it should be, and learn the writer."""

    def read_alone(now: Snapshot, item: Item, reader: PageReader) -> Iterator[Result]:
        ink, earlier = reader.ink(item), now.results.readings.get(item.region)
        reading = earlier if isinstance(earlier, InkSummary) and earlier.imprint else reading_of(ink)
        yield ItemRead(item.region, reading if isinstance(ink, Ink) else ink, ink if isinstance(ink, Ink) else None)

    usable = [item for item in known.listed if not now.problem(item) or needs_choice(now.problem(item))]
    alone: dict[SignatureRegion, Ink | Message] = {}
    for result in for_each_item(now, usable, read_alone, "Reading the references", progress):
        if isinstance(result, ItemRead):
            alone[result.region] = result.ink or result.reading  # type: ignore[assignment]
        yield result
    in_use = {item.region for item in known.items}
    together = guided_by_one_another({region: ink for region, ink in alone.items() if region in in_use})
    inks = {region: ink for region, ink in together.items() if isinstance(ink, Ink)}
    guide = Guide.of(list(inks.values()))
    set_aside = {region: guided(region, ink, guide) for region, ink in alone.items() if region not in in_use}
    for region, ink in (together | set_aside).items():
        if isinstance(ink, Message) or ink.guidance:
            yield ItemRead(region, reading_of(ink), references=known.key)
    try:
        if not known.items:
            raise NotAssessable(message("reason.no-references"))
        if not inks:
            cause = together.get(known.items[0].region) or now.problem(known.items[0])
            assert isinstance(cause, Message)
            raise NotAssessable(message("reason.no-usable-reference", cause=cause))
        model = enrol(list(inks.values()), now.state.settings, progress)
        spare = [ink for ink in set_aside.values() if isinstance(ink, Ink)]
        with_set_aside = enrol([*inks.values(), *spare], now.state.settings, progress) if spare else None
    except NotAssessable as error:
        yield Enrolled(known.key, ReferenceSummary(obstacle=error.reason), inks=inks)
    else:
        summary = ReferenceSummary(frozenset(model.digests), model.rescans, model.odd)
        yield Enrolled(known.key, summary, model, guide, inks, with_set_aside)


def _compare(proposer: Proposer | None, count: int, now: Snapshot, item: Item, reader: PageReader) -> Iterator[Result]:
    """Read one of so many questioned items, find whose name it bears, and compare it with that person's references."""
    known = now.known(item)
    keep_picture, keep_strokes = count <= MOST_KEPT_PICTURES, count <= MOST_KEPT_STROKES
    if (measurement := known.measurement(item)) and known.model and not _lacks_imprint(now, item):
        yield Interpreted(known.key, known.finding_key(item), known.interpret(item, measurement))
        return
    earlier = now.reading(item)
    ink = reader.ink(item, earlier.guidance if earlier else None)
    if isinstance(ink, Message) and not needs_choice(ink):
        raise NotAssessable(ink)
    reading = earlier if earlier and earlier.imprint else reading_of(ink)
    is_guided = isinstance(ink, Ink) and ink.guidance is not None
    kept = ink if keep_picture and isinstance(ink, Ink) else None
    if kept and kept.box is None and reader.page_if_decoded:  # one signature alone, which the Page tab may show
        item.region.remember((reader.page_if_decoded, None))
    yield ItemRead(item.region, reading, kept, known.key if is_guided else None)
    if now.person_of(item) is None and proposer and isinstance(ink, Ink):
        person = proposer.person_for(ink)
        yield Proposed(now.people_key, item.region, person)
        known = now.reference_sets.get(person, known)
    if known.results.enrolled is None:
        return
    if not is_guided:
        alone, ink = ink, guided(item.region, ink, known.results.enrolled.guide, reader.page_if_decoded)
        if ink is not alone or isinstance(ink, Message):
            reading = reading_of(ink)
            yield ItemRead(item.region, reading, ink if keep_picture and isinstance(ink, Ink) else None, known.key)
    if isinstance(ink, Ink) and isinstance(reading, InkSummary) and known.model and not now.own_finding(item):
        measurement = known.results.enrolled.measure(ink, reading.imprint, now.state.options.method == "combined")
        yield Measured(known.key, item.region, measurement if keep_strokes else replace(measurement, strokes=None))
        yield Interpreted(known.key, known.finding_key(item), known.interpret(item, measurement))


def _check_copies(now: Snapshot, progress: Progress) -> CopiesChecked:
    """Group the questioned signatures by act of writing. A copy of a copy belongs with the first."""
    readings = ((item.region, now.reading(item)) for item in now.state.questioned)
    imprints = {region: reading.imprint for region, reading in readings if reading and reading.imprint}
    regions, pairs = list(imprints), copies_among(list(imprints.values()), progress)
    components = defaultdict[int, list[SignatureRegion]](list)
    if pairs:
        from scipy.sparse import coo_array  # slow to import, and seldom needed
        from scipy.sparse.csgraph import connected_components

        graph = coo_array((np.ones(len(pairs)), tuple(np.transpose(pairs))), shape=(len(regions),) * 2)
        for region, number in zip(regions, connected_components(graph, directed=False)[1].tolist(), strict=True):
            components[number].append(region)
    among = frozenset(now.state.by_region)
    groups = {region: group for region, group in now.results.copies.groups.items() if region not in among}
    for group in map(tuple, components.values()):
        groups |= dict.fromkeys(group, group) if len(group) > 1 else {}
    return CopiesChecked(among, now.guided_digests, groups)
