"""What has been worked out for a case.

A worker returns frozen results, and the case takes them in on its own thread. Each is kept under the inputs that gave
it, so a stale one can never be looked up. Taking results in makes new tables, so a snapshot never changes.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from sigverify_gui.base.cached import cached_property
from sigverify_gui.base.messages import Message
from sigverify_gui.case.ink_summary import InkSummary, Reading
from sigverify_gui.copies.imprint import Imprint
from sigverify_gui.engine.identification.template import Template
from sigverify_gui.engine.profile.model import Profile
from sigverify_gui.engine.verification.finding import ComparisonOptions, Finding
from sigverify_gui.engine.verification.guide import Guide
from sigverify_gui.engine.verification.writer import Measurement, Settings, WriterModel, measure
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.imaging.region import Guidance, SignatureRegion

KEPT_INKS_MB, FEWEST_KEPT_INKS = 128, 8
SPARE_ENROLMENTS = 3  # so that undoing a change to the references needs no training

InkKey = tuple[SignatureRegion, Guidance | None]


@dataclass(frozen=True)
class ReferenceKey:
    """All that an enrolment depends on. Findings name references by label, so those count too."""

    references: tuple[tuple[str, SignatureRegion], ...]
    settings: Settings
    engine_version: int
    set_aside: tuple[tuple[str, SignatureRegion], ...] = ()  # they count only for the copy check

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(self.references)


PeopleKey = tuple[tuple[int, ReferenceKey], ...]
"""Each person's number and references."""


class FindingKey(NamedTuple):
    """All that a finding depends on, beyond its enrolment."""

    region: SignatureRegion
    profile: Profile
    options: ComparisonOptions


@dataclass(frozen=True)
class ReferenceSummary:
    """How the references were counted, by their digests. With it, recorded findings can be read without a model."""

    counted: frozenset[str] = frozenset()
    rescans: dict[str, str] = field(default_factory=dict)  # from one that is not counted to the one that is
    odd: frozenset[str] = frozenset()
    obstacle: Message | None = None  # why there is no model


@dataclass(frozen=True)
class ItemRead:
    """An item, as it was read alone or, with `references`, as those decided."""

    region: SignatureRegion
    reading: Reading
    ink: Ink | None = None  # if it is worth keeping in memory
    references: ReferenceKey | None = None


@dataclass(frozen=True)
class Enrolled:
    references: ReferenceKey
    summary: ReferenceSummary
    model: WriterModel | None = None
    guide: Guide | None = None
    inks: Mapping[SignatureRegion, Ink] = field(default_factory=dict)  # of the references, which every view needs
    with_set_aside: WriterModel | None = None  # learnt from those that are set aside too, if there are any

    def measure(self, ink: Ink, own: Imprint | None = None, with_strokes: bool = True) -> Measurement:
        """Score against the references in use, but look for a copy or a tracing of any."""
        assert self.model is not None
        measurement = measure(ink, self.model, own, with_strokes)
        if self.with_set_aside is None:
            return measurement
        against_all = measure(ink, self.with_set_aside, own, with_strokes)
        return replace(
            measurement, copies=measurement.copies or against_all.copies, model=measurement.model or against_all.model
        )

    @property
    def needs_training(self) -> bool:
        """Whether only the summary is known, as when a case has just been opened."""
        return self.model is None and self.summary.obstacle is None


@dataclass(frozen=True)
class TemplateMade:
    """A person as identification knows them."""

    references: ReferenceKey
    template: Template


@dataclass(frozen=True)
class Proposed:
    """Whose name a questioned signature seems to bear."""

    people: PeopleKey
    region: SignatureRegion
    person: int


@dataclass(frozen=True)
class Measured:
    references: ReferenceKey
    region: SignatureRegion
    measurement: Measurement


@dataclass(frozen=True)
class Interpreted:
    references: ReferenceKey
    key: FindingKey
    finding: Finding


@dataclass(frozen=True)
class LeftOut:
    references: ReferenceKey
    key: FindingKey
    ratios: Mapping[str, float]  # log10, without each reference, by its digest


@dataclass(frozen=True)
class CopiesChecked:
    """The copy check among some questioned signatures."""

    among: frozenset[SignatureRegion] = frozenset()
    guided: frozenset[tuple[SignatureRegion, str]] = frozenset()  # those whose ink the references decided, by digest
    groups: Mapping[SignatureRegion, tuple[SignatureRegion, ...]] = field(default_factory=dict)  # by act of writing


Result = ItemRead | Enrolled | TemplateMade | Proposed | Measured | Interpreted | LeftOut | CopiesChecked


