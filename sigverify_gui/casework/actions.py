"""Every way in which a case's items and terms can change. An action drives undo, the log and saving."""

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from typing import ClassVar

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.casework.attachments import with_cuttings, with_item, with_items
from sigverify_gui.casework.log import LogEntry
from sigverify_gui.casework.state import CaseState, Item, Notes
from sigverify_gui.engine.finding import Terms
from sigverify_gui.engine.profile import Profile
from sigverify_gui.engine.verdict import OperatingPoint
from sigverify_gui.imaging.cutting import Box, Cutting, as_json
from sigverify_gui.imaging.straightening.finding import Choice
from sigverify_gui.version import ENGINE_VERSION

MOST_QUESTIONED = 50_000


class Action:
    name: ClassVar[str]  # a few words, to follow "Undo"

    def apply(self, state: CaseState) -> CaseState:
        raise NotImplementedError

    def describe(self) -> str:
        """Return the entry for the log."""
        raise NotImplementedError

    def bears_on_findings(self, before: CaseState) -> bool:
        return True

    @property
    def recut(self) -> Iterable[tuple[str, Cutting]]:
        """The labels that it gives new cuttings."""
        return ()

    @property
    def about(self) -> str:
        """The labels of the only items that it concerns, between spaces; empty if it can concern any."""
        return ""


def box_in_words(box: Box | None) -> str:
    """Return a box as `--box` takes it."""
    return ", ".join(f"{name} {value}" for name, value in (as_json(box) or {}).items()) or "none"


def _straightening_in_words(choice: Choice) -> str:
    if choice == "automatic":
        return "straightened automatically, if a perspective is found"
    if choice == "off":
        return "left as it is, without straightening"
    return "straightened by the four corners " + ", ".join(f"({x}, {y})" for x, y in choice)


def _listed(items: Iterable[Item]) -> str:
    return ", ".join(item.title for item in items)


def _with_hashes(items: Iterable[Item]) -> str:
    return "; ".join(f"{item.title}, SHA-256 {item.source.sha256 or 'unknown'}" for item in items)


def labels_of_files(log: Iterable[LogEntry], hashes: Container[str]) -> set[str]:
    """Return the questioned labels that the log ever gave to some files."""
    listed = (re.findall(r"(Q\d+) \(.*?\), SHA-256 (\w+)", entry.text) for entry in log if entry.kind == "change")
    return {label for found in listed for label, sha256 in found if sha256 in hashes}


@dataclass(frozen=True)
class AddReferences(Action):
    items: tuple[Item, ...]
    replacing: tuple[Item, ...] = ()
    name = "add references"

    def apply(self, state: CaseState) -> CaseState:
        state = Remove(self.replacing).apply(state)
        return replace(state, references=state.references + self.items)

    def describe(self) -> str:
        replaced = f" They replace {_with_hashes(self.replacing)}." * bool(self.replacing)
        return f"Added as references: {_with_hashes(self.items)}.{replaced}"


@dataclass(frozen=True)
class AddQuestioned(Action):
    items: tuple[Item, ...]
    name = "add questioned signatures"

    def apply(self, state: CaseState) -> CaseState:
        if len(state.questioned) + len(self.items) > MOST_QUESTIONED:
            raise SigverifyError(f"A case holds at most {MOST_QUESTIONED:,} questioned items; divide the batch.")
        return replace(state, questioned=state.questioned + self.items)

    def describe(self) -> str:
        return f"Added as questioned: {_with_hashes(self.items)}."

    @property
    def about(self) -> str:
        return self.items[0].label


@dataclass(frozen=True)
class Remove(Action):
    items: tuple[Item, ...]
    name = "remove"

    def apply(self, state: CaseState) -> CaseState:
        return with_items(state, dict.fromkeys(item.label for item in self.items)) if self.items else state

    def describe(self) -> str:
        return f"Removed: {_with_hashes(self.items)}."

    @property
    def about(self) -> str:
        return self.items[0].label if len(self.items) == 1 else ""


@dataclass(frozen=True)
class Recut(Action):
    """Give an item another box or other cleaning steps. Its original is never touched."""

    item: Item
    cutting: Cutting
    name = "change a box or a cleaning"

    def apply(self, state: CaseState) -> CaseState:
        return with_cuttings(state, self.recut)

    @property
    def recut(self) -> Iterable[tuple[str, Cutting]]:
        return [(self.item.label, self.cutting)]

    def describe(self) -> str:
        before, after = self.item.cutting, self.cutting
        if (before.page, before.box) != (after.page, after.box):
            said = f"Set the box of {self.item.label} to {box_in_words(after.box)} on {after.name}."
            if before.straighten == after.straighten:
                return said
            return f"{said} It is now to be {_straightening_in_words(after.straighten)}."
        tool = {
            "erase": "the eraser",
            "restore": "the restoring brush",
            "colour": "a picked ink colour",
            "keep": "a click that keeps a mark",
            "drop": "a click that drops a mark",
            "obscure": "an outline round an obscured part",
        }
        return (
            f"Corrected {self.item.title} with {tool[after.steps[-1].tool]}."
            if after.steps
            else f"Reset the cleaning of {self.item.title}."
        )

    @property
    def about(self) -> str:
        return self.item.label


