"""Removing all but the pen's ink from a signature's picture, and recording what was removed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum, StrEnum

import cv2
import numpy as np
from PIL import Image

from sigverify_gui.base.arrays import Box, Indices, Mask, Pixels, Record
from sigverify_gui.imaging.detection.components import components
from sigverify_gui.imaging.refusals import refused
from sigverify_gui.imaging.separation.colour import other_colour
from sigverify_gui.imaging.separation.corrections import Selection, Step, correct
from sigverify_gui.imaging.separation.glance import Glance, glance, runs_across
from sigverify_gui.imaging.separation.lifting import lift
from sigverify_gui.imaging.separation.paper import Flattened, dark_on_light, darkness_of, measured
from sigverify_gui.imaging.separation.weight import has_pens_weight

FAINT_INK = 0.27  # of the way from the paper to the usual ink
MOST_OUTLINES = 400
MOSTLY_OUTSIDE = 0.7
UNDERLINE_SHARE = 0.35  # of the box's width
CLOSE_BESIDE = 0.06  # of the box's longer side
LEFT_OUT_SHARE = 0.06  # of the signature's ink
LEAST_REMOVED_PX = 12
CLEAR_OF_PRINT_PX = 25
MOST_SCRAPS = 0.45  # a share of what was kept
LEAST_PEN_LIKE = 0.05  # likewise
MOST_PEN_LIKE_MARKS = 6  # a line of type has more
SPECK_SHARE = 0.005  # of what was kept


class Removal(StrEnum):
    """What the cleaning can take out by itself."""

    PRINT = "print"
    OUTSIDE = "outside"  # handwriting outside the box
    BESIDE = "beside"  # handwriting where the references have none


class Layer(IntEnum):
    """What became of a pixel."""

    PAPER = 0
    REMOVED = 1
    SCORED = 2
    HIDDEN = 3  # it is taken to be the pen's, or was marked as obscured, and the line is not scored there


@dataclass(frozen=True)
class Cleaning(Record):
    """The result of `clean`: the handwriting, and what was done to each pixel."""

    flat: Flattened  # the handwriting alone
    layers: Pixels | None = None  # each pixel's `Layer`; None where nothing was removed or hidden
    removed: tuple[Removal, ...] = ()
    goes_on: bool = False  # handwriting was left out right beside the box, as where that is drawn through a name
    doubt: float = 0.0  # the pixels that could be pen or print, as a share of the handwriting's
    pen_like: bool = False  # what was removed as print could have been drawn by the same pen


def outline_of(flat: Flattened) -> Indices:
    """Return the (row, column) points round the ink. They weigh a stroke by its length, whatever its width."""
    outlines = cv2.findContours(flat.darker_than(FAINT_INK), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    speck = max(12, max(map(len, outlines), default=0) / 40)
    large = [outline for outline in outlines if len(outline) >= speck]
    if not large:
        raise refused("specks")
    if len(large) > MOST_OUTLINES:
        raise refused("too-much")
    return np.asfortranarray(np.concatenate(large)[:, 0, ::-1], np.int32)


def clean(
    image: Image.Image,
    box: Box | None = None,
    steps: Sequence[Step] = (),
    within: Box | None = None,
    seen: Glance | None = None,
) -> Cleaning:
    """Clean a grey or RGB picture. The boxes and the steps are in its pixels.

    `box` is where the signature is said to be. Marks whose centres are not `within` the other box are left out too,
    unless a step has kept them. Pass `seen` if `glance` has already been run on the picture.
    """
    pixels = dark_on_light(np.asarray(image))
    grey = pixels if pixels.ndim == 2 else np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8)
    darkness = darkness_of(grey)
    seen = seen or glance(image)
    if seen.is_clean and not (box or steps or within):
        return Cleaning(_measured_or_refused(darkness, "blank"))
    selection, removed, doubt = _select_handwriting(pixels, darkness, seen)
    pen_like = Removal.PRINT in removed and _is_pen_like(selection)
    goes_on = False
    if box:
        outside = _outside(selection.inked & selection.kept, box)
        selection.drop(outside)
        if outside.any():
            removed.append(Removal.OUTSIDE)
    correct(selection, steps)
    if box:
        goes_on = _goes_on(selection, outside, box)
    if within:
        beyond = _centred_outside(selection, within)
        selection.drop(beyond)
        if beyond.any():
            removed.append(Removal.BESIDE)
    flat = _measured_or_refused(darkness * selection.kept, "nothing-left" if steps else "only-print")
    flat = _without_print(flat, selection.hidden)
    return Cleaning(flat, _layers(selection), tuple(removed), goes_on, doubt, pen_like)


def _measured_or_refused(darkness: Pixels, refusal: str) -> Flattened:
    flat = measured(darkness)
    if flat is None:
        raise refused(refusal)
    return flat


def _select_handwriting(pixels: Pixels, darkness: Pixels, seen: Glance) -> tuple[Selection, list[Removal], float]:
    """Return what the network takes for handwriting, the kinds of removal, and the share that was in doubt."""
    kept = np.ones_like(darkness)
    hidden = np.zeros_like(darkness)
    doubt = 0.0
    if not seen.is_clean:
        lifted = lift(pixels, darkness, seen.radius)
        kept = lifted.kept.copy()
        hidden = lifted.hidden.copy()
        doubt = lifted.doubt
    levels = measured(darkness * kept * (1 - hidden)) or measured(darkness)
    if levels is None:
        raise refused("blank")
    inked = replace(levels, darkness=darkness).darker_than(FAINT_INK)
    if pixels.ndim == 3 and doubt:
        scraps = _scraps_of_another_colour(pixels, darkness, inked & kept, inked & (1 - kept))
        kept, hidden = kept & (1 - scraps), hidden & (1 - scraps)
    anything = cv2.countNonZero(inked & (1 - kept)) >= LEAST_REMOVED_PX
    return (
        Selection(pixels, darkness, inked, kept, hidden, np.zeros_like(kept)),
        [Removal.PRINT] if anything else [],
        doubt,
    )


def _is_pen_like(selection: Selection) -> bool:
    """Say whether what was dropped is a few lines of the pen's own weight, which do not run across the picture."""
    written = selection.inked & selection.kept
    dropped = selection.inked & (1 - selection.kept)
    written_px = np.count_nonzero(written)
    if np.count_nonzero(dropped) < LEAST_PEN_LIKE * written_px or runs_across(dropped):
        return False
    labels, _, areas = components(selection.inked)
    dropped_areas = np.bincount(labels[dropped.view(bool)], minlength=len(areas) + 1)[1:]
    marks = np.count_nonzero(dropped_areas > SPECK_SHARE * written_px)
    return bool(marks <= MOST_PEN_LIKE_MARKS) and has_pens_weight(selection.darkness, dropped, written)


