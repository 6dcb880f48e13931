import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps
from scipy.spatial import KDTree

from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.imaging.detection.locate import survey
from sigverify_gui.imaging.files.page import read_page
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import Ink, ink_or_reason, read_ink
from sigverify_gui.imaging.intake import known_signatures
from sigverify_gui.imaging.refusals import has_no_signature, is_unsigned, needs_choice
from sigverify_gui.imaging.region import SignatureRegion

TURN = np.linspace(0, 2 * np.pi, 4000)
SHAPES = {
    "loop": np.column_stack([130 + 70 * np.sin(TURN), 260 + 150 * np.cos(TURN)]),
    "wave": np.column_stack([120 + 50 * np.sin(2.5 * TURN) + 6 * TURN, 70 + 60 * TURN]),
    "eight": np.column_stack([140 + 75 * np.sin(2 * TURN), 240 + 160 * np.cos(TURN)]),
}


def drawn(path, scale, pen_px):
    """Return a path drawn with a round pen, each pixel as dark as it is covered."""
    shape, points = (int(260 * scale), int(500 * scale)), path * scale
    near = np.zeros(shape, np.uint8)
    near[tuple(points.astype(int).T)] = 1
    pixels = np.argwhere(cv2.dilate(near, np.ones((pen_px + 5,) * 2, np.uint8)))
    grey = np.full(shape, 245, np.uint8)
    grey[tuple(pixels.T)] = 245 - 200 * np.clip(pen_px / 2 + 0.5 - KDTree(points).query(pixels)[0], 0, 1)
    return Image.fromarray(grey)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("scale", "pen_px"), [(0.4, 2), (1, 4), (1.7, 5), (5, 16)])
def test_the_traced_line_lies_on_the_drawn_one_in_page_pixels(all_kept, on_page, gaps, shape, scale, pen_px):
    image, true = drawn(SHAPES[shape], scale, pen_px), SHAPES[shape] * scale
    ink = read_ink(all_kept(image))
    off = gaps(on_page(ink), true) * ink.zoom
    assert np.median(off) < 0.15
    assert off.max() < 2.5
    length = np.linalg.norm(np.diff(true, axis=0), axis=1).sum()
    assert ink.line.sampled(1.0).lengths.sum() / ink.zoom == pytest.approx(length, rel=0.015)
    assert ink.pen_px / ink.zoom == pytest.approx(pen_px, rel=0.12, abs=0.4)


def test_the_scan_and_the_darkness_lead_back_to_the_same_page_pixels(saved, signature, on_page):
    page = ImageOps.expand(signature, (300, 100, 10, 40), 245)
    ink = read_ink(saved(page, dpi=(300, 300)))
    left, top, right, bottom = ink.scan.box
    assert np.array_equal(ink.scan.pixels, np.asarray(page)[top:bottom, left:right])
    assert np.quantile(np.asarray(page)[tuple(np.rint(on_page(ink)).astype(int).T)], 0.9) < 130
    assert np.median(ink.darkness[tuple(np.rint(ink.from_page(on_page(ink))).astype(int).T)]) > 128
    assert (ink.dpi, ink.has_grey_levels) == (300, True)


def test_the_digest_follows_the_pixels_and_not_the_file(saved, signature):
    same = [saved(signature), saved(signature, "PNG", dpi=(600, 600)), saved(signature.convert("RGBA"))]
    assert len({read_ink(source).digest for source in same}) == 1
    assert read_ink(saved(ImageOps.mirror(signature))).digest != read_ink(same[0]).digest


def test_a_reference_is_decoded_and_surveyed_once(saved, signature, calls_to):
    source = saved(ImageOps.flip(signature))
    alone = read_ink(source)
    calls = calls_to(read_page, survey)
    ((region, ink),) = known_signatures([source])
    assert read_ink(region).digest == ink.digest == alone.digest
    assert [call.name for call in calls] == ["read_page", "survey"]


def relit(change):
    return lambda image: Image.fromarray(change(np.asarray(image, float)).clip(0, 255).round().astype(np.uint8))


def speckled(grey):
    far = np.argwhere(cv2.erode(grey, np.ones((25, 25))) > 200)
    for row, column in np.random.default_rng(0).choice(far, 60):
        grey[row : row + 2, column : column + 2] = 0
    return grey


CHANGES = {  # each with the distance, in page pixels, within which 98% of the line must stay
    "white on black": (ImageOps.invert, 0.01),
    "grey paper": (relit(lambda grey: 0.45 * grey), 0.3),
    "a shadow": (relit(lambda grey: grey * np.linspace(0.45, 1, grey.shape[1])), 0.3),
    "fainter ink": (relit(lambda grey: 255 - 0.25 * (255 - grey)), 0.3),
    "blue on yellow": (lambda image: ImageOps.colorize(image, "navy", "khaki"), 0.3),
    "specks": (relit(speckled), 0.3),
    "noise": (relit(lambda grey: grey + np.random.default_rng(0).normal(-15, 8, grey.shape)), 0.5),
    "black and white": (lambda image: image.point(lambda level: 255 * (level > 180), "1"), 1.5),
}


@pytest.mark.parametrize("name", CHANGES)
def test_paper_and_ink_do_not_move_the_line(saved, signature, on_page, gaps, name):
    change, most_px = CHANGES[name]
    plain, changed = read_ink(saved(signature)), read_ink(saved(change(signature)))
    off = gaps(on_page(plain), on_page(changed))
    assert np.quantile(off, 0.98) < most_px
    assert np.quantile(off, 0.995) < 12
    assert changed.has_grey_levels == (name != "black and white")


