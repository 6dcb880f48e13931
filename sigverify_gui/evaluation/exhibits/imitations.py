"""Pictures outside the ratio's two propositions: tracings, distorted pastes, doodles and typed names."""

import cv2
import numpy as np
from numpy.random import Generator

from sigverify_gui.base.arrays import Floats, Pixels
from sigverify_gui.evaluation.exhibits.damage import seen_from
from sigverify_gui.evaluation.exhibits.stock import Stock, line_of_text
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.synthetic.ballpoint import PenPath, scan

STEP_PX = 0.5


def _noise(random: Generator, count: int, sigma: float) -> Floats:
    """Return smooth noise along a stroke, with a deviation of about 1."""
    bell = np.exp(-0.5 * (np.arange(-int(4 * sigma), int(4 * sigma) + 1) / sigma) ** 2)
    return np.convolve(random.standard_normal(count + len(bell) - 1), bell / np.linalg.norm(bell), "valid")


def traced(ink: Ink, random: Generator) -> Pixels:
    """Draw slowly over a signature's line: with a drift, a tremor, an even pressure and blunt ends."""
    samples = ink.line.sampled(STEP_PX)
    strokes = []
    tremor_px, wave_px = random.uniform(0.3, 1.1), random.uniform(2.5, 5)
    phases = random.uniform(0, 7, 6)
    ways = random.normal(0, 1 / 60, (2, 6))
    drift = np.sin(samples.points @ ways + phases) @ random.normal(0, random.uniform(0.4, 1.4), (6, 2))
    for stroke in np.split((samples.points + drift) @ (-1j, 1), samples.starts[1:-1]):
        shaken = [_noise(random, len(stroke), wave_px / STEP_PX) for _ in range(2)]
        strokes.append(stroke + tremor_px * (shaken[0] + 1j * shaken[1]))
    points = np.concatenate(strokes)
    flow = (1 + random.uniform(0.02, 0.1) * _noise(random, len(points), 30)).clip(0.5)
    return scan(PenPath(points, flow, STEP_PX), random, 1 / ink.zoom, ink.pen_px / 4.5 * random.uniform(0.8, 1.2))


def pasted(grey: Pixels, random: Generator) -> Pixels:
    """Stretch a picture or photograph it askew, and bend it a little, as somebody would to disguise a paste."""
    grey = np.pad(grey, len(grey) // 4, constant_values=int(np.median(grey)))
    height, width = grey.shape
    if random.random() < 0.5:
        tilt = seen_from(width, height, random.uniform(20, 45), random.uniform(0, 360))
        return np.asarray(cv2.warpPerspective(grey, tilt, (width, height), borderMode=cv2.BORDER_REPLICATE))
    y, x = np.mgrid[:height, :width].astype(np.float32)
    bend = np.float32(random.uniform(0, 0.015) * width) * np.sin(x * np.float32(random.uniform(3, 7) / width))
    bent = cv2.remap(grey, x, y + bend, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(cv2.resize(bent, None, fx=random.uniform(1, 1.35) ** random.choice([-1, 1]), fy=1))


def doodle(random: Generator) -> Pixels:
    """Return a few seconds of aimless loops."""
    time = np.linspace(0, random.uniform(8, 20), 40_000)
    sizes = random.normal(0, 45, (2, 5, 1))
    speeds = random.uniform(0.3, 2.5, (2, 5, 1))
    phases = random.uniform(0, 7, (2, 5, 1))
    waves = (sizes * np.sin(speeds * time + phases)).sum(1)
    path = waves[0] + 20 * time + 0.7j * waves[1]
    along = np.r_[0, np.abs(np.diff(path)).cumsum()]
    points = np.interp(np.arange(0, along[-1], STEP_PX), along, path)
    return scan(PenPath(points, (1 + 0.2 * _noise(random, len(points), 60)).clip(0.3), STEP_PX), random, 1, 1)


def typed(stock: Stock, random: Generator) -> Pixels:
    """Return a name's worth of type."""
    cover = np.pad(line_of_text(random, stock.typeface(random), 70, 600, False), 30)
    return np.asarray(250 - cover // 8 * 7, np.uint8)
