"""Training samples, made on the fly: windows on simulated exhibits and on real letters."""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from sigverify_gui.base.arrays import Floats, Pixels
from sigverify_gui.evaluation.exhibits import damage, forms, other_hands, patterns, stamps
from sigverify_gui.evaluation.exhibits.sheet import (
    BLACK,
    BLUE,
    Exhibit,
    Handwriting,
    Sheet,
    lifted,
    log_uniform,
    smooth_noise,
)
from sigverify_gui.evaluation.exhibits.stock import Stock
from sigverify_gui.imaging.separation.network import CORE_CELL_PX, network_input, scaled
from sigverify_gui.imaging.separation.rules import find_rules
from sigverify_gui.synthetic.writer import Writer
from training import letters, split

HEIGHT, WIDTH = 224, 320
LETTER_SHARE, CLEAN_SHARE, GENERATED_SHARE = 0.23, 0.13, 0.04
FILES_OF_A_WRITER, GENERATED_SEEDS = 40, range(9000, 9120)
STORED_RADIUS_PX = 150
SIGNED_IN_BOXES = "cedar", "dutch", "chinese"
CLUTTER = {
    forms.typed_name: 6, forms.typescript: 7.5, forms.text: 3, forms.skewed_rule: 3, forms.any_rule: 4,
    forms.dotted_line: 1.5, forms.notebook: 3, forms.box: 3.5, forms.grid: 1.5, forms.logo: 2.5,
    stamps.grey_stamp: 13, stamps.coloured_stamp: 1.5, stamps.seal: 1.5, patterns.security_paper: 6,
    patterns.show_through: 1.5, patterns.fold: 1, patterns.specks: 1.2, patterns.scanner_bed: 1.2, patterns.desk: 1,
    other_hands.date: 2.5, other_hands.label: 1.2,
}  # fmt: skip


@dataclass(frozen=True)
class Material:
    signatures: list[list[Handwriting]]  # by corpus
    shares: Floats
    letters: list[letters.Letter]
    stock: Stock


@dataclass(frozen=True)
class Sample:
    planes: Pixels  # the network's input
    truth: Pixels  # (2, rows, columns), from 0 to 255
    known: Pixels  # 1 where the truth is to be believed
    core: Floats  # for each cell: 1 in the middle of a signature, 0 outside any, and -1 in between


def _without_box(grey: Pixels) -> Pixels:
    """Some corpus scans keep edges of the box that they were signed in. Paint over marks that are nothing else."""
    paper = np.median(grey)
    inked = (grey < paper - 25).view(np.uint8)
    widened = cv2.dilate(inked, np.ones((3, 3), np.uint8))
    bars = np.ones((1, 91), np.uint8), np.ones((91, 1), np.uint8)
    ruled = np.maximum(*(cv2.morphologyEx(widened, cv2.MORPH_OPEN, bar) for bar in bars))
    count, labels = cv2.connectedComponents(widened)
    boxed = np.bincount(labels[ruled > 0], minlength=count) > 0.85 * np.bincount(labels.ravel())
    return np.where(boxed[np.asarray(labels, int)], np.uint8(paper), grey)


def _unruled(signature: Handwriting) -> Handwriting | None:
    """Take out every mark that holds a printed rule. Return None if the signature touches one."""
    darkness = np.pad(signature.darkness, 12)
    inked, ruled = (darkness > 0.25 * 255 * signature.level).view(np.uint8), np.zeros_like(darkness)
    for rule in find_rules(darkness, inked, signature.radius):
        rule.drawn(ruled, np.ones_like(rule.bare))
    if not ruled.any():
        return signature
    labels = np.asarray(cv2.connectedComponents(cv2.dilate(inked, np.ones((5, 5), np.uint8)))[1])
    boxed = np.isin(labels, labels[(ruled & inked) > 0])
    if np.count_nonzero(inked[boxed]) > 1.6 * np.count_nonzero(ruled & inked):
        return None
    return lifted(255 - darkness * ~boxed)


