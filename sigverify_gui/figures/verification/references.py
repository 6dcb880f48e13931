"""How alike the references are, and whether more would help."""

import numpy as np

from sigverify_gui.case.reference_set import ReferenceSet
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.engine.profile.model import Basis, Tier
from sigverify_gui.figures.scene import Axis, Figure, Layer, Line, Markers, linear_axis, xy

WORTHWHILE_GAIN = 0.1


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
    """Show each reference's stroke cost against each of the others."""
    model = known.model
    if model is None or len(model.digests) < 2:
        return None
    counted = list(known.counted.values())
    order = [model.digests.index(digest) for digest in known.counted]
    pairs, others = model.strokes.pairs[np.ix_(order, order)], ~np.eye(len(order), dtype=bool)
    means, places, odd = (
        pairs[others].reshape(len(order), -1).mean(1),
        np.arange(len(order)),
        np.isin(order, model.review.odd),
    )
    each = xy(np.nonzero(others)[0], pairs[others])[:: 1 + len(order) ** 2 // 900]
    layers: list[Layer] = [Line(xy([-1, len(order)], np.median(means)), "muted", 1, dashed=True)]
    layers += [
        Markers(each, "muted", "circle", 3.5, "Against one other"),
        Markers(xy(places[~odd], means[~odd]), "accept", "circle", 10, "Mean"),
    ]
    layers += [Markers(xy(places[odd], means[odd]), "reject", "diamond", 12, "Does not fit")] * bool(odd.any())
    ticks = tuple((float(place), item.label) for place, item in enumerate(counted))[:: 1 + len(order) // 17]
    y = linear_axis(pairs[others].min() - 0.2, pairs[others].max() + 0.2, "Difference in the strokes", most_ticks=5)
    caption = f"Lower is more alike. {consistency(now, known)}"
    return Figure(
        "How alike the references are", caption, Axis(-0.6, len(order) - 0.4, "Reference", ticks), y, tuple(layers)
    )
