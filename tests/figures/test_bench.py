from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from sigverify_gui.case.markup import Mark, Overlay
from sigverify_gui.case.state import Notes
from sigverify_gui.figures.comparison.marks import reading
from sigverify_gui.figures.comparison.measurements import measurements, sizes
from sigverify_gui.figures.comparison.overlay import Superimposed
from sigverify_gui.figures.comparison.signature import Placed
from sigverify_gui.figures.scene import Picture
from sigverify_gui.figures.verification.batch import Batch
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import read_ink
from sigverify_gui.retinas.settings import RetinaSettings
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.synthetic.writer import Writer


def ink_of(image):
    return read_ink(Source.from_bytes("drawn.png", png(image)))


@pytest.mark.parametrize("turn_deg", [0, 25])
def test_an_ellipse_has_its_known_width_height_and_length(all_kept, turn_deg):
    image = Image.new("L", (1000, 800), 250)
    ImageDraw.Draw(image).ellipse((197, 247, 802, 552), outline=20, width=6)
    found = sizes(read_ink(all_kept(image.rotate(-turn_deg, Image.Resampling.BICUBIC, fillcolor=250))), turn_deg)
    # 600 by 300 pixels at 300 dpi. The perimeter is 4a E(3/4), with the elliptic integral E(3/4) = 1.21106.
    assert found == pytest.approx([50.8, 25.4, 4 * 25.4 * 1.21106, 2, 2 * 1.21106], rel=0.01)


def test_the_table_places_a_value_against_the_range_and_follows_a_scale_set_by_hand(combined):
    item = combined.state.questioned[0]
    halved = replace(item, notes=Notes(dpi=600))
    usual, small = (measurements(combined, shown).rows for shown in (item, halved))
    assert float(small[0][1].split()[0]) == pytest.approx(float(usual[0][1].split()[0]) / 2, abs=0.1)
    assert [row[4] for row in small[:3]] == ["▼ below"] * 3
    assert small[3:] == usual[3:]
    without_scale = {reference.region: replace(ink, dpi=None) for reference, ink in combined.counted_references()}
    unscaled = measurements(replace(combined, held=without_scale), item)
    assert (unscaled.rows[0][2], "known for 0 of the references" in unscaled.note) == ("no scale", True)


@given(st.floats(-180, 180), st.floats(0, 900), st.floats(0, 400))
def test_a_place_on_the_page_survives_the_way_to_the_view_and_back(combined, turn_deg, x, y):
    placed = Placed(combined.ink(combined.state.questioned[0]), turn_deg, RetinaSettings())
    np.testing.assert_allclose(placed.on_page(placed.from_page(np.array([[x, y]]))), [[x, y]], atol=1e-6)


def test_rulers_and_protractors_read_worked_examples():
    assert [reading(Mark("Q1", "ruler", ((0, 0), (300, 400))), dpi) for dpi in (254, None)] == ["50.0 mm", "500 px"]
    for end, angle in (((5, 5), "45°"), ((5, -5), "45°"), ((-3, 0), "180°"), ((-1, 1), "135°")):
        assert reading(Mark("Q1", "angle", ((7, 7), (9, 7), (0, 0), end)), None) == angle


@pytest.mark.parametrize("pixels_per_unit", [0.25, 2])
def test_an_upright_patch_keeps_a_spot_in_its_place(pixels_per_unit):
    pixels = np.full((81, 121), 255, np.uint8)
    pixels[16:32, 80:96] = 0
    quarter_turn = Picture(pixels, np.array([[0.0, -1, 100], [1, 0, 0]]))
    patch = quarter_turn.upright((0, 0, 120, 120), pixels_per_unit)
    weights = 255.0 - patch.pixels
    centre = [(weights * grid).sum() / weights.sum() + 0.5 for grid in np.indices(weights.shape)[::-1]]
    np.testing.assert_allclose(patch.matrix @ [*centre, 1], (76, 88), atol=0.8)


def test_a_stretched_copy_coincides_in_the_overlay_and_another_signature_does_not():
    writer = Writer(57)
    image = writer.genuine(0)
    copy = image.resize((round(1.05 * image.width), image.height)).rotate(
        40, Image.Resampling.BICUBIC, True, fillcolor=245
    )
    placed, overlay = Placed(ink_of(image), 0, RetinaSettings()), Overlay("Q1", "K1")

    def coloured(other, overlay=overlay):
        pixels = Superimposed(placed, ink_of(other)).figure(overlay).layers[0].pixels.astype(int)
        return np.count_nonzero(np.abs(pixels[..., 0] - pixels[..., 2]) > 100) / np.count_nonzero(pixels.min(2) < 150)

    assert coloured(copy) < 0.05
    assert min(coloured(writer.genuine(1)), coloured(copy, replace(overlay, shift=(0.02, 0)))) > 0.3


def test_the_alarms_expected_by_chance_are_the_count_times_the_rate(combined):
    batch = Batch.of(replace(combined, state=replace(combined.state, questioned=combined.state.questioned[:1] * 1000)))
    assert f"about {1000 * combined.threshold().genuine_rejected.expected:.0f} of them" in batch.by_chance(combined)
