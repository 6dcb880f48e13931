"""Long work: progress, cancelling and the use of several cores."""

import ctypes
import os
import platform
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ContextDecorator, contextmanager
from functools import cache
from itertools import chain, islice
from typing import TypeVar

import numpy as np
from threadpoolctl import OpenBLASController, ThreadpoolController

Task = TypeVar("Task")
Result = TypeVar("Result")

Progress = Callable[[str, int, int], None]
"""Called with (stage, done, total). It cancels the work by raising `Cancelled`. Any thread may call it."""

MOST_THREADS = 8
RUNS_PER_THREAD = 32
LONGEST_RUN = 8
TRIM_EVERY = 1000
NICENESS = 10

# glibc gives memory back once more is free than twice the largest block so far, and each signature then faults it
# in again, which stalls every thread. This block is never touched, and is under the 32 MB that glibc heeds.
np.empty(30 << 20, np.uint8)


def silent(stage: str, done: int, total: int) -> None:
    """The progress callback that reports nothing and never cancels."""


def cores() -> int:
    """Return how many threads to work with."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, MOST_THREADS)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


class Held(ContextDecorator):
    """A context manager and decorator that holds a library's global setting while any thread is inside.

    The last thread to leave restores the user's own setting.
    """

    def __init__(self, hold: Callable[[], Callable[[], object]]) -> None:
        """`hold` changes the setting, and returns the function that restores it."""
        self._hold = hold
        self._lock = threading.Lock()
        self._inside = 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._restore = self._hold()
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._restore()


def _one_blas_thread() -> Callable[[], None]:
    # The library lets only one thread change the limit until it lets go, and ours may be any of several.
    limit = _thread_pools().limit(limits=1, user_api="blas")
    OpenBLASController.clear_controlling_thread()

    def restore() -> None:
        limit.restore_original_limits()
        OpenBLASController.clear_controlling_thread()

    return restore


serial_blas = Held(_one_blas_thread)
"""Holds BLAS to one thread.

Our matrices are small, so whole signatures run in parallel instead. One thread to a product also keeps the order of
every sum, and so every score, the same on any number of cores.
"""


def _one_opencv_thread() -> Callable[[], None]:
    import cv2  # only now, so that the command's help is instant

    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    return lambda: cv2.setNumThreads(threads)


serial_opencv = Held(_one_opencv_thread)
"""Holds OpenCV to one thread. Waking its threads costs more than a small image does, so signatures run in parallel."""

_worker = threading.local()


@contextmanager
def as_a_task() -> Iterator[None]:
    """Keep this thread, which is a worker for the rest of its life, to one core.

    The libraries are held for as long as it lasts, or OpenCV would start and stop its own threads within each task.
    """
    _worker.busy = True
    with serial_opencv, serial_blas:
        yield


def in_parallel(
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    stage: str = "",
    progress: Progress = silent,
    threads: int | None = None,
) -> Iterator[Result]:
    """Yield the function's result for each task, in order, working a few tasks ahead, by default on every core.

    A call made from inside a task runs serially.
    """
    progress(stage, 0, len(tasks))
    threads = min(threads or cores(), len(tasks)) or 1
    run = min(1 + len(tasks) // (RUNS_PER_THREAD * threads), LONGEST_RUN)
    for done, result in enumerate(_pooled(function, iter(tasks), threads, run), 1):
        yield result  # first, so that a cancellation loses no finished task
        progress(stage, done, len(tasks))


def streamed(function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """Do as `in_parallel` does, for tasks too large to hold all at once. Each is drawn shortly before its turn."""
    rest = iter(tasks)
    is_lone = len(first := deque(islice(rest, 2))) < 2
    drawn = (first.popleft() for _ in range(len(first)))  # so that these are let go like the rest
    yield from _pooled(function, chain(drawn, rest), 1 if is_lone else cores(), 1)


def give_way() -> None:
    """Let other threads go before this one, and before every thread and process that it starts.

    Windows and macOS favour a window's thread by themselves, and there the whole process would be slowed.
    """
    if sys.platform == "linux":
        os.nice(NICENESS)


def give_back_memory() -> None:
    """Ask glibc to return free memory to the system.

    Small results pin the heap between large temporary pictures, and glibc keeps the gaps unless it is asked.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _pooled(function: Callable[[Task], Result], tasks: Iterator[Task], threads: int, run: int) -> Iterator[Result]:
    """Yield each task's result in order, from a pool of threads.

    Tasks are submitted a `run` at a time. Submitted singly, many small ones would make the workers wait for the GIL.
    """
    if threads == 1 or getattr(_worker, "busy", False):
        yield from map(function, tasks)
        return
    pool = ThreadPoolExecutor(threads)
    ahead: deque[Future[list[Result]]] = deque()
    stopped = threading.Event()

    @as_a_task()
    def work(some: list[Task]) -> list[Result]:
        return [function(task) for task in some if not stopped.is_set()]

    try:
        start = 0
        while some := list(islice(tasks, run)):
            ahead.append(pool.submit(work, some))
            if start % TRIM_EVERY < run <= start:
                give_back_memory()
            start += run
            if len(ahead) > 2 * threads:
                yield from ahead.popleft().result()
        while ahead:
            yield from ahead.popleft().result()
    finally:
        stopped.set()
        pool.shutdown(cancel_futures=True)
