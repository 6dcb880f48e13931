"""The strip along the bottom, and the banner that reports what went wrong."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, QUrl, SignalInstance
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFrame, QProgressBar, QStatusBar, QWidget

from sigverify_gui.case.actions.options import Recompute
from sigverify_gui.engine.profile.file import default_profile
from sigverify_gui.text import wording
from sigverify_gui.text.disclosures import release_with
from sigverify_gui.ui.app.jobs import JobRunner
from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.widgets.controls import button, column, described, label, row
from sigverify_gui.version import ENGINE_VERSION

MOST_UNCOUNTED = 30


class JobProgress(QWidget):
    """The stage, the bar and Cancel while a runner is busy; otherwise a message."""

    def __init__(self, jobs: JobRunner, cancel: Callable[[], None] | None, in_line: bool = False) -> None:
        super().__init__()
        self._jobs, self._can_cancel = jobs, cancel is not None
        self.message, self._bar = label(style="muted", wrap=not in_line), QProgressBar(textVisible=False)
        self._bar.setFixedWidth(130)
        self.cancel = button("Cancel", "Stop the work under way.", cancel or jobs.cancel)
        self.setLayout((row if in_line else column)(self.message, self._bar, self.cancel))
        jobs.progressed.connect(self._progress)

    def _progress(self, stage: str, done: int, total: int) -> None:
        self.message.setText(f"{stage}… {done:,} of {total:,}" if total > MOST_UNCOUNTED else f"{stage}…")
        self._bar.setUpdatesEnabled(False)  # or it paints at once, and with it all that is waiting to be painted
        self._bar.setRange(0, total)
        self._bar.setValue(done)
        self._bar.setUpdatesEnabled(True)
        self.show_state()

    def show_state(self, when_idle: str = "") -> None:
        busy = self._jobs.busy
        self._bar.setVisible(busy)
        self.cancel.setVisible(busy and self._can_cancel)
        if not busy:
            self.message.setText(when_idle)


class StatusBar(QStatusBar):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(sizeGripEnabled=False)
        self._workspace = workspace
        self._report: tuple[Path, object] | None = None  # with the state that it describes
        self.progress = JobProgress(workspace.jobs, workspace.cancel, in_line=True)
        self.warm_up = JobProgress(workspace.warm_up.jobs, None, in_line=True)
        self._summary = label(style="muted", wrap=False)
        self.setContentsMargins(8, 0, 8, 0)
        self.resume = button("Resume", "Go on with the work that was cancelled.", workspace.resume)
        self._open = button("Open", "Open the exported file in the system's viewer.", self._open_report)
        strip = QWidget()
        strip.setLayout(row(self.warm_up, self.progress, self.resume, self._open, None))
        self.addWidget(strip, 1)
        self.addPermanentWidget(self._summary)
        self.setFixedHeight(self.resume.sizeHint().height() + 8)
        workspace.changed.connect(self._show)
        workspace.saved.connect(self._show)
        workspace.exported.connect(self._exported)
        self._show()

    def _exported(self, path: Path) -> None:
        self._report = path, self._workspace.case.contents.document

    def _open_report(self) -> None:
        if self._report:
            QDesktopServices.openUrl(QUrl.fromLocalFile(self._report[0]))

    def _show(self) -> None:
        now, busy, paused = self._workspace.now, self._workspace.jobs.busy, self._workspace.paused
        report = (
            self._report[0]
            if self._report and self._report[1] is self._workspace.case.contents.document and not busy
            else None
        )
        self.progress.show_state("Paused." if paused else f"Exported {report.name[:60]}." if report else "")
        self.warm_up.show_state()
        self.warm_up.setVisible(self._workspace.warm_up.running)
        self.resume.setVisible(paused and not busy)
        self._open.setVisible(bool(report))
        distinct = sum(known.distinct for known in now.reference_sets.values())
        parts = [
            "Demo: generated signatures" if now.state.generated else "",
            "Blind mode" * now.state.blind,
            wording.counted(distinct, "distinct reference") if distinct else "",
            f"Profile: {now.state.profile.name[:40]}",
            self._where_kept(),
        ]
        self._summary.setText("  ·  ".join(filter(None, parts)))

    def _where_kept(self) -> str:
        autosave = self._workspace.autosave
        if autosave.problem or autosave.case.read_only:
            return "⚠ Not saved" if autosave.problem else "Read-only"
        return "Saving…" if autosave.slow else "Saved" if autosave.named else "Saved, unnamed" if autosave.path else ""


class CaseBanner(QFrame):
    """Says why a case cannot be changed or saved as usual, and offers the way on."""

    def __init__(self, workspace: Workspace, new_draft: Callable[[], object], save_as: Callable[[], object]) -> None:
        super().__init__()
        self._workspace, self._new_draft, self._save_as = workspace, new_draft, save_as
        self.text, self._way_on = label(), save_as
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.button = button("Save as…", "Save the whole case somewhere else.", lambda: self._way_on())
        self.setLayout(row((self.text, 1), self.button, margin=6))
        for signal in (workspace.changed, workspace.saved):
            signal.connect(self._show)
        self._show()

    def _show(self) -> None:
        case, now, problem = self._workspace.case, self._workspace.now, self._workspace.autosave.problem
        engines = ""
        if now.from_other_engine:
            engine, release = now.state.engine_version, release_with(now.state.engine_version)
            engines = (
                f"These findings are from engine {engine}, which {release} repeats; this is engine {ENGINE_VERSION}. "
            )
        offer: tuple[str, str, str, Callable[[], object]] | None = None
        if problem or case.barred:
            said = (
                f"{problem} Your work is still here, and saving is tried again at each change."
                if problem
                else case.barred
            )
            offer = f"⚠ {said}", "Save as…", "Save the whole case somewhere else.", self._save_as
        elif signed := now.state.authorisation:
            said = (
                f"{engines}Authorised by {signed.by} on {signed.time[:10]}. Nothing that you do here changes the file."
                f"\nIts seal, to quote with the report: {self._workspace.autosave.seal}"
            )
            offer = said, "Start a new draft", "Go on in a copy. This file stays as it is.", self._new_draft
        elif now.from_other_engine:
            offer = engines, "Work them out again", "Replace them. The log keeps the old ones.", self._recompute
        if offer:
            self.text.setText(offer[0])
            described(self.button, offer[1], offer[2]).setText(offer[1])
            self._way_on = offer[3]
            if self.objectName() != (name := "notice" if problem or case.barred else "standing"):
                self.setObjectName(name)
                self.style().polish(self)
        self.setVisible(bool(offer))

    def _recompute(self) -> None:
        self._workspace.do(Recompute(default_profile()))


class Notice(QFrame):
    """A message that stays until it is dismissed, and blocks nothing."""

    def __init__(self, noticed: SignalInstance) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.text = label()
        self.setLayout(row((self.text, 1), button("Dismiss", "Hide this message.", self.hide), margin=6))
        self.hide()
        noticed.connect(self._say)

    def _say(self, message: str) -> None:
        self.text.setText(f"⚠ {message}")
        self.show()
