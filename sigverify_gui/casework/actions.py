"""Every way in which a case can change. An action drives undo and the log."""

from dataclasses import dataclass, replace
from typing import Protocol

from sigverify_gui.casework.state import CaseState, Details, Item
from sigverify_gui.engine.finding import Terms
from sigverify_gui.engine.profile import Profile
from sigverify_gui.engine.verdict import OperatingPoint


class Action(Protocol):
    @property
    def name(self) -> str:
        """A few words, to follow "Undo"."""

    def apply(self, state: CaseState) -> CaseState: ...

    def describe(self) -> str:
        """Return the entry for the log."""


def _listed(items: tuple[Item, ...]) -> str:
    return ", ".join(item.title for item in items)


@dataclass(frozen=True)
class AddReferences:
    items: tuple[Item, ...]
    name = "add references"

    def apply(self, state: CaseState) -> CaseState:
        return replace(state, references=state.references + self.items)

    def describe(self) -> str:
        return f"Added as references: {_listed(self.items)}."


@dataclass(frozen=True)
class AddQuestioned:
    items: tuple[Item, ...]
    name = "add questioned signatures"

    def apply(self, state: CaseState) -> CaseState:
        return replace(state, questioned=state.questioned + self.items)

    def describe(self) -> str:
        return f"Added as questioned: {_listed(self.items)}."


@dataclass(frozen=True)
class Remove:
    items: tuple[Item, ...]
    name = "remove"

    def apply(self, state: CaseState) -> CaseState:
        gone = set(self.items)
        return replace(
            state,
            references=tuple(item for item in state.references if item not in gone),
            questioned=tuple(item for item in state.questioned if item not in gone),
        )

    def describe(self) -> str:
        return f"Removed: {_listed(self.items)}."


@dataclass(frozen=True)
class SetOperatingPoint:
    point: OperatingPoint
    name = "move the threshold"

    def apply(self, state: CaseState) -> CaseState:
        return replace(state, operating_point=self.point)

    def describe(self) -> str:
        return f"Set the operating point to {self.point.describe()}."


@dataclass(frozen=True)
class SetTerms:
    terms: Terms
    name = "change the method or the declarations"

    def apply(self, state: CaseState) -> CaseState:
        return replace(state, terms=self.terms)

    def describe(self) -> str:
        originals = "every item declared an original" if self.terms.originals else "items not declared originals"
        return f"Set the method to {self.terms.method}; {originals}; script {self.terms.script or 'not stated'}."


@dataclass(frozen=True)
class SetProfile:
    profile: Profile
    name = "choose a profile"

    def apply(self, state: CaseState) -> CaseState:
        return replace(state, profile=self.profile, settings=self.profile.settings)

    def describe(self) -> str:
        return f"Chose the profile “{self.profile.name}”."


@dataclass(frozen=True)
class SetDetails:
    details: Details
    name = "edit the case details"

    def apply(self, state: CaseState) -> CaseState:
        return replace(state, details=self.details)

    def describe(self) -> str:
        return "Edited the case details."
