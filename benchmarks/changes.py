"""Changes to a signature's image that should not change its result. Each takes the image and a random turn."""

import io

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageOps

from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import WORKING_RADIUS_PX, read_ink

LEVELS = np.arange(256)


def paper(image):
    return int(np.median(image))


def scaled(factor):
    return lambda image, _: image.resize([round(side * factor) for side in image.size], Image.Resampling.LANCZOS)


def inked(factor):
    return lambda image, _: image.point(list((paper(image) + factor * (LEVELS - paper(image))).clip(0, 255)))


def broader(image, _):
    """Half a pixel on each side of every stroke."""
    doubled = image.resize([2 * side for side in image.size], Image.Resampling.BILINEAR)
    return doubled.filter(ImageFilter.MinFilter(3)).reduce(2)


def photocopied(image, _):
    levels = np.asarray(image.filter(ImageFilter.GaussianBlur(0.6)), float)
    ink = np.median(levels[levels < (paper(image) + np.quantile(levels, 0.001)) / 2])
    return Image.fromarray(np.uint8(255) * (levels > paper(image) - 0.4 * (paper(image) - ink)))


def rescanned(image, turn):
    """Turned a little, a fifth smaller, and saved as a poor JPEG."""
    content = io.BytesIO()
    scaled(0.8)(CHANGES["any turn"](image, turn), turn).save(content, "JPEG", quality=40)
    return Image.open(content)


def shadowed(image, _):
    shade = 1 - 0.5 / (1 + np.exp(-(np.arange(image.width) / image.width - 0.5) * 14))
    return Image.fromarray((np.asarray(image) * shade).astype(np.uint8))


def blue_on_cream(image, _):
    ink = (1 - np.asarray(image) / paper(image)).clip(0)[..., None]
    return Image.fromarray((np.array([247, 238, 208]) * (1 - ink * [0.95, 0.85, 0.25])).astype(np.uint8))


def ruled(image, _):
    lined, row = ImageOps.expand(image, (40, 0), paper(image)), round(0.6 * image.height)
    ImageDraw.Draw(lined).line([0, row, lined.width, row + 3], 60, max(2, image.width // 300))
    return lined


def stamped(image, _):
    stamp, (x, y) = Image.new("RGB", image.size, "white"), (image.width * 0.6, image.height * 0.5)
    for radius in (0.4 * image.height, 0.3 * image.height):
        ImageDraw.Draw(stamp).circle((x, y), radius, outline=(215, 70, 80), width=max(3, image.width // 200))
    return ImageChops.multiply(blue_on_cream(image, _), stamp)


def of_radius(radius_px):
    def shrunk(image, turn):
        return scaled(radius_px * read_ink(source(image)).zoom / WORKING_RADIUS_PX)(image, turn)

    return shrunk


CHANGES = {
    "margins": lambda image, _: ImageOps.expand(image, (150, 40, 60, 200), paper(image)),
    "white margins": lambda image, _: ImageOps.expand(image, 120, 255),
    "2/3 resolution": scaled(2 / 3),
    "2x resolution": scaled(2),
    "any turn": lambda image, turn: image.rotate(turn, Image.Resampling.BICUBIC, expand=True, fillcolor=paper(image)),
    "greyer paper": lambda image, _: image.point(lambda level: 0.8 * level),
    "whiter paper": lambda image, _: image.point(list((LEVELS * 258 / paper(image)).clip(0, 255))),
    "fainter ink": inked(0.6),
    "darker ink": inked(1.4),
    "broader pen": broader,
    "photocopy": photocopied,
    "shadow": shadowed,
    "blue on cream": blue_on_cream,
    "ruled line": ruled,
    "red stamp": stamped,
    **{f"radius {radius} px": of_radius(radius) for radius in (60, 46, 32)},
}


def source(image):
    content = io.BytesIO()
    image.save(content, "PNG", compress_level=1)
    return Source.from_bytes("changed.png", content.getvalue())
