"""The Page, Clean and Groups views under the mouse, and pasting."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw
from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QImage, QMouseEvent
from PySide6.QtWidgets import QApplication

from sigverify_gui.case.actions.items import Remove, SetRegion
from sigverify_gui.figures.scene import Text
from sigverify_gui.imaging.detection.locate import PossibleSignature
from sigverify_gui.imaging.region import SignatureRegion, Step
from sigverify_gui.imaging.separation.cleaning import Layer
from sigverify_gui.ui.case.preparing.clean_view import TOOLS, CleanView
from sigverify_gui.ui.case.preparing.page_view import PageView
from sigverify_gui.ui.case.review_view import ReviewView

LEFT, NONE = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton


@pytest.fixture
def tab(window, turn_to, finish, make_case):
    """Return a function that opens a case on a tab, and waits until all of it is shown."""

    def show(kind, references=(), questioned=()):
        window.workspace.open(make_case(references, questioned))
        finish()
        view = turn_to(kind)
        QApplication.processEvents()
        finish()
        return view

    return show


@pytest.fixture
def press(qtbot, finish):
    """Return a function that clicks a button, and gives the case once the work is done."""

    def click(button):
        QApplication.processEvents()
        assert button.isVisible() and button.isEnabled()
        qtbot.mouseClick(button, LEFT)
        return finish()

    return click


@pytest.fixture
def drag(qtbot, spot, finish):
    """Return a function that presses the mouse at one place in a figure, and lets go at the last."""

    def through(canvas, *places):
        def send(kind, pixel, button, held):
            at = QPointF(pixel), QPointF(viewport.mapToGlobal(pixel))
            QApplication.sendEvent(viewport, QMouseEvent(kind, *at, button, held, Qt.KeyboardModifier.NoModifier))

        viewport, pixels = canvas.plot.viewport(), [spot(canvas, *place) for place in places]
        send(QEvent.Type.MouseMove, pixels[0], NONE, NONE)
        send(QEvent.Type.MouseButtonPress, pixels[0], LEFT, LEFT)
        for pixel in pixels[1:]:
            qtbot.wait(20)  # pyqtgraph drops moves that come faster than a hand's
            send(QEvent.Type.MouseMove, pixel, NONE, LEFT)
        send(QEvent.Type.MouseButtonRelease, pixels[-1], LEFT, NONE)
        return finish()

    return through


def middle(box):
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def test_a_witnessed_will_is_judged_once_a_box_is_clicked(window, tab, press, drag, documents, overlap):
    view, (testator, witness, _) = (
        tab(PageView, documents.others, [documents.signed_twice.path]),
        documents.witnessed.boxes,
    )
    (waiting,) = window.workspace.now.state.questioned
    assert (window.workspace.now.verdict(waiting).decision, view.use.isEnabled()) == ("none", False)
    drag(view.canvas, middle(testator))
    press(view.use)
    drag(view.canvas, middle(witness))
    now = press(view.add)
    first, second = now.state.questioned
    assert min(overlap(first.region.box, testator), overlap(second.region.box, witness)) > 0.5
    assert [(item.label, now.verdict(item).decision) for item in (first, second)] == [
        ("Q1", "accept"),
        ("Q2", "reject"),
    ]
    window.workspace.case.undo()
    window.workspace.case.undo()
    assert window.workspace.now.state.questioned == (waiting,)


def test_a_box_is_drawn_backwards_and_adjusted_by_its_corner(tab, press, drag, documents):
    view = tab(PageView, [], [documents.will.path])
    press(view.draw)
    drag(view.canvas, (700, 1550), (400, 1400), (200, 1300))
    assert not view.draw.isChecked()
    drag(view.canvas, view.box.mapToParent(view.box.size()).toTuple(), (760, 1580), (800, 1600))
    (item,) = press(view.use).state.questioned
    assert item.region.box == pytest.approx((200, 1300, 800, 1600), abs=12)


def test_corners_are_moved_by_mouse_and_keyboard_and_applied_as_one_action(window, tab, press, drag, qtbot, on_desk):
    view = tab(PageView, [], [on_desk.path])
    tools, (automatic, corners, off) = view.straighten, view.straighten.modes.buttons()
    assert "paper's edges" in tools.said.text()
    assert tools.preview.figure.title == "Straightened"
    press(corners)
    first, (x, y), third, fourth = tools.handles.corners
    drag(view.canvas, (x, y), (x - 40, y + 30), (x - 80, y + 60))
    qtbot.keyClick(tools.handles, Qt.Key.Key_Space)
    qtbot.keyClick(tools.handles, Qt.Key.Key_Left, Qt.KeyboardModifier.ShiftModifier)
    assert window.workspace.now.state.questioned[0].region.straighten == "automatic"
    chosen = press(tools.apply).state.questioned[0].region.straighten
    assert chosen == (first, pytest.approx((x - 80, y + 60), abs=12), (third[0] - 1, third[1]), fourth)
    assert press(off).state.questioned[0].region.straighten == "off"
    assert not tools.preview.isVisible()
    window.workspace.case.undo()
    assert corners.isChecked()
    assert press(automatic).state.questioned[0].region.straighten == "automatic"


def test_crossed_corners_cannot_be_applied_and_escape_drops_them(window, tab, press, qtbot, on_desk):
    tools = tab(PageView, [], [on_desk.path]).straighten
    press(tools.modes.button(1))
    tools.handles.handles[0].setPos(np.add(tools.handles.corners[2], 50).tolist())
    assert not tools.apply.isEnabled()
    qtbot.keyClick(tools.handles, Qt.Key.Key_Return)
    qtbot.keyClick(tools.handles, Qt.Key.Key_Escape)
    assert (tools.editing, tools.modes.checkedId()) == (False, 0)
    assert window.workspace.now.state.questioned[0].region.straighten == "automatic"


def test_every_box_becomes_a_reference_in_one_action(window, tab, press, documents):
    view = tab(PageView, [documents.witnessed.path])
    now = press(view.add_all)
    assert [bool(now.ink(item)) for item in now.state.references] == [True] * 3
    assert not view.add_all.isEnabled()
    window.workspace.case.undo()
    assert [item.region.box for item in window.workspace.now.state.references] == [None]


def test_take_all_makes_every_free_box_questioned_in_one_action(window, drop, finish, press, will):
    drop(window, will.folder)
    finish()
    drop(window.questioned, will.page)
    first, *others = finish().state.questioned
    window.workspace.do(Remove(tuple(others)))
    window.turn_to("Page")
    finish()
    view = window.views["Page"]
    now = press(view.take_all)
    assert [now.known(item).person.name for item in now.state.questioned] == will.names
    assert [item.region.box for item in now.state.questioned[1:]] == [item.region.box for item in others]
    assert (len(now.state.references), view.take_all.isEnabled()) == (15, False)
    window.workspace.case.undo()
    assert window.workspace.now.state.questioned == (first,)


def test_the_strip_leads_to_another_page(tab, press, finish, qtbot, documents, overlap):
    view = tab(PageView, [], [documents.two_pages])
    assert (view.strip.count(), view.next.isEnabled()) == (2, False)
    qtbot.mouseClick(view.strip.viewport(), LEFT, pos=view.strip.visualItemRect(view.strip.item(1)).center())
    QApplication.processEvents()
    finish()
    press(view.next)
    (item,) = press(view.use).state.questioned
    assert item.region.page == 2
    assert overlap(item.region.box, documents.will.boxes[0]) > 0.8


def test_corrections_are_steps_that_can_be_undone(window, tab, press, drag, scans):
    def crosses():
        ink = window.workspace.now.ink(window.workspace.selection.subject)
        return np.abs(ink.on_page(ink.line.points)[:, 1] - 300).min() < 3

    content, view = scans.genuine.read_bytes(), tab(CleanView, [], [scans.genuine])
    stroke = [(300, view.canvas.figure.y.low + 2), (300, view.canvas.figure.y.high - 2)]
    assert drag(view.canvas, (300, 100), (340, 100), (380, 100)).state.questioned[0].region.steps == ()
    for tool, remains in (("Eraser", False), ("Brush", True)):
        press(view.tools.button(list(TOOLS).index(tool)))
        now = drag(view.canvas, *stroke)
        assert crosses() == remains
    assert [step.tool for step in now.state.questioned[0].region.steps] == ["erase", "restore"]
    window.workspace.case.undo()
    assert not crosses()
    assert press(view.reset).state.questioned[0].region.steps == ()
    assert crosses()
    assert scans.genuine.read_bytes() == now.state.questioned[0].source.content == content


SCRAWL = [(900, 150), (915, 110), (930, 160), (945, 105), (960, 150)]


@pytest.fixture
def scrawled(scans, tmp_path):
    """A signature with a separate scrawl to its right."""
    with Image.open(scans.genuine) as signature:
        image = Image.new("L", (1000, signature.height), int(np.median(signature)))
        image.paste(signature)
    ImageDraw.Draw(image).line(SCRAWL, 40, 4)
    image.save(tmp_path / "scrawled.png")
    return tmp_path / "scrawled.png"


def subject_ink(window):
    return window.workspace.now.ink(window.workspace.selection.subject)


def scrawl_is_traced(window):
    ink = subject_ink(window)
    return bool(np.hypot(*(ink.on_page(ink.line.points)[:, ::-1] - SCRAWL[2]).T).min() < 10)


def test_a_click_toggles_a_whole_mark_and_keeps_the_zoom(window, tab, press, drag, scrawled):
    view = tab(CleanView, [], [scrawled])
    at_first = scrawl_is_traced(window)
    view.canvas.plot.box.setRange(xRange=(700, 1000), yRange=(50, 250))
    zoomed = view.canvas.plot.box.viewRect().center().toTuple(), view.canvas.units_per_px
    for traced, key in ((not at_first, "Dropped by hand" if at_first else "Kept by hand"), (at_first, None)):
        now = drag(view.canvas, (907, 130))
        assert scrawl_is_traced(window) == traced
        assert key is None or key in [entry.label for entry in view.canvas.figure.legend]
        assert view.canvas.plot.box.viewRect().center().toTuple() == pytest.approx(zoomed[0], abs=2)
        assert view.canvas.units_per_px == pytest.approx(zoomed[1], rel=0.1)
    assert sorted(step.tool for step in now.state.questioned[0].region.steps) == ["drop", "keep"]
    assert len(drag(view.canvas, (900, 230)).state.questioned[0].region.steps) == 2  # bare paper
    press(view.undo)
    assert scrawl_is_traced(window) != at_first


def test_the_keyboard_outlines_and_toggles_a_mark_and_flicks_to_the_scan(window, tab, finish, qtbot, scrawled):
    view = tab(CleanView, [], [scrawled])
    at_first = scrawl_is_traced(window)
    qtbot.keyClick(view.canvas, Qt.Key.Key_Left)
    outline = view.canvas.figure.layers[-1].points
    assert [*outline.min(0), *outline.max(0)] == pytest.approx([900, 105, 960, 160], abs=7)
    qtbot.keyClick(view.canvas, Qt.Key.Key_Return)
    finish()
    assert scrawl_is_traced(window) != at_first
    qtbot.keyClick(view.canvas, Qt.Key.Key_Space)
    with Image.open(scrawled) as image:
        assert np.array_equal(view.canvas.figure.layers[0].pixels, image.crop(subject_ink(window).scan.box))
    qtbot.keyClick(view.canvas, Qt.Key.Key_Space)
    assert "recoloured" in view.canvas.figure.caption


def test_a_dragged_outline_hides_the_line_within_it_and_a_click_hides_nothing(window, tab, press, drag, scans):
    view = tab(CleanView, [], [scans.genuine])
    press(view.tools.button(list(TOOLS).index("Obscured")))
    assert drag(view.canvas, (300, 100)).state.questioned[0].region.steps == ()
    top, bottom = view.canvas.figure.y.low + 1, view.canvas.figure.y.high - 1
    drag(view.canvas, (300, top), (400, top), (400, bottom), (300, bottom))
    ink = subject_ink(window)
    within = np.abs(ink.on_page(ink.line.points)[:, 1] - 350) < 45
    assert within.any() and ink.mended[within].all()
    assert Layer.HIDDEN in ink.scan.layers
    assert "1 part marked as obscured" in view.canvas.figure.caption


def test_a_correction_that_leaves_nothing_is_explained_and_can_be_taken_back(window, tab, press, finish, scans):
    view = tab(CleanView, [], [scans.genuine])
    (item,) = window.workspace.now.state.questioned
    erased = SetRegion(item, replace(item.region, steps=(Step("erase", ((0, 0),), 2000),)))
    window.workspace.do(erased)
    now = finish()
    assert view.refusal.isVisible() and str(now.problem(now.state.questioned[0])) in view.refusal.text()
    assert view.canvas.figure.legend == []  # the earlier cleaning no longer holds
    assert press(view.undo).state.questioned == (item,)
    assert not view.refusal.isVisible()
    window.workspace.do(erased)
    window.workspace.case.clear_undo()  # as when the case is opened again
    finish()
    view.redraw()
    assert not view.undo.isEnabled()
    assert press(view.reset).state.questioned == (item,)


def test_an_item_has_the_box_that_it_was_found_in_and_initials_are_labelled(window, tab, documents, monkeypatch):
    def with_initials_above(region):
        page, found = search(region)
        return page, [*found, PossibleSignature((1500, 20, 1600, 90), 0.9, initials=True)]

    search = SignatureRegion.search
    monkeypatch.setattr(SignatureRegion, "search", with_initials_above)
    view = tab(PageView, [], [documents.will.path])
    left, top, *_ = subject_ink(window).box
    labels = {layer.text: (layer.x, layer.y) for layer in view.canvas.figure.layers if isinstance(layer, Text)}
    assert (labels["1 · initials"], labels["Q1"]) == ((1500, 20), (left, top))
    assert not view.add_all.isEnabled()


def test_a_click_on_the_stamp_keeps_the_stamp(tab, press, drag, scans, alter, tmp_path):
    with Image.open(scans.genuine) as image:
        alter.stamped(image).save(tmp_path / "stamped.png")
    centre, view = np.array([0.5 * image.height, 0.6 * image.width]), tab(CleanView, [], [tmp_path / "stamped.png"])
    press(view.tools.button(list(TOOLS).index("Ink colour")))
    now = drag(view.canvas, (centre[1], 0.9 * image.height - 2))
    ink = now.ink(now.state.questioned[0])
    assert np.quantile(np.hypot(*(ink.on_page(ink.line.points) - centre).T), 0.9) < 0.42 * image.height


def test_a_stranger_is_kept_or_left_out(window, tab, press, scans, documents):
    view = tab(ReviewView, [*scans.references, documents.stranger.path], [scans.genuine])
    (item,) = window.workspace.now.state.questioned
    assert window.workspace.now.finding(item).log10_lr is None
    assert ("K6 does not look like" in view.question.text(), view.only.isVisible()) == (True, False)
    assert press(view.keep).finding(item).log10_lr is not None
    assert not view.keep.isEnabled()
    window.workspace.case.undo()
    assert window.workspace.now.finding(item).log10_lr is None
    now = press(view.leave_out)
    assert (len(now.state.references), now.finding(item).log10_lr > 0, view.question.isVisible()) == (5, True, False)


def test_the_second_style_can_be_the_one_that_stays(tab, press, scans, documents):
    view = tab(ReviewView, [*scans.references, documents.stranger.path, documents.stranger_again.path])
    assert [item.label for item in press(view.only).state.references] == ["K6", "K7"]


@pytest.fixture
def paste(window, finish):
    def by_keys(keys):
        next(one for one in window.findChildren(QAction) if one.shortcut().toString() == keys).trigger()
        return finish()

    yield by_keys
    QApplication.clipboard().clear()


def test_a_pasted_picture_keeps_its_pixels_and_has_no_scale(paste, scans, make_case):
    QApplication.clipboard().setImage(QImage(str(scans.genuine)))
    now, filed = paste("Ctrl+V"), make_case([], [scans.genuine]).compute()
    ink = now.ink(now.state.questioned[0])
    assert (ink.digest, ink.dpi) == (filed.ink(filed.state.questioned[0]).digest, None)


def test_copied_files_are_pasted_as_references(paste, scans):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in scans.references[:2]])
    QApplication.clipboard().setMimeData(data)
    assert [item.source.name for item in paste("Ctrl+Shift+V").state.references] == ["1.png", "2.png"]


@pytest.mark.parametrize("text", ["Dear Sir", None])
def test_a_clipboard_without_a_picture_is_explained(window, paste, qtbot, text):
    if text:
        QApplication.clipboard().setText(text)
    with qtbot.waitSignal(window.workspace.noticed) as noticed:
        assert paste("Ctrl+V").state.questioned == ()
    assert "no picture" in noticed.args[0]