def _stored(grey: Pixels) -> Handwriting | None:
    found = lifted(grey)
    if not found or found.radius <= STORED_RADIUS_PX:
        return found
    return Handwriting(scaled(found.darkness, STORED_RADIUS_PX / found.radius), found.level, STORED_RADIUS_PX)


def _signatures(corpus: Path) -> list[Handwriting]:
    found = []
    for writer in split.writers(corpus, training=True):
        files = sorted(writer.glob("*/*"))
        for path in files[:: -(-len(files) // FILES_OF_A_WRITER)]:
            grey = np.asarray(Image.open(path).convert("L"))
            if corpus.name == "chinese":
                grey = grey[30:-30, 30:-30]
            signature = _stored(_without_box(grey) if corpus.name in ("cedar", "chinese") else grey)
            found.append(_unruled(signature) if signature and corpus.name in SIGNED_IN_BOXES else signature)
    return [one for one in found if one]


def gather(corpora: Path) -> Material:
    """Read the training half of the corpora."""
    generated = [_stored(np.asarray(Writer(seed).genuine(0))) for seed in GENERATED_SEEDS]
    signatures = [*(_signatures(corpora / name) for name in split.CORPORA), [one for one in generated if one]]
    shares, pages = np.array([*split.CORPORA.values(), GENERATED_SHARE]), split.letters(corpora, training=True)
    return Material(signatures, shares / shares.sum(), pages, split.stock(pages, training=True))


def _some_signature(material: Material, random: Generator, radius: float) -> Pixels:
    """Return a signature at some size, in another pen and slant, with its usual ink at 160."""
    corpus = material.signatures[random.choice(len(material.shares), p=material.shares)]
    signature = corpus[random.integers(len(corpus))]
    darkness = signature.darkness
    if random.random() < 0.3:
        broad = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (int(random.choice([2, 2, 3, 3, 4, 5, 7, 9])),) * 2)
        darkness = np.asarray(cv2.dilate(np.pad(darkness, 4), broad))
    zoom = radius / signature.radius
    stretch = random.lognormal(0, 0.12)
    size = max(2, round(darkness.shape[1] * zoom * stretch)), max(2, round(len(darkness) * zoom / stretch))
    cover = cv2.resize(darkness, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC).astype(np.float32)
    inked = cover[cover > 0.25 * cover.max()]
    cover *= 160 / max(float(np.quantile(inked, 0.65)), 1) if inked.size else 0
    if signature.level > 0.8 and random.random() < 0.6:  # a black-and-white scan has lost the pen's pressure
        cover *= 0.9 + 0.15 * smooth_noise(random, cover.shape, max(radius / 6, 2))
        cover *= 1 + random.uniform(0, 0.15) * smooth_noise(random, cover.shape, 1.5)
    return np.asarray(cover[:, :: random.choice([1, -1], p=[0.85, 0.15])].clip(0, 255), np.uint8)


def _sign(sheet: Sheet, cover: Pixels, centre: Floats, is_signature: bool = True) -> None:
    random = sheet.random
    turn = random.normal(0, 6) if random.random() < 0.85 or not is_signature else random.uniform(0, 360)
    level = log_uniform(random, 0.1, 0.3) if random.random() < 0.15 else random.uniform(0.25, 1)
    colour = BLUE if random.random() < 0.28 else sheet.some_colour(0.9)
    darkness = cv2.convertScaleAbs(sheet.pasted(cover, centre, turn), alpha=level * 255 / 160)
    sheet.write(np.asarray(darkness), level, colour, is_signature)


def _prose(material: Material, random: Generator, radius: float) -> Pixels:
    """Return some close lines of handwriting, whose words are signatures."""
    pitch, width = round(radius * random.uniform(0.9, 1.4)), round(radius * 11)
    block = np.zeros((pitch * random.integers(3, 6), width), np.uint8)
    for top in range(0, len(block) - pitch, pitch):
        left = 0
        while left < width:
            word = _some_signature(material, random, radius * random.uniform(0.7, 1))
            within = block[top : top + len(word), left : left + word.shape[1]]
            np.maximum(within, word[: len(within), : within.shape[1]], out=within)
            left += word.shape[1] + round(radius * 0.2)
    return block


def _simulated(material: Material, random: Generator) -> Exhibit:
    finer = random.choice([1, 1.5, 2], p=[0.75, 0.15, 0.1])  # than the network sees it
    radius = finer * (log_uniform(random, 18, 55) if random.random() < 0.3 else log_uniform(random, 55, 165))
    size = np.array([WIDTH, HEIGHT]) * finer
    cover, centre = _some_signature(material, random, radius), size * random.uniform(0.25, 0.75, 2)
    extent = np.array(cover.shape[::-1])
    sheet = Sheet(
        int(size[0]), int(size[1]), np.r_[centre - extent / 2, centre + extent / 2], radius, random, material.stock
    )
    sheet.paper *= 1 - random.uniform(0, 0.2) * np.array(sheet.some_colour(0.6), np.float32) * (random.random() < 0.3)
    scene = random.choice(["one", "several", "prose", "none"], p=[0.79, 0.11, 0.04, 0.06])
    if scene == "prose":
        _sign(sheet, _prose(material, random, finer * random.uniform(25, 50)), centre, is_signature=False)
    elif scene != "none":
        _sign(sheet, cover, centre)
    if scene == "several":
        for way in random.permutation([[1, 0], [-1, 0], [0, 1], [0, -1]])[: random.integers(1, 4)]:
            other = _some_signature(material, random, radius * random.uniform(0.7, 1.3))
            gap = sheet.in_radii(0.35, 1.5) if way[0] else sheet.in_radii(0.05, 1)
            apart = way * ((extent + other.shape[::-1]) / 2 + gap)
            _sign(sheet, other, centre + apart + random.normal(0, 0.1 * radius, 2))
    if scene == "none" or random.random() > CLEAN_SHARE:
        kinds, weights = list(CLUTTER), np.array(list(CLUTTER.values()))
        for kind in random.choice(len(kinds), random.choice([1, 2, 3], p=[0.6, 0.3, 0.1]), p=weights / weights.sum()):
            kinds[kind](sheet)
    return _as_copied(sheet.scan(), random, finer)


def _as_copied(exhibit: Exhibit, random: Generator, finer: float) -> Exhibit:
    if random.random() < 0.3:
        exhibit = replace(exhibit, pixels=np.asarray(cv2.GaussianBlur(exhibit.pixels, (0, 0), random.uniform(0.4, 1))))
    if random.random() < (0.35 if finer > 1 else 0.07):
        exhibit = damage.black_and_white(exhibit, random, random.uniform(0.35, 0.85))
        inked = cv2.dilate((exhibit.pixels[..., 0] < 128).view(np.uint8), np.ones((2, 2), np.uint8))
        exhibit = replace(exhibit, truth=exhibit.truth * np.asarray(inked, np.uint8)[..., None])
    elif random.random() < 0.15:
        exhibit = damage.shaded(exhibit, random)
    if random.random() < 0.06:
        height, width = exhibit.pixels.shape[:2]
        tilt = damage.seen_from(width, height, random.uniform(10, 45), random.uniform(0, 360))
        exhibit = exhibit.warped(tilt, (width, height))
    exhibit = exhibit.resized(WIDTH, HEIGHT)
    pixels, coarser = exhibit.pixels, random.uniform(0.4, 0.9) if random.random() < 0.12 else 1
    pixels = scaled(pixels, coarser)
    if random.random() < 0.35:
        pixels = damage.as_jpeg(pixels, int(random.integers(20, 90)))
    if random.random() < 0.4:
        pixels = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))
    return replace(exhibit, pixels=np.asarray(cv2.resize(pixels, (WIDTH, HEIGHT))))


