"""Check that a profile keeps its promises on writers that took no part in it, not even in its curves.

    python -m benchmarks.promises CORPORA --cache FOLDER

A profile for 8 references is fitted on two thirds of the writers and tried on the rest, three times over. Then each
writer's signatures are scored against the next writer's references, by the default profile.
"""

import argparse

import numpy as np

from benchmarks import unseen
from sigverify_gui.base.parallel import in_parallel
from sigverify_gui.engine.profile.file import default_profile
from sigverify_gui.engine.verification.condition import GRADES
from sigverify_gui.engine.verification.finding import ComparisonOptions, interpret
from sigverify_gui.engine.verification.verdict import OperatingPoint, decide, place
from sigverify_gui.engine.verification.writer import enrol, measure
from sigverify_gui.evaluation.exhibits.conditions import CALIBRATED
from sigverify_gui.evaluation.fitting import combined_scorer
from sigverify_gui.evaluation.folds import Partition
from sigverify_gui.fusion.rates import wilson
from sigverify_gui.fusion.roc import roc
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import Ink, ink_or_reason

REFERENCES, EACH_KIND = 8, 4


def on_unseen(corpora, trials):
    """Return each trial's log10 ratio, whether it is wrong at equal errors, and the stated rate and interval."""
    found = np.full((len(trials), 5), np.nan)
    for train, test in Partition(repeats=1, seed=1).splits(trials):
        (tier,) = unseen.fitted_on(corpora, train, REFERENCES).tiers
        ratios = {grade: scale.ratio for grade, scale in tier.combined.items()}
        scores, stated, grades = combined_scorer(tier.weighing, ratios, False)(trials).T
        scores = trials.raw.deciding(scores)
        for grade, scale in tier.combined.items():
            threshold = place(OperatingPoint(), scale.validation.rates)
            for genuine, rate in ((True, threshold.genuine_rejected), (False, threshold.forgeries_accepted)):
                rows = test & trials.assessed & (grades == GRADES.index(grade)) & (trials.genuine == genuine)
                found[rows, 0], found[rows, 1] = stated[rows], (scores[rows] >= threshold.score) != genuine
                found[rows, 2:] = rate.expected, rate.low, rate.high
    return found


def promises(corpora, cache):
    trials = unseen.calibration_trials(corpora, cache, REFERENCES)
    found, scans = on_unseen(corpora, trials), trials.condition == 0
    groups = {
        name + ", later" * later: scans & (trials.corpus == number) & (trials.later == later)
        for later in (False, True)
        for number, name in enumerate(trials.corpora)
    } | {name: trials.condition == number for number, name in enumerate([*CALIBRATED, "poor references"], 1)}
    print("Genuine rejected, then forgeries accepted: found, and stated. ^ is above the interval, and ! beyond chance.")
    for name, rows in groups.items():
        cells = []
        for side in (trials.genuine, ~trials.genuine):
            if len(some := found[rows & side & ~np.isnan(found[:, 1]), 1:]):
                wrong, expected, low, high = some.mean(0)
                above = "^" * int(wrong > high) + "!" * int(wilson(wrong, len(some))[0] > high)
                cells.append(
                    f"{len(some):5} {wrong:6.1%} for {expected:5.1%} ({low:.0%} to {high:.0%}){above}".ljust(42)
                )
        if cells:
            print(f"{name:22}", *cells)
    misled = np.where(trials.genuine, -1, 1) * np.nan_to_num(found[:, 0])
    for name, rows in (("Scans as they came", scans), ("Simulated exhibits", ~scans)):
        print(f"{name}: {np.mean(misled[rows] >= 1):.2%} wrong by 10, and {np.mean(misled[rows] >= 2):.2%} by 100")


def inks(paths):
    return [ink for ink in map(ink_or_reason, map(Source.from_path, paths)) if isinstance(ink, Ink)]


def against_another(pair):
    writer, other = pair
    model = enrol(inks(other.genuine[:REFERENCES]), default_profile().settings)
    tier, rows = default_profile().tier(len(model.digests)), []
    for genuine, paths in ((True, writer.genuine), (False, writer.forged)):
        for ink in inks(paths[:EACH_KIND]):
            finding = interpret(measure(ink, model), model, tier, ComparisonOptions())
            rows.append([genuine, finding.score, decide(finding, tier, OperatingPoint()).decision == "accept"])
    return rows


def strangers(corpus):
    writers = [writer for writer in corpus.writers if writer.forged]
    pairs = list(zip(writers, writers[1:] + writers[:1], strict=True))
    genuine, scores, accepted = np.vstack(list(in_parallel(against_another, pairs))).T
    print(
        f"{corpus.name} against another writer's references, {len(genuine)} trials: genuine and forged are told apart "
        f"with an EER of {roc(scores, genuine > 0).eer:.1%}; {accepted.sum():.0f} accepted"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    unseen.add_arguments(parser)
    options = parser.parse_args()
    default = unseen.default_corpora(options.corpora)
    promises(default, options.cache)
    for one in default[:2]:  # in these two, the paper and the ink give the label away
        strangers(one)
