"""The paper itself and what it lies on: security patterns, show-through, folds, specks, desks and scanner beds."""

from collections.abc import Callable

import cv2
import numpy as np

from sigverify_gui.base.arrays import Floats, Pixels
from sigverify_gui.evaluation.exhibits.forms import paragraph
from sigverify_gui.evaluation.exhibits.sheet import Sheet, log_uniform, smooth_noise, stroked, turned


def _reach(sheet: Sheet) -> float:
    return float(np.hypot(sheet.width, sheet.height) / 2)


def _drawn(sheet: Sheet, paths: Floats, turn_deg: float) -> Pixels:
    """Return a layer of fine lines, given about the middle of the sheet."""
    centre = np.array([sheet.width, sheet.height]) / 2
    return stroked(sheet.blank(), list(turned(paths, centre, turn_deg)), sheet.in_radii(0.005, 0.018))


def _pitch(sheet: Sheet, low: float, high: float) -> float:
    return max(sheet.in_radii(low, high), 4.0)


def _repeated(sheet: Sheet, wave: Callable[[Floats], Floats]) -> Pixels:
    """Return a wave repeated down the sheet, and perhaps crossed by its mirror image."""
    random = sheet.random
    reach = _reach(sheet)
    period = max(sheet.in_radii(0.25, 2.5), 10)
    height = sheet.in_radii(0.04, 0.45)
    across = np.arange(-reach, reach, period / 16)
    rows = np.arange(-reach - height, reach + height, _pitch(sheet, 0.06, 0.4))[:, None]
    phases = across / period + random.choice([0, random.uniform(0, 0.3)]) * np.arange(len(rows))[:, None]
    signs = (1, -1)[: random.choice([1, 2], p=[0.65, 0.35])]
    paths = np.vstack([np.dstack(np.broadcast_arrays(across, rows + sign * height * wave(phases))) for sign in signs])
    return _drawn(sheet, paths, random.choice([0, 0, 90, random.uniform(0, 180)]))


def _waves(sheet: Sheet) -> Pixels:
    overtone = sheet.random.choice([0, sheet.random.uniform(0, 0.5)])
    return _repeated(sheet, lambda phase: np.sin(2 * np.pi * phase) + overtone * np.sin(4.6 * np.pi * phase))


def _zigzags(sheet: Sheet) -> Pixels:
    return _repeated(sheet, lambda phase: 4 * np.abs(phase % 1 - 0.5) - 1)


def _scallops(sheet: Sheet) -> Pixels:
    return _repeated(sheet, lambda phase: np.abs(np.sin(np.pi * phase)))


def _contours(sheet: Sheet) -> Pixels:
    """The level lines of a rippled surface, which thin and break where it is steep."""
    random = sheet.random
    pitch = _pitch(sheet, 0.06, 0.3)
    y, x = np.ogrid[: sheet.height, : sheet.width]
    ripple = sheet.in_radii(0.05, 0.5) * np.sin(x / sheet.in_radii(0.08, 0.6) + random.uniform(0, 7))
    ripple = ripple + sheet.in_radii(0.01, 0.2) * np.sin(y / sheet.in_radii(0.1, 0.8))
    surface = np.sin((y + ripple + x * random.normal(0, 0.2)).astype(np.float32) * (2 * np.pi / pitch))
    edge = random.uniform(0.3, 0.95)
    return np.asarray(((surface - edge) * (random.uniform(255, 2000) / (1 - edge))).clip(0, 255), np.uint8)


def _rosette(sheet: Sheet) -> Pixels:
    random = sheet.random
    petals = sheet.random.integers(7, 40)
    laps = random.integers(3, 12)
    reach = sheet.in_radii(0.7, 3)
    depth = random.uniform(0.15, 0.6)
    angles = np.linspace(0, 2 * np.pi * laps, 16 * (petals + 8 * laps))
    rim = np.exp(1j * angles) + depth * np.exp(1j * angles * (1 + random.choice([-1, 1]) * (petals / laps + 1)))
    offset = sheet.place((0, 1), (0, 1)) - np.array([sheet.width, sheet.height]) / 2
    return _drawn(sheet, (reach / (1 + depth) * np.column_stack([rim.real, rim.imag]) + offset)[None], 0)


