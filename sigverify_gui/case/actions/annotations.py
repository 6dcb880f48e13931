"""The actions that record what the examiner says and draws. None of them can change a finding."""

import io
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import get_args

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.case.actions.base import Action
from sigverify_gui.case.actions.cascade import with_item, with_items
from sigverify_gui.case.actions.people import check_names
from sigverify_gui.case.audit import events
from sigverify_gui.case.markup import Observation, Overlay
from sigverify_gui.case.state import (
    CaseState,
    Conclusion,
    Details,
    Item,
    Letterhead,
    OwnView,
    Paper,
    Person,
    ReportOptions,
    Review,
    Search,
)
from sigverify_gui.imaging.files.page import read_page
from sigverify_gui.imaging.files.source import Source, printable

LOGO_PX = 600


def logo_from(path: Path) -> bytes:
    """Return any picture as the small PNG that a letterhead holds."""
    content = io.BytesIO()
    read_page(Source.from_path(path), 1, LOGO_PX).image.save(content, "PNG")
    return content.getvalue()


def headed(
    letterhead: Letterhead, laboratory: str | None, logo: str | PathLike[str] | None, paper: Paper | None
) -> Letterhead:
    """Return a letterhead with whichever parts are given changed."""
    if paper not in (None, *get_args(Paper)):
        raise SigverifyError(f"There is no paper size “{paper}”; choose a4 or letter.")
    name = letterhead.laboratory if laboratory is None else printable(laboratory)
    picture = logo_from(Path(logo)) if logo else letterhead.logo
    return replace(letterhead, laboratory=name, logo=picture, paper=paper or letterhead.paper)


class Annotation(Action):
    def bears_on_findings(self, before: CaseState) -> bool:
        return False


@dataclass(frozen=True)
class SetDetails(Annotation):
    details: Details
    letterhead: Letterhead | None = None
    people: tuple[Person, ...] = ()  # those whose names are corrected
    before: tuple[Person, ...] = ()  # the same people as they were named, for the log
    name = "edit the case details"

    def apply(self, state: CaseState) -> CaseState:
        renamed = {person.number: person for person in self.people}
        people = tuple(renamed.get(person.number, person) for person in state.people)
        check_names(people)
        return replace(state, details=self.details, letterhead=self.letterhead or state.letterhead, people=people)

    def event(self) -> events.Event:
        names = ((old.name, new.title) for old, new in zip(self.before, self.people, strict=False) if old.name)
        return events.DetailsEdited(tuple((old, new) for old, new in names if old != new))


@dataclass(frozen=True)
class SetOpinion(Annotation):
    opinion: str
    name = "edit the opinion"

    def apply(self, state: CaseState) -> CaseState:
        return replace(state, opinion=self.opinion)

    def event(self) -> events.Event:
        return events.OpinionEdited()


@dataclass(frozen=True)
class SetConclusion(Annotation):
    item: Item
    conclusion: Conclusion | None
    name = "change a conclusion"

    def apply(self, state: CaseState) -> CaseState:
        return with_item(state, self.item.label, lambda item: replace(item, conclusion=self.conclusion))

    def event(self) -> events.Event:
        return events.ConclusionSet(self.item.label, self.conclusion.words if self.conclusion else "")

    @property
    def about(self) -> str:
        return self.item.label


@dataclass(frozen=True)
class SetReportOptions(Annotation):
    options: ReportOptions
    name = "change what the report includes"

    def apply(self, state: CaseState) -> CaseState:
        return replace(state, report_options=self.options)

    def event(self) -> events.Event:
        return events.ReportOptionsSet(self.options.annex, self.options.page_pictures)


@dataclass(frozen=True)
class RecordReview(Annotation):
    review: Review
    name = "record a review"

    def apply(self, state: CaseState) -> CaseState:
        reviewer = self.review.by.strip().casefold()
        if not reviewer or reviewer == state.details.examiner.strip().casefold():
            raise SigverifyError("No review was recorded: it needs somebody other than the examiner.")
        return replace(state, review=self.review)

    def event(self) -> events.Event:
        return events.Reviewed(self.review.by, self.review.time)


@dataclass(frozen=True)
class SetBlind(Annotation):
    blind: bool
    name = "switch blind mode"

    def apply(self, state: CaseState) -> CaseState:
        return replace(state, blind=self.blind)

    def event(self) -> events.Event:
        return events.BlindModeSet(self.blind)


@dataclass(frozen=True)
class NoteSearch(Annotation):
    search: Search
    name = "note a search"

    def apply(self, state: CaseState) -> CaseState:
        return replace(state, search=self.search)

    def event(self) -> events.Event:
        return events.SearchNoted(self.search.label, self.search.account)


@dataclass(frozen=True)
class TypeView(Annotation):
    """Keep a view that is still being written. It is in no report, and shows no finding."""

    label: str
    text: str
    name = "type a view"

    def apply(self, state: CaseState) -> CaseState:
        typed = dict(state.unrecorded) | {self.label: self.text}
        return replace(state, unrecorded=tuple(one for one in typed.items() if one[1] and one[0] in state.by_label))

    def event(self) -> events.Event:
        return events.ViewTyped(self.label)


@dataclass(frozen=True)
class RecordView(Annotation):
    item: Item
    view: OwnView
    name = "record a view"

    def apply(self, state: CaseState) -> CaseState:
        state = TypeView(self.item.label, "").apply(state)
        return with_item(state, self.item.label, lambda item: replace(item, view=self.view))

    def event(self) -> events.Event:
        return events.ViewRecorded(self.item.label, self.view.text, self.view.blind)

    @property
    def about(self) -> str:
        return self.item.label


@dataclass(frozen=True)
class MarkChecked(Annotation):
    """Say that the examiner has looked at some items' boxes and cleaning."""

    items: tuple[Item, ...]
    name = "mark as checked"

    def apply(self, state: CaseState) -> CaseState:
        present = (state.by_label[item.label] for item in self.items if item.label in state.by_label)
        return with_items(state, {item.label: replace(item, checked=True) for item in present})

    def event(self) -> events.Event:
        return events.ItemsChecked(tuple(item.label for item in self.items))


@dataclass(frozen=True)
class SetObservation(Annotation):
    """Add, change or remove one point of the comparison chart. Later points move up to fill a gap."""

    index: int
    observation: Observation | None
    name = "change the chart"

    def apply(self, state: CaseState) -> CaseState:
        before, after = state.observations[: self.index], state.observations[self.index + 1 :]
        return replace(state, observations=(*before, *filter(None, [self.observation]), *after))

    def event(self) -> events.Event:
        labels = tuple(dict.fromkeys(mark.label for mark in self.observation.marks)) if self.observation else None
        return events.ObservationSet(self.index + 1, labels)


@dataclass(frozen=True)
class SetOverlay(Annotation):
    overlay: Overlay
    reported: bool = True
    name = "change an overlay"

    def apply(self, state: CaseState) -> CaseState:
        overlays = {one.pair: one for one in (*state.overlays, self.overlay)}
        return replace(state, overlays=tuple(one for one in overlays.values() if self.reported or one != self.overlay))

    def event(self) -> events.Event:
        return events.OverlaySet(*self.overlay.pair, self.reported, self.overlay.by_hand)


@dataclass(frozen=True)
class Pick(Annotation):
    items: tuple[Item, ...]
    name = "pick rows for the report"

    def apply(self, state: CaseState) -> CaseState:
        return replace(state, picked=frozenset(item.label for item in self.items))

    def event(self) -> events.Event:
        return events.RowsPicked(tuple(item.label for item in self.items))
