"""Taking out of a signature's picture all that the pen did not put there, and keeping account of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import cast

import cv2
import numpy as np
from PIL import Image

from sigverify_gui.base.arrays import Indices, Pixels
from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.imaging.cutting import Box, Step
from sigverify_gui.imaging.separation.askew import find_skewed_box
from sigverify_gui.imaging.separation.colour import other_colour
from sigverify_gui.imaging.separation.paper import Flattened, flatten, measured
from sigverify_gui.imaging.separation.printing import find_print
from sigverify_gui.imaging.separation.ruling import find_ruling
from sigverify_gui.imaging.separation.scraps import find_scraps

FAINT_INK = 0.27  # of the way from the paper to the usual ink
MOST_OUTLINES, MOST_OUTLINES_WHEN_CLEAN = 600, 400  # a box's margin may hold print that is still to be removed
MOSTLY_OUTSIDE, BROKEN_SHARE = 0.7, 0.05
UNDERLINE_SHARE, BOWED = 0.35, 2.5  # of the box's width; its rise in pen widths, which a printed rule has not
MENDED_REACH_PX, LEAST_INKED = 7, 0.002
LINES, OTHER_COLOUR = "printed lines", "another colour"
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
        self.kinds += [kind] * (kind not in self.kinds)
        self.become(flat)


def clean(image: Image.Image, box: Box | None, steps: Sequence[Step]) -> Cleaning:
    """Clean a picture. `box` is where the signature is said to be; it and the steps are in the picture's pixels."""
    pixels = np.asarray(image)
    original = flatten(pixels if image.mode == "L" else np.asarray(image.convert("L")))
    if original is None:
        raise NotAssessable("the image is blank, with no ink that stands out from the paper")
    state = Cleaning(pixels, original)
    skewed = find_skewed_box(state.mask, state.outline)
    ruling = find_ruling(state.mask, state.outline) if skewed is None else skewed
    state.remove(ruling, LINES)
    state.remove(find_scraps(state.mask, state.large_outlines, ruling is not None), LINES)
    if image.mode == "RGB":
        picked = next((step.path[0] for step in reversed(steps) if step.tool == "colour"), None)
        # Print beyond the box is no second ink. Taken for one, it would claim the greyer pixels of the pen too.
        within = state.mask > _outside(state.mask, box, ruling) if box else state.mask
        if within.any():
            state.remove(other_colour(pixels, state.flat.darkness, within.view(np.uint8), picked), OTHER_COLOUR)
    if printed := find_print(state.mask, state.outlines):
        state.remove(printed[0], "printed text", printed[1])
    if box:
        state.outside = _outside(state.mask, box, ruling)
        state.remove(state.outside, "marks outside the box", np.zeros_like(state.mask))
    if any(step.tool != "colour" for step in steps):
        _retouch(state, original, steps)
    if box and _only_pattern(state, original, box):
        raise NotAssessable("the box holds a faint pattern, but no writing")
    if box and len(state.large_outlines) > MOST_OUTLINES_WHEN_CLEAN:
        raise NotAssessable(TOO_MUCH)
    return state


def clean_sideways(image: Image.Image, box: Box, steps: Sequence[Step]) -> Cleaning:
    """Clean a picture whose rules and type run up and down, by swapping its axes and swapping them back."""
    swapped = [replace(step, path=tuple((y, x) for x, y in step.path)) for step in steps]
    state = clean(image.transpose(Image.Transpose.TRANSPOSE), (box[1], box[0], box[3], box[2]), swapped)
    removed, doubtful, outside = (
        None if one is None else np.ascontiguousarray(one.T) for one in (state.removed, state.doubtful, state.outside)
    )
    flat = replace(state.flat, darkness=np.ascontiguousarray(state.flat.darkness.T))
    return Cleaning(np.asarray(image), flat, removed, doubtful, outside, state.kinds)


def _only_pattern(state: Cleaning, original: Flattened, box: Box) -> bool:
    """Once the print round an empty box is gone, its ground passes for ink. Unlike a faint pen, it is everywhere."""
    window = np.s_[box[1] : box[3], box[0] : box[2]]
    if (original.darker_than(FAINT_INK) & state.mask)[window].mean() > LEAST_INKED:
        return False
    return bool(
        (np.asarray(cv2.resize(255 * state.mask[window], (8, 8), interpolation=cv2.INTER_AREA)) > 0).mean() > 0.9
    )


def _outside(mask: Pixels, box: Box, ruling: Pixels | None) -> Pixels:
    """Return the parts that lie mostly outside a box.

    A stroke that merely runs out of it stays whole, even where taking out a rule has broken it. So does an underline.
    """
    (left, top, right, bottom), joined = box, mask
    if ruling is not None:
        reach = np.ones((3, 2 * round(BROKEN_SHARE * (right - left)) + 1), np.uint8)
        joined = mask | (ruling & np.asarray(cv2.dilate(mask, reach), np.uint8))
    count, found, stats, _ = cv2.connectedComponentsWithStats(joined, connectivity=8)
    labels, (x, y, width, height, area) = np.asarray(found, np.int32) * mask, np.asarray(stats).T
    inside, whole = (np.bincount(part.ravel(), minlength=count) for part in (labels[top:bottom, left:right], labels))
    underline = (x > 0) & (x + width < mask.shape[1]) & (y > 0) & (y + height < len(mask))  # all of it is in sight
    underline &= (width > UNDERLINE_SHARE * (right - left)) & (height < width / 3) & (height > BOWED * area / width)
    return np.asarray(((inside < (1 - MOSTLY_OUTSIDE) * whole) & ~underline)[labels] & mask, np.uint8)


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
