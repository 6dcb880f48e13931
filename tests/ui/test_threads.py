"""Slow work is done once, and never on the window's thread."""

import threading
from collections import Counter

import pytest
from PySide6.QtWidgets import QApplication

from sigverify_gui.case.storage.autosave import Autosave
from sigverify_gui.copies.check import copies_among, copies_of, register
from sigverify_gui.engine.verification.writer import enrol, measure
from sigverify_gui.imaging.appearance import appearance
from sigverify_gui.imaging.detection.locate import survey
from sigverify_gui.imaging.files.page import read_page
from sigverify_gui.imaging.ink import read_ink
from sigverify_gui.retinas.matcher import align
from sigverify_gui.retinas.radon import sinogram
from sigverify_gui.ui.app import exports

SLOW = measure, enrol, read_page, read_ink, survey, align, sinogram, appearance, register, copies_of, copies_among


@pytest.fixture
def visit_every_view(window, finish):
    """Return a function that shows every tab and each of its parts, and waits for whatever they ask for."""

    def settle():
        for _ in range(2):  # a view may ask for more once its picture has come
            QApplication.processEvents()
            finish()

    def visit():
        for name, view in window.views.items():
            window.turn_to(name)
            settle()
            for part in view.parts.buttons() if hasattr(view, "parts") else ():
                part.click()
                settle()

    return visit


@pytest.mark.slow
@pytest.mark.parametrize("reopened", [False, True])
def test_no_view_measures_decodes_or_searches_on_the_window_s_thread(
    window, finish, drop, visit_every_view, calls_to, make_case, documents, scans, tmp_path, reopened
):
    questioned = scans.imitation, documents.will.path
    if reopened:
        with Autosave(make_case(documents.others, questioned)) as autosave:
            autosave.move_to(tmp_path / "case.sigcase").result()
            autosave.case.compute()
    calls = calls_to(*SLOW)
    if reopened:
        drop(window, tmp_path / "case.sigcase")
    else:
        drop(window.references, *documents.others)
        finish()
        drop(window.questioned, *questioned)
    state = finish().state
    for item in state.questioned:
        window.workspace.select(questioned=item)
        visit_every_view()
    window.workspace.select(reference=state.references[1], on_reference=True, retina=3)
    visit_every_view()
    assert {call.name for call in calls} >= {function.__name__ for function in SLOW} - {"copies_among"}
    assert Counter(call.name for call in calls if call.thread is threading.main_thread()) == {}


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["crop", "page"])
def test_a_signature_and_each_reference_are_decoded_once_and_it_is_measured_once(
    window, finish, drop, visit_every_view, calls_to, documents, scans, tmp_path, kind
):
    questioned = scans.genuine if kind == "crop" else documents.will.path
    decoded, worked = calls_to(read_page), calls_to(enrol, measure)
    drop(window.references, *documents.others)
    finish()
    drop(window.questioned, questioned)
    finish()
    visit_every_view()
    exports.report_to(window.workspace, tmp_path / "report.pdf")
    finish()
    assert (tmp_path / "report.pdf").is_file()
    scans_decoded = Counter(call.first.name for call in decoded if call.first.name != "The report")  # its preview
    assert scans_decoded == {path.name: 1 for path in (*documents.others, questioned)}
    assert [call.name for call in worked] == ["enrol", "measure"]
