"""A process is killed at seeded steps and writes of SQLite while it saves a case. No clock decides where."""

import os
import subprocess
import sys

import pytest

import sigverify_gui as sigverify
from sigverify_gui.base.files import UNFINISHED
from sigverify_gui.cli import run

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")

# The children are forked from one process, which spares each of them the imports.
KILLER = """
import itertools, os, random, resource, signal, sys
from dataclasses import replace
from pathlib import Path
from sigverify_gui.case.actions.annotations import SetOpinion
from sigverify_gui.case.actions.items import Remove
from sigverify_gui.case.case import Case
from sigverify_gui.case.storage.autosave import Autosave
from sigverify_gui.imaging.files.source import Source

path, kills, chance = Path(sys.argv[1]), int(sys.argv[2]), random.Random(0)
state = Case().now.state
state = replace(state, profile=replace(state.profile, tiers=state.profile.tiers[:1]))  # which opens sooner
with Autosave(Case(state)) as autosave:
    autosave.move_to(path).result()

def edit(telling, seed, last_step):
    own, autosave, steps = random.Random(seed), Autosave.open(path), itertools.count()
    autosave._writer.submit(int).result()
    case, database = autosave.case, autosave._file._database
    if seed % 2:
        database.execute("PRAGMA cache_size = 1")  # so that changed pages reach the file long before the commit
    else:  # a commit is a single step, so the system ends the process at the write that passes some length
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + own.randrange(50_000),) * 2)
    database.set_progress_handler(lambda: next(steps) == last_step and os.kill(os.getpid(), signal.SIGKILL), 1)
    while True:
        os.write(telling, f"{len(case.now.log)} {case.now.log[-1].hash}\\n".encode())
        items, what = case.now.state.questioned, own.randrange(4)
        if len(items) > 4 or (what == 0 and items):
            case.do(Remove((own.choice(items),)))
        elif what == 1:
            case.do(SetOpinion(str(own.random())))
        elif what == 2:
            case.undo()
        else:
            case.add_questioned([Source.from_bytes("scan.png", own.randbytes(own.randrange(1, 300_000)))])
        autosave._writer.submit(int).result()

rolled_back = in_a_commit = 0
for seed in range(kills):
    hearing, telling = os.pipe()
    last_step = chance.randrange(700)
    if not (child := os.fork()):
        try:
            edit(telling, seed, last_step)
        finally:
            os._exit(1)
    os.close(telling)
    with os.fdopen(hearing) as heard:
        count, finished = heard.readlines()[-1].split()
    ended_by = -os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert ended_by in (signal.SIGKILL, signal.SIGXFSZ)
    in_a_commit += ended_by == signal.SIGXFSZ
    left = path.read_bytes()
    with Autosave.open(path) as autosave:
        log = autosave.case.now.log
        assert log[int(count) - 1].hash == finished and len(log) <= int(count) + 1
        for item in autosave.case.now.state.items:
            autosave._file.original(item.source)
    rolled_back += path.read_bytes() != left
print(rolled_back, in_a_commit, len(log))
"""

FIRST_SAVE = """
import os, signal, sys
from sigverify_gui.base import files
from sigverify_gui.case.storage import case_file
from sigverify_gui.cli import run

module, name = {"during": (case_file, "_save_originals"), "just after": (files, "sync_folder")}[sys.argv[1]]
step = getattr(module, name)
setattr(module, name, lambda *given: (step(*given), os.kill(os.getpid(), signal.SIGKILL)))
run(sys.argv[2:])
"""


def python(script, *arguments):
    call, environment = [sys.executable, "-c", script, *arguments], os.environ | {"OMP_NUM_THREADS": "1"}
    return subprocess.run(call, capture_output=True, text=True, timeout=600, env=environment)


@pytest.mark.slow
def test_200_kills_lose_no_finished_action_and_the_file_always_opens(tmp_path):
    done = python(KILLER, tmp_path / "case.sigcase", "200")
    assert done.returncode == 0, done.stderr
    half_written, in_a_commit, entries = map(int, done.stdout.split())
    assert half_written > 40
    assert in_a_commit > 10
    assert entries > 50


@pytest.mark.slow
def test_a_kill_during_the_first_save_leaves_a_visible_file_that_the_next_save_removes(scans, tmp_path):
    call = ["verify", str(scans.folder), str(scans.genuine), "--save", str(tmp_path / "a.sigcase")]
    assert python(FIRST_SAVE, "during", *call).returncode == -9
    holding_anything = [path.name for path in tmp_path.iterdir() if path.stat().st_size]
    assert holding_anything
    assert all(name.startswith("a.sigcase.") and UNFINISHED in name for name in holding_anything)
    assert run(call) == 0
    assert [path.name for path in tmp_path.iterdir()] == ["a.sigcase"]


@pytest.mark.slow
def test_a_kill_just_after_the_first_save_leaves_a_case_that_can_be_finished(scans, tmp_path):
    call = ["verify", scans.folder, scans.genuine, scans.imitation, "--save", tmp_path / "a.sigcase"]
    assert python(FIRST_SAVE, "just after", *call).returncode == -9
    assert [result.decision for result in sigverify.results(tmp_path / "a.sigcase")] == ["accept", "reject"]
    assert [path.name for path in tmp_path.iterdir()] == ["a.sigcase"]
