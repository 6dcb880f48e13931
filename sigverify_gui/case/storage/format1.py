"""Case format 1, as release 0.2.0 wrote it. Nothing here may change."""

from typing import Literal

from msgspec import Struct

Box = tuple[int, int, int, int]
Array = tuple[str, tuple[int, ...], bytes]
"""A NumPy type string, a shape, and the bytes."""


class Stored(Struct, forbid_unknown_fields=True):
    pass


class Source(Stored):
    name: str
    sha256: str
    problem: str | None


class Step(Stored):
    tool: str
    path: tuple[tuple[int, int], ...]
    radius_px: int


class Cutting(Stored):
    source: Source
    page: int | None
    box: Box | None
    steps: tuple[Step, ...]


class Notes(Stored):
    provenance: str
    date: str
    original: bool | None
    dpi: float | None


class OwnView(Stored):
    text: str
    blind: bool


class Item(Stored):
    label: str
    cutting: Cutting
    notes: Notes
    view: OwnView | None


class RetinaSettings(Stored):
    side_px: int
    pen_px: int
    zoning: str
    row_shares: tuple[float, ...]
    column_shares: tuple[float, ...]
    radius_px: int
    angles: int
    local_beams: int
    global_beams: int
    states: int
    stay: float
    passes: int
    least_spread: float


class Settings(Stored):
    retinas: RetinaSettings


class Terms(Stored):
    method: str
    originals: bool
    script: str
    kept: frozenset[str]


class OperatingPoint(Stored):
    criterion: str
    value: float


class Details(Stored):
    identifier: str
    examiner: str
    known_writer: str
    reviewer: str
    request: str


class Mark(Stored):
    label: str
    kind: str
    points: tuple[tuple[float, float], ...]


class Observation(Stored):
    marks: tuple[Mark, ...]
    text: str
    lost: tuple[str, ...]


class Overlay(Stored):
    questioned: str
    other: str
    turn_deg: float
    zoom: float
    shift: tuple[float, float]


class Letterhead(Stored):
    laboratory: str
    logo: bytes
    paper: str


class Authorisation(Stored):
    by: str
    time: str


class Place(Stored):
    sha256: str
    page: int
    box: Box | None
    digest: str


class Alarm(Stored):
    questioned: Place
    other: Place
    title: str


class Search(Stored):
    label: str
    account: str
    box: Box | None


class State(Stored):
    profile: str  # its SHA-256
    settings: Settings
    terms: Terms
    operating_point: OperatingPoint
    references: tuple[Item, ...]
    questioned: tuple[Item, ...]
    details: Details
    generated: bool
    engine_version: int
    same_documents: frozenset[tuple[str, str]]
    withdrawn: tuple[tuple[str, str], ...]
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


class Roll(Stored):
    counted: frozenset[str]
    rescans: dict[str, str]
    odd: frozenset[str]
    grey: bool
    obstacle: str | None


class Tally(Stored):
    roll: Roll | None
    copies_checked: bool
    labels: dict[str, int]
    scored_before: dict[str, tuple[Place, ...]]


class Line(Stored):
    points: Array
    starts: Array


class Reading(Stored):
    digest: str
    grey: bool
    box: Box | None
    sketch: Line
    imprint: None
    extent: Box | None


class Caveat(Stored):
    code: str
    message: str
    withholds: bool


class Finding(Stored):
    reason: str | None
    score: float | None
    rotation_deg: float | None
    retina_scores: Array | None
    caveats: tuple[Caveat, ...]
    evidence: Literal["shape", "ink"] | None
    log10_lr: float | None
    at_bound: bool
    z_p: Array | None


class Outcome(Stored):
    finding: Finding
    group: str
