"""Time a first launch, with no compiled kernel, until an image or a saved case can be looked at. It needs Linux.

    xvfb-run python benchmarks/first_launch.py INPUTS

INPUTS has the folders `references` and `questioned`. Each time is from the start of the process. The case is looked
at until the kernels are ready and its signatures are aligned; the other launches end once there is a picture.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

from time_interfaces import since_start, watched


def launch(what, path):
    from sigverify_gui.ui.app.application import start

    window = start(case=path if what == "a case" else None)
    up_s, workspace, pair = since_start(), window.workspace, window.compare.pair
    canvas = pair.reference if what == "references" else pair.questioned
    steps = [] if what == "a case" else [partial(workspace.add, [path], what == "references")]
    stall_ms = watched(window, None, *steps, until=lambda: canvas.figure)
    print(f"{what}: window in {up_s:.2f} s, picture in {since_start():.2f} s, stall {stall_ms:.0f} ms", flush=True)
    if what == "a case":
        stall_ms = watched(window, None)
        print(f"ready and aligned in {since_start():.1f} s, stall {stall_ms:.0f} ms", flush=True)
    window.close()


def main(inputs):
    from everything import compile_bytecode, run  # it imports the program, which a timed launch must do itself

    compile_bytecode()
    with tempfile.TemporaryDirectory() as scratch:
        case, images = Path(scratch, "a.sigcase"), sorted((inputs / "questioned").iterdir())[:3]
        run("-m", "sigverify_gui", "verify", inputs / "references", *images, "--save", case)
        for what, path in (("an image", images[0]), ("references", inputs / "references"), ("a case", case)):
            with tempfile.TemporaryDirectory() as empty:
                print(run(__file__, what, path, NUMBA_CACHE_DIR=empty)[2], end="", flush=True)


if __name__ == "__main__":
    if len(sys.argv) == 3:
        launch(sys.argv[1], Path(sys.argv[2]))
    else:
        main(Path(sys.argv[1]))
