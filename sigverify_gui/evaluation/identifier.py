"""Fitting what identification learns from other writers, and testing it as a gallery would use it.

The shipped weights are made with this, by `benchmarks/identify.py`.
"""

from collections.abc import Sequence

import numpy as np

from sigverify_gui.base.arrays import Floats
from sigverify_gui.engine.identification.identifier import SHORTLIST, Identifier
from sigverify_gui.engine.identification.template import MOST_COMPARED
from sigverify_gui.engine.profile.model import REFERENCE_COUNTS
from sigverify_gui.engine.verification.writer import Settings
from sigverify_gui.evaluation.attempts import Exercise, Scored
from sigverify_gui.fusion.attempts import Attempts, open_set, open_set_curve
from sigverify_gui.fusion.identification import bounded_sum
from sigverify_gui.fusion.logistic import fit_logistic
from sigverify_gui.version import ENGINE_VERSION

EXERCISES = tuple(Exercise(count, 4, SHORTLIST, shortlisted=True) for count in (1, 2, 3, 5, MOST_COMPARED))
"""What is scored for a fit."""


def _fit_log_odds(attempts: Attempts) -> Floats:
    """Return each matcher's slope, and then each one's constant."""
    genuine = attempts.genuine.ravel()
    columns = attempts.scores.reshape(attempts.writers.size, -1).T
    lines = [fit_logistic(column[:, None], genuine, np.ones(len(column))) for column in columns]
    return np.array([(line.weights[0], line.constant) for line in lines]).T


def fit_identifier(by_count: dict[int, Attempts], settings: Settings, credits: Sequence[str] = ()) -> Identifier:
    """Fit on shortlisted attempts at several numbers of references.

    The weights and the threshold come from the counts that verification accepts too. With fewer, the same threshold
    answers "none of these" more often, which is the safer error.
    """
    counts = sorted(by_count)
    maps = {count: _fit_log_odds(by_count[count]) for count in counts}
    enough = [count for count in counts if count >= REFERENCE_COUNTS[0]]
    width = min(by_count[count].writers.shape[1] for count in enough)
    odds = np.vstack([by_count[count].scores[:, :width] * maps[count][0] + maps[count][1] for count in enough])
    combination = bounded_sum(Attempts(odds, np.vstack([by_count[count].writers[:, :width] for count in enough])))
    named, misnamed = open_set(combination(odds), combination(odds[:, 1:]))
    curve = open_set_curve(named, misnamed)
    # The two rates are equal between this threshold and the one before it, however far apart they lie.
    crossing = int(np.argmax(curve.genuine_rejected >= curve.forgeries_accepted))
    threshold = float(np.ma.masked_invalid(curve.thresholds[max(crossing - 1, 0) : crossing + 1]).mean())
    slopes, constants = np.stack([maps[count] for count in counts], axis=1)
    fitted = np.array(counts, float), slopes, constants, combination, threshold
    return Identifier(ENGINE_VERSION, settings, *fitted, tuple(credits))


def as_a_gallery(identifier: Identifier, scored: Scored) -> tuple[Floats, Floats]:
    """Return what `open_set` does, for shortlisted attempts. A writer whom the first stage misses is never named."""
    scores = scored.attempts.scores
    references = scored.references
    first = identifier.log_odds(scores[..., :1], references)[..., 0]
    listed = (first[:, 1:] >= first[:, :1]).sum(1) < SHORTLIST
    with_writer = identifier.margins(scores[:, :SHORTLIST], references[:, :SHORTLIST])
    named, misnamed = open_set(with_writer, identifier.margins(scores[:, 1:], references[:, 1:]))
    return np.where(listed, named, -np.inf), misnamed
