import numpy as np
import pytest

from sigverify_gui.strokes import describe
from sigverify_gui.strokes.histograms import CELL_SIGMA, angle_votes, cell_histograms


def gaussian_sum(sources, votes, at, cell, side):
    offsets = (np.arange(side) - (side - 1) / 2) * cell
    centres = at[:, None] + np.array([(down, right) for down in offsets for right in offsets])
    apart = np.square(centres[:, :, None] - sources).sum(-1)
    variance = (CELL_SIGMA * cell) ** 2 + (cell / 2) ** 2 / 6  # reading a grid bilinearly adds its step squared over 6
    pooled = (np.exp(-0.5 * apart / variance) @ votes).reshape(len(at), -1)
    return np.sqrt(pooled / pooled.sum(1, keepdims=True))


@pytest.mark.parametrize(("cell", "side", "bins"), [(2.5, 4, 12), (9.0, 3, 8), (40.0, 4, 12)])
def test_histograms_are_a_gaussian_sum_over_the_cells(cell, side, bins):
    random = np.random.default_rng(0)
    sources = random.uniform(-1, 1, (150, 2)) * (3 * cell, 5 * cell) + (31, -17)
    votes = angle_votes(random.random(150), random.uniform(0.5, 2, 150), bins, 0.65)
    found, expected = (pool(sources, votes, sources[:40], cell, side) for pool in (cell_histograms, gaussian_sum))
    np.testing.assert_allclose(np.linalg.norm(found, axis=1), 1, atol=1e-5)
    shifted = gaussian_sum(sources, votes, sources[:40] + cell / 4, cell, side)
    assert np.linalg.norm(found - expected, axis=1).max() < 0.07 < np.linalg.norm(found - shifted, axis=1).min()


def test_cells_run_by_rows_and_then_bins():
    votes = np.float32([[0, 0, 1]])
    found = cell_histograms(np.array([[-10.0, 10.0]]), votes, np.zeros((1, 2)), 10.0, 3).reshape(3, 3, 3)
    assert np.unravel_index(found.argmax(), found.shape) == (0, 2, 2)


def test_a_point_far_from_every_vote_has_an_empty_histogram():
    found = cell_histograms(np.zeros((1, 2)), np.ones((1, 8), np.float32), np.array([[-90.0, 200.0]]), 5.0, 3)
    np.testing.assert_array_equal(found, np.zeros((1, 72)))


@pytest.mark.parametrize("turns", [0, 1, -2])
def test_a_vote_wraps_round_the_bins(turns):
    found = angle_votes(np.array([float(turns)]), np.array([3.0]), 8, 0.7)
    np.testing.assert_allclose(found[0], 3 * np.exp(-0.5 * (np.array([0, 1, 2, 3, 4, 3, 2, 1]) / 0.7) ** 2), atol=1e-6)


@pytest.mark.parametrize("name", ["_DIRECTION_WAVES", "_BEND_WAVES", "_END_WAVES"])
def test_the_waves_are_orthonormal_and_the_first_is_flat(name):
    waves = getattr(describe, name)
    np.testing.assert_allclose(waves.T @ waves, np.eye(waves.shape[1]), atol=1e-5)
    np.testing.assert_allclose(waves[:, 0], len(waves) ** -0.5, atol=1e-6)
