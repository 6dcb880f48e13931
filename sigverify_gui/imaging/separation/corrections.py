"""The examiner's corrections to a cleaning. None of them can add a pixel that the original lacks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import cv2
import numpy as np

from sigverify_gui.base.arrays import Pixels
from sigverify_gui.imaging.separation.colour import other_colour

Tool = Literal["erase", "restore", "colour", "keep", "drop", "obscure"]
_FRINGE = np.ones((5, 5), np.uint8)


@dataclass(frozen=True)
class Step:
    """One correction.

    `erase` and `restore` follow the path with a round brush. `keep` and `drop` take the whole mark that is nearest to
    its first point, within the radius, and `colour` keeps the colour there. `obscure` takes the path as an outline.
    """

    tool: Tool
    path: tuple[tuple[int, int], ...]  # (x, y) on the page
    radius_px: int = 0

    def moved(self, across: int, down: int) -> "Step":
        return replace(self, path=tuple((x + across, y + down) for x, y in self.path))


@dataclass
class Selection:
    """Which pixels of a picture count. All but the first two are masks of 0 and 1."""

    pixels: Pixels  # untouched, in grey or RGB
    darkness: Pixels  # of all that is on the paper
    inked: Pixels
    kept: Pixels
    hidden: Pixels  # where the pen's line is a guess
    insisted: Pixels  # what the examiner has brought back

    def drop(self, marks: Pixels) -> None:
        """Leave out some ink, with the pale fringe round it."""
        self.kept = self.kept & ((cv2.dilate(marks, _FRINGE) == 0) | (self.inked > marks))

    def keep(self, marks: Pixels) -> None:
        self.kept = self.kept | (cv2.dilate(marks, _FRINGE) > (self.inked > marks))


def correct(selection: Selection, steps: Sequence[Step]) -> None:
    """Apply the steps in order. Of several picked colours only the last counts, and it comes first."""
    colours = [step for step in steps if step.tool == "colour"]
    if colours:
        _keep_colour(selection, colours[-1].path[0])
    for step in steps:
        if step.tool == "erase":
            selection.kept = selection.kept & (_brushed(selection, step) == 0)
        elif step.tool == "restore":
            brushed = _brushed(selection, step)
            selection.kept = selection.kept | brushed
            selection.hidden = selection.hidden & (brushed == 0)
            selection.insisted |= brushed
        elif step.tool == "obscure":
            cv2.fillPoly(selection.hidden, [np.array(step.path, np.int32)], 1)
        elif step.tool == "drop":
            selection.drop(_mark_at(selection.inked & selection.kept, step))
        elif step.tool == "keep":
            mark = _mark_at(selection.inked & _side_at(selection, step), step)
            selection.keep(mark)
            selection.insisted |= mark


def _brushed(selection: Selection, step: Step) -> Pixels:
    path = np.array([step.path[0], *step.path], np.int32)
    return np.asarray(cv2.polylines(np.zeros_like(selection.kept), [path], False, 1, 2 * max(step.radius_px, 1)))


def _nearest(mask: Pixels, place: tuple[int, int], reach_px: float) -> tuple[int, int] | None:
    """Return the (row, column) of the mask's pixel that is nearest to an (x, y), if one is within reach."""
    points = np.argwhere(mask)
    squares = np.square(points - place[::-1]).sum(1)
    if not len(points) or squares.min() > reach_px**2:
        return None
    row, column = points[squares.argmin()].tolist()
    return row, column


def _side_at(selection: Selection, step: Step) -> Pixels:
    """Return the mask of kept pixels if the ink nearest to the step is kept, and otherwise that of the removed ones."""
    nearest = _nearest(selection.inked, step.path[0], step.radius_px)
    return selection.kept if nearest and selection.kept[nearest] else 1 - selection.kept


def _mark_at(mask: Pixels, step: Step) -> Pixels:
    nearest = _nearest(mask, step.path[0], step.radius_px)
    if nearest is None:
        return np.zeros_like(mask)
    labels = cv2.connectedComponents(mask)[1]
    return np.asarray(labels == labels[nearest], np.uint8)


def _keep_colour(selection: Selection, place: tuple[int, int]) -> None:
    """Leave out the other of two inks. If the picked one had been taken for print, bring it back."""
    nearest = _nearest(selection.inked, place, np.inf)
    if selection.pixels.ndim == 2 or nearest is None:
        return
    other = other_colour(selection.pixels, selection.darkness, selection.inked, nearest)
    if other is not None:
        if not selection.kept[nearest]:
            selection.keep(selection.inked & (other == 0))
        selection.drop(other)
