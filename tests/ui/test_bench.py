import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt

from sigverify_gui.case.actions.annotations import SetObservation
from sigverify_gui.case.actions.items import Remove, SetNotes
from sigverify_gui.case.dates import PartialDate
from sigverify_gui.case.markup import Mark, Observation
from sigverify_gui.case.state import Notes
from sigverify_gui.figures.scene import Line
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.text.log import sentence
from sigverify_gui.ui.case.answers import OwnViewBox
from sigverify_gui.ui.case.bench.pair_view import TOOLS, PairView
from sigverify_gui.ui.widgets import dialogs

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def drag(judged, qtbot, spot):
    """Return a function that drags a tool between two places of a signature's page."""

    def move(tool, canvas, *page_points):
        pair = judged.compare.pair
        qtbot.mouseClick(pair.tools.button(list(TOOLS).index(tool)), LEFT)
        placed = judged.workspace.placed(pair._item(canvas))
        start, end = (spot(canvas, *at) for at in placed.from_page(np.array(page_points, float)))
        qtbot.mousePress(canvas.plot.viewport(), LEFT, pos=start)
        qtbot.mouseMove(canvas.plot.viewport(), end)
        qtbot.mouseRelease(canvas.plot.viewport(), LEFT, pos=end)

    return move


def shown(pair):
    return float(pair.hint.text().split(" mm")[0].split("°")[0])


def test_the_ruler_reads_millimetres_and_can_set_the_scale(judged, drag, monkeypatch):
    pair, score = judged.compare.pair, judged.workspace.now.finding(judged.workspace.selection.questioned).score
    drag("Ruler", pair.questioned, (100, 100), (580, 240))
    assert shown(pair) == pytest.approx(500 / 300 * 25.4, abs=0.4)
    assert judged.workspace.now.state.observations == ()
    monkeypatch.setattr(dialogs, "ask_length_mm", lambda _: 100)
    pair.scale.click()
    item = judged.workspace.selection.questioned
    assert (shown(pair), item.notes.dpi) == (100, pytest.approx(127, abs=1.5))
    assert judged.workspace.now.finding(item).score == score


def test_the_protractor_reads_the_angle_between_two_lines(judged, drag):
    pair = judged.compare.pair
    drag("Protractor", pair.reference, (200, 250), (600, 250))
    drag("Protractor", pair.reference, (200, 250), (350, 100))
    assert shown(pair) == pytest.approx(45, abs=1.5)
    pair.keep.click()
    assert [mark.kind for mark in judged.workspace.now.state.observations[0].marks] == ["angle"]


def test_marks_on_both_signatures_share_a_number_and_reach_the_chart(
    judged, drag, finish, qtbot, monkeypatch, tmp_path
):
    pair, chart, workspace = judged.compare.pair, judged.compare.chart, judged.workspace
    drag("Arrow", pair.questioned, (300, 100), (400, 200))
    qtbot.keyClicks(pair.text, "<b>Hook</b>")
    drag("Arrow", pair.reference, (300, 100), (400, 200))
    drag("Arrow", pair.reference, (500, 100), (500, 200))
    first, second = workspace.now.state.observations
    assert ([mark.label for mark in first.marks], first.text, len(second.marks)) == (["Q1", "K1"], "<b>Hook</b>", 1)
    np.testing.assert_allclose(first.marks[0].points, [(300, 100), (400, 200)], atol=3)
    judged.compare.turn_to(chart)
    finish()
    assert [chart.points.item(0, place).text() for place in range(3)] == ["1", "Q1, K1", "<b>Hook</b>"]
    monkeypatch.setattr(dialogs, "choose_output", lambda *_: tmp_path / "chart.png")
    chart.save.click()
    finish()
    pixels = np.asarray(Image.open(tmp_path / "chart.png").convert("RGB"))
    assert np.count_nonzero((pixels == (0x8A, 0x3F, 0xB5)).all(2)) > 3000
    workspace.do(Remove(workspace.now.state.references[:1]))
    assert workspace.now.state.observations == (replace(first, marks=first.marks[:1], lost=("K1",)),)


