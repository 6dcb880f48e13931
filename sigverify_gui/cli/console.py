"""What the commands share: progress on standard error, and care over the files that they write."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.files import protect
from sigverify_gui.base.work import Progress, silent

if TYPE_CHECKING:
    from sigverify_gui.lab.section import Table

Command = TypeVar("Command", bound=Callable[..., object])
PATH = click.Path(path_type=Path, readable=False)
EXISTING = click.Path(path_type=Path, exists=True, readable=False)
force_option = click.option("--force", is_flag=True, help="Replace output files that already exist.")


def method_options(command: Command) -> Command:
    originals = click.option("--originals", is_flag=True, help="Every item was scanned from ink on paper, not a copy.")
    method = click.option("--method", default="combined", show_default=True, help="combined or retina-vote.")
    return method(originals(command))


def letterhead_options(command: Command) -> Command:
    paper = click.option("--paper", type=click.Choice(["a4", "letter"], case_sensitive=False), help="Of the report.")
    logo = click.option("--logo", type=EXISTING, metavar="IMAGE", help="The laboratory's, for the report.")
    laboratory = click.option("--laboratory", metavar="NAME", help="To head the report.")
    return laboratory(logo(paper(command)))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yield a progress callback that draws on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield silent
        return
    import rich.console
    import rich.progress

    with rich.progress.Progress(console=rich.console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda stage, done, total: bar.update(task, description=stage, completed=done, total=total)


def check_outputs(
    outputs: Iterable[Path | None], force: bool, inputs: Iterable[Path] = (), report: Path | None = None
) -> None:
    """Refuse, before any work is done, to write where something would be lost. A case's `report` has a twin."""
    from sigverify_gui.casework.contents import StoredReport

    paths = [path for path in (*outputs, report, report and report.name and StoredReport.twin_of(report)) if path]
    if len({path.resolve() for path in paths}) < len(paths):
        raise SigverifyError("Two outputs were given the same file.")
    originals = list(inputs)
    for path in paths:
        protect(originals, path)
        try:
            if path.is_dir():
                raise SigverifyError(f"{path} is a folder; give a file name.")
            if not path.parent.is_dir():
                raise SigverifyError(f"{path.name} cannot be written: there is no folder {path.parent}.")
            if path.exists() and path.stat().st_size and not force:
                raise SigverifyError(f"{path} already exists; choose another name, or add --force to replace it.")
        except OSError as error:
            raise SigverifyError(f"{path.name} cannot be written: {error.strerror}.") from error


def in_columns(table: "Table") -> str:
    rows = [list(table.columns), *table.text()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.rjust if form else str.ljust for form in table.columns.values()]
    lines = [
        "  ".join(pad(cell, width) for cell, pad, width in zip(row, pads, widths, strict=True)).rstrip() for row in rows
    ]
    return "\n".join([table.title, *(f"  {line}" for line in lines), click.wrap_text(table.note, 100, "  ", "  ")])
