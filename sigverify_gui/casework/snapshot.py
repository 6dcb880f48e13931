"""A case at one moment, with whatever has been worked out for it.

Results are remembered under the inputs that gave them, so a stale one can never be looked up, and a
worker thread can fill them in while the window reads.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from sigverify_gui.base.caveat import Caveat
from sigverify_gui.base.errors import NotAssessable, SigverifyError
from sigverify_gui.base.work import Progress, in_parallel, silent
from sigverify_gui.casework.state import CaseState, Item
from sigverify_gui.engine.evidence import Evidence
from sigverify_gui.engine.finding import Finding, applicable_tier, copied_reference, interpret
from sigverify_gui.engine.profile import Profile, Tier
from sigverify_gui.engine.verdict import Threshold, Verdict, decide, place
from sigverify_gui.engine.writer import Measurement, WriterModel, enrol, measure
from sigverify_gui.fusion.rates import ErrorRates
from sigverify_gui.imaging.cutting import Cutting
from sigverify_gui.imaging.ink import Ink, ink_or_reason
from sigverify_gui.imaging.page import Page, read_page

_OF_A_REFERENCE = {
    "found-on-page": "References that were found on their pages automatically",
    "low-resolution": "References that are small in pixels",
    "little-ink": "References with very little writing",
    "overprinted": "References that are heavily overprinted",
    "clipped": "References that may be cut short",
    "two-colours": "References from which a second colour of ink was removed",
    "placed": "References that were placed electronically in a PDF",
}


def _named(item: Item) -> str:
    """Name an item by what a finding depends on. Its label would change if it were removed and added again."""
    return item.cutting.name + (f" at {item.cutting.box[:2]}" if item.cutting.box else "")


@dataclass(frozen=True)
class LogEntry:
    time: datetime
    text: str


@dataclass
class Enrolment:
    """What follows from one set of references under one set of settings."""

    model: WriterModel | str | None = None  # or why there can be none; None until it is trained
    measurements: dict[Cutting, Measurement] = field(default_factory=dict)
    tiers: dict[Profile, Tier | Caveat] = field(default_factory=dict)
    findings: dict[tuple[object, ...], Finding] = field(default_factory=dict)
    left_out: dict[tuple[object, ...], dict[str, float]] = field(default_factory=dict)  # by finding, then by digest


@dataclass(frozen=True)
class Snapshot:
    state: CaseState
    log: tuple[LogEntry, ...]
    inks: dict[Cutting, Ink | str]  # or why the file has none
    enrolment: Enrolment
    first_results: dict[str, str] = field(default_factory=dict)  # in words, by label: the first that was shown

    def ink(self, item: Item | None) -> Ink | None:
        """Return an item's ink, if it has been read and has any."""
        ink = self.inks.get(item.cutting) if item else None
        return ink if isinstance(ink, Ink) else None

    def problem(self, item: Item) -> str | None:
        """Return why an item's file cannot be used."""
        ink = self.inks.get(item.cutting)
        return ink if isinstance(ink, str) else None

    def counted_references(self) -> list[tuple[Item, Ink]]:
        """Return the references that the model learnt from, in the case's order."""
        found: dict[str, tuple[Item, Ink]] = {}
        for item in self.state.references:
            if (ink := self.ink(item)) and (self.model is None or ink.digest in self.model.digests):
                found.setdefault(ink.digest, (item, ink))
        return list(found.values())

    def repeats(self, reference: Item) -> Item | None:
        """Return the reference that this one is the same signature as, if it is not counted itself."""
        ink = self.ink(reference)
        digest = ink and (self.model.counted_as(ink.digest) if self.model else ink.digest)
        first = next((item for item, other in self.counted_references() if other.digest == digest), reference)
        return None if first == reference else first

    def odd_references(self) -> list[Item]:
        """Return the references that look like another person's, or another style."""
        odd = self.model.odd if self.model else ()
        return [item for item, ink in self.counted_references() if ink.digest in odd]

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
        return self.enrolment.measurements.get(item.cutting) if item else None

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
            copied = copied_reference(measurement, model)
            named = "".join(
                f" That reference is {_named(one)}." for one, ink in self.counted_references() if ink.digest == copied
            )
            caveats = (replace(one, message=one.message + named * (one.code == "copy")) for one in finding.caveats)
            self.enrolment.findings[key] = replace(finding, caveats=(*caveats, *self._reference_caveats))
        return self.enrolment.findings[key]

    def finding_key(self, item: Item) -> tuple[object, ...]:
        """Return all that a finding depends on, beyond its enrolment."""
        return item.cutting, self.state.profile, self.state.terms

    def verdict(self, item: Item) -> Verdict:
        return decide(self.finding(item) or Finding(), self.tier, self.state.operating_point)

    def result(self, item: Item) -> str | None:
        """Return an item's finding and verdict in a few words, as the log keeps them; None without a score."""
        finding, verdict = self.finding(item), self.verdict(item)
        if not (finding and verdict.threshold):
            return None
        said = {"accept": "consistent", "reject": "not consistent", "none": "no verdict"}[verdict.decision]
        return f"{finding.describe()}; {said} at the threshold {verdict.threshold.score:+.2f}"

    @cached_property
    def _reference_caveats(self) -> tuple[Caveat, ...]:
        problems = filter(None, map(self.problem, self.state.references))
        caveats = [Caveat("reference-unusable", f"A reference was left out. {problem}") for problem in problems]
        with_caveat: dict[str, list[str]] = defaultdict(list)
        for item, ink in self.counted_references():
            for caveat in ink.caveats:
                with_caveat[caveat.code].append(item.cutting.name)
        for code, names in with_caveat.items():
            caveats.append(Caveat(f"reference-{code}", f"{_OF_A_REFERENCE[code]}: {'; '.join(dict.fromkeys(names))}."))
        if repeats := [_named(item) for item in self.state.references if self.repeats(item)]:
            message = f"References that repeat another, and so are not counted: {'; '.join(repeats)}."
            caveats.append(Caveat("reference-repeat", message))
        if self.model and (odd := self.odd_references()):
            kept = self.state.terms.keeps(self.model)
            which = "References that do not fit the rest" + ", but that the examiner kept" * kept
            caveats.append(Caveat("reference-odd", f"{which}: {'; '.join(map(_named, odd))}."))
        return tuple(caveats)

    @property
    def complete(self) -> bool:
        """Whether everything has been worked out."""
        return self.enrolment.model is not None and not self._unfinished()

    def _unfinished(self) -> list[Item]:
        return [item for item in self.state.questioned if self.finding(item) is None]

    def compute(self, progress: Progress = silent) -> Iterator[Item | None]:
        """Work out what is missing. Yield each item as it is done, and None when the writer is enrolled."""
        unread = [item for item in self.state.references if item.cutting not in self.inks]
        yield from self._work_through(unread, "Reading the references", progress, measuring=False)
        if self.enrolment.model is None:
            self.enrolment.model = self._enrol(progress)
            yield None
        yield from self._work_through(self._unfinished(), "Comparing", progress, measuring=True)

    def _work_through(self, items: list[Item], stage: str, progress: Progress, measuring: bool) -> Iterator[Item]:
        """Items on one page are done together, so that it is decoded once."""
        by_page: dict[object, list[Item]] = defaultdict(list)
        for item in items:
            by_page[item.source, item.cutting.page].append(item)

        def work(together: list[Item]) -> list[Item]:
            page: Page | None = None
            with suppress(NotAssessable):  # each item then meets the same error, and records it
                page = read_page(together[0].source, together[0].cutting.page or 1) if len(together) > 1 else None
            for item in together:
                if item.cutting not in self.inks:
                    self.inks[item.cutting] = ink_or_reason(item.cutting, page)
                if measuring and (ink := self.ink(item)) and self.model:
                    self.enrolment.measurements[item.cutting] = measure(ink, self.model)
            return together

        for done in in_parallel(work, list(by_page.values()), stage, progress):
            yield from done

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
