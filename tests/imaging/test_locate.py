import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from sigverify_gui.figures.comparison.pages import overview
from sigverify_gui.imaging.detection.locate import plainly_one_signature, survey
from sigverify_gui.imaging.files.page import Page
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import every_ink, read_ink
from sigverify_gui.imaging.region import SignatureRegion
from sigverify_gui.imaging.separation.glance import glance
from sigverify_gui.synthetic import pages
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.synthetic.writer import Writer


def surveyed(image):
    return survey(Page(image, None))


def overlap(one, other):
    shared = np.prod((np.minimum(one[2:], other[2:]) - np.maximum(one[:2], other[:2])).clip(0))
    return shared / (sum((box[2] - box[0]) * (box[3] - box[1]) for box in (one, other)) - shared)


def assert_finds_exactly(document):
    found = surveyed(document.image)
    assert len(found) == len(document.boxes)
    for box in document.boxes:
        assert max(overlap(box, candidate.box) for candidate in found) > 0.7
    return found


def parted(image, place):
    """The right half of a crop, moved."""
    paper = Image.new("L", (place[0] + image.width, place[1] + image.height), int(np.median(image)))
    paper.paste(image.crop((0, 0, image.width // 2, image.height)))
    paper.paste(image.crop((image.width // 2, 0, *image.size)), place)
    return paper


def boxed_and_specked(image):
    image = ImageOps.expand(image, 100, int(np.median(image)))
    pen = ImageDraw.Draw(image)
    pen.rectangle((20, 20, image.width - 20, image.height - 20), outline=30, width=3)
    pen.line((0, 0.6 * image.height, image.width, 0.6 * image.height), 30, 2)
    for place in np.random.default_rng(0).random((200, 2)) * image.size:
        pen.circle(tuple(place), 2, 30)
    return image


CROP_FORMS = {
    "plain": lambda image: image,
    "margins": lambda image: ImageOps.expand(image, 900, int(np.median(image))),
    "coarse": lambda image: image.reduce(2),
    "turned": lambda image: image.rotate(70, Image.Resampling.BILINEAR, True, fillcolor=int(np.median(image))),
    "gap": lambda image: parted(image, (2 * image.width, 0)),
    "two lines": lambda image: parted(image, (50, image.height)),
    "boxed and specked": boxed_and_specked,
    "white on black": ImageOps.invert,
}


@pytest.fixture(scope="module")
def crops():
    return [Writer(seed).genuine(0) for seed in range(3)]


@pytest.mark.parametrize("form", CROP_FORMS)
def test_a_crop_is_judged_whole(crops, form):
    assert [surveyed(CROP_FORMS[form](crop)) for crop in crops] == [None] * len(crops)


def test_a_usual_crop_needs_no_search(crops):
    assert all(plainly_one_signature(seen) and seen.is_clean for seen in map(glance, crops))


@pytest.mark.parametrize("size", [(1, 1), (3000, 1), (2, 900), (600, 400)])
def test_a_blank_or_degenerate_image_is_no_page(size):
    image = Image.new("L", size, 250)
    assert surveyed(image) is None
    image.putpixel((0, 0), 0)
    assert surveyed(image) is None


@pytest.mark.parametrize(("signatures", "lines", "dpi"), [(1, 18, 150), (1, 2, 300), (3, 12, 200), (0, 18, 150)])
def test_a_letter_gives_its_signatures_and_none_of_its_type(signatures, lines, dpi):
    scores = [one.score for one in assert_finds_exactly(pages.letter(1, signatures=signatures, lines=lines, dpi=dpi))]
    assert scores == sorted(scores, reverse=True)
    assert all(0 < score <= 1 for score in scores)


def test_a_page_of_sideways_type_is_a_page_without_candidates():
    assert surveyed(pages.letter(1, signatures=0, lines=3, dpi=150).image.rotate(90, expand=True)) == []


def test_a_copiers_grain_does_not_hide_a_signature():
    letter = pages.letter(4, dpi=150)
    pixels = np.array(letter.image)
    pixels[np.random.default_rng(0).random(pixels.shape) < 0.02] = 0
    assert_finds_exactly(pages.Document(Image.fromarray(pixels), letter.boxes))


def test_a_cheque_gives_its_signature_and_not_its_logo():
    assert_finds_exactly(pages.cheque(2))


@pytest.mark.parametrize(
    ("count", "columns", "ruled"),
    [(12, 3, False), (12, 3, True), (12, 1, False), (12, 1, True), (3, 1, False), (2, 2, True)],
)
def test_a_sheet_gives_every_specimen_in_reading_order(count, columns, ruled):
    sheet = pages.sheet(3, count=count, columns=columns, ruled=ruled, dpi=150)
    found = assert_finds_exactly(sheet)
    assert all(overlap(box, candidate.box) > 0.7 for box, candidate in zip(sheet.boxes, found, strict=True))


@pytest.mark.parametrize(("signers", "columns"), [([10] * 6, 2), ([8, 9, 10, 11], 1), (range(12), 3)])
def test_a_sheet_is_cut_into_signatures_and_not_rows_or_words(signers, columns):
    signed = [Writer(seed).genuine(list(signers[:at]).count(seed), scale=0.5) for at, seed in enumerate(signers)]
    assert_finds_exactly(pages.tiled(signed, columns=columns))


def test_a_real_cheques_first_box_is_where_it_is_signed(corpora):
    paths = sorted((corpora / "pages" / "cheques").glob("*.jpg"))
    assert paths
    for path in paths:
        with Image.open(path) as image:
            left, top, right, bottom = np.array(surveyed(image)[0].box) / (image.size * 2)
        assert 0.76 < left < right - 0.08 < 0.89
        assert 0.6 < top < bottom - 0.08 < 0.78


@pytest.mark.parametrize("turn", [90, 270])
@pytest.mark.parametrize("make", [lambda: pages.letter(58, signatures=1), lambda: pages.cheque(58)])
def test_a_page_scanned_sideways_gives_nearly_the_same_line(make, turn):
    image = make().image
    upright, sideways = (read_ink(Source.from_bytes("a.png", png(image.rotate(by, expand=True)))) for by in (0, turn))
    outline = Image.new("L", image.size)
    outline.paste(255, upright.box)
    assert overlap(outline.rotate(turn, expand=True).getbbox(), sideways.box) > 0.7
    lengths = [one.line.sampled(4.0).lengths.sum() / one.zoom for one in (upright, sideways)]
    assert lengths[1] == pytest.approx(lengths[0], rel=0.1)
    assert sideways.removed[0] == upright.removed[0]


def test_the_page_view_numbers_signatures_as_identification_does():
    source = Source.from_bytes("a.png", png(pages.letter(57, signatures=3).image))
    assert overview(source, 1).boxes[:3] == tuple(region.box for region, _ in every_ink(SignatureRegion(source)))
