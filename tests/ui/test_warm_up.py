"""Before the kernels are ready, files can be looked at; and no collection goes through a whole case."""

import gc
import threading
import weakref

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QEvent

from sigverify_gui.base.kernels import COMPILING
from sigverify_gui.case.storage.autosave import Autosave
from sigverify_gui.imaging.ink import read_ink
from sigverify_gui.ui.app import collector, warm_up, workspace


@pytest.fixture
def compiling(window, monkeypatch):
    """Leave the window warming up, and the search for references waiting, until the event that is returned is set."""
    ready, search = threading.Event(), workspace.known_signatures

    def rehearse(progress):
        progress(COMPILING, 12, 80)
        ready.wait(60)

    monkeypatch.setattr(warm_up, "rehearse", rehearse)
    monkeypatch.setattr(workspace, "known_signatures", lambda *given: ready.wait(60) and search(*given))
    window.workspace.warm_up.start()
    yield ready
    ready.set()


def test_dropped_files_are_shown_as_they_are_and_then_compared(window, compiling, drop, scans, qtbot):
    pair, status = window.compare.pair, window.status.warm_up
    drop(window.references, scans.folder)
    drop(window.questioned, scans.genuine)
    qtbot.waitUntil(lambda: bool(pair.questioned.figure and pair.reference.figure))
    assert pair.isVisible()
    assert pair.questioned.figure.title == scans.genuine.name
    assert np.array_equal(pair.questioned.figure.layers[0].pixels, Image.open(scans.genuine))
    assert (status.isVisible(), status.message.text()) == (True, f"{COMPILING}… 12 of 80")
    compiling.set()
    qtbot.waitUntil(lambda: "support" in window.finding.headline.text(), timeout=120_000)
    assert pair.questioned.figure.title == f"Questioned Q1 · {scans.genuine.name}"
    assert not status.isVisible()


def test_a_saved_case_shows_its_finding_and_its_files_with_no_ink_read(
    window, compiling, drop, make_case, calls_to, qtbot, tmp_path
):
    with Autosave(make_case()) as autosave:
        autosave.move_to(tmp_path / "case.sigcase").result()
        autosave.case.compute()
    read, pair = calls_to(read_ink), window.compare.pair
    drop(window, tmp_path / "case.sigcase")
    qtbot.waitUntil(lambda: bool(pair.questioned.figure and pair.reference.figure))
    assert "support" in window.finding.headline.text()
    assert pair.reference.figure.title.endswith("as supplied")
    assert list(read) == []
    compiling.set()
    qtbot.waitUntil(lambda: bool(window.workspace.now.known().model), timeout=120_000)
    assert pair.reference.figure.title.startswith("Reference K1")


class Cycle:
    def __init__(self):
        self.itself = self


def test_a_flood_of_objects_is_set_aside_until_the_examiner_is_away(qapp):
    collecting = collector.Collector(qapp)
    try:
        gc.freeze()
        few = [weakref.ref(Cycle()) for _ in range(collector.FEWEST)]
        collecting.collect_recent()
        assert not any(cycle() for cycle in few)
        many = [weakref.ref(Cycle()) for _ in range(collector.MOST)]
        collecting.collect_recent()
        assert all(cycle() for cycle in many)
        collecting.collect_all()
        assert not any(cycle() for cycle in many)
    finally:
        gc.unfreeze()
        collecting.deleteLater()
        qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
