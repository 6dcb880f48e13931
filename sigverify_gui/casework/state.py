"""Everything that the examiner has put into a case. Findings follow from this alone.

The case file stores these records field by field. A new field needs a default, and any other change a new format.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeVar

from sigverify_gui.casework.markup import Observation, Overlay
from sigverify_gui.casework.place import Place
from sigverify_gui.engine.finding import Terms
from sigverify_gui.engine.profile import Profile
from sigverify_gui.engine.verdict import OperatingPoint
from sigverify_gui.engine.writer import Settings
from sigverify_gui.imaging.cutting import Box, Cutting
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.version import ENGINE_VERSION

Paper = Literal["a4", "letter"]


@dataclass(frozen=True)
class Notes:
    """What the examiner knows of an item."""

    provenance: str = ""
    date: str = ""  # of the signing, in the examiner's words
    original: bool | None = None  # scanned from ink on paper; None leaves it to the case's declaration
    dpi: float | None = None  # in place of the file's own tag; it gives millimetres and never reaches a score


@dataclass(frozen=True)
class OwnView:
    """What the examiner made of a questioned signature."""

    text: str
    blind: bool  # it was recorded before the case had shown any score for the signature


@dataclass(frozen=True)
class Item:
    """One signature. K marks a known signature and Q a questioned one; a label is never used twice."""

    label: str
    cutting: Cutting
    notes: Notes = Notes()
    view: OwnView | None = None

    @property
    def source(self) -> Source:
        return self.cutting.source

    @property
    def title(self) -> str:
        return f"{self.label} ({self.cutting.name})"

    @property
    def is_reference(self) -> bool:
        return self.label.startswith("K")


@dataclass(frozen=True)
class Details:
    """What the report says about the case, in the examiner's own words."""

    identifier: str = ""
    examiner: str = ""
    known_writer: str = ""
    reviewer: str = ""
    request: str = ""  # what the examiner was asked


@dataclass(frozen=True)
class Letterhead:
    laboratory: str = ""
    logo: bytes = field(default=b"", repr=False)  # a PNG
    paper: Paper = "a4"


@dataclass(frozen=True)
class Authorisation:
    by: str
    time: str  # ISO 8601, with the offset


@dataclass(frozen=True)
class Alarm:
    """A copy alarm, kept by place so that it outlives either of its items."""

    questioned: Place
    other: Place
    title: str  # that the other had

    @property
    def with_reference(self) -> bool:
        return self.title.startswith("K")


@dataclass(frozen=True)
class Search:
    """The identification by which the known writer was picked."""

    label: str  # of the signature that was searched for; empty once that has left the case
    account: str
    box: Box | None = None  # where the search found the signature on its page


Key = TypeVar("Key")
Member = TypeVar("Member")


def _grouped(pairs: Iterable[tuple[Key, Member]]) -> dict[Key, list[Member]]:
    found: dict[Key, list[Member]] = {}
    for key, member in pairs:
        found.setdefault(key, []).append(member)
    return found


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
    engine_version: int = ENGINE_VERSION  # that its findings are from
    same_documents: frozenset[tuple[str, str]] = frozenset()  # sorted pairs of labels whose copy alarm is answered
    withdrawn: tuple[tuple[str, str], ...] = ()  # a label, and the title of a removed item that is the same document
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

    @property
    def items(self) -> tuple[Item, ...]:
        return self.references + self.questioned

    @cached_property
    def by_label(self) -> dict[str, Item]:
        return {item.label: item for item in self.items}

    @cached_property
    def questioned_cuttings(self) -> frozenset[Cutting]:
        return frozenset(item.cutting for item in self.questioned)

    @cached_property
    def by_cutting(self) -> dict[Cutting, list[Item]]:
        """The questioned items."""
        return _grouped((item.cutting, item) for item in self.questioned)

    @cached_property
    def by_file(self) -> dict[str, list[Item]]:
        return _grouped((item.source.sha256, item) for item in self.items)

    @cached_property
    def alarms_by_page(self) -> dict[tuple[str, int], list[Alarm]]:
        return _grouped(((one.questioned.sha256, one.questioned.page), one) for one in self.alarms)

    @cached_property
    def same_document_as(self) -> dict[str, list[Item]]:
        both_ways = (way for pair in sorted(self.same_documents) for way in (pair, pair[::-1]))
        return _grouped((one, self.by_label[other]) for one, other in both_ways)

    @property
    def reported(self) -> tuple[Item, ...]:
        """The questioned items that the report is on."""
        return tuple(item for item in self.questioned if item.label in self.picked) or self.questioned

    def is_original(self, item: Item) -> bool:
        return self.terms.originals if item.notes.original is None else item.notes.original

    def terms_for(self, item: Item | None) -> Terms:
        """Return the terms of one comparison. It is between originals only if every reference is one too."""
        return self._terms[self.is_original(item) if item else self.terms.originals]

    @cached_property
    def _terms(self) -> tuple[Terms, Terms]:
        references = all(map(self.is_original, self.references))
        return replace(self.terms, originals=False), replace(self.terms, originals=references)
