"""Check that a profile keeps its promises on writers that took no part in it, not even in its curves.

    python benchmarks/promises.py --cache FOLDER CORPUS...

A profile is fitted on two thirds of the writers and tried on the rest, three times over. Then each writer's
signatures are scored against the next writer's references, by the default profile. The cache is `calibrate`'s.
"""

import argparse
from pathlib import Path

import numpy as np

from sigverify_gui.base.work import in_parallel, silent
from sigverify_gui.engine.finding import Terms, interpret
from sigverify_gui.engine.profile import REFERENCE_COUNTS
from sigverify_gui.engine.profile_file import default_profile
from sigverify_gui.engine.verdict import OperatingPoint, decide, place
from sigverify_gui.engine.writer import Settings, enrol, measure
from sigverify_gui.evaluation.calibrate import fit_profile
from sigverify_gui.evaluation.corpus import open_corpus
from sigverify_gui.evaluation.folds import Partition
from sigverify_gui.evaluation.protocol import Protocol
from sigverify_gui.evaluation.scoring import score
from sigverify_gui.fusion.ratios import cllr
from sigverify_gui.fusion.roc import roc
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import read_ink

POINTS = OperatingPoint("forgeries-accepted", 0.05), OperatingPoint("genuine-rejected", 0.05)
EACH_KIND = 6


def on_unseen(corpora, trials, count):
    """Return, shape only and then with originals, each trial's log10 ratio and whether each point accepts it."""
    found = np.zeros((2, 3, len(trials)))
    for train, test in Partition(repeats=1, seed=1).splits(trials):
        scored = [train if count == one else None for one in REFERENCE_COUNTS]
        (tier,) = fit_profile(corpora, scored, "", (), Settings(), silent).tiers
        for originals, evidence in ((0, "shape"), (1, "shape"), (1, "ink")):
            rows, scale = test & (trials.raw.grey == 1 if evidence == "ink" else True), tier.combined[evidence]
            scores = scale.fusion(trials.raw.features(evidence)[rows])
            accepted = [scores >= place(point, scale.validation.rates).score for point in POINTS]
            found[originals][:, rows] = [scale.ratio(scores), *accepted]
    return found


def promises(corpora, cache):
    for count in (8, 12):
        (trials,) = score(corpora, [Protocol(count)], Settings(), cache)
        for name, (ratios, strict, lenient) in zip(
            ("shape only", "originals"), on_unseen(corpora, trials, count), strict=True
        ):
            print(f"{count} references, {name}")
            groups = {"all": ~trials.later, "all, later": trials.later}
            for number, corpus in enumerate(trials.corpora):
                groups |= {
                    corpus: (trials.corpus == number) & ~trials.later,
                    f"{corpus}, later": (trials.corpus == number) & trials.later,
                }
            for group, rows in groups.items():
                if (rows & ~trials.genuine).any():
                    genuine = trials.genuine[rows]
                    print(
                        f"  {group}: Cllr {cllr(ratios[rows], genuine):.2f}; "
                        f"past 100 the wrong way {np.mean(np.where(genuine, -1, 1) * ratios[rows] > 2):.2%}; "
                        f"asked for 5%, accepts {strict[rows][~genuine].mean():.1%} of forgeries, "
                        f"rejects {1 - lenient[rows][genuine].mean():.1%} of genuine"
                    )


def against_another(pair):
    writer, other = pair
    model = enrol([read_ink(Source.from_path(path)) for path in other.genuine[:8]], default_profile().settings)
    tier, rows = default_profile().tier(len(model.digests)), []
    for path in writer.genuine[:EACH_KIND] + writer.forged[:EACH_KIND]:
        measured = measure(read_ink(Source.from_path(path)), model)
        findings = [interpret(measured, model, tier, Terms(originals=originals)) for originals in (False, True)]
        accepted = [decide(finding, tier, OperatingPoint()).decision == "accept" for finding in findings]
        rows.append([path in writer.genuine, *(finding.score for finding in findings), *accepted])
    return rows


def strangers(corpus):
    writers = [writer for writer in corpus.writers if writer.forged]
    pairs = list(zip(writers, writers[1:] + writers[:1], strict=True))
    genuine, *columns = np.vstack(list(in_parallel(against_another, pairs))).T
    rates = [roc(scores, genuine > 0).eer for scores in columns[:2]]
    print(
        f"{corpus.name} against another writer's references, {len(genuine)} trials: genuine and forged are told apart "
        f"with an EER of {rates[0]:.1%}, or {rates[1]:.1%} with originals; "
        f"{columns[2].sum():.0f} and {columns[3].sum():.0f} accepted"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--cache", type=Path)
    arguments = parser.parse_args()
    corpora = [open_corpus(path) for path in arguments.corpora]
    promises(corpora, arguments.cache)
    for corpus in corpora:
        strangers(corpus)


if __name__ == "__main__":
    main()
