"""Generating candidate ensembles of discrete classifiers (Panton 2011, section 8.3).

All of these take calibrated scores of shape (trials, classifiers), and keep only the candidates that no other of
the same size beats on both error rates. A trial on which no member votes is an error at every threshold.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from sigverify_gui.base.arrays import Floats, Indices, Mask, Record
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.kernels import kernel
from sigverify_gui.fusion.hull import undominated, upper_hull
from sigverify_gui.fusion.roc import Roc, roc
from sigverify_gui.fusion.thresholds import FITTED_BOUND
from sigverify_gui.fusion.vote import aucs, majority

MOST_CLASSIFIERS = 20
MOST_CANDIDATES = 2_000_000
_EVEN = np.linspace(-1, 1, 101)
THRESHOLDS = FITTED_BOUND * _EVEN * (0.25 + 0.75 * _EVEN**2)
"""The thresholds that are tried. They are closest near equal errors, where the scores crowd."""

Ballots = NDArray[np.int8]


@dataclass(frozen=True)
class Candidates(Record):
    """Each row is an ensemble: a threshold for each member and NaN for the others, and the rates that it gave."""

    thresholds: Floats  # (candidates, classifiers)
    false_accepts: Floats
    true_accepts: Floats

    def __getitem__(self, rows: Indices) -> "Candidates":
        return Candidates(self.thresholds[rows], self.false_accepts[rows], self.true_accepts[rows])

    def members(self, row: int) -> tuple[int, ...]:
        return tuple(np.flatnonzero(~np.isnan(self.thresholds[row])).tolist())

    def tested(self, scores: Floats, genuine: Mask) -> "Candidates":
        """Return the same ensembles with their rates on other trials."""
        accepted = _accepted(np.ascontiguousarray(scores.T), self.thresholds)
        accepted = np.where(~np.isnan(self.thresholds) @ ~np.isnan(scores.T), accepted, ~genuine)
        return Candidates(self.thresholds, accepted[:, ~genuine].mean(1), accepted[:, genuine].mean(1))

    def attainable(self) -> "Candidates":
        """Return the corners of the maximum attainable ROC curve."""
        return self[upper_hull(self.false_accepts, self.true_accepts)]


def joined(parts: Sequence[Candidates]) -> Candidates:
    """Pool candidates, and keep those that no other beats on both rates."""
    every = Candidates(
        *(np.concatenate(values) for values in zip(*(vars(part).values() for part in parts), strict=True))
    )
    return every[undominated(every.false_accepts, every.true_accepts)]


def _ballots(scores: Floats, thresholds: Floats | float) -> Ballots:
    """Return 1, -1 or, for an abstention or a non-member, 0. At least half accept where the sum is not negative."""
    return np.asarray((scores >= thresholds).astype(np.int8) - (scores < thresholds))


@kernel
def _accepted(columns: Floats, thresholds: Floats) -> Mask:
    tally = np.zeros((len(thresholds), columns.shape[1]), np.int32)
    for row in range(len(thresholds)):
        for member in range(len(columns)):
            threshold = thresholds[row, member]
            scores = columns[member]
            votes = tally[row]
            for trial in range(0 if np.isnan(threshold) else len(scores)):
                votes[trial] += np.int32(scores[trial] >= threshold) - np.int32(scores[trial] < threshold)
    return tally >= 0


def _check_sizes(sizes: Sequence[int], count: int) -> None:
    if not all(1 <= size <= count for size in sizes):
        raise SigverifyError(f"An ensemble of these classifiers can have 1 to {count} members.")


def _vote_curve(scores: Floats, genuine: Mask) -> Roc:
    vote = majority(scores)
    return roc(np.where(np.isnan(vote), np.where(genuine, -np.inf, np.inf), vote), genuine)


def efficiency_cautious(scores: Floats, genuine: Mask, sizes: Sequence[int]) -> dict[int, Candidates]:
    """For each size, take the best classifiers by area under the curve, at each common threshold."""
    _check_sizes(sizes, scores.shape[1])
    ranking = np.argsort(-aucs(scores, genuine), kind="stable")
    found = {}
    for size in sizes:
        false_accepts, rejects = _vote_curve(scores[:, ranking[:size]], genuine).at(THRESHOLDS)
        thresholds = np.where(np.isin(np.arange(len(ranking)), ranking[:size]), THRESHOLDS[:, None], np.nan)
        found[size] = joined([Candidates(thresholds, false_accepts, 1 - rejects)])
    return found


def performance_cautious(scores: Floats, genuine: Mask, sizes: Sequence[int]) -> dict[int, Candidates]:
    """For each size, try every set of classifiers at each common threshold."""
    count = scores.shape[1]
    forgeries = int((~genuine).sum())
    if count > MOST_CLASSIFIERS:
        raise SigverifyError(f"Every set of {count} classifiers is too many to try; the limit is {MOST_CLASSIFIERS}.")
    _check_sizes(sizes, count)
    # A tally of zero accepts, so the genuine trials on which a whole set abstains are taken off again.
    unjudged = _accepted_by_every_set(np.where(np.isnan(scores[genuine]), 0, -1).astype(np.int8))
    # For each size and number of false accepts: the most true accepts, and the set and the threshold that gave them.
    best = np.full((3, count + 1, forgeries + 1), -1)
    for step, threshold in enumerate(THRESHOLDS):
        ballots = _ballots(scores, threshold)
        false, true = (_accepted_by_every_set(ballots[side]) for side in (~genuine, genuine))
        _keep_best(best, false, true - unjudged, step)
    found = {}
    for size in sizes:
        false_accepts = np.flatnonzero(best[0, size] >= 0)
        true_accepts, sets, steps = best[:, size, false_accepts]
        thresholds = np.where(sets[:, None] >> np.arange(count) & 1, THRESHOLDS[steps, None], np.nan)
        found[size] = joined([Candidates(thresholds, false_accepts / forgeries, true_accepts / genuine.sum())])
    return found


def _accepted_by_every_set(ballots: Ballots) -> Indices:
    """Return how many trials each set of columns accepts; bit i of a set's index says whether column i is in it."""
    always, never = (ballots >= 0).all(1), (ballots < 0).all(1)
    undecided = ballots[~always & ~never]
    # Padding that every set rejects makes whole blocks, which vectorise.
    columns = np.full((ballots.shape[1], -(-len(undecided) // 64) * 64), -1, np.int8)
    columns[:, : len(undecided)] = undecided.T
    return _walk_sets(columns) + int(always.sum())


@kernel
def _walk_sets(columns: Ballots) -> Indices:
    """Visit the sets in Gray-code order, so that each differs from the last by one column."""
    both = np.concatenate((columns, -columns))
    tally = np.zeros(columns.shape[1], np.int8)
    accepted = np.zeros(1 << len(columns), np.int64)
    for number in range(1, len(accepted)):
        chosen = number ^ (number >> 1)
        column = 0
        while not number >> column & 1:
            column += 1
        change = both[column if chosen >> column & 1 else column + len(columns)]
        count = np.int32(0)
        for trial in range(len(tally)):
            tally[trial] += change[trial]
            count = np.int32(count + np.int32(tally[trial] >= 0))
        accepted[chosen] = count
    return accepted


@kernel
def _keep_best(best: Indices, false_accepts: Indices, true_accepts: Indices, step: int) -> None:
    sizes = np.zeros(len(false_accepts), np.int64)
    for chosen in range(1, len(sizes)):
        size = sizes[chosen] = sizes[chosen >> 1] + (chosen & 1)
        if true_accepts[chosen] > best[0, size, false_accepts[chosen]]:
            best[0, size, false_accepts[chosen]] = true_accepts[chosen]
            best[1, size, false_accepts[chosen]] = chosen
            best[2, size, false_accepts[chosen]] = step


def exhaustive(scores: Floats, genuine: Mask, size: int, thresholds: Floats) -> Candidates:
    """Try every set of one size with every choice of a threshold for each member."""
    count = scores.shape[1]
    _check_sizes([size], count)
    total = math.comb(count, size) * len(thresholds) ** size
    if not 0 < total <= MOST_CANDIDATES:
        raise SigverifyError(
            f"An exhaustive search would have {total:,} ensembles; it can have 1 to {MOST_CANDIDATES:,}."
        )
    sides = [_ballots(scores[side].T[:, None], thresholds[:, None]) for side in (~genuine, genuine)]
    choices = thresholds[np.indices((len(thresholds),) * size).reshape(size, -1).T]
    parts = []
    for members in combinations(range(count), size):
        table = np.full((len(choices), count), np.nan)
        table[:, members] = choices
        false, true = (_counts_accepted(side[list(members)]) for side in sides)
        unjudged = np.isnan(scores[:, members][genuine]).all(1).sum()
        parts.append(joined([Candidates(table, false / (~genuine).sum(), (true - unjudged) / genuine.sum())]))
    return joined(parts)


@kernel
def _counts_accepted(ballots: Ballots) -> Indices:
    """Take (members, thresholds, trials); return how many are accepted under each choice, in C order."""
    members, thresholds, trials = ballots.shape
    counts = np.empty(thresholds**members, np.int64)
    tally = np.empty(trials, np.int8)
    for choice in range(len(counts)):
        tally[:] = 0
        for member in range(members):
            chosen = ballots[member, choice // thresholds ** (members - 1 - member) % thresholds]
            for trial in range(trials):
                tally[trial] += chosen[trial]
        count = np.int32(0)
        for trial in range(trials):
            count = np.int32(count + np.int32(tally[trial] >= 0))
        counts[choice] = count
    return counts


def evolved(
    scores: Floats, genuine: Mask, seed: int = 0, population: int = 24, generations: int = 25
) -> tuple[int, ...]:
    """Search a pool that is too large to enumerate, by differential evolution, for the vote of largest area."""
    from scipy.optimize import differential_evolution

    def chosen(genes: Floats) -> Indices:
        return np.flatnonzero(genes >= min(0.5, genes.max()))  # never nobody

    def shortfall(genes: Floats) -> float:
        return 1 - _vote_curve(scores[:, chosen(genes)], genuine).auc

    start = np.random.default_rng(seed).random((population, scores.shape[1]))
    bounds = [(0, 1)] * scores.shape[1]
    found = differential_evolution(shortfall, bounds, init=start, maxiter=generations, tol=0, polish=False, rng=seed)
    return tuple(chosen(found.x).tolist())
