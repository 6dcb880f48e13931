"""A caption says what was done to the picture above it."""

import re
from dataclasses import replace

import pytest
from PySide6.QtWidgets import QApplication

from sigverify_gui.case.actions.items import SetRegion
from sigverify_gui.figures.comparison.signature import Placed
from sigverify_gui.imaging.region import Step
from sigverify_gui.ui.widgets.canvas import Canvas

UNTOUCHED = re.compile("as (it was |they were )?(scanned|supplied)|untouched")


@pytest.fixture
def erased(make_case, scans):
    """A case in which a part of the questioned signature was erased by hand."""
    case = make_case(questioned=[scans.genuine])
    item = case.now.state.questioned[0]
    case.do(SetRegion(item, replace(item.region, steps=(Step("erase", ((300, 0), (300, 400)), 25),))))
    return case


@pytest.mark.slow
def test_no_view_shows_a_hand_erased_picture_without_saying_so(window, finish, erased, monkeypatch):
    window.workspace.open(erased)
    finish()
    cleaned, real = [], Placed.cleaned

    def recorded(placed, *strength):
        picture = real(placed, *strength)
        if placed.ink.corrected:
            cleaned.append(picture)
        return picture

    monkeypatch.setattr(Placed, "cleaned", recorded)
    window.compare.pair.measured.setChecked(True)
    captions = {}
    for name in window.views:
        window.turn_to(name)
        QApplication.processEvents()
        finish()
        for canvas in window.views[name].findChildren(Canvas):
            layers = canvas.figure.layers if canvas.figure else ()
            if any(layer is picture for layer in layers for picture in cleaned):
                captions[name] = canvas.figure.caption
    assert captions.keys() >= {"Compare", "Strokes", "Retinas"}
    assert {name: text for name, text in captions.items() if "corrections by hand" not in text} == {}
    assert {name: text for name, text in captions.items() if UNTOUCHED.search(text)} == {}
