"""Weighing how much a group of handwriting looks like a signature, by its size, its shape and what is round it."""

import math
from functools import cache

import msgspec
import numpy as np

from sigverify_gui.base.arrays import Floats
from sigverify_gui.base.resources import resource
from sigverify_gui.imaging.detection.components import gaps
from sigverify_gui.imaging.detection.contents import PageContents
from sigverify_gui.imaging.detection.groups import Group

WEIGHTS = "ranking.json"  # a logistic model, which `python -m training.ranking` fits


def features(page: PageContents, group: Group) -> dict[str, float]:
    """Describe a group. Lengths are in hundredths of the page's side, and none depends on which way up it lies."""
    written = page.written
    box = group.box
    unit = math.sqrt(written.ink.size) / 100
    size = np.array(written.ink.shape[::-1])
    short, long = np.sort(box[2:] - box[:2]) / unit
    length = float(written.lengths[group.marks].sum()) / unit
    others = np.maximum(*gaps(box[None], written.boxes))[0] / unit
    to_letters = np.maximum(*gaps(box[None], page.letters))[0] / unit
    above = float(np.mean(page.letters[:, 3] < box[3])) if len(page.letters) else 1.0
    return {
        "core": math.log(group.sureness / (1.001 - group.sureness)),
        "length": min(math.log(length), math.log(60)),
        "long side": min(math.log(long), math.log(18)),
        "short side": min(math.log(short), math.log(5)),
        "too large": max(0.0, math.log(long * short / 300)),
        "squat": max(0.0, math.log(2 * short / long)),
        "intricacy": min(math.log(length / math.hypot(long, short)), math.log(3)),
        "handwriting near": math.log1p(float(written.lengths[(others < 4) & ~group.marks].sum()) / unit / length),
        "handwriting elsewhere": max(0.0, math.log(float(written.lengths.sum()) / unit / length / 6)),
        "type near": min(math.log1p(np.count_nonzero(to_letters < 2.5)), math.log(12)),
        "opening": max(0.0, 0.5 - above) * max(0.0, 1 - box[3] / size[1] / 0.45),  # a signature follows its text
        "edge": max(0.0, 0.06 - float(np.min([box[:2] / size, 1 - box[2:] / size]))) / 0.06,
    }


@cache
def _weights() -> dict[str, float]:
    return msgspec.json.decode(resource(WEIGHTS).read_bytes(), type=dict[str, float])


def signature_likeness(page: PageContents) -> Floats:
    """Return a score from 0 to 1 for each of a page's groups."""
    weights = _weights()
    sums = [sum(weights[name] * value for name, value in features(page, group).items()) for group in page.groups]
    return np.asarray(0.5 + 0.5 * np.tanh((np.array(sums) + weights["bias"]) / 2))
