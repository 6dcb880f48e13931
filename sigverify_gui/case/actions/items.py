"""The actions that add, remove and prepare a case's items."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.case.actions.base import Action
from sigverify_gui.case.actions.cascade import with_item, with_items, with_regions
from sigverify_gui.case.audit import events
from sigverify_gui.case.state import CaseState, Item, ItemName
from sigverify_gui.imaging.region import SignatureRegion
from sigverify_gui.imaging.straightening.finding import Choice

MOST_QUESTIONED = 50_000


def _names(items: Iterable[Item]) -> tuple[ItemName, ...]:
    return tuple(item.name for item in items)


@dataclass(frozen=True)
class AddReferences(Action):
    items: tuple[Item, ...]
    replacing: tuple[Item, ...] = ()
    of: str = ""  # the person's name, in a case of several
    name = "add references"

    def apply(self, state: CaseState) -> CaseState:
        if not {item.person for item in self.items} <= {person.number for person in state.people}:
            raise SigverifyError("The person whose references these are is no longer in the case.")
        state = Remove(self.replacing).apply(state)
        return replace(state, references=state.references + self.items)

    def event(self) -> events.Event:
        return events.ReferencesAdded(_names(self.items), _names(self.replacing), self.of)


@dataclass(frozen=True)
class AddQuestioned(Action):
    items: tuple[Item, ...]
    replacing: tuple[Item, ...] = ()
    name = "add questioned signatures"

    def apply(self, state: CaseState) -> CaseState:
        if len(state.questioned) + len(self.items) > MOST_QUESTIONED:
            raise SigverifyError(f"A case holds at most {MOST_QUESTIONED:,} questioned items; divide the batch.")
        state = Remove(self.replacing).apply(state)
        return replace(state, questioned=state.questioned + self.items)

    def event(self) -> events.Event:
        return events.QuestionedAdded(_names(self.items), _names(self.replacing))

    @property
    def about(self) -> str:
        return self.items[0].label


@dataclass(frozen=True)
class Remove(Action):
    items: tuple[Item, ...]
    name = "remove"

    def apply(self, state: CaseState) -> CaseState:
        return with_items(state, dict.fromkeys(item.label for item in self.items)) if self.items else state

    def event(self) -> events.Event:
        return events.ItemsRemoved(_names(self.items))

    @property
    def about(self) -> str:
        return self.items[0].label if len(self.items) == 1 else ""


@dataclass(frozen=True)
class SetRegion(Action):
    """Give an item another box or other cleaning steps. Its original is never touched."""

    item: Item
    region: SignatureRegion
    name = "change a box or a cleaning"

    def apply(self, state: CaseState) -> CaseState:
        return with_regions(state, self.new_regions)

    @property
    def new_regions(self) -> Iterable[tuple[str, SignatureRegion]]:
        return [(self.item.label, self.region)]

    def event(self) -> events.Event:
        before, after = self.item.region, self.region
        if (before.page, before.box) != (after.page, after.box):
            straightening = None if before.straighten == after.straighten else after.straighten
            return events.BoxSet(replace(self.item, region=after).name, after.box, straightening)
        return events.CleaningCorrected(self.item.name, after.steps[-1].tool if after.steps else None)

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
            if item.region.straighten == self.choice:
                return item
            region = replace(item.region, straighten=self.choice)
            return replace(item, region=region, notes=replace(item.notes, dpi=None))

        return with_item(state, self.item.label, straightened)

    @property
    def new_regions(self) -> Iterable[tuple[str, SignatureRegion]]:
        return [(self.item.label, replace(self.item.region, straighten=self.choice))]

    def event(self) -> events.Event:
        return events.StraighteningChosen(self.item.name, self.choice, bool(self.item.notes.dpi))

    @property
    def about(self) -> str:
        return self.item.label


@dataclass(frozen=True)
class SetNotes(Action):
    items: tuple[Item, ...]  # with their new notes
    name = "edit an item's notes"

    def shared_on_pages(self, state: CaseState) -> "SetNotes":
        """Return it with what is said of a document also filled in, where it is blank, for others on the same page."""
        edited = {item.label: item for item in self.items}
        for item in self.items:
            for other in state.by_file.get(item.source.sha256, ()):
                if other.label in edited or other.region.page != item.region.page:
                    continue
                blank = (name for name in ("exhibit", "provenance", "received") if not getattr(other.notes, name))
                notes = replace(other.notes, **{name: getattr(item.notes, name) for name in blank})
                if notes != other.notes:
                    edited[other.label] = replace(other, notes=notes)
        return SetNotes(tuple(edited.values()))

    def apply(self, state: CaseState) -> CaseState:
        present = (one for one in self.items if one.label in state.by_label)
        return with_items(state, {one.label: replace(state.by_label[one.label], notes=one.notes) for one in present})

    def bears_on_findings(self, before: CaseState) -> bool:
        return any(
            before.is_original(one) != before.is_original(before.by_label.get(one.label, one)) for one in self.items
        )

    def event(self) -> events.Event:
        return events.NotesSet(tuple((item.label, item.notes) for item in self.items))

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
            withdrawn = *state.withdrawn, (self.item.label, self.other.name)
            return replace(Remove((self.other,)).apply(state), withdrawn=withdrawn)
        first, second = sorted((self.item.label, self.other.label))
        return replace(state, same_documents=state.same_documents | {(first, second)})

    def event(self) -> events.Event:
        return events.AlarmAnswered(self.item.name, self.other.name)

    @property
    def about(self) -> str:
        return "" if self.other.is_reference else f"{self.item.label} {self.other.label}"


@dataclass(frozen=True)
class SameAsRemoved(Action):
    """Answer a copy alarm whose other item has left the case."""

    item: Item
    other: ItemName
    name = SameDocument.name

    def apply(self, state: CaseState) -> CaseState:
        return replace(state, withdrawn=(*state.withdrawn, (self.item.label, self.other)))

    def event(self) -> events.Event:
        return events.AlarmAnswered(self.item.name, self.other, other_had_left=True)

    @property
    def about(self) -> str:
        return self.item.label
