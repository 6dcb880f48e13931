import numpy as np

from sigverify_gui.base.kernels import kernel


@kernel
def _classify(top, bottom):
    return np.isnan(top / bottom), np.isinf(top / bottom)


def test_infinity_and_nan_keep_their_meaning():
    assert [_classify(*pair) for pair in [(0.0, 0.0), (1.0, 0.0), (1.0, 2.0)]] == [(1, 0), (0, 1), (0, 0)]
