"""Sharing a long batch of questioned items with other processes."""

from collections.abc import Iterator, Sequence
from functools import partial

from sigverify_gui.base.parallel import Progress, in_parallel
from sigverify_gui.base.processes import Workers
from sigverify_gui.case.analysis.reading import Work, by_page, for_each_item, on_page
from sigverify_gui.case.analysis.results import Result, Results, WriterResults
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import CaseState, Item

FEWEST_FILES = 300  # a shorter batch would be over before a process had made up for its start

File = tuple[list[Item], bytes]
"""A file's items, and its content."""


def for_each_in_batch(
    now: Snapshot, items: Sequence[Item], work: Work, stage: str, progress: Progress
) -> Iterator[Result]:
    """Yield what `for_each_item` does. The work must be fit to pickle, and look at no other questioned item."""
    if sum(_stands_alone(now, item) for item in items) < FEWEST_FILES:
        yield from for_each_item(now, items, work, stage, progress)
        return

    def anywhere(together: list[Item]) -> list[Result]:
        here = partial(on_page, now, work, together)
        if not all(_stands_alone(now, item) for item in together):
            return here()
        return workers.run(lambda: (together, together[0].source.content), [item.region for item in together], here)

    shared = now.state.profile, *(known.key for known in now.reference_sets.values())
    with Workers(partial(_on_file, _references_of(now), work), shared) as workers:
        for results in in_parallel(anywhere, by_page(items), stage, progress, workers.threads):
            yield from results


def _stands_alone(now: Snapshot, item: Item) -> bool:
    """Say whether an item is a file of one page, of which nothing is known yet that the references decided."""
    if item.region.page is not None or item.source.problem:
        return False
    known = now.known(item)
    is_proposed = (now.people_key, item.region) in now.results.proposals
    return not (
        is_proposed or item.region in known.results.readings or known.measurement(item) or now.own_finding(item)
    )


def _references_of(now: Snapshot) -> Snapshot:
    """Return the case with its people, their models and its options, and nothing about any questioned item."""
    state, regions = now.state, {item.region for item in now.state.references}
    writers = {
        known.key: WriterResults(
            known.results.enrolled,
            known.results.template,
            {region: reading for region, reading in known.results.readings.items() if region in regions},
        )
        for known in now.reference_sets.values()
    }
    readings = {region: now.results.readings[region] for region in regions & now.results.readings.keys()}
    bare = CaseState(state.profile, state.settings, state.options, people=state.people, references=state.references)
    return Snapshot(bare, results=Results(readings, writers=writers))


def _on_file(now: Snapshot, work: Work, file: File) -> list[Result]:
    items, content = file
    for item in items:
        item.source.hold(content)
    return on_page(now, work, items)
