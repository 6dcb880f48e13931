"""Conclusions, the laboratory's text, the review and the ticks; and taking a figure elsewhere."""

import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QGuiApplication
from PySide6.QtWidgets import QApplication, QDialog, QLabel, QLineEdit, QMenu, QMessageBox, QPlainTextEdit

from sigverify_gui.case.actions.annotations import SetOpinion
from sigverify_gui.ui.app.file_actions import empty_case
from sigverify_gui.ui.widgets import dialogs
from sigverify_gui.ui.widgets.canvas import Canvas


@pytest.fixture
def answer(monkeypatch):
    """Return a function that sets what is typed into the next forms, and gives a list of what they say."""

    def typing(accept=True, **fields):
        said = []

        def run(dialog):
            said.append("\n".join(shown.text() for shown in dialog.findChildren(QLabel)))
            for box in (*dialog.findChildren(QLineEdit), *dialog.findChildren(QPlainTextEdit)):
                if (text := fields.get(box.accessibleName().replace(" ", "_"))) is not None:
                    box.setText(text) if isinstance(box, QLineEdit) else box.setPlainText(text)
            return accept

        monkeypatch.setattr(QDialog, "exec", run)
        return said

    return typing


@pytest.fixture
def tab(judged):
    judged.turn_to("Report")
    return judged.report


def test_the_laboratory_s_text_is_entered_once_and_its_scale_is_offered(judged, tab, answer, qtbot):
    answer(Instructed_by="Counsel", Declaration="I declare.", Conclusions=" Wrote it\n\nDid not\nWrote it")
    tab.details.click()
    assert judged.workspace.now.state.details.instructed_by == "Counsel"
    new = empty_case().now.state
    assert (new.letterhead.declaration, new.letterhead.scale) == ("I declare.", ("Wrote it", "Did not"))
    assert new.details.instructed_by == ""
    choice = tab.opinion.conclusions.rows[1].choice
    qtbot.keyClick(choice, Qt.Key.Key_End)
    now = judged.workspace.now
    assert [now.conclusion(item) for item in now.state.questioned] == [None, "Did not"]
    judged.workspace.case.undo()
    assert choice.currentIndex() == 0


def test_the_tick_adds_the_annex_to_the_preview(tab, finish, pdf_text):
    tab.turn_to(tab.preview)
    finish()
    assert "Items examined" not in pdf_text(tab.preview.pdf.content)
    tab.annex.click()
    finish()
    assert "Items examined" in pdf_text(tab.preview.pdf.content)


def test_authorising_first_lists_what_is_unsettled_with_a_review_that_is_out_of_date(judged, tab, answer):
    answer(Reviewed_by="The reviewer")
    tab.review.click()
    assert tab.reviewed.text() == "Reviewed by The reviewer"
    judged.workspace.do(SetOpinion("Second thoughts."))
    assert "Changed since" in tab.reviewed.text()
    said = answer(accept=False)
    tab.authorise.click()
    expected = "no conclusion for Q1, Q2", "source of Q1, Q2, K1–K5 is unknown", "changed since The reviewer reviewed"
    assert [words for words in expected if words not in said[0]] == []
    assert judged.workspace.case.report is None


@pytest.fixture
def choose(judged):
    """Return a function that opens the menu of a picture on the screen, and chooses one of its entries."""
    canvas = next(shown for shown in judged.findChildren(Canvas) if shown.isVisible() and shown.figure)

    def entry(text):
        viewport, at = canvas.plot.viewport(), QPoint(9, 9)
        QApplication.sendEvent(
            viewport, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, viewport.mapToGlobal(at))
        )
        (menu,) = (menu for menu in canvas.findChildren(QMenu) if menu.isVisible())
        action = next(action for action in menu.actions() if action.text().replace("&", "").startswith(text))
        menu.close()
        action.trigger()

    return entry


def test_a_figure_is_copied_at_print_quality_with_or_without_its_caption(choose):
    choose("Copy figure")
    captioned = QGuiApplication.clipboard().image().size()
    choose("Copy without")
    bare = QGuiApplication.clipboard().image().size()
    QGuiApplication.clipboard().clear()
    assert captioned.width() == bare.width() > 2000
    assert captioned.height() > bare.height()


def test_a_figure_is_saved_with_its_resolution_and_never_over_a_file(choose, scans, tmp_path, monkeypatch):
    original, told = tmp_path / "original.png", []
    original.write_bytes(scans.genuine.read_bytes())
    paths = [original, tmp_path / "figure.png"]
    monkeypatch.setattr(dialogs, "choose_output", lambda *_: paths.pop())
    monkeypatch.setattr(QMessageBox, "exec", lambda box: told.append(box.text()))
    choose("Save")
    with Image.open(tmp_path / "figure.png") as saved:
        assert round(saved.info["dpi"][0]) == 300
    choose("Save")
    assert original.read_bytes() == scans.genuine.read_bytes()
    assert len(told) == 1 and "never replaces a file" in told[0]
