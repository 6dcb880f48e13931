import numpy as np
import pytest
from scipy.stats import binomtest, norm

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.fusion.eer import eer_interval, grouped, mean_own_eer
from sigverify_gui.fusion.rates import Labels
from sigverify_gui.fusion.roc import roc

WRITER = np.arange(4000) // 200


def labelled(genuine):
    return Labels(genuine, np.ones(4000), WRITER, np.arange(4000), np.zeros(4000, int))


def test_the_interval_equals_a_plain_bootstrap_over_writers(trials):
    genuine = trials[1]
    scores = trials[0] + np.where(genuine, 1, -1) * np.linspace(-1, 1, 20)[WRITER]
    samples = np.arange(4000).reshape(20, -1)[np.random.default_rng(2).integers(0, 20, (600, 20))].reshape(600, -1)
    expected = np.quantile([roc(scores[rows], genuine[rows]).eer for rows in samples], [0.025, 0.975])
    assert eer_interval(scores, labelled(genuine)) == pytest.approx(expected, abs=0.012)


def test_no_errors_still_leave_doubt_which_repeating_the_trials_does_not_lessen(trials):
    genuine = trials[1]
    expected = tuple(binomtest(0, 4000).proportion_ci(method="wilson"))
    for rows in (np.arange(4000), np.tile(np.arange(4000), 3)):
        assert eer_interval(genuine[rows] * 1.0, labelled(genuine)[rows]) == pytest.approx(expected, abs=1e-6)


def test_a_trial_without_a_score_is_left_out_of_the_interval_as_it_is_of_the_curve(trials):
    scores, labels, kept = trials[0], labelled(trials[1]), np.arange(4000) % 3 > 0
    assert eer_interval(np.where(kept, scores, np.nan), labels) == eer_interval(scores[kept], labels[kept])


def test_nothing_but_failures_is_all_errors(trials):
    low, high = eer_interval(np.where(trials[1], -np.inf, np.inf), labelled(trials[1]))
    assert 0.99 < low < high == pytest.approx(1)


def test_a_threshold_for_each_writer_hides_their_shifts(trials):
    uneven = trials[0] + np.random.default_rng(1).normal(0, 1.5, 20)[WRITER], trials[1]
    assert mean_own_eer(*uneven, WRITER) == pytest.approx(norm.cdf(-1), abs=0.015)
    assert roc(*uneven).eer > 0.22


def test_writers_without_forgeries_have_no_rate_of_their_own():
    scores, genuine = np.array([0.0, 1, 5, 6]), np.array([True, False, True, True])
    assert mean_own_eer(scores, genuine, np.array([0, 0, 1, 1])) == 1
    with pytest.raises(SigverifyError, match="both"):
        mean_own_eer(scores, genuine, np.array([0, 2, 1, 1]))


def test_rows_are_grouped_by_owner():
    assert [rows.tolist() for rows in grouped(np.array([7, 2, 7, 4, 2]))] == [[1, 4], [3], [0, 2]]
