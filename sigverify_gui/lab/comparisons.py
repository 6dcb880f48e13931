"""Normalisations, fusion rules and ways of choosing retinas, each compared on the same retina scores."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Mask
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.parallel import in_parallel
from sigverify_gui.evaluation.folds import Scorer, for_fitting
from sigverify_gui.evaluation.study import Study
from sigverify_gui.evaluation.trials import Kind, Trials
from sigverify_gui.fusion.eer import grouped
from sigverify_gui.fusion.ensembles import evolved
from sigverify_gui.fusion.normalise import NORMALISATIONS, WRITER_NORMALISATIONS
from sigverify_gui.fusion.roc import roc
from sigverify_gui.fusion.rules import RULES, fit_rule, suits
from sigverify_gui.fusion.thresholds import Calibration, g_fpr, g_r
from sigverify_gui.fusion.training import Entry, Training
from sigverify_gui.fusion.vote import fit_ensemble, majority
from sigverify_gui.lab.section import Cell, Section, table
from sigverify_gui.lab.thesis import THESIS_SIZE

RADIUS_FACTORS = (2 / 3, 1, 4 / 3)
NOTE = "Equal error rates against skilled forgeries, with one threshold, on writers that were not fitted on."


def _eer(study: Study, fit: Callable[[Trials], Scorer], rows: Mask | bool = True) -> float:
    skilled = study.trials[study.trials.against(Kind.SKILLED) & rows]
    return study.held_out(skilled, fit, once=True).against(Kind.SKILLED).eer


def _vote_on(scores: Floats, calibration: Calibration = g_r) -> Callable[[Trials], Scorer]:
    """Return the fit of the thesis's vote on a table of scores with a row for each of the study's trials."""

    def fit(train: Trials) -> Scorer:
        ensemble = fit_ensemble(scores[train.row], train.genuine, calibration=calibration)
        return lambda test: ensemble.vote(ensemble.calibrate(scores[test.row]))

    return fit


def rules(study: Study) -> Section:
    def eer(pair: tuple[str, str]) -> float:
        def fit(train: Trials) -> Scorer:
            fuse = fit_rule(pair[0], train.raw.z_p, train.genuine, pair[1])
            return lambda test: fuse(test.raw.z_p)

        return _eer(study, fit)

    def pair(rule: str, normalisation: str) -> tuple[str, str]:
        return rule, "g-r" if RULES[rule].orders_only else normalisation

    pairs = list(
        dict.fromkeys(
            pair(rule, normalisation)
            for rule in RULES
            for normalisation in NORMALISATIONS
            if suits(rule, normalisation)
        )
    )
    eers = dict(zip(pairs, in_parallel(eer, pairs, "Comparing rules", study.progress), strict=True))
    rows = ([rule, *(eers.get(pair(rule, normalisation)) for normalisation in NORMALISATIONS)] for rule in RULES)
    note = (
        f"{NOTE} Every rule fuses all the retinas' Z_P scores, after the normalisation that heads the column. Rules "
        "that threshold each retina do not depend on it."
    )
    return Section(
        "Fusion rules", (table("Fusion rules", note, {"Rule": ""} | dict.fromkeys(NORMALISATIONS, ".1%"), rows),)
    )


def _per_writer(trials: Trials, entry: Entry) -> Floats:
    """Return the retinas' scores, normalised for each enrolment by its references or by its own trials."""
    likeness = np.where(np.isnan(trials.raw.means), np.nan, -trials.raw.distances)
    learnable = trials.assessed & trials.against(Kind.SKILLED)
    normalised = np.empty(likeness.shape)
    for rows in grouped(trials.draw):
        own = -trials.draws[trials.draw[rows[0]]].distances
        known = rows[learnable[rows]]
        training = (
            Training(likeness[known], trials.genuine[known])
            if entry.needs_forgeries
            else Training(own, np.ones(len(own), bool))
        )
        normalised[rows] = entry.fit(training)(likeness[rows])
    return normalised


