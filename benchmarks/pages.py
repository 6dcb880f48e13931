"""Measure how well signatures are found on pages, and that crops are left whole.

    python -m benchmarks.pages CORPORA [--crops N]

CORPORA holds pages/letters, pages/sheets, pages/cheques and the corpora of crops. A signature counts as found when a
box overlaps its own by half or more, as intersection over union. Only letters that nothing was trained on are used.
"""

import argparse
import json
import random
import time
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from sigverify_gui.imaging.detection.locate import RIVAL_SCORE, survey
from sigverify_gui.imaging.files.page import Page
from sigverify_gui.synthetic import pages
from training import split
from training.letters import zones
from training.ranking import contracts, overlap

CROPS = ("cedar", "dutch", "chinese", "nfi", "svc", "hindi", "bengali", "susig", "ssbi")
# Model-labelled: the part of every one of these cheques that is kept for the signature, as shares of its sides.
SIGNING_AREA = (0.76, 0.6, 0.97, 0.86)


def opened(path):
    with Image.open(path) as image:
        return image.convert("RGB" if image.mode == "RGB" else "L")


def letters(root):
    return [pages.Document(opened(path), zones(path)) for path in split.letter_files(root, training=False)]


def sheets(root):
    for path in sorted((root / "pages" / "sheets").glob("*.jpg")):
        places = json.loads(path.with_suffix(".json").read_text())
        yield pages.Document(opened(path), [(x, y, x + width, y + height) for x, y, width, height in places])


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
            scans = [ImageOps.autocontrast(opened(path).convert("L")) for path in (sorted(writer.iterdir()) * 12)[:12]]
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
    sure = [(found and [one.box for one in found if one.score >= RIVAL_SCORE], truth) for found, truth in surveys]
    tally("letters, likely boxes only", sure)
    halved = [(page.image.reduce(2), np.reshape(page.boxes, (-1, 4)) / 2) for page in letters(root)]
    tally("letters at half the resolution", [(boxes_on(image), truth) for image, truth in halved])
    tally("specimen sheets", [(boxes_on(sheet.image), sheet.boxes) for sheet in sheets(root)])
    signed = contracts(root, split.letters(root, training=False), training=False, count=40)
    tally("unseen signatures under unseen print", [(boxes_on(image), truth) for image, truth in signed])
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
    options = parser.parse_args()
    measure_pages(options.corpora)
    measure_crops(options.corpora, options.crops)
