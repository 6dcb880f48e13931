"""What a page has on it before it is signed: type, rules, boxes and logos."""

import cv2
import numpy as np

from sigverify_gui.base.arrays import Floats, Pixels
from sigverify_gui.evaluation.exhibits.sheet import Sheet, smooth_noise, stroked, turned
from sigverify_gui.evaluation.exhibits.stock import line_of_text, load_font, set_text


def _skew_deg(sheet: Sheet) -> float:
    return float(sheet.random.normal(0, 1.2)) if sheet.random.random() < 0.7 else 0.0


def _toner(sheet: Sheet) -> float:
    return float(sheet.random.uniform(0.75, 1) if sheet.random.random() < 0.75 else sheet.random.uniform(0.3, 0.75))


def _rule_px(sheet: Sheet) -> float:
    return sheet.in_radii(0.008, 0.04)


def paragraph(sheet: Sheet, size_px: float, width_px: float, lines: int) -> Pixels:
    """Return the cover of some lines of text in one font."""
    random = sheet.random
    typeface = sheet.stock.typeface(random)
    capitals = random.random() < 0.25
    pitch = round(size_px * random.uniform(1.1, 1.9))
    block = np.zeros((pitch * (lines - 1) + round(1.5 * size_px) + 2, round(width_px) + 4), np.uint8)
    for number in range(lines):
        width = width_px * (random.uniform(0.4, 1) if number and random.random() < 0.3 else 1)
        line = line_of_text(random, typeface, size_px, width, capitals)[:, : block.shape[1]]
        within = block[number * pitch : number * pitch + len(line), : line.shape[1]]
        np.maximum(within, line, out=within)
    return block


def typed_name(sheet: Sheet) -> None:
    """A line to sign on, with a name or a caption under it, which the signature runs into."""
    random = sheet.random
    turn = _skew_deg(sheet)
    strength = _toner(sheet)
    colour = sheet.some_colour(0.9)
    centre = sheet.place((0.35, 0.65), (0.5, 0.95))
    half = (sheet.box[2] - sheet.box[0]) * random.uniform(0.45, 0.9)
    size = sheet.in_radii(0.17, 0.5)
    if random.random() < 0.85:
        sheet.rule([turned(np.array([[-half, 0], [half, 0]]), centre, turn)], _rule_px(sheet), strength, colour)
    below = paragraph(sheet, size, 2 * half * random.uniform(0.5, 1), random.choice([1, 1, 2, 3]))
    offset = np.array([random.uniform(-0.25, 0.25) * half, len(below) / 2 + size * random.uniform(-0.25, 0.3)])
    sheet.print(sheet.pasted(below, turned(offset, centre, turn), turn), strength, colour)
    if random.random() < 0.35:
        above = paragraph(sheet, size, half * random.uniform(0.7, 1.6), 1)
        sheet.print(sheet.pasted(above, sheet.place((0.1, 0.5), (-0.2, 0.25)), turn), strength, colour)


