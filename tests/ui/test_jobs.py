import os
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QObject, Qt

from sigverify_gui.base.parallel import NICENESS, in_parallel
from sigverify_gui.case.analysis import compute as analysis
from sigverify_gui.engine.verification.writer import enrol
from sigverify_gui.ui.app.jobs import JobRunner

LEFT = Qt.MouseButton.LeftButton

STOPPED_WHILE_TRAINING = """
import signal, sys
from PySide6.QtCore import QMetaObject, Qt
from sigverify_gui.case.analysis import compute as analysis
from sigverify_gui.cli import main
from sigverify_gui.ui.app import application
from sigverify_gui.ui.app import warm_up

how, enrol, start, windows = sys.argv.pop(), analysis.enrol, application.start, []

def endless(*arguments):
    print("training")
    if how == "close":
        QMetaObject.invokeMethod(windows[0], "close", Qt.ConnectionType.QueuedConnection)
    else:
        signal.raise_signal(signal.SIGINT)
    while True:
        enrol(*arguments)

analysis.enrol, warm_up.rehearse = endless, lambda progress: None
application.start = lambda *given: windows.append(start(*given)) or windows[0]
main()
"""


@pytest.fixture
def training(window, drop, scans, qtbot, monkeypatch):
    """Leave the window in real training that starts over until `may_end` is set, so that no test races it."""
    gate = SimpleNamespace(begun=threading.Event(), may_end=threading.Event())

    def endless(*arguments):
        gate.begun.set()
        while True:
            model = enrol(*arguments)
            if gate.may_end.is_set():
                return model

    monkeypatch.setattr(analysis, "enrol", endless)
    drop(window.references, scans.folder)
    drop(window.questioned, scans.genuine)
    qtbot.waitUntil(lambda: gate.begun.is_set() and bool(window.workspace.now.state.questioned), timeout=120_000)
    return gate


def test_cancel_pauses_and_resume_finishes(window, training, finish, qtbot):
    qtbot.waitUntil(lambda: window.status.progress.message.text().startswith(("Aligning", "Training")), timeout=120_000)
    with qtbot.waitSignal(window.workspace.jobs.idle, timeout=120_000):
        qtbot.mouseClick(window.status.progress.cancel, LEFT)
    assert window.finding.headline.text() == "Paused"
    assert (window.status.resume.isVisible(), window.status.progress.cancel.isVisible()) == (True, False)
    assert not window.finding.export.isEnabled()
    training.may_end.set()
    qtbot.mouseClick(window.status.resume, LEFT)
    assert finish().complete
    assert window.finding.headline.text().endswith("support for the known writer rather than an imitation")
    assert not window.status.resume.isVisible()


def test_a_reference_added_during_training_is_in_the_result(window, training, finish, drop, scans):
    drop(window.references, scans.turned)
    training.may_end.set()
    now = finish()
    assert now.complete
    assert len(now.known().model.digests) == 6


def test_closing_during_training_stops_the_worker(window, training):
    assert window.workspace.jobs.running()
    assert window.close()
    assert [thread for thread in threading.enumerate() if thread.name.startswith("sigverify")] == []
    assert window.workspace.now.known().model is None


@pytest.mark.slow
@pytest.mark.parametrize("how", ["close", "interrupt"])
def test_the_process_exits_with_0_when_stopped_during_training(how):
    call = [sys.executable, "-c", STOPPED_WHILE_TRAINING, "demo", how]
    done = subprocess.run(call, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stdout) == (0, "training\n"), done.stderr
    assert "Traceback" not in done.stderr


def test_a_failure_in_training_is_shown_and_can_be_tried_again(window, finish, make_case, monkeypatch):
    def fail(*_):
        raise MemoryError("no room")

    monkeypatch.setattr(analysis, "enrol", fail)
    window.workspace.open(make_case())
    finish()
    assert "MemoryError" in window.notice.text.text()
    assert window.finding.headline.text() != "Working…"
    assert window.status.resume.isVisible()


def test_results_arrive_in_the_windows_thread_and_a_replaced_jobs_are_discarded(window, finish, qtbot):
    jobs, received, computed = window.workspace.jobs, [], threading.Event()

    begun, may_go_on = threading.Event(), threading.Event()

    def first(progress):
        begun.set()
        may_go_on.wait(60)
        yield "stale"
        computed.set()

    def receive(result):
        received.append((result, threading.current_thread()))

    jobs.start(first, receive, "one")
    qtbot.waitUntil(begun.is_set)
    may_go_on.set()
    assert computed.wait(60)
    jobs.start(lambda progress: ["fresh"], receive, "one")
    finish()
    assert received == [("fresh", threading.main_thread())]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems favour the window's thread by themselves")
def test_long_work_and_its_own_threads_give_way_to_the_window(qtbot):
    owner, own, found = QObject(), os.nice(0), []
    jobs = JobRunner(owner)
    jobs.start(lambda _: in_parallel(lambda _: os.nice(0), range(4), threads=2), found.append)
    qtbot.waitUntil(lambda: not jobs.running())
    jobs.close()
    assert (found, os.nice(0)) == ([min(own + NICENESS, 19)] * 4, own)
