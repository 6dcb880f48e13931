"""Running protocols over corpora, one writer at a time."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sigverify_gui.base.cached import cached_property
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.messages import Message
from sigverify_gui.base.parallel import Progress, in_parallel, serial_blas, silent
from sigverify_gui.engine.profile.model import FINGERPRINT_DIGITS, REFERENCE_COUNTS
from sigverify_gui.engine.verification.aligned import Tracer, tracer
from sigverify_gui.engine.verification.evidence import RawScores
from sigverify_gui.engine.verification.guide import Guide, guided, guided_by_one_another
from sigverify_gui.engine.verification.matchers import all_features
from sigverify_gui.engine.verification.writer import Settings, WriterModel, enrol, match
from sigverify_gui.evaluation.cache import Arrays, cached
from sigverify_gui.evaluation.corpus import Corpus, CorpusWriter
from sigverify_gui.evaluation.exhibits.conditions import CALIBRATED, some_calibrated
from sigverify_gui.evaluation.exhibits.stock import Stock
from sigverify_gui.evaluation.exhibits.trials import exhibit_of
from sigverify_gui.evaluation.protocol import Drawn, Protocol
from sigverify_gui.evaluation.trials import Draw, Kind, Problem, Trials, stacked
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import Ink, ink_or_reason
from sigverify_gui.imaging.region import SignatureRegion
from sigverify_gui.imaging.separation.network import serial_opencv

POOR_REFERENCES_SHARE = 0.25  # of the writers
_stock = cache(Stock)
_RAW = "raw "  # before the name of each raw score, in the cache
_OF_A_DRAW = "references", "own", "ink"


@dataclass(frozen=True)
class _ScoredWriter:
    """One writer under each protocol. The arrays index `files`."""

    corpus: str
    writer: str
    files: tuple[Path, ...]
    kinds: tuple[Kind, ...]
    fingerprints: list[str]
    arrays: list[Arrays]


@dataclass(frozen=True)
class _Read:
    """A picture, and its ink or why it has none."""

    region: SignatureRegion
    ink: Ink | Message

    @cached_property
    def _traced(self) -> Tracer:
        assert isinstance(self.ink, Ink)
        return tracer(self.ink)

    def against(self, model: WriterModel, guide: Guide | None) -> RawScores | None:
        ink = guided(self.region, self.ink, guide)
        return match(ink, self._traced if ink is self.ink else tracer(ink), model)[1] if isinstance(ink, Ink) else None


class _Round(NamedTuple):
    draw: Drawn
    references: list[_Read]
    asked: list[tuple[int, int, _Read]]  # each one's index among the files, and its condition's


class _Signatures:
    """One writer's files, decoded only if some protocol is not in the cache."""

    def __init__(self, writer: CorpusWriter, strangers: Sequence[Path]) -> None:
        self.name = writer.name
        self.files = (*writer.genuine, *writer.forged, *strangers)
        counts = len(writer.genuine), len(writer.forged), len(strangers)
        self.kinds = tuple(kind for kind, count in zip(Kind, counts, strict=True) for _ in range(count))
        self.sources = [Source.from_path(path) for path in self.files]
        self._read: tuple[dict[int, _Read], list[str]] | None = None
        self._exhibits: dict[tuple[int, str], _Read] = {}

    def _read_all(self) -> tuple[dict[int, _Read], list[str]]:
        """Return each file that takes part, and what was wrong with the files."""
        scans: dict[int, _Read] = {}
        first_with: dict[str, int] = {}
        problems = []
        for index, (source, kind) in enumerate(zip(self.sources, self.kinds, strict=True)):
            ink = ink_or_reason(source)
            if isinstance(ink, Ink) and first_with.setdefault(ink.digest, index) == index:
                scans[index] = _Read(SignatureRegion(source), ink)
            elif kind == Kind.RANDOM:  # it is reported with its own writer
                continue
            elif isinstance(ink, Message):
                scans[index] = _Read(SignatureRegion(source), ink)
                problems.append(str(ink))
            else:  # questioning a copy of a reference would flatter the result
                problems.append(
                    f"{source.name}: left out, as it is the same image as {self.sources[first_with[ink.digest]].name}."
                )
        return scans, problems

    def _exhibit(self, index: int, condition: str, seed: int) -> _Read:
        """Return a file under a condition. It is simulated once, for all the protocols."""
        if (index, condition) not in self._exhibits:
            region = SignatureRegion(exhibit_of(self.files[index], condition, seed, _stock()))
            self._exhibits[index, condition] = _Read(region, ink_or_reason(region))
        return self._exhibits[index, condition]

    def _rounds(self, protocol: Protocol, scans: dict[int, _Read]) -> Iterator[_Round]:
        """Yield each enrolment. The last also questions the exhibits, and some writers repeat it on poor references."""
        random = np.random.default_rng([protocol.seed, zlib.crc32(self.name.encode())])
        genuine, forged, strangers = ([index for index in scans if self.kinds[index] == kind] for kind in Kind)
        draws = protocol.drawn(self.name, genuine, [index for index in genuine if isinstance(scans[index].ink, Ink)])
        conditions, spoilt = [some_calibrated(random) for _ in self.files], random.random() < POOR_REFERENCES_SHARE
        order = random.permutation(len(self.files))
        for draw in draws:
            sides = [sorted(side, key=lambda index: order[index]) for side in (draw.questioned, forged)]
            some = (side if protocol.most is None else random.permutation(side)[: protocol.most] for side in sides)
            asked = [(index, 0, scans[index]) for index in (*sorted(chain(*some)), *strangers)]
            for index in chain(*(side[: protocol.exhibits] for side in sides)) if draw is draws[-1] else ():
                exhibit = self._exhibit(index, conditions[index], protocol.seed)
                asked.append((index, 1 + [*CALIBRATED].index(conditions[index]), exhibit))
            yield _Round(draw, [scans[index] for index in draw.references], asked)
        if draws and protocol.exhibits and spoilt:
            alike = order[0] % 2  # all the references are under one condition, as when they come in one bundle
            poor = [self._exhibit(index, conditions[0 if alike else index], protocol.seed) for index in draw.references]
            asked = [
                (index, 1 + len(CALIBRATED), scans[index]) for side in sides for index in side[: protocol.exhibits]
            ]
            yield _Round(draw, poor, asked)

    def run(self, protocol: Protocol, settings: Settings, progress: Progress) -> Arrays:
        scans, problems = self._read = self._read or self._read_all()
        arrays: Arrays = {"problems": np.array(problems, str)}
        later, rows, scores = list[bool](), [], []
        for draw, known, asked in self._rounds(protocol, scans):
            together = guided_by_one_another({one.region: one.ink for one in known})
            references = [ink for ink in together.values() if isinstance(ink, Ink)]
            if not references:
                continue
            model, guide, number = enrol(references, settings, progress), Guide.of(references), len(later)
            enough = len(model.digests) >= REFERENCE_COUNTS[0]  # second scans of one signature count once
            raw = [read.against(model, guide) if enough else None for _, _, read in asked]
            rows += [
                (number, index, bool(one), condition) for (index, condition, _), one in zip(asked, raw, strict=True)
            ]
            scores += [one or _unscored(model, references[0]) for one in raw]
            own = np.array(draw.references), model.retinas.distances, model.retinas.ink_px
            arrays |= {f"{name}{number}": values for name, values in zip(_OF_A_DRAW, own, strict=True)}
            later.append(draw.later)
        return (
            arrays
            | {"rows": np.array(rows), "later": np.array(later, bool)}
            | ({f"{_RAW}{name}": values for name, values in stacked(scores).scores.items()} if scores else {})
        )


