"""A corpus under each condition, judged exactly as a case would judge it."""

import io
import math
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from sigverify_gui.base.arrays import Floats, Indices, Mask, Record
from sigverify_gui.base.errors import NotAssessable, SigverifyError
from sigverify_gui.base.messages import Message, message
from sigverify_gui.base.parallel import Progress, in_parallel, serial_blas, serial_opencv, silent
from sigverify_gui.engine.profile.file import fingerprint
from sigverify_gui.engine.profile.model import Profile, Tier
from sigverify_gui.engine.verification.finding import ComparisonOptions, Finding, applicable_tier, interpret
from sigverify_gui.engine.verification.guide import Guide, guided, guided_by_one_another
from sigverify_gui.engine.verification.verdict import OperatingPoint, decide
from sigverify_gui.engine.verification.writer import enrol, measure
from sigverify_gui.evaluation.cache import Arrays, cached
from sigverify_gui.evaluation.corpus import Corpus, CorpusWriter
from sigverify_gui.evaluation.exhibits.conditions import CLUTTER, CLUTTERED_REFERENCES, check_name, named, simulate
from sigverify_gui.evaluation.exhibits.sheet import lifted
from sigverify_gui.evaluation.exhibits.stock import Stock
from sigverify_gui.evaluation.protocol import Protocol
from sigverify_gui.fusion.ratios import cllr
from sigverify_gui.imaging.files.page import read_page
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import Ink, ink_or_reason
from sigverify_gui.imaging.region import SignatureRegion
from sigverify_gui.version import ENGINE_VERSION

ACCEPTED = 1
NO_VERDICT = 0
REJECTED = -1
LARGEST_RADIUS_PX = 500  # a larger signature is reduced first, since its sheet would take gigabytes
_STAGE = "Simulating exhibits"


@dataclass(frozen=True)
class ExhibitPlan:
    profile: Profile
    options: ComparisonOptions
    protocol: Protocol
    most: int = 4  # genuine signatures of each writer that are questioned in a draw, and as many forgeries


@dataclass(frozen=True)
class ExhibitTrials(Record):
    """One condition's trials."""

    writer: Indices
    signature: Indices  # the same in every draw and condition that questions one file
    genuine: Mask
    score: Floats  # NaN where there is none
    log10_lr: Floats  # NaN where none was given
    verdict: Indices  # at the profile's threshold of equal error rates

    @classmethod
    def pooled(cls, parts: Sequence["ExhibitTrials"]) -> "ExhibitTrials":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    @property
    def cllr(self) -> float:
        """The cost of the likelihood ratios. A ratio that was withheld counts as 1."""
        return cllr(np.nan_to_num(self.log10_lr), self.genuine)

    @property
    def wrong_by_10(self) -> float:
        """The larger of two shares: genuine signatures at 1/10 or less, and forgeries at 10 or more."""
        return float(max(np.mean(self.log10_lr[self.genuine] <= -1), np.mean(self.log10_lr[~self.genuine] >= 1)))


def exhibit_of(path: Path, condition: str, seed: int, stock: Stock) -> Source:
    """Return a file under a condition. The same pixels, condition and seed give the same exhibit.

    A file that cannot be put under the condition gives an unreadable source, so it never counts as treated.
    """
    source = Source.from_path(path)
    if condition == "clean":
        return source
    try:
        page = read_page(source)
    except NotAssessable:
        return source
    image = page.image.convert("L")
    grey = np.asarray(image)
    signature = None if page.one_of_several else lifted(grey)
    if signature and signature.radius > LARGEST_RADIUS_PX:
        signature = lifted(np.asarray(image.reduce(math.ceil(signature.radius / LARGEST_RADIUS_PX))))
    if signature is None:
        return Source(source.name, "", message("refusal.not-lifted"))
    random = np.random.default_rng([seed, zlib.crc32(condition.encode()), zlib.crc32(grey.tobytes())])
    content = io.BytesIO()
    Image.fromarray(simulate(signature, named(condition, random), random, stock).pixels).save(content, "PPM")
    return Source.from_bytes(source.name, content.getvalue())


class _Enrolled:
    def __init__(self, references: dict[int, tuple[SignatureRegion, Ink | Message]], plan: ExhibitPlan) -> None:
        inks = [ink for ink in guided_by_one_another(dict(references.values())).values() if isinstance(ink, Ink)]
        self.plan = plan
        self.guide = Guide.of(inks)
        self.model = enrol(inks, plan.profile.settings) if inks else None

    def judge(self, region: SignatureRegion, read: Ink | Message) -> tuple[float, float, int]:
        ink = guided(region, read, self.guide)
        profile = self.plan.profile
        finding = Finding()
        tier = None
        if self.model and isinstance(ink, Ink):
            applicable = applicable_tier(len(self.model.digests), profile.settings, profile, ENGINE_VERSION)
            measured = measure(ink, self.model, with_strokes=self.plan.options.method == "combined")
            finding = interpret(measured, self.model, applicable, self.plan.options)
            tier = applicable if isinstance(applicable, Tier) else None
        decision = decide(finding, tier, OperatingPoint()).decision
        score, ratio = (np.nan if value is None else value for value in (finding.score, finding.log10_lr))
        return score, ratio, {"accept": ACCEPTED, "none": NO_VERDICT, "reject": REJECTED}[decision]


