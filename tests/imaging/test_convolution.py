import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

from sigverify_gui.imaging.separation.convolution import Convolution, joined


def bordered(values):
    return np.pad(values, [(1, 1), (1, 1), (0, 0)]).astype(np.int16)


@given(
    st.sampled_from([(1, 1), (3, 1), (3, 2), (4, 2)]),
    st.tuples(st.integers(1, 5), st.integers(1, 11)),
    st.sampled_from([2, 4, 16]),
    st.integers(1, 40),
    st.sampled_from([0, 128]),
    st.integers(0, 99),
)
def test_a_layer_gives_what_the_plain_sums_do(window, cells, inputs, outputs, zero, seed):
    (size, stride), random = window, np.random.default_rng(seed)
    values = random.integers(256, size=(stride * cells[0], stride * cells[1], inputs))
    weights = random.integers(-63, 64, (outputs, inputs, size, size))
    biases, shifts = random.integers(-9999, 9999, outputs), random.integers(5, 12, outputs)
    reach = (size - 1) // 2
    padded = np.pad(values, [(reach, reach), (reach, reach), (0, 0)])
    windows = sliding_window_view(padded, (size, size), (0, 1))[::stride, ::stride]
    sums = np.einsum("rcijk,oijk->rco", windows, weights) + biases
    found = Convolution.of(weights, biases, shifts, stride, zero)(bordered(values))
    assert np.array_equal(found[..., :outputs], bordered((np.rint(sums / 2**shifts) + zero).clip(0, 255)))


def test_halves_are_rounded_to_even():
    halving = Convolution.of(np.array([1, 0]).reshape(1, 2, 1, 1), np.zeros(1), np.ones(1), 1, 0)
    values = np.arange(8).reshape(1, 8, 1).repeat(2, 2)
    assert halving(bordered(values))[1, 1:-1, 0].tolist() == [0, 0, 1, 2, 2, 2, 3, 4]


def test_a_layer_refuses_features_with_other_channels():
    with pytest.raises(ValueError, match="does not fit"):
        Convolution.of(np.ones((1, 4, 3, 3)), np.zeros(1), np.zeros(1), 1, 0)(bordered(np.ones((2, 2, 2))))


def test_joining_repeats_each_coarse_cell_over_four_fine_ones():
    random = np.random.default_rng(0)
    coarse, fine = random.integers(256, size=(2, 3, 5)), random.integers(256, size=(4, 6, 5))
    expected = np.concatenate([coarse.repeat(2, 0).repeat(2, 1), fine], 2)
    assert np.array_equal(joined(bordered(coarse), bordered(fine)), bordered(expected))
