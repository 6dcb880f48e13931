"""The combinations for identification, compared by first-choice rate and CMC curve."""

import numpy as np

from sigverify_gui.base.arrays import Floats
from sigverify_gui.base.parallel import in_parallel
from sigverify_gui.engine.profile.model import REFERENCE_COUNTS
from sigverify_gui.evaluation.attempts import FEWEST_WRITERS, Exercise, Scored, score_attempts, writer_folds
from sigverify_gui.evaluation.folds import Partition
from sigverify_gui.evaluation.study import Study
from sigverify_gui.figures.scene import Figure
from sigverify_gui.figures.validation.cmc import cmc_figure
from sigverify_gui.fusion.attempts import Attempts, cmc, open_set, open_set_curve, ranks
from sigverify_gui.fusion.identification import COMBINATIONS, DEFAULT_COMBINATION, Combination
from sigverify_gui.lab.section import Section, Table, table

# With these two limits, the cost is linear in the number of writers.
QUESTIONED = 6  # at most, for each writer
IMPOSTORS = 50  # at most, for each signature
_COLUMNS = {"Combination": "", "Class": "", "First choice": ".1%", "Among three": ".1%", "Open-set error": ".1%"}


def held_out(attempts: Attempts, combination: Combination, partition: Partition) -> tuple[Floats, Floats]:
    """Return the combined scores with each attempt's writer in the gallery and without, from fits on other writers.

    A combination that needs the writer is fitted on other signatures instead.
    """
    everyone = np.unique(attempts.writers)
    folds = max(partition.folds, FEWEST_WRITERS)
    with_writer = np.empty(attempts.writers.shape)
    without = np.empty(attempts.writers[:, 1:].shape)
    for number, fold in enumerate(dealt := writer_folds(everyone, folds, partition.seed)):
        if combination.needs_the_writer:
            rows = np.arange(len(with_writer)) % len(dealt) == number
            combine = combination.fit(attempts[~rows])
        else:
            rows = np.isin(attempts.writers[:, 0], fold)
            combine = combination.fit(attempts.among(np.setdiff1d(everyone, fold)))
        scores, writers = attempts.scores[rows], attempts.writers[rows]
        with_writer[rows] = combine(scores, writers)
        without[rows] = combine(scores[:, 1:], writers[:, 1:])
    return with_writer, without


def _compared(study: Study, title: str, about: str, scored: Scored) -> tuple[Table, Figure]:
    attempts = scored.attempts
    failures = np.full(scored.failed, np.inf)
    count, size = attempts.writers.shape

    def measured(name: str) -> tuple[Floats, float]:
        with_writer, without = held_out(attempts, COMBINATIONS[name], study.plan.partition)
        named, misnamed = open_set(with_writer, without)
        curve = open_set_curve(np.append(named, -failures), np.append(misnamed, failures))
        return cmc(np.append(ranks(with_writer), failures), size), curve.eer

    names = [DEFAULT_COMBINATION, *(name for name in COMBINATIONS if name != DEFAULT_COMBINATION)]
    results = dict(zip(names, in_parallel(measured, names, "Comparing combinations", study.progress), strict=True))
    rows = (
        (name, COMBINATIONS[name].complexity, *curve[[0, 2]].tolist(), eer) for name, (curve, eer) in results.items()
    )
    note = (
        f"{count + scored.failed:,} genuine signatures, each against {size} writers, combining {about}. The first row "
        "is what a gallery uses. The open-set error is where the share of enrolled writers who are not named equals "
        "that of strangers who are. Each combination is fitted on other writers, except per-writer functions, which "
        "see the writer's other signatures and so are for experiments only."
    )
    figure = cmc_figure(f"CMC curves: {title}", {name: curve for name, (curve, _) in results.items()})
    return table(f"Identification: {title}", note, _COLUMNS, rows), figure


def identification(study: Study) -> Section:
    """Score the corpus again as a gallery: with every matcher, and with few references and the retinas alone."""
    plan = study.plan
    few = REFERENCE_COUNTS[0]
    parts = []
    cases = {
        f"full scores, {plan.references} references": (
            "the sketch, the strokes and the retinas",
            Exercise(plan.references, QUESTIONED, IMPOSTORS, seed=plan.partition.seed),
        ),
        f"retina scores, {few} references": (
            "each retina's Z_P",
            Exercise(few, QUESTIONED, IMPOSTORS, scores="retinas", seed=plan.partition.seed),
        ),
    }
    for title, (about, exercise) in cases.items():
        scored = score_attempts(study.corpus.writers, exercise, plan.settings, study.cache, study.progress)
        parts.append(_compared(study, title, about, scored))
    tables, figures = zip(*parts, strict=True)
    return Section("Identification", tables, figures)
