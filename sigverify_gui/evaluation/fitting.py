"""Fitting each method on some writers' trials. Each fit returns a scorer for other writers' trials."""

import numpy as np

from sigverify_gui.base.arrays import Floats, Mask
from sigverify_gui.engine.evidence import Evidence, either_sign
from sigverify_gui.evaluation.folds import FEWEST_FORGED_WRITERS, Scorer
from sigverify_gui.evaluation.trials import Trials
from sigverify_gui.fusion.logistic import Linear, fit_logistic
from sigverify_gui.fusion.ratios import RatioMap, fit_ratio
from sigverify_gui.fusion.vote import Ensemble, fit_ensemble

RIDGE_WRITERS = 0.1  # over the number of writers: trials of one writer are far from independent


def fit_retinas(trials: Trials) -> Ensemble:
    return fit_ensemble(trials.raw.z_p, trials.genuine, trials.labels().weights)


def fit_vote(trials: Trials) -> Scorer:
    """Its scorer gives each retina's calibrated score, and then the vote's."""
    ensemble = fit_retinas(trials)

    def scorer(tested: Trials) -> Floats:
        calibrated = ensemble.calibrate(tested.raw.z_p)
        return np.column_stack([calibrated, ensemble.vote(calibrated)])

    return scorer


def for_stating(trials: Trials) -> Mask:
    """Return the rows that ratios and error rates rest on: every genuine signature, and the forgeries at their best.

    References from one sitting are alike, which makes forgeries easier to catch than an examiner's would.
    """
    return trials.genuine | ~trials.later


def fit_fusion(trials: Trials, features: Floats, free: Mask) -> tuple[Linear, RatioMap]:
    """Return weights under which the score is log10 of the ratio on these trials, and that ratio's bounds."""
    ridge = RIDGE_WRITERS / len(trials.forged_writers)
    shrunk = fit_logistic(features, trials.genuine, trials.labels().weights, ridge, free)
    rows = for_stating(trials)
    ratio = fit_ratio(shrunk(features[rows]), trials[rows].labels())
    fusion = Linear(ratio.slope * shrunk.weights, ratio.slope * shrunk.constant + ratio.constant)
    return fusion, RatioMap(1.0, 0.0, ratio.low, ratio.high)


def with_evidence(trials: Trials, evidence: Evidence, fewest_writers: int = FEWEST_FORGED_WRITERS) -> Trials | None:
    """Return the trials that have some kind of evidence, if enough writers' do. Failures stay with them."""
    if evidence == "shape":
        return trials
    grey = trials[trials.raw.grey == 1]
    writers = np.intersect1d(grey.forged_writers, grey.writer[grey.genuine])
    kept = (trials.raw.grey != 0) & np.isin(trials.writer, grey.writer[grey.genuine])
    return trials[kept] if len(writers) >= fewest_writers else None


def fit_evidence(trials: Trials, evidence: Evidence) -> tuple[Linear, RatioMap]:
    """Do what `fit_fusion` does, on all the features of one kind of evidence."""
    return fit_fusion(trials, trials.raw.features(evidence), either_sign(evidence))


def combined_scorer(scales: dict[Evidence, tuple[Linear, RatioMap]], originals: bool) -> Scorer:
    """Return the scorer that gives each trial's score and log10 ratio, on the evidence that a case would use."""

    def scorer(tested: Trials) -> Floats:
        columns = {}
        for evidence, (fusion, ratio) in scales.items():
            scores = fusion(tested.raw.features(evidence))
            columns[evidence] = np.column_stack([scores, ratio(scores)])
        return np.where(
            originals & (tested.raw.grey == 1)[:, None], columns.get("ink", columns["shape"]), columns["shape"]
        )

    return scorer


def fit_combined(trials: Trials, originals: bool) -> Scorer:
    scales: dict[Evidence, tuple[Linear, RatioMap]] = {"shape": fit_evidence(trials, "shape")}
    if originals and (grey := with_evidence(trials, "ink", FEWEST_FORGED_WRITERS - 1)):
        scales["ink"] = fit_evidence(grey, "ink")
    return combined_scorer(scales, originals)
