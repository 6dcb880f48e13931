"""From a finding to a verdict at one operating point. This is cheap and pure."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from sigverify_gui.base.arrays import Floats
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.engine.profile.model import Basis, Tier
from sigverify_gui.engine.verification.finding import Finding
from sigverify_gui.fusion.rates import ErrorRates, balance

BORDERLINE_LOG10_LR = 1.0
Criterion = Literal["balance", "forgeries-accepted", "genuine-rejected"]
Decision = Literal["accept", "reject", "none"]
Ballot = Literal["accept", "reject", "abstain"]


@dataclass(frozen=True)
class OperatingPoint:
    """The examiner's choice, in terms that keep their meaning under any profile. The default is equal errors.

    A `balance` is log10 of genuine rejected over forgeries accepted. The other two give the highest rate allowed.
    """

    criterion: Criterion = "balance"
    value: float = 0.0

    def __post_init__(self) -> None:
        if not (math.isfinite(self.value) if self.criterion == "balance" else 0 < self.value < 1):
            raise SigverifyError(f"An error rate must lie between 0 and 1, such as 0.05 for 5%, not {self.value:g}.")


@dataclass(frozen=True)
class Rate:
    """An expected error rate and its interval, as fractions."""

    expected: float
    low: float
    high: float


@dataclass(frozen=True)
class Threshold:
    """An operating point placed on a validated curve."""

    step: int
    score: float
    forgeries_accepted: Rate
    genuine_rejected: Rate
    met: bool  # False where the validation is too small to support the rate that was asked for


@dataclass(frozen=True)
class Vote:
    retina: int  # from 1; the global retina is last
    ballot: Ballot
    member: bool  # of the ensemble, so that it counts


@dataclass(frozen=True)
class Verdict:
    """The decision on a finding at one operating point, with each retina's vote."""

    decision: Decision = "none"
    votes: tuple[Vote, ...] = ()
    threshold: Threshold | None = None
    vote_threshold: float | None = None  # the same operating point, on the retina vote's own curve
    borderline: bool = False  # the ratio is under 10 either way, or points against the decision

    @property
    def votes_disagree(self) -> bool:
        accepting, voting = self.tally
        return self.decision != "none" and voting > 0 and (2 * accepting >= voting) != (self.decision == "accept")

    @property
    def tally(self) -> tuple[int, int]:
        """How many members accept, and how many vote."""
        cast = [vote.ballot for vote in self.votes if vote.member and vote.ballot != "abstain"]
        return cast.count("accept"), len(cast)


def point_at(rates: ErrorRates, step: int) -> OperatingPoint:
    """Return the operating point that `place` puts at a step of the curve."""
    return OperatingPoint("balance", float(balance(rates.curve)[step]))


def guarded(expected: Floats, interval: Floats, margin: float) -> Floats:
    """Return the rate that is compared with an "at most" limit.

    It lies `margin` of the way from the expected rate to the top of its interval, because the limit must also hold for
    writers who are harder than the average.
    """
    return np.asarray(expected + margin * (interval[1] - expected))


@lru_cache(16)
def place(point: OperatingPoint, rates: ErrorRates) -> Threshold:
    """Return the threshold for an operating point, kept within the part of the curve that is supported."""
    curve = rates.curve
    if point.criterion == "balance":
        wanted = int(np.abs(balance(curve) - point.value).argmin())
        met = True
    elif point.criterion == "forgeries-accepted":
        above = np.flatnonzero(guarded(curve.forgeries_accepted, rates.forgeries_interval, rates.margin) > point.value)
        wanted = int(above.max(initial=-1)) + 1
        met = bool(curve.forgeries_accepted[rates.last] <= point.value)
    else:
        above = np.flatnonzero(guarded(curve.genuine_rejected, rates.genuine_interval, rates.margin) > point.value)
        wanted = int(above.min(initial=rates.last + 1)) - 1
        met = bool(curve.genuine_rejected[rates.first] <= point.value)
    step = min(max(wanted, rates.first), rates.last)
    return Threshold(
        step,
        float(curve.thresholds[step]),
        Rate(float(curve.forgeries_accepted[step]), *rates.forgeries_interval[:, step].tolist()),
        Rate(float(curve.genuine_rejected[step]), *rates.genuine_interval[:, step].tolist()),
        met,
    )


def threshold_for(basis: Basis, tier: Tier, point: OperatingPoint) -> Threshold | None:
    """Return the threshold for a kind of score; None if the tier has no validation of that kind."""
    validation = tier.validation(basis)
    return place(point, validation.rates) if validation else None


def decision(finding: Finding, threshold: Threshold | None) -> Decision:
    """Accept or reject at a threshold. There is no decision without a score, or under a warning that withholds it."""
    if finding.score is None or threshold is None or any(caveat.withholds for caveat in finding.caveats):
        return "none"
    return "accept" if finding.score >= threshold.score and not finding.is_unlike else "reject"


def borderline(finding: Finding, decided: Decision) -> bool:
    """Say whether the ratio supports the decision by less than a factor of 10, or points against it."""
    ratio = finding.log10_lr
    return decided != "none" and ratio is not None and (ratio if decided == "accept" else -ratio) < BORDERLINE_LOG10_LR


def decide(finding: Finding, tier: Tier | None, point: OperatingPoint) -> Verdict:
    """Return the decision and every retina's vote."""
    if tier is None or finding.score is None or finding.retina_scores is None:
        return Verdict()
    threshold = threshold_for(finding.basis, tier, point)
    vote_threshold = threshold if threshold and not finding.is_combined else place(point, tier.vote.rates)
    for_votes = vote_threshold.score
    votes = tuple(
        Vote(index + 1, _ballot(score, for_votes), index in tier.ensemble.members)
        for index, score in enumerate(finding.retina_scores.tolist())
    )
    decided = decision(finding, threshold)
    return Verdict(decided, votes, threshold, for_votes, borderline(finding, decided))


def _ballot(score: float, threshold: float) -> Ballot:
    if math.isnan(score):
        return "abstain"
    return "accept" if score >= threshold else "reject"
