"""Where a signature is, so that it is known again under another label or in another box."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from sigverify_gui.casework.worked import Reading
from sigverify_gui.imaging.cutting import Box, Cutting

WIDEST_BOX = 8  # times the area that was in view; a wider one is no adjustment, and may take in other writing


def _area(box: Box) -> int:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def _shared(a: Box, b: Box) -> int:
    return _area((max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])))


@dataclass(frozen=True)
class Place:
    sha256: str
    page: int
    box: Box | None  # round the writing, as far as that is known
    digest: str

    @classmethod
    def of(cls, cutting: Cutting, reading: Reading | None) -> "Place":
        box = (reading.extent or reading.box) if reading else cutting.box
        return cls(cutting.source.sha256, cutting.page or 1, box, reading.digest if reading else "")

    def touches(self, other: "Place", share: float = 0) -> bool:
        """Say whether two places overlap, by more than a share of the smaller."""
        a, b = self.box, other.box
        overlap = not (a and b) or _shared(a, b) > share * min(_area(a), _area(b))
        return self.digest == other.digest != "" or (overlap and (self.sha256, self.page) == (other.sha256, other.page))

    def is_same(self, other: "Place") -> bool:
        return self.touches(other, 0.5)

    def is_same_scan(self, other: "Place") -> bool:
        return (self.sha256, self.page) == (other.sha256, other.page) and self.is_same(other)

    @property
    def area(self) -> float:
        return _area(self.box) if self.box else math.inf

    def is_in(self, box: Box | None) -> bool:
        """Say whether a box on its page holds most of it."""
        return bool(self.box and box and 2 * _shared(self.box, box) > self.area)


def keeps_signature(before: Cutting, places: Sequence[Place], after: Cutting) -> bool:
    """Say whether a new box still holds the writing that an item stands for, at the first place, and stood for."""
    if (before.page or 1) != (after.page or 1):
        return False
    if before.box == after.box:
        return True
    in_view = max(places[0].area, _area(before.box) if before.box else 0)
    return bool(after.box and all(one.is_in(after.box) for one in places) and _area(after.box) <= WIDEST_BOX * in_view)
