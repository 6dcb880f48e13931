"""Everything that the examiner has put into a case. Findings follow from this alone."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, TypeVar

from sigverify_gui.base.cached import cached_property
from sigverify_gui.base.messages import Message, say
from sigverify_gui.case.dates import PartialDate
from sigverify_gui.case.markup import Observation, Overlay
from sigverify_gui.case.place import Place
from sigverify_gui.engine.profile.model import Profile
from sigverify_gui.engine.verification.finding import ComparisonOptions
from sigverify_gui.engine.verification.verdict import OperatingPoint
from sigverify_gui.engine.verification.writer import Settings
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.region import Box, SignatureRegion, page_name
from sigverify_gui.version import ENGINE_VERSION

Paper = Literal["a4", "letter"]
NOBODY, FIRST_PERSON = 0, 1


class ItemRole(StrEnum):
    """Each value is the letter that begins an item's label."""

    REFERENCE = "K"
    QUESTIONED = "Q"


@dataclass(frozen=True)
class Person:
    """Somebody whose signatures are known. The number stays when the name is corrected."""

    number: int = FIRST_PERSON
    name: str = ""

    @property
    def title(self) -> str:
        return self.name or say("general.person", number=self.number)


@dataclass(frozen=True)
class Notes:
    """What the examiner knows of an item."""

    provenance: str = ""
    date: str = ""  # free text, which only a case of format 1 brings
    original: bool | None = None  # scanned from ink on paper; None leaves it to the case's declaration
    dpi: float | None = None  # in place of the file's own tag; it gives millimetres and never reaches a score
    signed: PartialDate | None = None
    exhibit: str = ""  # the examiner's own number for the document
    received: str = ""  # how, when and from whom it came

    @property
    def date_in_words(self) -> str:
        return str(self.signed) if self.signed else self.date


@dataclass(frozen=True)
class OwnView:
    """What the examiner made of a questioned signature."""

    text: str
    blind: bool  # it was recorded before the case had shown any score for the signature


@dataclass(frozen=True)
class Conclusion:
    """What the examiner concludes of a questioned signature."""

    words: str  # a step of the laboratory's scale, as it was then
    person: int  # whose name the signature was taken to bear; it says nothing about anyone else


@dataclass(frozen=True)
class ItemName:
    """All that names an item, in the log and after it has left the case."""

    label: str
    file: str
    page: int | None = None
    sha256: str = ""

    @property
    def role(self) -> ItemRole:
        return ItemRole(self.label[0])

    @property
    def title(self) -> str:
        """Findings store it and JSON holds it as a name, so its form is not the catalogue's to change."""
        return f"{self.label} ({page_name(self.file, self.page)})"


@dataclass(frozen=True)
class Item:
    """One signature. A label is never used twice."""

    label: str
    region: SignatureRegion
    notes: Notes = Notes()
    view: OwnView | None = None
    person: int | None = None  # whose reference it is, or whose name the examiner says that it bears, or `NOBODY`
    set_aside: bool = False  # a reference that stays in the case, but is not in use
    checked: bool = False  # the examiner has looked at its box and its cleaning as they now are
    conclusion: Conclusion | None = None

    @property
    def source(self) -> Source:
        return self.region.source

    @property
    def name(self) -> ItemName:
        return ItemName(self.label, self.source.name, self.region.page, self.source.sha256)

    @property
    def title(self) -> str:
        return self.name.title

    @property
    def is_reference(self) -> bool:
        return self.label[0] == ItemRole.REFERENCE


@dataclass(frozen=True)
class Details:
    """What the report says about the case, in the examiner's own words."""

    identifier: str = ""
    examiner: str = ""
    reviewer: str = ""  # who is to review it; a report names only one whose `Review` is recorded
    request: str = ""  # what the examiner was asked
    instructed_by: str = ""
    continuity: str = ""  # how the exhibits were received, kept and returned


@dataclass(frozen=True)
class Letterhead:
    """What a laboratory puts in every report."""

    laboratory: str = ""
    logo: bytes = field(default=b"", repr=False)  # a PNG
    paper: Paper = "a4"
    address: str = ""
    qualifications: str = ""
    declaration: str = ""
    own_scale: tuple[str, ...] = ()

    @property
    def scale(self) -> tuple[str, ...]:
        """The conclusions that an examiner chooses among: the laboratory's own, or else those of the catalogue."""
        return self.own_scale or tuple(say("conclusion.scale").splitlines())