@dataclass(frozen=True)
class Straighten(Action):
    """Choose how an item's page is straightened. A scale that was set by hand was for the old picture, and goes."""

    item: Item
    choice: Choice
    name = "change a straightening"

    def apply(self, state: CaseState) -> CaseState:
        def straightened(item: Item) -> Item:
            if item.cutting.straighten == self.choice:
                return item
            cutting = replace(item.cutting, straighten=self.choice)
            return replace(item, cutting=cutting, notes=replace(item.notes, dpi=None))

        return with_item(state, self.item.label, straightened)

    @property
    def recut(self) -> Iterable[tuple[str, Cutting]]:
        return [(self.item.label, replace(self.item.cutting, straighten=self.choice))]

    def describe(self) -> str:
        said = f"Set {self.item.title} to be {_straightening_in_words(self.choice)}."
        return f"{said} Its scale, which was set by hand, was cleared." if self.item.notes.dpi else said

    @property
    def about(self) -> str:
        return self.item.label


@dataclass(frozen=True)
class SetNotes(Action):
    items: tuple[Item, ...]  # with their new notes
    name = "edit an item's notes"

    def apply(self, state: CaseState) -> CaseState:
        present = (one for one in self.items if one.label in state.by_label)
        return with_items(state, {one.label: replace(state.by_label[one.label], notes=one.notes) for one in present})

    def bears_on_findings(self, before: CaseState) -> bool:
        return any(
            before.is_original(one) != before.is_original(before.by_label.get(one.label, one)) for one in self.items
        )

    def describe(self) -> str:
        def said(notes: Notes) -> str:
            kind = {True: "an original", False: "a copy", None: "original or copy not stated"}[notes.original]
            scale = f", scale set to {notes.dpi:g} dpi" if notes.dpi else ""
            return f"source “{notes.provenance}”, date “{notes.date}”, {kind}{scale}"

        return " ".join(f"Noted for {item.label}: {said(item.notes)}." for item in self.items)

    @property
    def about(self) -> str:
        return self.items[0].label if len(self.items) == 1 else ""


@dataclass(frozen=True)
class SameDocument(Action):
    """Answer a copy alarm: the two items are scans of one piece of paper. A reference then leaves the case."""

    item: Item
    other: Item
    name = "answer “same document”"

    def apply(self, state: CaseState) -> CaseState:
        if self.other.is_reference:
            withdrawn = *state.withdrawn, (self.item.label, self.other.title)
            return replace(Remove((self.other,)).apply(state), withdrawn=withdrawn)
        first, second = sorted((self.item.label, self.other.label))
        return replace(state, same_documents=state.same_documents | {(first, second)})

    def describe(self) -> str:
        said = f"Answered the copy alarm: {self.item.title} and {self.other.title} are the same document."
        return f"{said} {Remove((self.other,)).describe()}" if self.other.is_reference else said

    @property
    def about(self) -> str:
        return "" if self.other.is_reference else f"{self.item.label} {self.other.label}"


@dataclass(frozen=True)
class SameAsRemoved(Action):
    """Answer a copy alarm whose other item has left the case."""

    item: Item
    title: str
    name = SameDocument.name

    def apply(self, state: CaseState) -> CaseState:
        return replace(state, withdrawn=(*state.withdrawn, (self.item.label, self.title)))

    def describe(self) -> str:
        return f"Answered the copy alarm: {self.item.title} and the removed {self.title} are the same document."

    @property
    def about(self) -> str:
        return self.item.label


@dataclass(frozen=True)
class SetOperatingPoint(Action):
    point: OperatingPoint
    name = "move the threshold"

    def apply(self, state: CaseState) -> CaseState:
        return replace(state, operating_point=self.point)

    def describe(self) -> str:
        return f"Set the operating point to {self.point.describe()}."


@dataclass(frozen=True)
class SetTerms(Action):
    terms: Terms
    keeping: tuple[Item, ...] = ()  # odd references that these terms confirm
    name = "change the method or the declarations"

    def apply(self, state: CaseState) -> CaseState:
        return replace(state, terms=self.terms)

    def describe(self) -> str:
        if self.keeping:
            return f"Kept, although they do not fit the other references: {_listed(self.keeping)}."
        originals = "items declared originals" if self.terms.originals else "items not declared originals"
        return f"Set the method to {self.terms.method}; {originals}; script {self.terms.script or 'not stated'}."


@dataclass(frozen=True)
class SetProfile(Action):
    profile: Profile
    name = "choose a profile"

    def apply(self, state: CaseState) -> CaseState:
        """A threshold that was set by hand belongs to the old profile's curve, so it goes back to equal errors."""
        by_hand = state.operating_point.criterion == "balance" and self.profile is not state.profile
        point = OperatingPoint() if by_hand else state.operating_point
        return replace(state, profile=self.profile, settings=self.profile.settings, operating_point=point)

    def describe(self) -> str:
        return f"Chose the profile “{self.profile.name}”."


@dataclass(frozen=True)
class Recompute(SetProfile):
    """Give up the findings that another engine version recorded. Its profile cannot serve this one."""

    name = "work the findings out again"

    def apply(self, state: CaseState) -> CaseState:
        return replace(super().apply(state), engine_version=ENGINE_VERSION)

    def describe(self) -> str:
        return f"Asked for new findings from engine {ENGINE_VERSION}, with the profile “{self.profile.name}”."
