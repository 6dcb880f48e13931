"""From raw scores to a finding. No threshold is in it."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from sigverify_gui.base.arrays import Floats, Record
from sigverify_gui.base.caveat import Caveat
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.engine.aligned import LARGE_ROTATION_DEG
from sigverify_gui.engine.evidence import COSTS, Evidence, RawScores
from sigverify_gui.engine.profile import Profile, Tier
from sigverify_gui.engine.writer import Measurement, Settings, WriterModel
from sigverify_gui.strokes.matcher import apart_deg

Method = Literal["combined", "retina-vote"]
METHODS: tuple[Method, ...] = get_args(Method)
DEFAULT_METHOD: Method = "combined"
CUT_THROUGH = 2  # strokes; a single one off the edge is usually a tail
EXTRA_LINE, FOREIGN_LINE, STRAY_GAP, RARE_FORGERIES = 1.3, 1.6, 0.1, 0.03
ASKEW_DEG = 60.0
FEWEST_FOR_RATIO, FEWEST_OF_A_SCRIPT = 5, 20  # references; writers in the validation
ONE_ACT = (
    "more closely than a hand can repeat, so they seem to come from one act of writing, unless what coincides is a "
    "stamp or print."
)


def checked_method(method: str) -> Method:
    if method not in METHODS:
        raise SigverifyError(f"There is no method “{method}”; choose {' or '.join(METHODS)}.")
    return method


@dataclass(frozen=True)
class Terms:
    """What the examiner has chosen or declared that bears on a finding."""

    method: Method = DEFAULT_METHOD
    originals: bool = False  # every item was scanned from ink on paper, not from a copy
    script: str = ""  # of the signatures, where it is recorded
    kept: frozenset[str] = frozenset()  # the digests of odd references that the examiner has confirmed

    def __post_init__(self) -> None:
        checked_method(self.method)

    def keeps(self, model: WriterModel) -> bool:
        """Say whether the examiner has confirmed every odd reference that there is."""
        return model.odd <= self.kept

    def evidence(self, grey: bool, tier: Tier) -> Evidence | None:
        """Return what the score rests on, for scans with or without grey levels. None is the retina vote."""
        if self.method == "retina-vote":
            return None
        return "ink" if self.originals and grey and "ink" in tier.combined else "shape"


@dataclass(frozen=True)
class Finding(Record):
    """What the evidence shows. Without a `score` there is a `reason`."""

    reason: str | None = None
    score: float | None = None
    rotation_deg: float | None = None
    retina_scores: Floats | None = None  # calibrated; NaN where a retina abstains
    caveats: tuple[Caveat, ...] = ()
    evidence: Evidence | None = None  # None under the retina vote
    log10_lr: float | None = None
    at_bound: bool = False  # the validation supports no stronger ratio
    z_p: Floats | None = None  # of each retina, before calibration

    @property
    def copy_alarm(self) -> str | None:
        """The first alarm's message, if the copy check raised one."""
        return next((caveat.message for caveat in self.caveats if caveat.code == "copy"), None)

    def describe(self) -> str:
        ratio = "" if self.log10_lr is None else f", log10 ratio {self.log10_lr:+z.2f}"
        basis = {None: "retina vote", "shape": "shape only", "ink": "shape and ink pattern"}[self.evidence]
        return f"score {self.score:+z.2f} ({basis}){ratio}" + "".join(f", warning “{one.code}”" for one in self.caveats)


def applicable_tier(count: int, settings: Settings, profile: Profile, engine_version: int) -> Tier | Caveat:
    """Return the part of a profile that holds for a number of distinct references, or why none does."""
    if not profile.fits(settings, engine_version):
        message = (
            f"The profile “{profile.name}” was fitted with other settings or another engine version. "
            "It must be fitted again before it can give a verdict."
        )
        return Caveat("profile-mismatch", message, withholds=True)
    fewest = profile.tiers[0].references
    message = f"A verdict needs at least {fewest} distinct references, and this case has {count}."
    return profile.tier(count) or Caveat("too-few-references", message, withholds=True)


