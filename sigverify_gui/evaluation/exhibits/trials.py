"""A corpus under each condition, judged exactly as a case would judge it."""

import io
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from sigverify_gui.base.arrays import Floats, Indices, Mask, Record
from sigverify_gui.base.errors import NotAssessable, SigverifyError
from sigverify_gui.base.work import Progress, in_parallel, serial_blas, silent
from sigverify_gui.engine.finding import Finding, Terms, applicable_tier, interpret
from sigverify_gui.engine.guide import Guide, guided, guided_by_one_another
from sigverify_gui.engine.profile import Profile, Tier
from sigverify_gui.engine.verdict import OperatingPoint, decide
from sigverify_gui.engine.writer import enrol, measure
from sigverify_gui.evaluation.corpus import Corpus, CorpusWriter
from sigverify_gui.evaluation.exhibits.conditions import CLUTTER, named, simulate
from sigverify_gui.evaluation.exhibits.sheet import lifted
from sigverify_gui.evaluation.exhibits.stock import Stock
from sigverify_gui.evaluation.protocol import Protocol
from sigverify_gui.fusion.ratios import cllr
from sigverify_gui.imaging.cutting import Cutting
from sigverify_gui.imaging.files.page import read_page
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import Ink, ink_or_reason
from sigverify_gui.imaging.separation.network import serial_opencv
from sigverify_gui.version import ENGINE_VERSION

CLUTTERED_REFERENCES = "cluttered-references"
"""Stands for clean questioned signatures, against references that are each under another kind of clutter."""

ACCEPTED, NO_VERDICT, REJECTED = 1, 0, -1


@dataclass(frozen=True)
class ExhibitPlan:
    profile: Profile
    terms: Terms
    protocol: Protocol
    most: int = 4  # genuine signatures of each writer that are questioned, and as many forgeries


@dataclass(frozen=True)
class ExhibitTrials(Record):
    """One condition's trials."""

    writer: Indices
    genuine: Mask
    score: Floats  # NaN where there is none
    log10_lr: Floats  # NaN where none was given
    verdict: Indices  # at equal error rates

    @property
    def cllr(self) -> float:
        """A ratio that was withheld counts as 1."""
        return cllr(np.nan_to_num(self.log10_lr), self.genuine)

    @property
    def wrong_by_10(self) -> float:
        """The larger of two shares: genuine signatures at 1/10 or less, and forgeries at 10 or more."""
        return float(max(np.mean(self.log10_lr[self.genuine] <= -1), np.mean(self.log10_lr[~self.genuine] >= 1)))


def exhibit_of(path: Path, condition: str, seed: int, stock: Stock) -> Source:
    """Return a file under a condition. The same pixels, condition and seed give the same exhibit."""
    source = Source.from_path(path)
    try:
        grey = np.asarray(read_page(source).image.convert("L"))
    except NotAssessable:
        return source
    signature = lifted(grey)
    if condition == "clean" or signature is None:
        return source
    random = np.random.default_rng([seed, zlib.crc32(condition.encode()), zlib.crc32(grey.tobytes())])
    content = io.BytesIO()
    Image.fromarray(simulate(signature, named(condition, random), random, stock).pixels).save(content, "PPM")
    return Source.from_bytes(source.name, content.getvalue())


