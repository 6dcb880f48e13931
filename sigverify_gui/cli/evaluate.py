"""`sigverify evaluate`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.files import make_folder, write_whole
from sigverify_gui.cli.console import (
    EXISTING,
    PATH,
    check_outputs,
    echo,
    force_option,
    in_columns,
    method_options,
    progress_bar,
)
from sigverify_gui.cli.wildcards import Files

if TYPE_CHECKING:
    from sigverify_gui.evaluation.study import Study
    from sigverify_gui.lab.section import Section

_EXPERIMENTS = (
    "Also run this; repeat for more. One of errors, ratios, parts, ensemble-size, retinas, references, "
    "thesis, averaging, exhaustive, normalisations, rules, per-writer, evolution, identification, or all."
)
_CONDITION = "Simulate only this condition, such as grey-stamp or typed-name+fax; repeat for more."
_QUESTIONED = "For exhibits: genuine signatures of each writer in a draw, and as many forgeries.  [default: 2]"
_SCHEMES = "k-fold-shuffled, k-fold, shuffling, hold-out or resubstitution."


@click.command(context_settings={"show_default": True})
@click.argument("corpora", metavar="CORPUS...", type=EXISTING, nargs=-1, cls=Files, required=True)
@click.option("--references", default=8, help="For each writer.")
@method_options
@click.option("--profile", help="Test this profile as it stands instead of refitting; “default” is the shipped one.")
@click.option("--experiment", "-e", "experiments", multiple=True, metavar="NAME", help=_EXPERIMENTS)
@click.option("--exhibits", is_flag=True, help="Also measure under every simulated kind of clutter and damage. Slow.")
@click.option("--condition", "conditions", multiple=True, metavar="NAME", help=_CONDITION)
@click.option("--questioned", type=int, help=_QUESTIONED)
@click.option("--later-sitting", is_flag=True, help="Take each writer's first files as the references.")
@click.option("--draws", default=3, help="Random sets of references for each writer.")
@click.option("--partition", "scheme", default="k-fold-shuffled", help=_SCHEMES)
@click.option("--folds", default=3, help="For the k-fold partitions.")
@click.option("--repeats", default=10, help="For the shuffled partitions.")
@click.option("--seed", default=0, help="Of the draws, the shuffles and the exhibits.")
@click.option("--out", type=PATH, metavar="FOLDER", help="Keep raw scores here, and reuse them.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each corpus.")
@click.option("--csv", type=PATH, metavar="FILE", help="Also write every trial's scores.")
@click.option("--report", type=PATH, metavar="PDF", help="Also write the tables and plots.")
@force_option
def evaluate(
    corpora: tuple[Path, ...],
    profile: str | None,
    experiments: tuple[str, ...],
    exhibits: bool,
    questioned: int | None,
    as_json: bool,
    csv: Path | None,
    report: Path | None,
    force: bool,
    **options: Any,
) -> int:
    """Measure error rates on each CORPUS: a folder per writer, a CSV list, or CEDAR's or SigComp2011's layout."""
    from sigverify_gui.engine.profile.file import load_profile
    from sigverify_gui.evaluation.corpus import open_corpus
    from sigverify_gui.evaluation.folds import Partition
    from sigverify_gui.lab import experiments as lab
    from sigverify_gui.lab.summary import scores_csv

    options["partition"] = Partition(*(options.pop(name) for name in ("scheme", "folds", "repeats", "seed")))
    options["profile"] = load_profile(profile) if profile else None
    simulated = ["exhibits"] if exhibits or options["conditions"] else []
    printed = lab.chosen_experiments(["summary", "ratios", *experiments, *simulated, "left-out"])
    if questioned is not None:
        if "exhibits" not in printed:
            raise SigverifyError("--questioned applies only to exhibits; add --exhibits or --condition.")
        options["questioned"] = questioned
    opened = [open_corpus(path) for path in corpora]
    if options["out"]:
        make_folder(options["out"])
    check_outputs([csv, report], force, [*corpora, Path(profile or "."), *(f for one in opened for f in one.files)])
    runs = []
    for corpus in opened:
        with progress_bar() as progress:
            study = lab.evaluate(corpus, progress=progress, **options)
            reported = [*lab.usual_experiments(study), *simulated] if report and not experiments else printed
            sections = {name: lab.experiment(study, name) for name in reported}
        _print(study, [sections[name] for name in printed], as_json)
        runs.append((study, list(sections.values())))
    if csv:
        write_whole(csv, scores_csv([study for study, _ in runs]))
    if report:
        from sigverify_gui.report.lab_report import write_lab_report

        write_lab_report(runs, report)
    return int(any(study.not_assessed for study, _ in runs))


def _print(study: "Study", sections: list["Section"], as_json: bool) -> None:
    from sigverify_gui.lab.summary import headline, protocol_in_words

    warnings = [*study.warnings, *(warning for section in sections for warning in section.warnings)]
    for warning in warnings:
        echo(f"Warning: {warning}", err=True)
    tables = [table for section in sections for table in section.tables if table.rows]
    if as_json:
        records = {table.title: table.records() for table in tables}
        echo(json.dumps(headline(study) | {"warnings": warnings, "tables": records}, allow_nan=False))
    else:
        echo(f"{study.corpus.name}: {protocol_in_words(study)}", "")
        for table in tables:
            echo(*in_columns(table), "")
