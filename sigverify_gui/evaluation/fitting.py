"""Fitting each method on some writers' trials. Each fit returns a scorer for other writers' trials."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from sigverify_gui.base.arrays import Floats, Mask
from sigverify_gui.engine.verification.condition import GRADES, OF_THE_PEN, grade_of
from sigverify_gui.engine.verification.matchers import all_features
from sigverify_gui.engine.verification.weighing import Weighing
from sigverify_gui.evaluation.folds import Scorer
from sigverify_gui.evaluation.trials import Trials
from sigverify_gui.evaluation.weighing import fit_weighing
from sigverify_gui.fusion.logistic import Linear, fit_logistic
from sigverify_gui.fusion.rates import Labels
from sigverify_gui.fusion.ratios import RatioMap, fit_ratio
from sigverify_gui.fusion.vote import Ensemble, fit_ensemble

RIDGE_WRITERS = 0.1  # over the number of writers: trials of one writer are far from independent
# The least that another pen costs the whole score, and the ink. Too few writers change pens for a fit to learn it.
OTHER_PEN_LOSSES = 0.15, 1.0
MOST_ODDS = 2.5  # in natural logs; a rare trial must not weigh more than a dozen others


def fit_retinas(trials: Trials) -> Ensemble:
    """Fit the retinas' ensemble on the unaltered scans, since the thesis's method knows nothing of conditions."""
    scans = trials[trials.condition == 0]
    return fit_ensemble(scans.raw.z_p, scans.genuine, scans.labels().weights)


def fit_vote(trials: Trials) -> Scorer:
    """Fit the retina vote. The scorer gives (trials, retinas + 1): each retina's calibrated score, then the vote's."""
    ensemble = fit_retinas(trials)

    def scorer(tested: Trials) -> Floats:
        calibrated = ensemble.calibrate(tested.raw.z_p)
        return np.column_stack([calibrated, ensemble.vote(calibrated)])

    return scorer


def for_stating(trials: Trials) -> Mask:
    """Return the rows that stated ratios and error rates rest on: all but the forgeries of later-sitting draws.

    There the references are from one sitting and so alike, which mostly makes forgeries easier to catch than an
    examiner's references would. Simulated exhibits are always kept.
    """
    return trials.genuine | ~trials.later | (trials.condition > 0)


def _ridge(trials: Trials) -> float:
    return RIDGE_WRITERS / len(trials.forged_writers)


def _fit_line(trials: Trials, names: Sequence[str]) -> Linear:
    free = np.array([all_features()[name].either_sign for name in names])
    return fit_logistic(trials.raw.features(names), trials.genuine, trials.labels().weights, _ridge(trials), free)


def fit_part(trials: Trials, names: Sequence[str]) -> Scorer:
    """Fit some of the combined method's features alone, with no regard to the exhibit's condition."""
    line = _fit_line(trials, names)
    return lambda tested: line(tested.raw.features(names))


def pen_blind(trials: Trials) -> Labels:
    """Return labels under which a pen like the references' is as common in forgeries as in genuine signatures.

    In the corpora a writer mostly keeps one pen and a forger has another. A fit would take that for evidence.
    """
    labels = trials.labels()
    pens = trials.raw.limits()[:, OF_THE_PEN]
    odds = fit_logistic(pens, labels.genuine, labels.weights, _ridge(trials), np.ones(len(OF_THE_PEN), bool))(pens)
    weights = labels.weights * (1 + np.exp(np.where(labels.genuine, -odds, odds).clip(-MOST_ODDS, MOST_ODDS)))
    totals = np.where(labels.genuine, weights[labels.genuine].sum(), weights[~labels.genuine].sum())
    return replace(labels, weights=weights / totals)


def fit_combined(trials: Trials) -> tuple[Weighing, RatioMap]:
    """Return weights under which the score is log10 of the ratio on these trials, and that ratio's bounds."""
    declared = (trials.condition == 0) & (trials.row % 2 == 0)  # a scan as it came may be declared an original, or not
    raw = trials.raw
    rows = for_stating(trials)
    inkless = [name for name, feature in all_features().items() if not feature.uses_ink]
    alone = _fit_line(trials[trials.condition == 0], inkless)
    limits = raw.limits(declared)
    weights = pen_blind(trials).weights
    least = np.outer(OTHER_PEN_LOSSES, np.isin(np.arange(limits.shape[1]), OF_THE_PEN))
    shrunk = fit_weighing(alone, raw.features(all_features()), limits, trials.genuine, weights, _ridge(trials), least)
    ratio = fit_ratio(shrunk(raw).score[rows], pen_blind(trials[rows]))
    shape, with_ink = (
        Linear(ratio.slope * line.weights, ratio.slope * line.constant + ratio.constant)
        for line in (shrunk.shape, shrunk.with_ink)
    )
    return replace(shrunk, shape=shape, with_ink=with_ink), RatioMap(1.0, 0.0, ratio.low, ratio.high)


def combined_scorer(weighing: Weighing, ratios: Mapping[str, RatioMap], originals: bool) -> Scorer:
    """Return the scorer that gives each trial's score, its log10 ratio or NaN, and its grade, as a case would."""

    def scorer(tested: Trials) -> Floats:
        weighed = weighing(tested.raw, originals)
        grades = grade_of(weighed.visible)
        stated = np.full(len(tested), np.nan)
        for number, grade in enumerate(GRADES):
            rows = (grades == number) & tested.raw.gives_ratio(weighed.score)
            stated[rows] = ratios[grade](weighed.score[rows]) if grade in ratios else np.nan
        return np.column_stack([weighed.score, stated, grades])

    return scorer


def refitted_scorer(trials: Trials, originals: bool = False) -> Scorer:
    """Fit the combined method on some trials, and return its `combined_scorer`, with one ratio map for all grades."""
    weighing, ratio = fit_combined(trials)
    return combined_scorer(weighing, dict.fromkeys(GRADES, ratio), originals)
