"""Where the self-contained program starts."""

import ctypes
import io
import os
import platform
import sys

# The processors that kernels are shipped for, plainest first. Every x86 processor that Qt 6 runs on has v2, and those
# with AVX2 have v3.
LEVELS = ["x86-64-v2", "x86-64-v3"] if platform.machine().lower() in ("x86_64", "amd64") else ["generic"]


def compiling_for(level: str) -> dict[str, str]:
    """Return the variables under which numba uses a level's instructions, and no others of this processor's."""
    return {"NUMBA_CPU_NAME": level, "NUMBA_CPU_FEATURES": ""}


def best_level() -> str:
    from numpy._core._multiarray_umath import __cpu_features__ as features  # type: ignore[import-not-found]

    return LEVELS[-1] if features.get("X86_V3") else LEVELS[0]


def launch() -> None:
    os.environ.update(compiling_for(best_level()))
    if sys.platform == "linux":
        # Our own loader has read this already, and a PDF viewer that we start must not get our libraries.
        os.environ.pop("LD_LIBRARY_PATH", None)
        if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = original
    from sigverify_gui.base import processes

    processes.program = sys.executable
    if sys.argv[1:] == processes.ARGUMENTS:  # a worker is this program again, and must not open another window
        processes.serve()
        return
    from sigverify_gui.cli import main

    if sys.platform == "win32" and sys.stderr is None:  # the windowed program has nowhere to print a refusal
        sys.stdout = sys.stderr = printed = io.StringIO()
        try:
            main()
        except SystemExit as ending:
            if ending.code and printed.getvalue():
                ctypes.windll.user32.MessageBoxW(None, printed.getvalue()[-2000:], "Sigverify", 0x10)
            raise
    main()


if __name__ == "__main__":
    launch()
