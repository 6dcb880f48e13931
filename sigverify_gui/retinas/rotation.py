"""The turn that aligns a signature, read off its Viterbi path (Panton 2011, section 5.4.2)."""

from typing import TypeVar

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices
from sigverify_gui.retinas.ring import equal_shares

Degrees = TypeVar("Degrees", float, Floats)


def unwrap(path: Indices, states: int) -> Indices:
    """Return the path with a whole ring added each time it passes the last state."""
    unwrapped = np.array(path)
    unwrapped[1:] += states * (path[1:] < path[:-1]).cumsum()
    return unwrapped


def mean_lead(path: Indices, states: int) -> float:
    """Return how many states the path runs ahead of an upright signature's (equation 5.4.2)."""
    return float(np.mean(unwrap(path, states) - equal_shares(len(path), states)))


def rotation_deg(path: Indices, states: int) -> float:
    """Return the anticlockwise turn that aligns the signature, from -180 up to 180 (equation 5.4.3)."""
    return half_turns(mean_lead(path, states) * 360 / states)


def half_turns(degrees: Degrees) -> Degrees:
    """Return the same angle from -180 up to 180."""
    return (degrees + 180) % 360 - 180