def typescript(sheet: Sheet) -> None:
    """Lines of text through the signature, from a real page where the stock has any."""
    random = sheet.random
    pages = sheet.stock.pages
    centre = sheet.place((0.2, 0.8), (0.2, 0.9))
    if pages:
        page = pages[int(random.integers(len(pages)))]
        zoom = sheet.in_radii(0.1, 0.26) / page.letter_px
        x, y = page.letters[random.integers(len(page.letters))]
        size = round(1.5 * sheet.width / zoom), round(1.5 * sheet.height / zoom)
        shift = np.array([[1, 0, size[0] // 2 - x], [0, 1, size[1] // 2 - y]], float)
        window = np.asarray(cv2.warpAffine(page.cover, shift, size, flags=cv2.INTER_NEAREST), np.uint8)
        sheet.print(sheet.pasted(window, centre, _skew_deg(sheet), zoom), _toner(sheet))
    else:
        text(sheet)


def text(sheet: Sheet) -> None:
    """Lines of text through the signature, in a font."""
    size = sheet.in_radii(0.15, 0.5)
    width = min(sheet.in_radii(4, 12), 1.6 * sheet.width)
    block = paragraph(sheet, size, width, int(sheet.random.integers(2, 9)))
    turn = _skew_deg(sheet) + sheet.random.choice([0, 90, 180, 270], p=[0.88, 0.05, 0.02, 0.05])
    sheet.print(sheet.pasted(block, sheet.place((0.2, 0.8), (-0.2, 1.2)), turn), _toner(sheet), sheet.some_colour(0.85))


def skewed_rule(sheet: Sheet) -> None:
    """One straight rule, 4 to 8 degrees from level."""
    _straight_rule(sheet, sheet.random.uniform(4, 8) * sheet.random.choice([-1, 1]))


def any_rule(sheet: Sheet) -> None:
    """One straight rule: level, upright, or at any angle."""
    _straight_rule(sheet, sheet.random.choice([0, 0, 90, sheet.random.uniform(0, 180)]) + _skew_deg(sheet))


def _straight_rule(sheet: Sheet, turn_deg: float) -> None:
    ends = np.array([[-sheet.in_radii(1.3, 4), 0], [sheet.in_radii(1.3, 4), 0]])
    path = turned(ends, sheet.place((0.05, 0.95), (0.3, 1)), turn_deg)
    sheet.rule([path], _rule_px(sheet), _toner(sheet), sheet.some_colour(0.85))


def dotted_line(sheet: Sheet) -> None:
    """A line of dots or dashes to sign on."""
    random = sheet.random
    width = sheet.in_radii(0.012, 0.04)
    dash = 0.1 if random.random() < 0.6 else sheet.in_radii(0.03, 0.2)
    pitch = dash + width + max(sheet.in_radii(0.025, 0.1), 1.5)
    starts = np.arange(-sheet.in_radii(1.5, 4), sheet.in_radii(1.5, 4), pitch)
    dashes = np.dstack([starts[:, None] + [0, dash], np.zeros((len(starts), 2))])
    paths = turned(dashes, sheet.place((0.4, 0.6), (0.5, 1)), _skew_deg(sheet))
    sheet.rule(list(paths), width, _toner(sheet), sheet.some_colour(0.9))


def notebook(sheet: Sheet) -> None:
    """Ruled paper that does not lie flat."""
    random = sheet.random
    reach = float(np.hypot(sheet.width, sheet.height))
    across = np.linspace(-reach, reach, 80)
    pitch = max(sheet.in_radii(0.35, 0.9), 8)
    bend = sheet.in_radii(0.02, 0.25) * np.sin(across / sheet.in_radii(1.2, 4) + random.uniform(0, 7))
    centre = sheet.place((0.5, 0.5), (0, 1))
    turn = random.normal(0, 3)
    spread = random.normal(0, 0.3)
    rows = np.arange(-reach, reach, pitch)
    paths = [turned(np.column_stack([across, row + bend * (1 + spread * row / reach)]), centre, turn) for row in rows]
    colour = sheet.some_colour(0.5)
    sheet.rule(paths, sheet.in_radii(0.007, 0.025), random.uniform(0.2, 0.8), colour)
    if random.random() < 0.3:
        margin = turned(np.array([[0, -reach], [0, reach]]), sheet.place((-0.2, 0.3), (0, 1)), turn)
        sheet.rule([margin], sheet.in_radii(0.007, 0.025), random.uniform(0.2, 0.8), sheet.some_colour(0.2))


def box(sheet: Sheet) -> None:
    """A printed box, square or rounded, that the signature may overrun."""
    random = sheet.random
    half = (sheet.box[2:] - sheet.box[:2]) * random.uniform([0.45, 0.35], [0.85, 1.0]) + 3
    corner = half.min() * random.uniform(0.1, 0.5) if random.random() < 0.25 else 0
    angles = np.radians(np.linspace(0, 90, 7) + 90 * np.arange(4)[:, None])
    centres = (half - corner) * np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]])
    outline = (centres[:, None] + corner * np.dstack([np.cos(angles), np.sin(angles)])).reshape(-1, 2)
    path = turned(np.vstack([outline, outline[0]]), sheet.place((0.4, 0.6), (0.35, 0.65)), 2 * _skew_deg(sheet))
    sheet.rule([path], sheet.in_radii(0.008, 0.06), _toner(sheet), sheet.some_colour(0.85))


