"""Everything that the examiner has put into a case. Findings follow from this alone."""

from dataclasses import dataclass, field

from sigverify_gui.engine.finding import Terms
from sigverify_gui.engine.profile import Profile
from sigverify_gui.engine.verdict import OperatingPoint
from sigverify_gui.engine.writer import Settings
from sigverify_gui.imaging.cutting import Cutting
from sigverify_gui.imaging.source import Source


@dataclass(frozen=True)
class Item:
    """One signature. K marks a known signature and Q a questioned one; a label is never used twice."""

    label: str
    cutting: Cutting

    @property
    def source(self) -> Source:
        return self.cutting.source

    @property
    def title(self) -> str:
        return f"{self.label} ({self.cutting.name})"


@dataclass(frozen=True)
class Details:
    """What the report says about the case, in the examiner's own words."""

    identifier: str = ""
    examiner: str = ""
    known_writer: str = ""


@dataclass(frozen=True)
class CaseState:
    profile: Profile
    settings: Settings
    terms: Terms = field(default_factory=Terms)
    operating_point: OperatingPoint = field(default_factory=OperatingPoint)
    references: tuple[Item, ...] = ()
    questioned: tuple[Item, ...] = ()
    details: Details = field(default_factory=Details)
    generated: bool = False  # some of its signatures were made by the program, not by a person
