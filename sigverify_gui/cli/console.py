"""What the commands share: progress on standard error, and care over the files that they write."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.files import protect, protect_case
from sigverify_gui.base.parallel import Progress, silent

if TYPE_CHECKING:
    from sigverify_gui.lab.section import Table

Command = TypeVar("Command", bound=Callable[..., object])
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_NO_WINDOWS_NAME = re.compile(r'[<>:"|?*\x00-\x1f]|^.{256}')  # Python takes such a name for one that is free
PATH = click.Path(path_type=Path, readable=False)
EXISTING = click.Path(path_type=Path, exists=True, readable=False)
force_option = click.option("--force", is_flag=True, help="Replace output files that already exist.")


def inert(text: str) -> str:
    """Return a line with each control character as an escape, so that a file's name cannot drive a terminal."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def echo(*lines: str, err: bool = False, indent: str = "") -> None:
    """Print lines of text, all but the first indented."""
    click.echo(f"\n{indent}".join(map(inert, lines)), err=err)


def method_options(command: Command) -> Command:
    originals = click.option("--originals", is_flag=True, help="Every item was scanned from ink on paper, not a copy.")
    method = click.option("--method", default="combined", show_default=True, help="combined or retina-vote.")
    return method(originals(command))


def annex_option(command: Command) -> Command:
    return click.option("--annex", is_flag=True, help="Add the technical pages to the report.")(command)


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
    import rich.markup
    import rich.progress

    with rich.progress.Progress(console=rich.console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda stage, done, total: bar.update(
            task, description=rich.markup.escape(inert(stage)), completed=done, total=total
        )


def check_outputs(
    outputs: Iterable[Path | None],
    force: bool,
    inputs: Iterable[Path] = (),
    report: Path | None = None,
    case: Path | None = None,
) -> None:
    """Refuse, before any work is done, to write where something would be lost. A case's `report` has a JSON sidecar."""
    from sigverify_gui.case.storage.case_file import refuse_if_authorised
    from sigverify_gui.case.storage.contents import StoredReport

    paths = [
        path for path in (*outputs, case, report, report and report.name and StoredReport.sidecar_of(report)) if path
    ]
    if len({path.resolve() for path in paths}) < len(paths):
        raise SigverifyError("Two outputs were given the same file.")
    originals = list(inputs)
    for path in paths:
        protect(originals, path)
        refuse_if_authorised(path)
        if path != case:
            protect_case(path)
        try:
            if path.is_dir():
                raise SigverifyError(f"{path} is a folder; give a file name.")
            if sys.platform == "win32" and _NO_WINDOWS_NAME.search(path.name):
                raise SigverifyError(f"{path.name} cannot be written: Windows allows no such name.")
            if not path.parent.is_dir():
                raise SigverifyError(f"{path.name} cannot be written: there is no folder {path.parent}.")
            if path.exists() and path.stat().st_size and not force:
                raise SigverifyError(f"{path} already exists; choose another name, or add --force to replace it.")
        except OSError as error:
            raise SigverifyError(f"{path.name} cannot be written: {error.strerror}.") from error


def in_columns(table: "Table") -> list[str]:
    rows = [list(table.columns), *table.text()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.rjust if form else str.ljust for form in table.columns.values()]
    lines = [
        "  ".join(pad(cell, width) for cell, pad, width in zip(row, pads, widths, strict=True)).rstrip() for row in rows
    ]
    return [table.title, *(f"  {line}" for line in lines), *click.wrap_text(table.note, 100, "  ", "  ").split("\n")]
