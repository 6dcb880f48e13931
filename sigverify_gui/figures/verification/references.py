"""How alike the references are, and whether more would help."""

from dataclasses import replace

import numpy as np

from sigverify_gui.base.messages import say
from sigverify_gui.case.reference_set import ReferenceSet
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.engine.grouping.groups import Specimen, find_groups
from sigverify_gui.engine.profile.model import Basis, Tier
from sigverify_gui.figures.comparison.groups import Board, Cards, small_picture
from sigverify_gui.figures.scene import Figure
from sigverify_gui.text import wording

WORTHWHILE_GAIN = 0.1
ROOM = 640.0, 340.0  # the width of the report's text, and the height to aim for
NARROWEST = 40.0


def consistency(now: Snapshot, known: ReferenceSet) -> str:
    """Return how much the references vary beside other writers', and what more of them would give."""
    model, tier, basis = known.model, known.tier, now.basis_of(next(iter(known.items), None))
    if not (model and tier):
        return str(known.obstacle or "")
    if model.review.odd:
        return "Settle those that do not fit before judging whether more would help."
    steadier = int(np.searchsorted(tier.baseline_deciles, model.strokes.baseline[0]))
    against = f"more than those of {steadier} in 10" if steadier >= 5 else f"less than those of {9 - steadier} in 10"
    said = f"These references vary {against} validation writers."
    larger = (one for one in now.state.profile.tiers if one.references > len(model.digests))
    gains = {one.references: _gain(tier, one, basis) for one in larger}
    if enough := [count for count, gain in gains.items() if gain >= max(WORTHWHILE_GAIN, 0.8 * max(gains.values()))]:
        return f"{said} In the validation, {enough[0]} references made about {gains[enough[0]]:.0%} fewer errors."
    return f"{said} The validation shows little gain from having more."


def _gain(fewer: Tier, more: Tier, basis: Basis) -> float:
    """Return the share of errors that more references save, on the corpora whose writers all took part in both."""
    before, after = (
        {(one.name, one.writers): one.eer or 0 for one in validation.populations} if validation else {}
        for validation in (fewer.validation(basis), more.validation(basis))
    )
    common = before.keys() & after.keys()
    total = sum(before[key] * key[1] for key in common)
    return 1 - sum(after[key] * key[1] for key in common) / total if total else 0.0


def references_figure(now: Snapshot, known: ReferenceSet) -> Figure | None:
    """Show one person's references in the groups that the window shows. It compares them, so it needs a worker."""
    model = known.model
    shown = [(digest, item, ink) for digest, item in known.counted.items() if (ink := now.ink(item))]
    if model is None or len(shown) < 2:
        return None
    learnt = zip(model.digests, model.strokes.references, model.imprints, strict=True)
    specimens = {digest: Specimen(digest, reference.trace, imprint) for digest, reference, imprint in learnt}
    board = Board(
        find_groups([specimens[digest] for digest, _, _ in shown]),
        tuple(item.label for _, item, _ in shown),
        tuple(small_picture(ink) for _, _, ink in shown),
    )
    figure = Cards.fitting(board, *ROOM, narrowest=NARROWEST).figure(odd={item.label for item in known.odd})
    treatment = wording.treatment([(item.label, ink) for _, item, ink in shown])
    caption = f"{board.summary}. {consistency(now, known)} {figure.caption}{treatment}"
    return replace(figure, title=say("grouping.references"), caption=caption)
