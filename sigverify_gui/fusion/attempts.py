"""Attempts at identification, and how well a ranking does on them.

Scores have the shape (attempts, candidates, matchers), and are finite. Where the truth is known, it is candidate 0.
"""

from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Mask, Record
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.fusion.roc import Roc, roc

SHORT_ROWS = 0.1  # the share of attempts that is given up, so that the others keep more of their impostors


@dataclass(frozen=True)
class Attempts(Record):
    """Each row is one signature against its own writer, and then against impostors."""

    scores: Floats
    writers: Indices  # (attempts, candidates)

    def __post_init__(self) -> None:
        if self.scores.ndim != 3 or self.writers.shape != self.scores.shape[:2] or not np.isfinite(self.scores).all():
            raise SigverifyError("Give finite (attempts, candidates, matchers) scores, and each candidate's writer.")
        if not len(self.scores) or self.scores.shape[1] < 2:
            raise SigverifyError("Identification needs attempts with their own writer and at least one impostor.")
        super().__post_init__()

    def __getitem__(self, rows: Mask | Indices) -> "Attempts":
        return Attempts(self.scores[rows], self.writers[rows])

    @property
    def genuine(self) -> Mask:
        return np.broadcast_to(np.arange(self.scores.shape[1]) == 0, self.writers.shape)

    def among(self, writers: Indices) -> "Attempts":
        """Return the attempts that involve only these writers, whether as the signer or as an impostor."""
        kept = np.isin(self.writers, writers)
        counts = kept.sum(1) * kept[:, 0]
        width = int(np.quantile(counts[counts > 1], SHORT_ROWS, method="lower")) if (counts > 1).any() else 2
        rows = np.flatnonzero(counts >= width)[:, None]
        columns = np.argsort(~kept[rows[:, 0]], kind="stable")[:, :width]
        return Attempts(self.scores[rows, columns], self.writers[rows, columns])


def best_of_rest(scores: Floats) -> Floats:
    """Return, for each candidate and matcher, the best score among the other candidates; minus infinity with none."""
    padded = np.concatenate([scores, np.full_like(scores[..., :1, :], -np.inf)], axis=-2)
    second, first = np.split(np.sort(padded, axis=-2)[..., -2:, :], 2, axis=-2)
    return np.where(scores == first, second, first)


def ranks(combined: Floats) -> Indices:
    """Return the true writer's place in each attempt, from 1. A tie counts against it."""
    return np.asarray((combined >= combined[:, :1]).sum(1))


def cmc(places: Floats | Indices, candidates: int) -> Floats:
    """Return the cumulative match characteristic: the share of attempts ranked within the first 1, 2 and so on."""
    return np.asarray((places[:, None] <= np.arange(1, candidates + 1)).mean(0))


def open_set(with_writer: Floats, without: Floats) -> tuple[Floats, Floats]:
    """Return two (attempts,) arrays of the highest threshold at which an attempt gives a name.

    The first is for naming the true writer, who is in the gallery. The second is for naming anyone, when that writer is
    not.
    """
    return np.where(ranks(with_writer) == 1, with_writer[:, 0], -np.inf), without.max(1)


def open_set_curve(named: Floats, misnamed: Floats) -> Roc:
    """Return the curve of what `open_set` gave. Its forgeries are strangers who were given a name."""
    return roc(np.concatenate([named, misnamed]), np.arange(len(named) + len(misnamed)) < len(named))
