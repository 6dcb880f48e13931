"""The ink of one signature, at a working size that does not depend on the scan's."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from PIL import Image

from sigverify_gui.base.arrays import Floats, Indices, Mask, Pixels, Record
from sigverify_gui.base.caveat import Caveat, warning
from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.base.messages import Message
from sigverify_gui.base.parallel import in_parallel, serial_opencv
from sigverify_gui.imaging.detection.locate import RIVAL_SCORE, PossibleSignature, in_reading_order, survey
from sigverify_gui.imaging.files.page import Page, large_images
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.quality import FULL_INK, check_size, cut_strokes, has_ruled_stroke, if_placed, judge
from sigverify_gui.imaging.refusals import needs_choice, refused
from sigverify_gui.imaging.region import Box, Guidance, SignatureRegion, Step, stored_box, with_margin
from sigverify_gui.imaging.separation.cleaning import Cleaning, Layer, Removal, clean, outline_of
from sigverify_gui.imaging.separation.glance import Glance, glance
from sigverify_gui.imaging.separation.lifting import holds_rule
from sigverify_gui.imaging.separation.paper import Flattened
from sigverify_gui.imaging.straightening.finding import straightening_for
from sigverify_gui.imaging.straightening.perspective import Straightening
from sigverify_gui.imaging.tracing.line import CentreLine, principal_variances
from sigverify_gui.imaging.tracing.ridges import USUAL_DARKNESS, centre_line

WORKING_RADIUS_PX = 140.0  # the ink's root-mean-square distance from its centre, once scaled
FARTHEST_RADII = 5.0
MARGIN_RADII = 0.2
BORDER_PX = 8
_BORDER = BORDER_PX, BORDER_PX, BORDER_PX, BORDER_PX, cv2.BORDER_CONSTANT
LARGEST_SCAN_PX = 2000
SHORTEST_LINE_RADII = 2.0
LONGEST_LINE_RADII = 70.0
# The least spread across the writing, in pen widths and in radii. One straight stroke has half a pen.
NARROWEST_PENS = 0.7
NARROWEST_RADII = 0.01
LEAST_VARIATION = 0.03
SOLID_INK = 0.45  # of the way from the paper to the usual ink
# In a small picture, JPEG's ripples round a stroke would be traced as line, so the faintest darkness is dropped.
HAZE = 0.27  # the most that is dropped, as a share of the usual ink
HAZY_ZOOMS = (1.3, 2.1)  # none is dropped at the first zoom, and all of `HAZE` at the second
BOX_MARGIN = 0.15  # of a box's longer side: enough to see that a rule or a line of print goes on past it


@dataclass(frozen=True)
class Scan(Record):
    """The untouched picture round a signature and what was removed from it, for viewing. A large one is reduced."""

    pixels: Pixels  # grey or RGB
    box: Box
    layers: Pixels | None  # the `Layer` of each of `pixels`; None where nothing was removed or hidden


@dataclass(frozen=True)
class Ink(Record):
    """A signature without its paper. Its darkness, line and pen are in working pixels."""

    darkness: Pixels  # 0 is paper and 128 the signature's usual ink
    line: CentreLine
    mended: Mask  # for each point of the line: print hid the pen here, or the examiner marked it as obscured
    pen_px: float
    corner: tuple[float, float]  # where working pixel (0, 0) lies on the page, after any straightening
    zoom: float  # working pixels per pixel of that page
    scan: Scan
    has_grey_levels: bool
    dpi: float | None
    digest: str  # the same for two files that hold the same pixels
    box: Box | None  # where it was found or said to be, in the file's stored pixels; None for a whole image
    removed: tuple[Removal, ...]  # what the cleaning took out by itself
    cuts: int  # strokes that run off the picture
    caveats: tuple[Caveat, ...]
    straightening: Straightening | None = None  # of the darkness and the line; the scan and the box are without it
    guidance: Guidance | None = None  # what the references decided about where the signature is
    doubt: float = 0.0  # the pixels that could be pen or print, as a share of the handwriting's
    corrected: bool = False  # the examiner has changed its cleaning by hand

    def from_page(self, points: Floats) -> Floats:
        """Return where (row, column) points of the page lie in working pixels."""
        points = self.straightening.straightened(points) if self.straightening else points
        return np.asarray((points - self.corner) * self.zoom)

    def on_page(self, points: Floats) -> Floats:
        """Return where (row, column) points in working pixels lie on the page."""
        points = np.asarray(points / self.zoom + self.corner)
        return self.straightening.on_photograph(points) if self.straightening else points


@serial_opencv
def read_ink(region: SignatureRegion | Source, page: Page | None = None, guidance: Guidance | None = None) -> Ink:
    """Read the signature in a region, or raise `NotAssessable` with the region's name and the cause.

    Pass `page` if it is already decoded. `guidance` is what a writer's references decided about the box and the marks.
    """
    region = SignatureRegion(region) if isinstance(region, Source) else region
    surveyed = region.surveyed()
    page = page or region.read_page()
    if region.page is None and page.one_of_several:
        raise region.refuse("several-pages")
    box = region.box or (guidance.box if guidance else None)
    seen = None
    try:
        if box is None:
            seen = glance(page.image)
            box = _only_signature(surveyed[1] if surveyed else _search_page(region, page, seen))
        key = region.source.sha256, region.page or 1
        straightening = straightening_for(page, region.straighten, key, by_print=bool(box))
        within = guidance.within if guidance else None
        ink = extract(page, box, region.steps, straightening, within, None if box else seen)
    except NotAssessable as error:
        raise NotAssessable(error.reason.about(region.name)) from None
    if ink.box and (region.box_was_found or not region.box):
        ink = replace(ink, caveats=(warning("found-on-page"), *ink.caveats))
    return _with_guidance(ink, guidance) if guidance else ink


def _search_page(region: SignatureRegion, page: Page, seen: Glance) -> list[PossibleSignature] | None:
    """Search a page for signatures. If any are found, cache the page, for a later choice of box and for viewing."""
    found = survey(page, seen)
    if found:
        region.remember((page, found))
    return found


def _with_guidance(ink: Ink, guidance: Guidance) -> Ink:
    caveats = ink.caveats
    if guidance.box:
        caveats = (warning("chosen-on-page"), *(caveat for caveat in caveats if caveat.code != "found-on-page"))
    if Removal.BESIDE in ink.removed:
        caveats += (warning("writing-left-out"),)
    return replace(ink, caveats=caveats, guidance=guidance)


def ink_or_reason(
    region: SignatureRegion | Source, page: Page | None = None, guidance: Guidance | None = None
) -> Ink | Message:
    """Read the signature in a region, or return the message that says why it cannot be read."""
    try:
        return read_ink(region, page, guidance)
    except NotAssessable as error:
        return error.reason


def every_ink(region: SignatureRegion, page: Page | None = None) -> list[tuple[SignatureRegion, Ink | Message]]:
    """Like `ink_or_reason`, but where a page has several likely signatures, read each of them in reading order."""
    whole = ink_or_reason(region, page)
    if isinstance(whole, Ink) or not needs_choice(whole):
        return [(region, whole)]
    page, found = region.search(page)
    likely = [candidate for candidate in in_reading_order(found or []) if candidate.score >= RIVAL_SCORE]
    regions = [replace(region, box=candidate.box, box_was_found=True) for candidate in likely]
    inks = in_parallel(lambda boxed: ink_or_reason(boxed, page), regions)
    return list(zip(regions, inks, strict=True)) or [(region, region.refuse("no-signature").reason)]


def _only_signature(found: list[PossibleSignature] | None) -> Box | None:
    """Return the box of a page's one signature; None where the whole image is the signature."""
    if found is None:
        return None
    if not found:
        raise refused("no-signature")
    likely = [candidate for candidate in found if candidate.score >= RIVAL_SCORE and not candidate.initials]
    if len(likely) != 1:
        if len(found) == 1:
            raise refused("doubtful")
        raise refused("several-signatures", count=len(found))
    return likely[0].box