@dataclass(frozen=True)
class WriterResults:
    """What follows from one set of references."""

    enrolled: Enrolled | None = None
    template: Template | None = None
    readings: Mapping[SignatureRegion, Reading] = field(default_factory=dict)  # that these references decided
    measurements: Mapping[SignatureRegion, Measurement] = field(default_factory=dict)
    findings: Mapping[FindingKey, Finding] = field(default_factory=dict)
    left_out: Mapping[FindingKey, Mapping[str, float]] = field(default_factory=dict)


@dataclass(frozen=True)
class Results:
    readings: Mapping[SignatureRegion, Reading] = field(default_factory=dict)  # of each item alone
    inks: Mapping[InkKey, Ink] = field(default_factory=dict)  # the latest few, oldest first
    writers: Mapping[ReferenceKey, WriterResults] = field(default_factory=dict)
    proposals: Mapping[tuple[PeopleKey, SignatureRegion], int] = field(default_factory=dict)
    copies: CopiesChecked = field(default_factory=CopiesChecked)

    def including(self, results: Iterable[Result]) -> "Results":
        """Return these results and some more. Only the tables that change are copied, and each only once."""
        readings, inks, proposals = dict[SignatureRegion, Reading](), dict[InkKey, Ink](), dict[Any, int]()
        writers, copies = dict(self.writers), self.copies
        added: dict[tuple[ReferenceKey, str], dict[Any, Any]] = {}

        def add(references: ReferenceKey, table: str, key: object, value: object) -> None:
            added.setdefault((references, table), {})[key] = value

        for result in results:
            match result:
                case ItemRead(region, reading, ink, references):
                    if references:
                        add(references, "readings", region, reading)
                    elif _is_news(reading, self.readings.get(region)):
                        readings[region] = reading
                    if ink:
                        inks[region, ink.guidance] = ink
                case Enrolled(references):
                    writers[references] = replace(writers.get(references, WriterResults()), enrolled=result)
                case TemplateMade(references, template):
                    writers[references] = replace(writers.get(references, WriterResults()), template=template)
                case Proposed(people, region, person):
                    proposals[people, region] = person
                case Measured(references, region, measurement):
                    add(references, "measurements", region, measurement)
                case Interpreted(references, key, finding):
                    add(references, "findings", key, finding)
                case LeftOut(references, key, ratios):
                    add(references, "left_out", key, ratios)
                case CopiesChecked():
                    copies = result
        for (references, table), entries in added.items():
            writer = writers.get(references, WriterResults())
            writers[references] = replace(writer, **{table: getattr(writer, table) | entries})
        return Results(
            {**self.readings, **readings} if readings else self.readings,
            _latest(self.inks, inks) if inks else self.inks,
            writers,
            {**self.proposals, **proposals} if proposals else self.proposals,
            copies,
        )

    def regions_altered_by(self, results: Iterable[Result]) -> set[SignatureRegion] | None:
        """Return the regions whose reading or finding some more results can alter; None if that may be any.

        Training again on a case that was opened alters none, so long as its references count as they were recorded to.
        """
        regions = set[SignatureRegion]()
        for result in results:
            match result:
                case Enrolled(references, summary):
                    earlier = self.writers.get(references, WriterResults()).enrolled
                    if earlier is None or earlier.summary != summary:
                        return None
                case CopiesChecked():
                    regions |= self.copies.groups.keys() | result.groups.keys()
                case Interpreted() | LeftOut():
                    regions.add(result.key.region)
                case ItemRead() | Proposed():
                    regions.add(result.region)
        return regions

    def keeping(self, in_use: Collection[ReferenceKey]) -> "Results":
        """Return the results without those of references that have long been out of use."""
        spare = [key for key in self.writers if key not in in_use][-SPARE_ENROLMENTS:]
        kept = [*spare, *(key for key in dict.fromkeys(in_use) if key in self.writers)]
        if kept == list(self.writers):
            return self
        return replace(self, writers={key: self.writers[key] for key in kept})


def _is_news(reading: Reading, earlier: Reading | None) -> bool:
    """An item's first reading stands, unless it was stored without its imprint."""
    return earlier is None or (
        isinstance(earlier, InkSummary) and isinstance(reading, InkSummary) and not earlier.imprint
    )


def _latest(older: Mapping[InkKey, Ink], newer: Mapping[InkKey, Ink]) -> dict[InkKey, Ink]:
    inks = [*((key, ink) for key, ink in older.items() if key not in newer), *newer.items()]
    held, count = 0, 0
    for _, ink in reversed(inks):
        held += (
            ink.darkness.nbytes + ink.line.points.nbytes + ink.scan.pixels.nbytes * (1 + (ink.scan.layers is not None))
        )
        if held > KEPT_INKS_MB << 20 and count >= FEWEST_KEPT_INKS:
            break
        count += 1
    return dict(inks[-count:])
