"""Time the features through the API or through the window, in this process. `everything.py` runs it.

    python benchmarks/time_interfaces.py api|window|batch INPUTS SCRATCH

It prints a JSON line for each feature. A stall is the longest gap between the ticks of a 2 ms timer.
"""

import json
import os
import sys
import time
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path


def peak_mb():
    """Return the peak since the last call."""
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    Path("/proc/self/clear_refs").write_text("5")
    return peak


def tell(feature, seconds, stall_ms=None):
    print(json.dumps([feature, seconds, peak_mb(), stall_ms]), flush=True)


@contextmanager
def timed(feature):
    start = time.perf_counter()
    yield
    tell(feature, time.perf_counter() - start)


def through_the_api(inputs, scratch):
    import sigverify_gui as sigverify
    from sigverify_gui.case.demo import rehearse

    case = scratch / "case.sigcase"
    with timed("start"):
        rehearse()
    with timed("enrol"):
        verifier = sigverify.Verifier(inputs / "references")
    with timed("verify"):
        verifier.verify(inputs / "questioned")
    with timed("save a case"), verifier:
        verifier.save(case)
    with timed("open a case"):
        sigverify.results(case)
    with timed("report"):
        sigverify.write_report(case, scratch / "report.pdf")
    with timed("replay"):
        sigverify.replay(case)
    with timed("batch"), sigverify.Verifier(inputs / "references") as verifier:
        verifier.save(scratch / "batch.sigcase")
        verifier.verify(inputs / "batch")
    with timed("batch summary"):
        sigverify.write_report(scratch / "batch.sigcase", scratch / "summary.pdf", summary=True)
    with timed("locate"):
        list(sigverify.locate(inputs / "pages"))
    with timed("enrol a gallery"):
        gallery = sigverify.Gallery(inputs / "gallery")
    with timed("identify"):
        list(gallery.identify(inputs / "questioned"))
    with timed("evaluate"):
        sigverify.evaluate(inputs / "corpus", references=5).eer  # noqa: B018


def is_busy(window):
    workspace = window.workspace
    runners = workspace.jobs, workspace.warm_up.jobs, window.identify.jobs, window.validation.run.jobs
    return any(runner.running() for runner in runners) or workspace.autosave.slow


def watched(window, feature, *steps, until=None):
    """Run each step from the event loop, and wait for the work that it starts or, if given, `until` something holds.

    Return the longest stall in milliseconds.
    """
    from PySide6.QtCore import QEventLoop, Qt, QTimer

    loop, timer, times = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer), [time.perf_counter()]
    steps, quiet = list(steps), 0

    def tick():
        nonlocal quiet
        times.append(time.perf_counter())
        busy = not (steps or until()) if until else is_busy(window)
        quiet = 0 if busy else quiet + 1
        if steps and quiet > 1:
            quiet = 0
            steps.pop(0)()
        elif quiet > 5:
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    assert window.notice.isHidden(), window.notice.text.text()
    stall_ms = 1000 * max(later - earlier for earlier, later in pairwise(times))
    if feature:
        tell(feature, times[-1] - times[0], stall_ms)
    return stall_ms


def since_start():
    """Return the seconds since this process began."""
    ticks = int(Path("/proc/self/stat").read_text().rsplit(")", 1)[1].split()[19])
    return time.clock_gettime(time.CLOCK_BOOTTIME) - ticks / os.sysconf("SC_CLK_TCK")


def sliding(window):
    slider = window.finding.threshold.slider
    return [partial(slider.setValue, at) for at in range(slider.minimum(), slider.maximum(), 20)]


def started():
    from sigverify_gui.ui.app.application import start

    window = start()
    tell("start", since_start())
    watched(window, "get ready")
    return window


def a_batch(window, inputs, scratch):
    from sigverify_gui.case.case import Case
    from sigverify_gui.ui.app import exports

    workspace, case = window.workspace, scratch / "batch.sigcase"
    workspace.open(Case(), discard=True)
    workspace.autosave.move_to(case).result()
    watched(
        window,
        "batch",
        *(partial(workspace.add, [inputs / part], part == "references") for part in ("references", "batch")),
    )
    watched(window, "sort and slide a batch", window.batch.worst_first, *sliding(window), workspace.settle)
    watched(window, "batch summary", partial(exports.report_to, workspace, scratch / "summary.pdf", True))
    workspace.open(Case())
    watched(window, "open a batch", partial(window.file_actions.open, case), until=lambda: window.batch.rows.items)


def through_the_window(inputs, scratch):
    from sigverify_gui.case.case import Case
    from sigverify_gui.evaluation.study import Plan
    from sigverify_gui.ui.app import exports

    window, case = started(), scratch / "case.sigcase"
    workspace, compare = window.workspace, window.compare
    watched(window, "enrol", partial(workspace.add, [inputs / "references"], True))
    watched(window, "verify", partial(workspace.add, [inputs / "questioned"], False))
    watched(window, "save a case", partial(workspace.autosave.move_to, case), until=lambda: workspace.autosave.named)
    workspace.open(Case())
    shown = lambda: workspace.now.state.items and (compare.pair.reference.figure or window.batch.rows.items)  # noqa: E731
    watched(window, "open a case", partial(window.file_actions.open, case), until=shown)
    choosing = [partial(workspace.select, questioned=item) for item in workspace.now.state.questioned[:5]]
    views = [partial(window.turn_to, name) for name in window.views if name != "Compare"]
    views += [partial(window.turn_to, "Compare"), *(part.click for part in compare.parts.buttons())]
    watched(window, "every view", *(step for view in views for step in (view, *choosing, *sliding(window)[::3])))
    zooms = []
    for part, canvas in (
        (compare.pair, compare.pair.questioned),
        (compare.wall, compare.wall.canvas),
        (compare.overlay, compare.overlay.canvas),
    ):
        zooms += [
            partial(compare.turn_to, part),
            *(partial(canvas.plot.box.scaleBy, (by, by)) for by in [0.8] * 12 + [1.25] * 12),
        ]
    watched(window, "zoom", *zooms)
    watched(window, "report", partial(exports.report_to, workspace, scratch / "report.pdf"))
    a_batch(window, inputs, scratch)
    workspace.open(Case())
    watched(window, "locate", partial(workspace.add, [inputs / "pages"], False))
    watched(
        window,
        "enrol a gallery",
        partial(window.mode.setCurrentIndex, 1),
        partial(window.identify.run.open, inputs / "gallery"),
    )
    watched(window, "identify", partial(window.identify.run.add, [inputs / "questioned"]))
    window.validation.run.choose(inputs / "corpus")
    watched(window, "evaluate", partial(window.mode.setCurrentIndex, 2), partial(window.validation.run.start, Plan(5)))
    window.close()


def a_batch_alone(inputs, scratch):
    a_batch(window := started(), inputs, scratch)
    window.close()


if __name__ == "__main__":
    {"api": through_the_api, "window": through_the_window, "batch": a_batch_alone}[sys.argv[1]](
        *map(Path, sys.argv[2:])
    )
