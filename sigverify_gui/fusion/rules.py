"""Fusion rules. Each turns (trials, classifiers) scores into one score a trial; a new one is a row of `RULES`."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from sigverify_gui.base.arrays import Floats
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.parallel import serial_blas
from sigverify_gui.fusion import boolean
from sigverify_gui.fusion.logistic import fit_logistic
from sigverify_gui.fusion.normalise import NORMALISATIONS
from sigverify_gui.fusion.parzen import fit_density
from sigverify_gui.fusion.roc import roc
from sigverify_gui.fusion.training import Entry, Training, Transform
from sigverify_gui.fusion.vote import aucs, majority

Fit = Callable[[Training], Transform]
TRIMMED_SHARE = 0.2  # at each end
LEAST_FACTOR = 1e-6  # of a product, so that one zero does not hide every other score


def _mean(scores: Floats, weights: Floats | float = 1.0) -> Floats:
    """Return the weighted mean of each row's voters; NaN where there are none."""
    mass = np.where(np.isnan(scores), 0, weights)
    total = mass.sum(1)
    return np.asarray((np.where(mass > 0, scores, 0) * mass).sum(1) / np.where(total > 0, total, np.nan))


def _trimmed_mean(share: float, scores: Floats) -> Floats:
    """Return each row's mean without a share of its voters at each end. A half leaves the median."""
    voters = np.count_nonzero(~np.isnan(scores), axis=1, keepdims=True)
    cut = np.minimum(np.floor(share * voters), (voters - 1) // 2)
    place = np.arange(scores.shape[1])
    return _mean(np.sort(scores, axis=1), ((place >= cut) & (place < voters - cut)).astype(float))


_lowest = partial(np.fmin.reduce, axis=1)
_highest = partial(np.fmax.reduce, axis=1)


def _fixed(rule: Transform) -> Fit:
    return lambda _: rule


def _after(first: Fit, then: Fit) -> Fit:
    """Return the fit that learns a second step from what the first gives."""

    def fit(training: Training) -> Transform:
        prepare = first(training)
        finish = then(Training(prepare(training.scores), training.genuine))
        return lambda scores: finish(prepare(scores))

    return fit


_on_decisions = partial(_after, NORMALISATIONS["g-r"].fit)  # each classifier gets its own threshold
_on_finite = partial(_after, Training.filler)


def _competence(training: Training) -> Floats:
    """Return the log odds that each classifier is right at equal errors: the best weights for independent voters."""
    filled = training.filler()(training.scores)
    errors = np.clip([roc(column, training.genuine).eer for column in filled.T], 1e-3, 0.499)
    return np.asarray(np.log((1 - errors) / errors))


def _weighted_majority(training: Training) -> Transform:
    weights = _competence(training)

    def vote(scores: Floats) -> Floats:
        order = np.argsort(-scores, axis=1)
        falling = np.take_along_axis(scores, order, axis=1)
        behind = np.cumsum(np.where(np.isnan(falling), 0, weights[order]), axis=1)
        return np.asarray(falling[np.arange(len(scores)), (2 * behind >= behind[:, -1:] - 1e-12).argmax(1)])

    return vote


def _weighted_sum(training: Training) -> Transform:
    """Least squares against the labels, which is Fisher's direction, with no negative weight."""
    from scipy.optimize import nnls

    mass = training.balanced
    centred = (training.scores - mass @ training.scores) * np.sqrt(mass)[:, None]
    weights = nnls(centred, (training.genuine - 0.5) * np.sqrt(mass))[0]
    middle = mass @ training.scores @ weights
    return lambda scores: scores @ weights - middle


def _parzen_ratio(training: Training, columns: list[int]) -> Transform:
    points = training.scores[:, columns]
    genuine, forged = (
        fit_density(points[side], points.min(0), points.max(0)) for side in (training.genuine, ~training.genuine)
    )
    return lambda scores: genuine(scores[:, columns]) - forged(scores[:, columns])


def _parzen_product(training: Training) -> Transform:
    ratios = [_parzen_ratio(training, [column]) for column in range(training.scores.shape[1])]
    return lambda scores: np.sum([ratio(scores) for ratio in ratios], axis=0)


def _two_columns(training: Training) -> Transform:
    """Reduce more than two classifiers to the best one and the mean of the rest."""
    if training.scores.shape[1] <= 2:
        return lambda scores: scores
    best = int(aucs(training.scores, training.genuine).argmax())
    return lambda scores: np.column_stack([scores[:, best], np.delete(scores, best, axis=1).mean(1)])


def _parzen_joint(training: Training) -> Transform:
    return _parzen_ratio(training, list(range(training.scores.shape[1])))


RULES = {
    "min": Entry(_fixed(_lowest)),
    "max": Entry(_fixed(_highest)),
    "median": Entry(_fixed(partial(_trimmed_mean, 0.5))),
    "sum": Entry(_fixed(_mean)),
    "trimmed-mean": Entry(_fixed(partial(_trimmed_mean, TRIMMED_SHARE))),
    "product": Entry(
        _fixed(lambda scores: np.exp(_mean(np.log(np.maximum(scores, LEAST_FACTOR))))), needs_unit_scores=True
    ),
    "rms": Entry(_fixed(lambda scores: np.sqrt(_mean(np.square(scores)))), needs_unit_scores=True),
    "and": Entry(_on_decisions(_fixed(_lowest)), orders_only=True),
    "or": Entry(_on_decisions(_fixed(_highest)), orders_only=True),
    "majority": Entry(_on_decisions(_fixed(majority)), orders_only=True),
    "weighted-majority": Entry(_on_decisions(_weighted_majority), orders_only=True),
    "haker": Entry(boolean.haker, orders_only=True),
    "iterative-boolean": Entry(boolean.iterative_boolean, orders_only=True),
    "weighted-mean": Entry(lambda training: partial(_mean, weights=_competence(training))),
    "weighted-sum": Entry(_on_finite(_weighted_sum)),
    "logistic": Entry(_on_finite(lambda training: fit_logistic(training.scores, training.genuine, training.balanced))),
    "parzen-product": Entry(_on_finite(_parzen_product)),
    "parzen-joint": Entry(_on_finite(_after(_two_columns, _parzen_joint))),
}


@serial_blas
def fit_rule(rule: str, scores: ArrayLike, genuine: ArrayLike, normalisation: str = "histogram") -> Transform:
    """Fit a normalisation and a rule on (trials, classifiers) scores, and return the function that fuses new ones.

    NaN is an abstention. A trial on which every classifier abstains gets NaN.
    """
    for name, table in ((rule, RULES), (normalisation, NORMALISATIONS)):
        if name not in table:
            raise SigverifyError(f"There is no “{name}”; choose from {', '.join(table)}.")
    if not suits(rule, normalisation):
        raise SigverifyError(f"The {rule} rule needs scores from 0 to 1, which “{normalisation}” does not give.")
    fit = RULES[rule].fit if RULES[rule].orders_only else _after(NORMALISATIONS[normalisation].fit, RULES[rule].fit)
    training = Training(np.asarray(scores, float), np.asarray(genuine))
    if training.genuine.all() or not training.genuine.any():
        raise SigverifyError("Fitting a rule needs both genuine signatures and forgeries.")
    fuse = fit(training)
    columns = training.scores.shape[1]

    def checked(new: Floats) -> Floats:
        new = np.asarray(new, float)
        if new.ndim != 2 or new.shape[1] != columns:
            raise SigverifyError(f"The rule was fitted on {columns} classifiers; give a table with as many columns.")
        return np.where(np.isnan(new).all(1), np.nan, fuse(new))

    return checked


def suits(rule: str, normalisation: str) -> bool:
    """Say whether a normalisation gives scores in the range that a rule needs."""
    return not (RULES[rule].needs_unit_scores and normalisation == "z")
