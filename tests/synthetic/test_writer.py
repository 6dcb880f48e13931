import io
import subprocess
import sys

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from skimage.morphology import skeletonize

from sigverify_gui.synthetic.corpus import png, write_corpus
from sigverify_gui.synthetic.writer import DEMO_SEED, Writer


def darkness(image):
    grey = np.asarray(image, np.float32)
    return 1 - grey / np.median(grey)


def ink(image):
    return darkness(image) > 0.35


def pen_width_px(image):
    # A skeleton counts a slanting line's length about a tenth short.
    return 0.9 * ink(image).sum() / skeletonize(ink(image)).sum()


def picture(image):
    """The blurred ink, with its place, turn and size taken out."""
    points = np.argwhere(ink(image)) @ [1j, 1]
    points -= points.mean()
    points /= np.sqrt((points**2).mean())
    counts = np.histogram2d(points.imag, points.real, (60, 120), [(-1.25, 1.25), (-2.5, 2.5)])[0]
    return cv2.GaussianBlur(counts / counts.sum(), (0, 0), 1.2)


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 2**32), st.integers(0, 1000), st.sampled_from([Writer.genuine, Writer.imitation]))
def test_any_signature_is_a_wide_grey_image_with_clear_margins(seed, number, sign):
    image = sign(Writer(seed), number)
    assert image.mode == "L"
    assert 680 <= image.width <= 940
    assert image.height < image.width
    assert 0.02 < ink(image).mean() < 0.12
    assert ink(image)[30:-30, 30:-30].sum() == ink(image).sum()


def test_a_sample_depends_only_on_its_seed_and_number():
    used = Writer(3)
    others = [used.genuine(0), used.imitation(1), Writer(4).genuine(1)]
    assert used.genuine(1) == Writer(3).genuine(1)
    assert used.imitation(1) == others[1]
    assert used.genuine(1) not in others


@pytest.mark.parametrize("scale", [0.5, 2])
@pytest.mark.parametrize("sign", [Writer.genuine, Writer.imitation])
def test_scale_scans_the_same_signature_at_another_resolution(sign, scale):
    plain, scaled = sign(Writer(1), 0), sign(Writer(1), 0, scale=scale)
    assert scaled.size == pytest.approx(np.multiply(plain.size, scale), abs=0.5)
    # The same patch of paper from each, because the whole sizes are rounded.
    coarse = [
        darkness(image.resize((340, 100), box=(0, 0, 680 * factor, 200 * factor))).ravel()
        for image, factor in ((plain, 1), (scaled, scale))
    ]
    assert np.corrcoef(coarse)[0, 1] > 0.98


def test_a_wider_pen_follows_the_same_path():
    plain, wide = Writer(1).genuine(0), Writer(1).genuine(0, pen=1.5)
    assert ink(wide)[ink(plain)].mean() > 0.99
    assert ink(wide).sum() / ink(plain).sum() == pytest.approx(1.5, abs=0.15)


@pytest.mark.parametrize("value", [0, -1, float("nan"), float("inf")])
@pytest.mark.parametrize("option", ["scale", "pen"])
def test_an_impossible_option_is_refused(option, value):
    with pytest.raises(ValueError, match="positive and finite"):
        Writer(0).genuine(0, **{option: value})


@pytest.mark.parametrize("seed", [DEMO_SEED, 0, 1, 2])
def test_imitations_lie_between_the_writer_and_other_writers(seed):
    writer = Writer(seed)
    mean = np.mean([picture(writer.genuine(number)) for number in range(8)], axis=0)

    def distance(images):
        return np.median([np.abs(picture(image) - mean).sum() for image in images])

    genuine = distance(writer.genuine(number) for number in range(8, 16))
    imitated = distance(writer.imitation(number) for number in range(8))
    unrelated = distance(Writer(100 + other).genuine(0) for other in range(8))
    assert 1.4 * genuine < imitated < 0.75 * unrelated


def test_paper_and_pen_do_not_give_imitations_away():
    def materials(sign):
        images = [sign(Writer(seed), 0) for seed in range(40)]
        measured = [(np.median(one), darkness(one)[ink(one)].mean(), pen_width_px(one)) for one in images]
        return np.mean(measured, axis=0)

    genuine, imitated = materials(Writer.genuine), materials(Writer.imitation)
    assert (np.abs(genuine - imitated) < [2, 0.02, 0.2]).all()
    assert 3.5 < genuine[2] < 4.5


def test_the_demo_signature_is_about_three_times_as_wide_as_tall():
    height, width = np.ptp(np.argwhere(ink(Writer(DEMO_SEED).genuine(0))), axis=0)
    assert width / height == pytest.approx(3, abs=0.5)


def test_a_png_keeps_the_pixels_and_says_what_it_is():
    image = Writer(0).genuine(0)
    stored = Image.open(io.BytesIO(png(image)))
    assert np.array_equal(stored, image)
    assert stored.info["dpi"] == pytest.approx((300, 300), abs=0.01)
    assert "Generated" in stored.info["Comment"]


def test_a_corpus_has_a_folder_for_each_writer(tmp_path):
    write_corpus(tmp_path, writers=2, genuine=2, forged=1, first_seed=7)
    assert sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.png")) == [
        f"writer 00{writer}/{name}.png" for writer in (1, 2) for name in ("forged/01", "genuine/01", "genuine/02")
    ]
    assert (tmp_path / "writer 001/genuine/02.png").read_bytes() == png(Writer(7).genuine(1))
    assert (tmp_path / "writer 002/forged/01.png").read_bytes() == png(Writer(8).imitation(0))


def test_generating_loads_no_slow_library():
    code = "import sys, sigverify_gui.synthetic as s; s.Writer(0).genuine(0); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "numba"} & set(loaded)
