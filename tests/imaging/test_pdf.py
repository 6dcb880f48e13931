import struct
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import ExifTags, Image

from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.imaging.files.page import Page, page_count, read_page
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import extract
from sigverify_gui.imaging.region import Step
from sigverify_gui.synthetic import pages

NOISE = np.random.default_rng(0).integers(256, size=(600, 400), dtype=np.uint8)  # the whole page at 200 dpi
GREY, STENCIL = "/ColorSpace/DeviceGray/BitsPerComponent 8", "/ImageMask true"
SCAN, TEXT = "q 144 0 0 216 0 0 cm /Scan Do Q ", "BT /F 9 Tf 10 200 Td (Last will) Tj ET "
SPOT = "q 72 0 0 36 36 36 cm /Spot Do Q "
ONE_BIT = "/Subtype/Image/Width 400/Height 600/ColorSpace/DeviceGray/BitsPerComponent 1"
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
    states = "/ExtGState<</Pale<</ca .15>>/Multiply<</BM/Multiply>>>>"
    resources = f"<</XObject<<{names}>>{states}/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    bodies = [
        f"<</Type/Catalog/Pages 2 0 R{root}>>".encode(),
        b"<</Type/Pages/Count 1/Kids[3 0 R]>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {size}]/Contents 4 0 R/Resources{resources}{page}>>".encode(),
        stream("", content.encode()),
        *objects.values(),
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(bodies, 1))
    return Source.from_bytes("q.png", b"%PDF-1.7\n" + body + f"trailer<</Root 1 0 R{trailer}>>\n%%EOF".encode())


def painter(page, box_pt=SPOT_PT):
    """Return the kind of separate object that paints the dark pixels in a box, if any does."""
    left, top, right, bottom = (box_pt * max(page.image.size) / 216).astype(int)
    rows, columns = np.nonzero(np.asarray(page.image.convert("L"))[top:bottom, left:right] < 128)
    return page.placed and page.placed.kind_that_paints(columns + left, rows + top, page.image.size)


@pytest.mark.parametrize("turns", range(4))
def test_a_scan_comes_back_pixel_for_pixel_and_upright(turns):
    page = read_page(pdf(SCAN, f"/Rotate {90 * turns}"))
    assert np.array_equal(page.image, np.rot90(NOISE, -turns))
    assert (page.dpi, page.stored_size, page.placed) == (200, page.image.size, None)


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
    assert (painter(page), page.dpi) == (None, 200)
    assert np.array_equal(page.image, NOISE)


@pytest.mark.parametrize(
    ("content", "layers"),
    [
        (SCAN.replace("Scan", "Spot"), {"Spot": image(NOISE, STENCIL)}),
        (SPOT.replace("36 36 cm", "36.36 36 cm"), {"Spot": image(NOISE[:100, :200], STENCIL)}),
        (SCAN.replace("Scan", "Spot"), {"Mask": image(NOISE, STENCIL), "Spot": image(NOISE, GREY + "/Mask 5 0 R")}),
    ],
)
def test_mixed_raster_layers_are_one_scan(content, layers):
    page = read_page(pdf(SCAN + content, **layers, Scan=image(NOISE[::2, ::2])))
    assert (painter(page), page.dpi) == (None, 200)


def test_tiles_are_one_scan_though_a_blank_one_is_left_out():
    places = [(x, y) for y in range(0, 216, 36) for x in range(0, 144, 36)][:-1]
    tiles = "".join(f"q 36 0 0 36 {x} {y} cm /Spot Do Q " for x, y in places)
    page = read_page(pdf(tiles + TEXT, Spot=image(NOISE[:100, :100])))
    assert (painter(page), page.dpi) == (None, 200)


def test_a_cropped_scan_alone_on_a_page_is_a_scan():
    page = read_page(pdf("72 0 0 36 36.1 35.9 cm /Spot Do", Spot=image(NOISE[:100, :200])))
    assert (painter(page), page.dpi) == (None, 200)
    assert np.array_equal(page.image.crop((100, 400, 300, 500)), NOISE[:100, :200])


def annotation(keys):
    return f"/Annots[<</Type/Annot/Rect[36 36 108 72]{keys}>>]"


