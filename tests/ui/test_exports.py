"""Leaving a case while an export is still being written."""

import shutil
import threading
from types import SimpleNamespace

import pytest

from sigverify_gui.case.audit.events import Exported
from sigverify_gui.case.storage.autosave import Autosave
from sigverify_gui.case.storage.contents import StoredReport
from sigverify_gui.report import case_report
from sigverify_gui.ui.app import exports
from sigverify_gui.ui.widgets import dialogs


@pytest.fixture
def exporting(window, drop, finish, saved_case, tmp_path, monkeypatch, qtbot):
    """A saved case whose report is held back, as a long one is, until it is `released` or cancelled."""
    held = SimpleNamespace(
        case=tmp_path / "case.sigcase", pdf=tmp_path / "report.pdf", released=threading.Event(), questions=[]
    )
    started = threading.Event()

    def render(now, progress, summary):
        started.set()
        while not held.released.wait(0.01):
            progress("Drawing the report", 0, 1)
        progress("Writing the report", 1, 1)
        return StoredReport(b"%PDF", b"{}")

    def answer_with(answer):
        def ask(parent, title, question, answers):
            held.questions.append(question)
            assert list(answers) == ["finish", "drop", "stay"]
            if answer == "finish":
                held.released.set()
            return answer

        monkeypatch.setattr(dialogs, "ask", ask)

    held.answer_with = answer_with
    monkeypatch.setattr(case_report, "render_report", render)
    shutil.copy(saved_case, held.case)
    drop(window, held.case)
    finish()
    exports.report_to(window.workspace, held.pdf)
    qtbot.waitUntil(started.is_set, timeout=60_000)
    return held


@pytest.fixture(params=["quit", "open another"])
def leave(request, window, saved_case, tmp_path, qtbot):
    """Return a function that asks to leave the case in one of two ways, and says whether it was left."""

    def ask_to_leave(will_stay=False):
        if request.param == "quit":
            window.quit()
            return not window.isVisible()
        other = tmp_path / "other.sigcase"
        shutil.copy(saved_case, other)
        window.file_actions.open(other)
        if not will_stay:
            qtbot.waitUntil(lambda: window.workspace.autosave.path == other, timeout=60_000)
        return window.workspace.autosave.path == other

    return ask_to_leave


def logged_exports(path):
    with Autosave.open(path, looking=True) as saved:
        return [entry.event.file for entry in saved.case.now.log if isinstance(entry.event, Exported)]


def test_finishing_first_writes_the_report_and_logs_it_in_its_own_case(exporting, leave):
    exporting.answer_with("finish")
    assert leave()
    assert exporting.questions == ["report.pdf is still being written. Finish that first?"]
    assert (exporting.pdf.read_bytes(), logged_exports(exporting.case)) == (b"%PDF", ["report.pdf"])


def test_dropping_it_leaves_no_file_and_no_entry(exporting, leave, finish, tmp_path):
    exporting.answer_with("drop")
    assert leave()
    finish()
    assert len(exporting.questions) == 1
    assert ([path for path in tmp_path.iterdir() if "report" in path.name], logged_exports(exporting.case)) == ([], [])


def test_cancelling_stays_in_the_case_and_the_export_goes_on(window, exporting, leave, finish):
    exporting.answer_with("stay")
    assert not leave(will_stay=True)
    exporting.released.set()
    assert finish().log[-1].event == Exported("report", "report.pdf")
    assert (len(exporting.questions), exporting.pdf.is_file()) == (1, True)
    assert (window.isVisible(), window.workspace.autosave.path) == (True, exporting.case)


def test_an_export_that_fails_while_it_is_being_finished_keeps_the_case_open(window, exporting, leave):
    exporting.pdf.mkdir()
    exporting.answer_with("finish")
    assert not leave(will_stay=True)
    assert "report.pdf could not be written" in window.notice.text.text()
