from dataclasses import replace

import numpy as np
import pytest
from sklearn.isotonic import IsotonicRegression

from sigverify_gui.fusion.rates import Labels
from sigverify_gui.fusion.ratios import cllr, cllr_min, cross_entropy, elub, fit_ratio, misleading, pav


def labelled(genuine):
    each = np.arange(len(genuine))
    return Labels(genuine, np.ones(len(genuine)), each, each, 0 * each)


@pytest.fixture
def published():
    """The draws on which lir 1.3.1 gave the expected values."""
    random = np.random.RandomState(0)
    return np.concatenate([random.normal(1, 1, 200), random.normal(-1, 1, 200)]), np.arange(400) < 200


def test_the_costs_and_the_bounds_agree_with_lir(published):
    ratios, genuine = published
    assert cllr(ratios, genuine) == pytest.approx(0.433850, abs=1e-6)
    assert cllr_min(ratios, genuine) == pytest.approx(0.393592, abs=1e-6)
    assert elub(ratios, labelled(genuine)) == pytest.approx((-1.50, 1.73), abs=1e-6)


def test_repeating_draws_does_not_widen_the_bounds_but_new_signatures_do(published):
    ratios, labels = published[0], labelled(published[1])
    rows = np.tile(np.arange(400), 10)
    low, high = elub(ratios, labels)
    assert elub(ratios[rows], labels[rows]) == pytest.approx((low, high))
    wider = elub(ratios[rows], labelled(labels.genuine[rows]))
    assert wider[0] < low < high < wider[1]


def test_signatures_that_weigh_nothing_do_not_widen_the_bounds(published):
    ratios, labels = published[0], labelled(published[1])
    counted = np.arange(400) % 4 == 0
    weighted = replace(labels, weights=np.where(counted, 1, 1e-12))
    assert elub(ratios, weighted) == pytest.approx(elub(ratios[counted], labels[counted]))


@pytest.mark.parametrize("count", [3, 30, 300])
def test_even_a_flawless_system_is_bounded_by_the_size_of_its_validation(count):
    genuine = np.arange(2 * count) < count
    low, high = elub(np.where(genuine, 9.0, -9.0), labelled(genuine))
    assert (-low, high) == pytest.approx((np.log10(count),) * 2, abs=0.011)


def test_ratios_that_point_the_wrong_way_are_bounded_to_one(published):
    assert elub(-published[0], labelled(published[1])) == (0, 0)


@pytest.mark.parametrize("decimals", [0, 1, 9])
def test_pav_is_isotonic_regression_less_the_prior(published, decimals):
    scores, genuine = published[0][70:].round(decimals), published[1][70:]
    chance = IsotonicRegression().fit_transform(scores, genuine)
    with np.errstate(divide="ignore"):
        expected = np.log10(chance / (1 - chance)) - np.log10(130 / 200)
    np.testing.assert_allclose(pav(scores, genuine), expected, atol=1e-9)


def test_saying_nothing_costs_the_priors_entropy_and_being_sure_and_right_costs_nothing(published):
    genuine, chance = published[1], np.array([1 / 11, 1 / 2, 100 / 101])
    entropy = -chance * np.log2(chance) - (1 - chance) * np.log2(1 - chance)
    np.testing.assert_allclose(cross_entropy(np.zeros(400), genuine, np.array([-1.0, 0, 2])), entropy)
    assert cllr_min(np.where(genuine, 0.1, -0.1), genuine) == 0


def test_misleading_evidence_is_counted_on_each_side():
    ratios, genuine = np.array([-2.5, -1, 0, 3, -3, 2.1]), np.arange(6) < 4
    assert [misleading(ratios, genuine, beyond) for beyond in (0, 2, 3)] == [(0.5, 0.5), (0.25, 0.5), (0, 0)]


def test_calibration_finds_the_true_ratio_and_keeps_within_its_bounds(trials):
    scores, genuine = trials
    ratio = fit_ratio(scores, labelled(genuine))
    assert (ratio.slope, ratio.constant) == pytest.approx((2 / np.log(10), 0), abs=0.06)
    assert ratio(np.array([-99.0, 99.0])).tolist() == [ratio.low, ratio.high]
    assert -3 <= ratio.low < -1 < 1 < ratio.high <= 3


def test_a_few_wild_scores_do_not_flatten_the_calibration():
    random = np.random.default_rng(0)
    genuine = np.arange(20_000) % 2 == 0
    scores = random.normal(np.where(genuine, 2, -2), 2) / np.log(10)  # each is its own log10 ratio
    scores[:40] = np.where(genuine[:40], -40, 40)
    assert fit_ratio(scores, labelled(genuine)).slope == pytest.approx(1, abs=0.1)
