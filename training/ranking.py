"""Fit the weights by which a page's groups of handwriting are ranked. The separator must be trained first.

python -m training.ranking CORPORA
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from sigverify_gui.base.arrays import Floats
from sigverify_gui.base.resources import resource
from sigverify_gui.evaluation.exhibits.sheet import lifted
from sigverify_gui.imaging.detection.contents import contents_of
from sigverify_gui.imaging.detection.ranking import WEIGHTS, features
from sigverify_gui.imaging.separation.network import scaled
from training import split
from training.letters import Letter

CONTRACTS, SAME, APART = 50, 0.5, 0.1  # boxes that overlap by between the last two teach neither way


def overlap(one: Floats, other: Floats) -> float:
    """Return two boxes' intersection over their union."""
    shared = np.prod((np.minimum(one[2:], other[2:]) - np.maximum(one[:2], other[:2])).clip(0))
    return float(shared / (sum((box[2] - box[0]) * (box[3] - box[1]) for box in (one, other)) - shared))


def contracts(corpora: Path, pages: list[Letter], training: bool, count: int) -> Iterator[tuple[Image.Image, Floats]]:
    """Yield the upper part of some letters' print, with one to four corpus signatures at random places below it."""
    random = np.random.default_rng(int(training))
    writers = [
        writer for name in ("cedar", "dutch", "hindi") for writer in split.writers(corpora / name, training)[:20]
    ]
    for number in random.choice([index for index, page in enumerate(pages) if len(page.print.letters)], count):
        cover = pages[number].print.cover.copy()
        height, width = cover.shape
        top, boxes = random.uniform(0.2, 0.7), []
        cover[round(height * (top + random.uniform(0, 0.2))) :] = 0
        for place in random.permutation(4)[: random.integers(1, 5)]:
            files = sorted(writers[random.integers(len(writers))].glob("genuine/*"))
            signature = lifted(np.asarray(Image.open(files[random.integers(len(files))]).convert("L")))
            assert signature
            zoom = min(
                width * random.uniform(0.1, 0.3) / signature.darkness.shape[1], 0.1 * height / len(signature.darkness)
            )
            ink = cv2.convertScaleAbs(scaled(signature.darkness, zoom), alpha=random.uniform(0.5, 1) / signature.level)
            x, y = (
                round(width * (random.uniform(0.08, 0.15) + 0.45 * (place % 2))),
                round(height * (top + 0.13 * (place // 2))),
            )
            window = cover[y : y + len(ink), x : x + ink.shape[1]]
            np.maximum(window, ink, out=window)
            boxes.append([x, y, x + ink.shape[1], y + len(ink)])
        yield Image.fromarray(255 - cover), np.array(boxes, float)


def fit(corpora: Path, pages: list[Letter]) -> None:
    real = [(Image.fromarray(255 - page.cover), page.boxes) for page in pages]
    rows, labels = [], []
    for image, truth in (*real, *contracts(corpora, pages, True, CONTRACTS)):
        page = contents_of(image)
        for group in page.groups:
            best = max((overlap(np.array(page.on_page(group.box)), box) for box in truth), default=0)
            if not APART < best < SAME:
                rows.append(features(page, group))
                labels.append(best >= SAME)
    table = np.array([list(row.values()) for row in rows])
    scaler = StandardScaler().fit(table)
    model = LogisticRegression(C=0.5).fit(scaler.transform(table), labels)
    weights = model.coef_[0] / scaler.scale_
    named = dict(zip(rows[0], weights, strict=True)) | {"bias": model.intercept_[0] - weights @ scaler.mean_}
    resource(WEIGHTS).write_text(json.dumps({name: round(value, 3) for name, value in named.items()}, indent=2) + "\n")


if __name__ == "__main__":
    fit(Path(sys.argv[1]), split.letters(Path(sys.argv[1]), training=True))
