import threading

import cv2
import pytest

from sigverify_gui.base import parallel
from sigverify_gui.base.errors import Cancelled
from sigverify_gui.base.parallel import Held, in_parallel


@pytest.fixture(params=[1, 3])
def threads(request, monkeypatch):
    monkeypatch.setattr(parallel, "cores", lambda: request.param)
    return request.param


@pytest.mark.parametrize("count", [0, 1, 20])
def test_progress_counts_every_task_from_the_callers_thread(threads, count):
    calls = []
    results = in_parallel(str, range(count), "Stage", lambda *call: calls.append((*call, threading.get_ident())))
    assert list(results) == [str(task) for task in range(count)]
    assert calls == [("Stage", done, count, threading.get_ident()) for done in range(count + 1)]


@pytest.mark.parametrize("threads", [2], indirect=True)
def test_results_keep_their_order_when_a_later_task_ends_first(threads):
    third_began = threading.Event()

    def task(number):
        if number == 2:
            third_began.set()
        return number if number or third_began.wait(30) else None

    assert list(in_parallel(task, range(3))) == [0, 1, 2]


def test_cancelling_stops_the_work_and_its_threads(threads):
    def cancel(stage, done, total):
        if done == 2:
            raise Cancelled

    begun, before = [], set(threading.enumerate())
    with pytest.raises(Cancelled):
        list(in_parallel(begun.append, range(1000), progress=cancel))
    assert len(begun) <= (2 + 2 * threads) * (parallel.LONGEST_RUN if threads > 1 else 1)
    assert set(threading.enumerate()) <= before


def test_a_tasks_error_arrives_in_its_turn(threads):
    results = in_parallel(lambda number: 6 // number, [2, 3, 0, 1])
    assert [next(results), next(results)] == [3, 2]
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_work_inside_a_task_stays_on_that_tasks_thread(threads):
    def task(_):
        return set(in_parallel(lambda _: threading.get_ident(), range(4))) == {threading.get_ident()}

    assert list(in_parallel(task, range(4))) == [True] * 4


def test_opencv_keeps_to_one_thread_in_a_pool_and_gets_its_own_back(monkeypatch):
    monkeypatch.setattr(parallel, "cores", lambda: 3)
    before = cv2.getNumThreads()
    assert set(in_parallel(lambda _: cv2.getNumThreads(), range(9))) == {1}
    assert cv2.getNumThreads() == before


def test_a_setting_is_held_until_the_last_user_leaves_even_by_an_error():
    events = []
    held = Held(lambda: events.append("hold") or (lambda: events.append("restore")))
    with pytest.raises(Cancelled), held:
        with held:
            events.append("inner")
        events.append("outer")
        raise Cancelled
    held(events.append)("again")
    assert events == ["hold", "inner", "outer", "restore", "hold", "again", "restore"]


@pytest.mark.parametrize("count", [0, 1, 2, 50])
def test_streamed_tasks_come_back_in_order_and_are_drawn_only_a_few_ahead(count):
    drawn, found = [], []
    for result in parallel.streamed(lambda task: -task, (drawn.append(task) or task for task in range(count))):
        found.append(result)
        assert len(drawn) - len(found) <= 2 * parallel.cores()
    assert found == [-task for task in range(count)]