def _unscored(model: WriterModel, reference: Ink) -> RawScores:
    """Return NaN in the shape of every score."""
    shaped = match(reference, tracer(reference), model)[1]
    return RawScores({name: np.full(np.shape(values), np.nan) for name, values in shaped.scores.items()})


def _strangers(corpus: Corpus, index: int, count: int) -> list[Path]:
    """Return one genuine signature from each of the next few writers."""
    following = (corpus.writers[(index + step) % len(corpus.writers)] for step in range(1, len(corpus.writers)))
    return list(islice((one.genuine[index % len(one.genuine)] for one in following if one.genuine), count))


@serial_blas
@serial_opencv
def score(
    corpora: Sequence[Corpus],
    protocols: Sequence[Protocol],
    settings: Settings,
    cache: Path | None = None,
    progress: Progress = silent,
) -> list[Trials | None]:
    """Return the trials of each protocol; None for one that no writer has enough signatures for."""
    if len({corpus.name for corpus in corpora}) < len(corpora):
        raise SigverifyError("Two of the corpora have the same name, so their results could not be told apart.")
    tasks = [(corpus, index) for corpus in corpora for index in range(len(corpus.writers))]
    writers: list[_ScoredWriter] = []
    stage = "Scoring writers"

    def one_writer(task: tuple[Corpus, int]) -> _ScoredWriter:
        corpus, index = task
        signatures = _Signatures(
            corpus.writers[index], _strangers(corpus, index, max(one.strangers for one in protocols))
        )
        content = signatures.name, [(source.name, source.sha256) for source in signatures.sources], signatures.kinds
        inputs = content, settings, list(all_features())  # a new matcher's scores are in no earlier file
        heartbeat: Progress = lambda *_: progress(stage, len(writers), len(tasks))  # noqa: E731  # so that a cancel is prompt
        arrays = [
            cached(cache, (inputs, protocol), partial(signatures.run, protocol, settings, heartbeat))
            for protocol in (
                replace(one.shared_among(len(corpus.writers)), sittings=one.sittings and corpus.in_order)
                for one in protocols
            )
        ]
        fingerprints = [source.sha256[:FINGERPRINT_DIGITS] for source in signatures.sources]
        return _ScoredWriter(corpus.name, signatures.name, signatures.files, signatures.kinds, fingerprints, arrays)

    for writer in in_parallel(one_writer, tasks, stage, progress):
        writers.append(writer)
    return [_gathered(writers, index, protocol) for index, protocol in enumerate(protocols)]


