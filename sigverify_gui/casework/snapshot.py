"""A case at one moment, with whatever has been worked out for it.

Results are remembered under the inputs that gave them, so a stale one can never be looked up, and a
worker thread can fill them in while the window reads.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.work import Progress, in_parallel, silent
from sigverify_gui.casework.state import CaseState, Item
from sigverify_gui.engine.evidence import Evidence
from sigverify_gui.engine.finding import Caveat, Finding, applicable_tier, interpret
from sigverify_gui.engine.profile import Profile, Tier
from sigverify_gui.engine.verdict import Threshold, Verdict, decide, place
from sigverify_gui.engine.writer import Measurement, WriterModel, enrol, measure
from sigverify_gui.fusion.rates import ErrorRates
from sigverify_gui.imaging.ink import Ink, ink_or_reason
from sigverify_gui.imaging.source import Source


@dataclass(frozen=True)
class LogEntry:
    time: datetime
    text: str


@dataclass
class Enrolment:
    """What follows from one set of references under one set of settings."""

    model: WriterModel | str | None = None  # or why there can be none; None until it is trained
    measurements: dict[Source, Measurement] = field(default_factory=dict)
    tiers: dict[Profile, Tier | Caveat] = field(default_factory=dict)
    findings: dict[tuple[object, ...], Finding] = field(default_factory=dict)
    left_out: dict[tuple[object, ...], dict[str, float]] = field(default_factory=dict)  # by finding, then by digest


@dataclass(frozen=True)
class Snapshot:
    state: CaseState
    log: tuple[LogEntry, ...]
    inks: dict[Source, Ink | str]  # or why the file has none
    enrolment: Enrolment

    def ink(self, item: Item | None) -> Ink | None:
        """Return an item's ink, if it has been read and has any."""
        ink = self.inks.get(item.source) if item else None
        return ink if isinstance(ink, Ink) else None

    def problem(self, item: Item) -> str | None:
        """Return why an item's file cannot be used."""
        ink = self.inks.get(item.source)
        return ink if isinstance(ink, str) else None

    def repeats(self, reference: Item) -> Item | None:
        """Return the earlier reference that holds the same image, if there is one."""
        ink = self.ink(reference)
        same = (
            item for item in self.state.references if (other := self.ink(item)) and ink and other.digest == ink.digest
        )
        first = next(same, reference)
        return None if first == reference else first

    @property
    def model(self) -> WriterModel | None:
        return self.enrolment.model if isinstance(self.enrolment.model, WriterModel) else None

    def _applicable(self, model: WriterModel) -> Tier | Caveat:
        profile, tiers = self.state.profile, self.enrolment.tiers
        return tiers.get(profile) or tiers.setdefault(profile, applicable_tier(model, profile))

    @property
    def tier(self) -> Tier | None:
        """The part of the profile that holds for these references."""
        tier = self._applicable(self.model) if self.model else None
        return tier if isinstance(tier, Tier) else None

    @property
    def obstacle(self) -> str | None:
        """Why no questioned signature can get a verdict, if that is so."""
        if self.model is None:
            return self.enrolment.model if isinstance(self.enrolment.model, str) else None
        tier = self._applicable(self.model)
        return tier.message if isinstance(tier, Caveat) else None

    def evidence(self, item: Item | None = None) -> Evidence | None:
        """Return what an item's score rests on, or a grey scan's would. None is the retina vote."""
        ink, model, tier = self.ink(item), self.model, self.tier
        grey = bool(model and model.has_grey_levels and (ink is None or ink.has_grey_levels))
        return self.state.terms.evidence(grey, tier) if tier else None

    def rates(self, item: Item | None = None) -> ErrorRates | None:
        """Return the validated error rates of that kind of score."""
        return self.tier.validation(self.evidence(item)).rates if self.tier else None

    def threshold(self, item: Item | None = None) -> Threshold | None:
        rates = self.rates(item)
        return place(self.state.operating_point, rates) if rates else None

    def measurement(self, item: Item | None) -> Measurement | None:
        return self.enrolment.measurements.get(item.source) if item else None

    def rotation_deg(self, item: Item | None) -> float:
        """Return the turn that aligns any item with the references; zero until that is known."""
        ink, model, measurement = self.ink(item), self.model, self.measurement(item)
        if measurement:
            return measurement.rotation_deg
        if ink and model and ink.digest in model.digests:
            return float(model.retinas.rotations_deg[model.digests.index(ink.digest)])
        return 0.0

    def finding(self, item: Item) -> Finding | None:
        """Return a questioned item's finding; None while it is still to be worked out."""
        model, measurement = self.model, self.measurement(item)
        if not (model and measurement):
            reason = self.problem(item) or (self.obstacle if self.ink(item) and not model else None)
            return Finding(reason) if reason else None
        key = self.finding_key(item)
        if key not in self.enrolment.findings:
            finding = interpret(measurement, model, self._applicable(model), self.state.terms)
            self.enrolment.findings[key] = replace(finding, caveats=finding.caveats + self._reference_caveats)
        return self.enrolment.findings[key]

    def finding_key(self, item: Item) -> tuple[object, ...]:
        """Return all that a finding depends on, beyond its enrolment."""
        return item.source, self.state.profile, self.state.terms

    def verdict(self, item: Item) -> Verdict:
        return decide(self.finding(item) or Finding(), self.tier, self.state.operating_point)

    @cached_property
    def _reference_caveats(self) -> tuple[Caveat, ...]:
        problems = filter(None, map(self.problem, self.state.references))
        return tuple(Caveat("reference-unusable", f"A reference was left out. {problem}") for problem in problems)

    @property
    def complete(self) -> bool:
        """Whether everything has been worked out."""
        return self.enrolment.model is not None and not self._unfinished()

    def _unfinished(self) -> list[Item]:
        return [item for item in self.state.questioned if self.finding(item) is None]

    def compute(self, progress: Progress = silent) -> Iterator[Item | None]:
        """Work out what is missing. Yield each item as it is done, and None when the writer is enrolled."""
        unread = [item for item in self.state.references if item.source not in self.inks]
        yield from in_parallel(self._read, unread, "Reading the references", progress)
        if self.enrolment.model is None:
            self.enrolment.model = self._enrol(progress)
            yield None
        yield from in_parallel(self._assess, self._unfinished(), "Comparing", progress)

    def _read(self, item: Item) -> Item:
        if item.source not in self.inks:
            self.inks[item.source] = ink_or_reason(item.source)
        return item

    def _enrol(self, progress: Progress) -> WriterModel | str:
        references = self.state.references
        inks = [ink for ink in map(self.ink, references) if ink]
        if not inks:
            return (
                f"No reference can be used. {self.problem(references[0])}"
                if references
                else "There are no references yet."
            )
        try:
            return enrol(inks, self.state.settings, progress)
        except SigverifyError as error:
            return str(error)

    def _assess(self, item: Item) -> Item:
        ink = self.ink(self._read(item))
        if ink and self.model:
            self.enrolment.measurements[item.source] = measure(ink, self.model)
        return item
