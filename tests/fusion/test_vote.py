import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from sklearn.metrics import roc_auc_score

from sigverify_gui.fusion.roc import roc
from sigverify_gui.fusion.vote import aucs, fit_ensemble, majority, sizes

ballots = arrays(
    float, array_shapes(max_side=7), elements=st.sampled_from([np.nan, -np.inf, -1, 0, 1, 2]), fill=st.nothing()
)


@given(ballots)
def test_one_number_gives_the_count_of_votes_at_every_threshold(scores):
    voters = (~np.isnan(scores)).sum(-1)
    assert np.array_equal(np.isnan(majority(scores)), voters == 0)
    for threshold in np.arange(-1.5, 3, 0.5):
        carried = (voters > 0) & (2 * (scores >= threshold).sum(-1) >= voters)
        assert np.array_equal(majority(scores) >= threshold, carried)


@pytest.fixture
def classifiers(trials):
    """Columns 0, 2 and 3 are independent and good, 2 the best. Column 1 is backwards and 4 never sees a forgery."""
    genuine = trials[1]
    scores = np.random.default_rng(1).normal(genuine[:, None] * [2, -1, 2.3, 2, 9]) * [1, 1, 50, 0.1, 1]
    scores[~genuine, 4] = np.nan
    return scores, genuine


def test_areas_agree_with_scikit_learn(classifiers):
    scores, genuine = classifiers
    weights = np.linspace(0.1, 3, len(scores))
    expected = [roc_auc_score(genuine, column, sample_weight=weights) for column in scores.T[:4]]
    assert aucs(scores, genuine, weights) == pytest.approx([*expected, 0.5])


@pytest.mark.parametrize(("size", "members"), [(1, (2,)), (3, (0, 2, 3)), (4, (0, 2, 3, 4))])
def test_the_best_classifiers_vote(classifiers, size, members):
    assert fit_ensemble(*classifiers, size=size).members == members


def test_the_chosen_vote_errs_as_three_independent_voters_should(classifiers):
    scores, genuine = classifiers[0][:, :4], classifiers[1]
    ensemble = fit_ensemble(scores, genuine)
    a, b, c = (roc(scores[:, column], genuine).eer for column in (0, 2, 3))
    assert ensemble.members == (0, 2, 3)
    voted = roc(ensemble.vote(ensemble.calibrate(scores)), genuine)
    assert voted.eer == pytest.approx(a * b + b * c + a * c - 2 * a * b * c, abs=0.008)


def test_the_sizes_are_the_odd_ones_and_the_whole():
    assert [sizes(1), sizes(5), sizes(6)] == [[1], [1, 3, 5], [1, 3, 5, 6]]
