"""What has been worked out for a case.

Each result is remembered under the inputs that gave it, so a stale one can never be looked up, and a worker
thread can fill them in while the window reads.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from sigverify_gui.base.arrays import Record
from sigverify_gui.base.caveat import Caveat
from sigverify_gui.base.shelf import Shelf
from sigverify_gui.engine.finding import Finding
from sigverify_gui.engine.guide import Guide
from sigverify_gui.engine.profile import Profile, Tier
from sigverify_gui.engine.writer import Measurement, WriterModel
from sigverify_gui.imaging.cutting import Box, Cutting, Guidance
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.imaging.straightening.perspective import Straightening
from sigverify_gui.imaging.tracing.line import CentreLine
from sigverify_gui.strokes.copies import Imprint, imprint

SHELVED_MB, FEWEST_SHELVED = 128, 8
SKETCH_SPACING_PX = 4.0


@dataclass(frozen=True)
class Reading(Record):
    """The little that is kept of a signature once its picture is let go."""

    digest: str
    box: Box | None
    sketch: CentreLine  # for a thumbnail; its longer side runs from 0 to 255
    imprint: Imprint | None = None
    extent: Box | None = None  # of the line, in the pixels of the page's image
    straightening: Straightening | None = None
    guidance: Guidance | None = None

    @classmethod
    def of(cls, ink: Ink) -> "Reading":
        samples = ink.line.sampled(SKETCH_SPACING_PX)
        points = samples.points - samples.points.min(0)
        sketch = CentreLine((points * (255 / points.max()) + 0.5).astype(np.uint8), samples.starts.astype(np.int32))
        on_page = ink.on_page(samples.points)
        (top, left), (bottom, right) = on_page.min(0).astype(int).tolist(), (on_page.max(0) + 1).astype(int).tolist()
        extent = left, top, right, bottom
        own = imprint(ink.line)
        return cls(ink.digest, ink.box, sketch, own, extent, ink.straightening, ink.guidance)


@dataclass(frozen=True)
class Roll:
    """How the references were counted, by their digests. With it, recorded findings can be read without a model."""

    counted: frozenset[str] = frozenset()
    rescans: dict[str, str] = field(default_factory=dict)  # from one that is not counted to the one that is
    odd: frozenset[str] = frozenset()
    obstacle: str | None = None  # why there is no model

    @classmethod
    def of(cls, model: WriterModel | str) -> "Roll":
        if isinstance(model, str):
            return cls(obstacle=model)
        return cls(frozenset(model.digests), model.rescans, model.odd)


@dataclass
class Enrolment:
    """What follows from one set of references under one set of settings."""

    roll: Roll | None = None
    model: WriterModel | str | None = None  # or why there can be none; None until it is trained
    guide: Guide | None = None
    readings: dict[Cutting, Reading | str] = field(default_factory=dict)  # those that depend on the references
    inks: dict[Cutting, Ink] = field(default_factory=dict)  # of the references, which every view needs
    measurements: dict[Cutting, Measurement] = field(default_factory=dict)  # without the strokes' points
    tiers: dict[Profile, Tier | Caveat] = field(default_factory=dict)
    findings: dict[tuple[object, ...], Finding] = field(default_factory=dict)
    left_out: dict[tuple[object, ...], dict[str, float]] = field(default_factory=dict)  # by finding, then by digest
    finished: tuple[object, ...] = ()  # the last items and terms that were seen to have every finding

    @property
    def guidance(self) -> object:
        """Stands for what these references have done to any reading; None where they have done nothing."""
        return self.readings or None


@dataclass(frozen=True)
class Matches:
    """The copy check among one set of questioned signatures."""

    among: frozenset[Cutting] = frozenset()
    groups: dict[Cutting, tuple[Cutting, ...]] = field(default_factory=dict)  # each with all that share its act
    covers: list[object] = field(default_factory=list)  # the last items that were seen to be that set
    guidance: object = None  # of the enrolment under which they were read

    @classmethod
    def of(cls, among: frozenset[Cutting], groups: Iterable[Sequence[Cutting]], guidance: object) -> "Matches":
        several = (tuple(dict.fromkeys(group)) for group in groups if len(group) > 1)
        return cls(among, {cutting: group for group in several for cutting in group}, guidance=guidance)


def _bytes_in(ink: Ink) -> int:
    return ink.darkness.nbytes + ink.line.points.nbytes + ink.scan.pixels.nbytes * (1 + (ink.scan.layers is not None))


@dataclass
class Pictures:
    """What follows from the items alone, whichever are the references."""

    readings: dict[Cutting, Reading | str] = field(default_factory=dict)  # or why the file has no signature
    inks: Shelf[tuple[Cutting, Guidance | None], Ink] = field(
        default_factory=lambda: Shelf(_bytes_in, SHELVED_MB << 20, FEWEST_SHELVED)
    )
    matches: Matches = field(default_factory=Matches)
