"""The Groups tab."""

import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from sigverify_gui.case.case import Case
from sigverify_gui.case.state import Person
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.ui.case import review_view
from sigverify_gui.ui.case.grouping import run
from sigverify_gui.ui.case.review_view import ReviewView


@pytest.fixture
def view(window):
    return window.findChild(ReviewView)


@pytest.fixture
def settle(finish):
    """The end of the analysis starts the grouping, so there are two waits."""
    return lambda: (finish(), finish())


@pytest.fixture
def show(window, view, settle):
    def open_case(case):
        window.workspace.open(case)
        settle()
        window.turn_to("Groups")
        settle()

    return open_case


@pytest.fixture
def choose(view, settle):
    def scope(name):
        assert view.scope.box.findText(name) >= 0
        view.scope.box.activated.emit(view.scope.box.findText(name))
        settle()

    return scope


@pytest.fixture
def click(view, qtbot, spot):
    def at(x, y):
        qtbot.mouseClick(view.canvas.plot.viewport(), Qt.MouseButton.LeftButton, pos=spot(view.canvas, x, y))

    return at


def groups(view):
    board = view.groups.board
    return board and [sorted(board.labels[index] for index in group) for group in board.grouping.groups]


def middle_of(view, label):
    cell = view.groups.drawn.cells[view.groups.board.labels.index(label)]
    return (cell.left + cell.right) / 2, (cell.top + cell.bottom) / 2


def test_the_examiner_chooses_what_is_grouped(view, show, choose, settle, make_case, scans, documents, unusable):
    show(make_case(scans.references[:3], [scans.genuine, documents.stranger.path, next(iter(unusable))]))
    assert groups(view) == [["K1", "K2", "K3"]]
    assert view.caution.isVisible() and "had their genuine signatures split" in view.caution.text()
    choose("The references and the questioned")
    assert groups(view) == [["K1", "K2", "K3", "Q1"], ["Q2"]]
    assert view.notes.text() == "Left out, since no signature could be read: Q3."
    choose("The questioned signatures")
    assert view.groups.board.labels == ("Q1", "Q2")
    choose("Ticked items")
    assert (groups(view), view.caution.isVisible()) == (None, False)
    for row in (1, 3):
        view.scope.ticks.item(row).setCheckState(Qt.CheckState.Checked)
    settle()
    assert groups(view) == [["K2", "Q1"]]


def test_it_needs_no_references(view, show, make_case, scans):
    show(make_case([], scans.references[:3]))
    assert groups(view) == [["Q1", "Q2", "Q3"]]


def test_each_person_has_their_own_references(window, view, show, choose, settle, scans, documents):
    case = Case(replace(Case().now.state, people=(Person(1, "Testator"), Person(2, "Witness"))))
    case.add_references(map(Source.from_path, scans.references[:2]), person=1)
    others = case.add_references(map(Source.from_path, [documents.stranger.path, documents.stranger_again.path]), (), 2)
    show(case)
    window.workspace.select(reference=others[0], on_reference=True)
    settle()
    assert groups(view) == [["K3", "K4"]]
    choose("Testator's references")
    assert groups(view) == [["K1", "K2"]]


def test_any_pair_opens_on_the_bench(window, view, show, choose, click, finish, make_case, scans):
    show(make_case(scans.references[:3], [scans.genuine, scans.imitation]))
    choose("The references and the questioned")
    for clicked, shown in (("K2 Q2", "Q2 K2"), ("Q1 Q2", "Q1 Q2"), ("K3 K1", "K3 K1"), ("Q1 K1", "Q1 K1")):
        window.compare.turn_to(window.compare.chart)
        window.turn_to("Groups")
        first, second = clicked.split()
        click(*middle_of(view, first))
        assert window.current_view is view
        click(*middle_of(view, second))
        finish()
        bench = window.compare.pair
        assert bench.isVisible()
        assert [canvas.figure.title.split()[1] for canvas in (bench.questioned, bench.reference)] == shown.split()


def test_a_pair_can_be_chosen_in_the_matrix_or_by_keyboard(window, view, show, click, finish, qtbot, make_case):
    show(make_case(questioned=[]))
    view.groups.forms.button(1).click()
    squares, board, workspace = view.groups.drawn.squares, view.groups.board, window.workspace
    click(squares.right - 5, squares.top + 5)
    pair = [workspace.selection.first.label, workspace.selection.other.label]
    assert pair == [board.labels[board.order[0]], board.labels[board.order[-1]]]
    window.turn_to("Groups")
    for box, presses in ((view.groups.first, 0), (view.groups.second, 2)):
        for key in (Qt.Key.Key_Home, *[Qt.Key.Key_Down] * presses):
            qtbot.keyClick(box, key)
    qtbot.keyClick(view.groups.open, Qt.Key.Key_Space)
    assert window.current_view is window.compare
    window.compare.turn_to(window.compare.overlay)
    finish()
    assert window.compare.overlay.canvas.figure.title == "K1 over K3"
    assert not window.compare.overlay.reported.isEnabled()


def test_blind_mode_leaves_out_what_it_hides(window, view, show, choose, settle, make_case, scans):
    show(make_case(scans.references[:3], [scans.genuine, scans.references[0]], blind=True))
    choose("The references and the questioned")
    assert groups(view) == [["K1", "K2", "K3"]]
    assert view.notes.text() == "Blind mode leaves out Q1, Q2 until you have recorded your own view."
    window.workspace.case.record_view(window.workspace.now.state.questioned[0], "Alike.")
    settle()
    assert groups(view) == [["K1", "K2", "K3", "Q1"]]


def test_a_long_grouping_shows_progress_and_stays_stopped(window, view, show, settle, qtbot, make_case, monkeypatch):
    show(make_case())
    cancelled, threads, find_groups = threading.Event(), [], run.find_groups

    def held_up(specimens, progress):
        threads.append(threading.current_thread())
        progress("Held up", 0, 1)
        cancelled.wait(30)
        return find_groups(specimens, progress)

    monkeypatch.setattr(run, "MOST_UNANNOUNCED", 2)
    monkeypatch.setattr(run, "find_groups", held_up)
    with qtbot.waitSignal(window.workspace.jobs.progressed, check_params_cb=lambda stage, *_: stage == "Held up"):
        view.scope.box.activated.emit(1)
    window.status.progress.cancel.click()
    cancelled.set()
    settle()
    assert (groups(view), view.again.isVisible(), len(threads)) == (None, True, 1)
    view.again.click()
    settle()
    assert (len(view.groups.board.labels), view.again.isVisible()) == (7, False)
    assert threading.main_thread() not in threads


def test_too_many_are_refused_at_once(view, show, make_case, monkeypatch):
    monkeypatch.setattr(review_view, "MOST_GROUPED", 4)
    monkeypatch.setattr(run, "find_groups", lambda *_: pytest.fail("work began"))
    show(make_case(questioned=[]))
    assert groups(view) is None
    assert any("At most 4 signatures" in label.text() for label in view.canvas.findChildren(type(view.notes)))