def test_a_reduced_page_follows_the_crop_and_the_turn():
    source = pdf("BT /F 30 Tf 30 40 Td (Name) Tj ET", "/Rotate 90/CropBox[18 18 126 162]")
    page = read_page(source, longest_px=300)
    assert (page.image.size, page.stored_size, page.dpi, page.image.mode) == ((300, 225), (1200, 900), None, "L")
    assert painter(page, np.array([0, 0, 216, 162])) == "text"


@pytest.mark.parametrize("key", ["Mask", "SMask"])
@pytest.mark.parametrize("colours", [NOISE[::4, ::4], NOISE[:1, :1]], ids=["coarse", "one pixel"])
def test_a_layered_scan_is_read_at_the_resolution_of_its_mask(key, colours):
    ink = NOISE > 200
    mask = image(255 * ~ink, STENCIL) if key == "Mask" else stream(ONE_BIT, np.packbits(ink, 1).tobytes())
    layers = {"Mask": mask, "Spot": image(0 * colours, GREY + f"/{key} 5 0 R"), "Scan": image(NOISE[::4, ::4] | 255)}
    page = read_page(pdf(SCAN + SCAN.replace("Scan", "Spot"), **layers))
    assert (page.dpi, page.placed) == (200, None)
    assert np.array_equal(page.image, 255 * ~ink)


def test_a_page_size_in_whole_points_does_not_resample_the_scan():
    pixels = np.tile(NOISE, (3, 3))[:1754, :1200]
    page = read_page(pdf("576 0 0 841 0 0 cm /Scan Do", size="576 841", Scan=image(pixels)))
    assert page.dpi == 150
    assert np.array_equal(page.image, pixels)


@pytest.mark.parametrize("unit", ["2", "2.0", "5 0 R"])
def test_the_scale_follows_the_pages_unit(unit):
    page = read_page(pdf(SCAN, f"/UserUnit {unit}", Unit=b"2"))
    assert page.dpi == 100
    assert np.array_equal(page.image, NOISE)


def test_a_unit_is_found_in_a_compressed_dictionary():
    page = b"3 0 <</Type/Page/Parent 2 0 R/MediaBox[0 0 144 216]/Contents 4 0 R/UserUnit 2"
    page += b"/Resources<</XObject<</Scan 5 0 R>>>>>>"
    bodies = {
        1: b"<</Type/Catalog/Pages 2 0 R>>",
        2: b"<</Type/Pages/Count 1/Kids[3 0 R]>>",
        4: stream("", SCAN.encode()),
        5: image(NOISE),
        6: stream("/Type/ObjStm/N 1/First 4/Filter/FlateDecode", zlib.compress(page)),
    }
    content = b"%PDF-1.7\n"
    table = {0: (0, 0, 255), 3: (2, 6, 0)}
    for number, body in bodies.items():
        table[number] = 1, len(content), 0
        content += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    rows = b"".join(struct.pack(">BIB", *table[number]) for number in range(7))
    index = stream("/Type/XRef/Size 7/W[1 4 1]/Root 1 0 R", rows)
    content += b"7 0 obj\n%s\nendobj\nstartxref\n%d\n%%%%EOF" % (index, len(content))
    assert read_page(Source.from_bytes("q.pdf", content)).dpi == 100


def test_a_photograph_in_a_pdf_has_no_scale(saved):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLength] = 50.0
    keys = f"/Subtype/Image/Width 400/Height 600{GREY}/Filter/DCTDecode"
    scan, photograph = (saved(Image.fromarray(NOISE), "JPEG", **tags).content for tags in ({}, {"exif": exif}))
    assert read_page(pdf(SCAN, Scan=stream(keys, scan))).dpi == 200
    assert read_page(pdf(SCAN, Scan=stream(keys, photograph))).dpi is None


@pytest.mark.parametrize(
    ("content", "pixels", "dpi"),
    [
        ("144 0 0 192 0 0 cm /Scan Do", NOISE[:400, :300], None),
        (SCAN, NOISE[:500], None),
        (SCAN, NOISE[:300], 200),
        (TEXT + SPOT, NOISE, None),
    ],
    ids=["a camera's shape", "stretched", "fax", "typeset"],
)
def test_a_fitted_picture_or_a_typeset_page_has_no_scale(content, pixels, dpi):
    assert read_page(pdf(content, Scan=image(pixels))).dpi == dpi