def grid(sheet: Sheet) -> None:
    """A table, or squared paper."""
    random = sheet.random
    reach = float(np.hypot(sheet.width, sheet.height))
    squared = random.random() < 0.4
    down = max(sheet.in_radii(0.2, 0.5) if squared else sheet.in_radii(0.6, 4), 7)
    across = down if squared else sheet.in_radii(1, 6)
    lines = [[[-reach, y], [reach, y]] for y in np.arange(-reach, reach, down)]
    lines += [[[x, -reach], [x, reach]] for x in np.arange(-reach, reach, across)]
    paths = list(turned(np.array(lines), sheet.place((0, 1), (0, 1)), _skew_deg(sheet)))
    if squared:
        sheet.rule(paths, sheet.in_radii(0.006, 0.018), random.uniform(0.15, 0.6), sheet.some_colour(0.4))
    else:
        sheet.rule(paths, sheet.in_radii(0.008, 0.08), _toner(sheet), sheet.some_colour(0.9))


def logo(sheet: Sheet) -> None:
    """An emblem, large lettering or a bar code, at the signature's edge or faintly behind it."""
    random = sheet.random
    side = round(sheet.in_radii(0.6, 3)) + 4
    cover = (_emblem, _large_letters, _bar_code)[random.choice(3, p=[0.5, 0.38, 0.12])](sheet, side)
    if random.random() < 0.35:
        centre = sheet.place((0.2, 0.8), (0.2, 0.8))
        strength = random.uniform(0.08, 0.3)
    else:
        side_offset = random.choice([-1, 1]) * (cover.shape[1] * 0.4 + (sheet.box[2] - sheet.box[0]) / 2)
        centre = sheet.place((0.5, 0.5), (0, 1)) + np.array([side_offset, 0])
        strength = _toner(sheet)
    turn = random.uniform(-50, 50) if random.random() < 0.2 else 0
    sheet.print(sheet.pasted(cover, centre, turn), strength, sheet.some_colour(0.5))


def _emblem(sheet: Sheet, side: int) -> Pixels:
    random = sheet.random
    cover = np.zeros((side, side), np.uint8)
    for number in range(random.integers(1, 5)):
        corners = int(random.choice([3, 4, 5, 6, 10, 60, 60]))
        angles = np.linspace(0, 2 * np.pi, corners + 1) + random.integers(4) * np.pi / 4
        reach = side * random.uniform(0.2, 0.47) * (1 - 0.5 * (corners == 10) * (np.arange(corners + 1) % 2))
        outline: Floats = side / 2 + reach[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
        if random.random() < 0.5:
            cv2.fillPoly(cover, [outline.astype(np.int32)], 0 if number % 2 else 255, cv2.LINE_AA)
        else:
            stroked(cover, [outline], side * random.uniform(0.01, 0.06))
    if random.random() < 0.3:  # an engraving, as a fax leaves it
        cover *= smooth_noise(random, cover.shape, random.uniform(1.5, 5)) > 0
    return cover


def _large_letters(sheet: Sheet, side: int) -> Pixels:
    path, script = sheet.stock.typeface(sheet.random)
    letters = "".join(sheet.random.choice(list("0123456789ABCDEFGHKMPRSTW&aegs"), sheet.random.integers(1, 5)))
    return set_text(letters, load_font(path if script == "Latin" else None, side))


def _bar_code(sheet: Sheet, side: int) -> Pixels:
    cells = sheet.random.random((sheet.random.choice([1, 25]), 25 + sheet.random.integers(30))) < 0.5
    return np.asarray(cv2.resize(255 * cells.view(np.uint8), (side, side // 2), interpolation=cv2.INTER_AREA))
