import numpy as np
import pytest

from sigverify_gui.strokes.trace import spaced


@pytest.mark.parametrize("count", [0, 1, 300])
def test_spacing_keeps_what_brute_force_keeps(count):
    points, kept = np.random.default_rng(0).normal(0, 2, (count, 2)).cumsum(0), []
    for index, point in enumerate(points):
        if all(np.linalg.norm(point - points[other]) >= 5.5 for other in kept):
            kept.append(index)
    assert spaced(points, 5.5).tolist() == kept