def test_both_signatures_are_shown_at_one_scale_and_zoom_together(judged, spot):
    first, second = judged.compare.pair.questioned, judged.compare.pair.reference
    spot(first, 0, 0)
    assert first.units_per_px == pytest.approx(second.units_per_px, rel=0.02)
    first.plot.box.scaleBy((0.25, 0.25))
    first.plot.box.sigRangeChangedManually.emit((True, True))
    assert first.units_per_px == pytest.approx(second.units_per_px, rel=0.02)


def test_a_click_on_the_wall_selects_that_reference(judged, finish, qtbot, spot):
    wall = judged.compare.wall
    judged.compare.turn_to(wall)
    finish()
    (name,) = (layer for layer in wall.canvas.figure.layers if getattr(layer, "text", "") == "K4")
    qtbot.mouseClick(wall.canvas.plot.viewport(), LEFT, pos=spot(wall.canvas, name.x + 80, name.y + 60))
    assert judged.workspace.selection.reference.label == "K4"


def millimetre_on_screen(canvas, spot):
    """Return how many pixels of the screen a millimetre takes, by the figure's scale bar."""
    bar, words = canvas.figure.layers[1:3]
    start, end = (spot(canvas, *point).x() for point in bar.points)
    return (end - start) / int(words.text.removesuffix(" mm"))


def test_at_true_scale_a_millimetre_is_as_long_in_both_scans(window, finish, make_case, scans, spot, tmp_path):
    with Image.open(scans.genuine) as image:  # a signature of three quarters the size, scanned more finely
        image.save(tmp_path / "fine.png", dpi=(400, 400))
    with Image.open(scans.turned) as image:
        image.save(tmp_path / "unscaled.png")
    window.workspace.open(
        make_case(questioned=[tmp_path / "fine.png", tmp_path / "unscaled.png"], method="retina-vote")
    )
    now, pair = finish(), window.compare.pair
    assert [round(now.ink(item).dpi) for item in (now.state.questioned[0], now.state.references[0])] == [400, 300]
    canvases = pair.questioned, pair.reference
    fine, coarse = (millimetre_on_screen(canvas, spot) for canvas in canvases)
    assert fine > 1.2 * coarse
    pair.true_scale.click()
    fine, coarse = (millimetre_on_screen(canvas, spot) for canvas in canvases)
    assert fine == pytest.approx(coarse, rel=0.03)
    assert all(canvas.figure.title.endswith("as written") for canvas in canvases)
    fine, coarse = (np.abs(canvas.figure.layers[0].matrix[:2, :2]) for canvas in canvases)
    np.testing.assert_allclose(400 * fine, 300 * coarse, rtol=0.001, atol=1e-6)
    window.workspace.select(questioned=now.state.questioned[1])
    finish()
    assert all("the true size is not known" in canvas.figure.title for canvas in canvases)
    np.testing.assert_allclose(*(canvas.figure.layers[0].matrix[:2, :2] for canvas in canvases), atol=1e-6)


def test_contrast_channel_and_true_scale_change_the_picture_and_no_score(
    window, finish, make_case, scans, alter, tmp_path
):
    with Image.open(scans.genuine) as image:
        alter.blue_on_cream(image).save(tmp_path / "blue.png")
    window.workspace.open(make_case(questioned=[tmp_path / "blue.png"], method="retina-vote"))
    before, pair = finish(), window.compare.pair
    (item,) = before.state.questioned
    scan = before.ink(item).scan.pixels.copy()
    for change in (lambda: pair.contrast.setValue(8), lambda: pair.channel.setCurrentIndex(3)):
        earlier = pair.questioned.figure
        change()
        assert pair.questioned.figure.title != earlier.title
        assert not np.array_equal(pair.questioned.figure.layers[0].pixels, earlier.layers[0].pixels)
    pair.true_scale.click()
    now = finish()
    assert (now.state, now.log, now.finding(item).score) == (before.state, before.log, before.finding(item).score)
    assert np.array_equal(now.ink(item).scan.pixels, scan)


