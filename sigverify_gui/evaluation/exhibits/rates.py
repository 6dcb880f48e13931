"""How often the method erred, or said nothing, under a condition."""

from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Mask
from sigverify_gui.engine.verification.verdict import Rate
from sigverify_gui.evaluation.exhibits.trials import ACCEPTED, NO_VERDICT, REJECTED, ExhibitTrials
from sigverify_gui.fusion.eer import eer_interval
from sigverify_gui.fusion.rates import Labels, resampled, wilson
from sigverify_gui.fusion.roc import roc


@dataclass(frozen=True)
class Outcomes:
    """The verdicts on the genuine signatures, or on the forgeries, as shares of all their trials."""

    wrong: Rate
    no_verdict: float


@dataclass(frozen=True)
class ExhibitRates:
    eer: Rate  # a trial without a score counts as an error
    genuine: Outcomes
    forged: Outcomes


def rates_of(trials: ExhibitTrials) -> ExhibitRates:
    """Return the rates. Each interval is the wider of a 95% bootstrap over writers and Wilson's 95% interval."""
    scores = np.where(np.isnan(trials.score), np.where(trials.genuine, -np.inf, np.inf), trials.score)
    labels = Labels(trials.genuine, np.ones(len(scores)), trials.writer, trials.signature, np.zeros_like(trials.writer))
    eer = Rate(roc(scores, trials.genuine).eer, *eer_interval(scores, labels))
    return ExhibitRates(eer, _outcomes(trials, trials.genuine, REJECTED), _outcomes(trials, ~trials.genuine, ACCEPTED))


def _outcomes(trials: ExhibitTrials, side: Mask, wrong_verdict: int) -> Outcomes:
    wrong = trials.verdict[side] == wrong_verdict
    writer = np.unique(trials.writer[side], return_inverse=True)[1]
    picks = resampled(writer.max() + 1)
    bootstrap = np.quantile((picks @ np.bincount(writer, wrong)) / (picks @ np.bincount(writer)), [0.025, 0.975])
    distinct = len(np.unique(trials.signature[side]))
    bounds = np.concatenate([bootstrap, wilson(np.array(wrong.mean()), distinct)]).clip(0, 1)
    rate = Rate(float(wrong.mean()), float(bounds.min()), float(bounds.max()))
    return Outcomes(rate, float(np.mean(trials.verdict[side] == NO_VERDICT)))
