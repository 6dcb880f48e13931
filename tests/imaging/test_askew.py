import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from sigverify_gui.imaging.files.page import Page
from sigverify_gui.imaging.ink import extract
from sigverify_gui.synthetic import Writer


def turned_ink(image, turn_deg):
    return extract(Page(image.rotate(turn_deg, Image.Resampling.BICUBIC, True, fillcolor=image.getpixel((0, 0))), None))


@pytest.mark.parametrize("sides", [4, 3])
@pytest.mark.parametrize("turn_deg", [7, -25, 60, 135])
def test_a_box_goes_at_any_turn_and_leaves_the_signature_as_it_would_be_without(turn_deg, sides):
    signature = Writer(57).genuine(0)
    plain = ImageOps.expand(signature, 60, signature.getpixel((0, 0)))
    boxed, right, bottom = plain.copy(), plain.width - 20, plain.height - 20
    ImageDraw.Draw(boxed).line([(20, 20), (right, 20), (right, bottom), (20, bottom), (20, 20)][: sides + 1], 50, 3)
    found, expected = turned_ink(boxed, turn_deg), turned_ink(plain, turn_deg)
    assert found.removed == ("printed lines",)
    assert found.zoom == pytest.approx(expected.zoom, rel=0.02)
    assert found.line.sampled(4).lengths.sum() == pytest.approx(expected.line.sampled(4).lengths.sum(), rel=0.03)


def test_a_writers_own_strokes_are_no_box_at_any_turn():
    turns = np.random.default_rng(0).uniform(5, 85, 25)
    assert [seed for seed, turn in enumerate(turns) if turned_ink(Writer(seed).genuine(0), turn).removed] == []
