"""Measure how often a signature goes to the right one of three people in a case, and a stranger's to nobody.

python -m benchmarks.people CORPUS...

Writers are taken three at a time, in order, and the next three are their strangers. `--half` takes every other three.
"""

import argparse
from pathlib import Path

import numpy as np

from sigverify_gui.base.parallel import in_parallel
from sigverify_gui.engine.global_descriptor import index_sketches
from sigverify_gui.engine.identification.identifier import LEAST_FOR_A_NAME, default_identifier, likeliest_name
from sigverify_gui.engine.identification.template import Probe, make_template
from sigverify_gui.evaluation.corpus import open_corpus
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import Ink, ink_or_reason

PEOPLE, REFERENCES, EACH = 3, 8, 3
KINDS = "genuine", "forged", "stranger"


def read(paths):
    return [ink_or_reason(Source.from_path(path)) for path in paths]


def attempts(people, strangers):
    """Yield each signature's kind, whether its own person ranks first, and the first person's score."""
    identifier = default_identifier()
    references = [[ink for ink in read(writer.genuine[:REFERENCES]) if isinstance(ink, Ink)] for writer in people]
    templates = [make_template(inks, identifier.settings)[0] for inks in references]
    index = index_sketches([template.sketches for template in templates])
    for place, (writer, stranger) in enumerate(zip(people, strangers, strict=True)):
        forged = writer.forged[:: max(len(writer.forged) // EACH, 1)]
        for kind, paths in enumerate((writer.genuine[REFERENCES:][::-1], forged, stranger.genuine)):
            for ink in read(paths[:EACH]):
                first, score = (
                    likeliest_name(Probe.of(ink), templates, index, identifier) if isinstance(ink, Ink) else (-1, 99)
                )
                yield kind, first == place, score


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--half", type=int, choices=(0, 1), help="the margin was chosen on half 0")
    parser.add_argument("--most", type=int, default=6, help="cases from each corpus")
    parser.add_argument("--margins", type=float, nargs="+", default=[LEAST_FOR_A_NAME])
    options = parser.parse_args()
    tables = {}
    for path in options.corpora:
        writers = [writer for writer in open_corpus(path).writers if len(writer.genuine) > REFERENCES]
        threes = [writers[start : start + PEOPLE] for start in range(0, len(writers) - PEOPLE + 1, PEOPLE)]
        threes = threes if options.half is None else threes[options.half :: 2]
        cases = list(zip(threes, threes[1:] + threes[:1], strict=True))[: options.most]
        tables[path.name] = np.vstack(list(in_parallel(lambda case: list(attempts(*case)), cases)))
    tables["all"] = np.vstack(list(tables.values()))
    print(f"{'corpus':10} margin", *(f"{kind:>16}" for kind in KINDS))
    for name, (kind, is_first, score) in ((name, table.T) for name, table in tables.items()):
        for margin in options.margins:
            right = np.where(kind == KINDS.index("stranger"), score < margin, (is_first > 0) & (score >= margin))
            shares = (f"{right[kind == number].mean():9.1%} of {np.sum(kind == number):3}" for number in range(3))
            print(f"{name:10} {margin:6}", *shares)


if __name__ == "__main__":
    main()
