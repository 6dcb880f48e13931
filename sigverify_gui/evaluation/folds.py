"""Splitting trials by writer, so that what is fitted never sees the writers it is tested on."""

from collections.abc import Callable, Iterator

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Mask
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.evaluation.trials import Kind, Trials

FOLDS = 3
FEWEST_FORGED_WRITERS = 3

Scorer = Callable[[Trials], Floats]
"""Gives one score, or one row of scores, for each trial."""


def writer_folds(trials: Trials, folds: int, seed: int | None) -> Indices:
    """Return each trial's fold. Writers are dealt in turn, so each fold has its share of every corpus's forgeries."""
    writers, first = np.unique(trials.writer, return_index=True)
    forged = np.isin(writers, trials.writer[trials.kind == Kind.SKILLED])
    if forged.sum() < max(folds, FEWEST_FORGED_WRITERS):
        raise SigverifyError(
            f"Testing on unseen writers needs {max(folds, FEWEST_FORGED_WRITERS)} writers with forgeries "
            f"and enough genuine signatures, and there are {forged.sum()}."
        )
    shuffled = writers if seed is None else np.random.default_rng(seed).permutation(len(writers))
    fold = np.empty(writers.max() + 1, int)
    fold[writers[np.lexsort((shuffled, trials.corpus[first], ~forged))]] = np.arange(len(writers)) % folds
    return fold[trials.writer]


def k_fold(trials: Trials, folds: int = FOLDS, seed: int | None = 0) -> Iterator[tuple[Mask, Mask]]:
    """Yield the rows to fit on and the rows to test, so that every writer is tested once."""
    fold = writer_folds(trials, folds, seed)
    for left_out in range(folds):
        yield fold != left_out, fold == left_out


def for_fitting(trials: Trials, rows: Mask) -> Trials:
    """Return those of the rows that may be learnt from. A random forgery belongs to a second writer, so it may not."""
    return trials[rows & trials.assessed & trials.against(Kind.SKILLED)]


def held_out(trials: Trials, fit: Callable[[Trials], Scorer], folds: int = FOLDS, seed: int = 0) -> Floats:
    """Return every trial's scores from a scorer that was fitted without its writer."""
    parts = [(test, fit(for_fitting(trials, train))(trials[test])) for train, test in k_fold(trials, folds, seed)]
    scores = np.empty((len(trials), *parts[0][1].shape[1:]))
    for test, part in parts:
        scores[test] = part
    return scores