@serial_opencv
@large_images
def extract(
    page: Page,
    box: Box | None = None,
    steps: Sequence[Step] = (),
    straightening: Straightening | None = None,
    within: Box | None = None,
    seen: Glance | None = None,
) -> Ink:
    """Clean, scale and trace the signature in a box or, with none, on a page that holds little else.

    `box` and `within` are in the page's pixels. `steps` are the examiner's corrections to the cleaning. Marks whose
    centres lie outside `within` are left out. Pass `seen` if `glance` has already been run on the same pixels.
    """
    window = with_margin(box, page.image.size, BOX_MARGIN) if box else (0, 0, *page.image.size)
    x, y, *_ = window
    image = page.image.crop(window) if box else page.image
    inner, bounds = (edges and (edges[0] - x, edges[1] - y, edges[2] - x, edges[3] - y) for edges in (box, within))
    seen = seen or glance(image)
    cleaned = clean(image, inner, [step.moved(-x, -y) for step in steps], bounds, seen)
    flat = cleaned.flat
    outline = outline_of(cleaned.flat)
    (top, left, bottom, right), radius, pen_px = _extent(flat, outline)
    crop = flat.darkness[top:bottom, left:right]
    start = (y + top, x + left)
    if straightening:
        traced, origin, traced_radius, traced_pen_px = _straightened(replace(flat, darkness=crop), start, straightening)
    else:
        traced = crop
        origin = start
        traced_radius = radius
        traced_pen_px = pen_px

    # Scale to the working size and the standard darkness, and trace the pen's path.
    zoom = WORKING_RADIUS_PX / traced_radius
    shares = (np.arange(256) - flat.paper_level) / (flat.ink_level - flat.paper_level)
    haze = np.interp(zoom, HAZY_ZOOMS, (0, HAZE))
    levels = np.rint(USUAL_DARKNESS * (shares - haze) / (1 - haze)).clip(0, 255).astype(np.uint8)
    darkness = np.asarray(cv2.copyMakeBorder(cv2.LUT(_resized(traced, zoom), levels), *_BORDER), np.uint8)
    line = centre_line(darkness, traced_pen_px * zoom)
    if seen.is_clean and (seen.hints_at_print or has_ruled_stroke(line)) and holds_rule(flat, seen):
        return extract(page, box, steps, straightening, within, replace(seen, cluttered=True))
    length = line.sampled(WORKING_RADIUS_PX).lengths.sum() / WORKING_RADIUS_PX
    if length < SHORTEST_LINE_RADII:
        raise refused("too-little")
    if length > LONGEST_LINE_RADII:
        raise refused("too-much")

    # Find the line in the unstraightened crop, to judge the picture along it.
    inset = (0.5 - BORDER_PX) / zoom - 0.5
    points = line.points / zoom + inset
    if straightening:
        points = straightening.on_photograph(points + origin) - start
    rows, columns = np.rint(points).astype(int).clip(0, np.array(crop.shape) - 1).T
    layers = cleaned.layers
    mended = np.zeros(len(rows), bool) if layers is None else layers[rows + top, columns + left] == Layer.HIDDEN
    cuts = cut_strokes(flat.darker_than(FULL_INK), pen_px) + 2 * cleaned.goes_on
    caveats = judge(radius, length, float(mended.mean()), cuts)
    if cleaned.pen_like and not steps:
        caveats.append(warning("pen-like-removed"))
    if any(step.tool == "obscure" for step in steps):
        caveats.append(warning("obscured"))
    placed = if_placed(page, columns + left + x, rows + top + y)
    caveats += placed
    if straightening:
        caveats.append(straightening.caveat)
    scan = _scan(image, cleaned, (left, top, left + crop.shape[1], top + crop.shape[0]), x, y)
    return Ink(
        darkness=darkness,
        line=line,
        mended=mended,
        pen_px=traced_pen_px * zoom,
        corner=(origin[0] + inset, origin[1] + inset),
        zoom=zoom,
        scan=scan,
        has_grey_levels=_has_grey_levels(crop, rows[::4], columns[::4]),
        dpi=None if placed or straightening else page.dpi,
        digest=_digest(flat, outline, straightening),
        box=box and stored_box(page, box),
        removed=cleaned.removed,
        cuts=cuts,
        caveats=tuple(caveats),
        straightening=straightening,
        doubt=cleaned.doubt,
        corrected=bool(steps),
    )


