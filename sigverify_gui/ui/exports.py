"""Everything that the window writes from a case, other than the case itself."""

from collections.abc import Callable, Iterator
from pathlib import Path

from PySide6.QtWidgets import QWidget

from sigverify_gui.base.files import protect, write_whole
from sigverify_gui.base.work import Progress
from sigverify_gui.casework.contents import StoredReport
from sigverify_gui.casework.originals import protect_originals
from sigverify_gui.casework.snapshot import Snapshot
from sigverify_gui.figures.result import result_of, results_csv
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.ui import dialogs
from sigverify_gui.ui.workspace import Workspace


def _export(workspace: Workspace, what: str, path: Path, write: Callable[[Snapshot, Progress], object]) -> None:
    workspace.settle()
    now, own_file = workspace.case.as_draft(), workspace.keeper.path

    def work(progress: Progress) -> Iterator[Path]:
        protect([own_file], path)
        protect_originals(now.state, path)
        write(now, progress)
        yield path

    def done(written: Path) -> None:
        workspace.case.note(f"Exported {what} as {written.name}.")
        workspace.exported.emit(written)

    workspace.jobs.start(work, done)


def report_to(workspace: Workspace, path: Path, summary: bool = False) -> None:
    """An authorised case gives the very report that it stores."""
    stored = None if summary else workspace.case.report

    def write(now: Snapshot, progress: Progress) -> None:
        from sigverify_gui.report.case_report import render_report, save_report

        save_report(stored or render_report(now, progress, summary), now.state, path)

    _export(workspace, "the summary" if summary else "the report", path, write)


def report(parent: QWidget, workspace: Workspace, summary: bool = False) -> None:
    path = dialogs.choose_output(
        parent, "Export the report", "batch-summary.pdf" if summary else "signature-report.pdf"
    )
    twin = path and StoredReport.twin_of(path)
    if path and twin and (path.exists() or not twin.exists() or dialogs.confirm_replacing(parent, twin)):
        report_to(workspace, path, summary)


def chart(parent: QWidget, workspace: Workspace) -> None:
    def write(now: Snapshot, progress: Progress) -> None:
        from sigverify_gui.report.chart import chart_png

        assert path is not None
        write_whole(path, chart_png(now, progress))

    if path := dialogs.choose_output(parent, "Save the chart", "comparison-chart.png"):
        _export(workspace, "the chart", path, write)


def original(parent: QWidget, workspace: Workspace, source: Source) -> None:
    if path := dialogs.choose_output(parent, "Save the original file", source.name):
        _export(workspace, f"the original of {source.name}", path, lambda *_: write_whole(path, source.content))


def table(parent: QWidget, workspace: Workspace) -> None:
    def write(now: Snapshot, _: Progress) -> None:
        assert path is not None
        write_whole(path, results_csv(result_of(now, item) for item in now.state.questioned))

    if path := dialogs.choose_output(parent, "Export every row", "batch.csv"):
        _export(workspace, "the table", path, write)
