import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from sigverify_gui.fusion.logistic import fit_logistic

GENUINE = np.arange(600) % 3 == 0
FEATURES = np.random.default_rng(0).normal(np.outer(GENUINE, [1, 2, -1])) * [1, 40, 0.01] + [0, 7, -3]
WEIGHTS = np.random.default_rng(1).uniform(0.2, 3, 600)


@pytest.mark.parametrize("ridge", [1e-3, 0.1])
def test_it_equals_scikit_learn(ridge):
    mass = WEIGHTS / np.where(GENUINE, WEIGHTS[GENUINE].sum(), WEIGHTS[~GENUINE].sum()) / 2
    standard = (FEATURES - FEATURES.mean(0)) / np.sqrt(np.cov(FEATURES.T, aweights=mass, ddof=0).diagonal())
    expected = LogisticRegression(C=1 / ridge, tol=1e-10).fit(standard, GENUINE, mass).decision_function(standard)
    fitted = fit_logistic(FEATURES, GENUINE, WEIGHTS, ridge, free=np.array([False, False, True]))
    np.testing.assert_allclose(fitted(FEATURES), expected, atol=1e-4)


def test_a_column_that_would_reward_a_worse_match_is_left_out():
    fitted, without = (fit_logistic(FEATURES[:, :count], GENUINE, WEIGHTS) for count in (3, 2))
    np.testing.assert_allclose(fitted.weights, [*without.weights, 0], rtol=1e-4)


@pytest.mark.parametrize("value", [0, 0.1, -7.3, 1000.1, 1e6 / 3])
def test_a_column_that_never_varied_gets_no_weight(value):
    features = np.column_stack([FEATURES[:, :2], np.full(600, value)])
    assert fit_logistic(features, GENUINE, WEIGHTS, free=np.ones(3, bool)).weights[-1] == 0


def test_the_unit_of_the_scores_does_not_matter():
    usual, tiny = (fit_logistic(FEATURES * unit, GENUINE, WEIGHTS)(FEATURES * unit) for unit in (1, 1e-15))
    np.testing.assert_allclose(tiny, usual, atol=1e-4)


def test_classes_that_never_overlap_get_modest_odds():
    features = GENUINE[:, None] * 1.0
    odds = fit_logistic(features, GENUINE, WEIGHTS)(features)
    assert ((odds > 0) == GENUINE).all()
    assert np.abs(odds).max() < 10
