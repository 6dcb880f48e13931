"""`sigverify report` and `sigverify replay`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from sigverify_gui.cli.console import (
    EXISTING,
    PATH,
    check_outputs,
    echo,
    force_option,
    letterhead_options,
    progress_bar,
)


def _list_unsettled(matters: list[str]) -> None:
    echo("Still unsettled:", *matters, err=True, indent="  ")


@click.command()
@click.argument("case", type=EXISTING)
@click.argument("pdf", type=PATH)
@click.option("--summary", is_flag=True, help="List every row of a batch, in place of the full report.")
@click.option("--annex/--no-annex", default=None, help="Add the technical pages. By default, as ticked in the case.")
@click.option("--page-pictures/--no-page-pictures", default=None, help="Show where on its page each signature lies.")
@click.option("--only", multiple=True, metavar="LABEL", help="Report on this item alone, such as Q7; repeat for more.")
@click.option("--authorise", metavar="NAME", help="Store the report in the case, and make the case read-only.")
@letterhead_options
@force_option
def report(case: Path, pdf: Path, force: bool, **options: Any) -> int:
    """Write the report on a CASE, with its JSON twin. An authorised case gives the report that it stores.

    Asked for other contents than were authorised, it gives a draft.
    """
    from sigverify_gui.api.report import write_report

    check_outputs([], force, [case, *filter(None, [options["logo"]])], report=pdf)
    with progress_bar() as progress:
        seal = write_report(case, pdf, progress=progress, on_unsettled=_list_unsettled, **options)
    if seal and options["authorise"]:
        echo(f"Authorised. The case's seal, to quote with the report, is {seal}.")
    return 0


@click.command()
@click.argument("case", type=EXISTING)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--seal", metavar="HASH", help="Also fail unless the case has this seal.")
def replay(case: Path, as_json: bool, seal: str | None) -> int:
    """Check a CASE's hashes and log, and work every finding out again. The file is not changed."""
    from sigverify_gui.case.audit.replay import replay as run
    from sigverify_gui.text.replay import replay_lines

    with progress_bar() as progress:
        found = run(case, progress, seal=seal)
    echo(*([json.dumps(asdict(found))] if as_json else replay_lines(found)))
    return int(bool(found.differences))
