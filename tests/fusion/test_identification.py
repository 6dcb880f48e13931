import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from sigverify_gui.fusion.attempts import Attempts, ranks
from sigverify_gui.fusion.identification import COMBINATIONS, bounded_sum, logistic_sum, per_writer, z_sum

WRITERS = 6


def attempts_of(scores):
    return Attempts(scores, (np.arange(len(scores))[:, None] + np.arange(scores.shape[1])) % WRITERS)


def independent(seed, count=600, gaps=(2.0, 1.0)):
    scores = np.random.default_rng(seed).normal(size=(count, WRITERS, len(gaps)))
    scores[:, 0] += gaps
    return attempts_of(scores)


def on_shifting_levels(attempts):
    """Some signatures score well against everybody."""
    return attempts_of(attempts.scores + np.random.default_rng(0).normal(size=(len(attempts.scores), 1, 1)))


def dependent(seed, count=1500):
    """The slides' example: both matchers have the same densities, but the first's impostor is always 1 below."""
    scores = np.random.default_rng(seed).normal(size=(count, 2, 2)) + np.array([[1.0], [0.0]])
    scores[:, 1, 0] = scores[:, 0, 0] - 1
    return attempts_of(scores)


def first_choice(name, training, tested):
    return (ranks(COMBINATIONS[name].fit(training)(tested.scores, tested.writers)) == 1).mean()


@pytest.fixture(scope="module")
def fitted():
    return {name: combination.fit(independent(0)) for name, combination in COMBINATIONS.items()}


@pytest.mark.parametrize("name", COMBINATIONS)
def test_on_independent_scores_each_comes_near_the_optimal_sum(fitted, name):
    tested = independent(1, 2000)
    optimal = (ranks(tested.scores @ (2, 1)) == 1).mean()
    assert optimal - 0.08 < (ranks(fitted[name](tested.scores, tested.writers)) == 1).mean() < optimal + 0.02


@pytest.mark.parametrize("name", COMBINATIONS)
def test_no_combination_can_see_which_candidate_is_the_true_one(fitted, name):
    tested, order = independent(2, 20), [3, 0, 5, 1, 4, 2]
    shuffled = fitted[name](tested.scores[:, order], tested.writers[:, order])
    np.testing.assert_allclose(shuffled, fitted[name](tested.scores, tested.writers)[:, order], atol=1e-9)


@pytest.mark.parametrize("name", COMBINATIONS)
def test_each_sees_what_its_complexity_class_allows_and_no_more(name):
    tested, training = independent(3, 20), on_shifting_levels(independent(0, 100))
    scores, writers, combine = tested.scores, tested.writers, COMBINATIONS[name].fit(training)
    rivals_changed = np.concatenate([scores[:, :1], independent(4, 20).scores[:, 1:]], axis=1)
    sees = tuple(
        not np.allclose(combine(*changed)[:, 0], combine(scores, writers)[:, 0])
        for changed in ((scores, (writers + 1) % WRITERS), (rivals_changed, writers))
    )
    classes = {(False, False): "Low", (True, False): "Medium I", (False, True): "Medium II"}
    assert classes[sees] == COMBINATIONS[name].complexity


@pytest.mark.parametrize("name", COMBINATIONS)
def test_a_constant_matcher_and_a_lone_candidate_give_finite_scores(name):
    scores = independent(5, 30).scores * (1, 0)
    combine = COMBINATIONS[name].fit(attempts_of(scores))
    assert np.isfinite(combine(scores[:, :1], np.zeros((30, 1), int))).all()


def test_the_likelihood_ratio_is_that_of_the_normal_densities():
    combine = COMBINATIONS["likelihood ratio"].fit(independent(6, 8000))
    at = np.array([[[0.5, 0.0], [1.0, 0.5], [1.5, 1.0]]])
    expected = (stats.norm.logpdf(at, (2, 1)) - stats.norm.logpdf(at)).sum(-1)
    np.testing.assert_allclose(combine(at, np.zeros((1, 3), int)), expected, atol=0.2)


