import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageChops, ImageDraw, ImageFont, ImageOps
from scipy.spatial import KDTree

from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.evaluation.exhibits.conditions import named, simulate
from sigverify_gui.evaluation.exhibits.sheet import lifted
from sigverify_gui.evaluation.exhibits.stock import Stock
from sigverify_gui.imaging.files.page import Page, read_page
from sigverify_gui.imaging.ink import extract, read_ink
from sigverify_gui.imaging.region import SignatureRegion, Step
from sigverify_gui.imaging.separation.cleaning import FAINT_INK, Layer, Removal, clean
from sigverify_gui.imaging.separation.paper import dark_on_light, darkness_of
from sigverify_gui.strokes.trace import trace
from sigverify_gui.synthetic import pages
from sigverify_gui.synthetic.ballpoint import PenPath, scan
from sigverify_gui.synthetic.writer import Writer


def inked(cleaning):
    return cleaning.flat.darker_than(FAINT_INK)


@pytest.fixture(scope="module")
def roomy(signature):
    """The signature with empty paper below it."""
    return ImageOps.expand(signature, (0, 0, 0, 70), int(np.median(signature)))


@pytest.fixture(scope="module")
def captioned(roomy):
    image = roomy.copy()
    ImageDraw.Draw(image).text((150, image.height - 60), "Signature of the testator", 30, ImageFont.load_default(30))
    return image


@pytest.fixture(scope="module")
def over_caption(roomy):
    """Return a function from a tool to a stroke of it that covers the caption."""
    return lambda tool: Step(tool, ((0, roomy.height - 40), (roomy.width, roomy.height - 40)), 30)


def test_print_is_removed_and_the_writing_is_left(saved, roomy, captioned, on_page, gaps):
    plain, cleaned = read_ink(saved(roomy)), read_ink(saved(captioned))
    assert (plain.removed, cleaned.removed) == ((), (Removal.PRINT,))
    assert gaps(on_page(plain), on_page(cleaned)).max() < 3
    assert not cleaned.mended.any()


def test_hidden_points_lie_on_the_rule_and_are_not_scored(saved, signature):
    image = ImageOps.expand(signature, (40, 0), int(np.median(signature)))
    ImageDraw.Draw(image).line([0, 0.6 * image.height, image.width, 0.6 * image.height + 3], 20, 5)
    ink = read_ink(saved(image))
    mended, traced = ink.line.points[ink.mended], trace(ink)
    assert ink.removed == (Removal.PRINT,)
    assert np.abs(ink.on_page(mended)[:, 0] - 0.6 * signature.height).max() < 10
    to_mended = KDTree(mended).query(traced.in_ink(slice(None)))[0]
    assert to_mended.min() < 1 < to_mended[traced.scored].min()