def _hatching(sheet: Sheet) -> Pixels:
    reach = _reach(sheet)
    turn = sheet.random.uniform(0, 180)
    lines = np.array([[[-reach, y], [reach, y]] for y in np.arange(-reach, reach, _pitch(sheet, 0.04, 0.25))])
    cover = _drawn(sheet, lines, turn)
    return np.maximum(cover, _drawn(sheet, lines, -turn)) if sheet.random.random() < 0.5 else cover


def _tiled(sheet: Sheet, tile: Pixels) -> Pixels:
    side = int(2 * _reach(sheet))
    cover = np.tile(tile, (side // len(tile) + 1, side // tile.shape[1] + 1))[:side, :side]
    return sheet.pasted(cover, np.array([sheet.width, sheet.height]) / 2, sheet.random.choice([0, 0, 30, 45]))


def _halftone(sheet: Sheet) -> Pixels:
    pitch = round(_pitch(sheet, 0.03, 0.12))
    distance = np.hypot(*(np.mgrid[:pitch, :pitch] - pitch / 2))
    return _tiled(sheet, (255 * (pitch * sheet.random.uniform(0.1, 0.3) + 0.5 - distance).clip(0, 1)).astype(np.uint8))


def _microtext(sheet: Sheet) -> Pixels:
    return _tiled(sheet, paragraph(sheet, _pitch(sheet, 0.05, 0.2), sheet.in_radii(0.8, 2), 2))


def _motifs(sheet: Sheet) -> Pixels:
    """A small closed figure, repeated like wallpaper."""
    random = sheet.random
    side = round(max(sheet.in_radii(0.15, 0.8), 8))
    angles = np.linspace(0, 2 * np.pi, 80)
    rim = side * random.uniform(0.3, 0.6) * (1 + random.uniform(0, 0.5) * np.cos(random.integers(2, 7) * angles))
    figure = side / 2 + rim[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    return _tiled(sheet, stroked(np.zeros((side, side), np.uint8), [figure], sheet.in_radii(0.005, 0.018)))


def _rings(sheet: Sheet) -> Pixels:
    angles = np.linspace(0, 2 * np.pi, 150)
    circle = np.column_stack([np.cos(angles), np.sin(angles) * sheet.random.uniform(0.6, 1)])
    radii = np.arange(2, 2 * _reach(sheet), _pitch(sheet, 0.06, 0.3))
    return _drawn(sheet, radii[:, None, None] * circle + sheet.random.normal(0, sheet.radius, 2), 0)


PATTERNS: dict[str, Callable[[Sheet], Pixels]] = {
    "waves": _waves,
    "zigzags": _zigzags,
    "scallops": _scallops,
    "contours": _contours,
    "rosette": _rosette,
    "hatching": _hatching,
    "halftone": _halftone,
    "microtext": _microtext,
    "motifs": _motifs,
    "rings": _rings,
}


def security_paper(sheet: Sheet) -> None:
    """Tinted paper under one or two fine patterns."""
    random = sheet.random
    sheet.paper *= 1 - random.uniform(0, 0.2) * np.array(sheet.some_colour(0.1), np.float32)
    for name in random.choice(list(sheet.stock.patterns or PATTERNS), random.choice([1, 2], p=[0.75, 0.25])):
        sheet.print(PATTERNS[name](sheet), log_uniform(random, 0.12, 0.6), sheet.some_colour(0.25))


def show_through(sheet: Sheet) -> None:
    """The other side of the paper, mirrored, blurred and faint."""
    random = sheet.random
    block = paragraph(sheet, sheet.in_radii(0.15, 0.4), sheet.width, int(random.integers(2, 10)))
    back = sheet.pasted(block, sheet.place((0.3, 0.7), (-0.5, 1.5))).astype(np.float32)
    for darkness, level, _ in sheet.pens[: random.integers(2)]:
        np.maximum(back, np.roll(darkness, round(sheet.radius), 0) * (255 / level), out=back)
    blurred = cv2.GaussianBlur(back[:, ::-1].clip(0, 255), (0, 0), max(sheet.in_radii(0.012, 0.03), 0.8))
    sheet.print(np.asarray(blurred, np.float32), random.uniform(0.04, 0.16))


def fold(sheet: Sheet) -> None:
    """A crease, with the shadow beside it."""
    random = sheet.random
    reach = 2 * _reach(sheet)
    along = np.linspace(-reach, reach, 120)
    wander = np.cumsum(random.normal(0, sheet.in_radii(0.001, 0.006), len(along)))
    turn = random.choice([0, 90, random.uniform(0, 180)]) + random.normal(0, 2)
    crease = [turned(np.column_stack([along, wander - wander.mean()]), sheet.place((0, 1), (0, 1)), turn)]
    line = stroked(sheet.blank(), crease, sheet.in_radii(0.008, 0.03))
    broken = (0.7 + 0.3 * smooth_noise(random, line.shape, sheet.in_radii(0.03, 0.3) + 1)).clip(0, 1)
    sheet.print(line * broken, random.uniform(0.1, 0.55))
    side = 2 * round(sheet.in_radii(0.04, 0.2)) + 1
    shadow = cv2.blur(stroked(sheet.blank(), [crease[0] + side / 2], side), (side, side))
    sheet.print(np.asarray(shadow, np.uint8), random.uniform(0.03, 0.15))


def specks(sheet: Sheet) -> None:
    """A copier's dirt, and perhaps a punched hole."""
    random = sheet.random
    cover = sheet.blank()
    count = round(log_uniform(random, 10, 600))
    places = random.uniform(0, (sheet.width, sheet.height), (count, 2)).astype(int)
    for place, size in zip(places.tolist(), random.exponential(sheet.in_radii(0.003, 0.012), count), strict=True):
        cv2.circle(cover, place, round(size), 255, cv2.FILLED, cv2.LINE_AA)
    if random.random() < 0.3:
        hole = sheet.place((-0.5, -0.1), (-0.5, 1.5)).astype(int).tolist()
        cv2.circle(cover, hole, round(sheet.in_radii(0.12, 0.3)), 255, cv2.FILLED, cv2.LINE_AA)
    sheet.print(cover, random.uniform(0.4, 1))


def scanner_bed(sheet: Sheet) -> None:
    """A slip of paper on a black bed."""
    noise = smooth_noise(sheet.random, (sheet.height, sheet.width), 1.5) * sheet.random.uniform(0, 0.015)
    _lay_on(sheet, np.stack([sheet.random.uniform(0.01, 0.2) + noise] * 3), 0.0)


def desk(sheet: Sheet) -> None:
    """A slip of paper on wood or cloth."""
    random = sheet.random
    shape = (sheet.height, sheet.width)
    across = max(2, sheet.width // random.choice([1, 8, 30]))
    streaks = smooth_noise(random, (sheet.height, across), 2 + int(random.integers(8)))
    texture = 1 + random.uniform(0.02, 0.2) * cv2.resize(streaks, shape[::-1])
    colour = random.uniform(0.2, 0.85) * (1 - random.uniform(0, 0.7) * np.array(sheet.some_colour(0.3)))
    _lay_on(sheet, np.asarray(colour[:, None, None] * texture, np.float32), 0.08)


def _lay_on(sheet: Sheet, rgb: Floats, crookedness: float) -> None:
    random = sheet.random
    half = (sheet.box[2:] - sheet.box[:2]) / 2 + [sheet.in_radii(0.3, 1.2), sheet.in_radii(0.4, 1.2)]
    corners = half * (np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) + random.uniform(-1, 1, (4, 2)) * crookedness)
    slip = turned(corners, sheet.place((0.5, 0.5), (0.5, 0.5)), random.normal(0, 3))
    paper = cv2.fillPoly(sheet.blank(), [slip.astype(np.int32)], 255, cv2.LINE_AA)
    sheet.surround = 1 - np.asarray(paper, np.float32) / 255, rgb
