"""What holds for every control and every plot in the window."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QScrollBar,
    QTabBar,
    QWidget,
)

from sigverify_gui.case.analysis import compute as analysis
from sigverify_gui.ui.widgets.canvas import Canvas

CONTROLS = (
    QAbstractButton | QAbstractItemView | QAbstractSlider | QAbstractSpinBox | QComboBox | QLineEdit | QPlainTextEdit
)


def controls(window):
    """Those that we made, and not the parts that Qt builds inside them."""

    def inside_another(widget):
        parent = widget.parent()
        return parent is not None and (isinstance(parent, CONTROLS | QTabBar | Canvas) or inside_another(parent))

    return [
        one
        for one in window.centralWidget().findChildren(QWidget) + window.status.findChildren(QWidget)
        if isinstance(one, CONTROLS) and not isinstance(one, QScrollBar | QHeaderView) and not inside_another(one)
    ]


def test_every_control_has_a_tooltip_and_a_name_and_takes_the_keyboard(judged):
    found = controls(judged)
    assert len(found) > 80
    lacking = [one for one in found if not (one.toolTip() and one.accessibleName())]
    assert [(type(one).__name__, one.accessibleName()) for one in lacking] == []
    grouped = {one for one in found if isinstance(one, QAbstractButton) and one.group()}  # the arrow keys reach these
    assert [
        one.accessibleName() for one in set(found) - grouped if not one.focusPolicy() & Qt.FocusPolicy.TabFocus
    ] == []


def test_no_shortcut_or_menu_letter_is_used_twice(window):
    menus = [action.menu() for action in window.menuBar().actions()]
    keys = [key.toString() for menu in menus for action in menu.actions() for key in action.shortcuts()]
    assert len(keys) == len(set(keys)) > 25
    for menu in menus:
        letters = [one.text().split("&")[1][0].lower() for one in menu.actions() if "&" in one.text()]
        assert len(letters) == len(set(letters)), menu.title()


def test_every_plot_has_labelled_axes_and_says_how_to_read_it(window, make_case, finish):
    window.workspace.open(make_case())
    for name in window.views:
        window.turn_to(name)
        finish()
    plots = [one.figure for one in window.findChildren(Canvas) if one.figure and not one.figure.on_paper]
    assert len(plots) >= 10
    for figure in plots:
        assert figure.caption.endswith("."), figure.title
        assert figure.x.label, figure.title
        assert figure.y.label or not figure.y.ticks, figure.title


def test_the_window_fits_a_small_laptop_in_every_mode(judged):
    assert judged.minimumSizeHint().width() <= 1366
    assert judged.minimumSizeHint().height() <= 700


def test_an_unexpected_error_is_told_plainly_and_logged_without_evidence(
    window, make_case, finish, monkeypatch, local_folder
):
    def fail(*_):
        raise ValueError("the secret will of the deceased")

    with monkeypatch.context() as patch:
        patch.setattr(analysis, "enrol", fail)
        window.workspace.open(make_case())
        before = finish().state
    log = (local_folder / "errors.log").read_text()
    assert "Something went wrong inside Sigverify" in window.notice.text.text()
    assert ("ValueError" in log, "sigverify_gui.case.analysis.compute:" in log) == (True, True)
    assert not any(word in log for word in ("secret", "will", ".png", "/"))
    window.status.resume.click()
    assert (finish().state, finish().complete) == (before, True)


def test_no_shortcut_changes_a_case_that_is_out_of_sight(judged):
    def usable():
        menus = (action.menu() for action in judged.menuBar().actions())
        return {action.shortcut().toString() for menu in menus for action in menu.actions() if action.isEnabled()}

    changing = {"Ctrl+Z", "Ctrl+V", "Ctrl+O", "Ctrl+D", "Ctrl+I"}
    assert changing <= usable()
    judged.mode.setCurrentIndex(list(judged.MODES).index("Validation"))
    assert changing.isdisjoint(usable())


def test_the_opinion_takes_the_keyboard_and_keeps_its_cursor_when_the_slider_moves(judged, qtbot):
    judged.turn_to("Report")
    text = judged.report.opinion.text
    assert judged.focusWidget() is text
    qtbot.keyClicks(text, "One.")
    judged.finding.threshold.slider.setValue(judged.finding.threshold.slider.maximum())
    judged.workspace.settle()
    qtbot.keyClicks(text, " Two.")
    judged.workspace.settle()
    assert judged.workspace.now.state.opinion == "One. Two."
