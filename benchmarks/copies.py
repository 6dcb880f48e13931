"""Measure the copy check: copies caught, false alarms and time.

    python benchmarks/copies.py [--trials N] [--generated WRITERS] [--batches WRITERS] [--scaling] [CORPUS...]

The thresholds were chosen on every other writer of each corpus, from the first, and on even seeds. Copies are made from
the rest. A copy that cannot be read counts as missed.
"""

import argparse
import time
from collections import Counter
from pathlib import Path

import numpy as np
from altered_copies import ALTERATIONS, front
from changes import source
from PIL import Image

from sigverify_gui.base.messages import Message
from sigverify_gui.copies.check import copies_among, copies_of, register
from sigverify_gui.copies.imprint import imprint
from sigverify_gui.evaluation.corpus import open_corpus
from sigverify_gui.imaging.ink import ink_or_reason
from sigverify_gui.imaging.tracing.line import CentreLine, turn_matrix
from sigverify_gui.synthetic.writer import Writer

REFERENCES, BATCH = 12, 300


def line_of(image):
    ink = ink_or_reason(source(image))
    return None if isinstance(ink, Message) else ink.line


def readable(images):
    """Return the images that can be read, and their lines."""
    return zip(*((image, line) for image in images if (line := line_of(image))), strict=True)


def disguised(images, random):
    """Yield (disguise, which image, the copy's imprint or None), once for each disguise."""
    for name, disguise in ALTERATIONS.items():
        index = int(random.integers(len(images)))
        line = line_of(disguise(images[index], random))
        yield name, index, line and imprint(line)


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def costs(lines):
    """Return the imprints, and the seconds for making them, for testing each against 12, and for the batch."""
    batch, making = timed(lambda: [imprint(line) for line in lines])
    ring = batch * (REFERENCES + 1)
    _, testing = timed(lambda: [copies_of(one, ring[at + 1 :][:REFERENCES]) for at, one in enumerate(batch)])
    return batch, np.array([making, testing, timed(copies_among, batch)[1]])


def milliseconds(seconds):
    return "{:.2f} + {:.2f} + {:.2f} = {:.2f} ms each".format(*1000 * seconds, 1000 * seconds.sum())


def corpus(name, writers, trials):
    """`writers` holds, for each, a name and its images. Every genuine signature meets all the writer's others."""
    random, tried, caught, among = np.random.default_rng(0), Counter(), Counter(), Counter()
    genuine, unread, alarms, seconds = 0, 0, [], np.zeros(3)
    for number, (writer, images) in enumerate(writers):
        images, lines = readable(images)
        batch, spent = costs(lines)
        genuine, seconds = genuine + len(batch), seconds + spent
        alarms += [(writer, at) for at, one in enumerate(batch) if copies_of(one, batch) != [at]]
        for _ in range(number // 2, trials, len(writers) // 2) if number % 2 else ():
            for disguise, index, copy in disguised(images, random):
                tried[disguise] += 1
                unread += not copy
                caught[disguise] += bool(copy) and index in copies_of(copy, batch)
                among[disguise] += bool(copy) and (index, len(batch)) in copies_among([*batch, copy])
    print(f"{name}: {len(alarms)} of {genuine} genuine raise the alarm {alarms}; {milliseconds(seconds / genuine)}")
    for disguise in tried:
        print(f"  {disguise}: of {tried[disguise]}, {caught[disguise]} by reference and {among[disguise]} in the batch")
    print(f"  all: of {tried.total()}, {caught.total()} and {among.total()}; {unread} unreadable", flush=True)


def batches(writers):
    """Hide copies, one at a time, among 300 genuine signatures by a generated writer."""
    random, alarms, found, seconds = np.random.default_rng(0), 0, [], np.zeros(3)
    for seed in range(1, 2 * writers, 2):
        images, lines = readable(map(Writer(seed).genuine, range(BATCH)))
        batch, spent = costs(lines)
        alarms, seconds = alarms + len(copies_among(batch)), seconds + spent
        for _, index, copy in disguised(images, random):
            found.append(bool(copy) and (index, len(batch)) in copies_among([*batch, copy]))
    print(f"{writers} batches of {BATCH}: {alarms} false pairs; {sum(found)} of {len(found)} copies caught")
    print(f"  {milliseconds(seconds / writers / BATCH)}", flush=True)


def initials(writers):
    """Keep only the first sixth of each generated signature."""
    alarms = genuine = 0
    for seed in range(1, 2 * writers, 2):
        _, lines = readable(front(Writer(seed).genuine(number), 1 / 6) for number in range(REFERENCES + 1))
        batch = [imprint(line) for line in lines]
        alarms, genuine = alarms + sum(len(copies_of(one, batch)) > 1 for one in batch), genuine + len(batch)
    print(f"initials: {alarms} of {genuine} genuine raise the alarm")


def bent(line, random):
    """Return a line with a few pixels of smooth wobble, which is far quicker than generating another signature."""
    waves = np.sin(line.points @ random.normal(0, 0.03, (2, 8)) + random.uniform(0, 2 * np.pi, 8))
    return CentreLine(line.points + waves @ random.normal(0, 1, (8, 2)), line.starts)


def scaling():
    """Time large batches: of one writer's signatures, bent so that none repeats, and of turned copies of one."""
    random, lines = np.random.default_rng(0), [line_of(Writer(1).genuine(number)) for number in range(100)]
    distinct = (bent(line, random) for line in lines * 100)
    turned = (lines[0].moved(turn_matrix(turn), np.full(2, 800)) for turn in np.arange(10_000) * 137.508)
    for name, batch in ("distinct", [*map(imprint, distinct)]), ("copies", [*map(imprint, turned)]):
        for size in (1_000, 10_000):
            pairs, seconds = timed(copies_among, batch[:size])
            print(f"{size} {name}: {seconds:.2f} s, {len(pairs)} pairs, {len(set(np.ravel(pairs)))} in a pair")
    overlays = [timed(register, imprint(line), imprint(lines[0]), True)[1] for line in lines[1:30]]
    print(f"overlay: {1000 * np.median(overlays):.1f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="*")
    parser.add_argument("--trials", type=int, default=100, help="copies for each disguise and corpus")
    parser.add_argument("--generated", type=int, default=0, help="generated writers, as a corpus and as initials")
    parser.add_argument("--batches", type=int, default=0, help="generated writers who each sign 300 times")
    parser.add_argument("--scaling", action="store_true")
    arguments = parser.parse_args()
    costs([line_of(Writer(0).genuine(number)) for number in range(40)])  # loads the kernels
    for opened in map(open_corpus, arguments.corpora):
        writers = [(one.name, (Image.open(path).convert("L") for path in one.genuine)) for one in opened.writers]
        corpus(opened.name, writers, arguments.trials)
    if arguments.generated:
        writers = [(seed, map(Writer(seed).genuine, range(24))) for seed in range(arguments.generated)]
        corpus("generated", writers, arguments.trials)
        initials(arguments.generated)
    if arguments.batches:
        batches(arguments.batches)
    if arguments.scaling:
        scaling()


if __name__ == "__main__":
    main()
