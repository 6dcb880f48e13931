"""Every way in which a case can change. An action drives undo and the log."""

from dataclasses import dataclass, replace
from typing import Protocol

from sigverify_gui.casework.state import CaseState, Details, Item
from sigverify_gui.engine.finding import Terms
from sigverify_gui.engine.profile import Profile
from sigverify_gui.engine.verdict import OperatingPoint
from sigverify_gui.imaging.cutting import Cutting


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
    replacing: tuple[Item, ...] = ()
    name = "add references"

    def apply(self, state: CaseState) -> CaseState:
        return replace(state, references=Remove(self.replacing).apply(state).references + self.items)

    def describe(self) -> str:
        return f"Added as references: {_listed(self.items)}." + f" They replace {_listed(self.replacing)}." * bool(
            self.replacing
        )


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
        listed = (f"{item.title}, SHA-256 {item.source.sha256 or 'unknown'}" for item in self.items)
        return f"Removed: {'; '.join(listed)}."


@dataclass(frozen=True)
class Recut:
    """Give an item another box or other cleaning steps. Its original is never touched."""

    item: Item
    cutting: Cutting
    name = "change a box or a cleaning"

    def apply(self, state: CaseState) -> CaseState:
        def changed(items: tuple[Item, ...]) -> tuple[Item, ...]:
            return tuple(replace(item, cutting=self.cutting) if item == self.item else item for item in items)

        return replace(state, references=changed(state.references), questioned=changed(state.questioned))

    def describe(self) -> str:
        before, after = self.item.cutting, self.cutting
        if (before.page, before.box) != (after.page, after.box):
            return f"Set the box of {self.item.label} to {after.box} on {after.name}."
        tool = {"erase": "the eraser", "restore": "the restoring brush", "colour": "a picked ink colour"}
        return (
            f"Corrected {self.item.title} with {tool[after.steps[-1].tool]}."
            if after.steps
            else f"Reset the cleaning of {self.item.title}."
        )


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
    keeping: tuple[Item, ...] = ()  # odd references that these terms confirm
    name = "change the method or the declarations"

    def apply(self, state: CaseState) -> CaseState:
        return replace(state, terms=self.terms)

    def describe(self) -> str:
        if self.keeping:
            return f"Kept, although they do not fit the other references: {_listed(self.keeping)}."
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
