"""A profile: all that was learnt from other writers, as data."""

from dataclasses import dataclass, replace

from sigverify_gui.base.arrays import Record
from sigverify_gui.engine.writer import Settings
from sigverify_gui.fusion.rates import ErrorRates
from sigverify_gui.fusion.roc import Roc
from sigverify_gui.fusion.vote import Ensemble
from sigverify_gui.version import ENGINE_VERSION

REFERENCE_COUNTS = (3, 5, 8, 12, 16)


@dataclass(frozen=True)
class Population:
    """How much of one corpus took part. Each signature counts once, however many draws used it."""

    corpus: str
    writers: int
    genuine: int
    forged: int
    eer: float | None  # on writers that nothing was fitted on; None without forgeries


@dataclass(frozen=True)
class Validation(Record):
    """How one score did on writers that nothing was fitted on."""

    rates: ErrorRates
    populations: tuple[Population, ...]


@dataclass(frozen=True)
class Tier(Record):
    """What holds for one number of references."""

    references: int
    ensemble: Ensemble
    retina_curves: tuple[Roc | None, ...]
    vote: Validation


@dataclass(frozen=True, eq=False)
class Profile(Record):
    """Settings, then what was fitted with them, then where it came from."""

    name: str
    engine_version: int
    settings: Settings
    tiers: tuple[Tier, ...]  # by rising number of references
    credits: tuple[str, ...]
    fitted_on: tuple[str, ...]  # the first few digits of each file's SHA-256, to notice a test on the same files

    def fits(self, settings: Settings) -> bool:
        """Say whether scores made now, with these settings, are the kind that the profile was fitted on."""
        return self.engine_version == ENGINE_VERSION and settings == self.settings

    def tier(self, references: int) -> Tier | None:
        """Return the largest tier that is not above a number of references.

        Z_P's bias shrinks as 1/n, so a smaller tier's thresholds would let more forgeries through than
        its curve says. The maps are therefore moved, in 1/n, to the true count. The error rates stay those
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
        return replace(tier, ensemble=replace(tier.ensemble, maps=tuple(a.towards(b, share) for a, b in maps)))
