"""Everything that the window writes from a case, other than the case itself."""

from collections.abc import Callable, Iterator
from pathlib import Path

from PySide6.QtWidgets import QWidget

from sigverify_gui.base.files import protect, write_whole
from sigverify_gui.base.parallel import Progress
from sigverify_gui.case.audit.events import Export, Exported
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.storage.contents import StoredReport
from sigverify_gui.case.storage.originals import protect_originals
from sigverify_gui.imaging.files.source import Source, printable
from sigverify_gui.report.results import result_of, results_csv
from sigverify_gui.ui.app.spreadsheet import local_spreadsheet
from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.widgets import dialogs


def _export(
    workspace: Workspace, what: Export, path: Path, write: Callable[[Snapshot, Progress], object], original: str = ""
) -> None:
    workspace.settle()
    now, own_file = workspace.case.as_draft(), workspace.autosave.path

    def work(progress: Progress) -> Iterator[Path]:
        protect([own_file], path)
        protect_originals(now.state, path)
        write(now, progress)
        yield path

    def done(written: Path) -> None:
        workspace.case.note(Exported(what, printable(written.name), original))
        workspace.exported.emit(written)

    workspace.jobs.start(work, done, writes=printable(path.name))


def report_to(workspace: Workspace, path: Path, summary: bool = False) -> None:
    """An authorised case gives the very report that it stores."""
    stored = None if summary else workspace.case.report

    def write(now: Snapshot, progress: Progress) -> None:
        from sigverify_gui.report.case_report import render_report, save_report

        save_report(stored or render_report(now, progress, summary), now.state, path)

    _export(workspace, "summary" if summary else "report", path, write)


def report(parent: QWidget, workspace: Workspace, summary: bool = False) -> None:
    path = dialogs.choose_output(
        parent, "Export the report", "batch-summary.pdf" if summary else "signature-report.pdf"
    )
    sidecar = path and StoredReport.sidecar_of(path)
    if path and sidecar and (path.exists() or not sidecar.exists() or dialogs.confirm_replacing(parent, sidecar)):
        report_to(workspace, path, summary)


def chart(parent: QWidget, workspace: Workspace) -> None:
    def write(now: Snapshot, progress: Progress) -> None:
        from sigverify_gui.report.chart import chart_png

        assert path is not None
        write_whole(path, chart_png(now, progress))

    if path := dialogs.choose_output(parent, "Save the chart", "comparison-chart.png"):
        _export(workspace, "chart", path, write)


def original(parent: QWidget, workspace: Workspace, source: Source) -> None:
    if path := dialogs.choose_output(parent, "Save the original file", source.name):
        _export(workspace, "original", path, lambda *_: write_whole(path, source.content), source.name)


def table(parent: QWidget, workspace: Workspace) -> None:
    def write(now: Snapshot, _: Progress) -> None:
        assert path is not None
        results = (result_of(now, item) for item in now.state.questioned)
        write_whole(path, results_csv(results, local_spreadsheet()))

    if path := dialogs.choose_output(parent, "Export every row", "batch.csv"):
        _export(workspace, "table", path, write)
