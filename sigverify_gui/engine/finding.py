"""From raw scores to a finding. No threshold is in it."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from sigverify_gui.base.arrays import Floats, Record
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.engine.profile import Profile, Tier
from sigverify_gui.engine.writer import Measurement, WriterModel

Method = Literal["retina-vote"]
METHODS: tuple[Method, ...] = get_args(Method)
DEFAULT_METHOD: Method = "retina-vote"
LARGE_ROTATION_DEG = 30.0  # Panton (2011), section 5.4.5


def checked_method(method: str) -> Method:
    if method not in METHODS:
        raise SigverifyError(f"There is no method “{method}”; choose {' or '.join(METHODS)}.")
    return method


@dataclass(frozen=True)
class Caveat:
    """A warning that belongs to a finding, and so reaches the report."""

    code: str
    message: str
    withholds: bool = False  # no verdict is given while it stands


@dataclass(frozen=True)
class Finding(Record):
    """What the evidence shows. Without a `score` there is a `reason`."""

    reason: str | None = None
    score: float | None = None
    rotation_deg: float | None = None
    retina_scores: Floats | None = None  # calibrated; NaN where a retina abstains
    caveats: tuple[Caveat, ...] = ()

    def describe(self) -> str:
        return f"score {self.score:+.2f}" + "".join(f", warning “{caveat.code}”" for caveat in self.caveats)


def applicable_tier(model: WriterModel, profile: Profile) -> Tier | Caveat:
    """Return the part of a profile that holds for a writer, or why none does."""
    if not profile.fits(model.settings):
        message = (
            f"The profile “{profile.name}” was fitted with other settings or another engine version. "
            "It must be fitted again before it can give a verdict."
        )
        return Caveat("profile-mismatch", message, withholds=True)
    count, fewest = len(model.digests), profile.tiers[0].references
    message = f"A verdict needs at least {fewest} distinct references, and this case has {count}."
    return profile.tier(count) or Caveat("too-few-references", message, withholds=True)


def interpret(measurement: Measurement, model: WriterModel, tier: Tier | Caveat) -> Finding:
    """Calibrate a measurement by what `applicable_tier` gave."""
    turn, caveats = measurement.rotation_deg, _caveats(measurement, model)
    if isinstance(tier, Caveat):
        return Finding(tier.message, rotation_deg=turn, caveats=(tier, *caveats))
    calibrated = tier.ensemble.calibrate(measurement.raw.z_p)
    score = float(tier.ensemble.vote(calibrated))
    if np.isnan(score):
        return Finding("The references leave every voting retina empty.", rotation_deg=turn, caveats=caveats)
    return Finding(None, score, turn, calibrated, caveats)


def _caveats(measurement: Measurement, model: WriterModel) -> tuple[Caveat, ...]:
    caveats = []
    if measurement.digest in model.digests:
        message = "This is the same image as one of the references, so comparing them shows nothing."
        caveats.append(Caveat("copy", message, withholds=True))
    if abs(measurement.rotation_deg) > LARGE_ROTATION_DEG:
        message = (
            f"The signature was turned by {abs(measurement.rotation_deg):.0f}° to align it with the "
            "references. The turn does not count against it; check that the alignment is right."
        )
        caveats.append(Caveat("large-rotation", message))
    return tuple(caveats)
