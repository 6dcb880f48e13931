"""Experiments on the combined method: its likelihood ratios, and what each of its parts is worth."""

from functools import partial

import numpy as np

from sigverify_gui.evaluation.fitting import fit_part
from sigverify_gui.evaluation.study import Study
from sigverify_gui.evaluation.trials import Kind
from sigverify_gui.figures.validation import ratio_plots
from sigverify_gui.fusion.ratios import cllr, cllr_min, misleading
from sigverify_gui.lab.section import Cell, Section, table

_SHAPE = ("shape", "shape baseline")
_INK = ("ink", "ink baseline")
PARTS = {
    "Retinas alone": ("retinas",),
    "Stroke shape, without the writer's baseline as a term": ("shape",),
    "Stroke shape": _SHAPE,
    "Stroke shape and retinas": (*_SHAPE, "retinas"),
    "Ink pattern alone": _INK,
    "Stroke shape and ink pattern": (*_SHAPE, *_INK),
    "Stroke shape, ink pattern and retinas": (*_SHAPE, *_INK, "retinas"),
}
"""Each with the names of the features that it may use."""


def ratios(study: Study) -> Section:
    tested = study.tested.against(Kind.SKILLED)
    title = "Likelihood ratios"
    columns = {"Ratios": "", "Cllr": ".3f", "Cllr_min": ".3f"} | {f"Wrong by {10**n}": ".2%" for n in range(3)}
    if tested.log10_lr is None:
        return Section(
            title, (table(title, "Only the combined method, with 5 or more references, gives ratios.", columns, ()),)
        )
    both = tested.log10_lr, tested.trials.genuine
    wrong = np.array([misleading(*both, beyond) for beyond in range(3)]).T.tolist()
    rows: list[list[Cell]] = [["All", cllr(*both), cllr_min(*both), *np.mean(wrong, axis=0).tolist()]]
    rows += [[name, None, None, *rates] for name, rates in zip(("Genuine", "Skilled forgeries"), wrong, strict=True)]
    note = (
        "Cllr is 0 for perfect ratios and 1 for useless ones; its excess over Cllr_min is miscalibration. The other "
        "columns are the rates of misleading evidence: ratios that point the wrong way by more than that factor."
    )
    figures = ratio_plots.tippett(*both), ratio_plots.pav_plot(*both), ratio_plots.ece_plot(*both)
    return Section(title, (table(title, note, columns, rows),), figures)


def parts(study: Study) -> Section:
    trials = study.trials[study.trials.against(Kind.SKILLED)]
    rows = [
        (name, study.held_out(trials, partial(fit_part, names=names)).against(Kind.SKILLED).eer)
        for name, names in PARTS.items()
    ]
    note = "Each is refitted on other writers, with no regard to the pen or to the exhibit's condition."
    title = "What each part contributes"
    return Section(title, (table(title, note, {"Parts": "", "EER": ".1%"}, rows),))
