"""Time every feature through the window, the command line and the API. It needs Linux.

    python benchmarks/everything.py [--baseline SCRIPT] [--inputs FOLDER] [--letters FOLDER] [--part P] [CORPUS...]

The parts are `features`, on small and large generated inputs and on each corpus; `one-more`, the time for one more
questioned signature on one core; and `scaling`, batches of 1,000 and 10,000. Give benchmarks/baseline.py as the
baseline script for ratios. A ratio is the baseline's time for the signatures that a
feature has to go through, over the feature's. Generating the inputs takes ten minutes, so keep them with --inputs.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

from inputs import generated, real, signatures

INTERFACES, REPEATS = ("window", "command", "api"), 3
GOES_THROUGH = {
    "enrol": "references", "verify": "questioned", "replay": "questioned", "batch": "batch",
    "enrol a gallery": "gallery", "identify": "questioned", "evaluate": "corpus",
}  # fmt: skip
# An installed program has its bytecode, whatever this shell says.
BYTECODE = {
    "PYTHONDONTWRITEBYTECODE": "",
    "PYTHONPYCACHEPREFIX": str(Path(tempfile.gettempdir(), "sigverify-bytecode")),
}


def run(*arguments, one_core=False, **more_variables):
    """Return a Python command's seconds, its peak megabytes and its output. Its preferences are its own."""
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile("w+") as output:
        variables = {"QT_QPA_PLATFORM": "xcb" if "DISPLAY" in os.environ else "offscreen", "XDG_DATA_HOME": home}
        variables |= BYTECODE | more_variables
        core, start = {min(os.sched_getaffinity(0))}, time.perf_counter()
        child = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            stdout=output,
            env=os.environ | variables | ({"OMP_NUM_THREADS": "1"} if one_core else {}),
            preexec_fn=(lambda: os.sched_setaffinity(0, core)) if one_core else None,
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds, child.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        assert child.returncode in (0, 1), arguments
        output.seek(0)
        return seconds, usage.ru_maxrss / 1024, output.read()


def compile_bytecode():
    """Go through the imports of a start, so that no timed process has to compile them."""
    run("-c", "import sigverify_gui.cli, sigverify_gui.ui.app.window, sigverify_gui.case.demo as d; d.rehearse()")


def baseline(script, inputs):
    """Return the script's seconds for one signature. As for our own, the best of several runs counts."""
    said = (run(script, *inputs.files("batch")[:3], one_core=True)[2] for _ in range(REPEATS))
    return min(float(one.split()[-1]) / 1000 for one in said)


def sigverify(*arguments, **options):
    return run("-m", "sigverify_gui", *arguments, **options)[:2]


def in_process(interface, folder):
    with tempfile.TemporaryDirectory() as scratch:
        lines = run(Path(__file__).with_name("time_interfaces.py"), interface, folder, scratch)[2].splitlines()
    return {feature: rest for feature, *rest in map(json.loads, lines)}


def as_commands(inputs):
    """Each time is of a whole process, so it includes starting and, for `verify`, enrolling."""
    known, questioned, batch = (inputs.folder / part for part in ("references", "questioned", "batch"))
    with tempfile.TemporaryDirectory() as folder:
        case, many, gallery = (Path(folder, name) for name in ("a.sigcase", "batch.sigcase", "a.siggallery"))
        commands = {
            "start": ["--version"],
            "verify": ["verify", known, questioned, "--save", case],
            "open a case": ["verify", case],
            "report": ["report", case, Path(folder, "report.pdf")],
            "replay": ["replay", case],
            "batch": ["verify", known, batch, "--save", many, "--csv", Path(folder, "batch.csv")],
            "batch summary": ["report", many, Path(folder, "summary.pdf"), "--summary"],
            "group": ["group", questioned],
            "locate": ["locate", inputs.folder / "pages"],
            "enrol a gallery": ["identify", inputs.folder / "gallery", "--save", gallery],
            "identify": ["identify", gallery, questioned],
            "evaluate": ["evaluate", inputs.folder / "corpus", "--references", 5],
            "calibrate": ["calibrate", inputs.folder / "corpus", "--out", Path(folder, "a.sigprofile")],
        }
        return {feature: (*sigverify(*command), None) for feature, command in commands.items()}


