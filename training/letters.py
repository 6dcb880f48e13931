"""Real letters with boxes round their signatures, and what can safely be said of their pixels."""

from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
from PIL import Image

from sigverify_gui.base.arrays import Floats, Indices, Mask, Pixels
from sigverify_gui.evaluation.exhibits.stock import RealPrint

LONGEST_PX = 2000
PAPER, PRINTED, WRITTEN, UNKNOWN = range(4)


@dataclass(frozen=True)
class Letter:
    cover: Pixels  # 255 is ink
    kinds: Pixels  # for each pixel, one of the four above. They are model-labelled, from the marks' sizes and places
    boxes: Floats  # of the signatures
    others: Floats  # (x, y) of the large marks that are no signature
    print: RealPrint


def zones(page: Path, kind: str = "DLSignature") -> Floats:
    """Return the left, top, right and bottom of a page's labelled zones."""
    found = ElementTree.parse(page.with_suffix(".xml")).iterfind(f".//*[@gedi_type='{kind}']")
    places = np.array([[float(zone.attrib[key]) for key in ("col", "row", "width", "height")] for zone in found])
    places = places.reshape(-1, 4)
    return np.hstack([places[:, :2], places[:, :2] + places[:, 2:]])


def _in_rows(boxes: Indices, tallest: float) -> Mask:
    """Say which boxes share a baseline with three close neighbours of their own height, as only type does."""
    left, top, right, bottom = boxes.T
    height, typed = bottom - top, np.zeros(len(boxes), bool)
    letters = np.flatnonzero((height >= 6) & (height <= tallest))
    for one in letters:
        level = letters[np.abs(bottom[letters] - bottom[one]) <= 1]
        alike = np.abs(np.log(height[level] / height[one])) < 0.45
        near = np.maximum(left[level] - right[one], left[one] - right[level]) < 4 * height[one]
        typed[one] = np.count_nonzero(alike & near) > 3
    return typed


def _inside(boxes: Indices, areas: Floats) -> Mask:
    centres = (boxes[:, None, :2] + boxes[:, None, 2:]) / 2
    within = np.asarray((areas[:, :2] <= centres) & (centres <= areas[:, 2:]))
    return np.asarray(np.any(np.all(within, axis=2), axis=1))


def read_letter(path: Path) -> Letter:
    grey = np.asarray(Image.open(path).convert("L"))
    zoom = min(1.0, LONGEST_PX / max(grey.shape))
    cover = np.asarray(cv2.resize(255 - grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA))
    signatures, logos = zoom * zones(path), zoom * zones(path, "DLLogo")
    _, labels, stats, _ = cv2.connectedComponentsWithStats((cover > 64).view(np.uint8))
    sizes, areas = np.asarray(stats[1:, 2:4], int), stats[1:, 4]
    boxes = np.hstack([stats[1:, :2], stats[1:, :2] + sizes])
    signed, tallest = _inside(boxes, signatures), max(cover.shape) / 50
    level, sideways = _in_rows(boxes, tallest), _in_rows(boxes[:, [1, 0, 3, 2]], tallest)
    letter_px = float(np.median(sizes[level, 1])) if level.any() else tallest / 3

    def painted(marks: Mask) -> Pixels:
        return np.asarray(np.r_[False, marks][labels], np.uint8)

    reach = np.ones((3, round(5 * letter_px)), np.uint8)
    rows = cv2.max(cv2.dilate(painted(level), reach), cv2.dilate(painted(sideways & ~level & ~signed), reach.T))
    in_a_row = np.bincount(labels[rows > 0], minlength=len(boxes) + 1)[1:] > 0.7 * areas
    large = sizes[:, 1] > 2.2 * letter_px
    solid = areas > 0.55 * sizes.prod(1)  # a hole, a black border or a rule
    printed = level | (~signed & ((in_a_row & ~large) | _inside(boxes, logos) | (solid & (sizes.max(1) > 20))))
    kinds = np.where(cover > 0, UNKNOWN, PAPER).astype(np.uint8)
    kinds[cv2.dilate(painted(printed), np.ones((3, 3), np.uint8)) > 0] = PRINTED
    kinds[painted(signed & large & ~printed) > cv2.dilate(rows, reach)] = WRITTEN
    kinds[cover == 0] = PAPER
    centres = (boxes[:, :2] + boxes[:, 2:]) // 2
    real = RealPrint(cover * (kinds == PRINTED), centres[level] if level.sum() > 100 else centres[:0], letter_px)
    return Letter(cover, kinds, signatures, centres[large & ~signed & (sizes[:, 0] > letter_px)].astype(float), real)
