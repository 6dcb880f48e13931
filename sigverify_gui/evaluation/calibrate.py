"""Fitting a profile, and measuring its error rates on writers that the fitting did not see."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sigverify_gui.base.arrays import Floats
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.work import Progress, in_parallel, serial_blas, silent
from sigverify_gui.engine.profile import REFERENCE_COUNTS, Population, Profile, Tier, Validation
from sigverify_gui.engine.writer import Settings
from sigverify_gui.evaluation.corpus import Corpus
from sigverify_gui.evaluation.folds import FEWEST_FORGED_WRITERS, Partition, Scorer, for_fitting, held_out
from sigverify_gui.evaluation.protocol import Protocol
from sigverify_gui.evaluation.scoring import score
from sigverify_gui.evaluation.trials import Kind, Trials
from sigverify_gui.fusion.rates import error_rates, thinned
from sigverify_gui.fusion.roc import Roc, roc
from sigverify_gui.fusion.vote import Ensemble, fit_ensemble
from sigverify_gui.version import ENGINE_VERSION

RETINA_CURVE_STEPS = 61


def calibrate(
    corpora: Sequence[Corpus],
    name: str,
    credits: Sequence[str] = (),
    settings: Settings | None = None,
    cache: Path | None = None,
    progress: Progress = silent,
) -> Profile:
    """Fit a profile at each number of references that enough writers have signatures for."""
    settings = settings or Settings()
    scored = score(corpora, [Protocol(count) for count in REFERENCE_COUNTS], settings, cache, progress)
    return fit_profile(scored, name, credits, settings, progress)


@serial_blas
def fit_profile(
    scored: Sequence[Trials | None], name: str, credits: Sequence[str], settings: Settings, progress: Progress
) -> Profile:
    """Fit a profile on the trials at each of `REFERENCE_COUNTS`."""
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
    tiers = tuple(in_parallel(lambda task: _fit_tier(*task), usable, "Fitting", progress))
    return Profile(name, ENGINE_VERSION, settings, tiers, tuple(credits), usable[0][1].fingerprints)


def _ensemble(trials: Trials) -> Ensemble:
    return fit_ensemble(trials.raw.z_p, trials.genuine, trials.labels().weights)


def fit_vote(trials: Trials) -> Scorer:
    """Fit the retina vote. Its scorer gives each retina's calibrated score, and then the vote's."""
    ensemble = _ensemble(trials)

    def scorer(tested: Trials) -> Floats:
        calibrated = ensemble.calibrate(tested.raw.z_p)
        return np.column_stack([calibrated, ensemble.vote(calibrated)])

    return scorer


def _fit_tier(references: int, trials: Trials) -> Tier:
    tested = held_out(trials, fit_vote, Partition(repeats=1))
    *retinas, vote = tested.scores.T
    curves = tuple(_curve(one, tested.trials) for one in retinas)
    return Tier(references, _ensemble(for_fitting(trials)), curves, _validation(vote, tested.trials))


def _curve(scores: Floats, trials: Trials) -> Roc | None:
    voted = trials.genuine[~np.isnan(scores)]
    if voted.all() or not voted.any():
        return None
    return thinned(roc(scores, trials.genuine, trials.labels().weights), RETINA_CURVE_STEPS)


def _validation(scores: Floats, trials: Trials) -> Validation:
    scores = trials.counting_failures(scores)
    populations = []
    for corpus in np.unique(trials.corpus):
        rows = trials.corpus == corpus
        genuine, forged = (len(np.unique(trials.file[rows & side])) for side in (trials.genuine, ~trials.genuine))
        eer = roc(scores[rows], trials.genuine[rows]).eer if forged else None
        populations.append(
            Population(trials.corpora[corpus], len(np.unique(trials.writer[rows])), genuine, forged, eer)
        )
    return Validation(error_rates(scores, trials.labels()), tuple(populations))
