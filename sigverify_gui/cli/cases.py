"""`sigverify report` and `sigverify replay`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from sigverify_gui.cli.console import EXISTING, PATH, check_outputs, force_option, letterhead_options, progress_bar


@click.command()
@click.argument("case", type=EXISTING)
@click.argument("pdf", type=PATH)
@click.option("--summary", is_flag=True, help="List every row of a batch, in place of the full report.")
@click.option("--only", multiple=True, metavar="LABEL", help="Report on this item alone, such as Q7; repeat for more.")
@click.option("--authorise", metavar="NAME", help="Store the report in the case, and make the case read-only.")
@letterhead_options
@force_option
def report(case: Path, pdf: Path, force: bool, **options: Any) -> int:
    """Write the report on a CASE, with its JSON twin. An authorised case gives the report that it stores."""
    from sigverify_gui.reporting import write_report

    check_outputs([], force, [case, *filter(None, [options["logo"]])], report=pdf)
    with progress_bar() as progress:
        write_report(case, pdf, progress=progress, **options)
    return 0


@click.command()
@click.argument("case", type=EXISTING)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def replay(case: Path, as_json: bool) -> int:
    """Check a CASE's hashes and log, and work every finding out again. The file is not changed."""
    from sigverify_gui.casework.replay import replay as run
    from sigverify_gui.figures.wording import counted
    from sigverify_gui.version import ENGINE_VERSION

    with progress_bar() as progress:
        found = run(case, progress)
    lines = [
        f"Checked {counted(found.originals, 'original')} by SHA-256, and the log's {found.entries:,} entries.",
        f"The log's last hash is {found.log_hash}.",
        f"Authorised by {found.authorised_by}; the report prints that hash."
        if found.authorised_by
        else "This is a draft.",
        *(f"Differs: {difference}" for difference in found.differences),
    ]
    if found.recomputed is not None:
        agreed = "" if found.differences else " Every score and decision is as recorded."
        lines.append(f"Recomputed {counted(found.recomputed, 'finding')}.{agreed}")
    elif found.engine_version != ENGINE_VERSION:
        engines = f"the findings are from engine {found.engine_version}, and this is {ENGINE_VERSION}"
        lines.append(f"Checked but did not recompute: {engines}.")
    else:
        lines.append("Nothing was recomputed, because the file failed its checks.")
    if found.unrecorded:
        lines.append(f"No finding is recorded yet for {counted(found.unrecorded, 'item')}.")
    click.echo(json.dumps(asdict(found)) if as_json else "\n".join(lines))
    return int(bool(found.differences))
