"""`sigverify calibrate`."""

from dataclasses import replace
from pathlib import Path

import click

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.cli.console import EXISTING, PATH, check_outputs, echo, force_option, in_columns, progress_bar
from sigverify_gui.cli.wildcards import Files


@click.command()
@click.argument("corpora", metavar="CORPUS...", type=EXISTING, nargs=-1, cls=Files, required=True)
@click.option("--out", type=PATH, metavar="PROFILE", required=True, help="The profile to write.")
@click.option("--name", help="What reports call the profile.  [default: the file's name]")
@click.option("--credit", "credits", multiple=True, help="A sentence on where the data came from, for reports.")
@click.option("--script", "scripts", multiple=True, metavar="CORPUS=SCRIPT", help="For a corpus not in Latin script.")
@click.option("--unordered", multiple=True, metavar="CORPUS", help="Its files are not in the order of writing.")
@click.option("--cache", type=PATH, metavar="FOLDER", help="Keep raw scores here, and reuse them.")
@force_option
def calibrate(
    corpora: tuple[Path, ...],
    out: Path,
    name: str | None,
    credits: tuple[str, ...],
    scripts: tuple[str, ...],
    unordered: tuple[str, ...],
    cache: Path | None,
    force: bool,
) -> int:
    """Fit a profile on corpora, and measure its error rates on writers that the fitting did not see."""
    from sigverify_gui.engine.profile.file import save_profile
    from sigverify_gui.evaluation.calibrate import calibrate as fit
    from sigverify_gui.evaluation.corpus import open_corpus
    from sigverify_gui.evaluation.trials import Problem
    from sigverify_gui.lab.profile_tables import profile_tables

    script_of = dict(script.rpartition("=")[::2] for script in scripts)
    opened = [replace(one, script=script_of.pop(one.name, one.script)) for one in map(open_corpus, corpora)]
    if set(unordered) - {one.name for one in opened}:
        raise SigverifyError("--unordered takes the name of one of the corpora.")
    opened = [replace(one, in_order=one.name not in unordered) for one in opened]
    if script_of:
        raise SigverifyError("--script takes the name of one of the corpora, an equals sign and the script.")
    check_outputs([out], force, [*corpora, *(file for corpus in opened for file in corpus.files)])
    problems: list[Problem] = []
    with progress_bar() as progress:
        profile = fit(opened, name or out.stem, credits, cache=cache, progress=progress, on_problem=problems.append)
    save_profile(profile, out)
    if not scripts:
        echo("The profile records Latin script. If that is wrong, give --script CORPUS=SCRIPT.", err=True)
    for problem in problems:
        echo(f"{problem.corpus}, {problem.writer}: {problem.message}", err=True)
    for table in profile_tables(profile):
        echo(*in_columns(table), "")
    return int(any(not problem.whole_writer for problem in problems))
