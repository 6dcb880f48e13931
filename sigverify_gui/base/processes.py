"""Other processes that take a share of a long batch, since threads spend part of their time waiting for each other.

They only save time. Whatever one of them cannot do, for any reason, is done in this process, with the same result.
Pickles pass only through the pipes between this process and its own children, and never come from a file.
"""

import io
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import fields, is_dataclass
from queue import SimpleQueue
from typing import IO, Any, Generic, TypeVar

from sigverify_gui.base.parallel import as_a_task, cores

Task = TypeVar("Task")
Result = TypeVar("Result")

ARGUMENTS = [
    "-P",
    "-c",
    f"from {__name__} import serve; serve()",
]  # with -P, nothing is imported from the user's folder
IN_HAND = 2  # tasks that a process is given at a time, so that it never waits for its next
# The program that `ARGUMENTS` turn into a worker. A frozen program is no Python, so its launcher has to say.
program = None if getattr(sys, "frozen", False) else sys.executable


class Workers(Generic[Task, Result]):
    """Half of the cores as processes, and the others as threads of this one. Call it from `threads` threads at once.

    Use it as a context manager, which ends the processes.
    """

    def __init__(self, work: Callable[[Task], Result], shared: Sequence[object]) -> None:
        """`work` is sent to each process once. Results refer to the `shared` objects themselves, not to copies."""
        self._shared = tuple(shared)
        self._processes = _started(cores() // 2)
        self._seats = SimpleQueue[_Process | None]()  # None is a core of this process
        self.threads = cores() + (IN_HAND - 1) * len(self._processes)
        for _ in range(cores() - len(self._processes)):
            self._seats.put(None)
        for process in self._processes:
            threading.Thread(target=self._seat, args=(process, work), daemon=True).start()

    def __enter__(self) -> "Workers[Task, Result]":
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes:
            process.end()

    def run(self, task: Callable[[], Task], own: Sequence[object], here: Callable[[], Result]) -> Result:
        """Return the result from whichever core is free first: the work's on `task()`, or else `here()`.

        `own` are the task's objects that the result refers to, as it does to the shared ones.
        """
        process = self._seats.get()
        try:
            if process:
                with suppress(Exception):  # if it is the task's own fault, `here` meets it too
                    return process.ask((own, task()), (*self._shared, *own))  # type: ignore[no-any-return]
            return here()
        finally:
            self._seats.put(process)

    def _seat(self, process: "_Process", work: Callable[[Task], Result]) -> None:
        """Offer a process's core once it has started, or else leave the core to this process."""
        try:
            process.ask((work, self._shared), ())
        except Exception:
            self._seats.put(None)
        else:
            for _ in range(IN_HAND):
                self._seats.put(process)


class _Process:
    """One child, which answers in the order in which it is asked."""

    def __init__(self, program: str) -> None:
        self._child = subprocess.Popen(
            [program, *ARGUMENTS],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        assert self._child.stdin and self._child.stdout
        self._questions, self._answers = self._child.stdin, self._child.stdout
        self._asking, self._listening = threading.Lock(), threading.Lock()

    def ask(self, question: object, known: Sequence[object]) -> Any:
        """Return the answer, in which a number stands for each of the `known` objects."""
        asked = _pickled(question)
        with self._asking:
            _send(asked, self._questions)
            self._listening.acquire()  # before anyone else asks, so that each gets the answer to their own question
        try:
            answer = pickle.load(self._answers)
        finally:
            self._listening.release()
        return _Unpickler(answer, known).load()

    def end(self) -> None:
        self._child.kill()
        self._child.wait()
        for pipe in (self._questions, self._answers):
            with suppress(OSError):
                pipe.close()


def _started(count: int) -> list[_Process]:
    processes = []
    with suppress(OSError):
        for _ in range(count if program else 0):
            processes.append(_Process(str(program)))
    return processes


def serve() -> None:
    """Be a worker until the parent goes. Any fault ends it, and leaves its tasks to the parent."""
    with os.fdopen(0, "rb") as questions, os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)  # what a library prints must not get among the answers
        work, shared = pickle.loads(pickle.load(questions))
        _send(_pickled("ready"), answers)
        with as_a_task():
            while questions.peek():
                own, task = pickle.loads(pickle.load(questions))
                _send(_pickled(work(task), (*shared, *own)), answers)


def _send(pickled: bytes, pipe: IO[bytes]) -> None:
    """Wrap a pickle in another, so that one which cannot be loaded leaves the pipe at the start of the next."""
    pickle.dump(pickled, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _pickled(value: object, known: Sequence[object] = ()) -> bytes:
    file = io.BytesIO()
    pickler = _Pickler(file, pickle.HIGHEST_PROTOCOL)
    if numbers := {id(one): number for number, one in enumerate(known)}:
        pickler.persistent_id = lambda one: numbers.get(id(one))  # type: ignore[method-assign]
    pickler.dump(value)
    return file.getvalue()


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Make each record again from its fields. What it has cached, such as a hash, holds only in this process."""
        if is_dataclass(type(value)):
            return type(value), tuple(getattr(value, field.name) for field in fields(value))
        return NotImplemented


class _Unpickler(pickle.Unpickler):
    def __init__(self, pickled: bytes, known: Sequence[object]) -> None:
        super().__init__(io.BytesIO(pickled))
        self._known = known

    def persistent_load(self, number: int) -> object:
        return self._known[number]
