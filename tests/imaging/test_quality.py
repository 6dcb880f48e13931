import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.imaging.ink import WORKING_RADIUS_PX, read_ink
from sigverify_gui.imaging.quality import judge
from sigverify_gui.imaging.region import SignatureRegion


@pytest.fixture
def warned(saved):
    return lambda image: [
        one.code for one in read_ink(SignatureRegion(saved(image), None, (0, 0, *image.size))).caveats
    ]


def test_small_writing_gets_a_warning_and_smaller_none_at_all(saved, warned, signature):
    def of_radius(radius_px):
        return ImageOps.scale(signature, radius_px * zoom / WORKING_RADIUS_PX, Image.Resampling.LANCZOS)

    zoom = read_ink(saved(signature)).zoom
    assert (warned(of_radius(50)), warned(of_radius(38))) == ([], ["low-resolution"])
    with pytest.raises(NotAssessable, match="higher resolution"):
        warned(of_radius(26))


def test_a_cut_through_the_writing_is_clipped_but_a_tight_crop_is_not(warned, signature):
    left, top, right, bottom = signature.point(lambda level: level < 150).getbbox()
    assert warned(signature.crop((left, top, right, bottom))) == []
    assert warned(signature.crop((0, 0, signature.width, round(0.4 * top + 0.6 * bottom)))) == ["clipped"]


def test_a_blank_band_through_the_writing_is_clipped_but_a_scratch_is_not(warned, signature):
    def with_band(rows):
        pixels = np.array(signature)
        middle = int(np.median(np.nonzero(pixels < 150)[0]))
        pixels[middle - rows // 2 : middle + rows // 2] = np.median(pixels)
        return Image.fromarray(pixels)

    assert (warned(with_band(24)), warned(with_band(2))) == (["clipped"], [])


def test_one_shallow_curve_is_little_ink(all_kept):
    image = Image.new("L", (500, 300), 255)
    ImageDraw.Draw(image).arc((-50, 100, 550, 600), 225, 315, 0, 4)
    assert [one.code for one in read_ink(all_kept(image)).caveats] == ["little-ink"]


def test_many_rules_through_the_writing_are_overprinting(warned, signature):
    image = ImageOps.expand(signature, (60, 0), int(np.median(signature)))
    for row in range(20, image.height, 30):
        ImageDraw.Draw(image).line([0, row, image.width, row], 60, 4)
    assert warned(image) == ["overprinted"]


def test_the_mended_share_is_stated():
    def judged(share):
        return judge(100, 20, share, 0)

    (caveat,) = judged(0.5)
    assert (judged(0.15), caveat.code, caveat.withholds) == ([], "overprinted", False)
    assert "50%" in caveat.message
