"""Measure the ratios under clutter, on the writers, fonts, patterns and pages that the separator never saw.

    python -m benchmarks.exhibits CORPORA [--draws N] [--most N] [--profile FILE] [CONDITION...]

With no condition named, it runs the eight usual kinds of clutter, clean crops and cluttered references.
"""

import argparse
from pathlib import Path

import numpy as np

from sigverify_gui.engine.finding import Terms
from sigverify_gui.engine.profile_file import load_profile
from sigverify_gui.evaluation.corpus import Corpus, open_corpus
from sigverify_gui.evaluation.exhibits.conditions import CLUTTER
from sigverify_gui.evaluation.exhibits.trials import CLUTTERED_REFERENCES, ExhibitPlan, under_conditions
from sigverify_gui.evaluation.protocol import Protocol
from training import split


def unseen_writers(corpora, names=("cedar", "dutch")):
    writers = []
    for name in names:
        unseen = {folder.name for folder in split.writers(corpora / name, training=False)}
        writers += [writer for writer in open_corpus(corpora / name).writers if writer.name in unseen]
    return Corpus("unseen", tuple(writers))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("conditions", nargs="*", default=["clean", *CLUTTER, CLUTTERED_REFERENCES])
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--most", type=int, default=4, help="genuine and forged signatures of a writer, in a draw")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--profile", default="default")
    options = parser.parse_intermixed_args()
    plan = ExhibitPlan(load_profile(options.profile), Terms(), Protocol(8, options.draws, options.seed), options.most)
    stock = split.stock(split.letters(options.corpora, training=False), training=False)
    found = under_conditions(unseen_writers(options.corpora), options.conditions, plan, stock)
    print(f"{'condition':22} trials   Cllr  genuine at 1/10  forged at 10  no ratio")
    for name, trials in found.items():
        low, high = trials.log10_lr[trials.genuine] <= -1, trials.log10_lr[~trials.genuine] >= 1
        withheld = np.isnan(trials.log10_lr).mean()
        shares = f"{low.mean():16.1%} {high.mean():13.1%} {withheld:9.1%}"
        print(f"{name:22} {len(trials.genuine):6} {trials.cllr:6.2f} {shares}")
    if clutter := [found[name] for name in CLUTTER if name in found]:
        costs, wrong = np.array([(trials.cllr, trials.wrong_by_10) for trials in clutter]).T
        print(f"Mean Cllr {costs.mean():.2f}; wrong by 10: {wrong.mean():.1%}, and at worst {wrong.max():.1%}")


if __name__ == "__main__":
    main()
