from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from sigverify_gui.figures.scene import Axis, Figure, Picture
from sigverify_gui.figures.verification.sinogram import Sinogram
from sigverify_gui.ui.case.bench.pair_view import PairView
from sigverify_gui.ui.case.retina_tabs import RetinasView, SinogramView
from sigverify_gui.ui.case.review_view import ReviewView
from sigverify_gui.ui.case.stroke_views import RatioView, StrokesView
from sigverify_gui.ui.widgets.canvas import Canvas

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def unpainted(window, grey, finish):
    """Go through every view, and return the canvases that have no figure or whose figure leaves no mark."""

    def paints(canvas):
        if canvas.figure is None:
            return False
        drawn, figure = grey(canvas.plot), canvas.figure
        canvas.plot.layers.figure = replace(figure, layers=())  # the legend stays, and so does the plot's size
        marked = np.count_nonzero(drawn != grey(canvas.plot, settle=False))  # a pending redraw would refill it
        canvas.plot.layers.figure = figure
        return marked > 100

    def look():
        missing = set()
        for name, tab in window.views.items():
            window.turn_to(name)
            for part in tab.parts.buttons() if tab is window.compare else [None]:
                part and part.click()
                QApplication.processEvents()
                finish()  # a view reads its pictures only once it is shown
                missing |= {one for one in tab.findChildren(Canvas) if one.isVisible() and not paints(one)}
        missing.remove(window.compare.chart.canvas)  # nothing is marked in these cases
        return missing | {one for one in window.finding.findChildren(Canvas) if not paints(one)}

    return look


def of_the_combined_method(window):
    views = window.findChild(StrokesView), window.findChild(RatioView)
    return {window.finding.scale, *(canvas for view in views for canvas in view.findChildren(Canvas))}


def test_every_view_paints(window, turn_to, finish, make_case, unpainted):
    window.workspace.open(make_case())
    finish()
    assert unpainted() == {window.findChild(RatioView).left_out}
    turn_to(RatioView).check.click()
    finish()
    assert unpainted() == set()


def test_the_retina_vote_paints_all_but_the_strokes_and_the_ratio(judged, unpainted):
    assert unpainted() == of_the_combined_method(judged)


def test_the_views_work_with_two_references_and_the_finding_says_why_there_is_no_verdict(
    window, finish, make_case, scans, unpainted
):
    window.workspace.open(make_case(scans.references[:2]))
    finish()
    finding = window.finding
    assert unpainted() == {
        window.findChild(RetinasView).margins,
        window.batch.histogram,
        finding.threshold.curve,
    } | of_the_combined_method(window)
    assert finding.headline.text() == "No verdict"
    assert "at least 3 distinct references" in finding.explanation.text()
    assert (finding.threshold.slider.isEnabled(), finding.threshold.consequences.text()) == (False, "")
    assert finding.export.isEnabled()


def test_no_view_keeps_the_last_signature_when_an_unreadable_one_is_selected(judged, finish, drop, unusable, unpainted):
    unpainted()
    drop(judged, next(iter(unusable)))
    finish()
    sinogram = judged.views["Sinogram"]
    assert unpainted() == {*judged.tabs.findChildren(Canvas), judged.finding.scale} - {
        judged.findChild(PairView).reference,
        sinogram.other_signature,
        sinogram.other_before,
        sinogram.other_after,
        judged.compare.wall.canvas,
        judged.compare.wall.timeline,
        judged.compare.chart.canvas,
        judged.batch.histogram,
        judged.findChild(ReviewView).canvas,
        judged.views["Page"].straighten.preview,
    }
    assert sinogram.other_before.figure.title == "Sinogram of K1"


@pytest.mark.parametrize("on_paper", [True, False])
def test_an_asymmetric_picture_is_neither_transposed_nor_mirrored(grey, on_paper):
    levels = np.array([[0, 40, 80], [120, 160, 200]], np.uint8)
    pixels = np.kron(levels, np.ones((21, 21), np.uint8))
    canvas = Canvas(on_paper, titled=False, captioned=False)
    canvas.resize(450, 300)
    canvas.show()
    canvas.show_figure(Figure("", "", Axis(0, 63), Axis(0, 42), (Picture(pixels, np.eye(2, 3)),), on_paper))
    shown = grey(canvas)
    canvas.deleteLater()
    np.testing.assert_allclose(shown[75::150, 90::150], levels if on_paper else levels[::-1], atol=2)


