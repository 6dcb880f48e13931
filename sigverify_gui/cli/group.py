"""`sigverify group`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sigverify_gui.base.messages import say
from sigverify_gui.cli.console import PATH, echo, progress_bar
from sigverify_gui.cli.wildcards import Files

if TYPE_CHECKING:
    from sigverify_gui.api.group import Grouped


@click.command()
@click.argument("files", metavar="FILES...", type=PATH, nargs=-1, cls=Files, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each signature.")
def group(files: tuple[Path, ...], as_json: bool) -> int:
    """Group the signatures in some files or folders by likeness: one hand, or several? It needs no references."""
    from sigverify_gui.api.group import group as grouped

    with progress_bar() as progress:
        rows = grouped(files, progress=progress)
    if as_json:
        echo(*(json.dumps(row.as_dict()) for row in rows))
    else:
        _in_words(rows)
    return int(any(row.group is None for row in rows))


def _in_words(rows: Sequence["Grouped"]) -> None:
    numbers = sorted({row.group for row in rows if row.group})
    for number in numbers:
        members = [row for row in rows if row.group == number]
        lines = [line for row in members for line in _member(row)]
        echo(say("grouping.heading", number=number, count=len(members)), *lines, indent="  ")
    if reasons := [row.reason for row in rows if row.reason]:
        echo("Not assessable", *reasons, indent="  ")
    if numbers:
        echo(*click.wrap_text(rows[0].caution, 100).split("\n"))


def _member(row: "Grouped") -> list[str]:
    name = f"{row.name}: {say('grouping.copy', others=row.copies)}" if row.copies else row.name
    return [name, *(f"  Warning: {words}" for _, words in row.warnings)]
