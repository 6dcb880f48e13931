"""Measure the ratios under clutter and damage, on writers, fonts, patterns and pages that nothing was fitted on.

    python -m benchmarks.exhibits CORPORA --cache FOLDER [--draws N] [--most N] [CONDITION...]

With no condition named, it runs clean crops, the usual kinds of clutter and damage, and cluttered references.
"""

import argparse

import numpy as np

from benchmarks import unseen
from sigverify_gui.engine.verification.finding import ComparisonOptions
from sigverify_gui.evaluation.exhibits.conditions import CLUTTER, CLUTTERED_REFERENCES, DAMAGE
from sigverify_gui.evaluation.exhibits.trials import ExhibitPlan, under_conditions
from sigverify_gui.evaluation.protocol import Protocol
from training import split


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    unseen.add_arguments(parser)
    parser.add_argument(
        "conditions", nargs="*", default=["clean", *CLUTTER, CLUTTERED_REFERENCES, *DAMAGE, "end-covered"]
    )
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--most", type=int, default=2, help="genuine and forged signatures of a writer, in a draw")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_intermixed_args()
    corpus = unseen.unseen_writers(options.corpora)
    profile = unseen.profile_without(corpus, options.corpora, options.cache)
    plan = ExhibitPlan(profile, ComparisonOptions(), Protocol(8, options.draws, options.seed), options.most)
    stock = split.stock(split.letters(options.corpora, training=False), training=False)
    found = under_conditions(corpus, options.conditions, plan, stock)
    print(f"{'condition':22} trials   Cllr  genuine at 1/10  forged at 10  no ratio")
    for name, trials in found.items():
        low, high = trials.log10_lr[trials.genuine] <= -1, trials.log10_lr[~trials.genuine] >= 1
        withheld = np.isnan(trials.log10_lr).mean()
        shares = f"{low.mean():16.1%} {high.mean():13.1%} {withheld:9.1%}"
        print(f"{name:22} {len(trials.genuine):6} {trials.cllr:6.2f} {shares}")
    for group, names in (("Clutter", CLUTTER), ("Damage", DAMAGE)):
        if members := [found[name] for name in names if name in found]:
            costs, wrong = np.array([(trials.cllr, trials.wrong_by_10) for trials in members]).T
            print(f"{group}: mean Cllr {costs.mean():.2f}; wrong by 10: {wrong.mean():.1%}, at worst {wrong.max():.1%}")


if __name__ == "__main__":
    main()