def test_the_scan_is_shown_the_way_round_that_it_was_scanned(window, finish, make_case, scans, grey):
    window.workspace.open(make_case([], [scans.genuine]))
    now = finish()

    def shape(pixels):
        rows, columns = np.nonzero(pixels < 170)
        return np.histogram2d(rows, columns, (4, 10))[0].ravel()

    shown = shape(grey(window.compare.pair.questioned.plot.viewport())[:-25])  # without the scale bar
    assert np.corrcoef(shown, shape(now.ink(now.state.questioned[0]).scan.pixels))[0, 1] > 0.8


@pytest.mark.parametrize("where", ["votes", "signature", "margins", "sinogram"])
def test_a_retina_selected_anywhere_is_selected_everywhere(judged, turn_to, finish, spot, grey, qtbot, where):
    workspace, votes, retinas = judged.workspace, judged.finding.votes, turn_to(RetinasView)
    centre, before = workspace.placed(workspace.selection.questioned).centres[7], grey(votes)
    if where == "votes":
        qtbot.mouseClick(votes, LEFT, pos=votes.cells()[7].center().toPoint())
    elif where == "signature":
        qtbot.mouseClick(retinas.signature.plot.viewport(), LEFT, pos=spot(retinas.signature, *centre))
    elif where == "margins":
        qtbot.mouseClick(retinas.margins.plot.viewport(), LEFT, pos=spot(retinas.margins, 7, 0))
    else:
        for key in (Qt.Key.Key_Home, *[Qt.Key.Key_Down] * 7):
            qtbot.keyClick(turn_to(SinogramView).retina, key)

    def highlight(canvas):
        points = next(layer.points for layer in canvas.figure.layers if getattr(layer, "role", "") == "focus")
        return (points.min(0) + points.max(0)) / 2

    assert workspace.selection.retina == 7
    assert votes.accessibleDescription().startswith("Retina 8 ")
    assert (grey(votes) != before).any()
    assert "Retina 8" in [layer.label for layer in judged.finding.threshold.curve.figure.legend]
    np.testing.assert_allclose(highlight(turn_to(RetinasView).signature), centre, atol=0.01)
    assert highlight(retinas.margins)[0] == 7
    sinogram = turn_to(SinogramView)
    finish()
    assert sinogram.retina.currentText() == "Retina 8"
    np.testing.assert_allclose(highlight(sinogram.signature), centre, atol=0.01)


def test_the_vote_grid_follows_the_keyboard(window, qtbot):
    keys = Qt.Key
    for key, retina in ((keys.Key_Right, 0), (keys.Key_Up, 0), (keys.Key_Down, 5), (keys.Key_Escape, None)):
        qtbot.keyClick(window.finding.votes, key)
        assert window.workspace.selection.retina == retina


def test_the_angle_cursor_moves_the_projection_and_the_slider(judged, turn_to, finish, spot, qtbot):
    view = turn_to(SinogramView)
    finish()
    qtbot.mouseClick(view.before.plot.viewport(), LEFT, pos=spot(view.before, 45, 0))
    assert view.projection.figure.title == "Projection at 45°"
    assert view.angle.value() == (view.angle.maximum() + 1) // 4
    view.angle.setValue(2 * view.angle.value())
    for canvas in (view.after, view.other_after):
        assert [layer.points[0, 0] for layer in canvas.figure.layers[1:]] == [90, 270]


def test_the_sinogram_has_the_chosen_reference_beside_it(judged, turn_to, finish):
    view, workspace = turn_to(SinogramView), judged.workspace
    reference = workspace.now.state.references[2]
    pair = {"Q1": workspace.selection.questioned, "K3": reference}
    for on_reference, labels in ((False, ["Q1", "K3"]), (True, ["K3", "Q1"])):
        workspace.select(reference=reference, retina=7, on_reference=on_reference)
        finish()
        assert [layer.label for layer in view.projection.figure.legend] == labels
        for canvas, label in zip((view.before, view.other_before), labels, strict=True):
            own = Sinogram(workspace.placed(pair[label]), 7).before(0)
            assert canvas.figure.title == f"Sinogram of {label}"
            assert np.array_equal(canvas.figure.layers[0].pixels, own.layers[0].pixels)
