import numpy as np
import pytest
from scipy.spatial.distance import cdist

from sigverify_gui.strokes import matching
from sigverify_gui.strokes.describe import Outline, stacked_outlines

MAP = np.array([[0.08, -0.15], [0.12, -0.05], [0.2, -0.1]])
POINTS = np.random.default_rng(0).normal(size=(120, 2)).astype(np.float32)
MOVED = (POINTS + POINTS @ MAP[:2] + MAP[2]).astype(np.float32)
UNLIKE = (50 - 50 * np.eye(120)).astype(np.float32)  # each point resembles only its own target


def test_a_known_map_is_recovered_whatever_the_order_of_the_targets():
    order = np.random.default_rng(1).permutation(120)
    affine, beyond, _, cost = matching.fit_affine(POINTS, MOVED[order], UNLIKE[order])
    np.testing.assert_allclose(affine, MAP, atol=0.005)  # the ridge shrinks it by 2%
    np.testing.assert_allclose(POINTS + POINTS @ affine[:2] + affine[2] + beyond, MOVED, atol=1e-5)
    assert cost == pytest.approx(matching.COARSE_PULL * np.square(MOVED - POINTS).sum(1).mean(), rel=1e-4)


def test_the_cost_of_each_outline_is_what_brute_force_finds_with_or_without_the_maps():
    random = np.random.default_rng(2)
    own, *others = (Outline(*(random.normal(size=(n, k)).astype(np.float32) for k in (2, 32))) for n in (50, 3, 70))
    apart = (
        cdist(own.coarse, one.coarse, "sqeuclidean") + matching.COARSE_PULL * cdist(own.points, one.points) ** 2
        for one in others
    )
    costs = matching.cost_of_each(own.points, own.coarse, stacked_outlines(others))
    assert costs == pytest.approx([table.min(1).mean() for table in apart], rel=1e-5)
    assert np.array_equal(costs, matching.fit_each(own.points, own.coarse, stacked_outlines(others))[1])


def test_wrong_pairs_weigh_little_and_hardly_move_the_map():
    targets = MOVED.copy()
    targets[:20] += (1.0, 1.5)
    affine, _, weights, _ = matching.fit_affine(POINTS, targets, UNLIKE)
    np.testing.assert_allclose(affine, MAP, atol=0.01)
    assert weights[:20].max() < 0.02 * weights[20:].min()


def test_the_warp_follows_a_bend_that_no_affine_map_can():
    points = np.column_stack([np.sin(np.linspace(0, 9, 120)) / 2, np.linspace(-2, 2, 120)]).astype(np.float32)
    targets = (points + 0.08 * np.cos(2 * points[:, 1:])).astype(np.float32)
    affine, beyond, weights, _ = matching.fit_affine(points, targets, UNLIKE)
    places = matching.warped(points, matching.closeness(points), affine, beyond, weights)
    assert np.abs(places - targets).mean() < 0.25 * np.abs(beyond).mean()


@pytest.mark.parametrize("count", [1, 7, 333])
def test_the_best_nearby_is_what_brute_force_finds(count):
    random = np.random.default_rng(count)
    places, values, targets, known = (
        random.normal(0, 0.3, shape).astype(np.float32) for shape in ((60, 2), (60, 9), (count, 2), (count, 9))
    )
    apart = cdist(places, targets, "sqeuclidean")
    costs = matching.FINE_PULL * apart + cdist(values, known, "sqeuclidean")
    costs[apart > apart.min(1, keepdims=True) + matching.FINE_REACH**2] = np.inf
    np.testing.assert_array_equal(matching.best_nearby(places, values, targets, known), costs.argmin(1))
