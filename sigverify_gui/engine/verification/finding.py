"""Turning raw scores into a finding: the calibrated score, the ratio and the warnings. It uses no threshold."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from sigverify_gui.base.arrays import Floats, Record
from sigverify_gui.base.caveat import Caveat, warning
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.messages import Message, message
from sigverify_gui.engine.profile.model import Basis, Profile, Tier
from sigverify_gui.engine.verification.aligned import LARGE_ROTATION_DEG
from sigverify_gui.engine.verification.condition import GRADES, Grade, chief_limit, grade_of
from sigverify_gui.engine.verification.evidence import RawScores
from sigverify_gui.engine.verification.weighing import Weighed
from sigverify_gui.engine.verification.writer import Measurement, Settings, WriterModel
from sigverify_gui.strokes.matcher import apart_deg

Method = Literal["combined", "retina-vote"]
METHODS: tuple[Method, ...] = get_args(Method)
DEFAULT_METHOD: Method = "combined"
ASKEW_DEG = 60.0
SHORTER_REFERENCES_GAIN = 0.2
FEWEST_FOR_RATIO = 5  # references
FEWEST_OF_A_SCRIPT = 20  # writers in the validation


def checked_method(method: str) -> Method:
    if method not in METHODS:
        raise SigverifyError(f"There is no method “{method}”; choose {' or '.join(METHODS)}.")
    return method


@dataclass(frozen=True)
class ComparisonOptions:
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

    reason: Message | None = None
    score: float | None = None
    rotation_deg: float | None = None
    retina_scores: Floats | None = None  # calibrated; NaN where a retina abstains
    caveats: tuple[Caveat, ...] = ()
    evidence: Literal["retinas", "shape", "ink"] | None = None  # what the score rests on; None without one
    log10_lr: float | None = None
    at_bound: bool = False  # the validation supports no stronger ratio
    z_p: Floats | None = None  # of each retina, before calibration
    grade: Grade | None = None  # of the exhibit's condition; None in a finding of engine 1
    visible: float = 1.0  # the share of the evidence that the condition leaves
    ink_share: float = 0.0  # how far the score takes the pens to be alike
    copies: tuple[str, ...] = ()  # the digests of the references that raised its copy alarm
    leans_on: tuple[str, float] | None = None  # the digest of the reference that counts for most, and its share

    @property
    def is_combined(self) -> bool:
        """Whether it has a score of the combined method."""
        return self.evidence in ("shape", "ink")

    @property
    def is_nobodys(self) -> bool:
        """Whether the item is attributed to no writer, and so was compared with no references."""
        return self.reason is not None and self.reason.code == "reason.nobody"

    @property
    def is_unlike(self) -> bool:
        """Whether it does not resemble the references, and so is not consistent at any threshold."""
        return any(caveat.code == "unlike" for caveat in self.caveats)

    @property
    def deciding_score(self) -> float | None:
        """The score, where a threshold on it decides."""
        return None if self.is_unlike else self.score

    @property
    def basis(self) -> Basis:
        """Which of a tier's validations applies to this score."""
        if self.evidence == "shape" or self.evidence == "ink":
            return Basis(True, self.grade or self.evidence)
        return Basis(False, self.grade or "good")

    @property
    def copy_alarm(self) -> Caveat | None:
        """The first alarm, if the copy check raised one."""
        return next((caveat for caveat in self.caveats if caveat.code == "copy"), None)


def applicable_tier(count: int, settings: Settings, profile: Profile, engine_version: int) -> Tier | Caveat:
    """Return the part of a profile that holds for a number of distinct references, or why none does."""
    if not profile.fits(settings, engine_version):
        return warning("profile-mismatch", withholds=True, name=profile.name)
    fewest = profile.tiers[0].references
    return profile.tier(count) or warning("too-few-references", withholds=True, fewest=fewest, count=count)


