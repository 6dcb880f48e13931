"""Logistic regression whose weights can be kept from rewarding a worse match."""

from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Floats, Mask, Record


@dataclass(frozen=True)
class Linear(Record):
    """A weighted sum plus a constant, from (..., features) to (...)."""

    weights: Floats
    constant: float

    def __call__(self, features: Floats) -> Floats:
        return np.asarray((features * self.weights).sum(-1) + self.constant)

    def towards(self, other: "Linear", share: float) -> "Linear":
        """Return the function that lies `share` of the way to another."""
        weights = self.weights + share * (other.weights - self.weights)
        return Linear(weights, self.constant + share * (other.constant - self.constant))


def fit_logistic(
    features: Floats, genuine: Mask, weights: Floats, ridge: float = 1e-3, free: Mask | None = None
) -> Linear:
    """Return the natural log odds of genuine, with the two classes weighing the same.

    No weight is negative, except in the columns marked `free`. The ridge acts on standardised columns.
    """
    from scipy.optimize import minimize  # slow to import, and only fitting needs it

    mass = weights / np.where(genuine, weights[genuine].sum(), weights[~genuine].sum()) / 2
    centre = mass @ features
    # A constant column is scaled to nothing: standardising its rounding errors would give it a huge weight.
    spread = np.where(np.ptp(features, axis=0) > 0, np.sqrt(mass @ np.square(features - centre)), np.inf)
    signed = np.column_stack([(features - centre) / spread, np.ones(len(mass))]) * np.where(genuine, 1, -1)[:, None]
    penalty = np.append(np.full(len(centre), ridge), 0)

    def loss(values: Floats) -> tuple[float, Floats]:
        margin = signed @ values
        costs = np.logaddexp(0, -margin)
        return mass @ costs + penalty @ values**2 / 2, penalty * values - (mass * np.exp(-margin - costs)) @ signed

    unbounded = np.append(np.zeros(len(centre), bool) if free is None else free, True)
    bounds = [(None if either_sign else 0, None) for either_sign in unbounded]
    options = {"ftol": 1e-13, "gtol": 1e-9}
    fitted = minimize(loss, np.zeros(len(penalty)), jac=True, bounds=bounds, method="L-BFGS-B", options=options).x
    slopes = fitted[:-1] / spread
    return Linear(slopes, float(fitted[-1] - slopes @ centre))
