"""`sigverify identify`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.cli.console import EXISTING, PATH, check_outputs, force_option, progress_bar

if TYPE_CHECKING:
    from sigverify_gui.identifying import Identification

PRINTED = 3  # candidates, without --json


@click.command()
@click.argument("source", metavar="GALLERY", type=EXISTING)
@click.argument("questioned", metavar="QUESTIONED...", type=PATH, nargs=-1)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@click.option("--save", type=PATH, metavar="FILE", help="Also write the gallery, so that it is enrolled only once.")
@click.option("--shortlist", type=click.IntRange(2), metavar="N", help="Rank this many writers in full.  [default: 8]")
@force_option
def identify(
    source: Path, questioned: tuple[Path, ...], as_json: bool, save: Path | None, shortlist: int | None, force: bool
) -> int:
    """Say whose signature each QUESTIONED one looks like. GALLERY has a folder for each writer, or is a saved one."""
    from sigverify_gui.api import files_in
    from sigverify_gui.engine.identifier import SHORTLIST
    from sigverify_gui.identifying import NOT_VERIFICATION, Gallery

    files, outcomes = files_in(questioned), set()
    if questioned and not files:
        raise SigverifyError("There are no files among the questioned folders.")
    if not (files or save):
        raise SigverifyError("Give signatures to identify, or --save to enrol the gallery for later.")
    check_outputs([save], force, files)
    with progress_bar() as progress:
        gallery = Gallery(source, progress=progress)
        problems = gallery.problems
        if save:
            gallery.save(save, progress)
    for problem in problems:
        click.echo(f"Warning: {problem}", err=True)
    with progress_bar() as progress:
        for result, _, _ in gallery.examine(files, shortlist=shortlist or SHORTLIST, progress=progress):
            outcomes.add(result.outcome)
            click.echo(json.dumps(result.as_dict(), allow_nan=False) if as_json else _in_words(result))
    if "named" in outcomes and not as_json:
        click.echo(f"{NOT_VERIFICATION} `sigverify verify` weighs that.")
    return int("not-assessable" in outcomes)


def _in_words(result: "Identification") -> str:
    lines = [f"{result.file}{f', page {result.page}' if result.page else ''}: {result.headline}"]
    lines += [result.explanation] * (result.outcome != "named")
    lines += [f"{place}. {one.score:+6.2f}  {one.writer}" for place, one in enumerate(result.candidates[:PRINTED], 1)]
    return "\n  ".join(lines + [f"Warning: {message}" for message in result.cautions])
