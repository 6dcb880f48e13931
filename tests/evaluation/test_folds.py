from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pytest

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.parallel import silent
from sigverify_gui.evaluation.fitting import fit_vote, refitted_scorer
from sigverify_gui.evaluation.folds import Partition, held_out
from sigverify_gui.evaluation.selection import select
from sigverify_gui.evaluation.trials import Kind
from sigverify_gui.fusion import ensembles
from sigverify_gui.fusion.roc import roc

TIMES_TESTED = {"k-fold-shuffled": 2, "k-fold": 1, "shuffling": None, "hold-out": 1}
HONEST = [Partition(scheme, repeats=2) for scheme in TIMES_TESTED]
HALVES = Partition("hold-out")
FITS = {"vote": fit_vote, "combined": refitted_scorer}


@pytest.fixture(scope="module")
def trials(make_study):
    return make_study().trials


def rescored(trials, rows):
    noise = np.random.default_rng(0).uniform(0.3, 3, trials.raw.distances.shape)
    distances = trials.raw.distances * np.where(rows[:, None], noise, 1)
    costs = trials.raw.costs + np.where(rows[:, None], np.log(noise[:, :2]), 0)
    return replace(trials, raw=trials.raw.changed(distances=distances, costs=costs))


def relabelled(trials, rows):
    """Swap genuine and forged."""
    return replace(trials, kind=np.where(rows & (trials.kind != Kind.RANDOM), 1 - trials.kind, trials.kind))


def fitted(trials, partition, probe, fit=fit_vote):
    """Return what each iteration's fitted method makes of the same probe trials."""
    scorers = []
    held_out(trials, lambda train: scorers.append(fit(train)) or scorers[-1], partition)
    return [scorer(probe) for scorer in scorers]


@pytest.mark.parametrize("partition", HONEST, ids=TIMES_TESTED)
def test_writers_are_either_fitted_on_or_tested(trials, partition):
    splits = list(partition.splits(trials))
    for train, test in splits:
        assert sorted([*set(train.writer), *set(trials.writer[test])]) == list(range(6))
        assert set(train.kind) == {Kind.GENUINE, Kind.SKILLED}
    times = TIMES_TESTED[partition.scheme]
    assert set(sum(test for _, test in splits)) == {times} if times else len(splits) == 2


@pytest.mark.parametrize(
    ("partition", "method"), [*product(HONEST, ["vote"]), *product([HALVES], ["combined"])], ids=str
)
@pytest.mark.parametrize("change", [rescored, relabelled])
def test_nothing_fitted_sees_an_evaluation_writer(trials, partition, change, method):
    refit = partial(fitted, partition=partition, probe=trials, fit=FITS[method])
    before = refit(trials)
    for number, (_, test) in enumerate(partition.splits(trials)):
        np.testing.assert_array_equal(refit(change(trials, test))[number], before[number])
        assert not np.array_equal(refit(change(trials, ~test))[number], before[number], equal_nan=True)


def test_that_proof_fails_for_resubstitution(trials):
    partition, changed = Partition("resubstitution"), rescored(trials, trials.writer == 0)
    assert not np.array_equal(fitted(changed, partition, trials), fitted(trials, partition, trials))


@pytest.mark.parametrize(("partition", "method"), [*product(HONEST, ["retina-vote"]), (HALVES, "combined")], ids=str)
@pytest.mark.parametrize("change", [rescored, relabelled])
def test_a_tested_trial_does_not_move_the_others_of_its_fold(make_study, trials, partition, change, method):
    _, test = next(partition.splits(trials))
    altered = test & (trials.row % 2 == 0)
    before, after = (
        make_study(change=one, partition=partition, method=method).tested.scores[: test.sum()][~altered[test]]
        for one in (lambda same: same, lambda same: change(same, altered))
    )
    np.testing.assert_array_equal(after, before)


@pytest.mark.parametrize("partition", [*HONEST, Partition("resubstitution")], ids=[*TIMES_TESTED, "resubstitution"])
def test_random_forgeries_and_failures_are_never_fitted_on(trials, partition):
    trials = replace(trials, assessed=trials.row % 9 > 0)
    changed = rescored(trials, (trials.kind == Kind.RANDOM) | ~trials.assessed)
    np.testing.assert_array_equal(fitted(changed, partition, trials), fitted(trials, partition, trials))


@pytest.mark.parametrize("partition", HONEST, ids=TIMES_TESTED)
@pytest.mark.parametrize("change", [rescored, relabelled])
@pytest.mark.parametrize("generate", [ensembles.efficiency_cautious, ensembles.performance_cautious])
def test_no_search_sees_an_evaluation_writer(trials, partition, change, generate):
    _, test = next(partition.splits(trials))
    before, after = (
        select(one, partition, generate, [3], silent, pool=5).iterations[0] for one in (trials, change(trials, test))
    )
    np.testing.assert_equal(vars(after.by_size[3]), vars(before.by_size[3]))
    assert not np.array_equal(after.on_unseen[3].true_accepts, before.on_unseen[3].true_accepts)


def test_shuffled_labels_give_chance(trials):
    skilled, random, eers = trials[trials.against(Kind.SKILLED)], np.random.default_rng(0), []
    for _ in range(20):
        kind = skilled.kind[np.lexsort((random.random(len(skilled)), skilled.writer))]
        tested = held_out(replace(skilled, kind=kind), fit_vote, Partition("k-fold"))
        eers.append(roc(tested.scores[:, -1], tested.trials.genuine).eer)
    assert np.mean(eers) == pytest.approx(0.5, abs=0.05)


def test_every_fold_gets_a_writer_with_forgeries(trials):
    few = trials[(trials.kind != Kind.SKILLED) | (trials.writer % 2 == 0)]
    assert [len(few[test].forged_writers) for _, test in Partition().splits(few)] == [1] * 30
    with pytest.raises(SigverifyError, match=r"needs 4 writers.* there are 3"):
        next(Partition(folds=4).splits(few))


def test_the_seed_alone_decides_the_shuffles(trials):
    first, again, other = ([test.tolist() for _, test in Partition(seed=seed).splits(trials)] for seed in (1, 1, 2))
    assert first == again != other
    assert first[:3] * 10 != first
