"""`sigverify verify`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.files import write_whole
from sigverify_gui.base.tables import to_csv
from sigverify_gui.cli.console import EXISTING, PATH, check_outputs, force_option, method_options, progress_bar

if TYPE_CHECKING:
    from sigverify_gui.api import Result

_COLUMNS = (
    "file",
    "page",
    "status",
    "reason",
    "decision",
    "score",
    "threshold",
    "log10_lr",
    "strength",
    "evidence",
    "rotation_deg",
)


@click.command()
@click.argument("references", type=EXISTING)
@click.argument("questioned", type=PATH, nargs=-1, required=True)
@method_options
@click.option("--profile", type=EXISTING, help="A profile from `sigverify calibrate`, in place of the default.")
@click.option("--max-forgeries-accepted", type=float, metavar="RATE", help="Such as 0.05.")
@click.option("--max-genuine-rejected", type=float, metavar="RATE", help="With neither, the two rates are equal.")
@click.option("--script", default="", help="Such as Latin or Chinese. One that the profile hardly saw gets no ratio.")
@click.option("--keep-odd-references", is_flag=True, help="Confirm references that do not look like the others.")
@click.option("--leave-one-out", is_flag=True, help="Also give each ratio without each reference in turn.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@click.option("--csv", type=PATH, metavar="FILE", help="Also write the results for a spreadsheet.")
@click.option("--report", type=PATH, metavar="PDF", help="Also write the report.")
@force_option
def verify(
    references: Path,
    questioned: tuple[Path, ...],
    leave_one_out: bool,
    as_json: bool,
    csv: Path | None,
    report: Path | None,
    force: bool,
    **options: Any,
) -> int:
    """Compare QUESTIONED files or folders with REFERENCES: a folder of them, or a sheet."""
    from sigverify_gui.api import Verifier, files_in

    files = files_in(questioned)
    if not files:
        raise SigverifyError("There are no files among the questioned folders.")
    check_outputs([csv, report], force, [*files_in(references), *files, *filter(None, [options["profile"]])])
    with progress_bar() as progress:
        verifier = Verifier(references, progress=progress, **options)
        results = verifier.verify(files, leave_one_out)
    for result in results:
        click.echo(json.dumps(result.as_dict(), allow_nan=False) if as_json else _in_words(result))
    if not as_json:
        from sigverify_gui.figures.wording import consequences, unmet

        for threshold in dict.fromkeys(filter(None, (result.verdict.threshold for result in results))):
            click.echo(f"On other writers, the threshold {threshold.score:+.2f} {consequences(threshold)}.")
            if not threshold.met:
                click.echo(f"Warning: {unmet(threshold)}")
    if csv:
        rows = [[*map(r.as_dict().get, _COLUMNS), " ".join(w.message for w in r.warnings)] for r in results]
        write_whole(csv, to_csv([[*_COLUMNS, "warnings"], *rows]))
    if report:
        verifier.write_report(report)
    return int(any(result.status != "assessed" for result in results))


def _in_words(result: "Result") -> str:
    from sigverify_gui.figures import strength, wording

    both = result.finding, result.verdict
    lines = [wording.headline(*both), wording.explanation(*both)]
    if result.log10_lr is not None:
        lines = [strength.headline(result.log10_lr), strength.sentence(result.finding), ". ".join(lines)]
        lines += [strength.left_out_sentence(result.left_out)] if result.left_out else []
    box = result.as_dict()["box"]
    place = f", page {result.page}" * bool(result.page) + (
        ", {width} × {height} at ({x}, {y})".format(**box) if box else ""
    )
    lines[0] = f"{result.file}{place}: {lines[0]}" + f" ({strength.basis(result.finding)})" * bool(
        result.finding.evidence
    )
    return "\n  ".join(lines + [f"Warning: {message}" for message in wording.warnings(*both)])
