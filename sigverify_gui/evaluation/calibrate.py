"""Fitting a profile, and measuring its error rates on writers that the fitting did not see."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path

import numpy as np

from sigverify_gui.base.arrays import Floats
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.work import Progress, in_parallel, serial_blas, silent
from sigverify_gui.engine.evidence import COSTS, Evidence
from sigverify_gui.engine.profile import REFERENCE_COUNTS, Population, Profile, Scale, Tier, Validation
from sigverify_gui.engine.writer import Settings
from sigverify_gui.evaluation.corpus import Corpus
from sigverify_gui.evaluation.fitting import fit_evidence, fit_retinas, fit_vote, for_stating, with_evidence
from sigverify_gui.evaluation.folds import FEWEST_FORGED_WRITERS, Partition, Scorer, Tested, for_fitting, held_out
from sigverify_gui.evaluation.protocol import Protocol
from sigverify_gui.evaluation.scoring import score
from sigverify_gui.evaluation.trials import Kind, Problem, Trials
from sigverify_gui.fusion.rates import error_rates, thinned
from sigverify_gui.fusion.ratios import cllr, fit_ratio
from sigverify_gui.fusion.roc import Roc, roc
from sigverify_gui.version import ENGINE_VERSION

RETINA_CURVE_STEPS, HISTOGRAM_BINS = 61, 40
SIMPLER_THAN_NEARLY_ALL = 0.002
ONCE = Partition(repeats=1)


def calibrate(
    corpora: Sequence[Corpus],
    name: str,
    credits: Sequence[str] = (),
    settings: Settings | None = None,
    cache: Path | None = None,
    progress: Progress = silent,
    on_problem: Callable[[Problem], object] = lambda _: None,
) -> Profile:
    """Fit a profile at each number of references that enough writers have signatures for.

    `on_problem` hears of each file that could not be used, and each writer who could take no part at all.
    """
    settings = settings or Settings()
    scored = score(corpora, [Protocol(count) for count in REFERENCE_COUNTS], settings, cache, progress)
    for problem in scored[0].problems if scored[0] else ():
        on_problem(problem)
    return fit_profile(corpora, scored, name, credits, settings, progress)


@serial_blas
def fit_profile(
    corpora: Sequence[Corpus],
    scored: Sequence[Trials | None],
    name: str,
    credits: Sequence[str],
    settings: Settings,
    progress: Progress,
) -> Profile:
    """Fit a profile on the corpora's trials at each of `REFERENCE_COUNTS`."""
    usable = [
        (count, trials[trials.against(Kind.SKILLED)])
        for count, trials in zip(REFERENCE_COUNTS, scored, strict=True)
        if trials and len(trials.forged_writers) >= FEWEST_FORGED_WRITERS
    ]
    if not usable:
        raise SigverifyError(
            f"A profile needs {FEWEST_FORGED_WRITERS} writers who each have forgeries and more than "
            f"{REFERENCE_COUNTS[0]} usable genuine signatures."
        )
    everyone = usable[0][1]
    script_of = {corpus.name: corpus.script.casefold() for corpus in corpora}
    firsts = np.unique(everyone.writer, return_index=True)[1]
    scripts = dict(Counter(script_of[everyone.corpora[corpus]] for corpus in everyone.corpus[firsts]))
    simplest = float(np.nanquantile(everyone.raw.complexity, SIMPLER_THAN_NEARLY_ALL))
    tiers = tuple(in_parallel(lambda task: _fit_tier(*task, simplest, scripts), usable, "Fitting", progress))
    return Profile(name, ENGINE_VERSION, settings, tiers, tuple(credits), everyone.fingerprints)


def _fit_tier(references: int, trials: Trials, simplest: float, scripts: dict[str, int]) -> Tier:
    tested = held_out(trials, fit_vote, ONCE)
    *retinas, vote = tested.scores.T
    stated = for_stating(tested.trials)
    curves = tuple(_curve(one[stated], tested.trials[stated]) for one in retinas)
    kinds = {evidence: with_evidence(trials, evidence) for evidence in COSTS}
    combined = {evidence: _fit_scale(some, evidence) for evidence, some in kinds.items() if some}
    validation = _validation(Tested(tested.trials, vote))
    fitted = for_fitting(trials)
    deciles = np.quantile(fitted.raw.baseline[np.unique(fitted.draw, return_index=True)[1], 0], np.arange(1, 10) / 10)
    return Tier(references, fit_retinas(fitted), curves, validation, combined, simplest, scripts, deciles)


def _fit_scale(trials: Trials, evidence: Evidence) -> Scale:
    def fit(train: Trials) -> Scorer:
        fusion, _ = fit_evidence(train, evidence)
        return lambda test: fusion(test.raw.features(evidence))

    tested = held_out(trials, fit, ONCE)
    rows = for_stating(tested.trials) & tested.trials.assessed
    scores, labels = tested.scores[rows], tested.trials[rows].labels()
    ratio, edges = fit_ratio(scores, labels), np.histogram_bin_edges(scores, HISTOGRAM_BINS)
    shares = [
        np.histogram(scores[side], edges, weights=labels.weights[side])[0] for side in (labels.genuine, ~labels.genuine)
    ]
    validation = _validation(Tested(tested.trials, tested.scores, ratio(tested.scores)))
    return Scale(fit_evidence(for_fitting(trials), evidence)[0], ratio, validation, edges, np.array(shares))


def _curve(scores: Floats, trials: Trials) -> Roc | None:
    voted = trials.genuine[~np.isnan(scores)]
    if voted.all() or not voted.any():
        return None
    return thinned(roc(scores, trials.genuine, trials.labels().weights), RETINA_CURVE_STEPS)


def _validation(tested: Tested) -> Validation:
    counted = tested.against(Kind.SKILLED)
    trials, scores, ratios, populations = counted.trials, counted.scores, counted.log10_lr, []
    for later, corpus in product((False, True), np.unique(trials.corpus)):
        rows = (trials.corpus == corpus) & (trials.later == later)
        part = trials[rows]
        genuine, forged = part.signature_counts
        if genuine:
            eer = roc(scores[rows], part.genuine).eer if forged else None
            cost = cllr(ratios[rows], part.genuine) if forged and ratios is not None else None
            populations.append(Population(trials.corpora[corpus], part.writer_count, genuine, forged, eer, cost, later))
    stated = for_stating(trials)
    return Validation(error_rates(scores[stated], trials[stated].labels()), tuple(populations))
