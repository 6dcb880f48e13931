"""The controls for the people of a case: whose references are shown, and whose name a signature bears."""

from dataclasses import replace

from PySide6.QtWidgets import QComboBox, QLineEdit, QMenu, QWidget

from sigverify_gui.case.actions.people import AssignPerson, RemovePerson, RenamePerson
from sigverify_gui.case.state import NOBODY, Item, Person
from sigverify_gui.text.wording import counted
from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.case.panel import Panel
from sigverify_gui.ui.widgets import dialogs
from sigverify_gui.ui.widgets.controls import button, described, label, row

LONGEST_NAME = 200


def _ask_names(parent: QWidget, title: str, names: dict[str, str]) -> list[str] | None:
    """Ask for a name under each of some captions, until none is empty. Return None if the form is cancelled."""
    while True:
        lines = {
            caption: described(QLineEdit(name, maxLength=LONGEST_NAME), caption, "As the report is to name them.")
            for caption, name in names.items()
        }
        if not dialogs.filled_in(parent, title, list(lines.items())):
            return None
        names = {caption: line.text().strip() for caption, line in lines.items()}
        if all(names.values()):
            return list(names.values())


def add_person(parent: QWidget, workspace: Workspace) -> None:
    """Ask for a further person's name and, where the references so far are nobody's by name, for theirs."""
    state = workspace.now.state
    first = state.people[0]
    is_unnamed = len(state.people) == 1 and not first.name and bool(state.references)
    asked = {"The references so far are of": "", "The new person": ""} if is_unnamed else {"Name": ""}
    if names := _ask_names(parent, "Add a person", asked):
        with workspace.trying():
            if is_unnamed:
                workspace.case.do(RenamePerson(replace(first, name=names[0])))
            workspace.select(person=workspace.case.add_person(names[-1]).number)


def add_assignments(menu: QMenu, workspace: Workspace, items: tuple[Item, ...]) -> None:
    """Fill a menu with the people that some items can be given to."""
    menu.clear()
    choices: list[tuple[str, Person | None]] = [(person.title, person) for person in workspace.now.state.people]
    if items and not items[0].is_reference:
        choices += [("Nobody in this case", Person(NOBODY)), ("Let the program propose", None)]
    for name, person in choices:
        action = menu.addAction(name.replace("&", "&&"))
        action.triggered.connect(lambda _=False, person=person: workspace.do(AssignPerson(items, person)))


def _show_names(box: QComboBox, names: list[str], current: int) -> None:
    if names != [box.itemText(index) for index in range(box.count())]:
        box.clear()
        box.addItems(names)
    box.setCurrentIndex(current)


def _name_box(name: str, help_text: str) -> QComboBox:
    box = described(QComboBox(), name, help_text)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return box


class PersonChooser(Panel):
    """Chooses whose references are listed, in a case of several people."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.people = _name_box("Person", "Whose references are listed, and take a drop.")
        self.people.activated.connect(self._choose)
        self.more = button("Edit", "Rename or remove this person.", lambda: None)
        menu = QMenu(self.more)
        menu.addAction("&Rename…", self.rename)
        menu.addAction("Re&move, with their references…", self.remove)
        self.more.setMenu(menu)
        self.setLayout(row((self.people, 1), self.more, spacing=6))

    def redraw(self) -> None:
        sets, shown = list(self.workspace.now.reference_sets.values()), self.workspace.known.person
        names = [f"{known.person.title} ({len(known.items)})" for known in sets]
        _show_names(self.people, names, [known.person for known in sets].index(shown))
        self.more.setEnabled(not self.workspace.case.read_only)

    def _choose(self, index: int) -> None:
        self.workspace.select(person=self.workspace.now.state.people[index].number)

    def rename(self) -> None:
        person = self.workspace.known.person
        if names := _ask_names(self, "Rename a person", {"Name": person.name}):
            self.workspace.do(RenamePerson(replace(person, name=names[0])))

    def remove(self) -> None:
        known = self.workspace.known
        question = f"Remove {known.person.title}, with {counted(len(known.listed), 'reference')}?"
        if dialogs.confirm(self, "Remove a person", question, "&Remove"):
            self.workspace.do(RemovePerson(known.person, known.listed))


class ComparedWith(Panel):
    """Shows and changes the person that the selected questioned signature is compared with."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.people = _name_box("Compared with", "The person whose name this signature bears.")
        self.people.activated.connect(self._choose)
        self.setLayout(row(label("Against", "muted", wrap=False), (self.people, 1), spacing=6))

    def _choices(self) -> list[Person | None]:
        return [None, *self.workspace.now.state.people, Person(NOBODY)]

    def redraw(self) -> None:
        now, item = self.workspace.now, self.workspace.selection.questioned
        if item is None:
            return
        names = {person.number: person.title for person in now.state.people} | {NOBODY: "Nobody in this case"}
        proposed = None if now.hidden(item) else now.results.proposals.get((now.people_key, item.region))
        automatic = "Let the program propose" if proposed is None else f"{names[proposed]} (proposed)"
        numbers = [None, *names]
        _show_names(self.people, [automatic, *names.values()], numbers.index(item.person))
        self.people.setEnabled(not self.workspace.case.read_only)

    def _choose(self, index: int) -> None:
        if item := self.workspace.selection.questioned:
            self.workspace.do(AssignPerson((item,), self._choices()[index]))