def _straightened(
    flat: Flattened, start: tuple[int, int], straightening: Straightening
) -> tuple[Pixels, tuple[int, int], float, float]:
    """Straighten darkness that starts at a (row, column) of the page. Return it with its new start, radius and pen."""
    box = start[1], start[0], start[1] + flat.darkness.shape[1], start[0] + len(flat.darkness)
    window = straightening.window(box)
    column, row, *_ = window
    darkness = straightening.warp(flat.darkness, box, window, round(flat.paper_level))
    flat = replace(flat, darkness=darkness)
    (top, left, bottom, right), radius, pen_px = _extent(flat, outline_of(flat))
    return darkness[top:bottom, left:right], (row + top, column + left), radius, pen_px


def _digest(flat: Flattened, outline: Indices, straightening: Straightening | None) -> str:
    """Hash the ink's outline and its darkness there.

    Only whole numbers are hashed, since the last bits of the line depend on the computer.
    """
    places = (outline - outline.min(0)).astype("<i4")
    levels = flat.darkness[outline[:, 0], outline[:, 1]]
    shape = np.array([*straightening.corners, straightening.size] if straightening else [], "<i4")
    return hashlib.blake2b(places.tobytes("F") + levels.tobytes() + shape.tobytes(), digest_size=16).hexdigest()


