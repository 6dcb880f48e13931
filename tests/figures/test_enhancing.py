import numpy as np
import pytest

from sigverify_gui.figures.comparison.enhancing import Enhancement
from sigverify_gui.figures.scene import Picture
from sigverify_gui.figures.verification.batch import shared_letters


def test_a_channel_hides_ink_of_its_colour_and_contrast_darkens_faint_ink():
    pixels = np.full((8, 8, 3), 200, np.uint8)
    pixels[1, 1], pixels[2, 2] = (200, 40, 40), 180
    picture = Picture(pixels, np.eye(3))
    assert Enhancement().of(picture) is picture
    assert Enhancement(channel=1).of(picture).pixels[1, 1] == 200
    assert Enhancement(channel=3).of(picture).pixels[1, 1] == 40
    assert Enhancement(1, contrast=4).of(picture).pixels.diagonal()[:3].tolist() == [255, 255, 255 - 102]
    assert pixels[2, 2, 0] == 180


@pytest.mark.parametrize(
    ("names", "shared"),
    [
        (["scan_2019_0041.png", "scan_2019_0057.png"], (len("scan_2019_"), len(".png"))),
        (["will.png", "wish.tif"], (0, 0)),
        (["same.png", "same.png"], (0, 0)),
    ],
)
def test_the_batch_table_can_drop_what_every_name_shares(names, shared):
    assert shared_letters(names) == shared
