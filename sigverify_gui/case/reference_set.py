"""One person's references: which of them count, and what can be said with them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from sigverify_gui.base.cached import cached_property
from sigverify_gui.base.caveat import Caveat, warning
from sigverify_gui.base.messages import Message, message
from sigverify_gui.case.analysis.results import FindingKey, ReferenceKey, ReferenceSummary, Results, WriterResults
from sigverify_gui.case.dates import PartialDate
from sigverify_gui.case.ink_summary import InkSummary, Reading
from sigverify_gui.case.state import CaseState, Item, Person
from sigverify_gui.engine.profile.model import Tier
from sigverify_gui.engine.verification.condition import poorest_reference
from sigverify_gui.engine.verification.finding import ComparisonOptions, Finding, applicable_tier, interpret
from sigverify_gui.engine.verification.writer import Measurement, WriterModel
from sigverify_gui.imaging.refusals import needs_choice
from sigverify_gui.imaging.region import SignatureRegion

FAR_YEARS = 5


@dataclass(frozen=True)
class ReferenceSet:
    """Of the state, it reads only what `CaseState.basis` holds."""

    person: Person
    listed: tuple[Item, ...]  # all of the person's, with those that are set aside
    items: tuple[Item, ...]  # that are in use
    key: ReferenceKey
    results: WriterResults
    _alone: Mapping[SignatureRegion, Reading]
    _state: CaseState

    @classmethod
    def of(cls, person: Person, state: CaseState, results: Results) -> "ReferenceSet":
        listed = tuple(item for item in state.references if item.person == person.number)
        items = tuple(item for item in listed if not item.set_aside)
        in_use = tuple((item.label, item.region) for item in items)
        set_aside = tuple((item.label, item.region) for item in listed if item.set_aside)
        key = ReferenceKey(in_use, state.settings, state.engine_version, set_aside)
        return cls(person, listed, items, key, results.writers.get(key, WriterResults()), results.readings, state)

    @property
    def summary(self) -> ReferenceSummary | None:
        """None until the references have been enrolled."""
        return self.results.enrolled.summary if self.results.enrolled else None

    @property
    def model(self) -> WriterModel | None:
        return self.results.enrolled.model if self.results.enrolled else None

    @property
    def needs_training(self) -> bool:
        return self.results.enrolled is None or self.results.enrolled.needs_training

    def reading(self, region: SignatureRegion) -> Reading | None:
        """Return how an item is read beside these references. A choice among a page's signatures waits for them."""
        reading = self.results.readings.get(region)
        if reading is None:
            reading = self._alone.get(region)
            if isinstance(reading, Message) and needs_choice(reading):
                return None
        return reading

    @cached_property
    def counted(self) -> dict[str, Item]:
        """The references that the model learnt from, by their digests, in the case's order."""
        learnt_from, counted = self.summary.counted if self.summary else None, dict[str, Item]()
        for item in self.items:
            reading = self.reading(item.region)
            if isinstance(reading, InkSummary) and (not learnt_from or reading.digest in learnt_from):
                counted.setdefault(reading.digest, item)
        return counted

    @cached_property
    def by_digest(self) -> dict[str, Item]:
        """Every reference that has been read, in use or not. Of several with one ink, it is the one that counts."""
        readings = ((item, self.reading(item.region)) for item in self.listed)
        return {reading.digest: item for item, reading in readings if isinstance(reading, InkSummary)} | self.counted

    @property
    def distinct(self) -> int:
        return len(self.summary.counted) if self.summary else 0

    def repeats(self, reference: Item) -> Item | None:
        """Return the reference that this one is the same signature as, if it is not counted itself."""
        reading = self.reading(reference.region)
        if reference not in self.items or not isinstance(reading, InkSummary):
            return None
        rescans = self.summary.rescans if self.summary else {}
        first = self.counted.get(rescans.get(reading.digest, reading.digest))
        return None if first == reference else first

    @property
    def odd(self) -> list[Item]:
        """The references that look like another person's, or another style."""
        return [item for digest, item in self.counted.items() if self.summary and digest in self.summary.odd]

    @property
    def keeps_odd(self) -> bool:
        """Whether the examiner has confirmed every odd reference."""
        return self.summary is not None and self.summary.odd <= self._state.options.kept

    @cached_property
    def _applicable(self) -> Tier | Caveat:
        state = self._state
        return applicable_tier(self.distinct, state.settings, state.profile, state.engine_version)

    @property
    def tier(self) -> Tier | None:
        """The part of the profile that holds for these references."""
        return self._applicable if self.distinct and isinstance(self._applicable, Tier) else None

    @property
    def obstacle(self) -> Message | None:
        """Why no questioned signature can get a verdict, if that is so."""
        if not self.distinct:
            return self.summary.obstacle if self.summary else None
        return self._applicable.content if isinstance(self._applicable, Caveat) else None

    @cached_property
    def _options(self) -> dict[bool, ComparisonOptions]:
        options, all_originals = self._state.options, all(map(self._state.is_original, self.items))
        return {False: replace(options, originals=False), True: replace(options, originals=all_originals)}

    def finding_key(self, item: Item) -> FindingKey:
        """A comparison is between originals only if the item and every reference are."""
        return FindingKey(item.region, self._state.profile, self._options[self._state.is_original(item)])

    def measurement(self, item: Item) -> Measurement | None:
        """Return an item's raw scores, if they were measured since the case was opened and serve its method."""
        measured = self.results.measurements.get(item.region)
        return measured if measured and (measured.has_strokes or self._state.options.method == "retina-vote") else None

    def interpret(self, item: Item, measurement: Measurement) -> Finding:
        """Return a measurement's finding, with the warnings on the references and the name of any that it copies."""
        assert self.model is not None
        finding = interpret(measurement, self.model, self._applicable, self.finding_key(item).options)

        def naming_the_reference(caveat: Caveat) -> Caveat:
            if caveat.code == "limited":
                return self._naming_the_poorest(caveat)
            if caveat.code != "copy":
                return caveat
            reference = self.by_digest[finding.copies[0]].title
            return warning("copy", "naming", withholds=True, alarm=caveat.content, reference=reference)

        return replace(finding, caveats=(*map(naming_the_reference, finding.caveats), *self._caveats))

    def _naming_the_poorest(self, caveat: Caveat) -> Caveat:
        """Where the references' scans are what limits the evidence, name the one that does so most."""
        cause, model = caveat.content.arguments["cause"], self.model
        assert isinstance(cause, Message) and model is not None
        if (poorest := poorest_reference(cause, model.looks)) is None:
            return caveat
        side = message("limit.the-references-as", reference=self.counted[model.digests[poorest]].title)
        return replace(caveat, content=message(caveat.content.code, cause=message(cause.code, side=side)))

    @cached_property
    def _dates(self) -> list[PartialDate]:
        return [item.notes.signed for item in self.counted.values() if item.notes.signed]

    def date_caveats(self, item: Item) -> tuple[Caveat, ...]:
        """Return the warnings that the dates give. They change no score, so they are added when a finding is shown."""
        dates, signed, caveats = self._dates, item.notes.signed, []
        if len(dates) == len(self.counted) > 1 and len(set(dates)) == 1 and dates[0].day:
            caveats.append(warning("one-day", date=str(dates[0])))
        if signed and dates and not any(date.is_within(FAR_YEARS, signed) for date in dates):
            variant = "" if len(dates) == len(self.counted) else "some"
            years = int(min(map(signed.years_from, dates)))
            caveats.append(warning("far-in-time", variant, years=years, date=str(signed), dated=len(dates)))
        return tuple(caveats)

    @cached_property
    def _caveats(self) -> tuple[Caveat, ...]:
        assert self.results.enrolled is not None
        readings = (self.reading(item.region) for item in self.items)
        caveats = [warning("reference-unusable", cause=reading) for reading in readings if isinstance(reading, Message)]
        titles = defaultdict[str, list[str]](list)
        for item in self.counted.values():
            for caveat in self.results.enrolled.inks[item.region].caveats:
                titles[caveat.code].append(item.title)
        caveats += [warning(f"reference-{code}", titles=tuple(named)) for code, named in titles.items()]
        if repeats := tuple(item.title for item in self.items if self.repeats(item)):
            caveats.append(warning("reference-repeat", titles=repeats))
        if odd := tuple(item.title for item in self.odd):
            caveats.append(warning("reference-odd", "kept" if self.keeps_odd else "", titles=odd))
        return tuple(caveats)
