"""How far a likelihood ratio moves when any one reference is left out."""

from collections.abc import Iterator, Sequence

from sigverify_gui.base.parallel import Progress, in_parallel, silent
from sigverify_gui.case.analysis.pictures import holding
from sigverify_gui.case.analysis.results import LeftOut
from sigverify_gui.case.reference_set import ReferenceSet
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import Item
from sigverify_gui.engine.verification.writer import enrol, measure

MOST_REFERENCES = 30  # the work grows as their square, and beyond this one reference weighs little


def can_leave_out(now: Snapshot, item: Item) -> bool:
    finding, known = now.own_finding(item), now.known(item)
    return bool(finding and finding.log10_lr is not None and known.model and known.distinct <= MOST_REFERENCES)


def leave_each_out(now: Snapshot, items: Sequence[Item], progress: Progress = silent) -> Iterator[LeftOut]:
    """Enrol each writer afresh without each reference, and measure the items again.

    The calibration stays the case's own, so that any movement is due to the reference and not to the count.
    """
    wanted = [item for item in items if can_leave_out(now, item) and now.left_out_ratios(item) is None]
    now = holding(now, wanted, progress)
    for known in now.reference_sets.values():
        if own := [item for item in wanted if now.known(item) is known and now.ink(item)]:
            yield from _left_out(now, known, own, progress)


def _left_out(now: Snapshot, known: ReferenceSet, items: list[Item], progress: Progress) -> Iterator[LeftOut]:
    inks, tier = {ink.digest: ink for _, ink in now.counted_references(items[0])}, known.tier

    def without(digest: str) -> list[float]:
        model, ratios = enrol([ink for other, ink in inks.items() if other != digest], now.state.settings), []
        for item in items:
            ink, finding = now.ink(item), now.own_finding(item)
            assert ink and finding and tier and tier.weighing
            score = tier.weighing(measure(ink, model).raw, known.finding_key(item).options.originals).score
            ratios.append(float(tier.combined[finding.basis.key].ratio(score)))
        return ratios

    rows = list(in_parallel(without, list(inks), "Leaving out each reference", progress))
    for item, ratios in zip(items, zip(*rows, strict=True), strict=True):
        yield LeftOut(known.key, known.finding_key(item), dict(zip(inks, ratios, strict=True)))
