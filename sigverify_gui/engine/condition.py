"""The condition of an exhibit: what limits how much of a comparison can be seen. A limit only ever weakens evidence."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Mask
from sigverify_gui.imaging.appearance import Look

Grade = Literal["good", "fair", "poor", "very poor"]
GRADES: tuple[Grade, ...] = get_args(Grade)
GRADE_FLOORS = 0.75, 0.5, 0.25  # of the share of the evidence that is left
AMPLE_RADIUS_PX = 90.0
_ORIGINAL, _RESCAN = "The original would help.", "A 600 dpi scan of the original would help."
_CLEANING = "Check its box and its cleaning."


@dataclass(frozen=True)
class Limit:
    """A way in which a signature's appearance can differ from the ideal, or from the references'.

    It is 0 within `slack`, and 1 at `unit` beyond that, which is about what a typical poor exhibit has.
    """

    look: Look
    way: Literal["worse", "either", "more", "less"]  # the worse of the two sides, or a difference between them
    slack: float
    unit: float
    seen: str  # {side} is the questioned signature or the references, whichever is the worse
    remedy: str
    worse: int = 1  # the sign of the change that is for the worse

    def of(self, own: Floats, usual: Floats) -> Floats:
        own, usual = self.worse * own[..., self.look], self.worse * usual[..., self.look]
        amount = {
            "worse": np.maximum(own, usual),
            "either": np.abs(own - usual),
            "more": own - usual,
            "less": usual - own,
        }
        return np.asarray(((amount[self.way] - self.slack) / self.unit).clip(0, 3))

    def sentence(self, own: Floats, usual: Floats) -> str:
        theirs = self.worse * (usual[self.look] - own[self.look]) > 0
        return f"{self.seen.format(side='the references' if theirs else 'this signature')}. {self.remedy}"


_PEN = "References in a like pen would help."
LIMITS = {
    "resolution": Limit(
        Look.RADIUS, "worse", -math.log(AMPLE_RADIUS_PX), 0.5, "the writing is small in pixels in {side}", _RESCAN, -1
    ),
    "pen-width": Limit(Look.PEN, "either", 0.3, 0.8, "the line is much broader in {side}", _PEN),
    "grain": Limit(Look.GRAIN, "either", 0.25, 0.6, "the ink is much grainier in {side}", _PEN),
    "pressure": Limit(Look.PRESSURE, "either", 0.12, 0.2, "the ink is far more uneven in {side}", _PEN),
    "copy": Limit(Look.GREY, "either", 0, 1, "the ink has no grey levels in {side}, as in a copy", _ORIGINAL, -1),
    "black-and-white": Limit(Look.GREY, "worse", -1, 1, "the ink has no grey levels in {side}", _ORIGINAL, -1),
    "broken": Limit(Look.ENDS, "either", 0.35, 0.8, "the line is in far more pieces in {side}", _ORIGINAL),
    "ragged": Limit(Look.FORKS, "more", 0.25, 0.4, "its line is more ragged than the references'", _RESCAN),
    "tremor": Limit(
        Look.TREMOR,
        "more",
        0.25,
        0.6,
        "its line wavers more than the references', as in a coarse copy or an unsteady hand",
        "The original, and references of the same date, would help.",
    ),
    "cut": Limit(
        Look.CUTS, "more", 0, 3, "it runs off the edge of its picture or box", "A picture of all of it would help."
    ),
    "hidden": Limit(
        Look.HIDDEN,
        "worse",
        0.01,
        0.25,
        "part of the line is hidden in {side}",
        "A colour scan of the original may help.",
    ),
    "touched": Limit(
        Look.TOUCHED, "worse", 0.01, 0.3, "other marks had to be parted from the line in {side}", "Check the cleaning."
    ),
    "doubt": Limit(
        Look.DOUBT, "worse", 0.02, 0.3, "pen and print are hard to tell apart in {side}", "Check the cleaning."
    ),
    "extra-line": Limit(
        Look.LENGTH, "more", 0.15, 0.2, "it holds more line than the references, as other marks would add", _CLEANING
    ),
    "less-line": Limit(
        Look.LENGTH, "less", 0.15, 0.2, "it holds less line than the references, so some may be lost", _CLEANING
    ),
    "stray-mark": Limit(Look.STRAY_GAP, "more", 0.05, 0.15, "a mark lies far from the rest of it", _CLEANING),
    "proportions": Limit(
        Look.ELONGATION,
        "either",
        0.2,
        0.4,
        "its proportions are not the references', as after a squeeze, a tilt or a cut",
        "A flat scan of all of it would help.",
    ),
}
"""By name. `limits` gives the last again where it was undone, and then 1 unless the ink is known to be real."""

OF_THE_PEN = [[*LIMITS].index(name) for name in ("pen-width", "grain", "pressure")]
CAUSES, PLAIN = ("resolution", "doubt"), 0.8  # of a ragged line, or of too much or too little
TREMOR, PROPORTIONS = map([*LIMITS].index, ("tremor", "proportions"))


def limits(own: Floats, usual: Floats, warped: Mask, originals: Mask | bool) -> Floats:
    """Return how far each limit applies, from a signature's appearance and the references' mean one."""
    *others, proportions = (limit.of(own, usual) for limit in LIMITS.values())
    real_ink = originals & (own[..., Look.GREY] + usual[..., Look.GREY] == 2)
    return np.stack([*others, proportions * ~warped, proportions * warped, 1.0 - real_ink], axis=-1)


def chief_limit(limits: Floats, losses: Floats) -> Limit:
    """Return the limit that costs the most, unless one that would cause the others plainly applies."""
    causes = (name for name, value in zip(LIMITS, limits, strict=False) if name in CAUSES and value >= PLAIN)
    return LIMITS[next(causes, [*LIMITS][min(int(losses.argmax()), len(LIMITS) - 1)])]


def grade_of(visible: Floats) -> Indices:
    """Return indices into `GRADES`, from the share of the evidence that is left."""
    return np.asarray(np.digitize(visible, GRADE_FLOORS))
