import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, norm

from sigverify_gui.fusion.rates import FEWEST_ERRORS, Labels, balance, covering, error_rates, wilson


def labelled(genuine, **given):
    index = np.arange(len(genuine))
    usual = {"weights": np.ones(len(index)), "writer": index // 40, "signature": index, "group": 0 * index}
    return Labels(genuine, **usual | given)


def equal_errors(rates):
    return np.abs(balance(rates.curve)).argmin()


@pytest.mark.parametrize(("errors", "count"), [(0, 1), (0, 50), (3, 10), (7, 1000), (20, 20)])
def test_wilson_agrees_with_scipy(errors, count):
    expected = binomtest(errors, count).proportion_ci(method="wilson")
    assert wilson(np.array([errors / count]), count).ravel() == pytest.approx(expected, abs=2e-5)


@given(st.integers(0, 2**32), st.integers(2, 200), st.integers(0, 2))
def test_each_rate_is_a_count_and_lies_in_its_interval(seed, count, decimals):
    random = np.random.default_rng(seed)
    genuine, weights = np.arange(count) % 2 == 0, random.uniform(0.2, 3, count)
    scores = random.normal(genuine).round(decimals)
    scores[2::7] = np.nan
    labels = labelled(genuine, weights=weights, writer=random.integers(5, size=count), group=np.arange(count) % 3)
    rates = error_rates(scores, labels)
    accepted, scored = scores >= rates.curve.thresholds[:, None], weights * ~np.isnan(scores)
    for rate, (low, high), counted in [
        (rates.curve.forgeries_accepted, rates.forgeries_interval, np.average(accepted, 1, scored * ~genuine)),
        (rates.curve.genuine_rejected, rates.genuine_interval, np.average(~accepted, 1, scored * genuine)),
    ]:
        assert rate == pytest.approx(counted)
        assert ((low >= 0) & (low <= rate + 1e-12) & (rate <= high + 1e-12) & (high <= 1) & (low < high)).all()
    assert rates.first <= equal_errors(rates) <= rates.last


def test_independent_trials_get_about_the_binomial_interval_round_the_true_rate(trials):
    rates = error_rates(trials[0], labelled(trials[1]))
    at, true = equal_errors(rates), norm.cdf(-1)
    assert rates.eer == pytest.approx(true, abs=0.01)
    for low, high in (rates.forgeries_interval[:, at], rates.genuine_interval[:, at]):
        assert low < true < high
        assert high - low == pytest.approx(2 * 1.96 * np.sqrt(true * (1 - true) / 2000), rel=0.2)


def test_only_steps_with_enough_errors_of_both_kinds_are_offered(trials):
    rates = error_rates(trials[0], labelled(trials[1]))
    fewest = np.rint(2000 * np.minimum(rates.curve.forgeries_accepted, rates.curve.genuine_rejected))
    assert np.flatnonzero(fewest >= FEWEST_ERRORS).tolist() == list(range(rates.first, rates.last + 1))


@pytest.mark.parametrize("draws", [2, 3, 7, 10])
def test_questioning_the_same_signatures_again_adds_no_certainty(trials, draws):
    scores, labels = trials[0][:400], labelled(trials[1][:400])
    again = np.tile(np.arange(400), draws)
    once, repeated = error_rates(scores, labels), error_rates(scores[again], labels[again])
    assert repeated.forgeries_interval == pytest.approx(once.forgeries_interval)
    assert repeated.genuine_interval == pytest.approx(once.genuine_interval)


@pytest.mark.parametrize(("field", "least_high"), [("writer", 0.7), ("group", 1)])
def test_errors_that_gather_in_one_writer_or_corpus_widen_the_interval(field, least_high):
    genuine, owner = np.arange(400) % 2 == 0, np.arange(400) // 100
    rates = error_rates(np.where(genuine ^ (owner == 0), 1.0, -1.0), labelled(genuine, **{field: owner}))
    low, high = rates.forgeries_interval[:, equal_errors(rates)]
    assert rates.eer == 0.25
    assert low == 0
    assert high >= least_high


@pytest.mark.parametrize(("count", "is_covered"), [(50, True), (20, False)])
def test_an_interval_covers_a_group_that_the_expected_rate_leaves_out(trials, count, is_covered):
    pooled = error_rates(trials[0], labelled(trials[1]))
    scores = np.concatenate([trials[0], np.where(np.arange(count) < 0.6 * count, 99.0, -99.0)])
    genuine = np.concatenate([trials[1], np.zeros(count, bool)])
    rates = covering(pooled, scores, labelled(genuine, group=np.arange(len(scores)) // len(trials[0])))
    low, high = pooled.forgeries_interval[:, equal_errors(pooled)]
    assert rates.forgeries_interval[:, equal_errors(pooled)] == pytest.approx([low, 0.6 if is_covered else high])
    assert rates.genuine_interval == pytest.approx(pooled.genuine_interval)
    assert rates.curve is pooled.curve


def test_a_faultless_system_is_still_not_certain():
    genuine = np.arange(100) % 2 == 0
    rates = error_rates(genuine.astype(float), labelled(genuine))
    assert rates.first == rates.last
    assert rates.genuine_interval[:, rates.first] == pytest.approx([0, 0.0714], abs=1e-4)
