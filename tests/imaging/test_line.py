import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter1d

from sigverify_gui.imaging.tracing.line import CentreLine, turn_matrix

whole_points = st.tuples(st.integers(-9, 9), st.integers(-9, 9))


def line_of(strokes):
    return CentreLine(np.concatenate(strokes, dtype=float), np.cumsum([0, *map(len, strokes)]))


def test_a_quarter_turn_takes_right_to_up():
    moved = line_of([[(0, 0), (0, 1)]]).moved(turn_matrix(90), np.array([10, 20]))
    np.testing.assert_allclose(moved.points, [[10, 20], [9, 20]])


@given(st.lists(st.lists(whole_points, min_size=1, max_size=6), min_size=1, max_size=4), st.floats(0.3, 30))
def test_samples_are_the_middles_of_equal_pieces_of_each_stroke(strokes, spacing):
    line = line_of(strokes)
    samples = line.sampled(spacing)
    assert np.linalg.norm(samples.steps, axis=1) == pytest.approx(samples.lengths)
    for stroke, first, end in zip(line.strokes(), samples.starts[:-1], samples.starts[1:], strict=True):
        along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(stroke, axis=0), axis=1))]
        edges = np.linspace(0, along[-1], int(np.ceil(along[-1] / spacing)) + 1)
        middles = np.column_stack([np.interp((edges[1:] + edges[:-1]) / 2, along, axis) for axis in stroke.T])
        np.testing.assert_allclose(samples.points[first:end], middles, atol=1e-9)
        assert samples.lengths[first:end] == pytest.approx(np.diff(edges))


def test_steps_point_along_the_stroke():
    steps = line_of([[(0, 0), (0, 2), (-2, 2)]]).sampled(2).steps
    assert steps.tolist() == [[0, 2], [-2, 0]]


def test_smoothing_is_gaussian_within_a_stroke_and_leaves_its_ends():
    strokes = np.random.default_rng(0).normal(size=(2, 30, 2))
    for before, after in zip(strokes, line_of(strokes).smoothed(2.0).strokes(), strict=True):
        np.testing.assert_allclose(after[6:-6], gaussian_filter1d(before, 2, axis=0, truncate=3)[6:-6])
        assert np.array_equal(after[[0, -1]], before[[0, -1]])