def _scan(image: Image.Image, cleaned: Cleaning, shown: Box, x: int, y: int) -> Scan:
    """Return the picture for viewing: the `shown` box or, where the cleaning has layers, the whole image."""
    box = shown if cleaned.layers is None else (0, 0, *image.size)
    left, top, right, bottom = box
    factor = -(-max(right - left, bottom - top) // LARGEST_SCAN_PX)
    pixels = np.asarray(image.crop(box) if factor == 1 else image.reduce(factor, box))
    layers = cleaned.layers
    if layers is not None and factor > 1:
        layers = np.array(cv2.dilate(layers, np.ones((factor, factor), np.uint8), anchor=(0, 0))[::factor, ::factor])
    return Scan(pixels, (left + x, top + y, right + x, bottom + y), layers)


def _has_grey_levels(darkness: Pixels, rows: Indices, columns: Indices) -> bool:
    """Say whether the darkness varies along the line. It does not in a black-and-white scan, even one saved as JPEG."""
    crest = np.sort(np.asarray(cv2.dilate(darkness, np.ones((3, 3), np.uint8)))[rows, columns])
    low, high = crest[[len(crest) // 4, 3 * len(crest) // 4]].tolist()
    return bool(high - low > LEAST_VARIATION * high)


def _resized(image: Pixels, zoom: float) -> Pixels:
    """Scale by exactly `zoom`, averaging first where sampling alone would skip thin strokes."""
    while zoom <= 0.5 and min(image.shape) >= 2:
        image = np.asarray(cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        zoom = zoom * 2
    if zoom < 0.75:
        image = np.asarray(cv2.GaussianBlur(image, (3, 3), 0.4 / zoom))
    return np.asarray(cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_LINEAR))


def _extent(flat: Flattened, outline: Indices) -> tuple[tuple[int, int, int, int], float, float]:
    """Return the writing's top, left, bottom and right, its radius and the pen's width, all in page pixels."""
    points = outline.T
    centre = points.mean(1)
    offsets = points - centre[:, None]
    narrowest, widest = principal_variances(np.einsum("in,jn->ij", offsets, offsets) / len(outline))
    radius = math.sqrt(narrowest + widest)
    check_size(radius)
    low = np.maximum(points.min(1), centre - FARTHEST_RADII * radius) - MARGIN_RADII * radius
    high = np.minimum(points.max(1), centre + FARTHEST_RADII * radius) + MARGIN_RADII * radius
    top, left = np.floor(low).clip(0).astype(int)
    bottom, right = np.floor(high).astype(int) + 1
    # An outline runs through the outermost ink pixels, so it is 0.9 of the perimeter in pixels.
    pen_px = 2 * cv2.countNonZero(flat.darker_than(SOLID_INK)) / (points.shape[1] / 0.9)
    if narrowest < max(NARROWEST_PENS * pen_px, NARROWEST_RADII * radius) ** 2:
        raise refused("only-a-line")
    return (int(top), int(left), int(bottom), int(right)), radius, float(pen_px)
