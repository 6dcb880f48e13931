"""`sigverify` and `sigverify demo`."""

import os
import sys
from pathlib import Path

import click

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.cli.console import EXISTING, PATH, annex_option, check_outputs, force_option, progress_bar


def open_window(with_demo: bool = False, case: Path | None = None) -> int:
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        raise SigverifyError("There is no screen to open the window on; `sigverify verify` works without one.")
    try:
        from sigverify_gui.ui.app.application import run_window
    except ImportError as error:
        raise SigverifyError(f"The window cannot start: {error}. The README lists the libraries it needs.") from error
    return run_window(with_demo, case)


@click.command("open", hidden=True)
@click.argument("case", type=EXISTING)
def open_case(case: Path) -> int:
    """Open a case in the window."""
    return open_window(case=case)


@click.command()
@click.option("--report", type=PATH, metavar="PDF", help="Write the report instead of opening the window.")
@annex_option
@force_option
def demo(report: Path | None, annex: bool, force: bool) -> int:
    """Show a case made of generated signatures."""
    if annex and report is None:
        raise SigverifyError("--annex needs --report.")
    if report is None:
        return open_window(with_demo=True)
    from sigverify_gui.case.demo import demo_case
    from sigverify_gui.report.case_report import write_report

    check_outputs([], force, report=report)
    with progress_bar() as progress:
        write_report(demo_case().compute(progress), report, progress, annex)
    return 0
