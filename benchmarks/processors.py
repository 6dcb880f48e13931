"""Measure how far scores move between this x86 processor and one with none of its vector instructions.

    python benchmarks/processors.py [--references N] WRITER_FOLDER...

A writer's folder holds genuine/ and forged/. Each library is told to use the code that it would on the older one.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

OLDER = {
    "NUMBA_CPU_NAME": "generic",
    "OPENBLAS_CORETYPE": "Nehalem",
    "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR",
    "OPENCV_CPU_DISABLE": "AVX512-CLX,AVX512-SKX,AVX_VNNI,AVX2,FP16,AVX,FMA3,SSE4.2,SSE4.1",
    "OPENCV_IPP": "disabled",
}


def scores(references, questioned, method, settings):
    options = "--json", "--originals", "--method", method
    command = [sys.executable, "-m", "sigverify_gui", "verify", *options, references, *questioned]
    done = subprocess.run(command, capture_output=True, text=True, check=False, env=os.environ | settings)
    found = np.array([json.loads(line)["score"] for line in done.stdout.splitlines()], float)
    if len(found) != len(questioned):
        sys.exit(done.stderr)
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("writers", type=Path, nargs="+")
    parser.add_argument("--references", type=int, default=8)
    arguments = parser.parse_args()
    changes = {"combined": [], "retina-vote": []}
    with tempfile.TemporaryDirectory() as scratch:
        older = OLDER | {"NUMBA_CACHE_DIR": str(Path(scratch, "kernels"))}
        for writer in arguments.writers:
            genuine, references = sorted(writer.glob("genuine/*")), tempfile.mkdtemp(dir=scratch)
            for path in genuine[: arguments.references]:
                shutil.copy(path, references)
            questioned = genuine[arguments.references :] + sorted(writer.glob("forged/*"))
            for method, found in changes.items():
                here, there = (scores(references, questioned, method, settings) for settings in ({}, older))
                found.extend(np.abs(here - there))
    for method, found in changes.items():
        print(
            f"{method}: {np.count_nonzero(np.isfinite(found))} scores, largest change {np.nanmax(found):.1e}, "
            f"99th percentile {np.nanquantile(found, 0.99):.1e}"
        )


if __name__ == "__main__":
    main()
