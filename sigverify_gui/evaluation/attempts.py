"""A corpus as a gallery: each writer is enrolled, and their other genuine signatures are identified."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Record
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.parallel import Progress, in_parallel, serial_blas, silent
from sigverify_gui.engine.global_descriptor import at_every_turn, index_sketches
from sigverify_gui.engine.identification.template import Probe, Template, compare, compare_retinas, make_template
from sigverify_gui.engine.verification.writer import Settings
from sigverify_gui.evaluation.cache import Arrays, cached
from sigverify_gui.evaluation.corpus import CorpusWriter
from sigverify_gui.fusion.attempts import Attempts
from sigverify_gui.fusion.training import Training
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import Ink, ink_or_reason

FEWEST_WRITERS = 3


@dataclass(frozen=True)
class Exercise:
    """How a gallery is drawn from a corpus, and what each signature is compared with."""

    references: int
    questioned: int | None  # at most, for each writer
    impostors: int  # at most, for each signature
    shortlisted: bool = False  # the impostors are the first stage's best, in order, and not simply the next writers
    scores: Literal["full", "retinas"] = "full"  # the sketch, the strokes and the retinas; or each retina's Z_P
    seed: int = 0


@dataclass(frozen=True)
class Scored(Record):
    """The attempts of an exercise. Writers are numbered by their place in the list that was given."""

    attempts: Attempts
    references: Indices  # (attempts, candidates), how many each counts
    failed: int  # questioned signatures that could not be read. Each is an error


@dataclass(frozen=True)
class _Entrant:
    number: int
    template: Template
    probes: list[Probe]
    failed: int


def _enter(number: int, writer: CorpusWriter, exercise: Exercise, settings: Settings) -> _Entrant | None:
    """Draw a writer's references, and then those to question. Under one seed, smaller sets lie within larger ones."""
    random = np.random.default_rng([exercise.seed, zlib.crc32(writer.name.encode())])
    inks = dict[str, Ink]()
    failed = 0
    for index in random.permutation(len(writer.genuine)):
        if exercise.questioned and len(inks) + failed == exercise.references + exercise.questioned:
            break
        if isinstance(ink := ink_or_reason(Source.from_path(writer.genuine[index])), Ink):
            inks.setdefault(ink.digest, ink)  # questioning a copy of a reference would flatter the result
        else:
            failed += len(inks) >= exercise.references
    references = list(inks.values())[: exercise.references]
    questioned = list(inks.values())[exercise.references :]
    if not questioned:
        return None
    template, _ = make_template(references, settings, most=exercise.references)
    return _Entrant(number, template, [Probe.of(ink) for ink in questioned], failed)


def _candidates(owners: Indices, first: Floats, exercise: Exercise) -> Indices:
    """Return each signature's own writer, and then its impostors."""
    following = (np.arange(first.shape[1]) - owners[:, None]) % first.shape[1]
    order = np.where(following > 0, -first, -np.inf) if exercise.shortlisted else following
    return np.argsort(order, kind="stable")[:, : exercise.impostors + 1]


def _score(writers: Sequence[CorpusWriter], exercise: Exercise, settings: Settings, progress: Progress) -> Arrays:
    entering = in_parallel(
        lambda pair: _enter(*pair, exercise, settings), list(enumerate(writers)), "Enrolling the gallery", progress
    )
    entrants = [entrant for entrant in entering if entrant]
    if len(entrants) < FEWEST_WRITERS:
        raise SigverifyError(
            f"Identification needs {FEWEST_WRITERS} writers with more than {exercise.references} usable genuine "
            f"signatures, and there are {len(entrants)}."
        )
    probes = [probe for entrant in entrants for probe in entrant.probes]
    index = index_sketches([entrant.template.sketches for entrant in entrants])
    sketching = in_parallel(
        lambda probe: index.likeness(at_every_turn(probe.trace.samples)), probes, "Sketching", progress
    )
    first = np.array(list(sketching))
    candidates = _candidates(
        np.repeat(range(len(entrants)), [len(entrant.probes) for entrant in entrants]), first, exercise
    )

    def against(place: int) -> Floats:
        rows = np.nonzero(candidates == place)[0]
        template = entrants[place].template
        asked = [probes[row] for row in rows]
        if exercise.scores == "retinas":
            return compare_retinas(template, asked)
        return np.column_stack([first[rows, place], compare(template, asked)])

    by_writer = np.vstack(list(in_parallel(against, range(len(entrants)), "Identifying", progress)))
    scores = by_writer[np.argsort(np.argsort(candidates, axis=None, kind="stable"))]
    genuine = np.arange(candidates.size) % candidates.shape[1] == 0
    return {
        "scores": Training(scores, genuine).filler()(scores).reshape(*candidates.shape, -1),
        "writers": np.array([entrant.number for entrant in entrants])[candidates],
        "references": np.array([len(entrant.template) for entrant in entrants])[candidates],
        "failed": np.array(sum(entrant.failed for entrant in entrants)),
    }


@serial_blas
def score_attempts(
    writers: Sequence[CorpusWriter],
    exercise: Exercise,
    settings: Settings,
    cache: Path | None = None,
    progress: Progress = silent,
) -> Scored:
    """Run an exercise. A writer with no signature beyond the references takes no part."""
    content = cache and [
        (writer.name, [Source.from_path(file).sha256 for file in writer.genuine]) for writer in writers
    ]
    arrays = cached(cache, (content, exercise, settings), lambda: _score(writers, exercise, settings, progress))
    return Scored(Attempts(arrays["scores"], arrays["writers"]), arrays["references"], int(arrays["failed"]))


def writer_folds(writers: Indices, folds: int, seed: int = 0) -> list[Indices]:
    """Deal some writers into folds at random."""
    shuffled = np.random.default_rng(seed).permutation(np.unique(writers))
    return [shuffled[fold::folds] for fold in range(min(folds, len(shuffled)))]
