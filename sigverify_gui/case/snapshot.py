"""A case at one moment, with whatever has been worked out for it. It never changes, waits or reads a file."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from sigverify_gui.base.cached import cached_property
from sigverify_gui.base.messages import Message, message
from sigverify_gui.case.analysis.results import PeopleKey, Result, Results
from sigverify_gui.case.audit.log import LogEntry
from sigverify_gui.case.copy_alarms import CopyAlarms
from sigverify_gui.case.ink_summary import InkSummary, Reading
from sigverify_gui.case.place import Place
from sigverify_gui.case.reference_set import ReferenceSet
from sigverify_gui.case.state import NOBODY, CaseState, Item, Person
from sigverify_gui.engine.profile.model import Basis
from sigverify_gui.engine.verification.finding import Finding
from sigverify_gui.engine.verification.verdict import Decision, Threshold, Verdict, decide, decision, threshold_for
from sigverify_gui.fusion.rates import ErrorRates
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.imaging.region import SignatureRegion
from sigverify_gui.version import ENGINE_VERSION

HIDDEN = Finding(message("reason.hidden"))
NOT_RECORDED = Finding(message("reason.not-recorded"))
NOBODYS = Finding(message("reason.nobody"))
# They go through every item, and depend on the basis and the results alone.
_SLOW_FACTS = "copies_checked", "_has_every_finding", "complete"


@dataclass(frozen=True)
class Snapshot:
    state: CaseState
    log: tuple[LogEntry, ...] = ()
    results: Results = field(default_factory=Results)
    held: Mapping[SignatureRegion, Ink] = field(default_factory=dict)  # inks that stay in memory as long as this does
    revision: int = 0  # rises with every change to the state or the results, but not as the slider is dragged

    def changed(self, **fields: object) -> "Snapshot":
        """Return it with other fields. Slow facts that those cannot alter are carried over."""
        after = replace(self, **fields)  # type: ignore[arg-type]
        if after.results is self.results and after.state.basis == self.state.basis:
            vars(after).update({name: vars(self)[name] for name in _SLOW_FACTS if name in vars(self)})
        return after

    def including(self, results: Iterable[Result]) -> "Snapshot":
        """Return it with more results. If it had every finding, only the items that those are about are looked at."""
        results = list(results)
        after = replace(self, results=self.results.including(results))
        if vars(self).get("_has_every_finding") and (regions := self.results.regions_altered_by(results)) is not None:
            altered = (item for region in regions for item in self.state.by_region.get(region, ()))
            vars(after)["_has_every_finding"] = all(map(after.own_finding, altered))
        return after

    @property
    def from_other_engine(self) -> bool:
        """Whether its findings are from another engine version, and so can be shown but not worked out."""
        return self.state.engine_version != ENGINE_VERSION

    @property
    def alarms(self) -> CopyAlarms:
        return CopyAlarms(self)

    # People and their references

    @cached_property
    def reference_sets(self) -> dict[int, ReferenceSet]:
        """By each person's number."""
        return {person.number: ReferenceSet.of(person, self.state, self.results) for person in self.state.people}

    @cached_property
    def people_key(self) -> PeopleKey:
        return tuple((number, known.key) for number, known in self.reference_sets.items())

    @cached_property
    def _nobody(self) -> ReferenceSet:
        return ReferenceSet.of(Person(NOBODY), self.state, replace(self.results, writers={}))

    def person_of(self, item: Item) -> int | None:
        """Return the number of the person whose name an item bears, or `NOBODY`; None until one is proposed."""
        if item.person is not None:
            return item.person
        if len(self.state.people) == 1:
            return self.state.people[0].number
        return self.results.proposals.get((self.people_key, item.region))

    def known(self, item: Item | None = None) -> ReferenceSet:
        """Return the references that an item is among or is compared with; by default, the first person's."""
        number = self.person_of(item) if item else self.state.people[0].number
        return self.reference_sets[number] if number else self._nobody

    def counted_references(self, item: Item | None = None) -> list[tuple[Item, Ink]]:
        """Return the references that an item's model learnt from, as far as their inks are in memory."""
        return [(reference, ink) for reference in self.known(item).counted.values() if (ink := self.ink(reference))]

    # Items

    def recorded(self, item: Item) -> Reading | None:
        """Return an item's reading, or why it has none; None until it has been read."""
        known = self.known(item)
        return self.results.readings.get(item.region) if known is self._nobody else known.reading(item.region)

    def reading(self, item: Item) -> InkSummary | None:
        reading = self.recorded(item)
        return reading if isinstance(reading, InkSummary) else None

    def problem(self, item: Item) -> Message | None:
        """Return why an item's file cannot be used."""
        reading = self.recorded(item)
        return reading if isinstance(reading, Message) else None

    def place(self, item: Item) -> Place:
        return Place.of(item.region, self.reading(item))

    def ink(self, item: Item | None) -> Ink | None:
        """Return an item's ink if it is in memory, at the scale that the examiner set. `pictures.holding` reads it."""
        if item is None:
            return None
        reading, enrolled = self.reading(item), self.known(item).results.enrolled
        guidance = reading.guidance if reading else None
        in_memory = (
            self.held.get(item.region),
            enrolled.inks.get(item.region) if enrolled else None,
            self.results.inks.get((item.region, guidance)),
        )
        ink = next((ink for ink in in_memory if ink and ink.guidance == guidance), None)
        return replace(ink, dpi=item.notes.dpi) if ink and item.notes.dpi else ink

    def rotation_deg(self, item: Item | None) -> float:
        """Return the turn that aligns any item with its references; zero until that is known."""
        if item is None:
            return 0.0
        reading, model, finding = self.reading(item), self.known(item).model, self.own_finding(item)
        if reading and model and reading.digest in model.digests:
            return float(model.retinas.rotations_deg[model.digests.index(reading.digest)])
        return (finding.rotation_deg if finding else None) or 0.0

    # Findings

    def own_finding(self, item: Item) -> Finding | None:
        """Return what follows from an item, its references and the profile alone; None until it is worked out."""
        if item.is_reference:
            return None
        known = self.known(item)
        if found := known.results.findings.get(known.finding_key(item)):
            return found
        if problem := self.problem(item):
            return Finding(problem)
        if self.reading(item):
            if self.person_of(item) == NOBODY:
                return NOBODYS
            if known.summary and known.summary.obstacle:
                return Finding(known.summary.obstacle)
        return NOT_RECORDED if self.from_other_engine else None

    def unhidden_finding(self, item: Item) -> Finding | None:
        """Return an item's finding with its copy alarms and its warnings on dates, even in blind mode."""
        own = self.own_finding(item)
        if own and own.score is not None and (of_dates := self.known(item).date_caveats(item)):
            own = replace(own, caveats=(*own.caveats, *of_dates))
        return self.alarms.added_to(own, item) if own else None

    def hidden(self, item: Item) -> bool:
        return self.state.blind and item.view is None and not (item.is_reference or self.problem(item))

    def shown_person(self, item: Item) -> Person | None:
        """Return whose name an item is shown to bear. A proposal is a result, so blind mode hides it."""
        if item.person is None and self.hidden(item) and len(self.state.people) > 1:
            return None
        return self.known(item).person if self.person_of(item) else None

    def finding(self, item: Item) -> Finding | None:
        """Return a questioned item's finding as it is to be shown; None while it is still to be worked out."""
        asked, shown = self._shown_findings.get(item.label, (None, None))
        if asked is not item:
            found = self.unhidden_finding(item)
            shown = HIDDEN if found and self.hidden(item) else found
            self._shown_findings[item.label] = item, shown
        return shown

    @cached_property
    def _shown_findings(self) -> dict[str, tuple[Item, Finding | None]]:
        """By label, since a table or a report asks for each row's finding a score of times."""
        return {}

    def leaning(self, item: Item) -> tuple[Item, float] | None:
        """Return the reference that an item's finding leans on most, and its share."""
        finding, counted = self.finding(item), self.known(item).counted
        if finding is None or finding.leans_on is None or finding.leans_on[0] not in counted:
            return None
        return counted[finding.leans_on[0]], finding.leans_on[1]

    def left_out_ratios(self, item: Item) -> dict[Item, float] | None:
        """Return log10 of the ratio without each distinct reference; None unless that has been worked out."""
        known, finding = self.known(item), self.finding(item)
        ratios = known.results.left_out.get(known.finding_key(item))
        if ratios is None or finding is None or finding.log10_lr is None:
            return None
        return {reference: ratios[digest] for digest, reference in known.counted.items()}

    def conclusion(self, item: Item) -> str | None:
        """Return the examiner's conclusion, unless it was reached about another person than the item now has."""
        conclusion = item.conclusion
        return conclusion.words if conclusion and conclusion.person == self.person_of(item) else None

    # Verdicts

    def basis_of(self, item: Item | None = None) -> Basis:
        """Return which validation holds for an item's score or, while none is shown, for a good exhibit's."""
        finding = self.finding(item) if item else None
        if finding and finding.score is not None:
            return finding.basis
        combined, tier = self.state.options.method == "combined", self.known(item).tier
        return Basis(combined, next(iter(tier.combined)) if combined and tier else "good")

    def rates(self, item: Item | None = None) -> ErrorRates | None:
        """Return the validated error rates of that kind of score."""
        tier = self.known(item).tier
        validation = tier.validation(self.basis_of(item)) if tier else None
        return validation.rates if validation else None

    def threshold(self, item: Item | None = None, basis: Basis | None = None) -> Threshold | None:
        tier = self.known(item).tier
        return threshold_for(basis or self.basis_of(item), tier, self.state.operating_point) if tier else None

    def verdict(self, item: Item) -> Verdict:
        return decide(self.finding(item) or Finding(), self.known(item).tier, self.state.operating_point)

    def decision(self, item: Item, finding: Finding | None = None) -> Decision:
        """Return the decision alone, which is quick enough for every row of a batch. `finding` saves a look-up."""
        finding = finding or self.finding(item)
        if finding is None or finding.score is None:
            return "none"
        return decision(finding, self.threshold(item, finding.basis))

    # Progress

    @property
    def guided_digests(self) -> frozenset[tuple[SignatureRegion, str]]:
        """The questioned regions whose ink the references decided, each with that ink's digest."""
        decided = (region for known in self.reference_sets.values() for region in known.results.readings)
        items = (item for region in decided for item in self.state.by_region.get(region, ()))
        readings = ((item.region, self.reading(item)) for item in items)
        return frozenset((region, reading.digest) for region, reading in readings if reading and reading.guidance)

    @cached_property
    def copies_checked(self) -> bool:
        if len(self.state.questioned) < 2:
            return True
        copies = self.results.copies
        return copies.among == self.state.by_region.keys() and copies.guided == self.guided_digests

    @cached_property
    def complete(self) -> bool:
        """Whether every finding is final."""
        if self.from_other_engine:
            return True
        enrolled = all(known.summary for known in self.reference_sets.values())
        return enrolled and self._has_every_finding and self.copies_checked

    @cached_property
    def _has_every_finding(self) -> bool:
        return all(map(self.own_finding, reversed(self.state.questioned)))

    @property
    def why_no_report(self) -> str | None:
        if not self.state.questioned:
            return "There is no questioned signature to report on."
        if self.state.blind and any(map(self.hidden, self.state.reported)):
            return "Blind mode still hides a finding. Record your own view of each signature, or turn it off."
        return None if self.complete else "The comparison is not finished, so there is nothing to report yet."
