"""Measure the grouping: its error rates, or with --speed its time and memory. The speed needs Linux.

    python -m benchmarks.grouping [--tuning] CORPUS...
    python -m benchmarks.grouping --speed 500 CORPUS...

An imitation's forger is what its file's name has before the hyphen, as in `by0114-03`. The constants were chosen on
every other writer from the first, those with imitations counted first, and the figures are of the rest.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import time
from collections import defaultdict
from math import comb
from pathlib import Path

import numpy as np

from sigverify_gui.base.parallel import cores, in_parallel
from sigverify_gui.engine.grouping.groups import Specimen, find_groups
from sigverify_gui.engine.grouping.rates import MEASURED, GroupingRates
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import Ink, ink_or_reason

DRAWS, MOST_MIXED = 3, 12
STATED_ON = {"dutch", "nfi"}  # the corpora behind the rates that the program states


def adjusted_rand(truth, found):
    """Return Hubert and Arabie's index: 1 for the true groups, and 0 on average for random ones."""
    both, true, made = (
        sum(comb(count, 2) for count in np.unique(labels, return_counts=True)[1].tolist())
        for labels in ([f"{a} {b}" for a, b in zip(truth, found, strict=True)], truth, found)
    )
    expected, most = true * made / comb(len(truth), 2), (true + made) / 2
    return 1.0 if most == expected else (both - expected) / (most - expected)


def specimen(path):
    ink = ink_or_reason(Source.from_path(path))
    return Specimen.of(ink) if isinstance(ink, Ink) else None


def read_writer(folder):
    """Return the genuine signatures, and the imitations by each named forger. One that cannot be read is None."""
    hands = defaultdict(list)
    paths = sorted(folder.glob("forged/by*-*"))
    for path, read in zip(paths, in_parallel(specimen, paths), strict=True):
        hands[path.name.partition("-")[0]].append(read)
    return list(in_parallel(specimen, sorted(folder.glob("genuine/*")))), list(hands.values())


def grouped(*hands):
    """Return the true hand and the group of each signature. One that was not read is a group of its own."""
    signatures = [signature for hand in hands for signature in hand]
    numbers = iter(find_groups([signature for signature in signatures if signature]).numbers)
    found = [next(numbers) if signature else -place for place, signature in enumerate(signatures)]
    return np.repeat(np.arange(len(hands)), [len(hand) for hand in hands]), np.array(found)


def groups_in(*hands):
    return len(set(grouped(*hands)[1]))


def trials(genuine, hands, draw):
    """Yield the name and the outcome of each trial on one writer."""
    yield "genuine: one group", groups_in(genuine) == 1
    for count in (2, 3, 4):
        for _ in range(DRAWS):
            yield f"{count} genuine: one group", groups_in(draw.sample(genuine, count)) == 1
    if len(hands) < 2:
        return
    truth, found = grouped(*hands)
    yield "imitations: index", adjusted_rand(truth, found)
    pairs = np.triu_indices(len(truth), 1)
    one_hand, together = (truth[:, None] == truth)[pairs], (found[:, None] == found)[pairs]
    yield "imitations: pairs by different hands together", together[~one_hand].mean()
    yield "imitations: pairs by one hand apart", 1 - together[one_hand].mean()
    mixed = draw.sample(genuine, min(MOST_MIXED, len(genuine)))
    yield "genuine and one forger's: index", adjusted_rand(*grouped(mixed, draw.choice(hands)))
    for _ in range(DRAWS):
        first, second = (draw.sample(hand, len(hand)) for hand in draw.sample(hands, 2))
        found = grouped(mixed, first[:1])[1]
        yield "genuine and a lone imitation: it joins them", found[-1] in found[:-1]
        yield "one forger's: one group", groups_in(first) == 1
        yield "1 by each of two forgers: one group", groups_in(first[:1], second[:1]) == 1
        yield "2 by each of two forgers: one group", groups_in(first[:2], second[:2]) == 1


def trials_of_names(names, draw):
    for _ in range(10 if len(names) >= 8 else 0):
        for count, each in ((5, 6), (8, 1)):
            truth, found = grouped(*(draw.sample(name, each) for name in draw.sample(names, count)))
            yield f"{count} names with {each} each: exactly right", adjusted_rand(truth, found) == 1


def error_rates(corpora, tuning):
    stated = defaultdict(list)
    for corpus in corpora:
        folders = [folder for folder in corpus.iterdir() if folder.is_dir()]
        folders.sort(key=lambda folder: (not any(folder.glob("forged/*")), folder.name))
        writers, draw = [read_writer(folder) for folder in folders[int(not tuning) :: 2]], random.Random(0)
        results = [result for writer in writers for result in trials(*writer, draw)]
        outcomes = defaultdict(list)
        for name, outcome in [*results, *trials_of_names([genuine for genuine, _ in writers], draw)]:
            outcomes[name].append(outcome)
        print(f"{corpus.name}, {len(writers)} writers")
        for name, values in outcomes.items():
            print(f"  {name:50} {np.mean(values):.2f} of {len(values)}", flush=True)
            if corpus.name in STATED_ON:
                stated[name] += values
    if {corpus.name for corpus in corpora} >= STATED_ON and not tuning:
        print(f"Measured: {as_rates(stated)}\nStated:   {MEASURED}")


def as_rates(outcomes):
    shares = (
        1 - np.mean(outcomes["genuine: one group"]),
        np.mean(outcomes["imitations: pairs by different hands together"]),
        np.mean(outcomes["genuine and a lone imitation: it joins them"]),
        np.mean(outcomes["1 by each of two forgers: one group"]),
    )
    return GroupingRates(len(outcomes["genuine: one group"]), *(round(float(share), 2) for share in shares))


def speed(corpora, count):
    """Time the whole command on the first signatures of some corpora, genuine and imitated."""
    paths = [path for corpus in corpora for path in sorted(corpus.glob("*/*/*"))][:count]
    start = time.perf_counter()
    run = subprocess.run([sys.executable, "-m", "sigverify_gui", "group", "--json", *paths], capture_output=True)
    seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    used = f"{seconds:.1f} s on {cores()} cores, {usage.ru_utime + usage.ru_stime:.1f} s of processor time"
    print(f"{len(paths)} signatures: {used}, {usage.ru_maxrss / 1024:.0f} MB. {run.stderr.decode().strip()}")
    if found := [json.loads(line)["group"] or 0 for line in run.stdout.splitlines()]:
        hands = [f"{path.parent} {path.name.rpartition('-')[0]}" for path in paths]
        print(f"{max(found)} groups for {len(set(hands))} hands, index {adjusted_rand(hands, found):.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--tuning", action="store_true", help="use the writers that the constants were chosen on")
    parser.add_argument("--speed", type=int, metavar="COUNT", help="time the command on so many signatures")
    arguments = parser.parse_args()
    if arguments.speed:
        speed(arguments.corpora, arguments.speed)
    else:
        error_rates(arguments.corpora, arguments.tuning)


if __name__ == "__main__":
    main()
