from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.imaging.files.page import page_count, read_page
from sigverify_gui.imaging.files.source import Source

NOISE = np.random.default_rng(0).integers(256, size=(600, 400), dtype=np.uint8)  # the whole page at 200 dpi
GREY, STENCIL = "/ColorSpace/DeviceGray/BitsPerComponent 8", "/ImageMask true"
SCAN, TEXT = "q 144 0 0 216 0 0 cm /Scan Do Q ", "BT /F 9 Tf 10 200 Td (Last will) Tj ET "
SPOT = "q 72 0 0 36 36 36 cm /Spot Do Q "
SPOT_PT = np.array([36, 144, 108, 180])


def stream(keys, data):
    return f"<<{keys}/Length {len(data)}>>stream\n".encode() + data + b"\nendstream"


def image(pixels, kind=GREY):
    data = np.packbits(pixels > 50, 1) if kind == STENCIL else pixels
    return stream(f"/Subtype/Image/Width {pixels.shape[1]}/Height {len(pixels)}{kind}", data.tobytes())


def form(content, keys="/BBox[0 0 144 216]"):
    return stream(f"/Subtype/Form{keys}", content.encode())


def pdf(content, page="", root="", trailer="", size="144 216", **objects):
    """Return a one-page file. The named objects are numbered from 5, ahead of `Scan` and `Spot`."""
    objects |= {"Scan": objects.get("Scan") or image(NOISE), "Spot": objects.get("Spot") or image(NOISE[:50, :90])}
    names = "".join(f"/{name} {number} 0 R" for number, name in enumerate(objects, 5))
    resources = f"<</XObject<<{names}>>/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    bodies = [
        f"<</Type/Catalog/Pages 2 0 R{root}>>".encode(),
        b"<</Type/Pages/Count 1/Kids[3 0 R]>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {size}]/Contents 4 0 R/Resources{resources}{page}>>".encode(),
        stream("", content.encode()),
        *objects.values(),
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(bodies, 1))
    return Source.from_bytes("q.png", b"%PDF-1.7\n" + body + f"trailer<</Root 1 0 R{trailer}>>\n%%EOF".encode())


def placed_pt(page):
    return np.array(page.placed) * 216 / max(page.image.size)


@pytest.mark.parametrize("turns", range(4))
def test_a_scan_comes_back_pixel_for_pixel_and_upright(turns):
    page = read_page(pdf(SCAN, f"/Rotate {90 * turns}"))
    assert np.array_equal(page.image, np.rot90(NOISE, -turns))
    assert (page.dpi, page.stored_size, page.placed) == (200, page.image.size, ())


@pytest.mark.parametrize(("resolution", "dpi"), [(72, None), (150, 150), (300, 300), (347, None), (600, 600)])
def test_only_a_scanners_resolution_is_believed(saved, resolution, dpi):
    pixels = NOISE[:301, :203] > 99
    page = read_page(saved(Image.fromarray(pixels), "PDF", resolution=resolution))
    assert np.array_equal(page.image, pixels * 255)
    assert page.dpi == dpi


def test_colour_is_kept():
    pixels = np.dstack([NOISE, NOISE[::-1], ~NOISE])
    assert np.array_equal(read_page(pdf(SCAN, Scan=image(pixels, GREY.replace("Gray", "RGB")))).image, pixels)


STRIPS = "".join(f"q 144 0 0 72 0 {144 - 72 * n} cm /S{n} Do Q " for n in range(3))
PLAIN = {
    "invisible text": pdf(SCAN + "3 Tr " + TEXT),
    "text beneath": pdf(TEXT + SCAN),
    "white background": pdf("1 g 0 0 144 216 re f " + SCAN),
    "inside a form": pdf("2 0 0 2 0 0 cm /Form Do", Form=form(".5 0 0 .5 0 0 cm " + SCAN)),
    "strips": pdf(STRIPS, **{f"S{n}": image(part) for n, part in enumerate(np.split(NOISE, 3))}),
}


@pytest.mark.parametrize("name", PLAIN)
def test_however_a_scan_is_stored_nothing_was_placed(name):
    page = read_page(PLAIN[name])
    assert (page.placed, page.dpi) == ((), 200)
    assert np.array_equal(page.image, NOISE)


@pytest.mark.parametrize(
    ("content", "layers"),
    [
        (SCAN.replace("Scan", "Spot"), {"Spot": image(NOISE, STENCIL)}),
        (SPOT, {"Spot": image(NOISE[:100, :200], STENCIL)}),
        (SCAN.replace("Scan", "Spot"), {"Mask": image(NOISE, STENCIL), "Spot": image(NOISE, GREY + "/Mask 5 0 R")}),
    ],
)
def test_mixed_raster_layers_are_one_scan(content, layers):
    page = read_page(pdf(SCAN + content, **layers, Scan=image(NOISE[::2, ::2])))
    assert (page.placed, page.dpi) == ((), 200)


def test_a_cropped_scan_alone_on_a_page_is_a_scan():
    page = read_page(pdf("72 0 0 36 36.1 35.9 cm /Spot Do", Spot=image(NOISE[:100, :200])))
    assert (page.placed, page.dpi) == ((), 200)
    assert np.array_equal(page.image.crop((100, 400, 300, 500)), NOISE[:100, :200])


def annotation(keys):
    return f"/Annots[<</Type/Annot/Rect[36 36 108 72]{keys}>>]"


