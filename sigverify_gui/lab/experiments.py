"""The table of experiments. A new one is a function from a study to a section, and a row here."""

from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.parallel import Progress, serial_blas, silent
from sigverify_gui.evaluation.corpus import Corpus, open_corpus
from sigverify_gui.evaluation.folds import FEWEST_FORGED_WRITERS
from sigverify_gui.evaluation.study import Plan, Study
from sigverify_gui.lab import comparisons, exhibits, identification, ratios, summary, thesis
from sigverify_gui.lab.section import Section

EXPERIMENTS: dict[str, Callable[[Study], Section]] = {
    "summary": summary.summary,
    "errors": summary.errors,
    "left-out": summary.left_out,
    "ratios": ratios.ratios,
    "parts": ratios.parts,
    "ensemble-size": thesis.ensemble_size,
    "retinas": thesis.retinas,
    "references": summary.references,
    "thesis": thesis.thesis_tables,
    "averaging": thesis.averaging,
    "exhaustive": thesis.exhaustive,
    "normalisations": comparisons.normalisations,
    "rules": comparisons.rules,
    "per-writer": comparisons.per_writer_retinas,
    "evolution": comparisons.evolution,
    "identification": identification.identification,
    "exhibits": exhibits.exhibits,
}
ALL = tuple(name for name in EXPERIMENTS if name != "exhibits")
"""What "all" stands for. The exhibits take so long that they must be asked for by name."""
USUAL = ("summary", "errors", "left-out", "ratios", "ensemble-size", "retinas", "references")
"""What the window shows, and what a report holds unless other experiments are asked for."""


def usual_experiments(study: Study) -> tuple[str, ...]:
    """Return `USUAL`, less those that refit where a frozen profile is tested on too few writers for that."""
    return USUAL if len(study.trials.forged_writers) >= FEWEST_FORGED_WRITERS else USUAL[:4]


def chosen_experiments(names: Iterable[str]) -> list[str]:
    """Return the names, each once and with "all" spelt out."""
    chosen = [expanded for name in names for expanded in (ALL if name == "all" else [name])]
    if unknown := [name for name in chosen if name not in EXPERIMENTS]:
        raise SigverifyError(f"There is no experiment “{unknown[0]}”; choose from {', '.join(EXPERIMENTS)}, or all.")
    return list(dict.fromkeys(chosen))


@serial_blas
def experiment(study: Study, name: str) -> Section:
    """Run one experiment, and return its tables and plots."""
    return EXPERIMENTS[chosen_experiments([name])[0]](study)


def evaluate(
    corpus: Corpus | str | PathLike[str],
    *,
    out: str | PathLike[str] | None = None,
    progress: Progress = silent,
    **plan: Any,
) -> Study:
    """Score a corpus. The options are those of `Plan`; raw scores are kept in the folder `out`, if one is given."""
    opened = corpus if isinstance(corpus, Corpus) else open_corpus(corpus)
    study = Study(opened, Plan(**plan), None if out is None else Path(out, "cache"), progress)
    _ = study.accuracy
    return study
