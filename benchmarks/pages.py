"""Measure how well signatures are found on pages, and that crops are left whole.

    python benchmarks/pages.py CORPORA [--crops N] [--fit]

CORPORA holds pages/letters, pages/cheques and the corpora of crops. A signature counts as found when a box
overlaps its own by half or more, as intersection over union. --fit prints the weights for
sigverify_gui/imaging/detection/handwriting.py, and their figures on pages that they were not fitted on.
"""

import argparse
import random
import time
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageOps

from sigverify_gui.imaging.detection.handwriting import FEATURES, written_groups
from sigverify_gui.imaging.detection.locate import LEAST_SCORE, survey
from sigverify_gui.imaging.detection.marks import find_marks
from sigverify_gui.imaging.files.page import Page
from sigverify_gui.synthetic import pages

CROPS = ("cedar", "dutch", "chinese", "nfi", "svc")
FOLDS = 5
# Model-labelled: the part of every one of these cheques that is kept for the signature, as shares of its sides.
SIGNING_AREA = (0.76, 0.6, 0.97, 0.86)


def overlap(one, other):
    shared = np.prod((np.minimum(one[2:], other[2:]) - np.maximum(one[:2], other[:2])).clip(0))
    return shared / (sum((box[2] - box[0]) * (box[3] - box[1]) for box in (one, other)) - shared)


def opened(path):
    with Image.open(path) as image:
        return image.convert("RGB" if image.mode == "RGB" else "L")


def letters(root):
    for path in sorted((root / "pages" / "letters").glob("*.tif")):
        zones = ElementTree.parse(path.with_suffix(".xml")).iterfind(".//*[@gedi_type='DLSignature']")
        places = [[int(zone.get(key)) for key in ("col", "row", "width", "height")] for zone in zones]
        yield pages.Document(opened(path), tuple((x, y, x + width, y + height) for x, y, width, height in places))


def cheques(root):
    return [opened(path) for path in sorted((root / "pages" / "cheques").glob("*.jpg"))]


def in_signing_area(box, image):
    shares = np.array(box) / (image.size * 2)
    return bool((shares[:2] >= SIGNING_AREA[:2]).all() and (shares[2:] <= SIGNING_AREA[2:]).all())


def boxes_on(image):
    found = survey(Page(image, None))
    return found and [candidate.box for candidate in found]


def tally(name, results):
    """Print the figures for pairs of the boxes given and the true ones."""
    found = sum(any(overlap(box, true) >= 0.5 for box in boxes or []) for boxes, truth in results for true in truth)
    wrong = [[all(overlap(box, true) < 0.5 for true in truth) for box in boxes or []] for boxes, truth in results]
    print(
        f"{name}: {found} of {sum(len(truth) for _, truth in results)} found,"
        f" {sum(map(sum, wrong)) / len(results):.2f} false boxes a page;"
        f" of {len(results)} pages, {wrong.count([True])} have only one box and it is false,"
        f" {sum(boxes is None for boxes, _ in results)} taken for a crop"
    )


def fit(root):
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler

    def groups(image):
        marks = find_marks(image)
        boxes, features = written_groups(marks)
        return boxes / marks.zoom, features

    def labelled(document):
        boxes, features = groups(document.image)
        best = [max((overlap(box, true) for true in document.boxes), default=0) for box in boxes]
        return boxes, features, np.array(best), document.boxes

    def fitted(rows):
        features, best = (np.concatenate([row[column] for row in rows]) for column in (1, 2))
        clear = (best >= 0.5) | (best < 0.1)  # a part of a signature teaches neither way
        scaler = StandardScaler().fit(features[clear])
        model = LogisticRegression(class_weight={False: 1, True: 2})
        model.fit(scaler.transform(features[clear]), best[clear] >= 0.5)
        weights = model.coef_[0] / scaler.scale_
        return weights, model.intercept_[0] - weights @ scaler.mean_

    real = [labelled(document) for document in letters(root)]
    others = [labelled(pages.letter(seed, signatures=3)) for seed in range(100, 103)]
    for image in cheques(root):
        boxes, features = groups(image)
        others.append((boxes, features, np.array([float(in_signing_area(box, image)) for box in boxes])))
    results = []
    for fold in range(FOLDS):
        weights, bias = fitted([row for index, row in enumerate(real) if index % FOLDS != fold] + others)
        for boxes, features, _, truth in real[fold::FOLDS]:
            results.append((list(boxes[1 / (1 + np.exp(-features @ weights - bias)) >= LEAST_SCORE]), truth))
    tally(f"letters, {FOLDS}-fold", results)
    weights, bias = fitted(real + others)
    print(f"FEATURES = {FEATURES}\nWEIGHTS = {tuple(weights.round(2).tolist())}\nBIAS = {bias:.2f}")


