import numpy as np
import pytest
from scipy.stats import gmean, norm, trim_mean
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.fusion.normalise import NORMALISATIONS
from sigverify_gui.fusion.roc import roc
from sigverify_gui.fusion.rules import RULES, fit_rule, suits
from sigverify_gui.fusion.training import Training

FIXED = {
    "min": np.min,
    "max": np.max,
    "median": np.median,
    "sum": np.mean,
    "trimmed-mean": lambda row: trim_mean(row, 0.2),
    "product": gmean,
    "rms": lambda row: np.linalg.norm(row) / np.sqrt(len(row)),
}


def gaussians(separations, seed, count=4000):
    """Independent classifiers of unit spread. The best fusion errs on norm.cdf(-|separations| / 2)."""
    genuine = np.arange(count) % 2 == 0
    return np.random.default_rng(seed).normal(np.outer(genuine - 0.5, separations)), genuine


def unseen_eer(rule, separations, normalisation="z"):
    scores, genuine = gaussians(separations, 1, 20_000)
    return roc(fit_rule(rule, *gaussians(separations, 0), normalisation)(scores), genuine).eer


@pytest.mark.parametrize("rule", FIXED)
def test_a_fixed_rule_equals_numpy_on_the_voters(rule):
    scores = np.random.default_rng(0).uniform(0.01, 1, (11, 11))
    scores = np.random.default_rng(1).permuted(np.where(np.tri(11), scores, np.nan), axis=1)
    fused = RULES[rule].fit(Training(scores, np.arange(11) < 5))(scores)
    np.testing.assert_allclose(fused, [FIXED[rule](row[~np.isnan(row)]) for row in scores])


@pytest.mark.parametrize(("rule", "needed"), [("or", 1), ("majority", 2), ("weighted-majority", 2), ("and", 3)])
def test_a_decision_rule_counts_each_classifiers_own_decision(rule, needed):
    scores, genuine = gaussians([2, 2, 2], 0)
    scale, ballots = np.array([1, 30, 0.01]), np.indices((2, 2, 2)).reshape(3, -1).T
    fused = fit_rule(rule, scores * scale + 5, genuine)((ballots - 0.5) * scale + 5)
    assert (fused >= 0.5).tolist() == (ballots.sum(1) >= needed).tolist()


def test_a_weighted_majority_lets_one_expert_outvote_two_guessers():
    fuse = fit_rule("weighted-majority", *gaussians([4, 0.5, 0.5], 0))
    assert (fuse([[2, -2, -2], [-2, 2, 2], [np.nan, 2, 2]]) >= 0.5).tolist() == [True, False, True]


@pytest.mark.parametrize("rule", ["weighted-sum", "logistic", "weighted-mean", "parzen-product", "parzen-joint"])
def test_a_trained_rule_reaches_the_best_possible_error(rule):
    assert unseen_eer(rule, [2.4, 1]) == pytest.approx(norm.cdf(-1.3), abs=0.006)


@pytest.mark.parametrize("rule", ["haker", "iterative-boolean"])
def test_a_boolean_combination_lies_between_the_best_fusion_and_the_best_classifier(rule):
    assert norm.cdf(-np.sqrt(12) / 2) - 0.005 < unseen_eer(rule, [2, 2, 2]) < norm.cdf(-1) - 0.06


def test_a_majority_of_three_errs_as_the_binomial_says():
    alone = norm.cdf(-1)
    assert unseen_eer("majority", [2, 2, 2]) == pytest.approx(3 * alone**2 - 2 * alone**3, abs=0.006)


@pytest.mark.parametrize("rule", ["logistic", "parzen-product", "parzen-joint"])
def test_a_likelihood_ratio_is_near_the_true_one(rule):
    points = np.array([[0, 0], [0.7, 0.3], [-0.5, -0.5], [0.5, -0.5]])
    fuse = fit_rule(rule, *gaussians([2, 1], 0, 20_000), "z")
    np.testing.assert_allclose(fuse(points), points @ [2, 1], atol=0.25)


def test_the_weighted_sum_is_fishers_direction():
    scores, genuine = gaussians([2, 1, 1.5], 0)
    scores = scores @ [[1, 0.2, 0], [0, 1, 0.1], [0, 0, 3]]
    fisher = LinearDiscriminantAnalysis().fit(scores, genuine).decision_function(scores)
    assert np.corrcoef(fit_rule("weighted-sum", scores, genuine, "z")(scores), fisher)[0, 1] == pytest.approx(1)


@pytest.mark.parametrize(("rule", "area"), [("parzen-joint", 1), ("iterative-boolean", 1), ("parzen-product", 0.5)])
def test_only_joint_rules_see_a_dependence(rule, area):
    fitted, unseen = np.random.default_rng(0).choice([-1.0, 1.0], (2, 2000, 2)) * np.linspace(1, 1.2, 2000)[:, None]
    fuse = fit_rule(rule, fitted, fitted.prod(1) > 0, "z")
    assert roc_auc_score(unseen.prod(1) > 0, fuse(unseen)) == pytest.approx(area, abs=0.06)


@pytest.mark.parametrize("rule", RULES)
def test_abstentions_empty_retinas_and_useless_columns_are_borne(rule):
    scores, genuine = gaussians([3, 3, 3, 0, 0], 0, 200)
    scores[::7, 0], scores[1::10, 1], scores[:, 3], scores[:, 4] = np.nan, -np.inf, np.nan, 0.1
    before = scores.copy()
    for normalisation in (one for one in NORMALISATIONS if suits(rule, one)):
        fuse = fit_rule(rule, scores, genuine, normalisation)
        fused = fuse(scores)
        assert not np.isnan(fused).any()
        assert roc(fused, genuine).auc > 0.75
        np.testing.assert_allclose(fuse(scores[7:8]), fused[7:8])  # a score does not depend on its company
    np.testing.assert_array_equal(scores, before)


@pytest.mark.parametrize("rule", RULES)
def test_no_score_is_made_up_where_every_classifier_abstains(rule):
    fused = fit_rule(rule, *gaussians([2, 2], 0, 60))([[np.nan, np.nan], [np.nan, 1]])
    assert np.isnan(fused).tolist() == [True, False]


@pytest.mark.parametrize("rule", RULES)
def test_one_classifier_alone_keeps_its_own_error(rule):
    assert unseen_eer(rule, [2], "histogram") == pytest.approx(norm.cdf(-1), abs=0.01)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("vote", [[0], [1]], [0, 1]), "choose from min"),
        (("sum", [[0], [1]], [0, 1], "tanh"), "choose from linear"),
        (("product", [[0], [1]], [0, 1], "z"), "0 to 1"),
        (("sum", [0, 1], [0, 1]), "table"),
        (("sum", [[0], [1]], [0, 1, 1]), "one label"),
        (("sum", [[0], [1]], [1, 1]), "both"),
        (("sum", [[0], [1], [2]], [0, 1, 2]), "true for genuine"),
        (("sum", [[0], [1], [2]], [0, 1, np.nan]), "true for genuine"),
        (("sum", [[0], [1]], ["genuine", "forged"]), "true for genuine"),
    ],
)
def test_a_bad_call_names_its_cause(arguments, cause):
    with pytest.raises(SigverifyError, match=cause):
        fit_rule(*arguments)


def test_a_rule_refuses_another_number_of_classifiers():
    with pytest.raises(SigverifyError, match="2 classifiers"):
        fit_rule("sum", [[0, 0], [1, 1]], [0, 1])([[1, 2, 3]])