@pytest.fixture
def dated(judged, finish):
    """The wall in date order, with Q1 signed in June 2019, and K4 undated."""
    dates = {"K1": (2021,), "K2": (2005, 3), "K3": (2018, 1, 9), "K5": (2014,), "Q1": (2019, 6)}
    items = judged.workspace.now.state.by_label
    noted = (replace(items[label], notes=Notes(signed=PartialDate(*date))) for label, date in dates.items())
    judged.workspace.do(SetNotes(tuple(noted)))
    wall = judged.compare.wall
    judged.compare.turn_to(wall)
    wall.by_date.click()
    finish()
    finish()
    return wall


def names_on(wall):
    """Return the names on the wall's cells, in reading order."""
    names = (layer for layer in wall.canvas.figure.layers if getattr(layer, "bold", False))
    return [name.text for name in sorted(names, key=lambda name: (name.y, name.x))]


def test_the_wall_goes_into_date_order_and_back(dated, finish):
    assert names_on(dated) == [
        "K2 · March 2005", "K5 · 2014", "K3 · 9 January 2018", "Q1 · June 2019", "K1 · 2021", "K4 · no date",
    ]  # fmt: skip
    assert [len(layer.points) for layer in dated.timeline.figure.legend] == [4, 1]
    assert dated.timeline.figure.caption.endswith("a date or a scale: 1 signature.")
    dated.by_date.click()
    finish()
    assert (names_on(dated), dated.timeline.isVisible()) == (["Q1", "K1", "K2", "K3", "K4", "K5"], False)


def test_only_the_references_near_in_date_are_used_until_all_are_brought_back(judged, dated, finish, qtbot):
    item = judged.workspace.selection.questioned
    before = judged.workspace.now.finding(item).score
    assert not dated.all_back.isVisible()
    dated.years.setValue(6)
    qtbot.mouseClick(dated.near, LEFT)
    now = finish()
    assert [reference.label for reference in now.known(item).items] == ["K1", "K3", "K5"]
    assert len(now.known(item).model.digests) == 3 and now.finding(item).score != before
    finish()
    frames = [layer for layer in dated.canvas.figure.layers if isinstance(layer, Line) and layer.dashed]
    assert len(frames) == 2 and "dashed frame are set aside" in dated.canvas.figure.caption
    assert dated.all_back.isVisible()
    qtbot.mouseClick(dated.all_back, LEFT)
    now = finish()
    assert (len(now.known(item).items), now.finding(item).score, dated.all_back.isVisible()) == (5, before, False)


def test_nothing_is_set_aside_for_a_questioned_signature_without_a_date(judged, dated, finish):
    judged.workspace.select(questioned=judged.workspace.now.state.questioned[1])
    dated.near.click()
    assert "Q2 has no date" in judged.notice.text.text()
    assert len(finish().known().items) == 5


def test_an_overlay_is_adjusted_by_hand_and_kept_for_the_report(judged, finish, qtbot):
    view, workspace = judged.compare.overlay, judged.workspace
    judged.compare.turn_to(view)
    finish()
    before = view.canvas.figure.layers[0].pixels
    qtbot.keyClick(view.boxes["Turn"], Qt.Key.Key_PageUp)
    assert not np.array_equal(view.canvas.figure.layers[0].pixels, before)
    assert workspace.now.state.overlays == ()
    view.reported.click()
    view.by_hand.click()
    view.canvas.plot.drawn.emit(np.array([[0, 0], [51.2, 0]]), True)
    workspace.settle()
    (kept,) = workspace.now.state.overlays
    assert (kept.pair, kept.turn_deg, kept.shift) == (("Q1", "K1"), 5, (0.1, 0))
    view.automatic.click()
    assert np.array_equal(view.canvas.figure.layers[0].pixels, before)


@pytest.fixture
def rescan(judged, finish, alter):
    def add(path):
        source = Source.from_bytes("again.png", png(alter.rescanned(Image.open(io.BytesIO(path.read_bytes())))))
        judged.workspace.add_sources(lambda _: [source], as_references=False)
        return finish()

    return add


def test_a_copy_of_a_reference_shows_the_overlay_and_same_document_removes_that_reference(
    judged, rescan, finish, scans, monkeypatch
):
    rescan(scans.references[2])
    assert judged.finding.headline.text() == "Copy alarm: no verdict"
    assert judged.compare.overlay.isVisible()
    assert judged.compare.overlay.canvas.figure.title == "Q3 over K3"
    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
    judged.finding.alarm.same.click()
    assert [item.label for item in finish().state.references] == ["K1", "K2", "K4", "K5"]
    assert judged.finding.headline.text() == "Consistent with the references"


