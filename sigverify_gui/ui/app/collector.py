"""Garbage collection that never holds the window."""

import gc

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

EVERY_MS = 200
FEWEST, MOST = 700, 30_000  # objects that one collection goes through, at about 4,000 a millisecond
AWAY_MS = 3000


class Collector(QObject):
    """Collects on the window's thread, between events. In a worker or inside one of Qt's calls, that can crash.

    A collection takes as long as there are objects to go through, and a large case has a million. So those that
    survive are frozen, and are gone through again only while the examiner is in another program.
    """

    def __init__(self, application: QGuiApplication) -> None:
        super().__init__(application)
        gc.disable()
        self._unfrozen = 0  # at most
        self._timer = QTimer(self, interval=EVERY_MS)  # it also lets Python run often enough to see Ctrl+C
        self._timer.timeout.connect(self.collect_recent)
        self._timer.start()
        self._away = QTimer(self, singleShot=True, interval=AWAY_MS)
        self._away.timeout.connect(self.collect_all)
        application.applicationStateChanged.connect(self._follow)

    def _follow(self, state: Qt.ApplicationState) -> None:
        if state == Qt.ApplicationState.ApplicationActive:
            self._away.stop()
        else:
            self._away.start()

    def collect_recent(self) -> None:
        new = gc.get_count()[0]
        if new < FEWEST:
            return
        self._unfrozen += new
        if self._unfrozen <= MOST:
            gc.collect()
        if self._unfrozen > MOST // 2:
            gc.freeze()
            self._unfrozen = 0

    def collect_all(self) -> None:
        gc.unfreeze()
        gc.collect()
        gc.freeze()
