import numpy as np
import pytest
from scipy.spatial.distance import cdist

from sigverify_gui.strokes.ink_pattern import CROWDING_SIGMA, _crowding


@pytest.mark.parametrize("count", [1, 2, 7, 400])
@pytest.mark.parametrize("decimals", [0, 6], ids=["with ties", "without"])
def test_crowding_is_the_sum_over_every_pair_within_reach(count, decimals):
    random = np.random.default_rng(count)
    points = (random.random((count, 2)) * (2, 5) * np.sqrt(count)).round(decimals)
    lengths = random.uniform(0.5, 2, count)
    squares = cdist(points, points, "sqeuclidean")
    weights = np.exp(-squares / (2 * CROWDING_SIGMA**2)) * (squares < (4 * CROWDING_SIGMA) ** 2)
    np.testing.assert_allclose(_crowding(points, lengths.copy()), weights @ lengths, rtol=1e-9)