def test_two_questioned_copies_both_lose_their_verdicts_until_they_are_one_document(judged, rescan, scans, monkeypatch):
    now = rescan(scans.genuine)
    assert [now.verdict(item).decision for item in now.state.questioned] == ["none", "reject", "none"]
    assert judged.compare.overlay.canvas.figure.title == "Q3 over Q1"
    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
    judged.finding.alarm.same.click()
    now = judged.workspace.now
    assert [now.verdict(item).decision for item in now.state.questioned] == ["accept", "reject", "accept"]
    assert "same document as Q1 (will.png)" in judged.finding.warning.text()


def test_blind_mode_shows_the_finding_nowhere_until_a_view_is_recorded(window, finish, drop, scans, qtbot):
    window.options.blind.click()
    drop(window, scans.folder)
    finish()
    drop(window, scans.imitation)
    finish()
    for name in ("Strokes", "Ratio", "Batch", "Retinas"):
        window.turn_to(name)
        finish()
    hidden = (
        window.views["Strokes"].map,
        window.views["Ratio"].among,
        window.views["Retinas"].margins,
        window.batch.histogram,
    )
    assert [canvas.figure for canvas in hidden] == [None] * 4
    assert (window.finding.headline.isVisible(), window.finding.export.isEnabled()) == (False, False)
    assert window.questioned.list.model().index(0).data().endswith("Hidden")
    assert not any(entry.kind == "found" for entry in window.workspace.now.log)
    qtbot.keyClicks(window.finding.own_view.text, "Slow and drawn")
    window.finding.own_view.record.click()
    assert (window.finding.headline.isVisible(), window.finding.export.isEnabled()) == (True, True)
    recorded, found = window.workspace.now.log[-2:]
    assert "before its result was shown: “Slow and drawn”" in sentence(recorded)
    assert "not consistent" in sentence(found)


def test_a_point_that_loses_its_mark_is_announced_and_the_next_mark_starts_another(judged, finish):
    workspace, pair = judged.workspace, judged.findChild(PairView)
    workspace.do(SetObservation(0, Observation((Mark("K1", "note", ((50, 50),)),), "A hook")))
    workspace.do(Remove(workspace.now.state.references[:1]))
    assert "the marks on K1" in judged.notice.text.text()
    workspace.select(observation=0)
    pair.draft = Mark("Q1", "note", ((60, 60),))
    pair.keep.clicked.emit()
    assert [(len(one.marks), one.text) for one in finish().state.observations] == [(0, "A hook"), (1, "")]


def test_an_alarm_leads_the_panel_and_can_be_answered_after_its_reference_is_removed(
    window, finish, make_case, scans, monkeypatch, alter, tmp_path
):
    alter.rescanned(Image.open(scans.genuine)).save(tmp_path / "again.png")
    window.workspace.open(make_case([*scans.references, tmp_path / "again.png"], [scans.genuine]))
    window.workspace.do(Remove(finish().state.references[-1:]))
    finish()
    panel = window.finding
    assert (panel.headline.text(), "later removed" in panel.explanation.text()) == ("Copy alarm: no verdict", True)
    assert (panel.alarm.same.isVisible(), panel.alarm.overlay.isVisible()) == (True, False)
    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
    panel.alarm.same.click()
    assert panel.headline.text().endswith("support for the known writer rather than an imitation")
    assert (panel.scale.isVisible(), panel.alarm.isVisible()) == (True, False)


def test_undo_reaches_the_case_from_an_empty_view(window, finish, make_case, qtbot):
    window.workspace.open(make_case(blind=True))
    window.workspace.do(Remove(finish().state.references[-1:]))
    count, box = len(finish().state.references), window.findChild(OwnViewBox).text
    with qtbot.waitActive(window):
        window.activateWindow()
    box.setFocus()
    qtbot.keyClick(box, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert len(finish().state.references) == count + 1