@dataclass(frozen=True)
class ReportOptions:
    annex: bool = False
    page_pictures: bool = False  # of where on its page each questioned signature lies


@dataclass(frozen=True)
class Review:
    by: str
    time: str  # ISO 8601, with the offset
    note: str = ""


@dataclass(frozen=True)
class Authorisation:
    by: str
    time: str  # ISO 8601, with the offset


@dataclass(frozen=True)
class Alarm:
    """A copy alarm, kept by place so that it outlives either of its items."""

    questioned: Place
    other: Place
    name: ItemName  # that the other had

    @property
    def with_reference(self) -> bool:
        return self.name.role == ItemRole.REFERENCE


@dataclass(frozen=True)
class Search:
    """The identification by which the known writer was picked."""

    label: str  # of the signature that was searched for; empty once that has left the case
    account: Message
    box: Box | None = None  # where the search found the signature on its page


Key = TypeVar("Key")
Member = TypeVar("Member")


def _grouped(pairs: Iterable[tuple[Key, Member]]) -> dict[Key, list[Member]]:
    groups: dict[Key, list[Member]] = {}
    for key, member in pairs:
        groups.setdefault(key, []).append(member)
    return groups


@dataclass(frozen=True)
class CaseState:
    profile: Profile
    settings: Settings
    options: ComparisonOptions = field(default_factory=ComparisonOptions)
    operating_point: OperatingPoint = field(default_factory=OperatingPoint)
    people: tuple[Person, ...] = (Person(),)  # never empty
    references: tuple[Item, ...] = ()
    questioned: tuple[Item, ...] = ()
    details: Details = field(default_factory=Details)
    generated: bool = False  # some of its signatures were made by the program, not by a person
    engine_version: int = ENGINE_VERSION  # that its findings are from
    same_documents: frozenset[tuple[str, str]] = frozenset()  # sorted pairs of labels whose copy alarm is answered
    withdrawn: tuple[tuple[str, ItemName], ...] = ()  # a label, and a removed item that is the same document
    blind: bool = False  # a finding is hidden until its item has the examiner's own view
    observations: tuple[Observation, ...] = ()
    overlays: tuple[Overlay, ...] = ()
    opinion: str = ""
    letterhead: Letterhead = field(default_factory=Letterhead)
    picked: frozenset[str] = frozenset()  # the labels that the report is on; empty for all of them
    authorisation: Authorisation | None = None
    alarms: tuple[Alarm, ...] = ()  # that stood when one of their two signatures left; undo does not take them back
    unrecorded: tuple[tuple[str, str], ...] = ()  # a label, and a view of it that is still being typed
    search: Search | None = None
    report_options: ReportOptions = ReportOptions()
    review: Review | None = None

    @property
    def items(self) -> tuple[Item, ...]:
        return self.references + self.questioned

    @property
    def basis(self) -> tuple[object, ...]:
        """All that decides which results there must be."""
        numbers = tuple(person.number for person in self.people)
        return self.questioned, self.references, numbers, self.profile, self.settings, self.options, self.engine_version

    @cached_property
    def by_label(self) -> dict[str, Item]:
        return {item.label: item for item in self.items}

    @cached_property
    def by_region(self) -> dict[SignatureRegion, list[Item]]:
        """The questioned items."""
        return _grouped((item.region, item) for item in self.questioned)

    @cached_property
    def by_file(self) -> dict[str, list[Item]]:
        return _grouped((item.source.sha256, item) for item in self.items)

    @cached_property
    def alarms_by_page(self) -> dict[tuple[str, int], list[Alarm]]:
        return _grouped(((alarm.questioned.sha256, alarm.questioned.page), alarm) for alarm in self.alarms)

    @cached_property
    def same_document_as(self) -> dict[str, list[Item]]:
        both_ways = (way for pair in sorted(self.same_documents) for way in (pair, pair[::-1]))
        return _grouped((label, self.by_label[other]) for label, other in both_ways)

    @property
    def reported(self) -> tuple[Item, ...]:
        """The questioned items that the report is on."""
        return tuple(item for item in self.questioned if item.label in self.picked) or self.questioned

    def is_original(self, item: Item) -> bool:
        return self.options.originals if item.notes.original is None else item.notes.original
