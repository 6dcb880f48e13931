"""How far a likelihood ratio moves when any one reference is left out."""

from collections.abc import Sequence

from sigverify_gui.base.work import Progress, in_parallel, silent
from sigverify_gui.casework.analysis import holding
from sigverify_gui.casework.snapshot import Snapshot
from sigverify_gui.casework.state import Item
from sigverify_gui.engine.writer import enrol, measure

MOST_REFERENCES = 30  # the work grows as their square, and beyond this one reference weighs little
QUICK_PASSES = 170  # signatures enrolled or measured: twelve references and three questioned ones


def can_leave_out(now: Snapshot, item: Item) -> bool:
    finding = now.finding(item)
    return bool(finding and finding.log10_lr is not None and now.model and len(now.model.digests) <= MOST_REFERENCES)


def is_quick(now: Snapshot, items: Sequence[Item]) -> bool:
    """Say whether leaving out each reference is so little work that a report does it unasked."""
    references = now.distinct_references
    return references * (references - 1 + sum(can_leave_out(now, item) for item in items)) <= QUICK_PASSES


def left_out_ratios(now: Snapshot, item: Item) -> dict[Item, float] | None:
    """Return log10 of the ratio without each distinct reference; None until that has been worked out."""
    found = now.enrolment.left_out.get(now.finding_key(item))
    if found is None:
        return None
    return {one: found[ink.digest] for one, ink in now.counted_references()}


def leave_each_out(now: Snapshot, items: Sequence[Item], progress: Progress = silent) -> None:
    """Enrol the writer afresh without each reference, and measure the items again.

    The calibration stays the case's own, so that any movement is due to the reference and not to the count.
    """
    wanted = [item for item in items if can_leave_out(now, item) and left_out_ratios(now, item) is None]
    if not (wanted and now.model):
        return
    now = holding(now, wanted, progress)
    inks = {ink.digest: ink for _, ink in now.counted_references()}
    questioned = [(now.ink(item), now.basis_of(item), now.state.terms_for(item)) for item in wanted]

    def without(digest: str) -> list[float]:
        model, ratios = enrol([ink for other, ink in inks.items() if other != digest], now.state.settings), []
        for ink, basis, terms in questioned:
            assert ink and now.tier and now.tier.weighing
            score = now.tier.weighing(measure(ink, model).raw, terms.originals).score
            ratios.append(float(now.tier.combined[basis.key].ratio(score)))
        return ratios

    rows = list(in_parallel(without, list(inks), "Leaving out each reference", progress))
    for item, ratios in zip(wanted, zip(*rows, strict=True), strict=True):
        now.enrolment.left_out[now.finding_key(item)] = dict(zip(inks, ratios, strict=True))
