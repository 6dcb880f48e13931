"""Running protocols over corpora, one writer at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.work import Progress, in_parallel, serial_blas, silent
from sigverify_gui.engine.aligned import Tracer, tracer
from sigverify_gui.engine.evidence import RawScores
from sigverify_gui.engine.guide import Guide, guided, guided_by_one_another
from sigverify_gui.engine.profile import FINGERPRINT_DIGITS, REFERENCE_COUNTS
from sigverify_gui.engine.writer import Settings, WriterModel, enrol, match
from sigverify_gui.evaluation.cache import Arrays, cached
from sigverify_gui.evaluation.corpus import Corpus, CorpusWriter
from sigverify_gui.evaluation.protocol import Protocol
from sigverify_gui.evaluation.trials import Draw, Kind, Problem, Trials, stacked
from sigverify_gui.imaging.cutting import Cutting
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import Ink, ink_or_reason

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


class _Signatures:
    """One writer's files, decoded only if some protocol is not in the cache."""

    def __init__(self, writer: CorpusWriter, strangers: Sequence[Path]) -> None:
        self.name = writer.name
        self.files = (*writer.genuine, *writer.forged, *strangers)
        counts = len(writer.genuine), len(writer.forged), len(strangers)
        self.kinds = tuple(kind for kind, count in zip(Kind, counts, strict=True) for _ in range(count))
        self.sources = [Source.from_path(path) for path in self.files]
        self._read: tuple[dict[int, Ink | None], list[str]] | None = None
        self._traces: dict[int, Tracer] = {}

    def _read_all(self) -> tuple[dict[int, Ink | None], list[str]]:
        """Return the ink of each file that takes part (None where it has none), and what was wrong with the files."""
        inks: dict[int, Ink | None] = {}
        first_with: dict[str, int] = {}
        problems = []
        for index, (source, kind) in enumerate(zip(self.sources, self.kinds, strict=True)):
            ink = ink_or_reason(source)
            if isinstance(ink, Ink) and first_with.setdefault(ink.digest, index) == index:
                inks[index] = ink
            elif kind == Kind.RANDOM:  # it is reported with its own writer
                continue
            elif isinstance(ink, str):
                inks[index] = None
                problems.append(ink)
            else:  # questioning a copy of a reference would flatter the result
                problems.append(
                    f"{source.name}: left out, as it is the same image as {self.sources[first_with[ink.digest]].name}."
                )
        return inks, problems

    def _matched(self, index: int, ink: Ink, model: WriterModel, guide: Guide | None) -> RawScores:
        narrowed = guided(Cutting(self.sources[index]), ink, guide)
        assert isinstance(narrowed, Ink)
        return match(narrowed, self._traces[index] if narrowed is ink else tracer(narrowed), model)[1]

    def run(self, protocol: Protocol, settings: Settings, progress: Progress) -> Arrays:
        inks, problems = self._read = self._read or self._read_all()
        usable = {index: ink for index, ink in inks.items() if ink}
        self._traces = self._traces or {index: tracer(ink) for index, ink in usable.items()}
        genuine = [index for index in inks if self.kinds[index] == Kind.GENUINE]
        draws = protocol.drawn(self.name, genuine, [index for index in genuine if index in usable])
        arrays: Arrays = {"problems": np.array(problems, str), "later": np.array([one.later for one in draws], bool)}
        rows, scores = [], []
        for number, draw in enumerate(draws):
            known = guided_by_one_another({Cutting(self.sources[index]): usable[index] for index in draw.references})
            references = [ink for ink in known.values() if isinstance(ink, Ink)]
            model, guide = enrol(references, settings, progress), Guide.of(references)
            asked = draw.questioned + [index for index in inks if index not in genuine]
            raw = {index: self._matched(index, usable[index], model, guide) for index in asked if index in usable}
            nothing = RawScores(**{name: np.asarray(values * np.nan) for name, values in vars(raw[min(raw)]).items()})
            enough = len(model.digests) >= REFERENCE_COUNTS[0]  # second scans of one signature count once
            rows += [(number, index, enough and index in raw) for index in asked]
            scores += [raw.get(index, nothing) if enough else nothing for index in asked]
            own = np.array(draw.references), model.retinas.distances, model.retinas.ink_px
            arrays |= {f"{name}{number}": values for name, values in zip(_OF_A_DRAW, own, strict=True)}
        return arrays | {"rows": np.array(rows)} | (vars(stacked(scores)) if scores else {})


def _strangers(corpus: Corpus, index: int, count: int) -> list[Path]:
    """Return one genuine signature from each of the next few writers."""
    following = (corpus.writers[(index + step) % len(corpus.writers)] for step in range(1, len(corpus.writers)))
    return list(islice((one.genuine[index % len(one.genuine)] for one in following if one.genuine), count))


@serial_blas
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
        heartbeat: Progress = lambda *_: progress(stage, len(writers), len(tasks))  # noqa: E731  # so that a cancel is prompt
        arrays = [
            cached(cache, (content, protocol, settings), partial(signatures.run, protocol, settings, heartbeat))
            for protocol in protocols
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
            draw, file, assessed = arrays["rows"].T
            indices = np.full((2, len(file)), [[corpora.index(writer.corpus)], [number]])
            later, kinds = arrays["later"][draw], np.array(writer.kinds)[file]
            columns.append([kinds, assessed, later, *indices, draw + len(draws), file + len(files)])
            raw.append(RawScores(*(arrays[field.name] for field in fields(RawScores))))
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
    kind, assessed, later, corpus, owner, draw, file = np.hstack(columns)
    fingerprints = tuple(sorted({one for writer in writers for one in writer.fingerprints if one}))
    return Trials(
        stacked(raw, join=True), kind, assessed > 0, later > 0, corpus, owner, draw, file, np.arange(len(kind)),
        tuple(corpora), tuple(draws), tuple(files), fingerprints, tuple(problems),
    )  # fmt: skip
