"""The condition of an exhibit: what limits how much of a comparison can be seen. A limit only ever weakens evidence."""

import math
from dataclasses import astuple, dataclass
from typing import Literal, get_args

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Mask
from sigverify_gui.base.messages import Message, message
from sigverify_gui.imaging.appearance import Look

Grade = Literal["good", "fair", "poor", "very poor"]
GRADES: tuple[Grade, ...] = get_args(Grade)
GRADE_FLOORS = 0.75, 0.5, 0.25  # of the share of the evidence that is left
AMPLE_RADIUS_PX = 90.0
# A whole signature can fit some part a little better by chance. From there, the limit for cuts rises to 2.
PART_GAINS = 0.08, 0.48


@dataclass(frozen=True)
class Limit:
    """A way in which a signature's appearance can differ from the ideal, or from the references'.

    It is 0 within `slack`, and 1 at `unit` beyond that, which is about what a typical poor exhibit has.
    """

    look: Look
    way: Literal["worse", "either", "more", "less"]  # the worse of the two sides, or a difference between them
    slack: float
    unit: float
    worse: int = 1  # the sign of the change that is for the worse


LIMITS = {
    "resolution": Limit(Look.RADIUS, "worse", -math.log(AMPLE_RADIUS_PX), 0.5, worse=-1),
    "pen-width": Limit(Look.PEN, "either", 0.3, 0.8),
    "grain": Limit(Look.GRAIN, "either", 0.25, 0.6),
    "pressure": Limit(Look.PRESSURE, "either", 0.12, 0.2),
    "copy": Limit(Look.GREY, "either", 0, 1, worse=-1),
    "black-and-white": Limit(Look.GREY, "worse", -1, 1, worse=-1),
    "broken": Limit(Look.ENDS, "either", 0.35, 0.8),
    "ragged": Limit(Look.FORKS, "more", 0.25, 0.4),
    "tremor": Limit(Look.TREMOR, "more", 0.25, 0.6),
    "cut": Limit(Look.CUTS, "more", 1, 2),
    "hidden": Limit(Look.HIDDEN, "worse", 0.01, 0.25),
    "touched": Limit(Look.TOUCHED, "worse", 0.01, 0.3),
    "doubt": Limit(Look.DOUBT, "worse", 0.02, 0.3),
    "extra-line": Limit(Look.LENGTH, "more", 0.15, 0.2),
    "less-line": Limit(Look.LENGTH, "less", 0.15, 0.2),
    "stray-mark": Limit(Look.STRAY_GAP, "more", 0.05, 0.15),
    "proportions": Limit(Look.ELONGATION, "either", 0.2, 0.4),
}
"""The limits, by their keys in the message catalogue.

`limits` returns two more columns: proportions that the stroke matcher corrected, and ink not known to be real.
"""

_LOOKS, _WAYS, _SLACKS, _UNITS, _SIGNS = map(np.array, zip(*map(astuple, LIMITS.values()), strict=True))
_IS_WORSE, _IS_EITHER, _IS_LESS = (way == _WAYS for way in ("worse", "either", "less"))

OF_THE_PEN = [[*LIMITS].index(name) for name in ("pen-width", "grain", "pressure")]
CAUSES = ("cut", "resolution", "doubt")  # limits that can cause others: a ragged line, or too much or too little line
PLAIN = 0.8  # a limit of at least this much plainly applies
CUT, TREMOR, PROPORTIONS = map([*LIMITS].index, ("cut", "tremor", "proportions"))


def limits(own: Floats, usual: Floats, warped: Mask, part_gain: Floats, originals: Mask | bool) -> Floats:
    """Return how far each limit applies, from 0 to 3, as (..., len(LIMITS) + 2).

    `own` is the signature's appearance and `usual` the references' mean one. `warped` says that its proportions were
    corrected, and `originals` that both sides were declared to be real ink. `part_gain` is how much better the two
    sides fit with a part taken out of one. A part is taken to be missing as far as that or the picture shows it.
    """
    ours, theirs = _SIGNS * own[..., _LOOKS], _SIGNS * usual[..., _LOOKS]
    gaps = np.where(_IS_LESS | (_IS_EITHER & (ours < theirs)), theirs - ours, ours - theirs)
    amounts = ((np.where(_IS_WORSE, np.maximum(ours, theirs), gaps) - _SLACKS) / _UNITS).clip(0, 3)
    amounts[..., CUT] = np.maximum(amounts[..., CUT], np.interp(part_gain, PART_GAINS, (0, 2)))
    proportions = amounts[..., PROPORTIONS]
    real_ink = originals & (own[..., Look.GREY] + usual[..., Look.GREY] == 2)
    last = np.stack([proportions * ~warped, proportions * warped, 1.0 - real_ink], axis=-1)
    return np.concatenate([amounts[..., :PROPORTIONS], last], axis=-1)


def chief_limit(own: Floats, usual: Floats, limits: Floats, losses: Floats) -> Message:
    """Return the message that names an exhibit's main limit and its remedy.

    That is the limit with the largest loss, unless one of `CAUSES` plainly applies.
    """
    causes = (name for name in CAUSES if limits[[*LIMITS].index(name)] >= PLAIN)
    name = next(causes, [*LIMITS][min(int(losses.argmax()), len(LIMITS) - 1)])
    limit = LIMITS[name]
    theirs_is_worse = limit.worse * (usual[limit.look] - own[limit.look]) > 0
    side = message("limit.the-references" if theirs_is_worse else "limit.this-signature")
    return message(f"limit.{name}", side=side)


def poorest_reference(cause: Message, looks: Floats) -> int | None:
    """Return which reference most has what `chief_limit` gave; None where that lies in the questioned signature."""
    if cause.arguments["side"] != message("limit.the-references"):
        return None
    limit = LIMITS[cause.code.removeprefix("limit.")]
    return int(np.argmax(limit.worse * looks[:, limit.look]))


def grade_of(visible: Floats) -> Indices:
    """Return indices into `GRADES`, from the share of the evidence that is left."""
    return np.asarray(np.digitize(visible, GRADE_FLOORS))
