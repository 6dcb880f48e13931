import io
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image, TiffImagePlugin

from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.imaging.files.page import page_count, read_page
from sigverify_gui.imaging.files.source import Source

LEVELS = np.arange(256, dtype=np.uint8).reshape(8, 32)
RAMP = Image.fromarray(LEVELS)
TURNS = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: np.transpose,
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).T,
    8: lambda a: np.rot90(a, -1),
}


def grey(source):
    return np.asarray(read_page(source).image.convert("L"))


def oriented(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return exif


@pytest.mark.parametrize(
    ("kind", "modes"),
    [
        ("PNG", "L LA P RGB RGBA"),
        ("TIFF", "L LA P RGB RGBA CMYK I F"),
        ("BMP", "L P RGB"),
        ("GIF", "L P"),
        ("PPM", "L RGB"),
        ("JPEG2000", "L RGB"),
    ],
)
def test_every_usual_mode_gives_the_same_grey(saved, kind, modes):
    for mode in modes.split():
        assert np.array_equal(grey(saved(RAMP.convert(mode), kind)), LEVELS), mode


@pytest.mark.parametrize(
    ("kind", "dtype", "white"),
    [
        ("PNG", "<u2", 65535),
        ("TIFF", "<u2", 65535),
        ("TIFF", ">u2", 65535),
        ("TIFF", "<u2", 4095),
        ("TIFF", "<i4", 2**30),
        ("TIFF", "<f4", 1),
    ],
)
def test_deep_grey_is_scaled_by_its_depth(saved, kind, dtype, white):
    assert np.array_equal(grey(saved(Image.fromarray((LEVELS / 255 * white).astype(dtype)), kind)), LEVELS)


@pytest.mark.parametrize("mode", ["LA", "RGBA", "P"])
def test_ink_held_in_the_transparency_is_laid_on_white(saved, mode):
    image, options = Image.merge("LA", [Image.new("L", RAMP.size), Image.fromarray(~LEVELS)]), {}
    if mode == "P":
        image, options = RAMP.convert("P"), {"transparency": bytes(range(255, -1, -1))}
        image.putpalette(bytes(768))
    assert np.array_equal(grey(saved(image.convert(mode), "PNG", **options)), LEVELS)


@pytest.mark.parametrize("dtype", ["u1", "<u2"])
def test_a_transparent_grey_level_is_paper(saved, dtype):
    levels = LEVELS.astype(dtype) * (np.iinfo(dtype).max // 255)
    read = grey(saved(Image.fromarray(levels), "PNG", transparency=0))
    assert np.array_equal(read, np.where(LEVELS == 0, 255, LEVELS))


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
@pytest.mark.parametrize("orientation", TURNS)
def test_the_exif_turn_is_applied(saved, kind, orientation):
    stored = Image.fromarray(TURNS[orientation](LEVELS))
    assert np.array_equal(grey(saved(stored, kind, exif=oriented(orientation))), LEVELS)


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "JPEG"])
@pytest.mark.parametrize(("orientation", "size"), [(1, (32, 16)), (6, (16, 32))])
def test_unequal_resolution_is_squared_along_the_right_side(saved, kind, orientation, size):
    page = read_page(saved(RAMP, kind, dpi=(200, 100), exif=oriented(orientation)))
    assert (page.image.size, page.dpi) == (size, 200)


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "JPEG", "BMP"])
@pytest.mark.parametrize(("tag", "dpi"), [(None, None), (0, None), (72, None), (96, None), (300, 300), (600, 600)])
def test_only_a_credible_resolution_is_believed(saved, kind, tag, dpi):
    page = read_page(saved(RAMP, kind, **({} if tag is None else {"dpi": (tag, tag)})))
    assert (page.image.size, page.dpi) == (RAMP.size, dpi)


