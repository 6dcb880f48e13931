"""Scored trials with their identities, so that analysis never has to score them again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Mask, Record
from sigverify_gui.engine.verification.evidence import RawScores
from sigverify_gui.fusion.rates import Labels

FULL_WEIGHT_WRITERS = 20
"""Corpora weigh the same, except that one with fewer writers than this weighs in proportion."""
LATER_SHARE = 2 / 3
"""The weight of later-sitting draws. In a real case the questioned signature is never from the references' sitting."""
SIMULATED_SHARE = 0.4
"""The weight of simulated exhibits, where there are any."""


class Kind(IntEnum):
    GENUINE = 0
    SKILLED = 1  # an imitation of the writer
    RANDOM = 2  # another writer's own signature


@dataclass(frozen=True)
class Draw:
    """One enrolment."""

    corpus: str
    writer: str
    number: int  # among the writer's draws, from 1
    references: tuple[Path, ...]
    distances: Floats  # (references, retinas), the references' own
    ink_px: Floats  # (retinas,)


@dataclass(frozen=True)
class Problem:
    """A writer who could not take part, or a file that could not be assessed."""

    corpus: str
    writer: str
    message: str
    whole_writer: bool = False


@dataclass(frozen=True)
class Trials(Record):
    """One row for each questioned signature in each draw. The arrays of indices point into the tuples."""

    raw: RawScores
    kind: Indices
    assessed: Mask
    later: Mask  # the draw takes its references from one sitting and its genuine signatures from another
    condition: Indices  # 0 for a scan as it came, or else which condition it was put under
    corpus: Indices
    writer: Indices
    draw: Indices
    file: Indices
    row: Indices  # in the table as it was first scored
    corpora: tuple[str, ...]
    draws: tuple[Draw, ...]
    files: tuple[Path, ...]
    fingerprints: tuple[str, ...]  # of the files
    problems: tuple[Problem, ...]

    def __len__(self) -> int:
        return len(self.kind)

    def __getitem__(self, rows: Mask | Indices) -> "Trials":
        arrays: dict[str, Any] = {
            name: values[rows] for name, values in vars(self).items() if isinstance(values, np.ndarray)
        }
        return replace(self, raw=RawScores({name: values[rows] for name, values in self.raw.scores.items()}), **arrays)

    @property
    def genuine(self) -> Mask:
        return np.asarray(self.kind == Kind.GENUINE)

    @property
    def forged_writers(self) -> Indices:
        """The writers who have skilled forgeries that could be assessed."""
        return np.unique(self.writer[(self.kind == Kind.SKILLED) & self.assessed])

    @property
    def writer_count(self) -> int:
        return len(np.unique(self.writer))

    @property
    def signature_counts(self) -> tuple[int, int]:
        """How many signatures are genuine and how many not. Each counts once, however many draws used it."""
        return len(np.unique(self.file[self.genuine])), len(np.unique(self.file[~self.genuine]))

    def against(self, forgeries: Kind) -> Mask:
        """Return the rows of the genuine signatures and of one kind of forgery."""
        return np.asarray(self.genuine | (self.kind == forgeries))

    def labels(self) -> Labels:
        """Return labels under which each class weighs 1, shared out by corpus, by sitting and by simulation."""
        simulated = self.condition > 0
        weights = np.zeros(len(self))
        part = np.where(simulated, 2, self.later)
        later = self.later & ~simulated
        shares = (1 - SIMULATED_SHARE) * (1 - LATER_SHARE), (1 - SIMULATED_SHARE) * LATER_SHARE, SIMULATED_SHARE
        for side in (self.genuine, ~self.genuine):
            for number, share in enumerate(shares):
                within = side & (part == number)
                for corpus in np.unique(self.corpus[within]):
                    rows = within & (self.corpus == corpus)
                    weights[rows] = min(len(np.unique(self.writer[rows])), FULL_WEIGHT_WRITERS) / rows.sum()
                weights[within] *= share / (weights[within].sum() or 1)
            weights[side] /= weights[side].sum() or 1
        group = np.where(simulated, -self.condition, 2 * self.corpus + later)
        return Labels(self.genuine, weights, self.writer, self.file, group)

    def counting_failures(self, scores: Floats) -> Floats:
        """Return scores under which a signature that got none is an error at every threshold."""
        failed = ~self.assessed | np.isnan(scores)
        return np.where(failed, np.where(self.genuine, -np.inf, np.inf), scores)


def stacked(rows: Sequence[RawScores], join: bool = False) -> RawScores:
    """Return single trials' scores as one table or, with `join`, several tables as one."""
    combine = np.concatenate if join else np.stack
    return RawScores({name: combine([row.scores[name] for row in rows]) for name in rows[0].scores})
