"""What copying, sending and photographing do to an exhibit. Sizes follow the signature's, as if it were 50 mm wide."""

import io
import math
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from sigverify_gui.base.arrays import Floats, Pixels
from sigverify_gui.evaluation.exhibits.sheet import BLACK, HANDWRITING, Exhibit, Sheet, smooth_noise

SIGNATURE_INCHES = 2.0  # the diagonal of its box


def _dpi(exhibit: Exhibit) -> float:
    return math.dist(exhibit.boxes[0, :2], exhibit.boxes[0, 2:]) / SIGNATURE_INCHES


def _at_dpi(exhibit: Exhibit, across: float, down: float) -> Exhibit:
    height, width = np.array(exhibit.pixels.shape[:2]) / _dpi(exhibit)
    return exhibit.resized(max(8, round(width * across)), max(8, round(height * down)))


def as_jpeg(pixels: Pixels, quality: int) -> Pixels:
    content = io.BytesIO()
    Image.fromarray(pixels).save(content, "JPEG", quality=quality)
    return np.asarray(Image.open(content))


def black_and_white(exhibit: Exhibit, random: Generator, share: float) -> Exhibit:
    """Threshold at a share of the way from the paper to the pen's usual ink, with a copier's unevenness."""
    grey = np.asarray(cv2.cvtColor(exhibit.pixels, cv2.COLOR_RGB2GRAY))
    paper = float(np.quantile(grey[::4, ::4], 0.8))
    written = grey[exhibit.truth[..., HANDWRITING] > 200]
    contrast = max(paper - float(np.quantile(written, 0.35)), 25) if written.size else paper
    level = paper - contrast * share * (1 + 0.1 * smooth_noise(random, grey.shape, 2.5))
    return replace(exhibit, pixels=np.asarray(cv2.cvtColor(255 * (grey > level).view(np.uint8), cv2.COLOR_GRAY2RGB)))


def poor_jpeg(exhibit: Exhibit, random: Generator) -> Exhibit:
    """About 100 dpi, at a JPEG quality of about 25."""
    dpi = random.uniform(85, 120)
    small = _at_dpi(exhibit, dpi, dpi)
    return replace(small, pixels=as_jpeg(small.pixels, int(random.integers(18, 35))))


def light_copy(exhibit: Exhibit, random: Generator) -> Exhibit:
    """A photocopy so light that the strokes break."""
    return black_and_white(exhibit, random, random.uniform(0.75, 1))


def fax(exhibit: Exhibit, random: Generator) -> Exhibit:
    """204 by 98 dots to the inch, with no tag to say so."""
    return black_and_white(_at_dpi(exhibit, 204, 98), random, random.uniform(0.4, 0.6))


def felt_tip(sheet: Sheet) -> None:
    """The same path, in a broad and even pen."""
    darkness, level, colour = sheet.pens[0]
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (round(sheet.in_radii(0.03, 0.07)) + 1,) * 2)
    broad = cv2.dilate((darkness > 0.35 * level).astype(np.float32), disc)
    sheet.pens[0] = np.asarray(0.88 * cv2.GaussianBlur(broad, (0, 0), 1), np.float32), 0.88, colour


def small_scan(exhibit: Exhibit, random: Generator) -> Exhibit:
    """From 75 to 150 dpi, with no other harm."""
    dpi = random.uniform(75, 150)
    return _at_dpi(exhibit, dpi, dpi)


def photocopy(exhibit: Exhibit, random: Generator) -> Exhibit:
    """A fair or a heavy black-and-white copy."""
    blurred = cv2.GaussianBlur(exhibit.pixels, (0, 0), random.uniform(0.5, 1.5))
    return black_and_white(replace(exhibit, pixels=np.asarray(blurred)), random, random.uniform(0.2, 0.55))