def _on_a_letter(material: Material, random: Generator) -> tuple[Exhibit, Pixels]:
    """Return a window on a real letter, sometimes signed by somebody else, and which of its pixels are known."""
    letter = material.letters[random.integers(len(material.letters))]
    longest = log_uniform(random, 150, 700) if random.random() < 0.1 else log_uniform(random, 950, 2000)
    zoom, aim = longest / max(letter.cover.shape), random.random()
    if aim < 0.5 and len(letter.boxes):
        centre = letter.boxes[random.integers(len(letter.boxes))].reshape(2, 2).mean(0)
    elif aim < 0.85 and len(letter.others):
        centre = letter.others[random.integers(len(letter.others))]
    else:
        centre = random.uniform(0, letter.cover.shape[::-1])
    size = np.rint(np.array([WIDTH, HEIGHT]) / zoom).astype(int)
    turn = random.normal(0, 2) + random.choice([0, 90, 180, 270], p=[0.91, 0.03, 0.03, 0.03])
    matrix = cv2.getRotationMatrix2D(centre.tolist(), turn, 1)
    matrix[:, 2] += size * random.uniform(0.25, 0.75, 2) - centre
    cover = cv2.warpAffine(letter.cover, matrix, size.tolist())
    kinds = cv2.warpAffine(letter.kinds, matrix, size.tolist(), flags=cv2.INTER_NEAREST)
    corners = letter.boxes[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2) @ matrix[:, :2].T + matrix[:, 2]
    boxes = zoom * np.hstack([corners.min(1), corners.max(1)])
    signed_again = len(boxes) and longest > 700 and random.random() < 0.35
    if signed_again:
        for left, top, right, bottom in (boxes / zoom + [-8, -8, 8, 8]).clip(0).astype(int):
            cover[top:bottom, left:right] *= kinds[top:bottom, left:right] == letters.PRINTED
    layers = [cover * (kinds == kind) for kind in (letters.PRINTED, letters.WRITTEN)]
    printed, written, unknown = (
        np.asarray(cv2.resize(layer, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA))
        for layer in (*layers, cover - layers[0] - layers[1])
    )
    sheet = Sheet(WIDTH, HEIGHT, np.array([0.0, 0, WIDTH, HEIGHT]), 60, random, material.stock)
    strength = 1.0 if random.random() < 0.7 else random.uniform(0.5, 1)
    sheet.print(np.asarray(cv2.add(printed, unknown), np.uint8), strength)
    sheet.write((written * strength).astype(np.uint8), strength, BLACK, False)
    for box in boxes:
        if signed_again:
            radius = np.hypot(*(box[2:] - box[:2])) / 4 * random.uniform(0.6, 1.1)
            _sign(sheet, _some_signature(material, random, radius), box.reshape(2, 2).mean(0))
        else:
            sheet.boxes.append(box)
    exhibit = sheet.scan()
    if strength == 1:
        exhibit = replace(exhibit, pixels=np.asarray(cv2.convertScaleAbs(exhibit.pixels, alpha=1.15)))
    return exhibit, (cv2.dilate(unknown, np.ones((3, 3), np.uint8)) < 20).view(np.uint8)