class _Writer:
    def __init__(self, writer: CorpusWriter, plan: ExhibitPlan, stock: Stock) -> None:
        self.writer, self.plan, self.stock = writer, plan, stock
        self.files = (*writer.genuine, *writer.forged)

    def read(self, index: int, condition: str) -> tuple[Cutting, Ink | str]:
        cutting = Cutting(exhibit_of(self.files[index], condition, self.plan.protocol.seed, self.stock))
        return cutting, ink_or_reason(cutting)

    def rows(self, conditions: Sequence[str], progress: Progress) -> dict[str, list[tuple[float, ...]]]:
        """Return, for each condition, rows of: genuine, score, log10 ratio and verdict."""
        plan, genuine = self.plan, range(len(self.writer.genuine))
        clean = {index: self.read(index, "clean") for index in genuine}
        usable = {ink.digest: index for index, (_, ink) in reversed(clean.items()) if isinstance(ink, Ink)}
        repeats = [index for index, (_, ink) in clean.items() if isinstance(ink, Ink) and usable[ink.digest] != index]
        distinct = [index for index in genuine if index not in repeats]
        draws = plan.protocol.drawn(self.writer.name, distinct, sorted(usable.values()))
        random = np.random.default_rng([plan.protocol.seed, zlib.crc32(self.writer.name.encode())])
        rows: dict[str, list[tuple[float, ...]]] = {condition: [] for condition in conditions}
        for draw in (one for one in draws if plan.protocol.earliest or not one.later):
            asked = random.permutation(draw.questioned)[: plan.most].tolist()
            asked += random.permutation(range(len(genuine), len(self.files)))[: plan.most].tolist()
            kinds = np.resize(random.permutation(list(CLUTTER)), len(draw.references)).tolist()
            usual = _Enrolled({index: clean[index] for index in draw.references}, plan)
            for condition in conditions:
                progress("", 0, 0)
                enrolled, treatment = usual, condition
                if condition == CLUTTERED_REFERENCES:
                    references = dict(zip(draw.references, map(self.read, draw.references, kinds), strict=True))
                    enrolled, treatment = _Enrolled(references, plan), "clean"
                rows[condition] += [
                    (index in genuine, *enrolled.judge(*self.read(index, treatment))) for index in asked
                ]
        return rows


class _Enrolled:
    def __init__(self, references: dict[int, tuple[Cutting, Ink | str]], plan: ExhibitPlan) -> None:
        inks = [ink for ink in guided_by_one_another(dict(references.values())).values() if isinstance(ink, Ink)]
        self.plan, self.guide = plan, Guide.of(inks)
        self.model = enrol(inks, plan.profile.settings) if inks else None

    def judge(self, cutting: Cutting, read: Ink | str) -> tuple[float, float, int]:
        ink, profile = guided(cutting, read, self.guide), self.plan.profile
        finding, tier = Finding(), None
        if self.model and isinstance(ink, Ink):
            applicable = applicable_tier(len(self.model.digests), profile.settings, profile, ENGINE_VERSION)
            measured = measure(ink, self.model, with_strokes=self.plan.terms.method == "combined")
            finding = interpret(measured, self.model, applicable, self.plan.terms)
            tier = applicable if isinstance(applicable, Tier) else None
        decision = decide(finding, tier, OperatingPoint()).decision
        score, ratio = (np.nan if value is None else value for value in (finding.score, finding.log10_lr))
        return score, ratio, {"accept": ACCEPTED, "none": NO_VERDICT, "reject": REJECTED}[decision]


@serial_blas
@serial_opencv
def under_conditions(
    corpus: Corpus, conditions: Sequence[str], plan: ExhibitPlan, stock: Stock, progress: Progress = silent
) -> dict[str, ExhibitTrials]:
    """Return each condition's trials. Genuine and forged signatures get the same treatment."""
    for condition in set(conditions) - {CLUTTERED_REFERENCES}:
        named(condition, np.random.default_rng(0))
    writers, stage = [writer for writer in corpus.writers if writer.forged], "Simulating exhibits"
    done: list[dict[str, list[tuple[float, ...]]]] = []

    def one_writer(writer: CorpusWriter) -> dict[str, list[tuple[float, ...]]]:
        return _Writer(writer, plan, stock).rows(conditions, lambda *_: progress(stage, len(done), len(writers)))

    for rows in in_parallel(one_writer, writers, stage, progress):
        done.append(rows)
    trials = {}
    for condition in conditions:
        table = np.array([(number, *row) for number, rows in enumerate(done) for row in rows[condition]], float)
        if not len(table):
            raise SigverifyError(f"No writer in {corpus.name} has both forgeries and enough genuine signatures.")
        writer, genuine, score, ratio, verdict = table.T
        trials[condition] = ExhibitTrials(writer.astype(int), genuine > 0, score, ratio, verdict.astype(int))
    return trials
