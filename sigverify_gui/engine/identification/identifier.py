"""Serial combination: the sketches shortlist a gallery, and the full matchers rank the shortlist."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import msgspec
import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Record
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.parallel import Progress, in_parallel, serial_blas, silent
from sigverify_gui.base.resources import resource
from sigverify_gui.engine.global_descriptor import SketchIndex, at_every_turn
from sigverify_gui.engine.identification.template import Probe, Template, compare
from sigverify_gui.engine.verification.writer import Settings
from sigverify_gui.fusion.identification import BoundedSum
from sigverify_gui.version import ENGINE_VERSION

SHORTLIST = 8
STROKES = 1  # among the matchers
LEAST_FOR_A_NAME = -2.5  # the strokes' log odds that few strangers reach, and most imitations do


@dataclass(frozen=True)
class Identifier(Record):
    """All that identification learnt from other writers. The matchers are the sketch, the strokes and the retinas."""

    engine_version: int
    settings: Settings
    counts: Floats  # the numbers of references at which it was fitted, rising
    slopes: Floats  # (counts, matchers), which with the constants turn each matcher's score into log odds
    constants: Floats
    combination: BoundedSum
    threshold: float
    credits: tuple[str, ...] = ()

    def log_odds(self, scores: Floats, references: Indices) -> Floats:
        """Put (..., candidates, matchers) scores on one scale, whatever each candidate's number of references.

        More references rebuild anybody's signature better, so raw scores would favour the writers who have most.
        Trailing matchers may be missing.
        """
        slopes, constants = (
            np.stack([np.interp(np.log(references), np.log(self.counts), column) for column in table.T], axis=-1)
            for table in (self.slopes, self.constants)
        )
        return np.asarray(scores * slopes[..., : scores.shape[-1]] + constants[..., : scores.shape[-1]])

    def margins(self, scores: Floats, references: Indices) -> Floats:
        """Return each shortlisted candidate's score. The best is named if it has 0 or more."""
        return self.combination(self.log_odds(scores, references)) - self.threshold

    def to_json(self) -> bytes:
        """Return the file that `default_identifier` reads."""
        body = msgspec.json.encode(self, enc_hook=lambda array: array.round(6).tolist())
        return msgspec.json.format(body, indent=1) + b"\n"


@cache
def default_identifier() -> Identifier:
    """Return the one that ships with the program."""
    content = resource("identifier.json").read_bytes()
    identifier = msgspec.json.decode(content, type=Identifier, dec_hook=lambda _, values: np.array(values, float))
    if identifier.engine_version != ENGINE_VERSION:
        raise SigverifyError("The identification weights are from another engine version, and must be fitted again.")
    return identifier


@serial_blas
def _shortlisted(
    probe: Probe,
    templates: Sequence[Template],
    index: SketchIndex,
    identifier: Identifier,
    shortlist: int,
    progress: Progress,
) -> tuple[Indices, Floats, Indices]:
    """Return the shortlisted writers' places, their (writers, matchers) scores, and their numbers of references."""
    references = np.array([len(template) for template in templates])
    first = index.likeness(at_every_turn(probe.trace.samples))
    chosen = np.argsort(-identifier.log_odds(first[:, None], references)[:, 0], kind="stable")[:shortlist]
    full = in_parallel(lambda place: compare(templates[place], [probe])[0], chosen.tolist(), "Comparing", progress)
    return chosen, np.column_stack([first[chosen], list(full)]), references[chosen]


def rank(
    probe: Probe,
    templates: Sequence[Template],
    index: SketchIndex,
    identifier: Identifier,
    shortlist: int = SHORTLIST,
    progress: Progress = silent,
) -> list[tuple[int, float]]:
    """Return the place in the gallery and the score of each shortlisted writer, best first."""
    chosen, scores, references = _shortlisted(probe, templates, index, identifier, shortlist, progress)
    margins = identifier.margins(scores, references)
    return sorted(zip(chosen.tolist(), margins.tolist(), strict=True), key=lambda pair: -pair[1])


def likeliest_name(
    probe: Probe, templates: Sequence[Template], index: SketchIndex, identifier: Identifier
) -> tuple[int, float]:
    """Return the place of the person whose strokes a signature is most like, and the log odds of that likeness.

    The strokes alone tell an imitation from a stranger's signature better than the three matchers together.
    """
    chosen, scores, references = _shortlisted(probe, templates, index, identifier, SHORTLIST, silent)
    odds = identifier.log_odds(scores, references)[:, STROKES]
    return int(chosen[odds.argmax()]), float(odds.max())


def bearer(probe: Probe, templates: Sequence[Template], index: SketchIndex, identifier: Identifier) -> int | None:
    """Return the place of the one among a few people whose name a signature bears; None if it bears none of theirs."""
    place, odds = likeliest_name(probe, templates, index, identifier)
    return place if odds >= LEAST_FOR_A_NAME else None
