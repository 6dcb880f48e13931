"""`sigverify selftest`."""

import json
from dataclasses import asdict
from datetime import UTC, datetime

import click

from sigverify_gui.cli.console import echo, progress_bar


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def selftest(as_json: bool) -> int:
    """Check this installation against stored answers, and print its versions for your records."""
    from sigverify_gui import selftest as checking
    from sigverify_gui.text.wording import counted

    with progress_bar() as progress:
        checks = checking.selftest(progress)
    versions, time = checking.versions(), datetime.now(UTC).isoformat(timespec="seconds")
    failed = sum(bool(check.differences) for check in checks)
    if as_json:
        record = {"passed": not failed, "time": time, "versions": versions, "checks": list(map(asdict, checks))}
        echo(json.dumps(record))
        return int(bool(failed))
    libraries = versions.pop("libraries")
    rows = {"Time": time} | {name.capitalize(): value for name, value in versions.items()} | libraries
    lines = [*(f"{name:24}{value or 'not found'}" for name, value in rows.items()), ""]
    for check in checks:
        lines.append(
            f"{'DIFFERS' if check.differences else 'agrees':9}{check.name} ({counted(check.compared, 'answer')})"
        )
        lines += (f"{'':11}{difference}" for difference in check.differences)
    lines.append("")
    lines.append(
        f"FAILED: {failed} of {counted(len(checks), 'check')}. Do not use this installation for casework."
        if failed
        else f"Passed. Every answer is as stored, numbers to within {checking.TOLERANCE}."
    )
    echo(*lines)
    return int(bool(failed))
