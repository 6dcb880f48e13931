import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba.core.registry import cpu_target
from numpy.lib.stride_tricks import sliding_window_view

from sigverify_gui.imaging.separation import byte_products, convolution
from sigverify_gui.imaging.separation.byte_products import MOST_WEIGHT
from sigverify_gui.imaging.separation.convolution import Convolution, joined


def bordered(values):
    return np.pad(values, [(1, 1), (1, 1), (0, 0)]).astype(np.uint8)


@given(
    st.sampled_from([(1, 1), (3, 1), (3, 2), (4, 2)]),
    st.tuples(st.integers(1, 5), st.integers(1, 19)),
    st.sampled_from([4, 8, 16]),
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
    halving = Convolution.of(np.array([1, 0, 0, 0]).reshape(1, 4, 1, 1), np.zeros(1), np.ones(1), 1, 0)
    values = np.arange(8).reshape(1, 8, 1).repeat(4, 2)
    assert halving(bordered(values))[1, 1:-1, 0].tolist() == [0, 0, 1, 2, 2, 2, 3, 4]


def test_a_layer_refuses_features_with_other_channels():
    with pytest.raises(ValueError, match="does not fit"):
        Convolution.of(np.ones((1, 4, 3, 3)), np.zeros(1), np.zeros(1), 1, 0)(bordered(np.ones((2, 2, 2))))


def test_a_layer_refuses_a_weight_whose_products_some_processors_would_clip():
    with pytest.raises(ValueError, match="too large"):
        Convolution.of(np.full((1, 4, 1, 1), MOST_WEIGHT + 1), np.zeros(1), np.zeros(1), 1, 0)


@pytest.mark.parametrize(
    ("way", "needs"),
    [(byte_products._in_fours, "avx512vnni"), (byte_products._in_pairs, "avx2"), (byte_products._as_words, None)],
)
def test_each_processors_way_gives_the_plain_sums_even_of_the_largest_products(way, needs, monkeypatch):
    if needs and f"+{needs}" not in cpu_target.target_context.codegen().magic_tuple()[2].split(","):
        pytest.skip(f"the processor has no {needs}")
    monkeypatch.setattr(convolution, "products_for", lambda _: byte_products.Products(way, 4))
    monkeypatch.setattr(convolution, "_convolve", numba.njit(convolution._convolve.py_func))
    random = np.random.default_rng(0)
    values, weights = random.integers(256, size=(3, 5, 4)), random.integers(-MOST_WEIGHT, MOST_WEIGHT + 1, (16, 4))
    values[0], weights[0], weights[1] = 255, MOST_WEIGHT, -MOST_WEIGHT
    found = Convolution.of(weights[..., None, None], np.zeros(16), np.full(16, 10), 1, 128)(bordered(values))
    assert np.array_equal(found, bordered(np.rint(values @ weights.T / 2**10) + 128))


def test_joining_repeats_each_coarse_cell_over_four_fine_ones():
    random = np.random.default_rng(0)
    coarse, fine = random.integers(256, size=(2, 3, 16)), random.integers(256, size=(4, 6, 16))
    expected = np.concatenate([coarse.repeat(2, 0).repeat(2, 1), fine], 2)
    assert np.array_equal(joined(bordered(coarse), bordered(fine)), bordered(expected))
