"""Time a case of ten people with 30 generated references each: made once, and then opened in the window.

python -m benchmarks.large_case FOLDER

FOLDER keeps the signatures and the case, so that a second run only opens it.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import sigverify_gui as sigverify
from benchmarks.time_interfaces import watched
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.synthetic.writer import Writer
from sigverify_gui.ui.app import preferences
from sigverify_gui.ui.app.application import start

PEOPLE, REFERENCES = 10, 30


def make(folder, case):
    people = {f"Person {seed + 1}": folder / str(seed) for seed in range(PEOPLE)}
    for seed, own in enumerate(people.values()):
        own.mkdir(parents=True, exist_ok=True)
        for number in range(REFERENCES):
            (own / f"{number}.png").write_bytes(png(Writer(seed).genuine(number)))
        (folder / f"questioned {seed}.png").write_bytes(png(Writer(seed).genuine(REFERENCES)))
    began = time.perf_counter()
    with sigverify.Verifier(people) as verifier:
        results = verifier.verify(sorted(folder.glob("*.png")))
        verifier.save(case)
    right = sum(result.person == name for result, name in zip(results, people, strict=True))
    print(
        f"Enrolled, compared and saved in {time.perf_counter() - began:.1f} s; {right} of {PEOPLE} to the right person"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    case = folder / "people.sigcase"
    if not case.exists():
        make(folder, case)
    preferences.local_folder = lambda: folder / "local"
    window = start()
    watched(window, None)
    began, opening = time.perf_counter(), partial(window.file_actions.open, case)
    stall_ms = watched(window, None, opening, until=lambda: "support" in window.finding.headline.text())
    print(f"First finding shown in {time.perf_counter() - began:.2f} s; the longest stall was {stall_ms:.0f} ms")
    stall_ms = watched(window, None)
    print(f"Every person enrolled in {time.perf_counter() - began:.1f} s; the longest stall was {stall_ms:.0f} ms")
    window.close()


if __name__ == "__main__":
    main()
