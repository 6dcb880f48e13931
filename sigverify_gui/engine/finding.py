"""From raw scores to a finding. No threshold is in it."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from sigverify_gui.base.arrays import Floats, Record
from sigverify_gui.base.caveat import Caveat
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.engine.aligned import LARGE_ROTATION_DEG
from sigverify_gui.engine.condition import GRADES, Grade, chief_limit, grade_of
from sigverify_gui.engine.evidence import Evidence, RawScores
from sigverify_gui.engine.profile import Basis, Profile, Tier
from sigverify_gui.engine.weighing import Weighed
from sigverify_gui.engine.writer import Measurement, Settings, WriterModel
from sigverify_gui.strokes.matcher import apart_deg

Method = Literal["combined", "retina-vote"]
METHODS: tuple[Method, ...] = get_args(Method)
DEFAULT_METHOD: Method = "combined"
ASKEW_DEG = 60.0
FEWEST_FOR_RATIO, FEWEST_OF_A_SCRIPT = 5, 20  # references; writers in the validation
ONE_ACT = (
    "more closely than a hand can repeat, so they seem to come from one act of writing, unless what coincides is a "
    "stamp or print."
)
TRACED = (
    "It follows one reference far more closely than the references follow one another, as a tracing or a reworked "
    "copy would."
)
UNLIKE = (
    "It does not resemble the references, so there is no likelihood ratio. It may be another name, another style of "
    "the known writer's, a disguise, or the wrong item. Check its box and its cleaning."
)
MIXED = (
    "Not all the references look like one person's in one style. There is no verdict until those that do not fit are "
    "kept or left out."
)
DRAWN = "Its line is both less steady and more even in pressure than the references', as a slowly drawn line is."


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
    grade: Grade | None = None  # of the exhibit's condition; None in a finding of engine 1
    visible: float = 1.0  # the share of the evidence that the condition leaves
    ink_share: float = 0.0  # how far the score takes the pens to be alike
    model: str | None = None  # the digest of a reference that it follows as a tracing would
    leans_on: tuple[str, float] | None = None  # the digest of the reference that counts for most, and its share

    @property
    def basis(self) -> Basis:
        return Basis(bool(self.evidence), self.grade or self.evidence or "good")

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
    assert tier.weighing
    calibrated, combined = tier.ensemble.calibrate(raw.z_p), terms.method == "combined"
    weighed = tier.weighing(raw, terms.originals) if combined else tier.weighing.for_the_vote(raw)
    score = float(weighed.score if combined else tier.ensemble.vote(calibrated))
    if np.isnan(score):
        return Finding("The references leave every voting retina empty.", rotation_deg=turn, caveats=caveats)
    grade = GRADES[int(grade_of(weighed.visible))]
    caveats += _of_condition(raw, weighed, grade, bool(tier.validation(Basis(combined, grade))))
    if not terms.keeps(model):
        caveats += (Caveat("odd-reference", MIXED, withholds=True),)
    if not combined:
        return Finding(None, score, turn, calibrated, caveats, z_p=raw.z_p, grade=grade, visible=float(weighed.visible))
    caveats = _of_strokes(measurement, score, caveats)
    outside, scale, ratio = _outside_validation(raw, model, tier, terms), tier.combined.get(grade), None
    if scale and raw.gives_ratio(weighed.score) and not (outside or any(caveat.withholds for caveat in caveats)):
        ratio = float(scale.ratio(score))
    return Finding(
        None, score, turn, calibrated, caveats + outside, "ink" if weighed.ink_share else "shape", ratio,
        bool(scale and ratio in (scale.ratio.low, scale.ratio.high)), raw.z_p, grade, float(weighed.visible),
        float(weighed.ink_share), measurement.model, measurement.leans_on,
    )  # fmt: skip


def point_scores(finding: Finding, costs: Floats, tier: Tier) -> Floats:
    """Return the score that each stroke point argues for, given its costs. Their mean is the finding's score."""
    assert tier.weighing and finding.score is not None
    return np.asarray(
        finding.score + (costs.mean(0) - costs) @ tier.weighing.slopes(finding.visible, finding.ink_share)
    )


def _of_condition(raw: RawScores, weighed: Weighed, grade: Grade, validated: bool) -> tuple[Caveat, ...]:
    if grade == "good" and validated:
        return ()
    cause = chief_limit(raw.limits(), weighed.losses).sentence(raw.looks, raw.usual_looks)
    if validated:
        return (Caveat("limited", f"The evidence is weakened, chiefly because {cause}"),)
    message = f"The profile has no error rates for an exhibit so poor. The chief limit is that {cause}"
    return (Caveat("limited", message, withholds=True),)


def _of_strokes(measurement: Measurement, score: float, caveats: tuple[Caveat, ...]) -> tuple[Caveat, ...]:
    """Add what only the stroke matcher can tell."""
    raw, turn = measurement.raw, measurement.stroke_turn_deg
    if measurement.model and not measurement.copies:
        caveats = (Caveat("copy", TRACED, withholds=True), *caveats)
    if raw.is_unlike:
        # Another name differs in every way, so its limits say nothing of the picture.
        return Caveat("unlike", UNLIKE), *(one for one in caveats if one.code != "limited" or one.withholds)
    if raw.is_drawn and score > 0:
        message = f"{DRAWN} A tracing would be as like them, so the likeness cannot support the known writer."
        caveats += (Caveat("drawn-line", message, withholds=True),)
    if raw.warped:
        message = "It fits far better when stretched or resized to the references' proportions, and was scored so."
        caveats += (Caveat("proportions", message),)
    if measurement.broadened:
        side = "references were" if measurement.broadened == "references" else "signature was"
        message = f"The lines differ in width, so the {side} redrawn in the broader pen to compare the strokes."
        caveats += (Caveat("broadened", message),)
    if turn is not None and apart_deg(turn, measurement.rotation_deg) > ASKEW_DEG:
        message = f"Its strokes fit best when turned by {apart_deg(turn, 0):.0f}°, and were scored so"
        caveats += (Caveat("large-rotation", f"{message}, though it is not shown so. Check which way up it belongs."),)
    return caveats


def _outside_validation(raw: RawScores, model: WriterModel, tier: Tier, terms: Terms) -> tuple[Caveat, ...]:
    """Return every reason to give no likelihood ratio."""
    count, script = len(model.digests), f"{terms.script} script" if terms.script else "any one script"
    writers = tier.scripts.get(terms.script.casefold(), 0) if terms.script else max(tier.scripts.values())
    reasons = {
        "few-references": count < FEWEST_FOR_RATIO and f"it needs {FEWEST_FOR_RATIO} distinct references, not {count}",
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
