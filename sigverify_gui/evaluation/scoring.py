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
from sigverify_gui.base.parallel import Progress, in_parallel, serial_blas, serial_opencv, silent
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

POOR_REFERENCES_SHARE = 0.25  # of the writers
_stock = cache(Stock)
_RAW_PREFIX = "raw "  # before the name of each raw score, in the cache
_DRAW_ARRAYS = "references", "own", "ink"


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
class _Picture:
    """A signature's region, and its ink or why it has none."""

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
    references: list[_Picture]
    asked: list[tuple[int, int, _Picture]]  # (index among the files, index of the condition, picture)


class _Signatures:
    """One writer's files, decoded only if some protocol is not in the cache."""

    def __init__(self, writer: CorpusWriter, strangers: Sequence[Path]) -> None:
        self.name = writer.name
        self.files = (*writer.genuine, *writer.forged, *strangers)
        counts = len(writer.genuine), len(writer.forged), len(strangers)
        self.kinds = tuple(kind for kind, count in zip(Kind, counts, strict=True) for _ in range(count))
        self.sources = [Source.from_path(path) for path in self.files]
        self._read: tuple[dict[int, _Picture], list[str]] | None = None
        self._exhibits: dict[tuple[int, str], _Picture] = {}

    def _read_all(self) -> tuple[dict[int, _Picture], list[str]]:
        """Return each file that takes part, and what was wrong with the files."""
        scans: dict[int, _Picture] = {}
        first_with: dict[str, int] = {}
        problems = []
        for index, (source, kind) in enumerate(zip(self.sources, self.kinds, strict=True)):
            ink = ink_or_reason(source)
            if isinstance(ink, Ink) and first_with.setdefault(ink.digest, index) == index:
                scans[index] = _Picture(SignatureRegion(source), ink)
            elif kind == Kind.RANDOM:  # it is reported with its own writer
                continue
            elif isinstance(ink, Message):
                scans[index] = _Picture(SignatureRegion(source), ink)
                problems.append(str(ink))
            else:  # questioning a copy of a reference would flatter the result
                problems.append(
                    f"{source.name}: left out, as it is the same image as {self.sources[first_with[ink.digest]].name}."
                )
        return scans, problems

    def _exhibit(self, index: int, condition: str, seed: int) -> _Picture:
        """Return a file under a condition. It is simulated once, for all the protocols."""
        if (index, condition) not in self._exhibits:
            region = SignatureRegion(exhibit_of(self.files[index], condition, seed, _stock()))
            self._exhibits[index, condition] = _Picture(region, ink_or_reason(region))
        return self._exhibits[index, condition]

    def _rounds(self, protocol: Protocol, scans: dict[int, _Picture]) -> Iterator[_Round]:
        """Yield each enrolment. The last also questions the exhibits, and some writers repeat it on poor references."""
        random = np.random.default_rng([protocol.seed, zlib.crc32(self.name.encode())])
        genuine, forged, strangers = ([index for index in scans if self.kinds[index] == kind] for kind in Kind)
        draws = protocol.drawn(self.name, genuine, [index for index in genuine if isinstance(scans[index].ink, Ink)])
        conditions = [some_calibrated(random) for _ in self.files]
        has_poor_references = random.random() < POOR_REFERENCES_SHARE
        order = random.permutation(len(self.files))
        for draw in draws:
            sides = [sorted(side, key=lambda index: order[index]) for side in (draw.questioned, forged)]
            some = (side if protocol.most is None else random.permutation(side)[: protocol.most] for side in sides)
            asked = [(index, 0, scans[index]) for index in (*sorted(chain(*some)), *strangers)]
            if draw is draws[-1]:
                for index in chain(*(side[: protocol.exhibits] for side in sides)):
                    exhibit = self._exhibit(index, conditions[index], protocol.seed)
                    asked.append((index, 1 + [*CALIBRATED].index(conditions[index]), exhibit))
            yield _Round(draw, [scans[index] for index in draw.references], asked)
        if draws and protocol.exhibits and has_poor_references:
            alike = order[0] % 2  # all the references are under one condition, as when they come in one bundle
            poor = [self._exhibit(index, conditions[0 if alike else index], protocol.seed) for index in draw.references]
            asked = [
                (index, 1 + len(CALIBRATED), scans[index]) for side in sides for index in side[: protocol.exhibits]
            ]
            yield _Round(draw, poor, asked)

    def run(self, protocol: Protocol, settings: Settings, progress: Progress) -> Arrays:
        if not self._read:
            self._read = self._read_all()
        scans, problems = self._read
        arrays: Arrays = {"problems": np.array(problems, str)}
        later = list[bool]()
        rows = []
        scores = []
        for draw, known, asked in self._rounds(protocol, scans):
            together = guided_by_one_another({picture.region: picture.ink for picture in known})
            references = [ink for ink in together.values() if isinstance(ink, Ink)]
            if not references:
                continue
            model = enrol(references, settings, progress)
            guide = Guide.of(references)
            number = len(later)
            enough = len(model.digests) >= REFERENCE_COUNTS[0]  # second scans of one signature count once
            raw = [read.against(model, guide) if enough else None for _, _, read in asked]
            for (index, condition, _), trial in zip(asked, raw, strict=True):
                rows.append((number, index, bool(trial), condition))
            scores += [trial or _unscored(model, references[0]) for trial in raw]
            own = np.array(draw.references), model.retinas.distances, model.retinas.ink_px
            arrays |= {f"{name}{number}": values for name, values in zip(_DRAW_ARRAYS, own, strict=True)}
            later.append(draw.later)
        arrays |= {"rows": np.array(rows), "later": np.array(later, bool)}
        if scores:
            arrays |= {f"{_RAW_PREFIX}{name}": values for name, values in stacked(scores).scores.items()}
        return arrays