def _core(boxes: Floats) -> Floats:
    y, x = (np.mgrid[: HEIGHT // CORE_CELL_PX, : WIDTH // CORE_CELL_PX] + 0.5) * CORE_CELL_PX
    core = np.zeros(x.shape, np.float32)
    for value, across, down in ((-1, 1.0, 0.85), (1, 0.85, 0.5)):
        for left, top, right, bottom in boxes:
            wide = np.abs(x - (left + right) / 2) <= max(across * (right - left), CORE_CELL_PX) / 2
            core[wide & (np.abs(y - (top + bottom) / 2) <= max(down * (bottom - top), CORE_CELL_PX) / 2)] = value
    return core


def sample(material: Material, random: Generator) -> Sample:
    if random.random() < LETTER_SHARE:
        exhibit, known = _on_a_letter(material, random)
    else:
        exhibit, known = _simulated(material, random), np.ones((HEIGHT, WIDTH), np.uint8)
    # A picture that is no multiple of the stride is padded, so its writing and its rules can end at a blank edge.
    rows, columns = np.array([HEIGHT, WIDTH]) - random.integers(32, size=2) * (random.random() < 0.5)
    truth = np.zeros((2, HEIGHT, WIDTH), np.uint8)
    truth[:, :rows, :columns] = exhibit.truth.transpose(2, 0, 1)[:, :rows, :columns]
    return Sample(network_input(exhibit.pixels[:rows, :columns]), truth, known, _core(exhibit.boxes))
