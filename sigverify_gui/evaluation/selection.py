"""Generating ensembles on each iteration's optimisation writers, and trying them on its evaluation writers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Floats, Mask
from sigverify_gui.base.parallel import Progress, in_parallel
from sigverify_gui.evaluation.folds import Partition
from sigverify_gui.evaluation.trials import Kind, Trials
from sigverify_gui.fusion.criteria import RocCriterion, Stability, stability
from sigverify_gui.fusion.ensembles import Candidates, joined
from sigverify_gui.fusion.vote import fit_ensemble

Generator = Callable[[Floats, Mask, Sequence[int]], dict[int, Candidates]]


@dataclass(frozen=True)
class Iteration:
    """The candidate ensembles of one split of the writers, by size."""

    by_size: dict[int, Candidates]  # with their rates on the optimisation writers
    on_unseen: dict[int, Candidates]  # the same ensembles, with their rates on the evaluation writers

    def attainable(self) -> Floats:
        """Return the false and true accepts along the maximum attainable ROC curve."""
        corners = joined(list(self.by_size.values())).attainable()
        return np.column_stack([corners.false_accepts, corners.true_accepts])


@dataclass(frozen=True)
class EnsembleSelection:
    """The candidate ensembles of every split, from which a criterion chooses."""

    sizes: tuple[int, ...]
    iterations: tuple[Iteration, ...]

    def points(self, criterion: RocCriterion, size: int) -> tuple[Floats, Floats]:
        """Return each iteration's chosen (false, true) accepts, where it was fitted and on unseen writers."""
        fitted, unseen = [], []
        for iteration in self.iterations:
            row = criterion.select(iteration.by_size[size])
            fitted.append(_point(iteration.by_size[size], row))
            unseen.append(_point(iteration.on_unseen[size], row))
        return np.array(fitted), np.array(unseen)

    def in_hindsight(self, criterion: RocCriterion, size: int) -> Floats:
        """Return the points that are chosen on the evaluation writers themselves, as traditional averaging does."""
        return np.array(
            [
                _point(iteration.on_unseen[size], criterion.select(iteration.on_unseen[size]))
                for iteration in self.iterations
            ]
        )

    def stability(self, criterion: RocCriterion, size: int) -> Stability:
        return stability(criterion, *self.points(criterion, size))

    def best_size(self, criterion: RocCriterion) -> int:
        """Return the size that does best on the optimisation writers, which is all that an operator could know."""
        performances = np.array([self.stability(criterion, size).fitted_performance for size in self.sizes])
        return self.sizes[criterion.best(performances)]


def _point(candidates: Candidates, row: int) -> tuple[float, float]:
    return candidates.false_accepts[row], candidates.true_accepts[row]


def select(
    trials: Trials,
    partition: Partition,
    generate: Generator,
    sizes: Sequence[int],
    progress: Progress,
    pool: int | None = None,
) -> EnsembleSelection:
    """Run a generator on every iteration; with `pool`, on only that many of the best retinas."""

    def iteration(split: tuple[Trials, Mask]) -> Iteration:
        train = split[0]
        test = trials[split[1] & trials.against(Kind.SKILLED)]
        ensemble = fit_ensemble(train.raw.z_p, train.genuine, size=pool or train.raw.z_p.shape[1])
        fitted, unseen = (ensemble.calibrate(part.raw.z_p)[:, ensemble.members] for part in (train, test))
        by_size = generate(fitted, train.genuine, sizes)
        return Iteration(by_size, {size: found.tested(unseen, test.genuine) for size, found in by_size.items()})

    splits = list(partition.splits(trials))
    return EnsembleSelection(tuple(sizes), tuple(in_parallel(iteration, splits, "Searching ensembles", progress)))
