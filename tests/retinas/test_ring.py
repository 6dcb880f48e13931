from itertools import product

import numpy as np
import pytest
from hmmlearn.base import BaseHMM
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist

from sigverify_gui.retinas.ring import RingModel, equal_shares, train, viterbi


def transitions(states, stay):
    return stay * np.eye(states) + (1 - stay) * np.roll(np.eye(states), 1, axis=1)


class GivenCosts(BaseHMM):
    def _compute_log_likelihood(self, costs):
        return -costs


def by_hmmlearn(costs, stay):
    states = costs.shape[1]
    model = GivenCosts(states)
    model.startprob_, model.transmat_ = np.full(states, 1 / states), transitions(states, stay)
    log_chance, path = model.decode(costs.astype(float))
    return -log_chance, path


def whole_turn(frames):
    return np.vstack([frames, np.fliplr(frames)])


@given(
    arrays(np.float32, st.tuples(st.integers(1, 5), st.integers(2, 4)), elements=st.integers(0, 4), fill=st.nothing()),
    st.sampled_from([0.2, 0.5, 0.8]),
)
def test_viterbi_finds_the_cheapest_of_all_paths(costs, stay):
    frames, states = costs.shape
    chances, totals = transitions(states, stay), {}
    for path in product(range(states), repeat=frames):
        if chance := chances[path[:-1], path[1:]].prod() / states:
            totals[path] = costs[range(frames), path].sum() - np.log(chance)
    total, path = viterbi(costs, stay)
    assert total == pytest.approx(min(totals.values()))
    assert totals[tuple(path)] == pytest.approx(total)


@pytest.mark.parametrize("shape", [(256, 64), (99, 7)])
def test_viterbi_agrees_with_hmmlearn(shape):
    costs = np.random.default_rng(0).uniform(0, 20, shape).astype(np.float32)
    (total, path), (expected_total, expected_path) = viterbi(costs, 0.8), by_hmmlearn(costs, 0.8)
    assert total == pytest.approx(expected_total, rel=1e-9)
    assert path.tolist() == expected_path.tolist()


@pytest.mark.parametrize("beams", [9, 240])
def test_costs_are_euclidean_distances_over_the_whole_turn(beams):
    frames, means = np.split(np.random.default_rng(0).random((17, beams), np.float32), [10])
    np.testing.assert_allclose(RingModel(means, 0.8).costs(frames), cdist(whole_turn(frames), means), rtol=1e-5)


def test_a_frame_equal_to_a_mean_costs_next_to_nothing_and_never_nan():
    frames = 4 * np.random.default_rng(0).random((64, 512), np.float32)
    assert RingModel(frames, 0.8).costs(frames).diagonal() == pytest.approx(0, abs=0.1)


def test_equal_shares():
    assert equal_shares(6, 3).tolist() == [0, 0, 1, 1, 2, 2]
    assert equal_shares(7, 3).tolist() == [0, 0, 1, 1, 2, 2, 2]


@pytest.mark.parametrize("passes", [0, 1, 4])
def test_training_agrees_with_plain_re_estimation(passes):
    random = np.random.default_rng(passes)
    pattern = whole_turn(random.random((16, 11)))
    sequences = [3 * (np.roll(pattern, shift, 0)[:16] + random.random((16, 11))) for shift in (0, 1, 3)]
    turns = [whole_turn(frames) for frames in sequences]
    means, paths = np.zeros((8, 11)), [np.repeat(np.arange(8), 4)] * 3
    for _ in range(passes + 1):
        states = np.concatenate(paths)
        for state in set(states):
            means[state] = np.vstack(turns)[states == state].mean(0)
        paths = [by_hmmlearn(cdist(turn, means), 0.8)[1] for turn in turns]
    model = train([frames.astype(np.float32) for frames in sequences], 8, 0.8, passes)
    np.testing.assert_allclose(model.means, means, rtol=1e-5)


def test_a_state_that_no_path_visits_keeps_its_mean():
    frames = 0.01 * np.random.default_rng(0).random((16, 11), np.float32)  # too alike to be worth advancing for
    before, after = (train([frames], 8, 0.8, passes) for passes in (0, 1))
    (visited,) = set(before.decode(frames)[1])
    assert after.means[visited] == pytest.approx(whole_turn(frames).mean(0), rel=1e-5)
    assert np.array_equal(np.delete(after.means, visited, 0), np.delete(before.means, visited, 0))
