"""The actions that record what the examiner says and draws. None of them can change a finding."""

import io
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import get_args

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.casework.actions import Action
from sigverify_gui.casework.attachments import with_item
from sigverify_gui.casework.markup import Observation, Overlay
from sigverify_gui.casework.state import CaseState, Details, Item, Letterhead, OwnView, Paper, Search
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
    return Letterhead(name, logo_from(Path(logo)) if logo else letterhead.logo, paper or letterhead.paper)


class Remark(Action):
    def bears_on_findings(self, before: CaseState) -> bool:
        return False


@dataclass(frozen=True)
class SetDetails(Remark):
    details: Details
    letterhead: Letterhead | None = None
    name = "edit the case details"

    def apply(self, state: CaseState) -> CaseState:
        return replace(state, details=self.details, letterhead=self.letterhead or state.letterhead)

    def describe(self) -> str:
        return "Edited the case details."


@dataclass(frozen=True)
class SetOpinion(Remark):
    opinion: str
    name = "edit the opinion"

    def apply(self, state: CaseState) -> CaseState:
        return replace(state, opinion=self.opinion)

    def describe(self) -> str:
        return "Edited the opinion."


@dataclass(frozen=True)
class SetBlind(Remark):
    blind: bool
    name = "switch blind mode"

    def apply(self, state: CaseState) -> CaseState:
        return replace(state, blind=self.blind)

    def describe(self) -> str:
        return f"Turned blind mode {'on' if self.blind else 'off'}."


@dataclass(frozen=True)
class NoteSearch(Remark):
    search: Search
    name = "note a search"

    def apply(self, state: CaseState) -> CaseState:
        return replace(state, search=self.search)

    def describe(self) -> str:
        return f"Searched for the writer of {self.search.label}. {self.search.account}"


@dataclass(frozen=True)
class TypeView(Remark):
    """Keep a view that is still being written. It is in no report, and shows no finding."""

    label: str
    text: str
    name = "type a view"

    def apply(self, state: CaseState) -> CaseState:
        typed = dict(state.unrecorded) | {self.label: self.text}
        return replace(state, unrecorded=tuple(one for one in typed.items() if one[1] and one[0] in state.by_label))

    def describe(self) -> str:
        return f"Edited a view of {self.label} that is not yet recorded."


@dataclass(frozen=True)
class RecordView(Remark):
    item: Item
    view: OwnView
    name = "record a view"

    def apply(self, state: CaseState) -> CaseState:
        state = TypeView(self.item.label, "").apply(state)
        return with_item(state, self.item.label, lambda item: replace(item, view=self.view))

    def describe(self) -> str:
        when = "before" if self.view.blind else "after"
        return f"Recorded the examiner's view of {self.item.label}, {when} its result was shown: “{self.view.text}”"

    @property
    def about(self) -> str:
        return self.item.label


@dataclass(frozen=True)
class SetObservation(Remark):
    """Add, change or remove one point of the comparison chart. Later points move up to fill a gap."""

    index: int
    observation: Observation | None
    name = "change the chart"

    def apply(self, state: CaseState) -> CaseState:
        before, after = state.observations[: self.index], state.observations[self.index + 1 :]
        return replace(state, observations=(*before, *filter(None, [self.observation]), *after))

    def describe(self) -> str:
        if self.observation is None:
            return f"Removed point {self.index + 1} from the chart."
        on = ", ".join(dict.fromkeys(mark.label for mark in self.observation.marks)) or "no item"
        return f"Set point {self.index + 1} of the chart, marked on {on}."


@dataclass(frozen=True)
class SetOverlay(Remark):
    overlay: Overlay
    reported: bool = True
    name = "change an overlay"

    def apply(self, state: CaseState) -> CaseState:
        overlays = {one.pair: one for one in (*state.overlays, self.overlay)}
        return replace(state, overlays=tuple(one for one in overlays.values() if self.reported or one != self.overlay))

    def describe(self) -> str:
        named = f"the overlay of {self.overlay.questioned} and {self.overlay.other}"
        aligned = "by hand" if self.overlay.by_hand else "automatically"
        return f"Put {named} in the report, aligned {aligned}." if self.reported else f"Took {named} out of the report."


@dataclass(frozen=True)
class Pick(Remark):
    items: tuple[Item, ...]
    name = "pick rows for the report"

    def apply(self, state: CaseState) -> CaseState:
        return replace(state, picked=frozenset(item.label for item in self.items))

    def describe(self) -> str:
        return f"Set the report to cover {', '.join(item.label for item in self.items) or 'every questioned item'}."