def _gathered(writers: Sequence[_ScoredWriter], which: int, protocol: Protocol) -> Trials | None:
    corpora = list(dict.fromkeys(writer.corpus for writer in writers))
    files: list[Path] = []
    draws: list[Draw] = []
    owners: dict[str, str] = {}
    columns, raw, problems = [], [], []
    for number, writer in enumerate(writers):
        arrays, names = writer.arrays[which], (writer.corpus, writer.writer)
        problems += [Problem(*names, message) for message in arrays["problems"].tolist()]
        genuine = [one for one, kind in zip(writer.fingerprints, writer.kinds, strict=True) if one and not kind]
        # The same person under two names would be fitted on and tested as two.
        if twin := next((owners[one] for one in genuine if one in owners), None):
            problems.append(Problem(*names, f"Left out: it has genuine files of writer {twin}.", whole_writer=True))
        elif len(arrays["rows"]):
            draw, file, assessed, condition = arrays["rows"].T
            indices = np.full((2, len(file)), [[corpora.index(writer.corpus)], [number]])
            later, kinds = arrays["later"][draw], np.array(writer.kinds)[file]
            columns.append([kinds, assessed, later, condition, *indices, draw + len(draws), file + len(files)])
            raw.append(RawScores({name.removeprefix(_RAW): arrays[name] for name in arrays if name.startswith(_RAW)}))
            for one in range(len(arrays["later"])):
                references, own, ink = (arrays[f"{name}{one}"] for name in _OF_A_DRAW)
                owners.update({writer.fingerprints[index]: writer.writer for index in references})
                draws.append(Draw(*names, one + 1, tuple(writer.files[index] for index in references), own, ink))
        else:
            message = f"Left out: more than {protocol.references} usable genuine signatures are needed."
            problems.append(Problem(*names, message, whole_writer=True))
        files += writer.files
    if not columns:
        return None
    kind, assessed, later, condition, corpus, owner, draw, file = np.hstack(columns)
    fingerprints = tuple(sorted({one for writer in writers for one in writer.fingerprints if one}))
    return Trials(
        stacked(raw, join=True), kind, assessed > 0, later > 0, condition, corpus, owner, draw, file,
        np.arange(len(kind)), tuple(corpora), tuple(draws), tuple(files), fingerprints, tuple(problems),
    )  # fmt: skip
