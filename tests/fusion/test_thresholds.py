import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from sigverify_gui.fusion.thresholds import BOUND, ThresholdMap, fit_map, g_fpr, g_r


def test_the_calibrations_at_known_points():
    accepted, rejected = np.array([1, 0.2, 0, 0]), np.array([0, 0.2, 1 - 3**-0.5, 1])
    assert g_r(accepted, rejected) == pytest.approx([-45, 0, 15, 45])
    assert g_fpr(accepted, rejected) == pytest.approx([-45, 27, 45, 45])


@pytest.mark.parametrize("calibration", [g_r, g_fpr])
def test_the_map_follows_the_true_rates_of_normal_scores(trials, calibration):
    at = np.linspace(-2, 2, 9)
    expected = calibration(norm.sf(at, -1), norm.cdf(at, 1))
    assert fit_map(*trials, calibration=calibration)(at) == pytest.approx(expected, abs=1.5)


def test_the_map_removes_a_classifiers_own_scale(trials):
    scores, genuine = trials
    assert fit_map(30 * scores - 7, genuine)(30 * scores - 7) == pytest.approx(fit_map(*trials)(scores), abs=1e-3)


any_score = st.sampled_from([-np.inf, np.nan, -2.0, 0.0, 1.0]) | st.integers(-900, 900).map(lambda n: n / 100)


@given(st.lists(st.tuples(any_score, st.booleans()), min_size=1))
def test_any_fitted_map_rises_strictly_within_its_bounds(rows):
    fitted = fit_map(*(np.array(column) for column in zip(*rows, strict=True)))
    at = np.unique(np.r_[np.linspace(-20, 20, 81) + 0.123, fitted.scores])
    assert (np.diff(fitted(at)) > 0).all()
    assert (np.abs(fitted(at)) < BOUND).all()


@pytest.mark.parametrize("knots", [(-40, 3, 44), (10, 12, 30), (-30, -12, -10)])
def test_the_inverse_undoes_the_map_within_and_beyond_its_knots(knots):
    fitted, at = ThresholdMap(np.array([-1.0, 0, 2]), np.array(knots, float)), np.linspace(-20, 20, 161)
    assert [fitted.inverse(value) for value in fitted(at)] == pytest.approx(at.tolist(), abs=1e-9)


def test_an_abstention_stays_one_and_no_ink_is_the_lowest_score(trials):
    np.testing.assert_allclose(fit_map(*trials)(np.array([np.nan, -np.inf, np.inf])), [np.nan, -BOUND, BOUND])


def test_a_map_between_two_others():
    one, other = ThresholdMap(*np.array([[0.0, 4], [-8, 8]])), ThresholdMap(*np.array([[4.0, 12], [0, 40]]))
    assert one.towards(other, 0.25)(np.array([1, 3.5, 6])) == pytest.approx([-6, 5, 16])