def _unscored(model: WriterModel, reference: Ink) -> RawScores:
    """Return NaN in the shape of every score."""
    shaped = match(reference, tracer(reference), model)[1]
    return RawScores({name: np.full(np.shape(values), np.nan) for name, values in shaped.scores.items()})


def _strangers(corpus: Corpus, index: int, count: int) -> list[Path]:
    """Return one genuine signature from each of the next few writers."""
    following = (corpus.writers[(index + step) % len(corpus.writers)] for step in range(1, len(corpus.writers)))
    return list(islice((writer.genuine[index % len(writer.genuine)] for writer in following if writer.genuine), count))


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

    def score_writer(task: tuple[Corpus, int]) -> _ScoredWriter:
        corpus, index = task
        strangers = _strangers(corpus, index, max(protocol.strangers for protocol in protocols))
        signatures = _Signatures(corpus.writers[index], strangers)
        content = signatures.name, [(source.name, source.sha256) for source in signatures.sources], signatures.kinds

        def heartbeat(*_: object) -> None:  # so that a cancel is prompt
            progress(stage, len(writers), len(tasks))

        arrays = []
        for given in protocols:
            protocol = replace(given.shared_among(len(corpus.writers)), sittings=given.sittings and corpus.in_order)
            run = partial(signatures.run, protocol, settings, heartbeat)
            inputs = content, protocol, settings, list(all_features())  # a new matcher's scores are in no earlier file
            arrays.append(cached(cache, inputs, run))
        fingerprints = [source.sha256[:FINGERPRINT_DIGITS] for source in signatures.sources]
        return _ScoredWriter(corpus.name, signatures.name, signatures.files, signatures.kinds, fingerprints, arrays)

    for writer in in_parallel(score_writer, tasks, stage, progress):
        writers.append(writer)
    return [_gathered(writers, index, protocol) for index, protocol in enumerate(protocols)]


def _gathered(writers: Sequence[_ScoredWriter], which: int, protocol: Protocol) -> Trials | None:
    """Join every writer's arrays under protocol number `which` into one table; None if nobody took part."""
    corpora = list(dict.fromkeys(writer.corpus for writer in writers))
    files: list[Path] = []
    draws: list[Draw] = []
    owners: dict[str, str] = {}
    columns, raw, problems = [], [], []
    for number, writer in enumerate(writers):
        arrays = writer.arrays[which]
        names = (writer.corpus, writer.writer)
        problems += [Problem(*names, message) for message in arrays["problems"].tolist()]
        genuine = [
            digest for digest, kind in zip(writer.fingerprints, writer.kinds, strict=True) if digest and not kind
        ]
        # The same person under two names would be fitted on and tested as two.
        if duplicate_of := next((owners[digest] for digest in genuine if digest in owners), None):
            problems.append(
                Problem(*names, f"Left out: it has genuine files of writer {duplicate_of}.", whole_writer=True)
            )
        elif len(arrays["rows"]):
            draw, file, assessed, condition = arrays["rows"].T
            indices = np.full((2, len(file)), [[corpora.index(writer.corpus)], [number]])
            later, kinds = arrays["later"][draw], np.array(writer.kinds)[file]
            columns.append([kinds, assessed, later, condition, *indices, draw + len(draws), file + len(files)])
            raw.append(
                RawScores(
                    {name.removeprefix(_RAW_PREFIX): arrays[name] for name in arrays if name.startswith(_RAW_PREFIX)}
                )
            )
            for draw_index in range(len(arrays["later"])):
                references, own, ink = (arrays[f"{name}{draw_index}"] for name in _DRAW_ARRAYS)
                owners.update({writer.fingerprints[index]: writer.writer for index in references})
                draws.append(Draw(*names, draw_index + 1, tuple(writer.files[index] for index in references), own, ink))
        else:
            message = f"Left out: more than {protocol.references} usable genuine signatures are needed."
            problems.append(Problem(*names, message, whole_writer=True))
        files += writer.files
    if not columns:
        return None
    kind, assessed, later, condition, corpus, owner, draw, file = np.hstack(columns)
    fingerprints = tuple(sorted({digest for writer in writers for digest in writer.fingerprints if digest}))
    return Trials(
        raw=stacked(raw, join=True),
        kind=kind,
        assessed=assessed > 0,
        later=later > 0,
        condition=condition,
        corpus=corpus,
        writer=owner,
        draw=draw,
        file=file,
        row=np.arange(len(kind)),
        corpora=tuple(corpora),
        draws=tuple(draws),
        files=tuple(files),
        fingerprints=fingerprints,
        problems=tuple(problems),
    )
