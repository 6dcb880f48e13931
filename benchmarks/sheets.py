"""Measure how sheets are split: one writer's specimens, and petitions on which every signer is another.

    python -m benchmarks.sheets [--sheets N] CORPUS...

The sheets are laid out from the corpora's crops. A signature counts as found when it and a box share 95% of their ink.
The method was tuned on every other writer, from the first, and these sheets are of the rest.
"""

import argparse
import random
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.pages import boxes_on
from sigverify_gui.evaluation.corpus import open_corpus
from sigverify_gui.synthetic.pages import tiled

SAME_INK = 0.95


def on_white(path):
    with Image.open(path) as image:
        grey = image.convert("L")
    paper = np.median(grey)
    return grey.point(lambda level: min(255, round(255 * level / paper)))


def sheets(corpus, petition, count, first=1):
    writers, draw = open_corpus(corpus).writers[first::2], random.Random(first)
    for number in range(count):
        columns, rows = 1 + number % 4, draw.randint(2, 8)
        signers = draw.choices(writers, k=columns * rows) if petition else [draw.choice(writers)] * columns * rows
        crops = [on_white(draw.choice(signer.genuine)) for signer in signers]
        yield tiled(crops, columns=columns, ruled=draw.random() < 0.5, dpi=300)


def found(boxes, truth, ink):
    """Say for each true box whether some box has nearly all of its ink, and nearly no other."""

    def inside(left, top, right, bottom):
        return np.count_nonzero(ink[top:bottom, left:right])

    def fits(box, true):
        shared = inside(*np.maximum(box[:2], true[:2]), *np.minimum(box[2:], true[2:]))
        return shared and shared >= SAME_INK * max(inside(*box), inside(*true))

    return [any(fits(box, true) for box in boxes) for true in truth]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--sheets", type=int, default=40, help="of each kind, from each corpus")
    arguments = parser.parse_args()
    for corpus in arguments.corpora:
        for kind in ("specimens", "petitions"):
            hits, exact = [], 0
            for sheet in sheets(corpus, kind == "petitions", arguments.sheets):
                boxes = boxes_on(sheet.image) or []
                hits += (own := found(boxes, sheet.boxes, np.asarray(sheet.image) < 200))
                exact += all(own) and len(boxes) == len(own)
            print(f"{corpus.name}, {kind}: {np.mean(hits):.0%} found; {exact} of {arguments.sheets} sheets exactly")


if __name__ == "__main__":
    main()
