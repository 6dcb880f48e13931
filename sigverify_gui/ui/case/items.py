"""The lists of references and of questioned signatures."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QItemSelectionModel, QModelIndex, Qt
from PySide6.QtGui import QAction, QDragEnterEvent, QDragLeaveEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QFrame, QMenu

from sigverify_gui.base.messages import say
from sigverify_gui.case.actions.annotations import MarkChecked
from sigverify_gui.case.actions.items import Remove
from sigverify_gui.case.actions.people import SetAside
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.standing import Standing, standing
from sigverify_gui.case.state import Item
from sigverify_gui.figures.scene import Role
from sigverify_gui.figures.verification.standings import is_borderline, marked
from sigverify_gui.imaging.refusals import needs_choice
from sigverify_gui.text import notes
from sigverify_gui.text.wording import counted
from sigverify_gui.ui.app import exports
from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.case import forms
from sigverify_gui.ui.case.people import PersonChooser, add_assignments, add_person
from sigverify_gui.ui.widgets import dialogs
from sigverify_gui.ui.widgets.controls import button, column, label, link, restyle, row
from sigverify_gui.ui.widgets.drops import dropped_paths, take_copy
from sigverify_gui.ui.widgets.picture_list import PictureList, Row

_SHORTER = {Standing.NEEDS_CHOICE: "Pick a box", Standing.NO_SIGNATURE: "No signature"}


class _Listed(Sequence[Row]):
    """Items as rows, each made only when it is painted."""

    def __init__(self, workspace: Workspace, items: tuple[Item, ...]) -> None:
        self._workspace, self._items = workspace, items

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: Any) -> Any:
        now, item = self._workspace.now, self._items[index]
        warnings = [caveat.message for caveat in notes.on_reference(now, item)] if item.is_reference else []
        known = [str(now.problem(item) or ""), *warnings, item.notes.provenance, item.notes.date_in_words]
        name = " · ".join(filter(None, [item.label, self._beside_label(now, item)]))
        status = self._of_reference(now, item) if item.is_reference else self._of_questioned(now, item)
        return Row(name, *status, now.reading(item), detail=item.region.name, more=" · ".join(filter(None, known)))

    @staticmethod
    def _beside_label(now: Snapshot, item: Item) -> str:
        if item.is_reference or len(now.state.people) == 1:
            return str(item.notes.signed or "")
        return person.title if (person := now.shown_person(item)) else ""

    @property
    def _waiting(self) -> tuple[str, Role]:
        return "Paused" if self._workspace.paused else "Working…", "muted"

    def _of_questioned(self, now: Snapshot, item: Item) -> tuple[str, Role]:
        if (finding := now.finding(item)) is None:
            return self._waiting
        stands = standing(now, item, finding)
        words, role = marked(stands, "Borderline" if is_borderline(now, item) else _SHORTER.get(stands, ""))
        is_warned = any(notes.is_open(caveat, item) for caveat in finding.caveats if not caveat.of_references)
        return f"{words} ⚠" if is_warned and stands != Standing.COPY_ALARM else words, role

    def _of_reference(self, now: Snapshot, item: Item) -> tuple[str, Role]:
        if item.set_aside:
            return "Set aside", "muted"
        if problem := now.problem(item):
            return "⚠ Pick a box" if needs_choice(problem) else "⚠ Not usable", "reject"
        if not now.reading(item):
            return self._waiting
        if repeated := now.known(item).repeats(item):
            return f"⚠ Same as {repeated.label}", "reject"
        if item in now.known(item).odd:
            return "⚠ Does not fit", "reject"
        if caveats := notes.on_reference(now, item):
            return f"⚠ {say(f'brief.{caveats[0].code}')}", "muted"
        return "✓ Checked" if item.checked else "", "muted"


class ItemPanel(QFrame):
    """One of the two lists. It takes drops and has its own buttons."""

    def __init__(self, workspace: Workspace, references: bool) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.setObjectName("card")
        self._workspace, self._references = workspace, references
        self._name = "References" if references else "Questioned"
        self._items: tuple[Item, ...] = ()
        self._heading = label(style="section", wrap=False)
        what = "signatures known to be the writer's" if references else "the signatures in dispute"
        self._hint = label(f"Drop {what} here.", "muted")
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.list = PictureList(self._name, f"Select among {what}. F2 edits its notes, and Delete removes it.")
        self.list.setSelectionMode(PictureList.SelectionMode.ExtendedSelection)
        self.list.selectionModel().currentChanged.connect(self._picked)
        self.list.clicked.connect(self._picked)
        self._syncing = False
        self.list.entered_on.connect(self.edit_notes)
        self._add_commands()
        self._buttons = (
            button("Add folder…", f"Add a folder of {what}.", self.add_folder),
            button("Add files…", f"Add {what}.", self.add_files),
        )
        buttons = row(*self._buttons, spacing=6)
        self.person = PersonChooser(workspace)
        self.add_person = link("Add a person…", "Add somebody else who signed.", lambda: add_person(self, workspace))
        self.check_all = link("Mark as checked", "Say that you have looked at these boxes.", self._mark_all_checked)
        heading = row(self._heading, None, self.add_person)
        parts = heading, self.person, (self._hint, 1), (self.list, 1), self.check_all, buttons
        self.setLayout(column(*parts, spacing=4, margin=8))
        workspace.changed.connect(self._show)
        self._show()

    def _add_commands(self) -> None:
        commands = {
            "Notes and date…": ("F2", self.edit_notes),
            "Mark as checked": ("", lambda: self._workspace.do(MarkChecked(self._selected()))),
            "Save the original file…": ("", self._save_original),
            "Remove from the case": ("Del", self._remove),
        }
        if self._references:
            commands["Set aside, or bring back"] = ("Space", self.set_aside)
        for text, (keys, chosen) in commands.items():
            context = Qt.ShortcutContext.WidgetShortcut
            action = QAction(text, self.list, shortcut=QKeySequence(keys), shortcutContext=context)
            action.triggered.connect(chosen)
            self.list.addAction(action)
        self._people = QMenu("Give to" if self._references else "Compare with", self.list)
        self._people.aboutToShow.connect(lambda: add_assignments(self._people, self._workspace, self._selected()))
        self.list.addAction(self._people.menuAction())
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    def set_aside(self) -> None:
        """Set the selected references aside or, if they all are, bring them back."""
        if chosen := self._selected():
            self._workspace.do(SetAside(back=chosen) if all(item.set_aside for item in chosen) else SetAside(chosen))

    def _unchecked(self) -> tuple[Item, ...]:
        now = self._workspace.now
        in_use = self._workspace.known.items if self._references else ()
        codes = ((item, {caveat.code for caveat in notes.on_reference(now, item)}) for item in in_use)
        return tuple(item for item, own in codes if not own.isdisjoint(notes.SETTLED_BY_CHECKING))

    def _mark_all_checked(self) -> None:
        self._workspace.do(MarkChecked(self._unchecked()))

    def add_folder(self) -> None:
        self._workspace.add(dialogs.choose_folder(self, f"{self._name}: add a folder"), self._references)

    def add_files(self) -> None:
        self._workspace.add(dialogs.choose_images(self, f"{self._name}: add files"), self._references)

    def _show(self) -> None:
        state, selection = self._workspace.now.state, self._workspace.selection
        items = self._workspace.known.listed if self._references else state.questioned
        current = selection.reference if self._references else selection.questioned
        self._syncing, self._items = True, items
        self.list.show_rows(_Listed(self._workspace, items))
        if current and (self.list.current < 0 or items[self.list.current] != current):
            chosen = self.list.model().index(items.index(current), 0)
            self.list.selectionModel().setCurrentIndex(chosen, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._syncing = False
        in_use = sum(not item.set_aside for item in items)
        count = f"{in_use:,}" if in_use == len(items) else f"{in_use:,} of {len(items):,}"
        self._heading.setText(f"{self._name} ({count})" if items else self._name)
        for one in self._buttons:
            one.setEnabled(not self._workspace.case.read_only)
        several, writable, unchecked = len(state.people) > 1, not self._workspace.case.read_only, self._unchecked()
        self.person.setVisible(self._references and several)
        self.add_person.setVisible(self._references and writable)
        self._people.menuAction().setVisible(several)
        self.check_all.setText(f"Mark {counted(len(unchecked), 'found signature')} as checked")
        self.check_all.setVisible(bool(unchecked) and writable)
        self._hint.setVisible(not items)
        self.list.setVisible(bool(items))

    def _picked(self, index: QModelIndex) -> None:
        if index.isValid() and not self._syncing:
            chosen = {"reference" if self._references else "questioned": self._items[index.row()]}
            self._workspace.select(on_reference=self._references, **chosen)

    def _selected(self) -> tuple[Item, ...]:
        return tuple(self._items[number] for number in sorted(one.row() for one in self.list.selectedIndexes()))

    def _remove(self) -> None:
        self._workspace.do(Remove(self._selected()))

    def _save_original(self) -> None:
        if self._selected() and not (source := self._selected()[0].source).problem:
            exports.original(self, self._workspace, source)

    def edit_notes(self) -> None:
        if self._selected() and (action := forms.edit_notes(self, self._selected())):
            self._workspace.do(action.shared_on_pages(self._workspace.now.state))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_paths(event):
            take_copy(event)
            restyle(self, "dropping", True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        restyle(self, "dropping", False)

    def dropEvent(self, event: QDropEvent) -> None:
        restyle(self, "dropping", False)
        take_copy(event)
        self._workspace.add(dropped_paths(event), self._references)
