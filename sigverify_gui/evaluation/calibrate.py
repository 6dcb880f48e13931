"""Fitting a profile, and measuring its error rates on writers that the fitting did not see."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Mask
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.parallel import Progress, in_parallel, serial_blas, silent
from sigverify_gui.engine.profile.model import REFERENCE_COUNTS, Population, Profile, Scale, Tier, Validation
from sigverify_gui.engine.verification.condition import GRADES, Grade, grade_of
from sigverify_gui.engine.verification.evidence import Evidence
from sigverify_gui.engine.verification.writer import Settings
from sigverify_gui.evaluation.corpus import Corpus
from sigverify_gui.evaluation.fitting import (
    fit_combined,
    fit_retinas,
    fit_vote,
    for_stating,
    pen_blind,
    refitted_scorer,
)
from sigverify_gui.evaluation.folds import FEWEST_FORGED_WRITERS, Partition, Tested, for_fitting, held_out
from sigverify_gui.evaluation.protocol import Protocol
from sigverify_gui.evaluation.scoring import score
from sigverify_gui.evaluation.trials import Kind, Problem, Trials
from sigverify_gui.fusion.rates import covering, error_rates, thinned
from sigverify_gui.fusion.ratios import cllr, elub, fit_ratio
from sigverify_gui.fusion.roc import Roc, roc
from sigverify_gui.version import ENGINE_VERSION

RETINA_CURVE_STEPS = 61
HISTOGRAM_BINS = 40
SIMPLER_THAN_NEARLY_ALL = 0.002
FEWEST_IN_A_GRADE = 20  # genuine signatures, and as many forgeries
ONCE = Partition(repeats=1)
PROTOCOLS = tuple(Protocol(count, draws=2, most=12, exhibits=12) for count in REFERENCE_COUNTS)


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

    `on_problem` is called for each file that could not be used, and each writer who could take no part at all.
    """
    settings = settings or Settings()
    scored = score(corpora, PROTOCOLS, settings, cache, progress)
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
    fitted = for_fitting(trials)
    weighing = fit_combined(fitted)[0]
    voted = held_out(trials, fit_vote, ONCE)
    *retinas, vote = voted.scores.T
    stated = for_stating(voted.trials) & (voted.trials.condition == 0)
    curves = tuple(_curve(retina_scores[stated], voted.trials[stated]) for retina_scores in retinas)
    votes = _validations(Tested(voted.trials, vote), grade_of(weighing.for_the_vote(voted.trials.raw).visible))
    scans = fitted[fitted.condition == 0]
    deciles = np.quantile(scans.raw.baseline[np.unique(scans.draw, return_index=True)[1], 0], np.arange(1, 10) / 10)
    good = votes.pop("good")
    scales = _fit_scales(trials)
    return Tier(
        references=references,
        ensemble=fit_retinas(fitted),
        retina_curves=curves,
        vote=good,
        combined=scales,
        simplest=simplest,
        scripts=scripts,
        baseline_deciles=deciles,
        weighing=weighing,
        poorer_votes=votes,
    )


def _graded(trials: Trials, grades: Indices) -> Iterator[tuple[Grade, Mask]]:
    """Yield each grade that enough signatures have, with its rows. The first is never left out."""
    for number, grade in enumerate(GRADES):
        rows = np.where(trials.assessed, grades == number, (trials.condition == 0) & (number == 0))
        if number == 0 or min(trials[rows & for_stating(trials)].signature_counts) >= FEWEST_IN_A_GRADE:
            yield grade, rows


def _fit_scales(everyone: Trials) -> dict[Grade | Evidence, Scale]:
    """Fit each grade's map from a score to a ratio.

    One line calibrates every grade, so that a poorer one can only weaken a ratio. Each has its own bounds.
    """
    tested = held_out(everyone, refitted_scorer, ONCE)
    trials = tested.trials
    scores, _, grades = tested.scores.T
    stated = for_stating(trials) & trials.assessed
    labels_of_all = pen_blind(trials[stated])
    ratio = fit_ratio(scores[stated], labels_of_all)
    ratios = np.full(len(trials), np.nan)
    parts = {}
    for grade, rows in _graded(trials, grades):
        some = scores[rows & stated]
        labels = labels_of_all[rows[stated]]
        low, high = elub(ratio.slope * some + ratio.constant, labels)
        ratio = replace(ratio, low=max(low, ratio.low), high=min(high, ratio.high))
        ratios[rows] = ratio(scores[rows])
        edges = np.histogram_bin_edges(some, HISTOGRAM_BINS)
        counts = [
            np.histogram(some[side], edges, weights=labels.weights[side])[0]
            for side in (labels.genuine, ~labels.genuine)
        ]
        parts[grade] = ratio, edges, np.array([count / count.sum() for count in counts])
    given = np.where(trials.raw.gives_ratio(scores), ratios, np.nan)
    validations = _validations(Tested(trials, trials.raw.deciding(scores), given), grades)
    return {grade: Scale(ratio, validations[grade], *histogram) for grade, (ratio, *histogram) in parts.items()}


def _curve(scores: Floats, trials: Trials) -> Roc | None:
    voted = trials.genuine[~np.isnan(scores)]
    if voted.all() or not voted.any():
        return None
    return thinned(roc(scores, trials.genuine, trials.labels().weights), RETINA_CURVE_STEPS)


def _validations(tested: Tested, grades: Indices) -> dict[Grade | Evidence, Validation]:
    """Return each grade's error rates and populations.

    The good grade lists every unaltered scan, by corpus. A poorer one lists its own exhibits together.
    The intervals also cover the trials that are left out of the expected rates.
    """
    counted = tested.against(Kind.SKILLED)
    trials = counted.trials
    found = dict[Grade | Evidence, Validation]()
    scans = trials.condition == 0
    stated = for_stating(trials)
    by_corpus = {
        (trials.corpora[corpus], later): scans & (trials.corpus == corpus) & (trials.later == later)
        for later, corpus in product((False, True), np.unique(trials.corpus))
    }
    labels, labels_of_all = trials[stated].labels(), trials.labels()
    for grade, rows in _graded(trials, grades):
        parts = by_corpus if grade == "good" else {(f"exhibits in {grade} condition", False): rows}
        populations = (
            _population(counted, name, later, part)
            for (name, later), part in parts.items()
            if trials.genuine[part].any()
        )
        pooled = error_rates(counted.scores[rows & stated], labels[rows[stated]])
        found[grade] = Validation(covering(pooled, counted.scores[rows], labels_of_all[rows]), tuple(populations))
    return found


def _population(tested: Tested, name: str, later: bool, rows: Mask) -> Population:
    part = tested.trials[rows]
    ratios = tested.log10_lr
    genuine, forged = part.signature_counts
    eer = roc(tested.scores[rows], part.genuine).eer if forged else None
    cost = cllr(ratios[rows], part.genuine) if forged and ratios is not None else None
    return Population(
        corpus=name, writers=part.writer_count, genuine=genuine, forged=forged, eer=eer, cllr=cost, later=later
    )