def interpret(measurement: Measurement, model: WriterModel, tier: Tier | Caveat, terms: Terms) -> Finding:
    """Calibrate a measurement by what `applicable_tier` gave."""
    raw, turn, caveats = measurement.raw, measurement.rotation_deg, _caveats(measurement)
    if isinstance(tier, Caveat):
        return Finding(tier.message, rotation_deg=turn, caveats=(tier, *caveats))
    calibrated, evidence = tier.ensemble.calibrate(raw.z_p), terms.evidence(bool(raw.grey), tier)
    if evidence is None:
        vote = float(tier.ensemble.vote(calibrated))
        if np.isnan(vote):
            return Finding("The references leave every voting retina empty.", rotation_deg=turn, caveats=caveats)
        return Finding(None, vote, turn, calibrated, _if_against(caveats, measurement, vote), z_p=raw.z_p)
    scale = tier.combined[evidence]
    score = float(scale.fusion(raw.features(evidence)))
    caveats = _if_against(caveats, measurement, score)
    if measurement.stroke_turn_deg is not None and apart_deg(measurement.stroke_turn_deg, turn) > ASKEW_DEG:
        message = (
            f"Its strokes fit best when turned by {apart_deg(measurement.stroke_turn_deg, 0):.0f}°, and were scored so"
        )
        caveats += (Caveat("large-rotation", f"{message}, though it is not shown so. Check which way up it belongs."),)
    if score < np.interp(RARE_FORGERIES, np.cumsum(scale.shares[1]), scale.edges[1:]):
        message = "It is less like the references than nearly all skilled forgeries. Check that it is the right item"
        caveats += (Caveat("unlike", f"{message}, whole, and free of other marks."),)
    outside = _outside_validation(raw, model, tier, terms)
    ratio = None if outside or any(caveat.withholds for caveat in caveats) else float(scale.ratio(score))
    if terms.originals and evidence == "shape":
        cause = "the profile was not fitted on grey scans" if raw.grey else "not every scan has grey levels in its ink"
        caveats += (Caveat("shape-only", f"The ink pattern was not used, because {cause}."),)
    bounded = ratio in (scale.ratio.low, scale.ratio.high)
    return Finding(None, score, turn, calibrated, caveats + outside, evidence, ratio, bounded, raw.z_p)


def point_scores(finding: Finding, costs: Floats, tier: Tier) -> Floats:
    """Return the score that each stroke point argues for, given its costs. Their mean is the finding's score."""
    assert finding.evidence and finding.score is not None
    columns, weights = COSTS[finding.evidence], tier.combined[finding.evidence].fusion.weights
    return np.asarray(finding.score + (costs.mean(0) - costs)[:, columns] @ weights[: len(columns)])


def _if_against(caveats: tuple[Caveat, ...], measurement: Measurement, score: float) -> tuple[Caveat, ...]:
    """Missing or foreign ink can only lower a score. So it leaves a high one standing, and undoes a low one."""
    if score >= 0:
        return caveats
    if measurement.fits_in_part:
        message = (
            "One part of it fits the references better than the whole, so the rest may be another signature or "
            "other writing. Draw a box round the one signature."
        )
        caveats += (Caveat("extra-ink", message, withholds=True),)
    elif measurement.length_ratio > EXTRA_LINE:
        message = "It holds far more line than any reference, such as a stamp or other writing would add."
        caveats += (
            Caveat("extra-ink", f"{message} Check the cleaning.", withholds=measurement.length_ratio > FOREIGN_LINE),
        )
    if measurement.extra_gap > STRAY_GAP:
        message = (
            "A mark lies far from the rest, as none does in a reference, and may be what lowers the score. If it is no "
            "part of the signature, erase it or draw a box without it."
        )
        caveats += (Caveat("stray-mark", message, withholds=True),)
    missing = {"obscured", "clipped"} if measurement.extra_cuts >= CUT_THROUGH else {"obscured"}
    return tuple(replace(caveat, withholds=True) if caveat.code in missing else caveat for caveat in caveats)


def _outside_validation(raw: RawScores, model: WriterModel, tier: Tier, terms: Terms) -> tuple[Caveat, ...]:
    """Return every reason to give no likelihood ratio."""
    count, script = len(model.digests), f"{terms.script} script" if terms.script else "any one script"
    writers = tier.scripts.get(terms.script.casefold(), 0) if terms.script else max(tier.scripts.values())
    reasons = {
        "few-references": count < FEWEST_FOR_RATIO and f"it needs {FEWEST_FOR_RATIO} distinct references, not {count}",
        "odd-reference": not terms.keeps(model)
        and "not all the references look like one person's in one style. Keep those that do not fit, or leave them out",
        "too-simple": raw.complexity < tier.simplest and "the writing is simpler than nearly all that was validated",
        "script": writers < FEWEST_OF_A_SCRIPT
        and f"the profile saw {writers} writers of {script}, and {FEWEST_OF_A_SCRIPT} are needed",
    }
    return tuple(Caveat(code, f"There is no likelihood ratio: {why}.") for code, why in reasons.items() if why)


def _caveats(measurement: Measurement) -> tuple[Caveat, ...]:
    caveats = list(measurement.caveats)
    if measurement.copies:
        caveats.insert(0, Caveat("copy", f"It matches a reference {ONE_ACT}", withholds=True))
    if abs(measurement.rotation_deg) > LARGE_ROTATION_DEG:
        message = (
            f"The signature was turned by {abs(measurement.rotation_deg):.0f}° to align it with the "
            "references. The turn does not count against it; check that the alignment is right."
        )
        caveats.append(Caveat("large-rotation", message))
    return tuple(caveats)