@dataclass(frozen=True)
class _Draw:
    """One draw, as indices into a writer's files. Every condition uses the same draws."""

    clutter: dict[int, str]  # the references, each with the kind that it gets when they are cluttered
    questioned: list[int]
    clean: _Enrolled


class _Writer:
    """One writer's files, decoded only if some condition is not in the cache."""

    def __init__(self, writer: CorpusWriter, plan: ExhibitPlan, stock: Stock, heartbeat: Callable[[], None]) -> None:
        self.writer = writer
        self.plan = plan
        self.stock = stock
        self.heartbeat = heartbeat
        self.files = (*writer.genuine, *writer.forged)
        self._draws: list[_Draw] | None = None

    def read(self, index: int, condition: str) -> tuple[SignatureRegion, Ink | Message]:
        self.heartbeat()
        region = SignatureRegion(exhibit_of(self.files[index], condition, self.plan.protocol.seed, self.stock))
        return region, ink_or_reason(region)

    def _drawn(self) -> list[_Draw]:
        plan = self.plan
        genuine = range(len(self.writer.genuine))
        clean = {index: self.read(index, "clean") for index in genuine}
        usable = {ink.digest: index for index, (_, ink) in reversed(clean.items()) if isinstance(ink, Ink)}
        repeats = [index for index, (_, ink) in clean.items() if isinstance(ink, Ink) and usable[ink.digest] != index]
        distinct = [index for index in genuine if index not in repeats]
        random = np.random.default_rng([plan.protocol.seed, zlib.crc32(self.writer.name.encode())])
        draws = []
        for draw in plan.protocol.drawn(self.writer.name, distinct, sorted(usable.values())):
            if draw.later:
                continue
            self.heartbeat()
            asked = random.permutation(draw.questioned)[: plan.most].tolist()
            asked += random.permutation(range(len(genuine), len(self.files)))[: plan.most].tolist()
            kinds = np.resize(random.permutation(list(CLUTTER)), len(draw.references)).tolist()
            enrolled = _Enrolled({index: clean[index] for index in draw.references}, plan)
            draws.append(_Draw(dict(zip(draw.references, kinds, strict=True)), asked, enrolled))
        return draws

    def run(self, condition: str) -> Arrays:
        """Return `rows` of: the file's index, the score, the log10 ratio and the verdict."""
        if self._draws is None:
            self._draws = self._drawn()
        rows = []
        for draw in self._draws:
            enrolled = draw.clean
            treatment = condition
            if condition == CLUTTERED_REFERENCES:
                references = {index: self.read(index, kind) for index, kind in draw.clutter.items()}
                enrolled = _Enrolled(references, self.plan)
                treatment = "clean"
            rows += [(index, *enrolled.judge(*self.read(index, treatment))) for index in draw.questioned]
        return {"rows": np.array(rows, float).reshape(-1, 4)}


@serial_blas
@serial_opencv
def under_conditions(
    corpus: Corpus,
    conditions: Sequence[str],
    plan: ExhibitPlan,
    stock: Stock,
    progress: Progress = silent,
    cache: Path | None = None,
) -> dict[str, ExhibitTrials]:
    """Return each condition's trials. Genuine and forged signatures get the same treatment."""
    for condition in conditions:
        check_name(condition)
    writers = [writer for writer in corpus.writers if writer.forged]
    first_files = np.cumsum([0, *(len(writer.genuine) + len(writer.forged) for writer in writers)])
    finished: list[str] = []

    def heartbeat(*_: object) -> None:
        progress(_STAGE, len(finished), len(writers) * len(conditions))

    heartbeat()
    stocked = stock.fingerprint() if cache else None
    settings = "exhibits", fingerprint(plan.profile), stocked, plan.options, plan.protocol, plan.most

    def judge_writer(number: int) -> dict[str, ExhibitTrials]:
        writer = writers[number]
        signatures = _Writer(writer, plan, stock, heartbeat)
        content = writer.name, len(writer.genuine), [Source.from_path(file).sha256 for file in signatures.files]
        found = {}
        for condition in conditions:
            rows = cached(cache, (settings, content, condition), partial(signatures.run, condition))["rows"]
            file, score, ratio, verdict = rows.T
            signature = first_files[number] + file.astype(int)
            genuine = file < len(writer.genuine)
            owner = np.full(len(rows), number)
            found[condition] = ExhibitTrials(owner, signature, genuine, score, ratio, verdict.astype(int))
            finished.append(condition)
        return found

    done = list(in_parallel(judge_writer, range(len(writers)), _STAGE, heartbeat))
    if not any(len(trials.writer) for found in done for trials in found.values()):
        raise SigverifyError(f"No writer in {corpus.name} has both forgeries and enough genuine signatures.")
    return {condition: ExhibitTrials.pooled([found[condition] for found in done]) for condition in conditions}
