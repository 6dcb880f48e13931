"""A straightened item in its case, its figures and its report."""

import json
from dataclasses import replace

import numpy as np
import pytest

import sigverify_gui as sigverify
from sigverify_gui.case.actions.items import SetNotes, Straighten
from sigverify_gui.case.markup import Mark
from sigverify_gui.case.state import Notes
from sigverify_gui.case.storage.autosave import Autosave
from sigverify_gui.figures.comparison.marks import as_measured, reading
from sigverify_gui.figures.comparison.signature import Placed, scan_figure
from sigverify_gui.figures.comparison.wall import Wall, chart_figure
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.region import SignatureRegion
from sigverify_gui.imaging.straightening.camera import in_order
from sigverify_gui.text.log import sentence


@pytest.fixture
def case(make_case, on_desk):
    case = make_case(questioned=())
    case.add_questioned([SignatureRegion(Source.from_path(on_desk.path), box=on_desk.box)])
    return case


def test_the_examiners_corners_are_logged_saved_replayed_and_reported(case, on_desk, tmp_path, pdf_text):
    corners = in_order(on_desk.photo.at([(100, 100), (1500, 100), (1500, 2000), (100, 2000)]))
    case.do(Straighten(case.now.state.questioned[0], corners))
    assert "by the four corners ({}, {}), ".format(*corners[0]) in sentence(case.now.log[-1])
    case.compute()
    with Autosave(case) as autosave:
        autosave.move_to(path := tmp_path / "case.sigcase").result()
    with Autosave.open(path) as autosave:
        assert autosave.case.now.state.questioned[0].region.straighten == corners
    assert sigverify.replay(path).differences == ()
    assert sigverify.results(path)[0].as_dict()["straightened"] == "corners"
    sigverify.write_report(path, pdf := tmp_path / "report.pdf", annex=True)
    assert "The picture on the right was straightened from the examiner's four corners." in pdf_text(pdf)
    items = json.loads(pdf.with_name("report.pdf.json").read_text("utf-8"))["items"]
    (questioned,) = (item for item in items if item["straightening"])
    assert (questioned["straightening"]["basis"], questioned["dpi"]) == ("corners", None)


def test_a_scale_set_by_hand_goes_with_the_old_straightening_and_undo_brings_it_back(case):
    case.do(SetNotes((replace(case.now.state.questioned[0], notes=Notes(dpi=150)),)))
    (item,) = case.now.state.questioned
    case.do(Straighten(item, "automatic"))
    assert case.now.state.questioned == (item,)
    case.do(Straighten(item, "off"))
    assert case.now.state.questioned[0].notes.dpi is None
    assert sentence(case.now.log[-1]).endswith("without straightening. Its scale, which was set by hand, was cleared.")
    case.undo()
    assert case.now.state.questioned == (item,)


def test_a_straightened_reference_is_named_in_the_finding(make_case, on_desk):
    case = make_case()
    (item,) = case.add_references([SignatureRegion(Source.from_path(on_desk.path), box=on_desk.box)])
    now = case.compute()
    said = {one.code: one.message for one in now.finding(now.state.questioned[0]).caveats}
    assert item.title in said["reference-straightened"]


def test_the_picture_lies_under_the_line_and_marks_are_read_on_the_straightened_page(case, on_desk):
    now = case.compute()
    (item,) = now.state.questioned
    placed = Placed(now.ink(item), 20, now.state.settings.retinas)
    scan, points = placed.scan, placed.at(placed.ink.line.points)
    columns, rows = np.linalg.solve(scan.matrix[:, :2], (points - scan.matrix[:, 2]).T).astype(int)
    shifts = [(down, across) for down in (-1, 0, 1) for across in (-1, 0, 1)]
    assert min(shifts, key=lambda shift: scan.pixels[rows + shift[0], columns + shift[1]].mean()) == (0, 0)
    square = on_desk.photo.at([(300, 1400), (500, 1400), (300, 1400), (300, 1500)])
    mark = Mark("Q1", "angle", tuple(map(tuple, square)))
    assert reading(mark, None) != reading(as_measured(mark, placed.ink), None) == "90°"
    assert "supplied" not in scan_figure(placed, "").caption
    for figure in (scan_figure(placed, ""), chart_figure(Wall.of([(item, placed)]), 1)):
        assert figure.caption.endswith("was straightened from the paper's edges.")