def _scraps_of_another_colour(pixels: Pixels, darkness: Pixels, written: Pixels, removed: Pixels) -> Pixels:
    """Return what was kept beside the print, and is not the colour of the writing that lies farthest from it."""
    none = np.zeros_like(written)
    from_print = cv2.distanceTransform(1 - removed, cv2.DIST_L1, 3)
    solid = written & (darkness >= cv2.dilate(darkness, np.ones((3, 3), np.uint8)))
    if (from_print * solid).max() < CLEAR_OF_PRINT_PX:  # a pattern that lies under all the writing tints it
        return none
    other = other_colour(pixels, darkness, written, divmod(int((from_print * solid).argmax()), written.shape[1]))
    if other is None or not 0 < cv2.countNonZero(other) < MOST_SCRAPS * cv2.countNonZero(written):
        return none
    beside = np.median(from_print[other > 0]) < np.median(from_print[written > other])
    return np.asarray(cv2.dilate(other, np.ones((3, 3), np.uint8)) > (written > other), np.uint8) if beside else none


def _without_print(flat: Flattened, hidden: Pixels) -> Flattened:
    """Where print lies on the pen's line, make that no darker than the pen's usual ink. No pixel is made darker."""
    if not hidden.any():
        return flat
    near = cv2.dilate(hidden, np.ones((3, 3), np.uint8)) > 0
    pen = measured(np.where(near, np.uint8(0), flat.darkness)) or flat
    return replace(pen, darkness=np.where(near, np.minimum(flat.darkness, round(pen.ink_level)), flat.darkness))


def _layers(selection: Selection) -> Pixels | None:
    layers = selection.inked * (np.uint8(Layer.REMOVED) + selection.kept)
    layers[(selection.hidden > 0) & (layers != Layer.REMOVED)] = Layer.HIDDEN
    return layers if (layers & 1).any() else None


def _mask_of_labels(labels: Indices, chosen: Mask) -> Pixels:
    chosen[0] = False
    return np.asarray(chosen[labels], np.uint8)


def _outside(written: Pixels, box: Box) -> Pixels:
    """Return the marks that lie mostly outside a box. One that merely runs out of it stays, as does an underline."""
    left, top, right, bottom = box
    count, found, stats, _ = cv2.connectedComponentsWithStats(written)
    labels = np.asarray(found, np.int32)
    x, y, width, height, area = np.asarray(stats).T
    inside = np.bincount(labels[top:bottom, left:right].ravel(), minlength=count)
    in_sight = (x > 0) & (x + width < written.shape[1]) & (y > 0) & (y + height < len(written))
    underline = in_sight & (width > UNDERLINE_SHARE * (right - left)) & (height < width / 3) & (y > (top + bottom) / 2)
    return _mask_of_labels(labels, (inside < (1 - MOSTLY_OUTSIDE) * area) & ~underline)


def _goes_on(selection: Selection, outside: Pixels, box: Box) -> bool:
    """Say whether much handwriting was left out on the signature's own line, and close to it."""
    written = selection.inked & selection.kept
    left_out = outside & (selection.kept == 0)
    if not left_out.any():
        return False
    width, height = box[2] - box[0], box[3] - box[1]
    reach = 2 * round(CLOSE_BESIDE * max(width, height)) + 1
    near = cv2.dilate(written, np.ones((1, reach) if width > height else (reach, 1), np.uint8))
    labels = np.asarray(cv2.connectedComponents(left_out)[1], np.int32)
    touched = np.bincount(labels[near > 0], minlength=labels.max() + 1) > 0
    return bool(np.count_nonzero(_mask_of_labels(labels, touched)) > LEFT_OUT_SHARE * np.count_nonzero(written))


def _centred_outside(selection: Selection, box: Box) -> Pixels:
    """Return the marks whose centres lie outside a box, except those that the examiner has brought back."""
    count, found, _, centres = cv2.connectedComponentsWithStats(selection.inked & selection.kept)
    labels = np.asarray(found, np.int32)
    insisted = np.bincount(labels[selection.insisted > 0], minlength=count) > 0
    return _mask_of_labels(labels, ((centres < box[:2]) | (centres > box[2:])).any(1) & ~insisted)
