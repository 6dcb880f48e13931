"""Measure what tracings, pastes, other names and another pen are given, on writers that nothing was fitted on.

python -m benchmarks.explanations CORPORA --cache FOLDER
"""

import argparse
import io
import zlib
from collections import defaultdict

import numpy as np
from PIL import Image

from benchmarks import unseen
from sigverify_gui.base.messages import Message
from sigverify_gui.base.parallel import in_parallel
from sigverify_gui.engine.verification.finding import ComparisonOptions, Finding, interpret
from sigverify_gui.engine.verification.guide import Guide, guided
from sigverify_gui.engine.verification.writer import enrol, measure
from sigverify_gui.evaluation.corpus import open_corpus
from sigverify_gui.evaluation.exhibits.imitations import doodle, pasted, traced, typed
from sigverify_gui.evaluation.exhibits.stock import Stock
from sigverify_gui.fusion.ratios import cllr
from sigverify_gui.fusion.roc import roc
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import Ink, ink_or_reason, read_ink
from sigverify_gui.imaging.region import SignatureRegion

REFERENCES, EACH_KIND, SHEET = 8, 3, 8
CHECKS = {"copy", "drawn-line"}


def grey(path):
    return np.asarray(Image.open(path).convert("L"))


class Known:
    def __init__(self, paths, profile):
        self.inks = [ink for ink in map(ink_or_reason, map(Source.from_path, paths)) if isinstance(ink, Ink)]
        self.model, self.guide, self.tier = enrol(self.inks, profile.settings), Guide.of(self.inks), profile.tiers[0]

    def finding(self, pixels, originals=False):
        content = io.BytesIO()
        Image.fromarray(pixels).save(content, "PPM")
        region = SignatureRegion(Source.from_bytes("item", content.getvalue()))
        ink = guided(region, ink_or_reason(region), self.guide)
        if isinstance(ink, Message):
            return Finding(ink)
        return interpret(measure(ink, self.model), self.model, self.tier, ComparisonOptions(originals=originals))


def items(writer, other, profile, stock):
    """Yield the kind and the finding of each item that one writer's references are shown."""
    random = np.random.default_rng(zlib.crc32(writer.name.encode()))
    files = [writer.genuine[index] for index in random.permutation(len(writer.genuine))]
    known, rest = Known(files[:REFERENCES], profile), files[REFERENCES:]
    pictures = [("genuine", grey(path)) for path in rest] + [("skilled forgery", grey(path)) for path in writer.forged]
    for number, outside in enumerate(rest[:EACH_KIND]):
        pictures += {
            "tracing of a reference": traced(known.inks[number], random),
            "distorted paste of a reference": pasted(grey(files[number]), random),
            "tracing of a signature outside the case": traced(read_ink(Source.from_path(outside)), random),
            "typed name": typed(stock, random),
            "doodle": doodle(random),
            "mirror image": grey(outside)[:, ::-1],
            "another person's signature": grey(other.genuine[number]),
        }.items()
    return [(kind, known.finding(pixels)) for kind, pixels in pictures]


def other_explanations(root, cache):
    corpus, stock, found = unseen.unseen_writers(root), Stock(), defaultdict(list)
    profile = unseen.profile_without(corpus, root, cache)
    pairs = list(zip(corpus.writers, corpus.writers[1:] + corpus.writers[:1], strict=True))
    for results in in_parallel(lambda pair: items(*pair, profile, stock), pairs):
        for kind, finding in results:
            found[kind].append(finding)
    print(f"{'':40} items  10 for the writer  10 for imitation  alarm or drawn  unlike")
    for kind, findings in found.items():
        ratios, codes = (
            np.array([one.log10_lr or 0 for one in findings]),
            [{caveat.code for caveat in one.caveats} for one in findings],
        )
        shares = np.mean(
            [ratios >= 1, ratios <= -1, [bool(one & CHECKS) for one in codes], ["unlike" in one for one in codes]],
            axis=1,
        )
        print(f"{kind:40} {len(findings):5} {shares[0]:18.1%} {shares[1]:17.1%} {shares[2]:15.1%} {shares[3]:7.1%}")


def another_pen(root, cache):
    """Each of a writer's sheets gives the references in turn. The other sheets and the forgeries are questioned."""
    corpus, rows = open_corpus(root / "ssbi"), []
    profile = unseen.profile_without(corpus, root, cache)
    for writer in corpus.writers:
        for first in range(0, len(writer.genuine), SHEET):
            sheet = writer.genuine[first : first + SHEET]
            known = Known(sheet, profile)
            for path in (one for one in (*writer.genuine, *writer.forged) if one not in sheet):
                findings = [known.finding(grey(path), originals) for originals in (False, True)]
                rows.append([(path in writer.genuine, one.score, one.log10_lr) for one in findings])
    for name, table in zip(("undeclared", "originals"), np.array(rows, float).transpose(1, 2, 0), strict=True):
        genuine, ratios = table[0] > 0, np.nan_to_num(table[2])
        scores = np.where(np.isnan(table[1]), np.where(genuine, -np.inf, np.inf), table[1])
        print(
            f"Another pen, {name}: {len(rows)} trials, EER {roc(scores, genuine).eer:.1%}, "
            f"Cllr {cllr(ratios, genuine):.2f}, "
            f"genuine at 1/10 {np.mean(ratios[genuine] <= -1):.1%}, forged at 10 {np.mean(ratios[~genuine] >= 1):.1%}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    unseen.add_arguments(parser)
    options = parser.parse_args()
    other_explanations(options.corpora, options.cache)
    another_pen(options.corpora, options.cache)