@pytest.mark.parametrize("margins", [(-30, -30, -30, -30), (3, 11, 0, 0), (1500, 200, 300, 1200)])
def test_margins_do_not_move_the_line(saved, signature, on_page, gaps, margins):
    page = ImageOps.expand(signature, margins, int(np.median(signature)))
    off = gaps(on_page(read_ink(saved(page))) - margins[1::-1], on_page(read_ink(saved(signature))))
    assert np.quantile(off, 0.98) < 0.5


@pytest.mark.parametrize(("kind", "squash", "options"), [("TIFF", 2, {"dpi": (200, 100)}), ("JPEG", 1, {})])
def test_a_fax_or_a_lossy_file_gives_nearly_the_same_line(saved, signature, on_page, gaps, kind, squash, options):
    even = signature.crop((0, 0, signature.width, signature.height // 2 * 2))
    stored = saved(even.reduce((1, squash)), kind, **options)
    assert np.quantile(gaps(on_page(read_ink(stored)), on_page(read_ink(saved(even)))), 0.98) < 0.6


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (relit(lambda grey: 0 * grey), "is blank"),
        (relit(lambda grey: 0 * grey + 255), "is blank"),
        (relit(lambda grey: np.random.default_rng(0).normal(220, 6, grey.shape)), "is blank|no signature was found"),
        (relit(lambda grey: speckled(0 * grey + 255)), "blank but for specks|no signature was found"),
        (lambda image: drawn(SHAPES["loop"], 0.08, 2), "too small in pixels"),
        (relit(lambda grey: np.tile(grey[::2, ::2], (14, 6))), "possible signatures were found, and a box must be"),
        (lambda image: drawn(np.outer(TURN, [20, 60]) + 50, 1, 4), "a straight line, but no writing"),
    ],
)
def test_an_image_without_one_signature_is_refused_by_name(saved, signature, change, cause):
    with pytest.raises(NotAssessable, match=rf"^Exhibit #1\.img: .*({cause})"):
        read_ink(saved(change(signature)))


def test_a_box_round_a_crowd_of_signatures_is_refused(saved, signature):
    crowd = Image.fromarray(np.tile(np.asarray(signature)[::2, ::2], (8, 4)))
    with pytest.raises(NotAssessable, match=r"^Exhibit #1\.img: .*(much more than one signature|no writing)"):
        read_ink(SignatureRegion(saved(crowd), None, (0, 0, *crowd.size)))


def assert_sound_or_refused(result):
    """Run with NUMBA_BOUNDSCHECK=1 and an empty NUMBA_CACHE_DIR to check the kernels' indices as well."""
    if isinstance(result, Ink):
        assert ((result.line.points > 0) & (result.line.points < result.darkness.shape)).all()
    else:
        assert str(result).startswith("Exhibit #1.img: the ") or has_no_signature(result)


PATTERNS = {
    "black": lambda row, column: row >= 0,
    "noise": lambda row, column: np.random.default_rng(0).random(row.shape) < 0.3,
    "chequers": lambda row, column: (row + column) % 2 == 0,
    "frame": lambda row, column: (row % max(row.max(), 1) == 0) | (column % max(column.max(), 1) == 0),
    "dashes": lambda row, column: (row + column) % 11 < 7,
    "grid": lambda row, column: (row % 40 == 0) | (column % 40 == 0),
    "diagonal": lambda row, column: np.abs(row * column.max() - column * row.max()) <= column.max(),
}


@pytest.mark.parametrize("shape", [(1, 1), (2, 3), (1, 300), (300, 1), (1, 3000), (3, 3000), (3000, 2), (150, 260)])
def test_degenerate_images(saved, shape):
    for pattern in PATTERNS.values():
        source = saved(Image.fromarray(~pattern(*np.indices(shape))))
        assert_sound_or_refused(ink_or_reason(source))
        assert_sound_or_refused(ink_or_reason(SignatureRegion(source, None, (0, 0, *shape[::-1]))))


shares = st.sampled_from([0.0, 1.0]) | st.floats(0, 1)
scribbles = st.tuples(st.lists(st.tuples(shares, shares), min_size=2, max_size=7), st.integers(1, 14))


@given(st.integers(1, 300), st.integers(1, 700), st.lists(scribbles, min_size=1, max_size=5))
def test_scribbles_that_run_along_and_over_the_borders(saved, height, width, strokes):
    grey = np.full((height, width), 250, np.uint8)
    for path, pen_px in strokes:
        cv2.polylines(grey, [(np.array(path) * (width - 1, height - 1)).astype(np.int32)], False, 9 * pen_px, pen_px)
    assert_sound_or_refused(ink_or_reason(saved(Image.fromarray(grey))))


def test_the_kind_of_a_refusal_comes_from_its_cause_and_not_from_the_name(documents):
    misleading = Source.from_bytes("no signature was found on the page: a box must be picked on the page.png", b"")
    sources = misleading, Source.from_path(documents.witnessed.path), Source.from_path(documents.unsigned.path)
    kinds = [(needs_choice(reason), is_unsigned(reason)) for reason in map(ink_or_reason, sources)]
    assert kinds == [(False, False), (True, False), (False, True)]
