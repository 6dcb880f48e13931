"""Using a writer's references to tell which handwriting is the signature.

Only whole marks are left out, only from one side, and only by the coarse layout of all that remains. No stroke is
judged by itself, so an imitation keeps its poor ones.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import cv2
import numpy as np

from sigverify_gui.base.arrays import Box, Floats, Indices, Mask, Pixels, Record
from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.base.kernels import kernel
from sigverify_gui.base.messages import Message
from sigverify_gui.engine.global_descriptor import at_every_turn, sketch
from sigverify_gui.imaging.files.page import Page
from sigverify_gui.imaging.ink import Ink, every_ink, read_ink
from sigverify_gui.imaging.refusals import needs_choice
from sigverify_gui.imaging.region import Guidance, SignatureRegion
from sigverify_gui.imaging.separation.cleaning import FAINT_INK
from sigverify_gui.imaging.tracing.line import Samples
from sigverify_gui.imaging.tracing.ridges import USUAL_DARKNESS
from sigverify_gui.strokes.trace import RADIUS

SPACING_PX = 4.0
TURN_STEP_DEG = 12
FEWEST_REFERENCES = 2
MOST_REFERENCES = 16
NEAREST = 3
LEAST_KEPT = 0.25
LEAST_LEFT_OUT = 0.02
MOST_OVERLAP = 0.08
MOST_CUTS = 14
# Distances between layouts are in multiples of the references' usual distance from one another.
# Leaving out marks.
STILL_LIKE = 5.0  # what remains must be nearer than this
CLOSER = 0.8  # and nearer than this share of the whole's distance
AS_CLOSE = 1.15  # cuts within this factor of the best count as equally good
LESSER_PART_LIKE = 3.5  # the stricter distance for leaving out half of the writing or more
# Choosing among a page's signatures.
LIKE = 3.0  # the best must be nearer than this
UNLIKE = 3.3  # every other must be farther than this
FAR_CLOSER = 0.55  # and the best's distance must be under this share of theirs
# The gap that is needed before marks are left out, at each layout distance. A more usual layout needs a wider one.
SUSPECT = (1.2, 1.3, 2.0, 2.1)
STRAY_GAPS = (0.08, 0.03, 0.03, 0)
FAR_AWAY = 1 << 30


def _normalised(samples: Samples, chosen: Mask | slice = slice(None)) -> Samples:
    """Return the chosen samples, centred and scaled to the radius of a trace."""
    rows = np.arange(len(samples.points))[chosen]
    part = Samples(samples.points.take(rows, 0), samples.steps.take(rows, 0), samples.lengths[rows], samples.starts[:1])
    return Samples((part.points - part.centre) * (RADIUS / max(part.radius, 1)), part.steps, part.lengths, part.starts)


@dataclass(frozen=True)
class Guide(Record):
    """The coarse layout of a writer's signature, from the references' global descriptors (sketches)."""

    turned: Floats  # (references, turns, values), their sketches
    usual: float  # a reference's distance from the others

    @classmethod
    def of(cls, references: Sequence[Ink]) -> "Guide | None":
        """Build a guide. Return None where there are too few references to know how much the layout varies."""
        return cls.of_sketches(list(_sketches(references).values()))

    @classmethod
    def of_sketches(cls, sketches: Sequence[Floats]) -> "Guide | None":
        if len(sketches) < FEWEST_REFERENCES:
            return None
        turned = np.array(sketches, float)
        apart = [_distance(np.delete(turned, index, 0), own[0]) for index, own in enumerate(turned)]
        return cls(turned, max(float(np.median(apart)), 0.01))

    def distance(self, samples: Samples, chosen: Mask | slice = slice(None)) -> float:
        """Return how far the chosen samples' layout is from the references'. A reference itself gives about 1."""
        return _distance(self.turned, sketch(_normalised(samples, chosen), 0)) / self.usual

    def within(self, ink: Ink) -> Box | None:
        """Return the bounds on the page of the marks that are the signature; None if all of them are."""
        samples = ink.line.sampled(SPACING_PX)
        whole = self.distance(samples)
        if ink.line.stray_gap < np.interp(whole, SUSPECT, STRAY_GAPS):
            return None
        tried = []
        for kept, bounds in _cuts(ink, samples):
            distance = self.distance(samples, kept)
            if np.count_nonzero(kept) > len(kept) / 2 or distance < LESSER_PART_LIKE:
                tried.append((distance, bounds))
        least = min((distance for distance, _ in tried), default=whole)
        if least >= min(STILL_LIKE, CLOSER * whole):
            return None
        return next(bounds for distance, bounds in tried if distance <= AS_CLOSE * least)  # the clearest such cut


def _sketches(references: Iterable[Ink]) -> dict[str, Floats]:
    """Return some references' sketches at every turn, by their digests. Their order does not matter."""
    distinct = sorted({ink.digest: ink.line for ink in references}.items())[:MOST_REFERENCES]
    return {digest: at_every_turn(_normalised(line.sampled(SPACING_PX)), TURN_STEP_DEG) for digest, line in distinct}


def _distance(turned: Floats, sketched: Floats) -> float:
    """Return a sketch's mean distance from the nearest few references, each at its best turn."""
    likenesses = (turned.reshape(-1, len(sketched)) @ sketched.astype(float)).reshape(len(turned), -1)
    return 1 - fmean(sorted(likenesses.max(1).tolist())[-NEAREST:])


