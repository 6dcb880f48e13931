"""Measure how far scores move under changes to the questioned image that should not matter.

    python benchmarks/robustness.py [--method M] [--writers N] CORPUS...

Drift is the mean absolute change in score, over the gap between the median genuine and forged scores.
"""

import argparse
from pathlib import Path

import numpy as np
from changes import CHANGES, source
from PIL import Image

from sigverify_gui.case.case import Case
from sigverify_gui.case.state import CaseState
from sigverify_gui.engine.profile.file import default_profile
from sigverify_gui.engine.verification.finding import DEFAULT_METHOD, ComparisonOptions
from sigverify_gui.evaluation.corpus import open_corpus
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.retinas.rotation import half_turns

EACH_KIND = 4


def findings(writer, state, random):
    """Yield (genuine, turn, the finding as scanned, the finding under each change) for some of a writer's files."""
    count = 12 if len(writer.genuine) > 15 else 8
    genuine = [writer.genuine[index] for index in random.permutation(len(writer.genuine))]
    case = Case(state)
    case.add_references(map(Source.from_path, genuine[:count]))
    for path in genuine[count:][:EACH_KIND] + list(writer.forged[:EACH_KIND]):
        image, turn = Image.open(path).convert("L"), random.uniform(-180, 180)
        items = case.add_questioned([source(image), *(source(change(image, turn)) for change in CHANGES.values())])
        now = case.compute()
        yield path in genuine, turn, *(now.finding(item) for item in items)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--method", default=DEFAULT_METHOD)
    parser.add_argument("--writers", type=int, default=12)
    arguments = parser.parse_args()
    state = CaseState(default_profile(), default_profile().settings, ComparisonOptions(arguments.method))
    for corpus in map(open_corpus, arguments.corpora):
        random = np.random.default_rng(0)
        writers = [writer for writer in corpus.writers if writer.forged][-arguments.writers :]
        rows = [row for writer in writers for row in findings(writer, state, random)]
        genuine = np.array([row[0] for row in rows])
        scores = np.array([[finding.score for finding in row[2:]] for row in rows], float)
        gap = np.median(scores[genuine, 0]) - np.median(scores[~genuine, 0])
        drifts = np.nanmean(np.abs(scores[:, 1:] - scores[:, :1]), axis=0) / gap
        turned = 3 + list(CHANGES).index("any turn")
        misses = np.abs([half_turns(row[turned].rotation_deg + row[1] - row[2].rotation_deg) for row in rows])
        print(f"{corpus.name}: {len(rows)} signatures, {np.isnan(scores).sum()} changed images not assessed")
        print("  drift:", ", ".join(f"{name} {drift:.3f}" for name, drift in zip(CHANGES, drifts, strict=True)))
        within = (np.mean(misses[side] <= 3) for side in (genuine, ~genuine))
        print("  turn found within 3 degrees: {:.0%} of genuine, {:.0%} of forged".format(*within))


if __name__ == "__main__":
    main()
