"""Where a signature is, so that it is known again under another label or in another box."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from sigverify_gui.case.ink_summary import InkSummary
from sigverify_gui.imaging.region import Box, SignatureRegion

WIDEST_BOX = 8  # times the area that was in view; a wider one is no adjustment, and may take in other writing


def _area(box: Box) -> int:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def _shared_area(first: Box, second: Box) -> int:
    left, top = max(first[0], second[0]), max(first[1], second[1])
    return _area((left, top, min(first[2], second[2]), min(first[3], second[3])))


def _overlap(first: Box | None, second: Box | None, share: float) -> bool:
    """Say whether two boxes have more than a share of the smaller in common. None is the whole page."""
    if first is None or second is None:
        return True
    return _shared_area(first, second) > share * min(_area(first), _area(second))


@dataclass(frozen=True)
class Place:
    sha256: str
    page: int
    box: Box | None  # round the writing, as far as that is known
    digest: str
    frame: Box | None = None  # the box that was drawn or found, which no cleaning moves

    @classmethod
    def of(cls, region: SignatureRegion, summary: InkSummary | None) -> "Place":
        if summary is None:
            return cls(region.source.sha256, region.page or 1, region.box, "")
        return cls(region.source.sha256, region.page or 1, summary.extent or summary.box, summary.digest, summary.box)

    def _is_on_page_of(self, other: "Place") -> bool:
        return (self.sha256, self.page) == (other.sha256, other.page)

    def touches(self, other: "Place", share: float = 0) -> bool:
        """Say whether two places hold the same ink, or overlap by more than a share of the smaller."""
        if self.digest and self.digest == other.digest:
            return True
        return self._is_on_page_of(other) and _overlap(self.box, other.box, share)

    def is_same(self, other: "Place") -> bool:
        return self.touches(other, 0.5)

    def is_same_scan(self, other: "Place") -> bool:
        return self._is_on_page_of(other) and self.is_same(other)

    def is_boxed_alike(self, other: "Place") -> bool:
        """Say whether the box is on the same part of the page, whatever the cleaning has left in it."""
        if not self._is_on_page_of(other):
            return False
        return self.frame == other.frame or _overlap(self.frame or self.box, other.frame or other.box, 0.5)

    @property
    def area(self) -> float:
        return _area(self.box) if self.box else math.inf

    @property
    def boxed_area(self) -> float:
        return _area(self.frame) if self.frame else self.area

    def is_in(self, box: Box | None) -> bool:
        """Say whether a box on its page holds most of it."""
        return bool(self.box and box and 2 * _shared_area(self.box, box) > self.area)


def keeps_signature(before: SignatureRegion, places: Sequence[Place], after: SignatureRegion) -> bool:
    """Say whether a new box still holds an item's writing. `places` are where that is now, and where it was scored."""
    if (before.page or 1) != (after.page or 1):
        return False
    if before.box == after.box:
        return True
    if after.box is None:
        return False
    in_view = max(places[0].area, _area(before.box) if before.box else 0)
    return all(place.is_in(after.box) for place in places) and _area(after.box) <= WIDEST_BOX * in_view
