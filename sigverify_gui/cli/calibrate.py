"""`sigverify calibrate`."""

from pathlib import Path

import click

from sigverify_gui.cli.console import EXISTING, PATH, check_outputs, force_option, progress_bar


@click.command()
@click.argument("corpora", metavar="CORPUS...", type=EXISTING, nargs=-1, required=True)
@click.option("--out", type=PATH, metavar="PROFILE", required=True, help="The profile to write.")
@click.option("--name", help="What reports call the profile.  [default: the file's name]")
@click.option("--credit", "credits", multiple=True, help="A sentence on where the data came from, for reports.")
@click.option("--cache", type=PATH, metavar="FOLDER", help="Keep raw scores here, and reuse them.")
@force_option
def calibrate(
    corpora: tuple[Path, ...], out: Path, name: str | None, credits: tuple[str, ...], cache: Path | None, force: bool
) -> int:
    """Fit a profile on corpora, and measure its error rates on writers that the fitting did not see."""
    from sigverify_gui.engine.profile_file import save_profile
    from sigverify_gui.evaluation.calibrate import calibrate as fit
    from sigverify_gui.evaluation.corpus import open_corpus

    opened = [open_corpus(path) for path in corpora]
    check_outputs([out], force, [*corpora, *(file for corpus in opened for file in corpus.files)])
    with progress_bar() as progress:
        profile = fit(opened, name or out.stem, credits, cache=cache, progress=progress)
    save_profile(profile, out)
    click.echo("Equal error rates on unseen writers:")
    for tier in profile.tiers:
        rates = ", ".join(f"{one.corpus} {one.eer:.1%}" for one in tier.vote.populations if one.eer is not None)
        click.echo(f"  {tier.references:2} references: {rates}")
    return 0
