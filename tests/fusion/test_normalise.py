import numpy as np
import pytest
from scipy.stats import norm, rankdata, zscore
from sklearn.isotonic import IsotonicRegression

from sigverify_gui.fusion.normalise import NORMALISATIONS, WRITER_NORMALISATIONS
from sigverify_gui.fusion.training import Training

EVERY = NORMALISATIONS | WRITER_NORMALISATIONS
POINTS = np.array([-1.5, -0.5, 0, 0.5, 1.5])
TPR, FPR = norm.sf(POINTS - 1), norm.sf(POINTS + 1)


def normalised(name, scores, genuine, new):
    return EVERY[name].fit(Training(scores[:, None], genuine))(np.asarray(new, float)[:, None])[:, 0]


@pytest.mark.parametrize(
    ("name", "expected", "tolerance"),
    [
        ("z-p", POINTS - 1, 0.08),
        ("z-n", POINTS + 1, 0.08),
        ("tpr", 45 - 90 * TPR, 2),
        ("fpr", 45 - 90 * FPR, 2),
        ("r", 45 - np.degrees(np.arctan(TPR / (1 - FPR))), 2),
        ("g-r", 0.95 - np.degrees(np.arctan(TPR / (1 - FPR))) / 100, 0.02),
        ("g-fpr", 0.95 - 0.9 * FPR, 0.02),
    ],
)
def test_gaussian_classes_give_the_closed_form(trials, name, expected, tolerance):
    np.testing.assert_allclose(normalised(name, *trials, POINTS), expected, atol=tolerance)


def test_the_plain_normalisations_equal_scipy(trials):
    scores, genuine = trials[0].round(1), trials[1]
    expected = {
        "linear": (scores - scores.min()) / np.ptp(scores),
        "z": zscore(scores, ddof=1),
        "histogram": (rankdata(scores) - 0.5) / len(scores),
    }
    for name, values in expected.items():
        np.testing.assert_allclose(normalised(name, scores, genuine, scores), values, atol=1e-12)


def test_the_hulls_slope_is_the_isotonic_likelihood_ratio(trials):
    scores, genuine = trials[0][:200], trials[1][:200]
    chance = IsotonicRegression().fit_transform(scores, genuine)
    expected = np.degrees(np.arctan2(chance, 1 - chance)) - 45
    np.testing.assert_allclose(normalised("ch", scores, genuine, scores), expected, atol=0.01)


@pytest.mark.parametrize("name", EVERY)
def test_order_and_abstentions_are_kept(trials, name):
    new = [np.nan, -np.inf, *np.linspace(-20, 20, 400), np.inf]
    first, *rest = normalised(name, trials[0][:30], trials[1][:30], new)
    assert np.isnan(first)
    assert rest == sorted(rest)
    assert rest[0] < rest[-1]
    assert name == "z" or name in WRITER_NORMALISATIONS or 0 <= rest[0] < rest[-1] <= 1


@pytest.mark.parametrize("name", WRITER_NORMALISATIONS)
def test_exactly_those_that_need_forgeries_say_so(trials, name):
    without = normalised(name, trials[0][:20], np.ones(20, bool), POINTS)
    assert np.isnan(without).tolist() == [WRITER_NORMALISATIONS[name].needs_forgeries] * len(POINTS)


@pytest.mark.parametrize("name", EVERY)
@pytest.mark.parametrize("value", [0.1, np.nan, -np.inf])
def test_scores_without_any_spread_abstain(name, value):
    assert np.isnan(normalised(name, np.full(6, value), np.arange(6) < 3, POINTS)).all()


def test_filling_puts_an_abstention_between_the_classes_and_an_infinity_at_the_edge():
    training = Training([[4], [6], [8], [0], [-np.inf], [np.nan]], [1, 1, 1, 0, 0, 1])
    assert training.filler()(np.array([[np.nan], [-np.inf], [np.inf], [99]])).ravel().tolist() == [3, 0, 8, 99]
    assert training.balanced.tolist() == [0.125, 0.125, 0.125, 0.25, 0.25, 0.125]
