"""Fitting the combined method's weights, together with what each limit of an exhibit costs."""

import numpy as np

from sigverify_gui.base.arrays import Floats, Mask
from sigverify_gui.engine.verification.matchers import all_features
from sigverify_gui.engine.verification.weighing import Weighing
from sigverify_gui.fusion.logistic import Linear

USUAL_LOSS, USUAL_INK_LOSS = 0.3, 0.3  # of a limit that the trials say nothing about
MOST_STEPS = 300


def fit_weighing(
    shape: Linear, features: Floats, limits: Floats, genuine: Mask, weights: Floats, ridge: float, least_losses: Floats
) -> Weighing:
    """Fit the weighing that gives the best natural log odds of genuine.

    `shape`, the score without the ink, is fixed. `features` is (trials, features) and `limits` is (trials, limits).
    Each class's `weights` must sum to 1. The ridge pulls the standardised weights towards 0, and the losses towards
    their usual values. `least_losses` is (2, limits): the lowest that each may cost the whole score, and the ink.
    """
    from scipy.optimize import minimize  # slow to import, and only fitting needs it

    mass = weights / 2
    sign = np.where(genuine, 1.0, -1.0)
    count = limits.shape[1]
    centre = mass @ features
    alone = shape(features[:, : len(shape.weights)])
    spread = np.where(np.ptp(features, axis=0) > 0, np.sqrt(mass @ np.square(features - centre)), np.inf)
    standard = np.column_stack([np.ones(len(mass)), (features - centre) / spread])
    splits = np.cumsum([standard.shape[1], count])
    usual = np.r_[np.zeros(splits[0]), np.full(count - 1, USUAL_LOSS), 0, np.full(count, USUAL_INK_LOSS)]

    def loss(values: Floats) -> tuple[float, Floats]:
        with_ink, losses, ink_losses = np.split(values, splits)
        more = standard @ with_ink - alone
        visible = np.exp(-limits @ losses)
        share = np.exp(-limits @ ink_losses)
        score = visible * (alone + share * more)
        costs = np.logaddexp(0, -sign * score)
        pull = mass * sign * np.expm1(-costs)
        by_ink = pull * visible * share
        gradient = np.r_[by_ink @ standard, -(pull * score) @ limits, -(by_ink * more) @ limits]
        return mass @ costs + ridge / 2 * np.sum((values - usual) ** 2), gradient + ridge * (values - usual)

    free_signs = [True, *(feature.either_sign for feature in all_features().values())]
    bounds: list[tuple[float | None, float | None]] = [(None if free else 0, None) for free in free_signs]
    # Not knowing that the ink is real bears on the ink pattern alone.
    bounds += [(least, None) for least in least_losses[0, :-1]]
    bounds.append((0, 0))
    bounds += [(least, None) for least in least_losses[1]]
    options = {"ftol": 1e-11, "gtol": 1e-7, "maxiter": MOST_STEPS}
    fitted = minimize(loss, usual, jac=True, bounds=bounds, method="L-BFGS-B", options=options).x
    with_ink, losses, ink_losses = np.split(fitted, splits)
    slopes = with_ink[1:] / spread
    line = Linear(slopes, float(with_ink[0] - slopes @ centre))
    return Weighing(tuple(all_features()), shape, line, losses, ink_losses)
