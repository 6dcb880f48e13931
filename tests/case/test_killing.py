"""A process is killed at random moments while it edits a case."""

import os
import subprocess
import sys

import pytest

# The children are forked from one process, which spares each of them the imports.
KILLER = """
import os, random, signal, sys, time
from pathlib import Path
from sigverify_gui.case.actions.items import Remove
from sigverify_gui.case.case import Case
from sigverify_gui.case.storage.autosave import Autosave
from sigverify_gui.case.actions.annotations import SetOpinion
from sigverify_gui.imaging.files.source import Source

path, kills, chance = Path(sys.argv[1]), int(sys.argv[2]), random.Random(0)
with Autosave(Case()) as autosave:
    autosave.move_to(path).result()

def edit(telling, seed):
    own, case = random.Random(seed), Autosave.open(path).case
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

midway = 0
for seed in range(kills):
    hearing, telling = os.pipe()
    if not (child := os.fork()):
        try:
            edit(telling, seed)
        finally:
            os._exit(1)
    os.close(telling)
    with os.fdopen(hearing) as heard:
        first = heard.readline()
        time.sleep(chance.uniform(0, 0.02))
        os.kill(child, signal.SIGKILL)
        assert os.WIFSIGNALED(os.waitpid(child, 0)[1])
        count, finished = [first, *heard][-1].split()
    journal = Path(f"{path}-journal")
    midway += journal.exists() and journal.stat().st_size > 0
    with Autosave.open(path) as autosave:
        log = autosave.case.now.log
        assert log[int(count) - 1].hash == finished and len(log) <= int(count) + 1
        for item in autosave.case.now.state.items:
            autosave._file.original(item.source)
print(midway, len(log))
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_200_kills_lose_no_finished_action_and_the_file_always_opens(tmp_path):
    call = [sys.executable, "-c", KILLER, tmp_path / "case.sigcase", "200"]
    done = subprocess.run(call, capture_output=True, text=True, timeout=300, env=os.environ | {"OMP_NUM_THREADS": "1"})
    assert done.returncode == 0, done.stderr
    during_a_save, entries = map(int, done.stdout.split())
    assert during_a_save > 10
    assert entries > 50