def cell(seconds, megabytes, stall_ms, baseline_s=0):
    ratio, stall = (
        f", {baseline_s / seconds:,.0f}×" * bool(baseline_s),
        f", stall {stall_ms:.0f} ms" if stall_ms else "",
    )
    return f"{seconds:.2f} s, {megabytes:.0f} MB{ratio}{stall}"


def features(inputs, baseline_s):
    counts = {part.name: sum(one.is_file() for one in part.rglob("*")) for part in sorted(inputs.folder.iterdir())}
    table = defaultdict(dict)
    for interface in INTERFACES:
        for feature, found in (
            as_commands(inputs) if interface == "command" else in_process(interface, inputs.folder)
        ).items():
            table[feature][interface] = cell(*found, baseline_s * counts.get(GOES_THROUGH.get(feature), 0))
    print(f"\n{inputs.folder.name}: {', '.join(f'{part} {count:,}' for part, count in counts.items())}\n")
    print("| | Window | Command line | API |\n|---|---|---|---|")
    for feature, cells in table.items():
        print(f"| {' | '.join([feature, *(cells.get(interface, '') for interface in INTERFACES)])} |", flush=True)


def one_more(inputs, baseline_s):
    """The batch's signatures are all different, so nothing is worked out once for several."""
    batch, known = inputs.files("batch")[:400], inputs.files("references")[:12]
    with tempfile.TemporaryDirectory() as folder:
        for file in known:
            Path(folder, file.name).symlink_to(file)
        for method in ("retina-vote", "combined"):
            verify = "verify", "--json", "--method", method, folder
            few, many, two_few, two_many = (
                min(sigverify(*verify, *files, one_core=one_core)[0] for _ in range(REPEATS))
                for one_core in (True, False)
                for files in (batch[:1], batch)
            )
            each = (many - few) / (len(batch) - 1)
            ratio = f", {baseline_s / each:.0f} times the baseline's {baseline_s:.2f} s" * bool(baseline_s)
            cores = f"every core is {(many - few) / (two_many - two_few):.2f} times as fast"
            print(f"{inputs.folder.name}, {method}: {1000 * each:.1f} ms for one more{ratio}; {cores}", flush=True)


def scaling(root, inputs):
    files = signatures(root / "signatures", 10_000)
    for count in (1000, 10_000):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            for part, chosen in (("references", inputs.files("references")[:12]), ("batch", files[:count])):
                (folder / part).mkdir()
                for file in chosen:
                    (folder / part / file.name).symlink_to(file)
            found = sigverify("verify", folder / "references", folder / "batch", "--json")
            print(f"{count:,} by the command line: {cell(*found, None)}", flush=True)
            for feature, found in list(in_process("batch", folder).items())[2:]:
                print(f"{count:,} in the window, {feature}: {cell(*found)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="*")
    parser.add_argument("--part", action="append", choices=["features", "one-more", "scaling"])
    parser.add_argument("--only", action="append", help="small, large, or a corpus's name")
    for option in ("--baseline", "--inputs", "--letters"):
        parser.add_argument(option, type=Path)
    arguments = parser.parse_args()
    compile_bytecode()
    parts = arguments.part or ["features", "one-more", "scaling"]
    with tempfile.TemporaryDirectory() as scratch:
        root = (arguments.inputs or Path(scratch)).resolve()
        small = generated(root, "small", 8, 3, 1, 30, 2, 6)
        large = partial(generated, root, "large", 30, 20, 2, 1000, 20, 30)
        wants_large = "large" in (arguments.only or ["large"])
        for inputs in (
            small,
            *([large()] if wants_large else []),
            *(real(root, corpus, arguments.letters or small.folder / "pages") for corpus in arguments.corpora),
        ):
            if inputs.folder.name in (arguments.only or [inputs.folder.name]) and parts != ["scaling"]:
                baseline_s = baseline(arguments.baseline, inputs) if arguments.baseline else 0
                if "features" in parts:
                    features(inputs, baseline_s)
                if "one-more" in parts and inputs is not small:
                    one_more(inputs, baseline_s)
        if "scaling" in parts:
            scaling(root, large())


if __name__ == "__main__":
    main()