@pytest.mark.parametrize("tag", [120, 144, 168, 180, 192, 216, 240, 288, 350])
def test_a_screens_or_a_cameras_usual_density_is_no_scale(saved, tag):
    assert read_page(saved(RAMP, "PNG", dpi=(tag, tag))).dpi is None


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "JPEG"])
@pytest.mark.parametrize(("tag", "dpi"), [("FocalLength", None), ("ExposureTime", None), ("ExifImageWidth", 300)])
def test_a_photograph_has_no_scale_but_a_scanner_may_give_its_make(saved, kind, tag, dpi):
    exif = Image.Exif()
    exif[ExifTags.Base.Make] = "Maker"
    exif[ExifTags.IFD.Exif] = {ExifTags.Base[tag]: 32}
    assert read_page(saved(RAMP, kind, dpi=(300, 300), exif=exif.tobytes())).dpi == dpi


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw"])
def test_a_tiff_palette_may_run_to_255(saved, compression):
    colours = np.column_stack([np.arange(256), np.arange(256)[::-1], np.arange(256) // 2])
    indexed = RAMP.copy()
    indexed.putpalette(colours.ravel().tolist())
    content = saved(indexed, compression=compression).content
    stored = np.array(Image.open(io.BytesIO(content)).tag_v2[ExifTags.Base.ColorMap], "<u2").tobytes()
    assert stored in content
    shallow = content.replace(stored, colours.T.astype("<u2").tobytes())
    for file in (content, shallow):
        assert np.array_equal(read_page(Source.from_bytes("q.tif", file)).image, colours[LEVELS])


@pytest.mark.parametrize("content", [b"Dear Sir,", b"%!PS-Adobe-3.0 EPSF-3.0\n", bytes(500)])
def test_another_kind_of_file_is_refused(content):
    with pytest.raises(NotAssessable, match=r"^q\.png: the file is not an image"):
        read_page(Source.from_bytes("q.png", content))


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP", "JPEG2000"])
def test_a_cut_off_file_is_refused(saved, signature, kind):
    content = saved(signature.reduce(3), kind).content
    with pytest.raises(NotAssessable, match=r"^q\.img: the image is damaged or cut off"):
        read_page(Source.from_bytes("q.img", content[: len(content) * 9 // 10]))


@pytest.mark.parametrize(
    ("kind", "options"),
    [("TIFF", {}), ("TIFF", {"big_tiff": True}), ("GIF", {}), ("PNG", {}), ("WEBP", {"lossless": True})],
)
def test_every_page_is_read(saved, kind, options):
    source = saved(RAMP, kind, save_all=True, append_images=[RAMP.rotate(180)], **options)
    assert page_count(source) == 2
    assert np.array_equal(grey(source), LEVELS)
    assert np.array_equal(read_page(source, 2).image.convert("L"), LEVELS[::-1, ::-1])
    for number in (0, 3):
        with pytest.raises(NotAssessable, match=f"has no page {number}; its last is page 2"):
            read_page(source, number)


def tiff(*pages):
    stream = io.BytesIO()
    with TiffImagePlugin.AppendingTiffWriter(stream) as writer:
        for image, options in pages:
            image.save(writer, "TIFF", **options)
            writer.newFrame()
    return Source.from_bytes("q.tif", stream.getvalue())


def test_a_tiffs_pages_keep_their_own_settings_and_its_thumbnail_is_none_of_them():
    thumbnail = RAMP.reduce(4).convert("RGB").quantize(4), {"tiffinfo": {254: 1}, "dpi": (150, 150)}
    turned = RAMP.rotate(90, expand=True), {"dpi": (200, 100), "exif": oriented(6)}
    source = tiff(thumbnail, (RAMP, {"resolution_unit": 1}), thumbnail, turned)
    first, second = read_page(source), read_page(source, 2)
    assert page_count(source) == 2
    assert (first.dpi, first.image.mode, first.image.tobytes()) == (None, "L", LEVELS.tobytes())
    assert (second.dpi, second.stored_size, second.image.size) == (200, (32, 8), (64, 8))


@pytest.mark.parametrize("kind", ["TIFF", "GIF", "PDF"])
@pytest.mark.parametrize("read", [page_count, read_page])
def test_too_many_pages_are_refused(saved, monkeypatch, kind, read):
    monkeypatch.setattr("sigverify_gui.imaging.files.page.MOST_PAGES", 2)
    assert read(saved(RAMP, kind, save_all=True, append_images=[RAMP.rotate(180)]))
    with pytest.raises(NotAssessable, match="more than the limit of 2 pages"):
        read(saved(RAMP, kind, save_all=True, append_images=[RAMP.rotate(180), RAMP]))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_tiff_that_lost_its_directory_is_cut_off_and_not_another_kind_of_file(saved):
    content = saved(RAMP, compression="tiff_lzw").content
    with pytest.raises(NotAssessable, match="damaged or cut off"):
        page_count(Source.from_bytes("q.tif", content[:100]))


@pytest.mark.parametrize("kind", ["JPEG", "TIFF", "PNG"])
def test_a_reduced_copy_knows_the_full_size(saved, kind):
    source = saved(RAMP.resize((800, 200)), kind, dpi=(400, 200), exif=oriented(6))
    page = read_page(source, longest_px=100)
    assert (page.image.size, page.stored_size, page.dpi) == ((50, 100), (200, 800), pytest.approx(50))
    assert read_page(source, longest_px=5000).image.size == (400, 800)


def test_heic_is_read_upright_through_the_extra():
    heif, stream = pytest.importorskip("pillow_heif"), io.BytesIO()
    upright = RAMP.resize((128, 64))
    heif.from_pillow(upright.rotate(90, expand=True)).save(stream, quality=-1, exif=oriented(6).tobytes())
    assert np.abs(grey(Source.from_bytes("q.jpg", stream.getvalue())) - np.asarray(upright, int)).max() <= 2
    assert_damage_is_survived(stream.getvalue())


def test_heic_without_the_extra_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(NotAssessable, match=r"^q\.heic: .*heic extra"):
        read_page(Source.from_bytes("q.heic", b"\0\0\0\x18ftypheic" + bytes(40)))


def test_the_pdf_library_is_not_loaded_for_images():
    check = "import sys, sigverify_gui.imaging.files.page; sys.exit('pypdfium2' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_a_phones_preview_is_not_a_second_page(saved):
    assert read_page(saved(RAMP, "MPO", save_all=True, append_images=[RAMP.reduce(2)])).image.size == RAMP.size


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [17_400, 100_000])
def test_an_oversized_image_is_refused_from_its_header(saved, side):
    content = saved(RAMP, "PNG").content
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    claimed = content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]
    with pytest.raises(NotAssessable, match=r"^q\.png: the image is larger than the limit of 300 megapixels"):
        read_page(Source.from_bytes("q.png", claimed))


def test_the_size_limit_also_holds_once_the_pixels_are_squared(saved, monkeypatch):
    monkeypatch.setattr("sigverify_gui.imaging.files.page.MOST_MEGAPIXELS", 500e-6)
    with pytest.raises(NotAssessable, match="larger than the limit"):
        read_page(saved(RAMP, dpi=(400, 100)))


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("kind", ["PNG", "JPEG", "MPO", "TIFF", "BMP", "GIF", "WEBP", "PPM", "JPEG2000", "AVIF"])
def test_a_damaged_file_is_read_or_refused_by_name(saved, kind, monkeypatch):
    monkeypatch.setattr("sigverify_gui.imaging.files.page.MOST_MEGAPIXELS", 1)
    assert_damage_is_survived(saved(RAMP, kind, dpi=(300, 300), exif=oriented(6)).content)


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("kind", ["PNG", "TIFF", "GIF", "WEBP"])
def test_a_damaged_file_of_several_pages_is_read_or_refused_by_name(saved, kind, monkeypatch):
    monkeypatch.setattr("sigverify_gui.imaging.files.page.MOST_MEGAPIXELS", 1)
    assert_damage_is_survived(
        saved(RAMP.reduce(4), kind, save_all=True, append_images=[RAMP.reduce(4).rotate(180)]).content
    )


def assert_damage_is_survived(whole):
    content = np.frombuffer(whole, np.uint8)
    random, refusals = np.random.default_rng(0), []
    for _ in range(150):
        damaged = content.copy()
        damaged[random.integers(min(len(content), 400), size=3)] = random.integers(256, size=3)
        try:
            source = Source.from_bytes("q.img", damaged.tobytes())
            assert read_page(source, page_count(source)).image.mode in ("L", "RGB")
        except NotAssessable as error:
            refusals.append(str(error))
    assert refusals
    assert all(message.startswith("q.img: the ") for message in refusals)
