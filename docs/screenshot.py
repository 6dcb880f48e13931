"""Remake window.png from the demo."""

import time
from pathlib import Path

from PySide6.QtWidgets import QApplication

from sigverify_gui.ui.application import start
from sigverify_gui.ui.window import VIEWS


def settle(window):
    quiet_since = time.monotonic()
    while time.monotonic() - quiet_since < 0.4:
        QApplication.processEvents()
        time.sleep(0.01)
        if window.workspace.jobs.running():
            quiet_since = time.monotonic()


window = start(with_demo=True)
window.resize(1366, 768)
settle(window)
window.workspace.select(questioned=window.workspace.now.state.questioned[1])
window.tabs.setCurrentIndex(list(VIEWS).index("Strokes"))
settle(window)
window.grab().save(str(Path(__file__).with_name("window.png")))
window.close()
