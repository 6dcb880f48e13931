"""`sigverify verify`."""

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.files import write_whole
from sigverify_gui.cli.console import (
    EXISTING,
    PATH,
    check_outputs,
    force_option,
    letterhead_options,
    method_options,
    progress_bar,
)

if TYPE_CHECKING:
    from sigverify_gui.figures.result import Result


def _box(_context: object, _option: object, text: str | None) -> tuple[int, ...] | None:
    if text is not None and not re.fullmatch(r"\d{1,6}(, ?\d{1,6}){3}", text):
        raise click.BadParameter("give four whole numbers of pixels, such as 1500,580,720,280.")
    return tuple(map(int, text.split(","))) if text else None


@click.command()
@click.argument("references", type=EXISTING)
@click.argument("questioned", type=PATH, nargs=-1)
@method_options
@click.option("--profile", type=EXISTING, help="A profile from `sigverify calibrate`, in place of the default.")
@click.option("--max-forgeries-accepted", type=float, metavar="RATE", help="Such as 0.05.")
@click.option("--max-genuine-rejected", type=float, metavar="RATE", help="With neither, the two rates are equal.")
@click.option("--script", default="", help="Such as Latin or Chinese. One that the profile hardly saw gets no ratio.")
@click.option("--keep-odd-references", is_flag=True, help="Confirm references that do not look like the others.")
@click.option("--box", metavar="X,Y,WIDTH,HEIGHT", callback=_box, help="Where the signature is on every page.")
@click.option("--leave-one-out", is_flag=True, help="Also give each ratio without each reference in turn.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@click.option("--csv", type=PATH, metavar="FILE", help="Also write the results for a spreadsheet.")
@click.option("--report", type=PATH, metavar="PDF", help="Also write the report.")
@click.option("--save", type=PATH, metavar="CASE", help="Also keep the work as a case file, saved as it goes.")
@letterhead_options
@force_option
def verify(
    references: Path,
    questioned: tuple[Path, ...],
    leave_one_out: bool,
    box: tuple[int, int, int, int] | None,
    as_json: bool,
    csv: Path | None,
    report: Path | None,
    save: Path | None,
    force: bool,
    **options: Any,
) -> int:
    """Compare QUESTIONED files or folders with REFERENCES: a folder of them, a sheet, or a case.

    With a case alone, print its own results, and first finish any that were interrupted.
    """
    from sigverify_gui.api import Verifier, files_in
    from sigverify_gui.casework.case_file import SUFFIX, is_case

    source = click.get_current_context().get_parameter_source
    given = {name: value for name, value in options.items() if source(name) != ParameterSource.DEFAULT}
    files, inputs = files_in(questioned), [*files_in(references), *filter(None, map(options.get, ("profile", "logo")))]
    if save and not is_case(save):
        raise SigverifyError(f"A case file's name must end in {SUFFIX}.")
    if save and save.is_file() and not force:
        raise SigverifyError(
            f"{save} already exists. “sigverify verify {save}” goes on with it, and --force replaces it."
        )
    check_outputs([csv, save], force, [*inputs, *files], report)
    if is_case(references) and not questioned:
        if given or save or report or leave_one_out or box:
            raise SigverifyError("A case alone takes only --json and --csv; `sigverify report` writes its report.")
        from sigverify_gui.reporting import results as saved_results

        with progress_bar() as progress:
            return _print(saved_results(references, progress), as_json, csv)
    if not files:
        raise SigverifyError(
            "There are no files among the questioned folders." if questioned else "Missing argument 'QUESTIONED...'."
        )
    with progress_bar() as progress:
        verifier = Verifier(references, progress=progress, **given)
    with verifier:
        with progress_bar() as verifier.progress:
            if save:
                verifier.save(save)
            try:
                results = verifier.verify(files, leave_one_out, box)
            except KeyboardInterrupt:
                if save and verifier.case.now.state.questioned:
                    click.echo(f"What was done is saved. To go on, run: sigverify verify {save}", err=True)
                raise
        status = _print(results, as_json, csv)
        if report:
            with progress_bar() as verifier.progress:
                verifier.write_report(report)
    return status


def _print(results: list["Result"], as_json: bool, csv: Path | None) -> int:
    from sigverify_gui.figures.result import results_csv

    for result in results:
        click.echo(json.dumps(result.as_dict(), allow_nan=False) if as_json else _in_words(result))
    if not as_json:
        from sigverify_gui.figures.disclosures import FITTED_ON
        from sigverify_gui.figures.wording import consequences, unmet

        fitted = any(result.fitted_on for result in results)
        tested = "In the validation" if fitted else "On other writers"
        grades = {one.verdict.threshold: one.finding.grade for one in results if one.verdict.threshold}
        for threshold, grade in grades.items():
            poorer = f", for exhibits in {grade} condition" * (grade not in (None, "good"))
            click.echo(f"{tested}{poorer}, the threshold {threshold.score:+z.2f} {consequences(threshold)}.")
            if not threshold.met:
                click.echo(f"Warning: {unmet(threshold)}")
        if fitted:
            click.echo(f"Warning: {FITTED_ON}")
    if csv:
        write_whole(csv, results_csv(results))
    return int(any(result.status != "assessed" for result in results))


def _in_words(result: "Result") -> str:
    from sigverify_gui.figures import strength, wording
    from sigverify_gui.imaging.ink import needs_choice

    both = result.finding, result.verdict
    lines = [wording.headline(*both), wording.explanation(*both)]
    if result.log10_lr is not None:
        lines = [strength.headline(result.log10_lr), strength.sentence(result.finding), ". ".join(lines)]
        lines += [f"It leans most on {result.leans_on}."] * bool(result.leans_on)
        lines += [strength.left_out_sentence(result.left_out)] if result.left_out else []
    if needs_choice(result.finding.reason):
        lines.append("Use the Page tab in the window, or cut them out with “sigverify locate --out”.")
    box = result.as_dict()["box"]
    place = f", page {result.page}" * bool(result.page) + (
        ", {width} × {height} at ({x}, {y})".format(**box) if box else ""
    )
    lines[0] = f"{result.file}{place}: {lines[0]}" + f" ({strength.basis(result.finding)})" * bool(
        result.finding.evidence
    )
    return "\n  ".join(lines + [f"Warning: {message}" for message in wording.warnings(*both)])
