"""The actions that say who the people of a case are, whose each signature is, and which references are in use."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.case.actions.base import Action
from sigverify_gui.case.actions.cascade import with_items
from sigverify_gui.case.audit import events
from sigverify_gui.case.dates import PartialDate
from sigverify_gui.case.state import NOBODY, CaseState, Item, Person

MOST_PEOPLE = 50


def check_names(people: Sequence[Person]) -> None:
    """Refuse people who could not be told apart in a report."""
    titles = [person.title.casefold() for person in people]
    for person, title in zip(people, titles, strict=True):
        if titles.count(title) > 1:
            raise SigverifyError(f"The case already has a person called {person.title}.")


@dataclass(frozen=True)
class AddPerson(Action):
    person: Person
    name = "add a person"

    def apply(self, state: CaseState) -> CaseState:
        if len(state.people) >= MOST_PEOPLE:
            raise SigverifyError(f"A case holds at most {MOST_PEOPLE} people; use Identify to search among more.")
        check_names((*state.people, self.person))
        return replace(state, people=(*state.people, self.person))

    def event(self) -> events.Event:
        return events.PersonAdded(self.person.number, self.person.title)


@dataclass(frozen=True)
class RenamePerson(Action):
    person: Person  # with the new name
    name = "name a person"

    def apply(self, state: CaseState) -> CaseState:
        people = tuple(self.person if other.number == self.person.number else other for other in state.people)
        check_names(people)
        return replace(state, people=people)

    def bears_on_findings(self, before: CaseState) -> bool:
        return False

    def event(self) -> events.Event:
        return events.PersonNamed(self.person.number, self.person.title)


@dataclass(frozen=True)
class RemovePerson(Action):
    """Remove a person with their references. Whatever was said to bear their name is proposed afresh."""

    person: Person
    references: tuple[Item, ...]
    name = "remove a person"

    def apply(self, state: CaseState) -> CaseState:
        people = tuple(other for other in state.people if other.number != self.person.number)
        if not people:
            raise SigverifyError("A case needs one person.")
        theirs = (item for item in state.items if item.person == self.person.number)
        changed = {item.label: None if item.is_reference else replace(item, person=None) for item in theirs}
        return replace(with_items(state, changed), people=people)

    def event(self) -> events.Event:
        return events.PersonRemoved(self.person.number, self.person.title, tuple(item.name for item in self.references))


@dataclass(frozen=True)
class AssignPerson(Action):
    """Say whose references some items are, or whose name they bear. None leaves that to the program."""

    items: tuple[Item, ...]
    person: Person | None  # one numbered `NOBODY` for nobody
    name = "say whose it is"

    def apply(self, state: CaseState) -> CaseState:
        number = self.person.number if self.person else None
        if not number and any(item.is_reference for item in self.items):
            raise SigverifyError("A reference must be somebody's.")
        present = (state.by_label[item.label] for item in self.items if item.label in state.by_label)
        return with_items(state, {item.label: replace(item, person=number) for item in present})

    def event(self) -> events.Event:
        labels = tuple(item.label for item in self.items)
        if self.person is None:
            return events.PersonAssigned(labels, None)
        return events.PersonAssigned(
            labels, self.person.number, "" if self.person.number == NOBODY else self.person.title
        )

    @property
    def about(self) -> str:
        return " ".join(item.label for item in self.items)


@dataclass(frozen=True)
class SetAside(Action):
    """Take references out of use without removing them, and bring others back."""

    aside: tuple[Item, ...] = ()
    back: tuple[Item, ...] = ()
    within: tuple[int, str] | None = None  # the years, and the questioned label, by which they were chosen
    name = "set references aside or bring them back"

    def apply(self, state: CaseState) -> CaseState:
        wanted = {item.label: False for item in self.back} | {item.label: True for item in self.aside}
        present = [item for item in state.references if item.label in wanted]
        after = with_items(state, {item.label: replace(item, set_aside=wanted[item.label]) for item in present})
        if {item.person for item in present} - {item.person for item in after.references if not item.set_aside}:
            raise SigverifyError("At least one of a person's references must stay in use.")
        return after

    def event(self) -> events.Event:
        aside = tuple(item.label for item in self.aside if not item.set_aside)
        return events.ReferencesSetAside(aside, tuple(item.label for item in self.back if item.set_aside), self.within)


def only_within(references: Sequence[Item], years: int, questioned: Item) -> SetAside:
    """Return the action that leaves in use only the references that are dated within some years of an item."""
    signed: PartialDate | None = questioned.notes.signed
    if signed is None:
        raise SigverifyError(f"{questioned.label} has no date; give it one in its notes.")
    near = tuple(item for item in references if item.notes.signed and item.notes.signed.is_within(years, signed))
    if not near:
        raise SigverifyError(f"No reference is dated within {years} {'year' if years == 1 else 'years'} of {signed}.")
    return SetAside(tuple(item for item in references if item not in near), near, (years, questioned.label))
