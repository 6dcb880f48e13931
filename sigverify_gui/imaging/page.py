"""Bytes to pixels, as a person sees them."""

import io
import math
import warnings
from dataclasses import dataclass

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from sigverify_gui.base.arrays import Record
from sigverify_gui.imaging.source import Source

MOST_MEGAPIXELS = 150
FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF", "PPM", "JPEG2000", "AVIF")
LOWEST_CREDIBLE_DPI = 97  # below this, a tag is a program's screen default and not the scanner's setting
MOST_UNEQUAL_RESOLUTION = 4.5

# Our own limit on the size is checked before any pixel is decoded.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


@dataclass(frozen=True)
class Page(Record):
    """An upright picture with square pixels, in mode L or RGB."""

    image: Image.Image
    dpi: float | None


def read_page(source: Source) -> Page:
    """Decode a file, or raise `NotAssessable` with its name and the cause."""
    if source.problem:
        raise source.refuse(source.problem)
    if not source.content:
        raise source.refuse("the file is empty")
    too_large = source.refuse(f"the image is larger than the limit of {MOST_MEGAPIXELS} megapixels")
    try:
        image: Image.Image = Image.open(io.BytesIO(source.content), formats=FORMATS)
        if image.width * image.height > MOST_MEGAPIXELS * 1e6:
            raise too_large
        # A phone's MPO file carries previews or depth maps after the photograph.
        if image.format != "MPO" and getattr(image, "is_animated", False):
            raise source.refuse("the file holds several pages; save the signature as an image of its own")
        across, down = _resolution(image)
        ImageOps.exif_transpose(image, in_place=True)
        image = _on_white(_eight_bit(image))
    except Image.DecompressionBombError as error:
        raise too_large from error
    except UnidentifiedImageError as error:
        raise source.refuse("the file is not an image in a format that Sigverify reads") from error
    except (OSError, ValueError, SyntaxError, EOFError, TypeError, LookupError, ArithmeticError, RuntimeError) as error:
        raise source.refuse("the image is damaged or cut off") from error
    finest = max(across, down)
    if 1.02 < finest / min(across, down) < MOST_UNEQUAL_RESOLUTION:
        size = round(image.width * finest / across), round(image.height * finest / down)
        if math.prod(size) > MOST_MEGAPIXELS * 1e6:
            raise too_large
        image = image.resize(size, Image.Resampling.BILINEAR)
    return Page(image, round(finest) if finest >= LOWEST_CREDIBLE_DPI else None)


def _resolution(image: Image.Image) -> tuple[float, float]:
    """Return dots per inch across and down the upright picture; (1, 1) where the file does not say."""
    across, down = (float(value) for value in image.info.get("dpi", (1, 1)))
    if not all(math.isfinite(value) and value > 0 for value in (across, down)):
        return 1, 1
    quarter_turn = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
    return (down, across) if quarter_turn else (across, down)


def _eight_bit(image: Image.Image) -> Image.Image:
    """Scale deep grey by its brightest level, since Pillow's own conversion clips it to white."""
    if not image.mode.startswith(("I", "F")):
        return image
    levels = np.nan_to_num(np.asarray(image, np.float32), posinf=0).clip(0)
    full = next((top for top in (1, 255, 4095, 65535) if levels.max() <= top), levels.max())
    if "transparency" in image.info:
        levels[levels == image.info["transparency"]] = full
    return Image.fromarray((levels * (255 / full) + 0.5).astype(np.uint8))


def _on_white(image: Image.Image) -> Image.Image:
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("L" if image.mode in ("1", "L") else "RGB")
