"""Splitting trials by writer, so that what is fitted never sees the writers it is tested on (Panton 2011, 9.3)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Mask, Record
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.evaluation.trials import Kind, Trials
from sigverify_gui.fusion.roc import roc

FEWEST_FORGED_WRITERS = 3

Scorer = Callable[[Trials], Floats]
"""Gives one score, or one row of scores, for each trial."""
Scheme = Literal["k-fold-shuffled", "k-fold", "shuffling", "hold-out", "resubstitution"]
SCHEMES: tuple[Scheme, ...] = get_args(Scheme)


@dataclass(frozen=True)
class Partition:
    """How writers are shared between fitting and testing. Hold-out and shuffling use halves."""

    scheme: Scheme = "k-fold-shuffled"
    folds: int = 3
    repeats: int = 10
    seed: int = 0

    def __post_init__(self) -> None:
        if self.scheme not in SCHEMES:
            raise SigverifyError(f"There is no partition “{self.scheme}”; choose from {', '.join(SCHEMES)}.")
        if self.folds < 2 or not 1 <= self.repeats <= 1000 or self.seed < 0:
            raise SigverifyError("A partition needs 2 or more folds, 1 to 1,000 repeats, and a seed of 0 or more.")

    def __str__(self) -> str:
        return {
            "k-fold-shuffled": f"{self.folds}-fold by writer, shuffled {self.repeats} times",
            "k-fold": f"{self.folds}-fold by writer",
            "shuffling": f"{self.repeats} random halvings of the writers",
            "hold-out": "two halves of the writers, each tested once",
            "resubstitution": "resubstitution, which tests on the writers it fitted and so flatters the result",
        }[self.scheme]

    def splits(self, trials: Trials) -> Iterator[tuple[Trials, Mask]]:
        """Yield each iteration's trials to fit on, and the rows to test."""
        if self.scheme == "resubstitution":
            yield for_fitting(trials), np.ones(len(trials), bool)
            return
        folds = self.folds if self.scheme.startswith("k-fold") else 2
        shuffled = self.scheme in ("k-fold-shuffled", "shuffling")
        for repeat in range(self.repeats if shuffled else 1):
            fold = _writer_folds(trials, folds, np.random.default_rng([self.seed, repeat]) if shuffled else None)
            for tested in range(1 if self.scheme == "shuffling" else folds):
                yield for_fitting(trials[fold != tested]), fold == tested


def _writer_folds(trials: Trials, folds: int, random: np.random.Generator | None) -> Indices:
    """Return each trial's fold. Writers are dealt in turn, so that each fold has its share of forgeries and corpora."""
    writers, first = np.unique(trials.writer, return_index=True)
    forged = np.isin(writers, trials.forged_writers)
    if forged.sum() < (fewest := max(folds, FEWEST_FORGED_WRITERS)):
        raise SigverifyError(
            f"Testing on unseen writers needs {fewest} writers who have forgeries and enough genuine signatures, "
            f"and there are {forged.sum()}."
        )
    order = writers if random is None else random.permutation(len(writers))
    fold = np.empty(writers.max() + 1, int)
    fold[writers[np.lexsort((order, trials.corpus[first], ~forged))]] = np.arange(len(writers)) % folds
    return fold[trials.writer]


def for_fitting(trials: Trials) -> Trials:
    """Return the trials that may be learnt from. A random forgery belongs to a second writer, so it may not."""
    return trials[trials.assessed & trials.against(Kind.SKILLED)]


@dataclass(frozen=True)
class Tested(Record):
    """Trials with scores from what was fitted on other writers. A trial appears once for each time it was tested."""

    trials: Trials
    scores: Floats
    log10_lr: Floats | None = None

    @property
    def eer(self) -> float:
        """The equal error rate with one threshold. Take it after `against`, so that failures count."""
        return roc(self.scores, self.trials.genuine).eer

    def against(self, forgeries: Kind) -> "Tested":
        """Return the genuine trials and one kind of forgery. Every failure is an error, and has a ratio of 1."""
        rows = self.trials.against(forgeries)
        ratios = None if self.log10_lr is None else np.nan_to_num(self.log10_lr[rows])
        return Tested(self.trials[rows], self.trials.counting_failures(self.scores)[rows], ratios)


def held_out(trials: Trials, fit: Callable[[Trials], Scorer], partition: Partition) -> Tested:
    """Fit and test on each of a partition's iterations."""
    parts = [(np.flatnonzero(test), fit(train)(trials[test])) for train, test in partition.splits(trials)]
    rows, scores = (np.concatenate(values) for values in zip(*parts, strict=True))
    return Tested(trials[rows], scores)