def pencil(sheet: Sheet) -> None:
    """The same path in a pale and grainy line, which takes the pressure in its own way."""
    darkness, level, _ = sheet.pens[0]
    random = sheet.random
    shape = darkness.shape
    paler = sheet.random.uniform(0.2, 0.5)
    cover = cv2.GaussianBlur((darkness / level).clip(0, 1) ** 0.5, (0, 0), sheet.in_radii(0.004, 0.015))
    wear = 1 + 0.25 * smooth_noise(random, shape, sheet.in_radii(0.2, 0.6))
    grain = 1 + random.uniform(0.15, 0.35) * smooth_noise(random, shape, max(sheet.in_radii(0.012, 0.025), 1.2))
    sheet.pens[0] = np.asarray((paler * cover * wear * grain).clip(0, 0.9), np.float32), paler, BLACK


def unsteady_hand(sheet: Sheet) -> None:
    """The same path with a tremor, as from age or illness."""
    darkness, level, colour = sheet.pens[0]
    reach, grain = sheet.in_radii(0.004, 0.011), sheet.in_radii(0.05, 0.1)
    y, x = (
        axis + reach * smooth_noise(sheet.random, axis.shape, grain) for axis in np.indices(darkness.shape, np.float32)
    )
    sheet.pens[0] = np.asarray(cv2.remap(darkness, x, y, cv2.INTER_LINEAR), np.float32), level, colour


def cut_off(exhibit: Exhibit, random: Generator) -> Exhibit:
    """About the last quarter of the signature is beyond the picture's edge."""
    left, _, right, _ = exhibit.boxes[0]
    return exhibit.warped(np.eye(3), (round(right - (right - left) * random.uniform(0.2, 0.3)), len(exhibit.pixels)))


def end_covered(sheet: Sheet) -> None:
    """Either end is whited out or under a label, so that paper lies beyond the cut. Up to half of the line is lost."""
    darkness, level, colour = sheet.pens[0]
    y, x = np.indices(darkness.shape)
    along = sheet.random.choice([-1, 1]) * x + sheet.random.normal(0, 0.1) * y
    edge = np.quantile(along[darkness > 0.35 * level], sheet.random.uniform(0.5, 0.88))
    sheet.pens[0] = darkness * (along <= edge), level, colour


def squeezed(exhibit: Exhibit, random: Generator) -> Exhibit:
    """About 0.65 of its height."""
    height, width = exhibit.pixels.shape[:2]
    return exhibit.resized(width, round(height * random.uniform(0.6, 0.72)))


def seen_from(width: int, height: int, tilt_deg: float, towards_deg: float) -> Floats:
    """Return the homography of a camera that is tilted towards some direction, and keeps the middle where it is."""
    cos = math.cos(math.radians(towards_deg))
    sin = math.sin(math.radians(towards_deg))
    centred = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) @ [
        [1, 0, -width / 2],
        [0, 1, -height / 2],
        [0, 0, 1],
    ]
    tilt = math.radians(tilt_deg)
    distance = 3 * max(width, height)
    camera = np.array([[1, 0, 0], [0, math.cos(tilt), 0], [0, -math.sin(tilt) / distance, 1]])
    return np.asarray(np.linalg.inv(centred) @ camera @ centred)


def shaded(exhibit: Exhibit, random: Generator) -> Exhibit:
    """Uneven light."""
    shape = exhibit.pixels.shape
    light = random.uniform(0.65, 0.95) + 0.07 * smooth_noise(random, shape, max(shape) / random.uniform(1, 3))
    return replace(exhibit, pixels=(exhibit.pixels * light.clip(0.3, 1)[..., None]).astype(np.uint8))


def photographed(exhibit: Exhibit, random: Generator) -> Exhibit:
    """From about 45 degrees, in uneven light."""
    height, width = exhibit.pixels.shape[:2]
    tilted = exhibit.warped(seen_from(width, height, random.uniform(38, 50), random.normal(0, 12)), (width, height))
    return shaded(tilted, random)
