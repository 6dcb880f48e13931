"""The `sigverify` command. Each command imports its own part of the program, so that help is instant."""

import atexit
import gc
import io
import os
import sys
import warnings

import click

from sigverify_gui.base.errors import SigverifyError, explained, where_raised
from sigverify_gui.cli.calibrate import calibrate
from sigverify_gui.cli.cases import replay, report
from sigverify_gui.cli.console import echo
from sigverify_gui.cli.evaluate import evaluate
from sigverify_gui.cli.group import group
from sigverify_gui.cli.identify import identify
from sigverify_gui.cli.locate import locate
from sigverify_gui.cli.selftest import selftest
from sigverify_gui.cli.verify import verify
from sigverify_gui.cli.window import demo, open_case, open_window
from sigverify_gui.version import __version__


class _Commands(click.Group):
    def resolve_command(
        self, context: click.Context, arguments: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """A case file in a command's place is opened."""
        is_case = arguments[0] not in self.commands and arguments[0].lower().endswith(".sigcase")
        return super().resolve_command(context, ["open"] * is_case + arguments)


@click.group(
    cls=_Commands,
    subcommand_metavar="[CASE | COMMAND [ARGS]...]",
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="Sigverify")
@click.pass_context
def sigverify(context: click.Context) -> int:
    """Compare a questioned signature with known ones, and see why.

    With no command, open the window, on a CASE if one is given.
    """
    return 0 if context.invoked_subcommand else open_window()


for command in (open_case, demo, verify, report, replay, locate, identify, group, evaluate, calibrate, selftest):
    sigverify.add_command(command)


def run(arguments: list[str] | None = None) -> int:
    """Run a command. Return 0 if every item was assessed, 1 if some were not, and 2 if nothing could run."""
    try:
        # Click's own expansion would take `scan[1].png` for `scan1.png`.
        return int(sigverify.main(arguments, "sigverify", standalone_mode=False, windows_expand_args=False) or 0)
    except click.ClickException as error:
        message = error.format_message()
    except SigverifyError as error:
        message = str(error)
    except click.Abort:
        return 130
    echo(f"sigverify: {message}", err=True)
    return 2


def _set_encoding(stream: object) -> None:
    """Write UTF-8 to a file or a pipe, unless the user chose otherwise: a Windows code page has no minus sign."""
    if isinstance(stream, io.TextIOWrapper):
        keep = stream.isatty() or os.environ.get("PYTHONIOENCODING")
        stream.reconfigure(encoding=stream.encoding if keep else "utf-8", errors="backslashreplace")


def main() -> None:
    atexit.register(gc.freeze)  # or Python would search every library for garbage on its way out
    warnings.filterwarnings("ignore", module=r"PIL\.")  # a damaged file gets a message of our own
    _set_encoding(sys.stdout)
    _set_encoding(sys.stderr)
    try:
        sys.exit(run())
    except Exception as error:
        echo(f"sigverify: {explained(error)} It was at {where_raised(error)[-1]}.", err=True)
        sys.exit(2)
