"""What every run gives: the headline figures, the curves, the worst errors and what was left out."""

from typing import Any

import numpy as np

from sigverify_gui.base.tables import Spreadsheet, to_csv
from sigverify_gui.engine.profile.model import REFERENCE_COUNTS
from sigverify_gui.evaluation.folds import FEWEST_FORGED_WRITERS
from sigverify_gui.evaluation.study import Study
from sigverify_gui.evaluation.trials import Kind
from sigverify_gui.figures.validation import curves
from sigverify_gui.figures.validation.curves import Series
from sigverify_gui.fusion.eer import eer_interval
from sigverify_gui.imaging.files.source import printable
from sigverify_gui.lab.promises import at_the_case_threshold
from sigverify_gui.lab.section import Section, table
from sigverify_gui.text import wording

NAMES = {Kind.GENUINE: "Genuine", Kind.SKILLED: "Skilled forgeries", Kind.RANDOM: "Random forgeries"}


def protocol_in_words(study: Study) -> str:
    plan = study.plan
    writers = study.trials.writer_count
    fitting = f"the profile “{plan.profile.name}” as it stands" if plan.profile else f"partition: {plan.partition}"
    drawn = "the first" if plan.later_sitting else f"{wording.counted(plan.draws, 'draw')} of"
    basis = " (originals)" if plan.originals and plan.method == "combined" else ""
    people = wording.counted(writers, "writer")
    return f"{plan.method}{basis} on {people}, with {drawn} {plan.references} references each; {fitting}."


def headline(study: Study) -> dict[str, Any]:
    """Return what `sigverify evaluate --json` prints."""
    skilled = study.accuracy[Kind.SKILLED]
    random = study.accuracy.get(Kind.RANDOM)
    problems = study.trials.problems
    return {
        "corpus": study.corpus.name,
        "method": study.plan.method,
        "references": study.plan.references,
        "eer": study.eer,
        "cllr": study.cllr,
        "not_assessed": study.not_assessed,
        "eer_interval": list(skilled.interval),
        "eer_per_writer": skilled.own_threshold_eer,
        "eer_random": random.curve.eer if random else None,
        "writers": study.trials.writer_count,
        "writers_left_out": sum(problem.whole_writer for problem in problems),
        "problems": [{"writer": problem.writer, "message": problem.message} for problem in problems],
        "warnings": study.warnings,
    }


def summary(study: Study) -> Section:
    rates = table(
        "Equal error rate",
        "The headline uses one threshold for all writers, and its interval is a 95% bootstrap over writers. The "
        "per-writer figure, which papers often quote, gives each draw of each writer its own best threshold. "
        f"{wording.counted(study.not_assessed, 'signature')} could not be assessed; each counts as an error.",
        {
            "Against": "",
            "One threshold": ".1%",
            "From": ".1%",
            "To": ".1%",
            "Per writer": ".1%",
            "Genuine": ",",
            "Forged": ",",
        },
        (
            (
                NAMES[kind],
                accuracy.curve.eer,
                *accuracy.interval,
                accuracy.own_threshold_eer,
                accuracy.genuine,
                accuracy.forged,
            )
            for kind, accuracy in study.accuracy.items()
        ),
    )
    named = {NAMES[kind]: accuracy.curve for kind, accuracy in study.accuracy.items()}
    scores = {name: study.tested.scores[study.tested.trials.kind == kind] for kind, name in NAMES.items()}
    figures = curves.roc_curves(named), curves.det_curves(named), curves.distributions(scores)
    return Section("Accuracy", (rates, *filter(None, [at_the_case_threshold(study)])), figures)


def errors(study: Study) -> Section:
    worst = table(
        "Worst errors",
        "The lowest genuine and highest forged scores that are wrong at the threshold of equal errors.",
        {"Error": "", "Writer": "", "File": "", "Score": "+.2f"},
        ((error.kind, error.draw.writer, error.name, error.score) for error in study.worst_errors()),
    )
    return Section("Worst errors", (worst,))


def left_out(study: Study) -> Section:
    problems = study.trials.problems
    writers = sum(problem.whole_writer for problem in problems)
    note = f"Not used: {wording.counted(writers, 'writer')} and {wording.counted(len(problems) - writers, 'file')}."
    rows = ((problem.writer, problem.message) for problem in problems)
    return Section("Left out", (table("Writers and files left out", note, {"Writer": "", "Problem": ""}, rows),))


def references(study: Study) -> Section:
    """Error against the number of references, on the writers who have enough for all of the counts shown."""
    usable = {
        count: trials
        for count, trials in zip(REFERENCE_COUNTS, study.scored(REFERENCE_COUNTS), strict=True)
        if trials and len(trials.forged_writers) >= max(FEWEST_FORGED_WRITERS, len(study.trials.forged_writers) / 2)
    }
    common = usable[max(usable)].writer if usable else np.empty(0, int)
    rows = []
    for count, trials in usable.items():
        tested = study.test(trials[np.isin(trials.writer, common)], count, once=True).against(Kind.SKILLED)
        rows.append((count, tested.eer, *eer_interval(tested.scores, tested.trials.labels())))
    title = "Error against the number of references"
    note = f"Skilled forgeries and one threshold, on the same {len(np.unique(common))} writers throughout."
    counts, eers, *bounds = np.array(rows).reshape(-1, 4).T
    series = [Series("Equal error rate, with its 95% interval", counts, eers, np.array(bounds))]
    figures = (curves.error_plot(title, f"Lower is better. {note}", "References", series),) if rows else ()
    return Section(
        title, (table(title, note, {"References": "d", "EER": ".1%", "From": ".1%", "To": ".1%"}, rows),), figures
    )


def scores_csv(studies: list[Study], spreadsheet: Spreadsheet | None = None) -> bytes:
    """Return every trial with its references, the method's score, and each retina's Z_P score."""
    retinas = [f"retina_{number + 1}" for number in range(studies[0].trials.raw.distances.shape[1])]
    rows: list[list[object]] = [["corpus", "writer", "draw", "file", "label", "score", *retinas, "references"]]
    for study in studies:
        trials = study.trials
        values = np.column_stack([study.scores, trials.raw.z_p]).round(6).tolist()
        for number, file, kind, scores in zip(trials.draw, trials.file, trials.kind, values, strict=True):
            draw = trials.draws[number]
            label = ("genuine", "forged", "random")[kind]
            # A spreadsheet has no infinity: a retina that is empty rejects at every threshold.
            cells = [None if np.isnan(value) else "empty" if np.isinf(value) else value for value in scores]
            known = " | ".join(printable(path.name) for path in draw.references)
            path = printable("/".join(trials.files[file].parts[-3:]))
            rows.append([draw.corpus, draw.writer, draw.number, path, label, *cells, known])
    return to_csv(rows, spreadsheet)