def interpret(measurement: Measurement, model: WriterModel, tier: Tier | Caveat, options: ComparisonOptions) -> Finding:
    """Calibrate a measurement. `tier` is what `applicable_tier` returned; a `Caveat` gives a finding with no score."""
    raw = measurement.raw
    turn = measurement.rotation_deg
    caveats = _measurement_caveats(measurement)
    if isinstance(tier, Caveat):
        return Finding(tier.content, rotation_deg=turn, caveats=(tier, *caveats), copies=measurement.copies)
    assert tier.weighing
    calibrated = tier.ensemble.calibrate(raw.z_p)
    combined = options.method == "combined"
    weighed = tier.weighing(raw, options.originals) if combined else tier.weighing.for_the_vote(raw)
    score = float(weighed.score if combined else tier.ensemble.vote(calibrated))
    if np.isnan(score):
        return Finding(message("reason.empty-retinas"), rotation_deg=turn, caveats=caveats)
    grade = GRADES[int(grade_of(weighed.visible))]
    caveats += _condition_caveats(raw, weighed, grade, bool(tier.validation(Basis(combined, grade))))
    if raw.complexity < tier.simplest:  # no error rate holds for it, though another name is plain without one
        caveats += (warning("too-simple", "either" if raw.is_unlike else "unvalidated", withholds=not raw.is_unlike),)
    if not options.keeps(model):
        caveats += (warning("odd-reference", withholds=True),)
    finding = Finding(
        score=score,
        rotation_deg=turn,
        retina_scores=calibrated,
        caveats=caveats,
        evidence="retinas",
        z_p=raw.z_p,
        grade=grade,
        visible=float(weighed.visible),
        copies=measurement.copies,
    )
    if not combined:
        return finding
    caveats = _with_stroke_caveats(measurement, score, caveats)
    outside = _outside_validation(model, tier, options)
    scale = tier.combined.get(grade)
    ratio = None
    if scale and raw.gives_ratio(weighed.score) and not (outside or any(caveat.withholds for caveat in caveats)):
        ratio = float(scale.ratio(score))
    return replace(
        finding,
        caveats=caveats + outside,
        evidence="ink" if weighed.ink_share else "shape",
        log10_lr=ratio,
        at_bound=bool(scale and ratio in (scale.ratio.low, scale.ratio.high)),
        ink_share=float(weighed.ink_share),
        copies=measurement.copies or ((measurement.model,) if measurement.model else ()),
        leans_on=measurement.leans_on,
    )


def point_scores(finding: Finding, costs: Floats, tier: Tier) -> Floats:
    """Return each stroke point's score, from (points, 2) costs. Their mean is the finding's score."""
    assert tier.weighing and finding.score is not None
    return np.asarray(
        finding.score + (costs.mean(0) - costs) @ tier.weighing.slopes(finding.visible, finding.ink_share)
    )


def _condition_caveats(raw: RawScores, weighed: Weighed, grade: Grade, validated: bool) -> tuple[Caveat, ...]:
    if grade == "good" and validated:
        return ()
    cause = chief_limit(raw.looks, raw.usual_looks, raw.limits(), weighed.losses)
    return (warning("limited", "" if validated else "unvalidated", withholds=not validated, cause=cause),)


def _with_stroke_caveats(measurement: Measurement, score: float, caveats: tuple[Caveat, ...]) -> tuple[Caveat, ...]:
    """Return `caveats` with the warnings that need the stroke matcher's scores."""
    raw, turn = measurement.raw, measurement.stroke_turn_deg
    if measurement.model and not measurement.copies:
        caveats = (warning("copy", "traced", withholds=True), *caveats)
    if raw.part_gains[1] > SHORTER_REFERENCES_GAIN:
        caveats += (warning("shorter-references"),)
    if raw.is_unlike:
        # Another name differs in every way, so its limits say nothing of the picture.
        others = (caveat for caveat in caveats if caveat.code != "limited" or caveat.withholds)
        return warning("unlike", "mirrored" if raw.is_mirrored else ""), *others
    if raw.is_drawn and score > 0:
        caveats += (warning("drawn-line", withholds=True),)
    if raw.warped:
        caveats += (warning("proportions", "part" if raw.is_part else ""),)
    if measurement.broadened:
        caveats += (warning("broadened", measurement.broadened),)
    if turn is not None and apart_deg(turn, measurement.rotation_deg) > ASKEW_DEG:
        caveats += (warning("large-rotation", "of-strokes", degrees=apart_deg(turn, 0)),)
    return caveats


def _outside_validation(model: WriterModel, tier: Tier, options: ComparisonOptions) -> tuple[Caveat, ...]:
    """Return every reason to give no likelihood ratio."""
    count = len(model.digests)
    script = options.script
    caveats = []
    if count < FEWEST_FOR_RATIO:
        caveats.append(warning("few-references", fewest=FEWEST_FOR_RATIO, count=count))
    writers = tier.scripts.get(script.casefold(), 0) if script else max(tier.scripts.values())
    if writers < FEWEST_OF_A_SCRIPT:
        variant = "" if script else "unstated"
        caveats.append(warning("script", variant, writers=writers, script=script, fewest=FEWEST_OF_A_SCRIPT))
    return tuple(caveats)


def _measurement_caveats(measurement: Measurement) -> tuple[Caveat, ...]:
    caveats = list(measurement.caveats)
    if measurement.copies:
        caveats.insert(0, warning("copy", withholds=True))
    if abs(measurement.rotation_deg) > LARGE_ROTATION_DEG:
        caveats.append(warning("large-rotation", degrees=abs(measurement.rotation_deg)))
    return tuple(caveats)
