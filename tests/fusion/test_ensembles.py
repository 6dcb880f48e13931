from itertools import combinations, product

import numpy as np
import pytest
from scipy.spatial import ConvexHull
from scipy.stats import norm

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.fusion import ensembles
from sigverify_gui.fusion.ensembles import THRESHOLDS, Candidates
from sigverify_gui.fusion.hull import undominated, upper_hull

SEARCHES = [ensembles.performance_cautious, ensembles.efficiency_cautious]


def awkward(seed, count=24, classifiers=4):
    """Scores that lie exactly on thresholds, with abstentions, empty retinas, and a trial of each class unjudged."""
    random, genuine = np.random.default_rng(seed), np.arange(count) % 2 == 0
    steps = random.normal(np.where(genuine, 58, 42)[:, None], 15, (count, classifiers))
    scores = THRESHOLDS[steps.clip(0, 100).astype(int)]
    scores[random.random(scores.shape) < 0.1] = -np.inf
    scores[random.random(scores.shape) < 0.2] = np.nan
    scores[:2] = np.nan
    return scores, genuine


def counted(scores, genuine, thresholds):
    """Count one ensemble's false and true accepts vote by vote. A trial on which nobody votes is an error."""
    accepts = [0, 0]
    for row, truth in zip(scores.tolist(), genuine.tolist(), strict=True):
        votes = [row[member] >= at for member, at in thresholds.items() if row[member] == row[member]]
        accepts[truth] += 2 * sum(votes) >= len(votes) if votes else not truth
    return tuple(accepts)


def front(points):
    points = set(points)
    return sorted(p for p in points if not any(q != p and q[0] <= p[0] and q[1] >= p[1] for q in points))


def accepts(found, scores, genuine):
    """Return the candidates' counts, having checked that each named ensemble really gives its own."""
    stated = np.column_stack([found.false_accepts * (~genuine).sum(), found.true_accepts * genuine.sum()])
    named = [{m: found.thresholds[row, m] for m in found.members(row)} for row in range(len(stated))]
    true = [counted(scores, genuine, one) for one in named]
    np.testing.assert_allclose(stated, true, atol=1e-9)
    return true


@pytest.mark.parametrize(("seed", "count"), [(0, 24), (1, 25), (2, 200)])
def test_the_performance_cautious_search_equals_brute_force(seed, count):
    scores, genuine = awkward(seed, count)
    for size, found in ensembles.performance_cautious(scores, genuine, [1, 2, 3, 4]).items():
        every = (dict.fromkeys(members, at) for members in combinations(range(4), size) for at in THRESHOLDS.tolist())
        assert accepts(found, scores, genuine) == front(counted(scores, genuine, one) for one in every)
        assert {len(found.members(row)) for row in range(len(found.thresholds))} == {size}


@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_the_exhaustive_search_equals_brute_force(size):
    (scores, genuine), tried = awkward(size), THRESHOLDS[[30, 45, 55, 70]]
    every = (
        dict(zip(members, chosen, strict=True))
        for members in combinations(range(4), size)
        for chosen in product(tried.tolist(), repeat=size)
    )
    found = ensembles.exhaustive(scores, genuine, size, tried)
    assert accepts(found, scores, genuine) == front(counted(scores, genuine, one) for one in every)


@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_the_efficiency_cautious_search_tries_one_set_at_every_threshold(size):
    scores, genuine = awkward(size)
    found = ensembles.efficiency_cautious(scores, genuine, [size])[size]
    every = (dict.fromkeys(found.members(0), at) for at in THRESHOLDS.tolist())
    assert accepts(found, scores, genuine) == front(counted(scores, genuine, one) for one in every)


def test_table_8_1_selects_retinas_1_3_and_4():
    genuine = np.arange(4000) < 2000
    separations = np.sqrt(2) * norm.ppf([0.8588, 0.8113, 0.8578, 0.9037, 0.8382])
    scores = np.tile(norm.ppf((np.arange(2000) + 0.5) / 2000), 2)[:, None] + genuine[:, None] * separations
    found = ensembles.efficiency_cautious(scores, genuine, [1, 2, 3])
    assert [found[size].members(0) for size in (1, 2, 3)] == [(3,), (0, 3), (0, 2, 3)]


def test_ensembles_are_tested_on_other_trials_unchanged():
    found, unseen = ensembles.performance_cautious(*awkward(5), [2])[2], awkward(6)
    tested = found.tested(*unseen)
    np.testing.assert_array_equal(tested.thresholds, found.thresholds)
    assert len(accepts(tested, *unseen)) == len(found.thresholds)


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("size", [0, -1, 5])
def test_an_impossible_size_is_refused(search, size):
    with pytest.raises(SigverifyError, match="1 to 4"):
        search(*awkward(0), [size])


def test_searches_that_are_too_large_are_refused():
    scores, genuine = awkward(0, classifiers=21)
    with pytest.raises(SigverifyError, match="too many"):
        ensembles.performance_cautious(scores, genuine, [3])
    with pytest.raises(SigverifyError, match="exhaustive"):
        ensembles.exhaustive(scores, genuine, 5, THRESHOLDS)


def test_evolution_finds_the_informative_classifiers():
    genuine = np.arange(600) % 2 == 0
    scores = np.random.default_rng(0).normal(np.outer(genuine - 0.5, [2, 0, 0, 2, 0, 0, 2, 0]), [1, 9, 9] * 2 + [1, 9])
    assert ensembles.evolved(scores, genuine) == (0, 3, 6)


def test_evolution_keeps_a_voter_when_all_are_worse_than_chance():
    genuine = np.arange(40) % 2 == 0
    assert ensembles.evolved(np.random.default_rng(0).normal(np.outer(~genuine, [3, 3])), genuine)


@pytest.mark.parametrize("seed", range(5))
def test_the_attainable_curve_is_the_convex_hull(seed):
    points = np.vstack([(0, 0), (1, 1), np.random.default_rng(seed).integers(0, 17, (40, 2)) / 16])
    closed = np.vstack([points, (1, -1), (0, -1)])
    expected = sorted({(0, 0), (1, 1)} | {tuple(p) for p in closed[ConvexHull(closed).vertices] if p[1] >= 0})
    corners = Candidates(np.zeros((len(points), 1)), *points.T.copy()).attainable()
    assert list(zip(corners.false_accepts, corners.true_accepts, strict=True)) == expected
    assert list(map(tuple, points[undominated(*points.T)])) == front(map(tuple, points))


@pytest.mark.parametrize(
    ("points", "corners"),
    [([(0.3, 0.6)], [0]), ([(0, 0), (0.5, 0.5), (1, 1)], [0, 2]), ([(1, 1), (0, 1), (0, 0), (0, 0.5)], [2, 1, 0])],
)
def test_hulls_of_a_point_a_line_and_a_perfect_curve(points, corners):
    assert upper_hull(*np.array(points, float).T).tolist() == corners
