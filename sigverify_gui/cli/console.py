"""What the commands share: progress on standard error, and care over the files that they write."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import click

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.files import protect
from sigverify_gui.base.work import Progress, silent

Command = TypeVar("Command", bound=Callable[..., object])
PATH = click.Path(path_type=Path, readable=False)
EXISTING = click.Path(path_type=Path, exists=True, readable=False)
force_option = click.option("--force", is_flag=True, help="Replace output files that already exist.")


def method_options(command: Command) -> Command:
    return click.option("--method", default="retina-vote", show_default=True, help="How to compare.")(command)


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


def check_outputs(outputs: Iterable[Path | None], force: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any work is done, to write where something would be lost."""
    paths = [path for path in outputs if path]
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