def normalisations(study: Study) -> Section:
    """Section 7.3, on the writers who have forgeries, since four of the six need them."""
    trials = study.trials
    forged = np.isin(trials.writer, trials.forged_writers)
    alone = for_fitting(trials[forged])
    candidates = {"z-p with the floor": (trials.raw.z_p, "What retina-vote uses")}
    for name, entry in WRITER_NORMALISATIONS.items():
        use = "Experiments only: it sees the writer's forgeries" if entry.needs_forgeries else "Usable in a case"
        candidates[name] = _per_writer(trials, entry), use

    def row(name: str) -> list[Cell]:
        scores, use = candidates[name]
        try:
            votes = [_eer(study, _vote_on(scores, calibration), forged) for calibration in (g_r, g_fpr)]
        except SigverifyError:
            return [name, None, None, None, "The writers have too few signatures to estimate it"]
        return [name, roc(np.nan_to_num(scores[alone.row, -1]), alone.genuine).eer, *votes, use]

    columns = {"Normalisation": "", "Global retina": ".1%", "Vote, G_R": ".1%", "Vote, G_FPR": ".1%", "Use": ""}
    rows = in_parallel(row, list(candidates), "Comparing normalisations", study.progress)
    return Section("Normalisations", (table("Normalisations and threshold calibrations", NOTE, columns, rows),))


def per_writer_retinas(study: Study) -> Section:
    """Section 11.2: choosing each writer's retinas from the references alone."""
    trials = study.trials
    size = min(THESIS_SIZE, study.plan.settings.retinas.retinas)
    beams = np.full(trials.raw.means.shape[1], study.plan.settings.retinas.local_beams)
    beams[-1] = study.plan.settings.retinas.global_beams
    # A distance grows as the root of the number of beams, so the global retina's is brought to the local scale.
    measures = -np.array([draw.ink_px for draw in trials.draws])[trials.draw], trials.raw.means / np.sqrt(beams)
    density, consistency = (np.argsort(np.argsort(values)) for values in measures)

    def fit(ranks: Indices | None, train: Trials) -> Scorer:
        ensemble = fit_ensemble(train.raw.z_p, train.genuine, size=size)
        if ranks is None:
            return lambda test: ensemble.vote(ensemble.calibrate(test.raw.z_p))
        kept = np.argsort(np.argsort(ranks, kind="stable")) < size
        return lambda test: majority(np.where(kept[test.row], ensemble.calibrate(test.raw.z_p), np.nan))

    ways = {
        "The same for all, by AUC": None,
        "Most ink": density,
        "Most consistent": consistency,
        "Both": density + consistency,
    }
    rows = ((name, _eer(study, partial(fit, ranks))) for name, ranks in ways.items())
    title = f"Choosing {size} retinas for each writer"
    return Section(title, (table(title, NOTE, {"Choice": "", "EER": ".1%"}, rows),))


def evolution(study: Study) -> Section:
    """Section 11.2.2: an evolutionary search over retinas of several radii. Each new radius is scored afresh."""
    settings = study.plan.settings
    columns = []
    radii = [round(factor * settings.retinas.radius_px) for factor in RADIUS_FACTORS]
    for radius in radii:
        beams = round(settings.retinas.local_beams * radius / settings.retinas.radius_px)
        changed = replace(settings, retinas=replace(settings.retinas, radius_px=radius, local_beams=beams))
        (trials,) = study.scored((study.plan.references,), changed)
        assert trials is not None
        columns.append(trials.raw.z_p[:, :-1])
    pool = np.column_stack([*columns, study.trials.raw.z_p[:, -1]])
    chosen = []

    def search(train: Trials) -> Scorer:
        ensemble = fit_ensemble(pool[train.row], train.genuine, size=1)
        ensemble = replace(ensemble, members=evolved(ensemble.calibrate(pool[train.row]), train.genuine))
        chosen.append(len(ensemble.members))
        return lambda test: ensemble.vote(ensemble.calibrate(pool[test.row]))

    rows = [
        (f"Efficiency-cautious, radius {settings.retinas.radius_px}", _eer(study, _vote_on(study.trials.raw.z_p))),
        (f"Efficiency-cautious, all {pool.shape[1]} retinas", _eer(study, _vote_on(pool))),
        (f"Differential evolution, all {pool.shape[1]} retinas", _eer(study, search)),
    ]
    note = f"{NOTE} The radii are {', '.join(map(str, radii))} px; the search kept about {np.mean(chosen):.0f} retinas."
    return Section(
        "Evolutionary search", (table("A larger pool of retinas", note, {"Selection": "", "EER": ".1%"}, rows),)
    )
