"""`sigverify verify`."""

import json
import os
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
    annex_option,
    check_outputs,
    echo,
    force_option,
    letterhead_options,
    method_options,
    progress_bar,
)
from sigverify_gui.cli.wildcards import Files

if TYPE_CHECKING:
    from sigverify_gui.report.results import Result


def _box(_context: object, _option: object, text: str | None) -> tuple[int, ...] | None:
    if text is not None and not re.fullmatch(r"\d{1,6}(, ?\d{1,6}){3}", text):
        raise click.BadParameter("give four whole numbers of pixels, such as 1500,580,720,280.")
    return tuple(map(int, text.split(","))) if text else None


def _people(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, list[Path]]:
    people: dict[str, list[Path]] = {}
    for text in texts:
        name, _, path = text.partition("=")
        if not (name.strip() and path):
            raise click.BadParameter("give a name, “=” and a folder or file, such as Testator=known.")
        people.setdefault(name.strip(), []).append(EXISTING.convert(os.path.expanduser(path), option, context))  # noqa: PTH111
    return people


@click.command()
@click.argument("paths", metavar="REFERENCES QUESTIONED...", type=PATH, nargs=-1, cls=Files)
@click.option(
    "--person",
    "people",
    metavar="NAME=REFERENCES",
    multiple=True,
    callback=_people,
    help="One of several people, in place of REFERENCES; repeat for each.",
)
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
@annex_option
@click.option("--save", type=PATH, metavar="CASE", help="Also keep the work as a case file, saved as it goes.")
@letterhead_options
@force_option
def verify(
    paths: tuple[Path, ...],
    people: dict[str, list[Path]],
    leave_one_out: bool,
    box: tuple[int, int, int, int] | None,
    as_json: bool,
    csv: Path | None,
    report: Path | None,
    annex: bool,
    save: Path | None,
    force: bool,
    **options: Any,
) -> int:
    """Compare QUESTIONED files or folders with REFERENCES: a folder of them, a sheet, or a case.

    With --person, every argument is questioned, and each signature is compared with the person whose name it bears.
    With a case alone, print its own results, and first finish any that were interrupted.
    """
    from sigverify_gui.api.verify import Verifier, files_in
    from sigverify_gui.case.storage.case_file import SUFFIX, is_case

    context = click.get_current_context()
    if not (paths or people):
        raise SigverifyError("Missing argument 'REFERENCES'.")
    if not people and not os.path.exists(paths[0]):  # noqa: PTH110
        raise SigverifyError(f"Invalid value for 'REFERENCES': Path '{paths[0]}' does not exist.")
    references, questioned = (people, paths) if people else (paths[0], paths[1:])
    known = [path for own in people.values() for path in own] or paths[:1]
    source = context.get_parameter_source
    given = {name: value for name, value in options.items() if source(name) != ParameterSource.DEFAULT}
    files, inputs = files_in(questioned), [*files_in(known), *filter(None, map(options.get, ("profile", "logo")))]
    if annex and not report:
        raise SigverifyError("--annex needs --report.")
    if save and not is_case(save):
        raise SigverifyError(f"A case file's name must end in {SUFFIX}.")
    if save and save.is_file() and not force:
        raise SigverifyError(
            f"{save} already exists. “sigverify verify {save}” goes on with it, and --force replaces it."
        )
    check_outputs([csv], force, [*inputs, *files], report, save)
    if isinstance(references, Path) and is_case(references) and not questioned:
        if given or save or report or leave_one_out or box:
            raise SigverifyError("A case alone takes only --json and --csv; `sigverify report` writes its report.")
        from sigverify_gui.api.report import results as saved_results

        with progress_bar() as progress:
            results = saved_results(references, progress)
        if not results:
            raise SigverifyError(f"{references.name} holds no questioned signature; give some after it.")
        return _print(results, as_json, csv)
    if not files:
        raise SigverifyError(
            "There are no files among the questioned folders." if questioned else "Missing argument 'QUESTIONED...'."
        )
    with progress_bar() as progress:
        verifier = Verifier(references, progress=progress, **given)
    with verifier:
        with progress_bar() as verifier.progress:
            added, replacing = verifier.add(files, box), bool(save and save.is_file())
            if save and not replacing:
                verifier.save(save)
            try:
                results = verifier.finish(added, leave_one_out)
            except KeyboardInterrupt:
                if save and not replacing:
                    echo(f"What was done is saved. To go on, run: sigverify verify {save}", err=True)
                raise
            if save and replacing:  # the old case stays until the new one is whole
                verifier.save(save)
        status = _print(results, as_json, csv)
        if report:
            with progress_bar() as verifier.progress:
                verifier.write_report(report, annex=annex)
    return status


def _print(results: list["Result"], as_json: bool, csv: Path | None) -> int:
    from sigverify_gui.report.results import results_csv

    for result in results:
        echo(*([json.dumps(result.as_dict(), allow_nan=False)] if as_json else _in_words(result)), indent="  ")
    if not as_json:
        from sigverify_gui.base.messages import say
        from sigverify_gui.text.wording import consequences, unmet, upper_ends

        fitted = any(result.fitted_on for result in results)
        tested = "In the validation" if fitted else "On other writers"
        decided = (result for result in results if result.verdict.decision != "none")
        grades = {one.verdict.threshold: one.finding.grade for one in decided if one.verdict.threshold}
        for threshold, grade in grades.items():
            poorer = f", for exhibits in {grade} condition" * (grade not in (None, "good"))
            errors = f"{tested}{poorer}, the threshold {threshold.score:+z.2f} {consequences(threshold)}."
            echo(errors, *upper_ends([threshold]))
            if not threshold.met:
                echo(f"Warning: {unmet(threshold)}")
        if fitted:
            echo(f"Warning: {say('disclosure.fitted-on')}")
    if csv:
        write_whole(csv, results_csv(results))
    return int(any(result.status != "assessed" for result in results))


def _in_words(result: "Result") -> list[str]:
    from sigverify_gui.imaging.refusals import needs_choice
    from sigverify_gui.imaging.region import page_name
    from sigverify_gui.text import strength, wording

    both = result.finding, result.verdict
    lines = [wording.headline(*both), wording.explanation(*both)]
    if result.log10_lr is not None:
        lines = [strength.headline(result.log10_lr), strength.sentence(result.finding), ". ".join(lines)]
        lines += [f"It leans most on {result.leans_on}."] * bool(result.leans_on)
        lines += [strength.left_out_sentence(result.left_out)] if result.left_out else []
    if needs_choice(result.finding.reason):
        lines.append("Pick one under Prepare in the window, or cut them out with “sigverify locate --out”.")
    box = result.as_dict()["box"]
    place = page_name(result.file, result.page)
    if box:
        place += ", {width} × {height} at ({x}, {y})".format(**box)
    if result.person:
        place += f", against {result.person}"
    lines[0] = f"{place}: {lines[0]}"
    if result.finding.is_combined:
        lines[0] += f" ({strength.basis(result.finding)})"
    return lines + [f"Warning: {message}" for message in wording.warnings(*both)]
