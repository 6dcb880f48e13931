"""Remake sample-report.pdf from the demo."""

from pathlib import Path

import numpy as np

from sigverify_gui.base.files import write_whole
from sigverify_gui.case.actions.annotations import SetDetails, SetObservation, SetOpinion, SetOverlay
from sigverify_gui.case.actions.items import SetNotes
from sigverify_gui.case.demo import demo_case
from sigverify_gui.case.markup import Mark, Observation, Overlay
from sigverify_gui.case.state import Details, Item, Letterhead, Notes
from sigverify_gui.figures.verification.strokes import stroke_map
from sigverify_gui.report import svg
from sigverify_gui.report.case_report import render_report

REQUEST = "To compare three questioned signatures with twelve that are known to be one writer's."
OPINION = """This is sample text, and nobody's opinion. In a real case the examiner's own conclusion stands here, with \
the observations that it rests on.
It may agree with the program's findings or depart from them. Either way, the two are kept apart."""

svg.PIXELS_PER_UNIT, svg.JPEG_QUALITY = 2, 70  # coarser than in a real report, to keep the repository small
case = demo_case()
case.do(SetDetails(Details("Demo", request=REQUEST), Letterhead("Sample laboratory")))
case.do(SetNotes(tuple(Item(one.label, one.region, Notes("generated")) for one in case.now.state.questioned)))
imitation = case.now.state.questioned[1]
case.record_view(imitation, "A sample of a view, as an examiner records it before seeing the program's result.")
strokes = stroke_map(case.compute(), imitation)
known, placed, found = strokes.references[0]


def circled(label, x, y):
    return Mark(label, "circle", ((x, y), (x + 34, y)))


for number, point in enumerate(strokes.places(typical=False)[:2]):
    here = strokes.placed.on_page(strokes.points[[point]])[0].tolist()
    there = np.flip(placed.ink.on_page(found[point])).tolist()
    note = f"A sample note on a place where {imitation.label} departs from {known}."
    case.do(SetObservation(number, Observation((circled(imitation.label, *here), circled(known, *there)), note)))
case.do(SetOverlay(Overlay(imitation.label, known)))
case.do(SetOpinion(OPINION))
write_whole(Path(__file__).with_name("sample-report.pdf"), render_report(case.now).pdf)
