"""How a hand writes, how it varies from one signature to the next, and how an imitator's differs."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from sigverify_gui.base.arrays import Floats, Record
from sigverify_gui.synthetic.plan import ActionPlan


@dataclass(frozen=True)
class Hand(Record):
    """A plan, and the manner in which it is carried out."""

    plan: ActionPlan
    slant_deg: float
    """Lean to the right of upright."""
    rise_deg: float
    """Turn of the whole signature."""
    overlap: float
    """Fluency, as `motion.execute` takes it."""
    durations: Floats
    """Relative time taken to each target."""
    pressures: Floats
    """Log pressure at each target."""
    downstroke_weight: float
    """Log pressure gained when pulling the pen down the page, and lost when pushing it up."""
    speed_thinning: float
    """How much less ink a fast stroke leaves."""
    taper: float
    """Length, in x-heights, over which the pen leaves the paper."""
    tremor: float
    """Sideways shake, in x-heights."""


def own_hand(plan: ActionPlan, random: Generator) -> Hand:
    """Give a plan to a practised writer."""
    count = len(plan.targets)
    return Hand(
        plan,
        slant_deg=random.triangular(-4, 24, 36),
        rise_deg=random.uniform(-1, 4.5),
        overlap=random.uniform(0.32, 0.39),
        durations=np.exp(random.normal(0, 0.06, count)),
        pressures=_pressures(count, random),
        downstroke_weight=random.uniform(0.14, 0.3),
        speed_thinning=random.uniform(0.16, 0.26),
        taper=random.uniform(0.9, 1.5),
        tremor=0,
    )


def on_one_occasion(hand: Hand, random: Generator) -> Hand:
    """Add natural variation: nobody signs the same way twice."""
    count = len(hand.plan.targets)
    return replace(
        hand,
        plan=_distorted(hand.plan, random, 1),
        slant_deg=hand.slant_deg + random.normal(0, 1.4),
        rise_deg=hand.rise_deg + random.normal(0, 1.6),
        overlap=hand.overlap * random.lognormal(0, 0.03),
        durations=hand.durations * random.lognormal(0, 0.04, count),
        pressures=hand.pressures + 0.3 * _pressures(count, random),
        taper=hand.taper * random.lognormal(0, 0.15),
    )


def imitated(hand: Hand, random: Generator) -> Hand:
    """Return the hand of someone who has practised the signature, but draws it more than writes it."""
    count = len(hand.plan.targets)
    plan = _distorted(hand.plan, random, 2.6)
    heights = plan.targets.imag
    # An imitator keeps their own ratio of tall letters to short ones, and their own roundness.
    outside_body = heights - np.clip(heights, 0, 1)
    targets = plan.targets + 1j * outside_body * _habit(random, 0.06, 0.18)
    bends_deg = plan.bends_deg * (1 + _habit(random, 0.08, 0.2)) + _habit(random, 2, 6) * _freedom(plan)
    return replace(
        hand,
        plan=replace(plan, targets=targets, bends_deg=bends_deg),
        slant_deg=hand.slant_deg + _habit(random, 2, 6),
        overlap=hand.overlap * random.uniform(0.8, 0.92),
        durations=random.lognormal(0, 0.1, count),
        pressures=_pressures(count, random),
        downstroke_weight=random.uniform(-0.03, 0.12),
        speed_thinning=random.uniform(0.03, 0.1),
        taper=random.uniform(0.1, 0.4),
        tremor=random.uniform(0.006, 0.012),
    )


def wander(places: Floats, period: float, random: Generator) -> Floats:
    """Return a smooth random curve of about unit variance, whose waves are about `period` long."""
    waves = 5
    frequencies = 2 * np.pi / period * random.lognormal(0, 0.4, waves)
    phases = random.uniform(0, 2 * np.pi, waves)
    curve: Floats = np.sin(places[:, None] * frequencies + phases).sum(axis=1) * np.sqrt(2 / waves)
    return curve


def _distorted(plan: ActionPlan, random: Generator, amount: float) -> ActionPlan:
    count = len(plan.targets)
    x, y = plan.targets.real, plan.targets.imag
    # Drift depends on place, not order, so that a dot or a bar moves with its letter.
    drift = 0.09 * wander(x, 14, random) + 0.045j * wander(x, 12, random)
    swell = 1j * y * (0.025 * wander(x, 9, random) + random.normal(0, 0.02))
    aim = (random.normal(size=count) + 1j * random.normal(size=count)) * _aiming_error(plan)
    return replace(
        plan,
        targets=plan.targets + amount * (drift + swell + aim),
        bends_deg=plan.bends_deg + amount * random.normal(0, 4.5, count) * _freedom(plan),
    )


def _lengths(plan: ActionPlan) -> Floats:
    return np.abs(np.diff(plan.targets, prepend=plan.targets[0]))


def _aiming_error(plan: ActionPlan) -> Floats:
    """Return the standard deviation of the miss at each target, in x-heights. A longer reach misses by more."""
    return 0.035 * np.sqrt(np.where(plan.landings, 1, _lengths(plan)))


def _freedom(plan: ActionPlan) -> Floats:
    """Return how freely each stroke's bend varies, from 0 to 1.

    A long stroke's varies less, or an underline would swing through the letters.
    """
    return 1 / np.maximum(1, _lengths(plan) / 3)


def _pressures(count: int, random: Generator) -> Floats:
    return 0.13 * wander(np.arange(count, dtype=float), 12, random) + random.normal(0, 0.09, count)


def _habit(random: Generator, least: float, most: float) -> float:
    """Return a departure in either direction that is never too small to matter."""
    return float(random.choice([-1, 1]) * random.uniform(least, most))
