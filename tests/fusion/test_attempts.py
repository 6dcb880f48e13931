import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.fusion.attempts import Attempts, best_of_rest, cmc, open_set, open_set_curve, ranks


@given(arrays(float, array_shapes(min_dims=3, max_dims=3, max_side=5), elements=st.integers(-2, 2).map(float)))
def test_the_best_of_the_rest_is_that_of_brute_force(scores):
    found = best_of_rest(scores)
    for attempt, candidate, matcher in np.ndindex(scores.shape):
        others = np.delete(scores[attempt, :, matcher], candidate)
        assert found[attempt, candidate, matcher] == max(others, default=-np.inf)


def test_a_tie_counts_against_the_true_writer():
    places = ranks(np.array([[3.0, 1, 2], [2, 2, 0], [0, 1, 2], [5, 0, 0]]))
    assert places.tolist() == [1, 2, 3, 1]
    assert cmc(places, 3).tolist() == [0.5, 0.75, 1]


def test_a_writer_who_is_not_first_is_named_at_no_threshold():
    with_writer = np.array([[3.0, 1, 2], [4, 5, 0], [6, 0, 1], [7, 1, 0]])
    named, misnamed = open_set(with_writer, with_writer[:, 1:])
    assert (named.tolist(), misnamed.tolist()) == ([3, -np.inf, 6, 7], [2, 5, 1, 1])
    assert open_set_curve(named, misnamed).eer == 0.25


def test_keeping_some_writers_leaves_no_trace_of_the_others():
    writers = (np.arange(6)[:, None] + np.arange(6)) % 6
    kept = Attempts((10 * writers[:, :1] + writers)[..., None].astype(float), writers).among(np.array([1, 2, 5]))
    assert kept.writers.tolist() == [[1, 2, 5], [2, 5, 1], [5, 1, 2]]
    assert kept.scores[..., 0].tolist() == [[11, 12, 15], [22, 25, 21], [55, 51, 52]]


@pytest.mark.parametrize("scores", [np.zeros((2, 1, 1)), np.zeros((0, 2, 1)), np.full((2, 2, 1), np.nan)])
def test_attempts_that_nothing_can_be_learnt_from_are_refused(scores):
    with pytest.raises(SigverifyError):
        Attempts(scores, np.zeros(scores.shape[:2], int))
