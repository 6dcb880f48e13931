import numpy as np
import pytest

from sigverify_gui.strokes import blend


@pytest.mark.parametrize(("references", "values"), [(1, 40), (2, 40), (7, 40), (24, 40), (24, 3)])
def test_weights_and_residuals_are_those_of_a_plain_solve(references, values):
    gaps = np.random.default_rng(references).normal(0.2, 0.3, (37, references, values)).astype(np.float32)
    gram = blend.grams(gaps)
    weights = blend.blend_weights(gram, 0.3)
    residuals = blend.residuals(gaps, weights)
    for point, own in enumerate(gaps.astype(float)):
        ridge = 0.3 * np.square(own).sum(1).mean() + 1e-5
        solved = np.linalg.solve(own @ own.T + ridge * np.eye(references), np.ones(references))
        solved /= solved.sum()
        np.testing.assert_allclose(weights[point], solved, atol=1e-4)
        assert residuals[point] == pytest.approx(np.square(solved @ own).sum(), rel=1e-3, abs=1e-6)


@pytest.mark.parametrize("points", [1, 5])
def test_matches_that_equal_the_point_share_the_weight_and_the_gram_is_not_written_to(points):
    gram = np.zeros((points, 4, 4), np.float32)
    np.testing.assert_allclose(blend.blend_weights(gram, 0.3), 0.25, rtol=1e-5)
    assert not gram.any()


def test_a_point_between_its_matches_is_rebuilt_and_one_beside_them_is_not():
    known, questioned = np.float32([[-1, 0], [1, 0]]), np.float32([[0, 0], [0, 2]])
    gaps, squares = blend.gather_gaps(known, np.array([[0, 1], [0, 1]]), questioned)
    assert squares.tolist() == [[1, 1], [5, 5]]
    gram = blend.grams(gaps)
    np.testing.assert_allclose(blend.residuals(gaps, blend.blend_weights(gram, 0.3)), [0, 4], atol=1e-5)
