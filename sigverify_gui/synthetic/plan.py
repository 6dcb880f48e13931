"""A writer's action plan: the targets of one signature, as the writer means to make it."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from sigverify_gui.base.arrays import Floats, Mask, Record
from sigverify_gui.synthetic.letters import CAPITALS, DEEP, SHORT, TALL, WAVE, Form

Points = NDArray[np.complex128]
"""Positions as x + iy, with y up."""

_ENDING_ODDS = (0.3, 0.18, 0.24, 0.14, 0.14)


@dataclass(frozen=True)
class ActionPlan(Record):
    """One entry per target, in writing order. Lengths are in x-heights, upright."""

    targets: Points
    bends_deg: Floats
    """How far the pen turns, anticlockwise, on its way to each target."""
    landings: Mask
    """True where the pen reaches the target through the air. Always true of the first."""
    haste: Floats
    """From 0 to 1: how far the writer has stopped forming letters by each target."""


def compose(random: Generator) -> ActionPlan:
    """Invent a signature: initials or a short forename, a surname that trails off, perhaps a flourish."""
    draft = _Draft(random)
    opening = random.choice(["forename", "initial", "initials", "none"], p=[0.45, 0.33, 0.12, 0.1])
    if opening == "forename":
        draft.word(int(random.integers(3, 5)), decay=0.6)
        draft.cursor += random.uniform(0.3, 1)
    elif opening != "none":
        for _ in range(1 if opening == "initial" else 2):
            draft.initial()
    draft.word(int(random.integers(6, 9)) + (2 if opening == "none" else 0), decay=random.uniform(0.7, 1))
    draft.ending()
    draft.finish_marks()
    targets, bends_deg, landings, haste = map(np.array, zip(*draft.steps, strict=True))
    return ActionPlan(targets, bends_deg, landings, haste)


class _Draft:
    """A plan under construction, from left to right."""

    def __init__(self, random: Generator) -> None:
        self.random = random
        self.steps: list[tuple[complex, float, bool, float]] = []
        self.marks: list[tuple[str, complex]] = []
        self.cursor = 0.0
        self.spacing = random.uniform(1.1, 1.55)
        self.roundness = random.uniform(0.9, 1.12)
        self.capital_size = random.uniform(1.05, 1.4)
        self.reach = random.uniform(0.9, 1.25)

    def initial(self) -> None:
        self._capital()
        self.cursor = max(step[0].real for step in self.steps) + 0.2
        if self.random.random() < 0.6:
            self._dot(complex(self.cursor, 0.1))
            self.cursor += 0.5
        self.cursor += 0.4

    def word(self, letters: int, decay: float) -> None:
        """Add a capital and small letters that shrink, and then give way to a wave, as `decay` nears 1."""
        joined = self._capital().joins
        # As in most names, a short letter follows the capital, and long ones do not come in pairs.
        tall, deep = self.random.permutation([*range(1, letters - 1, 2), letters])[:2]
        has_deep = self.random.random() < 0.7
        for place in range(letters):
            haste = decay * (place / (letters - 1)) ** 1.2
            if place == tall:
                form = self._pick(TALL)
            elif place == deep and has_deep:
                form = self._pick(DEEP)
            else:
                form = WAVE if haste > 0.55 else self._pick(SHORT)
            if not joined or (haste < 0.3 and self.random.random() < 0.08):
                self.cursor += 0.15
                self.steps.append((complex(self.cursor + 0.1, 0.25), 0, True, haste))
            height = (1 - 0.4 * haste) * self.random.uniform(0.9, 1.12)
            self._place(form, self.spacing * self.random.uniform(0.9, 1.1), height, haste)
            joined = True
        self._go(complex(self.cursor + 0.8, 0.45), 50)
        self.cursor += 0.8

    def ending(self) -> None:
        """Run out of the last letter in a tail or a loop, and perhaps underline the whole."""
        end = self.cursor
        uniform = self.random.uniform
        style = self.random.choice(["tail", "sweep", "underline", "loop", "zigzag"], p=_ENDING_ODDS)
        left = complex(end * uniform(0.05, 0.4), uniform(-1.7, -1.1))
        self.steps.pop()
        if style == "loop":
            self._go(complex(end + 1.6, uniform(2.8, 3.8)), 85)
            self._go(complex(end + 1, left.imag - 0.6), 45)
        elif style in ("sweep", "zigzag"):
            self._go(complex(end + uniform(0.6, 1.4), uniform(0.4, 1.1)), 20)
            self._go(self.steps[-1][0].real + complex(0.2, -0.4), -uniform(90, 160))
            self._go(left, uniform(6, 16))
            if style == "zigzag":
                self._go(complex(end * uniform(0.7, 0.95), left.imag - uniform(0, 0.4)), -12)
        else:
            self._go(complex(end + uniform(1, 2.6), uniform(0.3, 1.2)), uniform(20, 50))
            if style == "underline":
                self.steps.append((left, 0, True, 0))
                self._go(complex(end + uniform(-1, 1.5), uniform(-0.9, -0.6)), uniform(-16, -6))

    def finish_marks(self) -> None:
        """Go back to dot and cross, a little to the right of true, as a quick hand does."""
        for mark, top in self.marks:
            if mark == "dot":
                self._dot(top + complex(0.15, 0.75))
            else:
                start = complex(top.real - self.random.uniform(0.6, 1.1), 0.66 * top.imag)
                self.steps.append((start, 0, True, 0))
                self._go(start + self.random.uniform(2, 3.4) * complex(1, 0.1), -10)

    def _capital(self) -> Form:
        form = self._pick(CAPITALS)
        first = len(self.steps)
        size = self.capital_size * self.random.uniform(0.9, 1.1)
        self._place(form, size * self.random.uniform(0.95, 1.2), size, 0, capital=True)
        if not form.joins:
            low = [step[0].real for step in self.steps[first:] if step[0].imag < 2 * size]
            self.cursor = max(low) + 0.1
        return form

    def _place(self, form: Form, width: float, height: float, haste: float, capital: bool = False) -> None:
        first = len(self.steps)
        for lifts, run in enumerate(form.targets.split(";")):
            for place, target in enumerate(run.split(",")):
                x, y, bend_deg = map(float, target.split())
                if not capital and not -0.5 < y < 1.5:
                    y *= self.reach
                # The writer's own departure from the copybook.
                quirk = complex(*self.random.normal(0, 0.1 if capital else 0.04, 2))
                point = complex(self.cursor + x * width, y * height) + quirk
                landing = place == 0 and (capital or lifts > 0)
                self.steps.append((point, bend_deg * self.roundness, landing, haste))
        if form.mark:
            self.marks.append((form.mark, self.steps[first][0]))
        self.cursor = self.steps[-1][0].real

    def _pick(self, forms: tuple[Form, ...]) -> Form:
        return forms[self.random.integers(len(forms))]

    def _go(self, target: complex, bend_deg: float) -> None:
        self.steps.append((target, bend_deg, False, 0.3))

    def _dot(self, place: complex) -> None:
        self.steps.append((place, 0, True, 0))
        self._go(place + complex(0.16, -0.07), -40)
