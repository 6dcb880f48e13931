"""Time one more questioned signature in `sigverify verify`, on one core, and enrolment on all of them.

    python benchmarks/speed.py [--baseline SCRIPT] [--method M] [WRITER_FOLDER...]

A writer's folder holds genuine/ and forged/. With none, a generated writer is used. The baseline script
takes images and prints its mean milliseconds an image on its last line.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import sigverify_gui as sigverify
from sigverify_gui.synthetic import write_corpus

REFERENCES, ENROLLED, MANY, REPEATS = 12, 15, 100, 3


def on_one_core(*command):
    """Return a command's wall time in seconds, and its output."""
    core = {min(os.sched_getaffinity(0))}
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, *map(str, command)],
        capture_output=True,
        text=True,
        check=True,
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        preexec_fn=lambda: os.sched_setaffinity(0, core),
    )
    return time.perf_counter() - start, done.stdout


def one_more_ms(references, questioned, options, scratch):
    """A case works out identical files once, so each repeat gets other bytes after the end of its image."""
    many = scratch / "questioned"
    many.mkdir()
    for number in range(300):
        original = questioned[number % len(questioned)]
        (many / f"{number}{original.suffix}").write_bytes(original.read_bytes() + b"\0" * (number + 1))
    known = scratch / "references"
    known.mkdir()
    for path in references:
        shutil.copy(path, known)
    verify = "-m", "sigverify_gui", "verify", "--json", *options, known
    few, all_ = (min(on_one_core(*verify, *files)[0] for _ in range(REPEATS)) for files in ([questioned[0]], [many]))
    return 1000 * (all_ - few) / 299, few


def enrol_seconds(references):
    times = []
    for _ in range(REPEATS + 1):
        start = time.perf_counter()
        sigverify.Verifier(references)
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def many_references(folder):
    """No corpus has so many signatures of one writer, so these are generated."""
    write_corpus(folder, 1, MANY, 12)
    start = time.perf_counter()
    verifier = sigverify.Verifier(sorted(folder.glob("*/genuine/*")))
    enrolled, forged = time.perf_counter(), sorted(folder.glob("*/forged/*"))
    for path in forged:
        verifier.verify(path)
    each = 1000 * (time.perf_counter() - enrolled) / len(forged)
    print(f"{MANY} generated references: enrolled in {enrolled - start:.1f} s, then {each:.0f} ms for one more")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("writers", type=Path, nargs="*")
    parser.add_argument("--baseline", type=Path)
    parser.add_argument("--method", action="append")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if not arguments.writers:
            write_corpus(Path(folder, "generated"), 1, 24, 12)
        for writer in arguments.writers or [Path(folder, "generated", "001")]:
            genuine, forged = sorted(writer.glob("genuine/*")), sorted(writer.glob("forged/*"))
            questioned = genuine[REFERENCES:] + forged
            print(f"{writer.parent.name}/{writer.name}")
            print(f"  enrol {len(genuine[:ENROLLED])} references from files: {enrol_seconds(genuine[:ENROLLED]):.2f} s")
            baseline = arguments.baseline and float(on_one_core(arguments.baseline, *questioned[:3])[1].split()[-1])
            for method in arguments.method or [None]:
                with tempfile.TemporaryDirectory() as scratch:
                    options = ["--method", method] if method else []
                    each, first = one_more_ms(genuine[:REFERENCES], questioned, options, Path(scratch))
                ratio = f", {baseline / each:.0f} times the baseline's {baseline:.0f} ms" if baseline else ""
                print(f"  {method or 'default'}: {each:.1f} ms for one more{ratio}; {first:.2f} s for the first")
        many_references(Path(folder, "many"))


if __name__ == "__main__":
    main()
