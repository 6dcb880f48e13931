import numpy as np
import pytest

from sigverify_gui.fusion.criteria import RocCriterion, stability
from sigverify_gui.fusion.ensembles import Candidates

POOL = Candidates(np.zeros((5, 1)), np.array([0.02, 0.05, 0.11, 0.2, 0.4]), np.array([0.6, 0.8, 0.9, 0.95, 0.99]))


def cluster(mean, inverse_variance, seed):
    """Thirty values with exactly this mean and stability."""
    values = np.random.default_rng(seed).normal(size=30)
    return mean + (values - values.mean()) / values.std(ddof=1) / np.sqrt(inverse_variance)


@pytest.mark.parametrize(
    ("kind", "value", "row"),
    [
        ("fpr", 0.05, 1),
        ("fpr", 0.1, 1),
        ("fpr", 0.01, 0),
        ("tpr", 0.95, 3),
        ("tpr", 0.91, 3),
        ("tpr", 1, 4),
        ("eer", 0, 2),
    ],
)
def test_the_best_candidate_that_meets_a_criterion_or_else_the_nearest(kind, value, row):
    assert RocCriterion(kind, value).select(POOL) == row


def test_a_rate_that_misses_by_rounding_alone_meets_the_criterion():
    pool = Candidates(np.zeros((2, 1)), np.array([0, 1 - 0.7]), np.array([0.5, 0.9]))
    assert RocCriterion("fpr", 0.3).select(pool) == 1


def test_table_9_2():
    tested = np.column_stack([cluster(0.103, 988, 0), cluster(0.926, 5102, 1)])
    found = stability(RocCriterion("fpr", 0.1), np.tile([0.1, 0.935], (30, 1)), tested)
    assert vars(found) == pytest.approx(
        {
            "operational_mean": 0.103,
            "operational_stability": 988,
            "operational_predictability": 0.003,
            "fitted_performance": 0.935,
            "performance_mean": 0.926,
            "performance_stability": 5102,
            "performance_predictability": -0.009,
        }
    )


@pytest.mark.parametrize(
    ("criterion", "missed", "overfitted"),
    [(RocCriterion("tpr", 0.9), -0.06, 0.02), (RocCriterion("eer"), -0.04 / 2**0.5, 0.04)],
)
def test_the_axes_of_the_other_criteria(criterion, missed, overfitted):
    found = stability(criterion, np.array([[0.1, 0.9]]), np.array([[0.12, 0.84]]))
    assert (found.operational_predictability, found.performance_predictability) == pytest.approx((missed, overfitted))
    assert found.operational_stability is found.performance_stability is None


def test_the_best_sizes_of_tables_10_1_and_10_3():
    true_accepts = np.array([0.821, 0.888, 0.921, 0.934, 0.941, 0.940, 0.935, 0.922, 0.908])
    errors = np.array([0.119, 0.098, 0.083, 0.077, 0.074, 0.074, 0.077, 0.083, 0.090])
    assert RocCriterion("fpr", 0.1).best(true_accepts) == 4
    assert RocCriterion("eer").best(errors) in (4, 5)
