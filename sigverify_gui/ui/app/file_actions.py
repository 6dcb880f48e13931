"""Starting, opening, saving, authorising and leaving a case."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.parallel import Progress
from sigverify_gui.case.audit.replay import Replay, replay
from sigverify_gui.case.case import Case
from sigverify_gui.case.storage.autosave import Autosave, left_behind
from sigverify_gui.case.storage.case_file import SUFFIX
from sigverify_gui.case.storage.contents import StoredReport
from sigverify_gui.text.replay import replay_lines
from sigverify_gui.text.wording import counted
from sigverify_gui.ui.app import preferences
from sigverify_gui.ui.app.jobs import JobRunner
from sigverify_gui.ui.app.workspace import SAVE_PATIENCE_S, Workspace
from sigverify_gui.ui.case import report_forms
from sigverify_gui.ui.widgets import dialogs


def empty_case() -> Case:
    return Case(replace(Case().now.state, letterhead=preferences.letterhead()))


class FileActions:
    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        self._window, self._workspace = window, workspace
        workspace.case_dropped.connect(self.open)

    def may_stop(self, *runners: JobRunner) -> bool:
        """Ask what is to become of any file that is still being written. True means that the jobs can be stopped."""
        names = [name for runner in runners for name in runner.writing]
        answer = dialogs.finish_or_drop(self._window, names) if names else "drop"
        if answer != "finish":
            return answer == "drop"
        failures: list[object] = []
        for runner in runners:
            connection = runner.failed.connect(lambda error: failures.append(error))
            runner.finish_writing()
            runner.failed.disconnect(connection)
        return not failures

    def may_leave(self, *other_runners: JobRunner) -> bool:
        """Ask what is to become of work that no named file holds. True means that it can be let go."""
        if not self.may_stop(self._workspace.jobs, *other_runners):
            return False
        workspace, autosave = self._workspace, self._workspace.autosave
        workspace.settle()
        try:
            autosave.flush()
            if autosave.named or not (workspace.now.state.items and (autosave.path or workspace.case.undoable)):
                return True
            state = workspace.now.state
            held = (
                f"{counted(len(state.references), 'reference')} and {counted(len(state.questioned), 'questioned item')}"
            )
            why = f"The open case, with {held}, has no name yet. Discarding it deletes it."
        except SigverifyError as error:
            why = f"{error} Its latest changes are in no file."
        answer = dialogs.save_or_discard(self._window, why)
        if answer == "save" and (path := self._choose_name()):
            with workspace.trying():
                autosave.move_to(path).result()
                preferences.remember_case(path)
                return True
        return answer == "discard"

    def new(self) -> bool:
        if leaving := self.may_leave():
            self._workspace.open(empty_case(), discard=True)
        return leaving

    def open_demo(self) -> None:
        if self.may_leave():
            self._workspace.open_demo(discard=True)

    def choose(self) -> None:
        if path := dialogs.choose_file(self._window, "Open a case", dialogs.CASES):
            self.open(path)

    def open(self, path: Path) -> None:
        workspace = self._workspace

        def read(_: Progress) -> Iterator[Autosave]:
            autosave = Autosave.open(path.absolute(), workspace.unnamed, SAVE_PATIENCE_S)
            autosave.case.now.complete  # noqa: B018 (it goes through every row, and is kept for the window)
            if autosave.named:
                preferences.remember_case(path)
            yield autosave

        def receive(autosave: Autosave) -> None:
            workspace.open(autosave, discard=True)

        if workspace.autosave.path != path.absolute() and self.may_leave():
            workspace.jobs.start(read, receive, beside=True)

    def offer_unnamed(self) -> None:
        """Offer each case that was never given a name, and that no other window has open."""
        for path in left_behind(self._workspace.unnamed) if self._workspace.unnamed else ():
            answer = dialogs.recover_or_discard(self._window, path)
            if answer == "discard":
                for leftover in (path, Path(f"{path}-journal")):
                    leftover.unlink(missing_ok=True)
            elif answer == "open":
                self.open(path)
                return

    def _choose_name(self) -> Path | None:
        name = "".join(one if one.isalnum() else "-" for one in self._workspace.now.state.details.identifier[:60])
        return dialogs.choose_output(self._window, "Save the case", f"{name or 'case'}{SUFFIX}")

    def save(self) -> None:
        """A case with a name is always saved, so this only has work to do for one without, or after a failure."""
        if self._workspace.autosave.named and not self._workspace.case.barred:
            self._workspace.settle()
            with self._workspace.trying():
                self._workspace.autosave.flush()
        else:
            self.save_as()

    def save_as(self) -> bool:
        if path := self._choose_name():
            self._workspace.settle()
            moved = self._workspace.autosave.move_to(path)

            def wait(progress: Progress) -> Iterator[None]:
                progress("Saving", 0, 0)
                yield moved.result()

            self._workspace.ahead_of_analysis(wait, lambda _: preferences.remember_case(path))
        return bool(path)

    def authorise(self) -> None:
        workspace, case = self._workspace, self._workspace.case
        workspace.settle()
        name = report_forms.ask_authoriser(self._window, workspace.now)
        if not name or not (workspace.autosave.named or self.save_as()):
            return
        with workspace.trying():
            workspace.settle()
            proposed = case.authorising(name)

            def render(progress: Progress) -> Iterator[StoredReport]:
                from sigverify_gui.report.case_report import render_report

                if not workspace.autosave.named:
                    raise SigverifyError("The case could not be saved, so it was not authorised.")
                yield render_report(proposed, progress)

            def store(report: StoredReport) -> None:
                with workspace.trying():
                    case.authorise(proposed, report)

            workspace.jobs.start(render, store, writes="The authorised report")

    def new_draft(self) -> None:
        """Go on in an unnamed copy, so that the authorised file stays as it is."""
        workspace = self._workspace
        moved = workspace.autosave.move_to(None)
        workspace.ahead_of_analysis(lambda _: [moved.result()], lambda _: workspace.case.start_new_draft())

    def replay(self) -> None:
        """Check the case's file, work every finding out again from its originals, and say what was found."""
        workspace, autosave = self._workspace, self._workspace.autosave
        workspace.settle()
        saved = autosave.move_to(None) if autosave.path is None else None

        def work(progress: Progress) -> Iterator[Replay]:
            progress("Replaying", 0, 0)
            if saved:
                saved.result()
            autosave.flush()
            assert autosave.path is not None
            yield replay(autosave.path, progress)

        def tell(found: Replay) -> None:
            title = "The replay found differences" if found.differences else "The case replays"
            dialogs.tell(self._window, title, replay_lines(found))

        workspace.jobs.start(work, tell)
