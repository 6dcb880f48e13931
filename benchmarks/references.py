"""Measure what a spoilt set of six references does to forgeries accepted, and how often it is flagged.

    python benchmarks/references.py [--writers N] CORPUS...

No corpus holds two styles of one person, so a second style is two or three signatures by the next writer.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from changes import photocopied, rescanned, source
from PIL import Image

from sigverify_gui.base.parallel import in_parallel
from sigverify_gui.engine.profile.file import default_profile
from sigverify_gui.engine.profile.model import Basis
from sigverify_gui.engine.verification.finding import ComparisonOptions, interpret
from sigverify_gui.engine.verification.verdict import OperatingPoint, place
from sigverify_gui.engine.verification.writer import enrol, measure
from sigverify_gui.evaluation.corpus import open_corpus
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import read_ink

COUNT, FORGERIES, CLEAN_SETS = 6, 8, 3


def inks(paths):
    return [read_ink(Source.from_path(path)) for path in paths]


def changed(path, change):
    return read_ink(source(change(Image.open(path).convert("L"), 4.0)))


def one_writer(pair):
    writer, other = pair
    profile, random = default_profile(), np.random.default_rng(len(writer.forged))
    paths = [writer.genuine[index] for index in random.permutation(len(writer.genuine))[:12]]
    own, strangers, forged = inks(paths), inks(other.genuine[:3]), inks(writer.forged[:FORGERIES])
    sets = [("clean", list(random.permutation(own)[:COUNT]) if n else own[:COUNT]) for n in range(CLEAN_SETS)]
    sets += [
        ("clean, twelve", own),
        ("one stranger", own[: COUNT - 1] + strangers[:1]),
        ("one forgery", own[: COUNT - 1] + inks(writer.forged[-1:])),
        ("two photocopies", own[: COUNT - 2] + [changed(path, photocopied) for path in paths[COUNT - 2 : COUNT]]),
        ("one scanned twice", [*own[: COUNT - 1], changed(paths[0], rescanned)]),
        ("two styles, 4 and 2", own[: COUNT - 2] + strangers[:2]),
        ("two styles, 3 and 3", own[: COUNT - 3] + strangers),
    ]
    rows = []
    for name, references in sets:
        model = enrol(references, profile.settings)
        tier = profile.tier(len(model.digests))
        threshold = place(OperatingPoint(), tier.validation(Basis(combined=True)).rates).score
        scores = [interpret(measure(ink, model), model, tier, ComparisonOptions()).score for ink in forged[:-1]]
        rows.append(
            (
                name,
                np.mean(np.array(scores) >= threshold),
                bool(model.review.odd),
                bool(model.rescans),
                model.review.gap,
            )
        )
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--writers", type=int, default=1000)
    arguments = parser.parse_args()
    pairs = []
    for corpus in map(open_corpus, arguments.corpora):
        forged = [writer for writer in corpus.writers if writer.forged][: arguments.writers]
        pairs += zip(forged, forged[1:] + forged[:1], strict=True)
    found = defaultdict(list)
    for rows in in_parallel(one_writer, pairs):
        for name, *values in rows:
            found[name].append(values)
    for name, values in found.items():
        accepted, flagged, repeated, gaps = np.array(values, float).T
        print(
            f"{name}: {len(gaps)} sets, {accepted.mean():.1%} of forgeries accepted, "
            f"{flagged.mean():.1%} flagged as odd, "
            f"{repeated.mean():.1%} as holding a repeat; gap at 2, 50, 98%: {np.percentile(gaps, [2, 50, 98]).round(2)}"
        )


if __name__ == "__main__":
    main()
