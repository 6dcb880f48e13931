"""Time the window's start, find its longest stalls in each step of a case, and give its peak memory.

    python benchmarks/window.py [WRITER_FOLDER]

A stall is the longest gap between the ticks of a 2 ms timer. With no folder, the demo's signatures are used.
"""

import os
import resource
import sys
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from sigverify_gui.ui.application import start


def seconds_since_launch():
    ticks = int(Path("/proc/self/stat").read_text().rsplit(")", 1)[1].split()[19])
    return time.clock_gettime(time.CLOCK_BOOTTIME) - ticks / os.sysconf("SC_CLK_TCK")


def watched(window, name, steps):
    """Run each step from the event loop, wait for the work that it starts, and print the longest stall."""
    loop, timer, times = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer), [time.perf_counter()]
    steps, quiet = list(steps), 0

    def tick():
        nonlocal quiet
        times.append(time.perf_counter())
        quiet = 0 if window.workspace.jobs.running() else quiet + 1
        if steps and quiet > 2:
            quiet = 0
            steps.pop(0)()
        elif quiet > 30:
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    stall = max(later - earlier for earlier, later in zip(times, times[1:], strict=False))  # noqa: RUF007
    print(f"{name}: {times[-31] - times[0]:.2f} s, longest stall {1000 * stall:.0f} ms")


def main():
    window = start()
    QApplication.processEvents()
    print(f"window up: {seconds_since_launch():.2f} s after the process began")
    workspace, slider = window.workspace, window.finding.threshold.slider
    watched(window, "getting ready", [])
    if len(sys.argv) > 1:
        genuine, forged = (sorted(Path(sys.argv[1], kind).iterdir()) for kind in ("genuine", "forged"))
        watched(window, "references", [lambda: workspace.add(genuine[:15], as_references=True)])
        watched(window, "questioned", [lambda: workspace.add(genuine[15:] + forged, as_references=False)])
    else:
        watched(window, "demo", [workspace.open_demo])
    for tab in range(window.tabs.count()):
        steps = [lambda tab=tab: window.tabs.setCurrentIndex(tab)]
        steps += [lambda item=item: workspace.select(questioned=item) for item in workspace.now.state.questioned[:5]]
        steps += [lambda at=at: slider.setValue(at) for at in range(slider.minimum(), slider.maximum(), 10)]
        watched(window, f"{window.tabs.tabText(tab)}: open, select and slide", steps)
    with tempfile.TemporaryDirectory() as folder:
        watched(window, "export", [lambda: workspace.export(Path(folder, "report.pdf"))])
    window.close()
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
