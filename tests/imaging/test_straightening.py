"""Straightening, against a pinhole camera whose every setting is known."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.imaging.files.page import Page
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import extract, read_ink
from sigverify_gui.imaging.region import SignatureRegion
from sigverify_gui.imaging.straightening import finding
from sigverify_gui.imaging.straightening.camera import in_order, rectangle_seen
from sigverify_gui.imaging.straightening.finding import find_straightening
from sigverify_gui.imaging.straightening.perspective import Straightening
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.synthetic.pages import cheque, letter, sheet
from sigverify_gui.synthetic.photographs import Photograph, photograph
from sigverify_gui.synthetic.writer import Writer

QUICK = settings(max_examples=40, deadline=None, derandomize=True)
TRAPEZIUM = (300, 200), (900, 240), (1100, 1000), (100, 900)


def corners_of(width, height):
    return [(0, 0), (width, 0), (width, height), (0, height)]


def square_after(photo, straightening, place):
    """Return the height of a small square of the page over its width, as a complex number: 1j if it is true."""
    points = straightening.straightened(photo.at(np.array([(0, 0), (1, 0), (0, 1)]) + place)[:, ::-1] - 0.5)
    across, down = (points[1:] - points[0]) @ (1j, 1)
    return down / across


@QUICK
@given(st.integers(100, 400), st.floats(25, 45), st.floats(30, 60), st.floats(24, 45))
def test_four_corners_give_the_true_proportions_of_any_sheet(width, tilt, azimuth, lens):
    small = photograph(Image.new("L", (width, 200)), tilt, azimuth, lens_mm=lens, size=(30, 40))
    corners = in_order(100 * small.at(corners_of(width, 200)))
    seen = rectangle_seen(corners, (3000, 4000))
    assert seen.proportion == pytest.approx(width / 200, rel=0.02)
    assert seen.tilt_deg == pytest.approx(tilt, abs=2)


@pytest.mark.parametrize(("azimuth", "assumed"), [(0, True), (45, False)])
def test_it_knows_when_the_proportions_rest_on_an_assumed_camera(azimuth, assumed):
    small = photograph(Image.new("L", (150, 200)), 40, azimuth, size=(30, 40))
    found = Straightening.of("corners", in_order(100 * small.at(corners_of(150, 200))), (3000, 4000))
    assert found.camera_assumed == ("assumptions" in found.caveat.message) == assumed


@QUICK
@given(st.integers(0, 3), st.booleans())
def test_corners_in_any_order_round_the_sheet_neither_mirror_nor_turn_it(start, backwards):
    assert in_order(np.roll(TRAPEZIUM, start, 0)[:: -1 if backwards else 1]) == TRAPEZIUM


@pytest.mark.parametrize(
    "corners",
    [[(0, 0), (99, 99), (99, 0), (0, 99)], [(0, 0), (99, 0), (30, 30), (0, 99)], [(5, 5)] * 4, [(0, 0), (99, 0)]],
)
def test_corners_that_bound_no_sheet_are_refused(corners, scans):
    with pytest.raises(NotAssessable, match="do not bound a sheet"):
        read_ink(SignatureRegion(Source.from_path(scans.genuine), straighten=tuple(corners)))


@QUICK
@given(st.floats(0, 1200), st.floats(0, 1200))
def test_the_two_mappings_undo_each_other(row, column):
    found, point = Straightening.of("corners", TRAPEZIUM, (1200, 1200)), np.array([[row, column]])
    assert found.on_photograph(found.straightened(point)) == pytest.approx(point, abs=1e-6)
    reached = found.straightened(np.array(TRAPEZIUM)[:, ::-1] - 0.5)[:, ::-1] + 0.5
    assert reached == pytest.approx(np.array(corners_of(*found.size)), abs=1e-6)


def test_a_signature_beyond_the_horizon_is_refused(on_desk):
    left, top, right, _ = on_desk.box
    middle = (left + right) // 2
    corners = (middle - 200, top - 200), (middle + 200, top - 200), (middle + 100, top - 80), (middle - 100, top - 80)
    with pytest.raises(NotAssessable, match="cannot be straightened"):
        read_ink(SignatureRegion(Source.from_path(on_desk.path), box=on_desk.box, straighten=corners))


@pytest.mark.parametrize("desk", [40, 200])
@pytest.mark.parametrize("make", [letter, cheque])
def test_a_sheet_on_a_desk_is_found_by_its_edges(make, desk):
    page = make(1).image
    photo = photograph(page, 30, 50, -6, lens_mm=33, desk=desk)
    found = find_straightening(Page(photo.image, None))
    assert found.basis == "edges"
    assert np.array(found.corners) == pytest.approx(photo.at(corners_of(*page.size)), abs=2)
    assert square_after(photo, found, (500, 500)) == pytest.approx(1j, abs=0.02)


def test_a_thumb_on_an_edge_and_a_corner_out_of_frame_do_not_move_the_corners(on_desk):
    true = on_desk.photo.at(corners_of(*on_desk.flat.image.size))
    image, (x, y) = on_desk.photo.image.copy(), true[:2].mean(0)
    ImageDraw.Draw(image).ellipse((x - 60, y - 90, x + 60, y + 90), 90)
    found = find_straightening(Page(image.crop((0, 0, int(true[:, 0].max()) - 30, image.height)), None))
    assert np.array(found.corners) == pytest.approx(true, abs=2)


@pytest.mark.parametrize("roll", [5, 90])
@pytest.mark.parametrize("page", [letter(2).image, sheet(2, ruled=True).image], ids=["type", "rules"])
def test_without_edges_it_is_found_by_its_print(page, roll):
    photo = photograph(page, 30, -40, roll, framed=(80, 150, page.width - 80, 1400), desk=255)
    found = find_straightening(Page(photo.image, None))
    assert found.basis == "print"
    assert square_after(photo, found, (500, 1200)) == pytest.approx(1j, abs=0.04)


@pytest.mark.parametrize("ground", ["white", "black"])
@pytest.mark.parametrize("turn", [0, 2, 17, 90])
def test_a_flat_scan_is_left_as_it_is_however_it_is_turned(turn, ground):
    for document in (letter(4, dpi=120), sheet(4, count=6, ruled=True, dpi=120), cheque(4, dpi=120)):
        turned = document.image.rotate(turn, Image.Resampling.BILINEAR, True, fillcolor=ground)
        assert find_straightening(Page(turned, None)) is None


def test_spacing_that_grows_down_a_square_page_is_no_perspective():
    page, line = Image.new("L", (1800, 2400), 255), letter(1).image.crop((190, 335, 1500, 380))
    for row in range(25):
        page.paste(line, (200, round(200 + 50 * row + 0.6 * row**2)))
    assert find_straightening(Page(page, None)) is None


def test_paper_that_was_cut_askew_is_no_perspective():
    outline = [(140, 120), (1520, 120), (1600, 2200), (60, 2200)]
    cut = Image.new("L", (1654, 2338))
    ImageDraw.Draw(cut).polygon(outline, 255)
    assert find_straightening(Page(cut, None))
    assert find_straightening(Page(cut, 200)) is None  # it lies on a scanner's bed
    cut.paste(letter(1).image.crop((150, 150, 1350, 1600)), (250, 300))
    assert find_straightening(Page(cut, None)) is None  # its print is square


def test_a_crop_is_not_searched_and_a_page_only_once(monkeypatch):
    searched, find = [], finding.find_lines
    monkeypatch.setattr(finding, "find_lines", lambda grey: searched.append(1) or find(grey))
    assert read_ink(Source.from_bytes("crop.png", png(Writer(77).genuine(0, scale=2)))).straightening is None
    assert not searched
    will = letter(77, signatures=2)
    source = Source.from_bytes("will.png", png(will.image))
    assert [read_ink(SignatureRegion(source, box=box)).straightening for box in will.boxes] == [None, None]
    assert searched == [1]


def test_the_straightened_line_lies_on_the_flat_pages_line(on_desk):
    flat = extract(Page(on_desk.flat.image, 200), on_desk.flat.boxes[0])
    source = Source.from_path(on_desk.path)
    ink, unchanged = (
        read_ink(SignatureRegion(source, box=on_desk.box, straighten=how)) for how in ("automatic", "off")
    )

    def gap(one, other):
        return np.linalg.norm(one[:, None] - other, axis=2).min(1).mean()

    def centred(ink):
        return ink.line.points - (ink.line.points.min(0) + ink.line.points.max(0)) / 2

    assert gap(centred(ink), centred(flat)) < 2 < 5 < gap(centred(unchanged), centred(flat))
    back = Photograph(on_desk.flat.image, np.linalg.inv(on_desk.photo.homography))
    on_paper = back.at(ink.on_page(ink.line.points)[:, ::-1] + 0.5)
    assert gap(on_paper, flat.on_page(flat.line.points)[:, ::-1] + 0.5) < 0.7
    assert ink.from_page(ink.on_page(ink.line.points)) == pytest.approx(ink.line.points, abs=1e-3)
    assert (ink.box, ink.scan.box) == (unchanged.box, unchanged.scan.box)
    assert ink.digest != unchanged.digest


def test_straightening_gives_no_scale_and_no_grey_levels(on_desk):
    page = Page(on_desk.photo.image.point(lambda level: 255 * (level > 150)), 300)
    ink = extract(page, on_desk.box, (), find_straightening(Page(on_desk.photo.image, None)))
    assert (ink.dpi, ink.has_grey_levels) == (None, False)
