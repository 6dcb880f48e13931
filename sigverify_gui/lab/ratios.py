"""Experiments on the combined method: its likelihood ratios, and what each of its parts is worth."""

from functools import partial

import numpy as np

from sigverify_gui.engine.evidence import Evidence, either_sign
from sigverify_gui.evaluation.fitting import fit_fusion, with_evidence
from sigverify_gui.evaluation.folds import Scorer
from sigverify_gui.evaluation.study import Study
from sigverify_gui.evaluation.trials import Kind, Trials
from sigverify_gui.figures import ratio_plots
from sigverify_gui.fusion.ratios import cllr, cllr_min, misleading
from sigverify_gui.lab.section import Cell, Section, table

PARTS: dict[str, tuple[Evidence, list[int]]] = {
    "Retinas alone": ("shape", [1]),
    "Stroke shape, without the writer's baseline as a term": ("shape", [0]),
    "Stroke shape": ("shape", [0, 2]),
    "Stroke shape and retinas (shape only)": ("shape", [0, 1, 2]),
    "Ink pattern alone": ("ink", [1, 4]),
    "Stroke shape and ink pattern": ("ink", [0, 1, 3, 4]),
    "Stroke shape, ink pattern and retinas (originals)": ("ink", [0, 1, 2, 3, 4]),
}
"""Each with the columns of `RawScores.features` that it may use."""


def ratios(study: Study) -> Section:
    tested, title = study.tested.against(Kind.SKILLED), "Likelihood ratios"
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


def _fit(evidence: Evidence, columns: list[int], train: Trials) -> Scorer:
    fusion, _ = fit_fusion(train, train.raw.features(evidence)[:, columns], either_sign(evidence)[columns])
    return lambda test: fusion(test.raw.features(evidence)[:, columns])


def parts(study: Study) -> Section:
    rows = []
    for name, (evidence, columns) in PARTS.items():
        if trials := with_evidence(study.trials[study.trials.against(Kind.SKILLED)], evidence):
            tested = study.held_out(trials, partial(_fit, evidence, columns)).against(Kind.SKILLED)
            rows.append((name, tested.eer))
    note = "Each is refitted on other writers. Rows with the ink pattern use only the writers whose scans are all grey."
    title = "What each part contributes"
    return Section(title, (table(title, note, {"Parts": "", "EER": ".1%"}, rows),))
