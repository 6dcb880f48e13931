"""The worker threads. Jobs are plain functions that never see a widget."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, Qt, QTimer, Signal

from sigverify_gui.base.errors import Cancelled
from sigverify_gui.base.parallel import Progress, give_way

Result = TypeVar("Result")
PROGRESS_EVERY_S = 0.05
TURN_S = 0.005


@dataclass(eq=False)
class _Job:
    name: str | None
    receive: Callable[[Any], None]
    quiet: bool
    writes: str
    stop: threading.Event = field(default_factory=threading.Event)


_Message = tuple[_Job, Callable[..., None] | None, tuple[Any, ...]]
"""A job, and what to call on the window's thread with which arguments; None at the job's end."""


class JobRunner(QObject):
    """Runs jobs in turn, and hands each result to the window's thread unless the job was cancelled."""

    progressed = Signal(str, int, int)
    failed = Signal(object)
    idle = Signal()
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._worker = ThreadPoolExecutor(1, "sigverify-job", give_way)
        self._beside = ThreadPoolExecutor(1, "sigverify-view")
        self._jobs: list[_Job] = []
        self._closed = False
        self._unstarted: deque[tuple[_Job, Callable[[Progress], Iterable[Any]]]] = deque()
        self._waiting: deque[_Message] = deque()
        self._next_turn = QTimer(self, singleShot=True, interval=0)
        self._next_turn.timeout.connect(self._take_turn)
        self._posted.connect(self._queue, Qt.ConnectionType.QueuedConnection)

    def running(self, name: str | None = None) -> bool:
        """Say whether any job, or one of a name, is still to finish."""
        return any(not job.stop.is_set() and name in (None, job.name) for job in self._jobs)

    @property
    def busy(self) -> bool:
        """Whether a job that shows its progress is still to finish."""
        return any(not (job.stop.is_set() or job.quiet) for job in self._jobs)

    @property
    def writing(self) -> list[str]:
        """The files that jobs have still to write."""
        return [job.writes for job in self._jobs if job.writes and not job.stop.is_set()]

    def finish_writing(self) -> None:
        """Wait for those jobs, with the window alive but taking no input."""
        while self.writing:
            flags = QEventLoop.ProcessEventsFlag
            QCoreApplication.processEvents(flags.ExcludeUserInputEvents | flags.WaitForMoreEvents)

    def start(
        self,
        work: Callable[[Progress], Iterable[Result]],
        receive: Callable[[Result], None],
        name: str | None = None,
        beside: bool = False,
        writes: str = "",
    ) -> None:
        """Queue a job that yields results. A named job replaces the one before it of that name.

        One that runs `beside` the others, to fetch something for a view, does not wait for them and shows no progress.
        `writes` names any file that would be lost if the job were dropped.
        """
        if self._closed:
            return
        if name:
            self.cancel(name)
        job = _Job(name, receive, beside, writes)
        self._jobs.append(job)
        self._unstarted.append((job, work))
        self._next_turn.start()

    def cancel(self, name: str | None = None) -> None:
        """Stop every job, or those of a name. Whatever they have not yet delivered is discarded."""
        for job in self._jobs:
            if name in (None, job.name):
                job.stop.set()

    def close(self) -> None:
        """Cancel everything and wait for the worker."""
        self._closed = True
        self.cancel()
        self._unstarted.clear()
        self._worker.shutdown(cancel_futures=True)
        self._beside.shutdown(cancel_futures=True)

    def _run(self, job: _Job, work: Callable[[Progress], Iterable[Any]]) -> None:
        said, when = "", 0.0

        def progress(stage: str, done: int, total: int) -> None:
            nonlocal said, when
            if job.stop.is_set():
                raise Cancelled
            is_news = stage != said or done == total or time.monotonic() - when > PROGRESS_EVERY_S
            if stage and is_news and not job.quiet:
                said, when = stage, time.monotonic()
                self._posted.emit((job, self.progressed.emit, (stage, done, total)))

        try:
            for result in () if job.stop.is_set() else work(progress):
                self._posted.emit((job, job.receive, (result,)))
        except Cancelled:
            pass
        except Exception as error:
            self._posted.emit((job, self._fail, (job, error)))
        self._posted.emit((job, None, ()))

    def _fail(self, job: _Job, error: Exception) -> None:
        job.stop.set()
        self.failed.emit(error)

    def _queue(self, message: _Message) -> None:
        self._waiting.append(message)
        self._next_turn.start()

    def _take_turn(self) -> None:
        """Start new jobs, and deliver results for a short while.

        The window paints and takes its input between turns, so a job does not compete with showing what started it.
        """
        while self._unstarted:
            job, work = self._unstarted.popleft()
            (self._beside if job.quiet else self._worker).submit(self._run, job, work)
        until = time.monotonic() + TURN_S
        while self._waiting and time.monotonic() < until:
            self._next_turn.start()  # first, since a delivery may fail, or open a dialog and wait
            self._deliver(self._waiting.popleft())

    def _deliver(self, message: _Message) -> None:
        job, call, arguments = message
        if call is None:
            self._jobs.remove(job)
            if not self._closed and not (self._jobs if job.quiet else self.busy):
                self.idle.emit()
        elif not job.stop.is_set():
            call(*arguments)
