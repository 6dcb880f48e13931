"""Fitting the combined method's weights, together with what each limit of an exhibit costs."""

import numpy as np

from sigverify_gui.base.arrays import Floats, Mask
from sigverify_gui.engine.evidence import EITHER_SIGN, SHAPE_FEATURES
from sigverify_gui.engine.weighing import Weighing
from sigverify_gui.fusion.logistic import Linear

USUAL_LOSS, USUAL_INK_LOSS = 0.3, 0.3  # of a limit that the trials say nothing about
MOST_STEPS = 300


def fit_weighing(features: Floats, limits: Floats, genuine: Mask, weights: Floats, ridge: float) -> Weighing:
    """Return the weighing that gives the best natural log odds of genuine. Each class's weights must sum to 1.

    The ridge pulls the standardised weights towards 0, and the losses towards their usual values.
    """
    from scipy.optimize import minimize  # slow to import, and only fitting needs it

    mass, sign, count = weights / 2, np.where(genuine, 1.0, -1.0), limits.shape[1]
    centre = mass @ features
    spread = np.where(np.ptp(features, axis=0) > 0, np.sqrt(mass @ np.square(features - centre)), np.inf)
    both = np.column_stack([np.ones(len(mass)), (features - centre) / spread])
    shape = both[:, : SHAPE_FEATURES + 1]
    splits = np.cumsum([shape.shape[1], both.shape[1], count])
    usual = np.r_[np.zeros(splits[1]), np.full(count - 1, USUAL_LOSS), 0, np.full(count, USUAL_INK_LOSS)]

    def loss(values: Floats) -> tuple[float, Floats]:
        of_shape, of_both, losses, ink_losses = np.split(values, splits)
        alone, inked, visible, share = (
            shape @ of_shape,
            both @ of_both,
            np.exp(-limits @ losses),
            np.exp(-limits @ ink_losses),
        )
        score = visible * (alone + share * (inked - alone))
        costs = np.logaddexp(0, -sign * score)
        pull = -mass * sign * -np.expm1(-costs)
        by_ink = pull * visible * share
        gradient = np.r_[
            (pull * visible - by_ink) @ shape,
            by_ink @ both,
            -(pull * score) @ limits,
            (by_ink * (alone - inked)) @ limits,
        ]
        return mass @ costs + ridge / 2 * np.sum((values - usual) ** 2), gradient + ridge * (values - usual)

    signs = [(None if free else 0, None) for free in (True, *EITHER_SIGN)]
    # Not knowing that the ink is real bears on the ink pattern alone.
    bounds = [*signs[: SHAPE_FEATURES + 1], *signs, *[(0, None)] * (count - 1), (0, 0), *[(0, None)] * count]
    options = {"ftol": 1e-11, "gtol": 1e-7, "maxiter": MOST_STEPS}
    of_shape, of_both, losses, ink_losses = np.split(
        minimize(loss, usual, jac=True, bounds=bounds, method="L-BFGS-B", options=options).x, splits
    )

    def linear(values: Floats) -> Linear:
        slopes = values[1:] / spread[: len(values) - 1]
        return Linear(slopes, float(values[0] - slopes @ centre[: len(slopes)]))

    return Weighing(linear(of_shape), linear(of_both), losses, ink_losses)