def altered(image, draw):
    """Yield a crop in the forms that must not make a page of it."""
    image = image.convert("L")
    paper, (width, height) = int(np.median(image)), image.size
    yield "margins", ImageOps.expand(image, width, paper)
    for name, factor in (("two thirds", 2 / 3), ("twice", 2)):
        yield name, image.resize((round(width * factor), round(height * factor)), Image.Resampling.BICUBIC)
    yield "turned", image.rotate(draw.uniform(0, 360), Image.Resampling.BILINEAR, expand=True, fillcolor=paper)
    for name, place in (("gap", (width, 0)), ("two lines", (width // 6, height))):
        parted = Image.new("L", (place[0] + width // 2 + 1, place[1] + height), paper)
        parted.paste(image.crop((0, 0, width // 2, height)))
        parted.paste(image.crop((width // 2, 0, width, height)), place)
        yield name, parted
    marked = ImageOps.expand(image, height // 2, paper)
    pen = ImageDraw.Draw(marked)
    pen.rectangle((9, 9, marked.width - 9, marked.height - 9), outline=40, width=3)
    pen.line((0, 1.2 * height, marked.width, 1.2 * height), 40, 2)
    for _ in range(150):
        pen.circle((draw.uniform(0, marked.width), draw.uniform(0, marked.height)), draw.uniform(0.5, 3), 40)
    yield "box, rule and specks", marked


def measure_crops(root, most):
    draw = random.Random(0)
    for corpus in CROPS:
        paths = sorted((root / corpus).glob("*/*/*"))
        seconds, split = [], []
        for path in draw.sample(paths, min(most or len(paths), len(paths))):
            image, start = opened(path), time.thread_time()
            split += [] if boxes_on(image) is None else [path.relative_to(root).as_posix()]
            seconds.append(time.thread_time() - start)
        changed = [form for path in draw.sample(paths, 10) for form in altered(opened(path), draw)]
        failed = [name for name, image in changed if boxes_on(image) is not None]
        exact = []
        for index, writer in enumerate(draw.sample(sorted((root / corpus).glob("*/genuine")), 6)):
            scans = [opened(path) for path in (sorted(writer.iterdir()) * 12)[:12]]
            for count, columns in ((12, (3, 1, 2)[index % 3]), (2 + index % 2, 1)):
                margin = 0 if count == 12 else scans[0].height // 3
                spaced = [ImageOps.expand(scan, margin, int(np.median(scan))) for scan in scans[:count]]
                sheet = pages.tiled(spaced, columns=columns, ruled=index >= 3)
                exact.append(len(boxes_on(sheet.image) or []) == count)
        print(
            f"{corpus}: {len(split)} of {len(seconds)} crops taken for pages {split[:3]},"
            f" median {1000 * np.median(seconds):.2f} ms, {np.mean(np.array(seconds) < 1e-3):.0%} under 1 ms;"
            f" {len(failed)} of {len(changed)} altered crops {failed};"
            f" exact count on {sum(exact[::2])} of 6 dozens and {sum(exact[1::2])} of 6 sheets of two or three"
        )


def measure_pages(root):
    surveys = [(survey(Page(document.image, None)), document.boxes) for document in letters(root)]
    tally("letters", [(found and [one.box for one in found], truth) for found, truth in surveys])
    sure = [(found and [one.box for one in found if one.score >= 0.5], truth) for found, truth in surveys]
    tally("letters, scores of 0.5 or more", sure)
    halved = [(page.image.reduce(2), np.reshape(page.boxes, (-1, 4)) / 2) for page in letters(root)]
    tally("letters at half the resolution", [(boxes_on(image), truth) for image, truth in halved])
    for image in cheques(root):
        boxes = boxes_on(image) or [(0, 0, 0, 0)]
        print(f"cheque: first of {len(boxes)} is {boxes[0]}, in the signing area: {in_signing_area(boxes[0], image)}")
    image, start = pages.letter(0, dpi=300).image, time.thread_time()
    boxes_on(image)
    print(f"A4 at 300 dpi: {time.thread_time() - start:.3f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--crops", type=int, default=0, help="how many of each corpus; all by default")
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    if options.fit:
        fit(options.corpora)
    else:
        measure_pages(options.corpora)
        measure_crops(options.corpora, options.crops)
