import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.ndimage import gaussian_filter
from skimage.transform import radon

from sigverify_gui.imaging.tracing.line import CentreLine
from sigverify_gui.retinas.radon import mirrored, observe, sinogram, within

ANGLES = 24
SHAPES = [(31, 45), (32, 46), (45, 32), (32, 31)]


def centred(projections, reach=200):
    middle = projections.shape[1] // 2
    return np.pad(projections, [(0, 0), (reach, reach)])[:, middle : middle + 2 * reach + 1]


def ours(image):
    points = np.argwhere(image) - np.array(image.shape) // 2
    return centred(sinogram(points.astype(float), image[image != 0], ANGLES, 1))


def oracle(image, turn_deg=180):
    return centred(radon(image, np.arange(0, turn_deg, 180 / ANGLES), circle=False, preserve_range=True).T)


def blots(shape):
    image = np.zeros(shape)
    image[8:11, 8:-8], image[8:-8, 9], image[-10, -12] = 1, 2, 9
    return gaussian_filter(image, 1.5)


def frames_of(projections, beams):
    return observe(np.ascontiguousarray(projections, np.float32), beams)


@pytest.mark.parametrize("shape", SHAPES)
def test_an_asymmetric_image_projects_as_in_scikit_image(shape):
    image = blots(shape)
    expected = oracle(image)
    assert np.abs(ours(image) - expected).sum() < 0.02 * expected.sum()
    np.testing.assert_allclose(ours(image)[:: ANGLES // 2], expected[:: ANGLES // 2], atol=1e-3)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("pixel", [(3, 20), (-2, 1), (16, 16)])
def test_one_pixel_follows_the_same_sine_as_in_scikit_image(shape, pixel):
    image = np.zeros(shape)
    image[pixel] = 1
    found, expected = (one @ np.arange(one.shape[1]) / one.sum(1) for one in (ours(image), oracle(image)))
    assert found == pytest.approx(expected, abs=0.12)


@given(arrays(float, (5, 2), elements=st.floats(-400, 400)), st.integers(1, 32))
def test_every_angle_holds_all_the_ink_in_its_true_place(points, pen_px):
    weights, turns = np.arange(1.0, 6), np.arange(ANGLES) * np.pi / ANGLES
    found = sinogram(points, weights, ANGLES, pen_px).astype(float)
    row, column = np.average(points, 0, weights)
    assert found.min() >= 0
    assert found.sum(1) == pytest.approx(15 * pen_px, rel=1e-5)
    middles = found @ np.arange(found.shape[1]) / found.sum(1) - found.shape[1] // 2
    assert middles == pytest.approx(column * np.cos(turns) - row * np.sin(turns), abs=1e-3)


@pytest.mark.parametrize("pen_px", [6, 13])
def test_a_centre_line_projects_like_the_stroke_drawn_that_wide(pen_px):
    along = np.linspace(0, 1, 300)
    points = np.column_stack([45 * np.sin(5 * along) + 20 * along, 200 * along - 100])
    fine = np.zeros((161 * 8, 241 * 8), np.uint8)
    path = np.rint((points + np.array([80.5, 120.5])) * 8 - 0.5).astype(np.int32)[:, ::-1]
    cv2.polylines(fine, [path], False, 1, 8 * pen_px - 1)
    expected = oracle(fine.reshape(161, 8, 241, 8).mean((1, 3)))
    samples = CentreLine(points, np.array([0, 300])).sampled(1.5)

    def error(width):
        found = centred(sinogram(samples.points, samples.lengths, ANGLES, width)) * pen_px / width
        return np.abs(found - expected).sum() / expected.sum()

    assert error(pen_px) < 0.06  # mostly the round ends, which a centre line lacks
    assert error(pen_px) < min(error(pen_px - 3), error(pen_px + 3))


@pytest.mark.parametrize("beams", [8, 33, 240])
def test_frames_are_the_projections_less_their_zeros_stretched_and_scaled(beams):
    random = np.random.default_rng(beams)
    projections = random.uniform(1, 9, (6, 50)) * (random.random((6, 50)) < 0.5)
    projections[0], projections[1] = np.arange(50) + 1, 3 * (np.arange(50) == 49)
    kept = [row[row > 0] for row in projections]
    half = np.array([np.interp(np.linspace(0, len(row) - 1, beams), np.arange(len(row)), row) for row in kept])
    whole = np.vstack([half, np.fliplr(half)])
    np.testing.assert_allclose(mirrored(frames_of(projections, beams)), whole / whole.std(), atol=1e-4)


def test_the_mirrored_frames_are_the_second_half_of_the_turn():
    image = blots((31, 45))
    half, whole = (frames_of(oracle(image, turn_deg).round(6), 64) for turn_deg in (180, 360))
    np.testing.assert_allclose(mirrored(half), whole, atol=1e-4)


def test_no_ink_gives_zeros():
    assert not frames_of(sinogram(np.empty((0, 2)), np.empty(0), ANGLES, 13), 16).any()


def test_a_retina_is_a_disc_that_includes_its_rim():
    offsets, centre = np.array([[3.0, 4], [4, 4], [0, -5], [-5.1, 0], [0, 0]]), np.array([10.0, -20])
    points, weights, total = within(offsets + centre, np.arange(5.0), centre, 5)
    assert points.tolist() == [[3, 4], [0, -5], [0, 0]]
    assert (weights.tolist(), total) == ([0, 2, 4], 6)