def test_a_coarse_backdrop_does_not_set_the_resolution():
    page = read_page(pdf(SCAN + TEXT, Scan=image(NOISE[:3, :2])))
    assert (page.dpi, page.image.size) == (None, (1200, 1800))


def test_a_huge_vector_page_is_rendered_smaller():
    page = read_page(pdf(TEXT, size="14400 14400"), longest_px=100)
    assert (page.stored_size, page.dpi) == ((8367, 8367), None)


def test_pages_are_read_from_several_threads(saved):
    leaves = [Image.fromarray(NOISE[n : n + 99] > 99) for n in range(24)]
    source = saved(leaves[0], "PDF", save_all=True, append_images=leaves[1:])
    with ThreadPoolExecutor(4) as pool:
        read = pool.map(lambda number: read_page(source, number + 1), range(page_count(source)))
        assert [page.image for page in read] == [page.convert("L") for page in leaves]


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
    scan = image(NOISE[:6, :4], GREY + "/Mask 7 0 R")
    small = {"Form": form(SPOT), "Scan": scan, "Spot": image(NOISE[:8, :8], STENCIL)}
    whole = pdf(
        TEXT + SCAN + "/Form Do",
        annotation("/Subtype/Ink/C[0 0 0]/InkList[[36 36 70 72 108 36]]") + "/UserUnit 2",
        **small,
    ).content
    random, outcomes = np.random.default_rng(0), set()
    for _ in range(200):
        damaged = np.frombuffer(whole, np.uint8).copy()
        damaged[random.integers(9, len(whole), size=4)] = random.choice(list(b"0189-. /[<\0\xff"), 4)
        try:
            outcomes.add(read_page(Source.from_bytes("q", damaged.tobytes()), longest_px=60).image.mode)
        except NotAssessable as error:
            outcomes.add(str(error)[:6])
    assert outcomes - {"RGB"} == {"L", "q: the"}


