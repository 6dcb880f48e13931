"""A generated writer, whose signatures and their imitations all follow from one seed."""

import math

import numpy as np
from numpy.random import Generator
from PIL import Image

from sigverify_gui.base.arrays import Floats
from sigverify_gui.synthetic.ballpoint import PenPath, scan
from sigverify_gui.synthetic.motion import Run, execute
from sigverify_gui.synthetic.plan import Points, compose
from sigverify_gui.synthetic.variation import Hand, imitated, on_one_occasion, own_hand, wander

DEMO_SEED = 57

_STEP_PX = 1.0
_HABITS, _GENUINE, _IMITATION = range(3)


class Writer:
    """One signature, written any number of times by its owner and by skilled imitators.

    Seeds and sample numbers are integers from 0. Images are grey ("L"), dark on light, and about 700 to
    900 pixels wide at `scale` 1. `scale` multiplies the scan's resolution and `pen` the width of the line;
    neither changes the path of the pen.
    """

    def __init__(self, seed: int) -> None:
        self.seed = seed
        random = self._random(_HABITS, 0)
        self._hand = own_hand(compose(random), random)
        self._width_px = random.uniform(690, 770)

    def genuine(self, number: int, *, scale: float = 1.0, pen: float = 1.0) -> Image.Image:
        """Return one of the writer's own signatures."""
        return self._sign(self._hand, self._random(_GENUINE, number), scale, pen)

    def imitation(self, number: int, *, scale: float = 1.0, pen: float = 1.0) -> Image.Image:
        """Return a skilled imitation. Each number is the work of a different hand."""
        random = self._random(_IMITATION, number)
        return self._sign(imitated(self._hand, random), random, scale, pen)

    def _random(self, purpose: int, number: int) -> Generator:
        return np.random.default_rng([purpose, number, self.seed])

    def _sign(self, hand: Hand, random: Generator, scale: float, pen: float) -> Image.Image:
        if not (0 < scale < math.inf and 0 < pen < math.inf):
            raise ValueError(f"scale and pen must be positive and finite, not {scale} and {pen}.")
        hand = on_one_occasion(hand, random)
        path = _pen_path(hand, self._width_px * random.lognormal(0, 0.025), random)
        return Image.fromarray(scan(path, random, scale, pen))


def _pen_path(hand: Hand, width_px: float, random: Generator) -> PenPath:
    runs = execute(hand.plan, hand.overlap, hand.durations)
    lean = math.tan(math.radians(hand.slant_deg))
    paths = [run.points + lean * run.points.imag for run in runs]
    everything = np.concatenate(paths)
    x_height_px = float(width_px / np.ptp(everything.real))
    lines = [_line(hand, run, path, _STEP_PX / x_height_px, random) for run, path in zip(runs, paths, strict=True)]
    points, flow = (np.concatenate(part) for part in zip(*lines, strict=True))
    return PenPath(points * x_height_px * np.exp(1j * math.radians(hand.rise_deg)), flow / flow.mean(), _STEP_PX)


def _line(hand: Hand, run: Run, path: Points, step: float, random: Generator) -> tuple[Points, Floats]:
    """Resample a run at even steps of length, and return its points and the flow of ink at each."""
    velocity = np.gradient(path)
    travelled = np.concatenate([[0], np.cumsum(np.abs(np.diff(path)))])
    along = np.arange(0, travelled[-1] + step, step)
    speed = np.abs(velocity) + 1e-9
    pulling = -velocity.imag / speed
    pressure = np.interp(run.targets_passed, np.arange(len(hand.pressures)), hand.pressures)
    log_flow = pressure + hand.downstroke_weight * pulling - hand.speed_thinning * np.log(speed + 0.03)

    # A dot is all start and end, so its tapers shrink with it.
    taper = min(hand.taper, 0.3 * travelled[-1]) + 1e-9
    landing = 1 - 0.6 * np.exp(-along / (0.3 * taper))
    lifting = 1 - 0.85 * np.exp((along - along[-1]) / (0.7 * taper))
    flow = np.exp(np.interp(along, travelled, log_flow)) * landing * lifting

    points = np.interp(along, travelled, path)
    if hand.tremor:
        sideways = 1j * np.interp(along, travelled, velocity / speed)
        points = points + sideways * hand.tremor * wander(along, 1.1, random)
    return points, flow
