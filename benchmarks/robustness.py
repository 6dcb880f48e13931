"""Measure how far scores move under changes to the questioned image that should not matter.

    python benchmarks/robustness.py [--method M] [--originals] [--writers N] CORPUS...

Drift is the mean absolute change in score, over the gap between the median genuine and forged scores.
"""

import argparse
import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from sigverify_gui.casework.case import Case
from sigverify_gui.casework.state import CaseState
from sigverify_gui.engine.finding import DEFAULT_METHOD, Terms
from sigverify_gui.engine.profile_file import default_profile
from sigverify_gui.evaluation.corpus import open_corpus
from sigverify_gui.imaging.source import Source
from sigverify_gui.retinas.rotation import half_turns

EACH_KIND = 4
LEVELS = np.arange(256)


def paper(image):
    return int(np.median(image))


def scaled(factor):
    return lambda image, _: image.resize([round(side * factor) for side in image.size], Image.Resampling.LANCZOS)


def inked(factor):
    return lambda image, _: image.point(list((paper(image) + factor * (LEVELS - paper(image))).clip(0, 255)))


def broader(image, _):
    """Half a pixel on each side of every stroke."""
    doubled = image.resize([2 * side for side in image.size], Image.Resampling.BILINEAR)
    return doubled.filter(ImageFilter.MinFilter(3)).reduce(2)


def photocopied(image, _):
    levels = np.asarray(image.filter(ImageFilter.GaussianBlur(0.6)), float)
    ink = np.median(levels[levels < (paper(image) + np.quantile(levels, 0.001)) / 2])
    return Image.fromarray(np.uint8(255) * (levels > paper(image) - 0.4 * (paper(image) - ink)))


CHANGES = {
    "margins": lambda image, _: ImageOps.expand(image, (150, 40, 60, 200), paper(image)),
    "white margins": lambda image, _: ImageOps.expand(image, 120, 255),
    "2/3 resolution": scaled(2 / 3),
    "2x resolution": scaled(2),
    "any turn": lambda image, turn: image.rotate(turn, Image.Resampling.BICUBIC, expand=True, fillcolor=paper(image)),
    "greyer paper": lambda image, _: image.point(lambda level: 0.8 * level),
    "whiter paper": lambda image, _: image.point(list((LEVELS * 258 / paper(image)).clip(0, 255))),
    "fainter ink": inked(0.6),
    "darker ink": inked(1.4),
    "broader pen": broader,
    "photocopy": photocopied,
}


def source(image):
    content = io.BytesIO()
    image.save(content, "PNG", compress_level=1)
    return Source.from_bytes("changed.png", content.getvalue())


def findings(writer, state, random):
    """Yield (genuine, turn, the finding as scanned, the finding under each change) for some of a writer's files."""
    count = 12 if len(writer.genuine) > 15 else 8
    genuine = [writer.genuine[index] for index in random.permutation(len(writer.genuine))]
    case = Case(state)
    case.add_references(map(Source.from_path, genuine[:count]))
    for path in genuine[count:][:EACH_KIND] + list(writer.forged[:EACH_KIND]):
        image, turn = Image.open(path).convert("L"), random.uniform(-180, 180)
        items = case.add_questioned([source(image), *(source(change(image, turn)) for change in CHANGES.values())])
        now = case.compute()
        yield path in genuine, turn, *(now.finding(item) for item in items)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--method", default=DEFAULT_METHOD)
    parser.add_argument("--originals", action="store_true")
    parser.add_argument("--writers", type=int, default=12)
    arguments = parser.parse_args()
    state = CaseState(default_profile(), default_profile().settings, Terms(arguments.method, arguments.originals))
    for corpus in map(open_corpus, arguments.corpora):
        random = np.random.default_rng(0)
        writers = [writer for writer in corpus.writers if writer.forged][-arguments.writers :]
        rows = [row for writer in writers for row in findings(writer, state, random)]
        genuine = np.array([row[0] for row in rows])
        scores = np.array([[finding.score for finding in row[2:]] for row in rows], float)
        gap = np.median(scores[genuine, 0]) - np.median(scores[~genuine, 0])
        drifts = np.nanmean(np.abs(scores[:, 1:] - scores[:, :1]), axis=0) / gap
        turned = 3 + list(CHANGES).index("any turn")
        misses = np.abs([half_turns(row[turned].rotation_deg + row[1] - row[2].rotation_deg) for row in rows])
        print(f"{corpus.name}: {len(rows)} signatures, {np.isnan(scores).sum()} changed images not assessed")
        print("  drift:", ", ".join(f"{name} {drift:.3f}" for name, drift in zip(CHANGES, drifts, strict=True)))
        within = (np.mean(misses[side] <= 3) for side in (genuine, ~genuine))
        print("  turn found within 3 degrees: {:.0%} of genuine, {:.0%} of forged".format(*within))


if __name__ == "__main__":
    main()
