"""How alike the references are, and whether more would help."""

import numpy as np

from sigverify_gui.casework.snapshot import Snapshot
from sigverify_gui.figures import wording
from sigverify_gui.figures.scene import Axis, Figure, Layer, Line, Markers, linear_axis, xy


def consistency(now: Snapshot) -> str:
    """Return how much the references vary beside other writers', and what more of them would give."""
    model, tier, evidence = now.model, now.tier, now.evidence()
    if not (model and tier):
        return now.obstacle or ""
    if model.review.odd:
        return "Settle those that do not fit before judging whether more would help."
    steadier = int(np.searchsorted(tier.baseline_deciles, model.strokes.baseline[0]))
    against = f"more than those of {steadier} in 10" if steadier >= 5 else f"less than those of {9 - steadier} in 10"
    said = f"These references vary {against} validation writers."
    rate = tier.validation(evidence).rates.eer
    larger = [
        one
        for one in now.state.profile.tiers
        if one.references > len(model.digests) and evidence in (None, *one.combined)
    ]
    best = min(larger, key=lambda one: one.validation(evidence).rates.eer, default=None)
    if best and (lower := best.validation(evidence).rates.eer) < rate - 0.01:
        fall = f"from {wording.frequency(rate)} to {wording.frequency(lower)}"
        return f"{said} With {best.references}, equal errors would fall {fall}."
    return f"{said} The validation shows little gain from having more."


def references_figure(now: Snapshot) -> Figure | None:
    """Show each reference's stroke cost against each of the others."""
    model = now.model
    if model is None or len(model.digests) < 2:
        return None
    counted = now.counted_references()
    order = [model.digests.index(ink.digest) for _, ink in counted]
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
    ticks = tuple((float(place), item.label) for place, (item, _) in enumerate(counted))[:: 1 + len(order) // 17]
    y = linear_axis(pairs[others].min() - 0.2, pairs[others].max() + 0.2, "Difference in the strokes", most_ticks=5)
    caption = f"Lower is more alike. {consistency(now)}"
    return Figure(
        "How alike the references are", caption, Axis(-0.6, len(order) - 0.4, "Reference", ticks), y, tuple(layers)
    )
