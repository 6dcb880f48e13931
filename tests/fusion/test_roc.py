import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq
from sklearn.metrics import roc_auc_score, roc_curve

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.fusion.roc import roc

tied_trials = (
    st.lists(st.tuples(st.integers(-3, 3).map(float), st.booleans(), st.floats(0.1, 5)), min_size=2, max_size=30)
    .filter(lambda rows: len({row[1] for row in rows}) == 2)
    .map(lambda rows: [np.array(column) for column in zip(*rows, strict=True)])
)


@given(tied_trials)
def test_the_curve_and_its_summaries_agree_with_scikit_learn(trials):
    scores, genuine, weights = trials
    curve = roc(*trials)
    fpr, tpr, thresholds = roc_curve(genuine, scores, sample_weight=weights, drop_intermediate=False)
    assert curve.thresholds.tolist() == thresholds[::-1].tolist()
    assert curve.forgeries_accepted == pytest.approx(fpr[::-1])
    assert curve.genuine_rejected == pytest.approx(1 - tpr[::-1])
    assert curve.auc == pytest.approx(roc_auc_score(genuine, scores, sample_weight=weights))
    steps = np.arange(len(fpr))
    crossing = brentq(lambda step: np.interp(step, steps, fpr + tpr - 1), 0, steps[-1])
    assert curve.eer == pytest.approx(np.interp(crossing, steps, fpr), abs=1e-9)


@given(tied_trials)
def test_the_rates_are_counts_in_which_a_score_on_the_threshold_is_accepted(trials):
    scores, genuine, weights = trials
    thresholds = np.arange(-4, 4.5, 0.5)
    accepted = scores >= thresholds[:, None]
    forgeries_accepted, genuine_rejected = roc(*trials).at(thresholds)
    assert forgeries_accepted == pytest.approx(np.average(accepted, 1, weights * ~genuine))
    assert genuine_rejected == pytest.approx(np.average(~accepted, 1, weights * genuine))


@pytest.mark.parametrize(
    ("scores", "eer", "auc"),
    [
        ([3, 2, 1, 0], 0, 1),
        ([0, 1, 2, 3], 1, 0),
        ([1, 1, 1, 1], 0.5, 0.5),
        ([3, 1, 2, 0], 0.5, 0.75),
        ([3, np.nan, np.nan, 0], 0, 1),
        ([3, -np.inf, -np.inf, -np.inf], 1 / 3, 0.75),
    ],
)
def test_degenerate_systems(scores, eer, auc):
    curve = roc(np.array(scores, float), np.array([True, True, False, False]))
    assert (curve.eer, curve.auc) == pytest.approx((eer, auc))


@pytest.mark.parametrize(("scores", "genuine"), [([], []), ([1, 2], [1, 1]), ([1, 2], [0, 0]), ([1, np.nan], [1, 0])])
def test_both_kinds_of_trial_are_needed(scores, genuine):
    with pytest.raises(SigverifyError, match="at least one genuine signature and one forgery"):
        roc(np.array(scores, float), np.array(genuine, bool))
