"""Rubber stamps and seals, struck over the signature."""

import cv2
import numpy as np

from sigverify_gui.base.arrays import Floats, Pixels
from sigverify_gui.evaluation.exhibits.sheet import BLACK, Colour, Sheet, smooth_noise, stroked
from sigverify_gui.evaluation.exhibits.stock import line_of_text


def grey_stamp(sheet: Sheet) -> None:
    """An office stamp with no colour to tell it by."""
    _strike(sheet, _office_stamp(sheet) if sheet.random.random() < 0.65 else _seal(sheet), BLACK)


def coloured_stamp(sheet: Sheet) -> None:
    """An office stamp in any colour, which may be the pen's."""
    _strike(sheet, _office_stamp(sheet), sheet.some_colour(0))


def seal(sheet: Sheet) -> None:
    """A round seal, with words round its rim."""
    _strike(sheet, _seal(sheet), sheet.some_colour(0.2))


def _strike(sheet: Sheet, die: Pixels, colour: Colour) -> None:
    """Print a die with uneven pressure."""
    random = sheet.random
    turn = random.normal(0, 12) if random.random() < 0.8 else random.uniform(0, 360)
    cover = sheet.pasted(die, sheet.place((0.1, 0.9), (0.15, 0.85)), turn).astype(np.float32)
    if random.random() < 0.7:
        pressure = random.uniform(0, 0.25) * smooth_noise(random, cover.shape, sheet.in_radii(0.2, 1))
        pressure += random.uniform(0, 0.3) * smooth_noise(random, cover.shape, random.uniform(1.2, 4))
        cover *= (0.95 + pressure).clip(0, 1)
    sheet.print(cover, random.uniform(0.3, 0.9), colour)


def _ellipse(centre: Floats, half: Floats) -> Floats:
    angles = np.linspace(0, 2 * np.pi, 120)
    return np.asarray(centre + half * np.column_stack([np.cos(angles), np.sin(angles)]))


def _centred_lines(sheet: Sheet, die: Pixels, width: float, height: float) -> None:
    random = sheet.random
    count = int(sheet.random.integers(1, 5))
    size = max(min(height / count / 1.2, width / random.uniform(3.5, 8)), 2)
    typeface = sheet.stock.typeface(random)
    capitals = random.random() < 0.8
    for number in range(count):
        line = line_of_text(random, typeface, size, width * random.uniform(0.55, 1), capitals)
        top = max(round(len(die) / 2 + (number - count / 2) * 1.2 * size - 0.15 * size), 0)
        left = max((die.shape[1] - line.shape[1]) // 2, 0)
        within = die[top : top + len(line), left : left + line.shape[1]]
        np.maximum(within, line[: len(within), : within.shape[1]], out=within)


def _office_stamp(sheet: Sheet) -> Pixels:
    random = sheet.random
    width_px = sheet.in_radii(0.012, 0.05)
    half = sheet.in_radii(0.55, 1.6) * np.array([1, random.uniform(0.4, 1)])
    centre = half + width_px + 2
    die = np.zeros((2 * centre[::-1]).astype(int), np.uint8)
    shape = random.choice(["oval", "oblong", "bare"], p=[0.55, 0.38, 0.07])
    for inset in (0, half[1] * random.uniform(0.06, 0.25))[: random.integers(1, 3)]:
        if shape == "oval":
            stroked(die, [_ellipse(centre, half - inset)], width_px)
        elif shape == "oblong":
            corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]])
            stroked(die, [centre + (half - inset) * corners], width_px)
        width_px *= random.uniform(0.5, 1)
    _centred_lines(sheet, die, *(half * (1.4 if shape == "oval" else 1.65)))
    return die


def _seal(sheet: Sheet) -> Pixels:
    random = sheet.random
    reach = sheet.in_radii(0.65, 1.5)
    width_px = sheet.in_radii(0.012, 0.05)
    side = round(2 * (reach + width_px + 2))
    inner = reach * random.uniform(0.6, 0.78)
    size = (reach - inner) * random.uniform(0.6, 0.8)
    centre = np.full(2, side / 2)
    words = line_of_text(random, sheet.stock.typeface(random), size, np.pi * (reach + inner), True)
    y, x = np.mgrid[:side, :side].astype(np.float32) - side / 2
    along = (np.arctan2(y, x) + np.pi) * np.float32((reach + inner) / 2 * random.uniform(1, 1.3))
    outward = np.float32((reach + inner) / 2 + 0.75 * size) - np.hypot(x, y)
    die = np.asarray(cv2.remap(words, along, outward, cv2.INTER_LINEAR), np.uint8)
    rings = [reach, inner, reach * 0.94][: random.integers(1, 4)]
    for ring in rings:
        stroked(die, [_ellipse(centre, np.full(2, ring))], width_px)
        width_px *= random.uniform(0.5, 1)
    if random.random() < 0.35:
        angles = np.arange(5) * 0.8 * np.pi
        star = centre + 0.5 * inner * np.column_stack([np.sin(angles), -np.cos(angles)])
        cv2.fillPoly(die, [star.astype(np.int32)], 255, cv2.LINE_AA)
    else:
        _centred_lines(sheet, die, 1.5 * inner, 1.2 * inner)
    return die
