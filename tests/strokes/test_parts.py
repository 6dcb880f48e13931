"""A part of a signature is found and put back where it was cut from."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import read_ink
from sigverify_gui.strokes.describe import describe, outline
from sigverify_gui.strokes.parts import fit_parts, parts_of
from sigverify_gui.strokes.trace import RADIUS, trace
from sigverify_gui.strokes.warp import Warp
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.synthetic.writer import Writer


def traced(pixels):
    return trace(read_ink(Source.from_bytes("a.png", png(Image.fromarray(pixels)))))


@pytest.fixture(scope="module")
def pixels():
    return np.asarray(Writer(57).genuine(0))


@pytest.fixture(scope="module")
def whole(pixels):
    return traced(pixels)


def test_a_whole_signature_is_no_part_of_itself(whole):
    fit = fit_parts(whole, [0], parts_of([whole]))
    assert fit.gain < 0 and fit.warp is None


@pytest.mark.parametrize("side", [-1, 1])
@pytest.mark.parametrize("missing", [0.17, 0.37, 0.5])
def test_a_part_is_put_back_on_the_line_that_it_was_cut_from(pixels, whole, side, missing):
    along = side * np.indices(pixels.shape)[1]
    covered = along > np.quantile(along[pixels < 150], 1 - missing)
    part = traced(np.where(covered, np.median(pixels), pixels).astype(np.uint8))
    placed = fit_parts(part, [0], parts_of([whole])).warp.of(part).samples.points
    gaps = np.linalg.norm(placed[:, None] - whole.samples.points, axis=2).min(1)
    assert np.median(gaps) < 0.02 * RADIUS


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.floats(-180, 180), st.floats(0.5, 1.5), st.floats(-1, 1))
def test_the_outline_after_a_warp_is_that_of_the_full_description(whole, turn, stretch, shift):
    warp = Warp.turning(turn).then(Warp(np.diag([1, stretch]), np.array([shift, 0.3])))
    quick, full = outline(whole, warp, whole.scored), describe(warp.of(whole), 0, whole.scored).outline
    assert np.allclose(quick.points, full.points, atol=1e-5) and np.allclose(quick.coarse, full.coarse, atol=1e-4)
