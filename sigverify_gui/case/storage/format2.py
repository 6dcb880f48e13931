"""Case format 2. The log's events are in `audit.events`. Once this is released, a change needs a new format."""

from typing import Any

from sigverify_gui.case.storage.format1 import (
    Array,
    Authorisation,
    Box,
    Line,
    Observation,
    OperatingPoint,
    Overlay,
    OwnView,
    Settings,
    Step,
    Stored,
    Terms,
)

VERSION = 2
Corners = tuple[tuple[int, int], ...]


class Message(Stored, tag="message"):
    code: str
    arguments: dict[str, Any]
    subject: str


class Source(Stored):
    name: str
    sha256: str
    problem: Message | None


class Region(Stored):
    source: Source
    page: int | None
    box: Box | None
    steps: tuple[Step, ...]
    straighten: str | Corners
    box_was_found: bool = False


class Person(Stored):
    number: int
    name: str


class PartialDate(Stored):
    year: int
    month: int | None
    day: int | None


class Notes(Stored):
    provenance: str
    date: str
    original: bool | None
    dpi: float | None
    signed: PartialDate | None
    exhibit: str
    received: str


class Conclusion(Stored):
    words: str
    person: int


class Item(Stored):
    label: str
    region: Region
    notes: Notes
    view: OwnView | None
    person: int | None
    set_aside: bool
    checked: bool
    conclusion: Conclusion | None


class ItemName(Stored):
    label: str
    file: str
    page: int | None
    sha256: str


class Details(Stored):
    identifier: str
    examiner: str
    reviewer: str
    request: str
    instructed_by: str
    continuity: str


class Letterhead(Stored):
    laboratory: str
    logo: bytes
    paper: str
    address: str
    qualifications: str
    declaration: str
    own_scale: tuple[str, ...]


class ReportOptions(Stored):
    annex: bool
    page_pictures: bool


class Review(Stored):
    by: str
    time: str
    note: str


class Place(Stored):
    sha256: str
    page: int
    box: Box | None
    digest: str
    frame: Box | None


class Alarm(Stored):
    questioned: Place
    other: Place
    name: ItemName


class Search(Stored):
    label: str
    account: Message
    box: Box | None


class State(Stored):
    profile: str  # its SHA-256
    settings: Settings
    options: Terms
    operating_point: OperatingPoint
    people: tuple[Person, ...]
    references: tuple[Item, ...]
    questioned: tuple[Item, ...]
    details: Details
    generated: bool
    engine_version: int
    same_documents: frozenset[tuple[str, str]]
    withdrawn: tuple[tuple[str, ItemName], ...]
    blind: bool
    observations: tuple[Observation, ...]
    overlays: tuple[Overlay, ...]
    opinion: str
    letterhead: Letterhead
    picked: frozenset[str]
    authorisation: Authorisation | None
    alarms: tuple[Alarm, ...]
    unrecorded: tuple[tuple[str, str], ...]
    search: Search | None
    report_options: ReportOptions
    review: Review | None


class ReferenceSummary(Stored):
    counted: frozenset[str]
    rescans: dict[str, str]
    odd: frozenset[str]
    obstacle: Message | None


class Metadata(Stored):
    references: dict[str, ReferenceSummary]  # by each person's number
    copies_checked: bool
    labels: dict[str, int]
    scored_before: dict[str, tuple[Place, ...]]


class Straightening(Stored):
    basis: str
    corners: Corners
    size: tuple[int, int]
    camera_assumed: bool


class Guidance(Stored):
    box: Box | None
    within: Box | None


class InkSummary(Stored, tag="ink"):
    digest: str
    box: Box | None
    sketch: Line
    extent: Box | None
    straightening: Straightening | None
    guidance: Guidance | None


class Caveat(Stored):
    code: str
    content: Message
    withholds: bool


class Finding(Stored):
    reason: Message | None
    score: float | None
    rotation_deg: float | None
    retina_scores: Array | None
    caveats: tuple[Caveat, ...]
    evidence: str | None
    log10_lr: float | None
    at_bound: bool
    z_p: Array | None
    grade: str | None
    visible: float
    ink_share: float
    copies: tuple[str, ...]
    leans_on: tuple[str, float] | None


class Outcome(Stored):
    finding: Finding
    group: str
    person: int | None
    left_out: dict[str, float] | None
