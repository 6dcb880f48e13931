"""The little that a case keeps of a signature once its picture is let go."""

from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Box, Record
from sigverify_gui.base.messages import Message
from sigverify_gui.copies.imprint import Imprint, imprint
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.imaging.region import Guidance
from sigverify_gui.imaging.straightening.perspective import Straightening
from sigverify_gui.imaging.tracing.line import CentreLine

SKETCH_SPACING_PX = 4.0


@dataclass(frozen=True)
class InkSummary(Record):
    digest: str
    box: Box | None
    sketch: CentreLine  # for a thumbnail; its longer side runs from 0 to 255
    imprint: Imprint | None = None  # None where another engine read it
    extent: Box | None = None  # of the line, in the pixels of the page's image
    straightening: Straightening | None = None
    guidance: Guidance | None = None

    @classmethod
    def of(cls, ink: Ink) -> "InkSummary":
        samples = ink.line.sampled(SKETCH_SPACING_PX)
        points = samples.points - samples.points.min(0)
        sketch = CentreLine((points * (255 / points.max()) + 0.5).astype(np.uint8), samples.starts.astype(np.int32))
        on_page = ink.on_page(samples.points)
        top, left = on_page.min(0).astype(int).tolist()
        bottom, right = (on_page.max(0) + 1).astype(int).tolist()
        extent = left, top, right, bottom
        return cls(ink.digest, ink.box, sketch, imprint(ink.line), extent, ink.straightening, ink.guidance)


Reading = InkSummary | Message
"""What came of reading an item: a summary of its ink, or why it has none."""


def reading_of(ink: Ink | Message) -> Reading:
    return InkSummary.of(ink) if isinstance(ink, Ink) else ink
