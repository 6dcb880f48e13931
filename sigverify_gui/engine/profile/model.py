"""A profile: all that was learnt from other writers, as data."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sigverify_gui.base.arrays import Floats, Record
from sigverify_gui.engine.verification.condition import Grade
from sigverify_gui.engine.verification.evidence import Evidence
from sigverify_gui.engine.verification.weighing import Weighing
from sigverify_gui.engine.verification.writer import Settings
from sigverify_gui.fusion.rates import ErrorRates
from sigverify_gui.fusion.ratios import RatioMap
from sigverify_gui.fusion.roc import Roc
from sigverify_gui.fusion.vote import Ensemble
from sigverify_gui.version import ENGINE_VERSION

REFERENCE_COUNTS = (3, 5, 8, 12, 16)
FINGERPRINT_DIGITS = 12


@dataclass(frozen=True)
class Population:
    """How much of one corpus took part. Each signature counts once, however many draws used it."""

    corpus: str
    writers: int
    genuine: int
    forged: int
    eer: float | None  # on writers that nothing was fitted on; None without forgeries
    cllr: float | None  # None also for a score that gives no ratio
    later: bool  # the references are from the first half of each writer's files, and the second half is questioned

    @property
    def name(self) -> str:
        return f"{self.corpus}, later" if self.later else self.corpus


@dataclass(frozen=True)
class Validation(Record):
    """How one score did on writers that nothing was fitted on."""

    rates: ErrorRates
    populations: tuple[Population, ...]


@dataclass(frozen=True)
class Scale(Record):
    """The combined method on one grade of exhibit: from a score to a ratio, and how such scores did."""

    ratio: RatioMap
    validation: Validation
    edges: Floats  # of a histogram of the validation's scores
    shares: Floats  # (2, bins), of the genuine signatures and of the forgeries


class Basis(NamedTuple):
    """Which of a tier's validations holds for a score."""

    combined: bool  # False for the retina vote
    key: Grade | Evidence = "good"  # engine 1 had no grades, and validated each kind of evidence apart


@dataclass(frozen=True)
class Tier(Record):
    """The part of a profile that was fitted for one number of references."""

    references: int
    ensemble: Ensemble
    retina_curves: tuple[Roc | None, ...]
    vote: Validation  # on good exhibits
    combined: dict[Grade | Evidence, Scale]  # without any grade that too few of the validation's exhibits had
    simplest: float  # nearly every validation signature was more complex than this
    scripts: dict[str, int]  # how many writers of each took part
    baseline_deciles: Floats  # of how much the validation's sets of references vary
    weighing: Weighing | None = None  # None in a profile of engine 1
    poorer_votes: dict[Grade | Evidence, Validation] = field(default_factory=dict)

    def validation(self, basis: Basis) -> Validation | None:
        if basis.combined:
            return self.combined[basis.key].validation if basis.key in self.combined else None
        return self.vote if basis.key == "good" else self.poorer_votes.get(basis.key)


@dataclass(frozen=True, eq=False)
class Profile(Record):
    """All that was learnt from other writers: the settings, what was fitted with them, and where it came from."""

    name: str
    engine_version: int
    settings: Settings
    tiers: tuple[Tier, ...]  # by rising number of references
    credits: tuple[str, ...]
    fitted_on: tuple[str, ...]  # the first digits of each file's SHA-256, to notice a test on the same files

    def fits(self, settings: Settings, engine_version: int | None = None) -> bool:
        """Say whether the profile was fitted with some settings and an engine, by default this one."""
        return self.engine_version == (engine_version or ENGINE_VERSION) and settings == self.settings

    def tier(self, references: int) -> Tier | None:
        """Return the largest tier that is not above a number of references.

        Z_P's bias shrinks as 1/n, so a smaller tier's thresholds would let more forgeries through than
        its curve says. The maps and weights are therefore moved, in 1/n, to the true count. The error rates stay those
        of the smaller tier.
        """
        below = [tier for tier in self.tiers if tier.references <= references]
        if not below:
            return None
        tier = below[-1]
        if tier.references == references or len(self.tiers) == 1:
            return tier
        other = self.tiers[len(below)] if len(below) < len(self.tiers) else self.tiers[max(len(below) - 3, 0)]
        share = (1 / references - 1 / tier.references) / (1 / other.references - 1 / tier.references)
        maps = zip(tier.ensemble.maps, other.ensemble.maps, strict=True)
        ensemble = replace(tier.ensemble, maps=tuple(own.towards(theirs, share) for own, theirs in maps))
        weighing = tier.weighing and other.weighing and tier.weighing.towards(other.weighing, max(share, 0))
        return replace(tier, ensemble=ensemble, weighing=weighing)
