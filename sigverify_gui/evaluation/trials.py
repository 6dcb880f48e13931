"""Scored trials with their identities, so that analysis never has to score them again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Mask, Record
from sigverify_gui.engine.writer import RawScores
from sigverify_gui.fusion.rates import Labels

FULL_WEIGHT_WRITERS = 20
"""Corpora weigh the same, except that one with fewer writers than this weighs in proportion."""


class Kind(IntEnum):
    GENUINE = 0
    SKILLED = 1  # an imitation of the writer
    RANDOM = 2  # another writer's own signature


@dataclass(frozen=True)
class Draw:
    """One enrolment."""

    corpus: str
    writer: str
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
        return replace(self, raw=RawScores(**{k: v[rows] for k, v in vars(self.raw).items()}), **arrays)

    @property
    def genuine(self) -> Mask:
        return np.asarray(self.kind == Kind.GENUINE)

    @property
    def forged_writers(self) -> Indices:
        """The writers who have skilled forgeries that could be assessed."""
        return np.unique(self.writer[(self.kind == Kind.SKILLED) & self.assessed])

    def against(self, forgeries: Kind) -> Mask:
        """Return the rows of the genuine signatures and of one kind of forgery."""
        return np.asarray(self.genuine | (self.kind == forgeries))

    def labels(self) -> Labels:
        """Return labels under which the two classes weigh the same within each corpus."""
        weights = np.zeros(len(self))
        for corpus in np.unique(self.corpus):
            for side in (self.genuine, ~self.genuine):
                rows = side & (self.corpus == corpus)
                if rows.any():
                    weights[rows] = min(len(np.unique(self.writer[rows])), FULL_WEIGHT_WRITERS) / rows.sum()
        return Labels(self.genuine, weights, self.writer, self.file, self.corpus)

    def counting_failures(self, scores: Floats) -> Floats:
        """Return scores under which a signature that got none is an error at every threshold."""
        failed = ~self.assessed | np.isnan(scores)
        return np.where(failed, np.where(self.genuine, -np.inf, np.inf), scores)


def stacked(rows: Sequence[RawScores], join: bool = False) -> RawScores:
    """Return single trials' scores as one table or, with `join`, several tables as one."""
    combine = np.concatenate if join else np.stack
    return RawScores(**{name: combine([vars(row)[name] for row in rows]) for name in vars(rows[0])})