@pytest.fixture(scope="module")
def will():
    """A signed will, stored in many ways, and its signature's box in page widths."""
    signed = pages.letter(3, lines=8)
    pixels = np.asarray(signed.image)
    left, top, right, bottom = box = signed.boxes[0]
    unsigned = pixels.copy()
    unsigned[top:bottom, left:right] = 255
    crop = pixels[top:bottom, left:right]
    x, y, width, height = (0.36 * at for at in (left, len(pixels) - bottom, right - left, bottom - top))
    size = f"{0.36 * pixels.shape[1]:.2f} {0.36 * len(pixels):.2f}"
    rect = f"{x} {y} {x + width} {y + height}"
    ink = extract(Page(Image.fromarray(crop), None))
    strokes = [ink.on_page(stroke)[::3, ::-1] for stroke in ink.line.strokes()]
    strokes = [stroke * (0.36, -0.36) + (x, y + height) for stroke in strokes if len(stroke) > 1]
    path = "".join(
        " ".join(f"{a:.2f} {b:.2f} {'l' if n else 'm'}" for n, (a, b) in enumerate(s)) + " S " for s in strokes
    )
    ink_list = "".join("[" + " ".join(f"{at:.2f}" for at in stroke.ravel()) + "]" for stroke in strokes)

    def whole(name):
        return "q {} 0 0 {} 0 0 cm /{} Do Q ".format(*size.split(), name)

    def patch(shift=0.0):
        return f"q {width:.2f} 0 0 {height:.2f} {x + shift:.2f} {y:.2f} cm /Spot Do Q "

    def file(content, scan=unsigned, **options):
        return pdf(content, size=size, **options, Scan=image(scan))

    def one_bit(levels):
        return image(255 * (levels > 170), STENCIL)

    def soft(levels):
        return {"Alpha": image(~levels), "Spot": image(0 * levels, GREY + "/SMask 5 0 R")}

    def annotated(keys, look, content=None, scan=unsigned):
        keys = f"/Annots[<</Type/Annot/Rect[{rect}]/AP<</N 5 0 R>>{keys}>>]"
        return file(content or whole("Scan"), scan, page=keys, Look=form(look, f"/BBox[{rect}]"), Spot=image(crop))

    scan = whole("Scan")
    typeset = "".join(f"BT /F 12 Tf 72 {760 - 17 * n} Td ({text}) Tj ET " for n, text in enumerate(pages.CLAUSES))
    name = f"BT /F 40 Tf {x} {y + 10} Td (Sgd. Wig) Tj ET "
    alone = np.minimum(pixels.astype(int) + 255 - unsigned, 255).astype(np.uint8)
    paper, coarse = unsigned[::2, ::2] | 255, unsigned[::2, ::2]
    frame = f"{x - 5} {y - 5} {width + 10} {height + 10} re"
    cheque = f"q {size.split()[0]} 0 0 216 0 {0.36 * (len(pixels) - bottom - 300):.2f} cm /Scan Do Q "
    field = f"<</Type/Annot/Subtype/Widget/FT/Tx/T(a)/V(Sgd. Wig)/Rect[{rect}]>>".encode()
    files = {
        "plain": file(scan, pixels),
        "recognised text": file(scan + "3 Tr " + name, pixels),
        "text beneath": file(name + scan, pixels),
        "watermark": file(scan + "/Pale gs " + name, pixels),
        "highlight": file(scan + f"/Multiply gs 1 .9 0 rg {frame} f", pixels),
        "frame": file(scan + f"{frame} S", pixels),
        "empty field": annotated("/Subtype/Widget/FT/Sig/T(a)", f".5 G {frame} S", scan=pixels),
        "hidden stamp": annotated("/Subtype/Stamp/F 2", patch(), scan=pixels),
        "stamp across it": annotated("/Subtype/Stamp", f"1 0 0 RG {x} {y} m {x + width} {y + height} l S", scan=pixels),
        "cheque under a header": file(typeset + cheque, alone[bottom - 300 : bottom + 300]),
        "scan over a blank": file(whole("Spot") + scan, pixels, Spot=image(paper)),
        "layer of all the ink": file(scan + whole("Spot"), paper, Spot=one_bit(pixels)),
        "soft layer of all the ink": file(scan + whole("Spot"), paper, **soft(pixels)),
        "layer of the pen's colour": file(scan + whole("Spot"), coarse, Spot=one_bit(alone)),
        "scanner's patch": file(scan + patch(), coarse, Spot=one_bit(crop)),
        "one-bit scan with a page number": file(whole("Spot") + TEXT, Spot=one_bit(pixels)),
        "picture": file(scan + patch(), Spot=image(crop)),
        "clear picture": file(scan + patch(), **soft(crop)),
        "one-bit picture": file(scan + patch(), Spot=one_bit(crop)),
        "one-bit picture off the grid": file(scan + patch(0.15), coarse, Spot=one_bit(crop)),
        "one-bit picture at whole points": file(
            scan + f"{width} 0 0 {height} {x // 9 * 9} {y // 9 * 9} cm /Spot Do", coarse, Spot=one_bit(crop)
        ),
        "picture on a layered scan": file(
            scan + whole("Print") + patch(), paper, Print=one_bit(unsigned), Spot=image(crop)
        ),
        "clear film": file(scan + whole("Spot"), **soft(alone)),
        "clear film on a typeset page": file(typeset + whole("Spot"), **soft(alone)),
        "blended film on a typeset page": file(typeset + "/Multiply gs " + whole("Spot"), Spot=image(alone)),
        "picture on a typeset page": file(typeset + patch(), **soft(crop)),
        "picture on a letterhead": file(scan + typeset + patch(), paper, Spot=image(crop)),
        "picture in nested forms": file(
            scan + "/Outer Do",
            Outer=form("/Inner Do", f"/BBox[0 0 {size}]/Matrix[2 0 0 2 0 0]"),
            Inner=form(".5 0 0 .5 0 0 cm " + patch(), f"/BBox[0 0 {size}]/Group<</S/Transparency>>"),
            Spot=image(crop),
        ),
        "strokes": file(scan + path),
        "strokes on a typeset page": file(typeset + path),
        "typed name": file(scan + name),
        "stamp": annotated("/Subtype/Stamp", patch()),
        "stamp on a typeset page": annotated("/Subtype/Stamp", patch(), typeset),
        "ink": file(scan, page=f"/Annots[<</Type/Annot/Subtype/Ink/C[0 0 0]/Rect[{rect}]/InkList[{ink_list}]>>]"),
        "filled field": file(
            scan, page="/Annots[5 0 R]", root="/AcroForm<</Fields[5 0 R]/DA(/Helv 30 Tf 0 g)>>", Field=field
        ),
    }
    return files, np.array(box) / pixels.shape[1]