def test_the_weighted_sum_finds_the_weights_of_the_log_ratio():
    combine = COMBINATIONS["weighted sum"].fit(independent(7, 4000))
    zero, first, second = combine(np.array([[[0.0, 0], [1, 0], [0, 1]]]), None)[0]
    assert (first - zero, second - zero) == pytest.approx((2, 1), abs=0.12)


def test_the_ratio_loses_what_the_identification_model_keeps():
    """The first matcher alone is always right. The ratio adds the two, and so is right with chance Φ(2 / √2)."""
    rates = {name: first_choice(name, dependent(8), dependent(9)) for name in COMBINATIONS}
    assert rates["likelihood ratio"] == pytest.approx(stats.norm.cdf(2**0.5), abs=0.03)
    assert min(rates[f"{name} + model"] for name in ("density", "likelihood ratio", "weighted sum")) > 0.99
    assert rates["sum of logistics"] > rates["likelihood ratio"]


def test_the_best_impostor_ratio_measures_against_the_strongest_rival():
    scores = independent(10, 6000, gaps=(2.0,)).scores
    at = np.array([[[1.0], [1.5], [2.0]]])
    best_of_five = np.log(5) + stats.norm.logpdf(at) + 4 * stats.norm.logcdf(at)
    found = COMBINATIONS["best-impostor ratio"].fit(attempts_of(scores))(at, None)
    rises = np.diff((stats.norm.logpdf(at, 2) - best_of_five)[..., 0])  # 0.6 and 0.8; the plain ratio's are 1
    np.testing.assert_allclose(np.diff(found), rises, atol=0.08)


def test_z_normalisation_on_the_slides_attempts():
    scores = np.array([[1.0, 0.8, 0.4, -0.1], [2.2, 1.9, 1.3, 0.7], [0.5, 0.1, -0.3, -1.1]])
    np.testing.assert_allclose(z_sum(np.stack([scores, 3 * scores + 7], -1)), 2 * stats.zscore(scores, axis=1, ddof=1))


def test_one_lost_attempt_adds_one_logistic_step():
    """The impostor's sum wins by 1.5 to 1. The first matcher parts them, with a = 1 and b = 0.5."""
    scores = np.array([[[1.0, 0.0], [0.5, 1.0], [0.0, 0.0]]])
    expected = (scores.sum(-1) + expit((scores[..., 0] - 0.75) / 0.5)) / 2
    np.testing.assert_allclose(logistic_sum(attempts_of(scores), epochs=1)(scores, None), expected)


def test_the_sum_of_logistics_never_falls_as_a_score_rises(fitted):
    scores, combine = independent(11, 200).scores, fitted["sum of logistics"]
    assert all((combine(scores + rise, None) >= combine(scores, None)).all() for rise in ((0.3, 0), (0, 0.3)))


def test_per_writer_functions_undo_each_writers_own_level():
    def offset(attempts):
        return Attempts(attempts.scores + 3.0 * attempts.writers[..., None], attempts.writers)

    training, tested = independent(12), independent(13)
    level = first_choice("weighted sum", training, tested)
    assert first_choice("weighted sum", offset(training), offset(tested)) < 0.4
    assert first_choice("per-writer functions", offset(training), offset(tested)) > level - 0.05
    combine = per_writer(training)
    np.testing.assert_array_equal(
        combine(tested.scores, tested.writers + 50), combine(tested.scores, -tested.writers - 1)
    )


def test_a_bounded_rival_neither_lifts_a_lone_stranger_nor_sinks_a_twin():
    combine = bounded_sum(on_shifting_levels(independent(14, gaps=(4.0,))))

    def score(own, *rivals):
        return combine(np.array([own, *rivals])[:, None])[0]

    assert score(1.0) == score(1.0, -50.0) == score(1.0, combine.low[0]) > score(1.0, combine.high[0])
    assert score(9.0, 9.0) == score(9.0, combine.high[0])
