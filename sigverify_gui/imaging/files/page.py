"""Decoding a file's bytes into an upright page, as a viewer would show it."""

import io
import math
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from PIL import ExifTags, Image, ImageOps, ImagePalette, UnidentifiedImageError

from sigverify_gui.base.arrays import Record
from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.base.parallel import Held
from sigverify_gui.imaging.files.scale import is_photograph, scanner_dpi
from sigverify_gui.imaging.files.source import Source

if TYPE_CHECKING:
    from sigverify_gui.imaging.files.pdf_ink import SeparateObjects

MOST_MEGAPIXELS = 300
MOST_PAGES = 2000
FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF", "PPM", "JPEG2000", "AVIF")
MOST_UNEQUAL_RESOLUTION = 4.5
_HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
_MAGIC = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*", b"II+\0", b"MM\0+", b"GIF8")
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, TypeError, LookupError, ArithmeticError, RuntimeError)
_THUMBNAIL_OR_MASK = 0b101  # bits of a TIFF's NewSubfileType
_BAND_ROWS = 512


def _lift_pillows_limit() -> Callable[[], None]:
    before = Image.MAX_IMAGE_PIXELS
    Image.MAX_IMAGE_PIXELS = None
    return lambda: setattr(Image, "MAX_IMAGE_PIXELS", before)


large_images = Held(_lift_pillows_limit)
"""Pillow's own limit on size is below ours, and is the whole process's. It is lifted only while we decode or crop."""


@dataclass(frozen=True)
class Page(Record):
    """An upright picture with square pixels, in mode L or RGB."""

    image: Image.Image
    dpi: float | None  # of `image` on the paper, so lower in a reduced copy; None where that is not known
    stored_size: tuple[int, int] = (0, 0)  # after the EXIF turn, before squaring or reducing; by default the image's
    placed: "SeparateObjects | None" = None  # what a PDF page draws besides its scan
    one_of_several: bool = False  # its file has other pages
    full_size: tuple[int, int] = (0, 0)  # of the image, had it not been reduced

    def __post_init__(self) -> None:
        for name in ("stored_size", "full_size"):
            if getattr(self, name) == (0, 0):
                object.__setattr__(self, name, self.image.size)


def page_count(source: Source) -> int:
    """Count a file's pages without decoding any, or raise `NotAssessable` with its name and the cause."""
    with _refuse_if_damaged(source):
        image = _open(source)
        if image is None:
            from sigverify_gui.imaging.files import pdf

            return _within_limit(source, pdf.count(source))
        return len(_frames(source, image))


def read_page(source: Source, number: int = 1, longest_px: int | None = None) -> Page:
    """Decode one page, counting from 1, or raise `NotAssessable` with the file's name and the cause.

    With `longest_px`, a larger page is reduced to that size, for viewing only.
    """
    with _refuse_if_damaged(source):
        image = _open(source)
        if image is None:
            return _pdf_page(source, number, longest_px)
        frames = _frames(source, image)
        _check_number(source, number, len(frames))
        if image.tell() != frames[number - 1]:
            if image.format == "TIFF":  # Pillow keeps these from the last page that had them
                image.info.pop("dpi", None)
                image.palette = None
            image.seek(frames[number - 1])
        return replace(_decode(source, image, longest_px), one_of_several=len(frames) > 1)


@contextmanager
def _refuse_if_damaged(source: Source) -> Iterator[None]:
    try:
        with large_images:
            yield
    except (*_DAMAGE, struct.error) as error:
        raise source.refuse("damaged-image") from error


def _too_large(source: Source) -> NotAssessable:
    return source.refuse("large-image", megapixels=MOST_MEGAPIXELS)


def _check_size(source: Source, image: Image.Image) -> None:
    if image.width * image.height > MOST_MEGAPIXELS * 1e6:
        raise _too_large(source)


def _within_limit(source: Source, pages: int) -> int:
    if pages > MOST_PAGES:
        raise source.refuse("many-pages", pages=MOST_PAGES)
    return pages


def _check_number(source: Source, number: int, pages: int) -> None:
    if not 1 <= number <= pages:
        raise source.refuse("no-such-page", page=number, last=pages)


def _open(source: Source) -> Image.Image | None:
    """Read an image's header. Return None for a PDF."""
    if source.problem:
        raise NotAssessable(source.problem.about(source.name))
    content = source.content
    if not content:
        raise source.refuse("empty")
    try:
        return Image.open(io.BytesIO(content), formats=FORMATS)
    except UnidentifiedImageError as error:
        if content.startswith(_MAGIC):
            raise
        if content[4:8] == b"ftyp" and content[8:12] in _HEIC_BRANDS:
            return _open_heic(source)
        if b"%PDF-" in content[:1024]:
            return None
        raise source.refuse("not-an-image") from error


def _open_heic(source: Source) -> Image.Image:
    try:
        from pillow_heif import HeifImageFile
    except ImportError as error:
        raise source.refuse("heic") from error
    image: Image.Image = HeifImageFile(io.BytesIO(source.content))
    return image


