"""Remake sample-report.pdf from the demo."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from sigverify_gui.base.files import write_whole
from sigverify_gui.case.actions.annotations import SetConclusion, SetDetails, SetObservation, SetOpinion, SetOverlay
from sigverify_gui.case.actions.items import SetNotes
from sigverify_gui.case.demo import demo_case
from sigverify_gui.case.markup import Mark, Observation, Overlay
from sigverify_gui.case.state import Conclusion, Details, Letterhead, Notes
from sigverify_gui.figures.verification.strokes import stroke_map
from sigverify_gui.report import svg
from sigverify_gui.report.case_report import render_report

DETAILS = Details(
    "Demo",
    "Sample examiner",
    request="Did the writer of the twelve known signatures also write the three questioned ones?",
    instructed_by="Sample instructing party",
    continuity="Sample text. Here the examiner says how the exhibits were received, kept and returned.",
)
LETTERHEAD = Letterhead(
    "Sample laboratory",
    address="The laboratory's address",
    qualifications="Sample text. The examiner's training and experience are entered once, and stand in every report.",
    declaration="Sample text. The laboratory enters the declaration that its courts require.",
)
OPINION = """This is sample text, and nobody's opinion. In a real case the examiner's reasons stand here, with \
the observations that they rest on.
A conclusion may agree with the program's findings or depart from them. Either way, the two are kept apart."""

svg.PIXELS_PER_UNIT, svg.JPEG_QUALITY = 2, 70  # coarser than in a real report, to keep the repository small
case = demo_case()
case.do(SetDetails(DETAILS, LETTERHEAD))
numbered = enumerate(case.now.state.questioned + case.now.state.references, 1)
case.do(SetNotes(tuple(replace(item, notes=Notes("generated", exhibit=f"S/{number}")) for number, item in numbered)))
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
for item, step in zip(case.now.state.questioned, (1, 5, 1), strict=True):
    case.do(SetConclusion(item, Conclusion(LETTERHEAD.scale[step], case.now.known(item).person.number)))
write_whole(Path(__file__).parent / "manual" / "sample-report.pdf", render_report(case.now).pdf)
