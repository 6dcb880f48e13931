"""Running protocols over corpora, one writer at a time."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from sigverify_gui.base.work import Progress, in_parallel, serial_blas, silent
from sigverify_gui.engine.writer import RawScores, Settings, enrol, measure
from sigverify_gui.evaluation.cache import Arrays, cached
from sigverify_gui.evaluation.corpus import Corpus, CorpusWriter
from sigverify_gui.evaluation.protocol import Protocol
from sigverify_gui.evaluation.trials import Draw, Kind, Problem, Trials, stacked
from sigverify_gui.imaging.ink import Ink, ink_or_reason
from sigverify_gui.imaging.source import Source


@dataclass(frozen=True)
class _Scored:
    """One writer under each protocol. The arrays index `files`."""

    corpus: str
    writer: str
    files: tuple[Path, ...]
    kinds: tuple[Kind, ...]
    fingerprint: str
    arrays: list[Arrays]


class _Signatures:
    """One writer's files, decoded only if some protocol is not in the cache."""

    def __init__(self, writer: CorpusWriter, strangers: Sequence[Path]) -> None:
        self.name = writer.name
        self.files = (*writer.genuine, *writer.forged, *strangers)
        counts = len(writer.genuine), len(writer.forged), len(strangers)
        self.kinds = tuple(kind for kind, count in zip(Kind, counts, strict=True) for _ in range(count))
        self.sources = [Source.from_path(path) for path in self.files]

    @cached_property
    def inks(self) -> list[Ink | str]:
        """Each file's ink, or why it has none."""
        return [ink_or_reason(source) for source in self.sources]

    def run(self, protocol: Protocol, settings: Settings) -> Arrays:
        problems = [ink for ink in self.inks if isinstance(ink, str)]
        usable: dict[int, Ink] = {}
        first_with: dict[str, int] = {}
        repeats = set()
        for index, ink in enumerate(self.inks):
            if isinstance(ink, Ink) and first_with.setdefault(ink.digest, index) == index:
                usable[index] = ink
            elif isinstance(ink, Ink):  # questioning a copy of a reference would flatter the result
                repeats.add(index)
                original = self.sources[first_with[ink.digest]].name
                problems.append(f"{self.sources[index].name}: left out, as it is the same image as {original}.")
        draws = protocol.drawn(self.name, [index for index in usable if self.kinds[index] == Kind.GENUINE])
        rows, scores = [], []
        for draw, references in enumerate(draws):
            model = enrol([usable[index] for index in references], settings)
            asked = [index for index in range(len(self.files)) if index not in references and index not in repeats]
            raw = {index: measure(usable[index], model).raw for index in asked if index in usable}
            nothing = RawScores(**{name: values * np.nan for name, values in vars(raw[min(raw)]).items()})
            rows += [(draw, index, index in raw) for index in asked]
            scores += [raw.get(index, nothing) for index in asked]
        arrays: Arrays = {"references": np.array(draws), "rows": np.array(rows), "problems": np.array(problems, str)}
        return arrays | (vars(stacked(scores)) if scores else {})


def writer_fingerprint(genuine: Sequence[Source]) -> str:
    """Return a short hash of a writer's genuine files, whatever they are called."""
    return hashlib.sha256("".join(sorted(source.sha256 for source in genuine)).encode()).hexdigest()[:16]


@serial_blas
def score(
    corpora: Sequence[Corpus],
    protocols: Sequence[Protocol],
    settings: Settings,
    cache: Path | None = None,
    progress: Progress = silent,
) -> list[Trials | None]:
    """Return the trials of each protocol; None for one that no writer has enough signatures for."""

    def one_writer(task: tuple[Corpus, int]) -> _Scored:
        corpus, index = task
        writer = corpus.writers[index]
        signatures = _Signatures(writer, [])
        content = [(source.name, source.sha256) for source in signatures.sources], signatures.kinds
        arrays = [
            cached(cache, (writer.name, content, protocol, settings), partial(signatures.run, protocol, settings))
            for protocol in protocols
        ]
        fingerprint = writer_fingerprint(signatures.sources[: len(writer.genuine)])
        return _Scored(corpus.name, writer.name, signatures.files, signatures.kinds, fingerprint, arrays)

    tasks = [(corpus, index) for corpus in corpora for index in range(len(corpus.writers))]
    writers = list(in_parallel(one_writer, tasks, "Scoring writers", progress))
    return [_gathered(writers, index, protocol) for index, protocol in enumerate(protocols)]


def _gathered(writers: Sequence[_Scored], which: int, protocol: Protocol) -> Trials | None:
    corpora = list(dict.fromkeys(writer.corpus for writer in writers))
    files: list[Path] = []
    draws: list[Draw] = []
    columns, raw, problems = [], [], []
    for number, writer in enumerate(writers):
        arrays = writer.arrays[which]
        problems += [Problem(writer.corpus, writer.writer, message) for message in arrays["problems"].tolist()]
        if len(arrays["rows"]):
            draw, file, assessed = arrays["rows"].T
            owners = np.full((2, len(file)), [[corpora.index(writer.corpus)], [number]])
            columns.append([np.array(writer.kinds)[file], assessed, *owners, draw + len(draws), file + len(files)])
            raw.append(RawScores(*(arrays[field.name] for field in fields(RawScores))))
            draws += [
                Draw(writer.corpus, writer.writer, tuple(writer.files[i] for i in one)) for one in arrays["references"]
            ]
        else:
            message = f"Left out: {protocol.references} references and one more genuine signature are needed."
            problems.append(Problem(writer.corpus, writer.writer, message, whole_writer=True))
        files += writer.files
    if not columns:
        return None
    kind, assessed, corpus, owner, draw, file = np.hstack(columns)
    fingerprints = tuple(writer.fingerprint for writer in writers)
    return Trials(
        stacked(raw, join=True), kind, assessed > 0, corpus, owner, draw, file,
        tuple(corpora), tuple(draws), tuple(files), fingerprints, tuple(problems),
    )  # fmt: skip
