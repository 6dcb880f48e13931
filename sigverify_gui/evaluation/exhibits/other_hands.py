"""Handwriting that is not the signature: dates, labels, crosses and a neighbour's signature."""

import numpy as np
from numpy.random import Generator

from sigverify_gui.base.arrays import Floats, Pixels
from sigverify_gui.evaluation.exhibits.sheet import BLACK, BLUE, Sheet, lifted, stroked
from sigverify_gui.synthetic.writer import Writer

# Spaces part the strokes. Each is a run of x and y digits, on a grid 7 wide and 10 high. A repeated point is a corner.
GLYPHS = {
    "0": ("3010041949664130", "401104284966624011"),
    "1": ("3039", "12404049"),
    "2": ("0220505309090969", "1130524618091869"),
    "3": ("013052242456682908", "0060602424664908"),
    "4": ("40060666 4249", "10050565 5059"),
    "5": ("60101004043456583908",),
    "6": ("5022051949664416",),
    "7": ("00606029", "00606029 2565"),
    "8": ("5130115649181551",),
    "9": ("5130021452505059", "51300214525050573918"),
    "/": ("5019",),
    "-": ("1555",),
    ".": ("2839",),
    "A": ("09303069 1656",),
    "C": ("613003073968",),
    "D": ("0009 0041644709",),
    "E": ("600000090969 0454",),
    "H": ("0009 6069 0565",),
    "K": ("0009 50050569",),
    "L": ("00090969",),
    "M": ("0900003636606069",),
    "N": ("090000696960",),
    "P": ("0009 00516315",),
    "S": ("513002564908",),
    "T": ("0060 3039",),
    "X": ("0069 6009",),
}
NEIGHBOUR_SEEDS = 5000, 5040  # of the generated writers


def _rounded(points: Floats) -> Floats:
    """Return a smooth path through about the same points, by Chaikin's corner cutting."""
    for _ in range(3):
        cut = np.stack([0.75 * points[:-1] + 0.25 * points[1:], 0.25 * points[:-1] + 0.75 * points[1:]], 1)
        points = np.vstack([points[0], cut.reshape(-1, 2), points[-1]])
    return points


def hand_lettered(text: str, height_px: float, pen_px: float, random: Generator) -> Pixels:
    """Return the cover of digits and capitals, as one hand might print them."""
    slant = random.normal(0.15, 0.15)
    breadth = random.uniform(0.7, 1.2)
    unsteadiness = random.uniform(0.1, 0.45)
    paths = []
    left = 0.0
    for character in text:
        size = random.lognormal(0, 0.08)
        drop = random.normal(0, 0.4)
        wobble = random.normal(0, unsteadiness, (7, 10, 2))
        for stroke in random.choice(GLYPHS[character]).split() if character != " " else ():
            x, y = np.array(list(stroke), int).reshape(-1, 2).T
            points = _rounded((np.column_stack([x, y]) + wobble[x, y]) * (breadth * size, size))
            paths.append(points + np.outer(9 - points[:, 1], (slant, 0)) + (left, drop))
        left += breadth * random.uniform(6.5, 9) * (0.6 if character in "1./ " else 1)
    everything = np.vstack(paths)
    zoom = height_px / 9
    width, height = np.ptp(everything, axis=0) * zoom + 2 * pen_px + 4
    placed = [(path - everything.min(0)) * zoom + pen_px + 2 for path in paths]
    return stroked(np.zeros((int(height), int(width)), np.uint8), placed, pen_px)


def some_date(random: Generator) -> str:
    day = random.integers(1, 29)
    month = random.integers(1, 13)
    year = random.integers(1960, 2030)
    digits = random.integers(1, 3)
    parts = f"{day:0{digits}}", f"{month:0{digits}}", str(year)[random.choice([0, 2]) :]
    return str(random.choice(["/", "/", "-", "."])).join(parts)


def some_label(random: Generator) -> str:
    letters = [glyph for glyph in GLYPHS if glyph.isalpha()]
    words = ["".join(random.choice(letters, random.integers(1, 6))), str(random.integers(999))]
    return str(random.choice(["-", " "])).join(random.permutation(words)[: random.integers(1, 3)])


def _beside(sheet: Sheet, cover: Pixels, is_signature: bool) -> None:
    """Write something to the signature's right, or else to its left or under it, mostly with the same pen."""
    random = sheet.random
    gap = sheet.in_radii(0.05, 0.6)
    height, width = cover.shape
    places = (
        sheet.place((1, 1), (0.35, 0.8)) + np.array([gap + width / 2, 0]),
        sheet.place((0, 0), (0.35, 0.8)) - np.array([gap + width / 2, 0]),
        sheet.place((0.3, 0.8), (1, 1)) + np.array([0, gap / 2 + height / 2]),
    )
    layer = sheet.pasted(cover, places[random.choice(3, p=[0.65, 0.15, 0.2])], random.normal(0, 3))
    if sheet.pens and random.random() < 0.7:
        _, level, colour = sheet.pens[0]
    else:
        level = random.uniform(0.35, 0.9)
        colour = (BLACK, BLUE)[random.integers(2)]
    sheet.write((layer * level).astype(np.uint8), level, colour, is_signature)


def _lettered_beside(sheet: Sheet, text: str) -> None:
    _beside(sheet, hand_lettered(text, sheet.in_radii(0.25, 0.5), sheet.in_radii(0.014, 0.03), sheet.random), False)


def date(sheet: Sheet) -> None:
    """A handwritten date beside the signature."""
    _lettered_beside(sheet, some_date(sheet.random))


def label(sheet: Sheet) -> None:
    """A handwritten label, or the cross that says where to sign."""
    _lettered_beside(sheet, "X" if sheet.random.random() < 0.3 else some_label(sheet.random))


def neighbour(sheet: Sheet) -> None:
    """A generated writer's signature beside this one."""
    scan = Writer(int(sheet.random.integers(*NEIGHBOUR_SEEDS))).genuine(0, scale=sheet.in_radii(0.6, 1) / 200)
    if other := lifted(np.asarray(scan)):
        _beside(sheet, (other.darkness / other.level).clip(0, 255).astype(np.uint8), True)