def _frames(source: Source, image: Image.Image) -> Sequence[int]:
    """Return which of an image's frames are pages."""
    # A phone's MPO file carries previews or depth maps after the photograph.
    if image.format == "MPO" or not getattr(image, "is_animated", False):
        return [0]
    if image.format != "TIFF":
        _check_size(source, image)
        return range(_within_limit(source, getattr(image, "n_frames", 1)))
    pages: list[int] = []
    for frame, kind in enumerate(_subfile_types(source.content)):
        if not kind & _THUMBNAIL_OR_MASK:
            pages.append(frame)
        _within_limit(source, max(len(pages), frame // 4))
    return pages or [0]


def _subfile_types(content: bytes) -> Iterator[int]:
    """Yield each TIFF directory's NewSubfileType. Seeking through them with Pillow is too slow for a long file."""
    order = "<" if content.startswith(b"II") else ">"
    big = b"+" in content[2:4]
    link, count, entry = (
        struct.Struct(order + code) for code in (("Q", "Q", "HH8x8s") if big else ("I", "H", "HH4x4s"))
    )
    (offset,) = link.unpack_from(content, link.size)
    seen = {0}
    while offset not in seen:
        seen.add(offset)
        (entries,) = count.unpack_from(content, offset)
        tag, field_type, value = entry.unpack_from(content, offset + count.size)  # tags are sorted, and this is lowest
        code = order + ("H" if field_type == 3 else "I")
        yield struct.unpack_from(code, value)[0] if tag == ExifTags.Base.NewSubfileType else 0
        (offset,) = link.unpack_from(content, offset + count.size + entries * entry.size)


def _pdf_page(source: Source, number: int, longest_px: int | None) -> Page:
    from sigverify_gui.imaging.files import pdf

    pages = _within_limit(source, pdf.count(source))
    _check_number(source, number, pages)
    try:
        drawn = pdf.render(source, number, longest_px, MOST_MEGAPIXELS * 1e6)
    except pdf.TooLarge as error:
        raise _too_large(source) from error
    dpi = drawn.dpi and drawn.dpi * max(drawn.image.size) / max(drawn.full_size)
    return Page(drawn.image, dpi, drawn.full_size, drawn.separate, pages > 1, drawn.full_size)


def _decode(source: Source, image: Image.Image, longest_px: int | None) -> Page:
    _check_size(source, image)
    _mend_palette(image)
    across, down = _resolution(image)
    finest = max(across, down)
    unequal = 1.02 < finest / min(across, down) < MOST_UNEQUAL_RESOLUTION
    if unequal and image.width * image.height * finest / min(across, down) > MOST_MEGAPIXELS * 1e6:
        raise _too_large(source)
    dpi = scanner_dpi(across, down)
    if dpi and is_photograph(image):
        dpi = None
    width, height = image.size
    if longest_px:
        image.draft(
            None, (max(1, width * longest_px // max(image.size)), max(1, height * longest_px // max(image.size)))
        )
    drafted = image.size
    ImageOps.exif_transpose(image, in_place=True)
    stored = (width, height) if image.size == drafted else (height, width)
    image = _on_white(_eight_bit(image))
    full = (round(stored[0] * finest / across), round(stored[1] * finest / down)) if unequal else stored
    zoom = min(1, longest_px / max(full)) if longest_px else 1
    size = max(1, round(full[0] * zoom)), max(1, round(full[1] * zoom))
    if size != image.size:
        image = image.resize(size, Image.Resampling.BILINEAR, reducing_gap=2)
    return Page(image, dpi and dpi * zoom, stored, full_size=full)


def _resolution(image: Image.Image) -> tuple[float, float]:
    """Return dots per inch across and down the upright picture; (1, 1) where the file does not say."""
    across, down = (float(value) for value in image.info.get("dpi", (1, 1)))
    if not all(math.isfinite(value) and value > 0 for value in (across, down)):
        return 1, 1
    quarter_turn = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
    return (down, across) if quarter_turn else (across, down)


def _mend_palette(image: Image.Image) -> None:
    """Read a TIFF palette that runs to 255 and not to 65535, as libtiff does. Pillow would make it all black."""
    if image.format == "TIFF" and image.mode in ("P", "PA"):
        levels = image.getexif().get(ExifTags.Base.ColorMap)
        if levels and max(levels) <= 255:
            image.palette = ImagePalette.raw("RGB;L", bytes(levels))


def _eight_bit(image: Image.Image) -> Image.Image:
    """Scale deep grey by its brightest level, since Pillow's own conversion clips it to white."""
    if not image.mode.startswith(("I", "F")):
        return image
    bands = [(box, np.nan_to_num(np.asarray(image.crop(box), np.float32), posinf=0).clip(0)) for box in _bands(image)]
    brightest = max(levels.max() for _, levels in bands)
    full = next((top for top in (1, 255, 4095, 65535) if brightest <= top), brightest)
    grey = Image.new("L", image.size)
    for box, levels in bands:
        if "transparency" in image.info:
            levels[levels == image.info["transparency"]] = full
        grey.paste(Image.fromarray((levels * (255 / full) + 0.5).astype(np.uint8)), box)
    return grey


def _on_white(image: Image.Image) -> Image.Image:
    opaque = image.mode in ("LA", "RGBA") and image.getchannel("A").getextrema() == (255, 255)
    if image.has_transparency_data and not opaque:
        paper = Image.new("RGB", image.size)
        for box in _bands(image):
            band = image.crop(box).convert("RGBA")
            paper.paste(Image.alpha_composite(Image.new("RGBA", band.size, "white"), band).convert("RGB"), box)
        return paper
    if image.mode in ("L", "RGB"):
        return image._new(image.im)  # the same pixels, uncopied, without the decoder and its hold on the file
    palette = image.getpalette() if image.mode == "P" else None
    grey = palette[0::3] == palette[1::3] == palette[2::3] if palette else image.mode in ("1", "LA")
    return image.convert("L" if grey else "RGB")


def _bands(image: Image.Image) -> list[tuple[int, int, int, int]]:
    """Return boxes to convert one at a time, so that a large page is not copied whole at each step."""
    return [(0, top, image.width, min(top + _BAND_ROWS, image.height)) for top in range(0, image.height, _BAND_ROWS)]
