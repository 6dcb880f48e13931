"""The whole marks in the picture round a signature, each either kept or removed. Positions are the page's pixels."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from sigverify_gui.base.arrays import Box, Floats, Indices, Pixels
from sigverify_gui.base.cached import cached_property
from sigverify_gui.imaging.ink import Scan
from sigverify_gui.imaging.region import Step
from sigverify_gui.imaging.separation.cleaning import FAINT_INK, Layer
from sigverify_gui.imaging.separation.paper import dark_on_light, darkness_of, measured

SMALLEST_LISTED_PX = 12  # of area; the keyboard passes over specks
MOST_OUTLINES = 150  # a patterned ground can be one mark with thousands of holes
ANCHOR_REACH_PX = 2


@dataclass(frozen=True)
class InkMark:
    """Ink that hangs together, and that the cleaning treated alike."""

    number: int
    kept: bool
    anchor: tuple[int, int]  # an (x, y) on its ink


class InkMarks:
    """Finds the mark that a click would keep or drop."""

    def __init__(self, scan: Scan) -> None:
        self.scan = scan
        left, top, right, bottom = scan.box
        self._origin = np.array([left, top])
        self._step = np.array([right - left, bottom - top]) / scan.pixels.shape[1::-1]

    @cached_property
    def darkness(self) -> Pixels:
        """Of all that is on the paper, whatever the colour of either."""
        pixels = dark_on_light(self.scan.pixels)
        return darkness_of(pixels if pixels.ndim == 2 else np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)))

    @cached_property
    def layers(self) -> Pixels:
        """Each pixel's `Layer`. Unlike in the scan's own, bare paper in an obscured part is paper."""
        given = self.scan.layers
        flat = measured(self.darkness if given is None else self.darkness * (given != Layer.REMOVED))
        inked = flat.darker_than(FAINT_INK) if flat else np.zeros_like(self.darkness)
        if given is None:
            return inked * np.uint8(Layer.SCORED)
        return np.asarray(given * ((given != Layer.HIDDEN) | (inked > 0)), np.uint8)

    @cached_property
    def _components(self) -> tuple[Indices, Indices, int]:
        """Each pixel's mark, OpenCV's statistics of each mark, and the number of the last kept one. Paper is 0."""
        count, kept, kept_stats, _ = cv2.connectedComponentsWithStats((self.layers >= Layer.SCORED).view(np.uint8))
        _, removed, removed_stats, _ = cv2.connectedComponentsWithStats((self.layers == Layer.REMOVED).view(np.uint8))
        numbers = np.where(removed > 0, removed + (count - 1), kept)
        return numbers, np.vstack([kept_stats, removed_stats[1:]]), count - 1

    def prepared(self) -> "InkMarks":
        """Find every mark now, so that pointing at one is quick."""
        self._components  # noqa: B018
        return self

    def at(self, x: float, y: float, reach_px: float) -> InkMark | None:
        """Return the mark that is nearest to a place, if one is within reach."""
        place = (np.array([x, y]) - self._origin) / self._step
        reach = max(reach_px / self._step.max(), 1)
        left, top = np.floor(place - reach).clip(0).astype(int).tolist()
        right, bottom = np.ceil(place + reach).clip(0).astype(int).tolist()
        points = np.argwhere(self.layers[top:bottom, left:right])[:, ::-1] + (left, top)
        distances = np.hypot(*(points + 0.5 - place).T)
        if not len(points) or distances.min() > reach:
            return None
        column, row = points[distances.argmin()].tolist()
        near = ANCHOR_REACH_PX
        window = max(column - near, 0), max(row - near, 0), column + near + 1, row + near + 1
        return self._mark(int(self._components[0][row, column]), window)

    def after(self, mark: InkMark | None, way: int) -> InkMark | None:
        """Return the next mark to the right or, where `way` is -1, to the left. The ends are joined."""
        stats = self._components[1]
        order = np.argsort(stats[:, cv2.CC_STAT_LEFT], kind="stable")
        listed = order[(order > 0) & (stats[order, cv2.CC_STAT_AREA] >= SMALLEST_LISTED_PX)].tolist()
        if not listed:
            return None
        index = listed.index(mark.number) + way if mark and mark.number in listed else min(way, 0)
        number = listed[index % len(listed)]
        return self._mark(number, self._window(number))

    def _window(self, number: int) -> Box:
        left, top, width, height = self._components[1][number, :4].tolist()
        return left, top, left + width, top + height

    def _mark(self, number: int, window: Box) -> InkMark:
        """Anchor a mark at its darkest pixel in a window, which is ink in a reduced picture too."""
        numbers, _, last_kept = self._components
        left, top, right, bottom = window
        part = np.s_[top:bottom, left:right]
        darkness = np.where(numbers[part] == number, self.darkness[part].astype(np.int16), -1)
        row, column = np.unravel_index(darkness.argmax(), darkness.shape)
        x, y = (self._origin + self._step * (left + column + 0.5, top + row + 0.5)).astype(int).tolist()
        return InkMark(number, number <= last_kept, (x, y))

    def outlines(self, mark: InkMark) -> list[Floats]:
        """Return closed (x, y) lines just outside a mark's edges."""
        left, top, right, bottom = self._window(mark.number)
        own = np.pad(self._components[0][top:bottom, left:right] == mark.number, 3).view(np.uint8)
        found = cv2.findContours(cv2.dilate(own, np.ones((5, 5), np.uint8)), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
        longest = sorted(found, key=len, reverse=True)[:MOST_OUTLINES]
        closed = [np.vstack([outline[:, 0], outline[0]]) for outline in longest]
        return [self._origin + self._step * (outline + np.array([left, top]) - 2.5) for outline in closed]

    def toggled(self, mark: InkMark) -> Step:
        """Return the correction that drops a kept mark, or keeps a removed one."""
        return Step("drop" if mark.kept else "keep", (mark.anchor,), math.ceil(self._step.max()) + 1)

    def holds(self, step: Step) -> bool:
        """Say whether the mark that a click kept is still kept, or the one that it dropped is still removed."""
        x, y = step.path[0]
        mark = self.at(x + 0.5, y + 0.5, step.radius_px)
        return mark is not None and mark.kept == (step.tool == "keep")