def _marks(written: Pixels) -> tuple[Indices, Floats]:
    """Return each pixel's mark, from 1, and each mark's (row, column) centre. OpenCV's own statistics are slower."""
    count, found = cv2.connectedComponents(written)
    labels = np.asarray(found, np.int32)
    return labels, _centres(labels, count)


@kernel
def _centres(labels: Indices, count: int) -> Floats:
    sums = np.zeros((count, 2))
    areas = np.zeros(count)
    for row in range(len(labels)):
        for column in range(labels.shape[1]):
            mark = labels[row, column]
            if mark:
                sums[mark, 0] += row
                sums[mark, 1] += column
                areas[mark] += 1
    for mark in range(1, count):
        for axis in range(2):
            sums[mark, axis] /= areas[mark]
    return sums


def _clear_cuts(places: Floats, middles: Floats, is_marked: Mask, extent: float) -> Iterator[tuple[float, float]]:
    """Yield the overlap and the place of each cut along one axis that has little overlap, and something on each side.

    Each sample goes to the side on which the middle of its mark lies.
    """
    distinct = np.unique(middles[is_marked])
    cuts = (distinct[1:] + distinct[:-1]) / 2
    order = middles.argsort()
    before = middles[order].searchsorted(cuts)
    farthest = np.maximum.accumulate(places[order])
    nearest = np.minimum.accumulate(places[order[::-1]])[::-1]
    overlaps = (farthest[before - 1] - nearest[before]) / extent
    shares = before / len(places)
    clear = (overlaps < MOST_OVERLAP) & (shares > LEAST_LEFT_OUT) & (shares < 1 - LEAST_LEFT_OUT)
    return zip(overlaps[clear].tolist(), cuts[clear].tolist(), strict=True)


def _cuts(ink: Ink, samples: Samples) -> Iterator[tuple[Mask, Box]]:
    """Yield each side of the horizontal and vertical cuts that part whole marks with the least overlap.

    A side is a mask over `samples`, with its bounds on the page.
    """
    written = (ink.darkness > FAINT_INK * USUAL_DARKNESS).view(np.uint8)
    labels, centres = _marks(written)
    rows, columns = np.rint(samples.points).astype(int).T
    mark = labels[rows, columns]
    places = ink.on_page(samples.points)[:, ::-1]
    middles = np.where(mark[:, None] > 0, ink.on_page(centres)[mark, ::-1], places)
    extent = max(map(np.ptp, places.T))
    cuts = [
        (overlap, axis, cut)
        for axis in range(2)
        for overlap, cut in _clear_cuts(places[:, axis], middles[:, axis], mark > 0, extent)
    ]
    for _, axis, cut in sorted(cuts)[:MOST_CUTS]:
        before = middles[:, axis] < cut
        for side, kept in ((2, before), (0, ~before)):
            bounds = [-FAR_AWAY, -FAR_AWAY, FAR_AWAY, FAR_AWAY]
            bounds[side + axis] = round(cut)
            if np.count_nonzero(kept) > LEAST_KEPT * len(kept):
                yield kept, (bounds[0], bounds[1], bounds[2], bounds[3])


def guided(
    region: SignatureRegion, read: Ink | Message, guide: Guide | None, page: Page | None = None
) -> Ink | Message:
    """Read a region again where the references settle which writing is the signature, or else return `read`.

    `read` is what `ink_or_reason` gave without a guide.
    """
    if guide is None:
        return read
    box = None
    if isinstance(read, Message):
        chosen = _matching_signature(region, guide, page) if needs_choice(read) else None
        if chosen is None:
            return read
        box = chosen[0].box
        within = guide.within(chosen[1])
    elif (within := guide.within(read)) is None:
        return read
    try:
        return read_ink(region, page, Guidance(box, within))
    except NotAssessable:  # too little would be left
        return read


def _matching_signature(region: SignatureRegion, guide: Guide, page: Page | None) -> tuple[SignatureRegion, Ink] | None:
    """Return the one signature on a page that is like the references. Two of the same name need the examiner."""
    found = [(boxed, ink) for boxed, ink in every_ink(region, page) if isinstance(ink, Ink)]
    distances = np.array([guide.distance(ink.line.sampled(SPACING_PX)) for _, ink in found])
    if not found:
        return None
    best, *others = np.sort(distances)
    alone = best < LIKE and all(other > max(UNLIKE, best / FAR_CLOSER) for other in others)
    return found[int(distances.argmin())] if alone else None


def guided_by_one_another(references: Mapping[SignatureRegion, Ink | Message]) -> dict[SignatureRegion, Ink | Message]:
    """Apply `guided` to each reference, with a guide made from the other references."""
    sketches = _sketches(ink for ink in references.values() if isinstance(ink, Ink))
    guide_of_all = Guide.of_sketches(list(sketches.values()))
    found = {}
    for region, read in references.items():
        guide = guide_of_all
        if isinstance(read, Ink) and read.digest in sketches:
            guide = Guide.of_sketches([sketched for digest, sketched in sketches.items() if digest != read.digest])
        found[region] = guided(region, read, guide)
    return found