def signature_in(will, name):
    files, box = will
    page = read_page(files[name])
    left, top, right, bottom = box = tuple((box * page.image.width).astype(int).tolist())
    brush = Step("restore", ((left, (top + bottom) // 2), (right, (top + bottom) // 2)), (bottom - top) // 2)
    ink = extract(page, box, [brush] * (name == "filled field"))  # its type would be cleaned away
    return ink, [caveat for caveat in ink.caveats if caveat.code == "placed"]


SCANNED = [
    *("plain", "recognised text", "text beneath", "watermark", "highlight", "frame", "empty field", "hidden stamp"),
    *("stamp across it", "cheque under a header", "scan over a blank", "layer of all the ink"),
    *("soft layer of all the ink", "layer of the pen's colour", "scanner's patch", "one-bit scan with a page number"),
]
ADDED = {
    "a separate image": [
        *("picture", "clear picture", "one-bit picture", "one-bit picture off the grid"),
        *("one-bit picture at whole points", "picture on a layered scan", "clear film", "clear film on a typeset page"),
        *("blended film on a typeset page", "picture on a typeset page", "picture on a letterhead"),
        "picture in nested forms",
    ],
    "a vector drawing": ["strokes", "strokes on a typeset page"],
    "text set in a font": ["typed name"],
    "an annotation or form field": ["stamp", "stamp on a typeset page", "ink", "filled field"],
}


@pytest.mark.parametrize("name", SCANNED)
def test_ink_that_comes_from_the_scan_is_not_placed(will, name):
    ink, placed = signature_in(will, name)
    assert (placed, ink.dpi) == ([], 200)


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind, names in ADDED.items() for name in names])
def test_ink_from_a_separate_object_is_reported_as_seen_and_has_no_scale(will, kind, name):
    ink, (placed,) = signature_in(will, name)
    assert placed.message.startswith(f"The ink of this signature comes from {kind} in the PDF. It may ")
    assert (placed.withholds, ink.dpi) == (True, None)


@pytest.mark.parametrize("turns", [1, 2, 3])
@pytest.mark.parametrize(("name", "kind"), [("picture", "image"), ("stamp", "annotation"), ("scanner's patch", None)])
def test_a_turned_page_gives_the_same_answer(will, name, kind, turns):
    files, box = will
    upright = read_page(files[name]).image
    left, top, right, bottom = (box * upright.width).astype(int)
    line = np.zeros(upright.size[::-1], bool)
    line[top:bottom, left:right] = np.asarray(upright)[top:bottom, left:right] < 128
    rows, columns = np.nonzero(np.rot90(line, -turns))
    turned = files[name].content.replace(b"/MediaBox", b"/Rotate %d/MediaBox" % (90 * turns))
    page = read_page(Source.from_bytes("q.pdf", turned))
    assert (page.placed and page.placed.kind_that_paints(columns, rows, page.image.size)) == kind


def test_a_watermark_that_is_taken_into_the_line_does_not_outweigh_the_pen():
    paper = np.full((600, 400), 255, np.uint8)
    paper[450:453, 100:300] = 40
    watermark = "".join(f"BT /F 20 Tf 10 {y} Td (CONFIDENT) Tj ET " for y in (100, 140))
    page = read_page(pdf(SCAN + "/Pale gs " + watermark, Scan=image(paper)))
    rows, columns = np.nonzero(np.asarray(page.image) < 230)
    assert np.mean(rows < 450) > 0.8
    assert page.placed.kind_that_paints(columns, rows, page.image.size) is None