@pytest.mark.parametrize("corner", [False, True])
def test_a_scrap_of_a_box_far_from_the_writing_is_removed(saved, signature, on_page, gaps, corner):
    plain = ImageOps.expand(signature, (0, 60, signature.width // 2, 60), int(np.median(signature)))
    image, right, bottom = plain.copy(), plain.width - 40, plain.height - 90
    ImageDraw.Draw(image).line([(right, 70), (right + 2, bottom), *[(right - 90, bottom)] * corner], 60, 2)
    cleaned = read_ink(saved(image))
    assert cleaned.removed == (Removal.PRINT,)
    assert np.quantile(gaps(on_page(read_ink(saved(plain))), on_page(cleaned)), 0.99) < 3


def test_a_signatures_own_underline_stays(saved, roomy, on_page):
    image, across = roomy.copy(), np.linspace(0.15, 0.85, 60)
    path = np.column_stack([across * image.width, image.height - 70 + 14 * np.sin(3.5 * across)])
    ImageDraw.Draw(image).line(path.ravel().tolist(), 70, 4, "curve")
    ink = read_ink(saved(image))
    assert ink.removed == ()
    assert KDTree(on_page(ink)).query(path[1:-1, ::-1])[0].max() < 3


@pytest.mark.parametrize("seed", [57, 1, 2, 3])
def test_one_blue_ink_is_never_split(saved, alter, seed):
    blue = alter.blue_on_cream(Writer(seed).genuine(0))
    files = [saved(blue), saved(blue, "JPEG", quality=50), saved(blue, "JPEG", quality=15)]
    assert [read_ink(file).removed for file in files] == [(), (), ()]


def test_a_stamp_is_removed_and_the_writing_is_left(saved, signature, alter, on_page, gaps):
    plain, cleaned = read_ink(saved(signature)), read_ink(saved(alter.stamped(signature)))
    assert cleaned.removed == (Removal.PRINT,)
    assert np.quantile(gaps(on_page(plain), on_page(cleaned)), 0.97) < 3


def test_a_cheques_signature_is_taken_from_its_pattern(saved, overlap):
    cheque = pages.cheque(57)
    ink = read_ink(saved(cheque.image))
    points = ink.on_page(ink.line.points)[:, ::-1]
    assert overlap([*points.min(0), *points.max(0)], cheque.boxes[0]) > 0.85


def test_the_last_colour_that_was_picked_is_kept(signature, alter):
    image = alter.stamped(signature)
    red, _, blue = np.asarray(image, int).transpose(2, 0, 1)
    stamp, pen = red - blue > 100, blue - red > 80
    on_stamp, on_pen = (Step("colour", (tuple(np.argwhere(ink)[50, ::-1].tolist()),)) for ink in (stamp, pen))
    for steps, kept, gone in (([on_pen, on_stamp], stamp, pen), ([on_stamp, on_pen], pen, stamp)):
        mask = inked(clean(image, None, steps))
        assert mask[kept].mean() > 0.9
        assert mask[gone].mean() < 0.1


def test_picking_the_only_colour_removes_nothing(signature, alter):
    blue = alter.blue_on_cream(signature)
    assert clean(blue, None, [Step("colour", ((300, 100),))]).layers is None


def test_the_eraser_takes_only_what_it_covers(signature):
    before = inked(clean(signature))
    after = clean(signature, None, [Step("erase", ((300, 0), (300, signature.height)), 20)])
    assert before[:, 282:318].any()
    assert not inked(after)[:, 282:318].any()
    assert np.array_equal(after.layers[:, 282:318] == Layer.REMOVED, before[:, 282:318])
    assert np.mean(inked(after)[:, 325:] != before[:, 325:]) < 0.002


def test_the_brush_brings_back_only_what_was_there(roomy, captioned, over_caption):
    brush = [over_caption("restore")]
    assert np.array_equal(inked(clean(roomy, None, brush)), inked(clean(roomy)))
    restored, original = clean(captioned, None, brush), np.asarray(captioned)[-65:]
    assert inked(restored)[-65:][original < 80].all()
    assert not inked(restored)[-65:][original >= np.median(original)].any()
    assert restored.layers is None


def test_steps_apply_in_order(captioned, over_caption):
    erase, restore = over_caption("erase"), over_caption("restore")
    assert inked(clean(captioned, None, [erase, restore]))[-65:].any()
    assert not inked(clean(captioned, None, [restore, erase]))[-65:].any()


def test_steps_are_placed_on_the_page_and_leave_the_original_alone(saved, documents, on_page):
    source, box = saved(documents.will.image), documents.will.boxes[0]
    middle = (box[0] + box[2]) // 2
    before = read_ink(SignatureRegion(source, None, box))
    after = read_ink(SignatureRegion(source, None, box, (Step("erase", ((middle, box[1]), (middle, box[3])), 15),)))
    assert np.abs(on_page(before)[:, 1] - middle).min() < 1 < 12 < np.abs(on_page(after)[:, 1] - middle).min()
    assert np.array_equal(after.scan.pixels, documents.will.image.crop(after.scan.box))


def test_erasing_everything_is_refused(signature):
    with pytest.raises(NotAssessable, match="nothing is left"):
        clean(signature, None, [Step("erase", ((0, 0),), 2 * signature.width)])


def test_print_alone_is_no_signature(saved):
    image = Image.new("L", (700, 120), 255)
    ImageDraw.Draw(image).text((20, 40), "NAME OF THE TESTATOR IN FULL", 0, ImageFont.load_default(32))
    with pytest.raises(NotAssessable, match="but no writing"):
        read_ink(SignatureRegion(saved(image), None, (0, 0, *image.size)))


def through_jpeg(saved, image, quality):
    return read_page(saved(image, "JPEG", quality=quality), 1).image


@pytest.mark.parametrize("quality", [75, 20])
@pytest.mark.parametrize("reduction", [1, 2])
def test_a_lossy_file_of_one_ink_loses_nothing_whether_or_not_it_is_picked(saved, alter, quality, reduction):
    image = through_jpeg(saved, alter.blue_on_cream(Writer(3).genuine(0)).reduce(reduction), quality)
    assert clean(image, None, ()).layers is None
    assert clean(image, None, [Step("colour", ((150, 50),))]).layers is None


@pytest.mark.parametrize("colour", [(130, 70, 190), (60, 150, 220), (50, 50, 50)], ids=["violet", "cyan", "black"])
def test_a_pick_tells_blue_from_a_colour_near_it(saved, roomy, alter, colour):
    image = alter.blue_on_cream(roomy)
    ImageDraw.Draw(image).ellipse((100, image.height - 60, 700, image.height - 10), outline=colour, width=4)
    picked = clean(through_jpeg(saved, image, 75), None, [Step("colour", ((300, 100),))])
    assert inked(picked)[-65:].sum() < 0.002 * (picked.layers == Layer.REMOVED)[-65:].sum()
    assert inked(picked)[np.asarray(roomy) < 120].mean() > 0.9


def test_a_blue_signature_is_kept_over_a_red_stamp_with_far_more_line():
    grey = Writer(57).genuine(0)
    ink = (1 - np.asarray(grey) / np.median(grey)).clip(0)[..., None]
    blue = Image.fromarray((250 * (1 - ink * [0.95, 0.85, 0.25])).astype(np.uint8))
    page, stamp = Image.new("RGB", (1100, 900), (250, 250, 250)), Image.new("RGB", (1100, 900), "white")
    page.paste(blue, (150, 300))
    for radius in (250, 300, 350, 400):
        ImageDraw.Draw(stamp).circle((550, 450), radius, outline=(215, 70, 80), width=4)
    kept = extract(Page(ImageChops.multiply(page, stamp), None))
    rows = kept.on_page(kept.line.points)[:, 0]
    assert 300 < rows.min() < rows.max() < 300 + grey.height


@pytest.mark.parametrize("joined", [True, False])
def test_an_underline_below_the_box_is_kept_whether_it_crosses_the_rule_or_stands_alone(roomy, joined):
    image = ImageOps.expand(roomy, 120, int(np.median(roomy)))
    left, top, right, bottom = image.point(lambda level: level < 128).getbbox()
    pen = ImageDraw.Draw(image)
    pen.line([(0, bottom + 12), (image.width, bottom + 12)], 60, 2)
    along = np.linspace(0, 1, 1200)
    path = PenPath(420 * along + 1j * (40 * along + 14 * np.sin(25 * along)), 1 + 0.4 * np.sin(7 * along), 0.37)
    flourish = Image.fromarray(scan(path, np.random.default_rng(0), 1, 1))
    layer = Image.new("L", image.size, 255)
    layer.paste(flourish.point(lambda level: min(255, 1.1 * level)), (left + 60, bottom - (40 if joined else 14)))
    ink = extract(Page(ImageChops.multiply(image, layer), None), (left, top, right, bottom + 10))
    lowest = ink.on_page(ink.line.points)[:, 0].max()
    assert (lowest > bottom + 30, "clipped" in [one.code for one in ink.caveats]) == (True, False)


def test_on_a_cheque_a_wider_box_gives_the_same_line():
    cheque = pages.cheque(57)
    (left, top, right, bottom), content = cheque.boxes[0], io.BytesIO()
    cheque.image.save(content, "JPEG", quality=70)
    page = Page(Image.open(content), None)
    tight, wide = (extract(page, (left - by, top - by // 3, right + by, bottom + by // 3)) for by in (0, 60))
    assert wide.line.sampled(4).lengths.sum() == pytest.approx(tight.line.sampled(4).lengths.sum(), rel=0.02)


def test_an_empty_box_on_a_cheques_pattern_has_no_writing():
    cheque = pages.cheque(57)
    (left, top, right, bottom), image = cheque.boxes[0], cheque.image.copy()
    ground = np.asarray(image)[top:bottom, left:right]
    blank = Image.fromarray(
        np.where(ground.min(2, keepdims=True) < 190, np.median(ground, (0, 1)), ground).astype(np.uint8)
    )
    image.paste(blank, (left, top))
    with pytest.raises(NotAssessable, match="but no writing"):
        extract(Page(image, None), (left - 60, top - 20, right + 60, bottom + 20))


@pytest.mark.parametrize("margin", [100, 250, 400])
def test_a_generous_box_on_a_cheque_is_not_called_clipped(margin):
    cheque = pages.cheque(57)
    left, top, right, bottom = cheque.boxes[0]
    box = left - margin, top - margin // 2, min(right + margin, 1600), min(bottom + margin // 2, 720)
    assert extract(Page(cheque.image, None), box).caveats == ()


def test_a_box_drawn_through_a_name_is_called_clipped_and_a_witness_further_off_is_only_left_out(signature):
    paper = Image.new("L", (3 * signature.width, 2 * signature.height), int(np.median(signature)))
    paper.paste(signature, (100, 100))
    paper.paste(Writer(3).genuine(0), (signature.width + 90, 100))
    whole = 100, 100, signature.width + 60, signature.height + 100
    beside, through = (extract(Page(paper, None), box) for box in (whole, (100, 100, 450, whole[3])))
    assert (beside.removed, beside.caveats) == ((Removal.OUTSIDE,), ())
    assert "clipped" in [one.code for one in through.caveats]


def exhibit(signature, condition, seed):
    random = np.random.default_rng(seed)
    return simulate(lifted(np.asarray(signature)), named(condition, random), random, Stock([]))


@pytest.mark.parametrize(
    "condition", ["typed-name", "typescript", "skewed-rule", "notebook", "grey-stamp", "security-paper", "scanner-bed"]
)
def test_under_clutter_the_traced_line_is_the_bare_signatures(signature, on_page, gaps, condition):
    bare = on_page(extract(Page(signature, None)))
    shares = []
    for seed in range(3):
        made = exhibit(signature, condition, seed)
        line = on_page(extract(Page(Image.fromarray(made.pixels), None)))
        moved = bare - bare.min(0) + made.boxes[0, 1::-1] + 2
        shares.append(np.mean(gaps(moved, line) < 5))
    assert np.median(shares) > 0.88


@settings(max_examples=12)
@given(st.integers(0, 10_000))
def test_the_cleaning_never_adds_ink(seed):
    pixels = exhibit(Writer(seed).genuine(0, scale=0.5), "mixed", seed).pixels
    image = Image.fromarray(pixels).convert("L")
    assert (clean(image).flat.darkness <= darkness_of(np.asarray(image))).all()


def test_a_slip_on_a_black_bed_is_not_taken_for_a_negative(signature):
    bed = np.asarray(ImageOps.expand(signature, 900, 8))
    negative = np.asarray(ImageOps.invert(signature))
    assert dark_on_light(bed) is bed
    assert np.array_equal(dark_on_light(negative), signature)


def test_the_ripples_of_a_small_jpeg_are_not_traced(saved, signature):
    faint = signature.point(lambda level: 255 - (255 - level) // 2).reduce(3)
    plain, rippled = (read_ink(saved(faint, "JPEG", quality=quality)) for quality in (100, 25))
    assert rippled.line.sampled(4).lengths.sum() == pytest.approx(plain.line.sampled(4).lengths.sum(), rel=0.08)


@pytest.mark.parametrize("lean", [0, 30])
def test_a_short_rule_in_the_pens_own_grey_is_removed(saved, signature, lean):
    image = ImageOps.expand(signature, 80, int(np.median(signature))).resize(
        (2 * signature.width + 320, 2 * signature.height + 320)
    )
    right = image.width - 300
    ImageDraw.Draw(image).line([right, 120, right + 2 * lean, image.height - 120], 90, 7)
    ink = read_ink(saved(image.reduce(2)))
    assert ink.on_page(ink.line.points)[:, 0].min() > 80


def test_a_violet_stamps_letters_are_not_scored_with_a_black_pen(saved, roomy, on_page):
    stamp = Image.new("RGB", roomy.size, "white")
    ImageDraw.Draw(stamp).text((380, 60), "NOTARY\nPUBLIC\n12 MAY", (130, 70, 200), ImageFont.load_default(52))
    stamped = ImageChops.multiply(roomy.convert("RGB"), stamp.rotate(15, Image.Resampling.BICUBIC, fillcolor="white"))
    off = KDTree(on_page(read_ink(saved(roomy)))).query(on_page(read_ink(saved(stamped))))[0]
    assert np.mean(off > 4) < 0.03
