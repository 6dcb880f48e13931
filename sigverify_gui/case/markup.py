"""What the examiner draws on the signatures. None of it reaches a score."""

from dataclasses import dataclass
from typing import Literal

MarkKind = Literal["arrow", "circle", "note", "ruler", "angle"]


@dataclass(frozen=True)
class Mark:
    """An arrow's tail and head; a circle's centre and rim; a note's place; a ruler's ends; an angle's two lines."""

    label: str  # of the item that it is drawn on
    kind: MarkKind
    points: tuple[tuple[float, float], ...]  # (x, y) on the page, so that cleaning and aligning leave it in place


@dataclass(frozen=True)
class Observation:
    """One numbered point of the comparison chart, marked on any number of signatures."""

    marks: tuple[Mark, ...]
    text: str = ""
    lost: tuple[str, ...] = ()  # the labels whose marks went when the item was removed or its box moved


@dataclass(frozen=True)
class Overlay:
    """A pair laid over each other for the report, and how the second was moved from its automatic alignment."""

    questioned: str
    other: str
    turn_deg: float = 0.0
    zoom: float = 1.0
    shift: tuple[float, float] = (0.0, 0.0)  # right and down, where the questioned signature's longer side is 1

    @property
    def pair(self) -> tuple[str, str]:
        return self.questioned, self.other

    @property
    def by_hand(self) -> bool:
        return self != Overlay(*self.pair)
