import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import KernelDensity

from sigverify_gui.fusion.parzen import fit_density


def two_bumps(dimensions, count=300):
    random = np.random.default_rng(dimensions)
    return random.normal(random.choice([-2, 2], (count, dimensions))) * [1, 50][:dimensions]


def fitted(points):
    return fit_density(points, points.min(0), points.max(0))


@pytest.mark.parametrize("dimensions", [1, 2])
def test_the_density_equals_scikit_learns(dimensions):
    points = two_bumps(dimensions)
    density = fitted(points)
    scaled = points / density.bandwidth
    expected = KernelDensity(bandwidth=1).fit(scaled).score_samples(scaled) - np.log(density.bandwidth.prod())
    np.testing.assert_allclose(density(points), expected, atol=0.12)
    assert np.exp(density.log_values).sum() * density.cell.prod() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("dimensions", [1, 2])
def test_the_bandwidth_has_the_highest_leave_one_out_likelihood(dimensions):
    points = two_bumps(dimensions)
    scaled = points / fitted(points).bandwidth
    squares = cdist(scaled, scaled, "sqeuclidean") + np.diag(np.full(len(points), np.inf))
    factors = np.geomspace(0.25, 4, 41)
    likelihoods = [np.log(np.exp(-squares / 2 / f**2).sum(1) / f**dimensions).sum() for f in factors]
    assert 1 / 1.3 < factors[np.argmax(likelihoods)] < 1.3


@pytest.mark.parametrize("values", [[3.0], [0.0] * 5, [1e9] * 5, [0, 0, 0, 1e6]])
def test_no_score_is_impossible_even_after_degenerate_samples(values):
    assert np.isfinite(fitted(np.array(values)[:, None])(np.array([[-1e12], [0], [3], [1e12]]))).all()


def test_the_unit_of_the_scores_does_not_matter():
    points = two_bumps(1)
    np.testing.assert_allclose(
        fitted(points * 1e-15)(points * 1e-15) + np.log(1e-15), fitted(points)(points), atol=1e-6
    )