LOOK = form("0 0 m 30 90 50 -50 72 36 c S", "/BBox[0 0 72 36]")
SHEET = np.pad(np.full((100, 200), 255, np.uint8), ((400, 100), (100, 100)))
FIELD = {"page": "/Annots[5 0 R]", "root": "/AcroForm<</Fields[5 0 R]/DA(/Helv 30 Tf 0 g)>>"}
SIGNED = {
    "image": (SPOT, {}),
    "image at the scan's resolution": (SPOT, {"Spot": image(NOISE[:100, :200])}),
    "one-bit image": (SPOT, {"Spot": image(NOISE[:100, :200], STENCIL)}),
    "strokes": (".1 w 36 36 m 70 72 l S 73 72 m 108 36 l S", {}),
    "nested forms": (
        "1 0 0 1 36 0 cm /Outer Do",
        {
            "Outer": form("/Inner Do", "/BBox[0 0 99 99]/Matrix[2 0 0 2 0 36]"),
            "Inner": form("36 0 0 18 0 0 cm /Spot Do"),
        },
    ),
    "ink": ("", {"page": annotation("/Subtype/Ink/C[0 0 0]/InkList[[36 36 70 72 108 36]]")}),
    "stamp": ("", {"page": annotation("/Subtype/Stamp/AP<</N 5 0 R>>"), "Look": LOOK}),
    "field": ("", {**FIELD, "Field": b"<</Type/Annot/Subtype/Widget/FT/Tx/T(a)/V(Name)/Rect[36 36 108 72]>>"}),
}


@pytest.mark.parametrize("ground", [SCAN, TEXT], ids=["scan", "typeset"])
@pytest.mark.parametrize("name", SIGNED)
def test_an_added_signature_is_drawn_and_boxed(name, ground):
    content, options = SIGNED[name]
    page = read_page(pdf(ground + content, **options))
    assert (len(page.placed), page.dpi) == ((1, 200) if ground == SCAN else (2, 600))
    assert placed_pt(page)[-1] == pytest.approx(SPOT_PT, abs=1.5)
    assert page.image.crop(page.placed[-1]) != read_page(pdf(ground)).image.crop(page.placed[-1])


def test_a_clear_sheet_over_a_scan_is_boxed_where_it_shows():
    sheet = {"Alpha": image(SHEET), "Spot": image(NOISE, GREY + "/SMask 5 0 R")}
    page = read_page(pdf(SCAN + SCAN.replace("Scan", "Spot"), **sheet))
    assert placed_pt(page) == pytest.approx(SPOT_PT[None], abs=1.5)


def test_an_empty_field_and_a_hidden_stamp_are_not_signatures():
    empty = pdf(SCAN, **FIELD, Field=b"<</Type/Annot/Subtype/Widget/FT/Sig/T(a)/Rect[36 36 108 72]>>")
    hidden = pdf(SCAN, annotation("/Subtype/Stamp/F 2/AP<</N 5 0 R>>"), Look=LOOK)
    assert read_page(empty).placed == read_page(hidden).placed == ()


def test_boxes_follow_the_crop_the_turn_and_the_reduction():
    source = pdf("BT /F 30 Tf 30 40 Td (Name) Tj ET", "/Rotate 90/CropBox[18 18 126 162]")
    page = read_page(source, longest_px=300)
    assert (page.image.size, page.stored_size, page.dpi, page.image.mode) == ((300, 225), (1200, 900), 150, "L")
    assert page.placed == (pytest.approx(page.image.point(lambda level: level < 128).getbbox(), abs=2),)


def test_a_coarse_backdrop_does_not_set_the_resolution():
    page = read_page(pdf(SCAN + TEXT, Scan=image(NOISE[:3, :2])))
    assert (page.dpi, page.placed) == (600, ((0, 0, 1200, 1800),))


def test_a_huge_vector_page_is_rendered_smaller():
    page = read_page(pdf(TEXT, size="14400 14400"), longest_px=100)
    assert (page.stored_size, page.dpi) == ((8367, 8367), None)


def test_pages_are_read_from_several_threads(saved):
    pages = [Image.fromarray(NOISE[n : n + 99] > 99) for n in range(24)]
    source = saved(pages[0], "PDF", save_all=True, append_images=pages[1:])
    with ThreadPoolExecutor(4) as pool:
        read = pool.map(lambda number: read_page(source, number + 1), range(page_count(source)))
        assert [page.image for page in read] == [page.convert("L") for page in pages]


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<00><00>]"
REFUSED = {
    "the PDF is encrypted": pdf(SCAN, trailer=LOCK),
    "the PDF is damaged or cut off": Source.from_bytes("q.png", pdf(SCAN).content[:-9]),
    "the PDF is damaged": Source.from_bytes("q.png", b"%PDF-1.4\n%%EOF"),
    "the image is larger": pdf(SCAN, Scan=stream(f"/Subtype/Image/Width 20000/Height 20000{GREY}", b"0")),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_the_file_and_the_cause(cause):
    with pytest.raises(NotAssessable, match=rf"^q\.png: {cause}"):
        read_page(REFUSED[cause])


def test_a_damaged_pdf_is_read_or_refused_by_name():
    small = {"Form": form(SPOT), "Scan": image(NOISE[:6, :4]), "Spot": image(NOISE[:8, :8], STENCIL)}
    whole = pdf(TEXT + SCAN + "/Form Do", **SIGNED["ink"][1], **small).content
    random, outcomes = np.random.default_rng(0), set()
    for _ in range(200):
        damaged = np.frombuffer(whole, np.uint8).copy()
        damaged[random.integers(9, len(whole), size=4)] = random.choice(list(b"0189-. /[<\0\xff"), 4)
        try:
            outcomes.add(read_page(Source.from_bytes("q", damaged.tobytes()), longest_px=60).image.mode)
        except NotAssessable as error:
            outcomes.add(str(error)[:6])
    assert outcomes - {"RGB"} == {"L", "q: the"}
