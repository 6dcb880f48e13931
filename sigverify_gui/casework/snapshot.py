"""A case at one moment, with whatever has been worked out for it. Nothing here waits or reads a file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

from sigverify_gui.base.caveat import Caveat
from sigverify_gui.casework import caveats
from sigverify_gui.casework.log import LogEntry
from sigverify_gui.casework.place import Place
from sigverify_gui.casework.state import Alarm, CaseState, Item
from sigverify_gui.casework.worked import Enrolment, Pictures, Reading
from sigverify_gui.engine.finding import Finding, applicable_tier, interpret
from sigverify_gui.engine.profile import Basis, Tier
from sigverify_gui.engine.verdict import Decision, Threshold, Verdict, decide, decision, threshold_for
from sigverify_gui.engine.writer import Measurement, WriterModel
from sigverify_gui.fusion.rates import ErrorRates
from sigverify_gui.imaging.cutting import Cutting
from sigverify_gui.imaging.ink import Ink, needs_choice
from sigverify_gui.strokes.copies import copies_of
from sigverify_gui.version import ENGINE_VERSION

INTERPRETED_AT_ONCE = 60  # under new terms, the findings of a larger batch wait for the worker
HIDDEN = Finding("Blind mode hides this finding until you have recorded your own view.")
NOT_RECORDED = Finding("The engine that worked this case recorded no finding for it.")


@dataclass(frozen=True)
class Snapshot:
    state: CaseState
    log: tuple[LogEntry, ...]
    pictures: Pictures
    enrolment: Enrolment
    held: Mapping[Cutting, Ink] = field(default_factory=dict)  # inks that stay in memory as long as this does

    @property
    def foreign(self) -> bool:
        """Whether its findings are from another engine version, and so can be shown but not worked out."""
        return self.state.engine_version != ENGINE_VERSION

    def ink(self, item: Item | None) -> Ink | None:
        """Return an item's ink if it is in memory, at the scale that the examiner set. `analysis.holding` reads it."""
        if item is None:
            return None
        key, reading = item.cutting, self.reading(item)
        guidance = reading.guidance if reading else None
        at_hand = (
            ink for ink in (self.held.get(key), self.enrolment.inks.get(key)) if ink and ink.guidance == guidance
        )
        ink = next(at_hand, None) or self.pictures.inks.get((key, guidance))
        return replace(ink, dpi=item.notes.dpi) if ink and item.notes.dpi else ink

    def recorded(self, item: Item) -> Reading | str | None:
        """Return an item's reading, or why it has none; None until it has been read."""
        return self.enrolment.readings.get(item.cutting) or self.pictures.readings.get(item.cutting)

    def record(self, cutting: Cutting, reading: Reading | str) -> None:
        """Keep a reading with the references if they have decided it, or failed to. Any other outlives them."""
        guided = needs_choice(reading) if isinstance(reading, str) else reading.guidance
        (self.enrolment if guided else self.pictures).readings[cutting] = reading

    def reading(self, item: Item) -> Reading | None:
        reading = self.recorded(item)
        return reading if isinstance(reading, Reading) else None

    def place(self, item: Item) -> Place:
        return Place.of(item.cutting, self.reading(item))

    def problem(self, item: Item) -> str | None:
        """Return why an item's file cannot be used."""
        reading = self.recorded(item)
        return reading if isinstance(reading, str) else None

    def _counted(self) -> dict[str, Item]:
        roll, found = self.enrolment.roll, dict[str, Item]()
        for item in self.state.references:
            if (reading := self.reading(item)) and (not (roll and roll.counted) or reading.digest in roll.counted):
                found.setdefault(reading.digest, item)
        return found

    def counted_references(self) -> list[tuple[Item, Ink]]:
        """Return the references that the model learnt from, in the case's order."""
        return [(item, ink) for item in self._counted().values() if (ink := self.ink(item))]

    @property
    def distinct_references(self) -> int:
        return len(self.enrolment.roll.counted) if self.enrolment.roll else 0

    def repeats(self, reference: Item) -> Item | None:
        """Return the reference that this one is the same signature as, if it is not counted itself."""
        reading, rescans = self.reading(reference), self.enrolment.roll.rescans if self.enrolment.roll else {}
        first = self._counted().get(rescans.get(reading.digest, reading.digest)) if reading else None
        return None if first == reference else first

    def odd_references(self) -> list[Item]:
        """Return the references that look like another person's, or another style."""
        odd = self.enrolment.roll.odd if self.enrolment.roll else ()
        return [item for digest, item in self._counted().items() if digest in odd]

    @property
    def keeps_odd_references(self) -> bool:
        return bool(self.enrolment.roll and self.enrolment.roll.odd <= self.state.terms.kept)

    @property
    def model(self) -> WriterModel | None:
        return self.enrolment.model if isinstance(self.enrolment.model, WriterModel) else None

    def _applicable(self) -> Tier | Caveat:
        state, tiers = self.state, self.enrolment.tiers
        return tiers.get(state.profile) or tiers.setdefault(
            state.profile,
            applicable_tier(self.distinct_references, state.settings, state.profile, state.engine_version),
        )

    @property
    def tier(self) -> Tier | None:
        """The part of the profile that holds for these references."""
        tier = self._applicable() if self.distinct_references else None
        return tier if isinstance(tier, Tier) else None

    @property
    def obstacle(self) -> str | None:
        """Why no questioned signature can get a verdict, if that is so."""
        if not self.distinct_references:
            return self.enrolment.roll.obstacle if self.enrolment.roll else None
        tier = self._applicable()
        return tier.message if isinstance(tier, Caveat) else None

    def basis_of(self, item: Item | None = None) -> Basis:
        """Return which validation holds for an item's score or, while none is shown, for a good exhibit's."""
        finding = self.finding(item) if item else None
        if finding and finding.score is not None:
            return finding.basis
        combined, tier = self.state.terms.method == "combined", self.tier
        return Basis(combined, next(iter(tier.combined)) if combined and tier else "good")

    def rates(self, item: Item | None = None) -> ErrorRates | None:
        """Return the validated error rates of that kind of score."""
        validation = self.tier.validation(self.basis_of(item)) if self.tier else None
        return validation.rates if validation else None

    def threshold(self, item: Item | None = None) -> Threshold | None:
        return self.threshold_of(self.basis_of(item))

    def threshold_of(self, basis: Basis) -> Threshold | None:
        return threshold_for(basis, self.tier, self.state.operating_point) if self.tier else None

    def leaning(self, finding: Finding) -> tuple[Item, float] | None:
        """Return the reference that a finding leans on most, and its share."""
        item = self._counted().get(finding.leans_on[0]) if finding.leans_on else None
        return (item, finding.leans_on[1]) if item and finding.leans_on else None

    def measurement(self, item: Item | None) -> Measurement | None:
        """Return an item's raw scores, if they were measured since the case was opened and serve its method."""
        found = self.enrolment.measurements.get(item.cutting) if item else None
        return found if found and (found.has_strokes or self.state.terms.method == "retina-vote") else None

    def rotation_deg(self, item: Item | None) -> float:
        """Return the turn that aligns any item with the references; zero until that is known."""
        ink, model, finding = self.ink(item), self.model, item and self.own_finding(item)
        if ink and model and ink.digest in model.digests:
            return float(model.retinas.rotations_deg[model.digests.index(ink.digest)])
        return (finding.rotation_deg if finding else None) or 0.0

    def finding_key(self, item: Item) -> tuple[object, ...]:
        """Return all that a finding depends on, beyond its enrolment."""
        return item.cutting, self.state.profile, self.state.terms_for(item)

    def own_finding(self, item: Item, however_many: bool = False) -> Finding | None:
        """Return what follows from an item, the references and the profile alone; None until it is worked out."""
        key, findings = self.finding_key(item), self.enrolment.findings
        if item.is_reference:
            return None
        if found := findings.get(key):
            return found
        if self.foreign:
            return NOT_RECORDED
        model, measurement = self.model, self.measurement(item)
        if model and measurement and (however_many or len(self.state.questioned) <= INTERPRETED_AT_ONCE):
            finding = interpret(measurement, model, self._applicable(), self.state.terms_for(item))
            copied = [self._counted()[digest] for digest in measurement.copies or filter(None, [finding.model])]
            return findings.setdefault(key, caveats.in_its_case(finding, copied, self._reference_caveats))
        reason = self.problem(item) or (self.obstacle if self.reading(item) and not self.distinct_references else None)
        return findings.setdefault(key, Finding(reason)) if reason else None

    @cached_property
    def _reference_caveats(self) -> tuple[Caveat, ...]:
        references = self.state.references
        return caveats.of_references(
            list(filter(None, map(self.problem, references))),
            self.counted_references(),
            list(filter(self.repeats, references)),
            self.odd_references(),
            self.keeps_odd_references,
        )

    def hidden(self, item: Item) -> bool:
        return self.state.blind and item.view is None and not (item.is_reference or self.problem(item))

    def finding(self, item: Item) -> Finding | None:
        """Return a questioned item's finding as it is to be shown; None while it is still to be worked out."""
        found = self.unhidden_finding(item)
        return HIDDEN if found and self.hidden(item) else found

    def unhidden_finding(self, item: Item) -> Finding | None:
        found = self.own_finding(item)
        withdrawn = [title for label, title in self.state.withdrawn if label == item.label]
        lost = self.lost_matches(item)
        if found and (withdrawn or lost or item.cutting in self.pictures.matches.groups):
            twins = list(islice(self.twins(item), caveats.MOST_NAMED + 1))
            if not (twins or lost or self.foreign or self.copies_checked) and self._twin_changed(item):
                return None
            return caveats.with_matches(found, twins, lost, self.state.same_document_as.get(item.label, []), withdrawn)
        return found

    def _twin_changed(self, item: Item) -> bool:
        return not self.state.questioned_cuttings.issuperset(self.pictures.matches.groups.get(item.cutting, ()))

    def lost_matches(self, item: Item) -> list[str]:
        """Return the titles of the signatures that raised an item's copy alarm, and left with it unanswered."""
        return list(dict.fromkeys(alarm.title for alarm in self.lost_alarms(item)))

    def lost_alarms(self, item: Item) -> Iterator[Alarm]:
        """Yield those alarms. Items from one act of writing share them, and an answer for one of them."""
        state = self.state
        if not state.alarms:
            return
        group = islice(self.pictures.matches.groups.get(item.cutting, ()), caveats.MOST_NAMED)
        scans = [item, *(one for cutting in group for one in state.by_cutting.get(cutting, ()))]
        for scan in filter(self.reading, scans):
            for alarm in state.alarms_by_page.get((scan.source.sha256, scan.cutting.page or 1), ()):
                answered = any((one.label, alarm.title) in state.withdrawn for one in scans)
                if not answered and alarm.questioned.is_same(self.place(scan)) and not self.still_has(alarm):
                    yield alarm

    def still_has(self, alarm: Alarm) -> bool:
        """Say whether the other signature of an alarm is in the case, on the side where it was."""
        alike = (one for one in self.state.by_file.get(alarm.other.sha256, ()) if not self.problem(one))
        return any(one.is_reference == alarm.with_reference and alarm.other.is_same(self.place(one)) for one in alike)

    def twins(self, item: Item) -> Iterator[Item]:
        """Yield the other questioned items that seem to come from the same act of writing, and are not explained.

        One file that is listed twice is plainly one document.
        """
        for cutting in self.pictures.matches.groups.get(item.cutting, ()):
            for other in self.state.by_cutting.get(cutting, ()) if cutting != item.cutting else ():
                if other not in self.state.same_document_as.get(item.label, ()):
                    yield other

    def copied_references(self, item: Item) -> list[Item]:
        """Return the references that raised an item's copy alarm."""
        known = {one: reading.imprint for one in self._counted().values() if (reading := self.reading(one))}
        own, imprints = self.reading(item), {one: imprint for one, imprint in known.items() if imprint}
        found = copies_of(own.imprint, list(imprints.values())) if own and own.imprint else []
        finding = self.own_finding(item)
        model = self._counted().get(finding.model) if finding and finding.model else None
        return [list(imprints)[index] for index in found] or list(filter(None, [model]))

    def verdict(self, item: Item) -> Verdict:
        return decide(self.finding(item) or Finding(), self.tier, self.state.operating_point)

    def decision(self, finding: Finding) -> Decision:
        """Return the decision alone, which is quick enough for every row of a batch."""
        return "none" if finding.score is None else decision(finding, self.threshold_of(finding.basis))

    def result(self, item: Item) -> str | None:
        """Return an item's finding and verdict in a few words, as the log keeps them; None without a score."""
        finding = self.finding(item)
        if not (finding and finding.score is not None and (threshold := self.threshold_of(finding.basis))):
            return None
        said = {"accept": "consistent", "reject": "not consistent", "none": "no verdict"}[self.decision(finding)]
        return f"{finding.describe()}; {said} at the threshold {threshold.score:+z.2f}"

    @property
    def copies_checked(self) -> bool:
        questioned, matches = self.state.questioned, self.pictures.matches
        if len(questioned) > 1 and matches.guidance is not self.enrolment.guidance:
            return False
        if len(questioned) > 1 and matches.covers != [questioned]:
            if matches.among != self.state.questioned_cuttings:
                return False
            matches.covers[:] = [questioned]
        return True

    @property
    def basis(self) -> tuple[object, ...]:
        """All that decides which findings there must be."""
        return self.state.questioned, self.state.references, self.state.profile, self.state.terms

    @property
    def complete(self) -> bool:
        """Whether every finding is final."""
        state, enrolment, basis = self.state, self.enrolment, self.basis
        if not self.foreign and enrolment.finished != basis:
            if enrolment.roll is None or not all(map(self.own_finding, reversed(state.questioned))):
                return False
            enrolment.finished = basis
        return self.foreign or self.copies_checked

    @property
    def why_no_report(self) -> str | None:
        if not self.state.questioned:
            return "There is no questioned signature to report on."
        if self.state.blind and any(map(self.hidden, self.state.reported)):
            return "Blind mode still hides a finding. Record your own view of each signature, or turn it off."
        return None if self.complete else "The comparison is not finished, so there is nothing to report yet."
