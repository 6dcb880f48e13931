import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from sigverify_gui.case.audit.recorder import shown_result
from sigverify_gui.engine.verification.finding import ComparisonOptions
from sigverify_gui.figures.verification.strokes import stroke_map
from sigverify_gui.text import strength
from sigverify_gui.text.log import result, sentence

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def workspace(window, finish, make_case):
    window.workspace.open(make_case())
    finish()
    return window.workspace


def test_clicking_a_stroke_selects_it_until_another_signature_is_chosen(window, workspace, spot, grey, qtbot):
    window.turn_to("Strokes")
    view = window.views["Strokes"]
    strokes, before = stroke_map(workspace.now, workspace.selection.questioned), grey(view.details.plot)
    point = strokes.places(typical=True)[0]
    qtbot.mouseClick(view.map.plot.viewport(), LEFT, pos=spot(view.map, *strokes.points[point]))
    assert workspace.selection.point == point
    ring = next(layer.points for layer in view.map.figure.layers if getattr(layer, "role", "") == "focus")
    np.testing.assert_allclose(ring[:-1].mean(0), strokes.points[point], atol=0.01)
    assert view.details.figure.title == "The same place in every reference"
    assert not np.array_equal(grey(view.details.plot), before)
    workspace.select(questioned=workspace.now.state.questioned[1])
    assert (workspace.selection.point, view.details.figure.title) == (None, "The least typical place")


def test_the_originals_tick_changes_the_evidence_and_undo_takes_it_back(window, workspace, finish, qtbot):
    item, tick = workspace.selection.questioned, window.options.originals
    before = workspace.now.finding(item)
    qtbot.mouseClick(tick, LEFT, pos=QPoint(8, tick.height() // 2))
    now = finish()
    assert (now.state.options, now.finding(item).evidence) == (ComparisonOptions(originals=True), "ink")
    assert window.finding.explanation.text() == strength.sentence(now.finding(item))
    assert any(f"scored on {strength.basis(now.finding(item))}." in note for note in window.finding.all_notes())
    assert window.finding.threshold.slider.value() == now.threshold(item).step
    workspace.case.undo()
    assert (tick.isChecked(), finish().finding(item).score) == (False, before.score)


def test_the_finding_that_a_declaration_brings_is_logged(window, workspace, finish):
    window.options.originals.click()
    now = finish()
    assert f"Found for Q1: {result(shown_result(now, now.state.questioned[0]))}." in [
        sentence(entry) for entry in now.log
    ]


def test_the_slider_never_moves_the_ratio(window, workspace):
    panel, item = window.finding, workspace.selection.questioned
    slider, ratio, thresholds = panel.threshold.slider, workspace.now.finding(item).log10_lr, set()
    for step in np.linspace(slider.minimum(), slider.maximum(), 5).astype(int).tolist():
        slider.setValue(step)
        thresholds.add(workspace.now.verdict(item).threshold.score)
        assert workspace.now.finding(item).log10_lr == ratio
        assert panel.headline.text() == strength.headline(ratio)
        assert f" {strength.times(ratio):,} times " in panel.explanation.text()
    assert len(thresholds) == 5


def test_an_unseen_script_takes_the_ratio_away_and_says_why(window, workspace, qtbot):
    panel = window.finding
    assert panel.scale.isVisible() and " times " in panel.explanation.text()
    qtbot.keyClick(window.options.script, Qt.Key.Key_End)
    assert (panel.headline.text(), panel.scale.isVisible()) == ("Consistent with the references", False)
    assert " times " not in panel.explanation.text()
    assert panel.warning.isVisible() and "no likelihood ratio" in panel.warning.text()
