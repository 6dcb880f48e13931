"""`sigverify identify`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.files import protect, write_whole
from sigverify_gui.cli.console import EXISTING, PATH, check_outputs, echo, force_option, progress_bar
from sigverify_gui.cli.wildcards import Files

if TYPE_CHECKING:
    from sigverify_gui.api.identify import Identification

PRINTED = 3  # candidates, without --json


@click.command()
@click.argument("source", metavar="GALLERY", type=EXISTING)
@click.argument("questioned", metavar="QUESTIONED...", type=PATH, nargs=-1, cls=Files)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@click.option("--csv", type=PATH, metavar="FILE", help="Also write a table for a spreadsheet.")
@click.option("--save", type=PATH, metavar="FILE", help="Also write the gallery, so that it is enrolled only once.")
@click.option("--shortlist", type=click.IntRange(2), metavar="N", help="Rank this many writers in full.  [default: 8]")
@force_option
def identify(
    source: Path,
    questioned: tuple[Path, ...],
    as_json: bool,
    csv: Path | None,
    save: Path | None,
    shortlist: int | None,
    force: bool,
) -> int:
    """Say whose signature each QUESTIONED one looks like. GALLERY has a folder for each writer, or is a saved one."""
    from sigverify_gui.api.identify import NOT_VERIFICATION, Gallery, identifications_csv
    from sigverify_gui.api.verify import files_in
    from sigverify_gui.engine.identification.identifier import SHORTLIST

    files, results = files_in(questioned), []
    if questioned and not files:
        raise SigverifyError("There are no files among the questioned folders.")
    if not (files or save):
        raise SigverifyError("Give signatures to identify, or --save to enrol the gallery for later.")
    check_outputs([save, csv], force, files)
    with progress_bar() as progress:
        gallery = Gallery(source, progress=progress)
        problems = gallery.problems
        if csv:
            protect([source, *gallery.originals], csv)
        if save:
            gallery.save(save, progress)
    for problem in problems:
        echo(f"Warning: {problem}", err=True)
    with progress_bar() as progress:
        for result, _, _ in gallery.examine(files, shortlist=shortlist or SHORTLIST, progress=progress):
            results.append(result)
            echo(*([json.dumps(result.as_dict(), allow_nan=False)] if as_json else _in_words(result)), indent="  ")
    if csv:
        write_whole(csv, identifications_csv(results))
    outcomes = {result.outcome for result in results}
    if "named" in outcomes and not as_json:
        echo(f"{NOT_VERIFICATION} `sigverify verify` weighs that.")
    return int("not-assessable" in outcomes)


def _in_words(result: "Identification") -> list[str]:
    lines = [f"{result.file}{result.place}: {result.headline}"]
    lines += [result.explanation] * (result.outcome != "named")
    lines += [f"{place}. {one.score:+6.2f}  {one.writer}" for place, one in enumerate(result.candidates[:PRINTED], 1)]
    return lines + [f"Warning: {message}" for message in result.cautions]
