"""Taking out of a signature's picture all that the pen did not put there, and keeping account of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import cast

import cv2
import numpy as np
from PIL import Image

from sigverify_gui.base.arrays import Indices, Pixels
from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.imaging.askew import find_skewed_box
from sigverify_gui.imaging.colour import other_colour
from sigverify_gui.imaging.cutting import Box, Step
from sigverify_gui.imaging.paper import Flattened, flatten, measured
from sigverify_gui.imaging.printing import find_print
from sigverify_gui.imaging.ruling import find_ruling

FAINT_INK = 0.27  # of the way from the paper to the usual ink
MOST_OUTLINES, MOST_OUTLINES_WHEN_CLEAN = 600, 400  # a box's margin may hold print that is still to be removed
MOSTLY_OUTSIDE = 0.7
MENDED_REACH_PX = 7
OTHER_COLOUR = "another colour"
TOO_MUCH = "the image holds much more than one signature; draw a box round the signature"


@dataclass
class Cleaning:
    """A picture part-way through cleaning."""

    pixels: Pixels  # untouched, in grey or RGB
    flat: Flattened
    mask: Pixels = field(init=False)
    outlines: Sequence[Indices] = field(init=False)
    _outline: Indices | None = field(init=False)
    removed: Pixels | None = None
    doubtful: Pixels | None = None  # where what is left may hold, or may have lost, some of what was removed
    outside: Pixels | None = None  # the part of `removed` that only the box ruled out
    kinds: list[str] = field(default_factory=list)  # what was removed, in words

    def __post_init__(self) -> None:
        self.become(self.flat)

    def become(self, flat: Flattened) -> None:
        self.flat, self.mask, self._outline = flat, flat.darker_than(FAINT_INK), None
        self.outlines = cast(Sequence[Indices], cv2.findContours(self.mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0])

    @property
    def large_outlines(self) -> list[Indices]:
        speck = max(12, max(map(len, self.outlines), default=0) / 40)
        return [one for one in self.outlines if len(one) >= speck]

    @property
    def outline(self) -> Indices:
        """The (row, column) points round the ink. They weigh a stroke by its length, whatever its width."""
        if self._outline is not None:
            return self._outline
        kept = self.large_outlines
        if not kept:
            raise NotAssessable("the image is blank but for specks")
        if len(kept) > MOST_OUTLINES:
            raise NotAssessable(TOO_MUCH)
        self._outline = np.asfortranarray(np.concatenate(kept)[:, 0, ::-1])
        return self._outline

    def remove(self, pixels: Pixels | None, kind: str, doubtful: Pixels | None = None) -> None:
        if pixels is None or not pixels.any():
            return
        flat = self.flat.erased(pixels, self.mask)
        if flat is None:
            raise NotAssessable(f"the image holds {kind}, but no writing")
        near = (
            np.asarray(cv2.dilate(pixels, np.ones((MENDED_REACH_PX,) * 2, np.uint8)), np.uint8)
            if doubtful is None
            else doubtful
        )
        self.removed = pixels if self.removed is None else self.removed | pixels
        self.doubtful = near if self.doubtful is None else self.doubtful | near
        self.kinds.append(kind)
        self.become(flat)


def clean(image: Image.Image, box: Box | None, steps: Sequence[Step]) -> Cleaning:
    """Clean a picture. `box` is where the signature is said to be; it and the steps are in the picture's pixels."""
    pixels = np.asarray(image)
    original = flatten(pixels if image.mode == "L" else np.asarray(image.convert("L")))
    if original is None:
        raise NotAssessable("the image is blank, with no ink that stands out from the paper")
    state = Cleaning(pixels, original)
    skewed = find_skewed_box(state.mask, state.outline)
    state.remove(find_ruling(state.mask, state.outline) if skewed is None else skewed, "printed lines")
    if image.mode == "RGB":
        picked = next((step.path[0] for step in reversed(steps) if step.tool == "colour"), None)
        state.remove(other_colour(pixels, state.flat.darkness, state.mask, picked), OTHER_COLOUR)
    if printed := find_print(state.mask, state.outlines):
        state.remove(printed[0], "printed text", printed[1])
    if box:
        state.outside = _outside(state.mask, box)
        state.remove(state.outside, "marks outside the box", np.zeros_like(state.mask))
    if any(step.tool != "colour" for step in steps):
        _retouch(state, original, steps)
    if box and len(state.large_outlines) > MOST_OUTLINES_WHEN_CLEAN:
        raise NotAssessable(TOO_MUCH)
    return state


def _outside(mask: Pixels, box: Box) -> Pixels:
    """Return the parts that lie mostly outside a box. A stroke that merely runs out of it stays whole."""
    count, found = cv2.connectedComponents(mask, connectivity=8)
    labels, (left, top, right, bottom) = np.asarray(found, np.int32), box
    inside, whole = (np.bincount(part.ravel(), minlength=count) for part in (labels[top:bottom, left:right], labels))
    return np.asarray((inside < (1 - MOSTLY_OUTSIDE) * whole)[labels] & mask, np.uint8)


def _retouch(state: Cleaning, original: Flattened, steps: Sequence[Step]) -> None:
    """Apply the examiner's strokes in order. The brush can only bring back pixels of the original."""
    erased, restored = 1, 2
    painted = np.zeros_like(state.mask)
    for step in steps:
        if step.tool != "colour":
            path = np.array([step.path[0], *step.path], np.int32)
            cv2.polylines(
                painted, [path], False, erased if step.tool == "erase" else restored, 2 * max(step.radius_px, 1)
            )
    darkness = np.select(
        [painted == erased, painted == restored],
        [np.uint8(original.paper_level), original.darkness],
        state.flat.darkness,
    )
    flat = measured(darkness)
    if flat is None:
        raise NotAssessable("nothing is left after the erasing")
    automatic = np.zeros_like(painted) if state.removed is None else state.removed
    state.removed = np.select(
        [painted == erased, painted == restored], [original.darker_than(FAINT_INK), np.uint8(0)], automatic
    )
    state.doubtful = None if state.doubtful is None else state.doubtful & (painted != restored)
    state.outside = None if state.outside is None else state.outside & (painted == 0)
    state.become(flat)
