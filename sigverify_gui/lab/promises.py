"""The errors on a corpus at the threshold that cases use, beside the rates that the profile states for it."""

import numpy as np

from sigverify_gui.engine.profile.file import default_profile
from sigverify_gui.engine.profile.model import Basis
from sigverify_gui.engine.verification.condition import GRADES, grade_of
from sigverify_gui.engine.verification.verdict import OperatingPoint, threshold_for
from sigverify_gui.evaluation.study import Study
from sigverify_gui.evaluation.trials import Kind
from sigverify_gui.lab.section import Section, Table, table
from sigverify_gui.text.wording import counted

TITLE = "At the threshold that cases use"
_COLUMNS = {"Error": "", "Here": ".1%", "Promised": ".1%", "From": ".1%", "To": ".1%", "Trials": ",", "It lies": ""}


def at_the_case_threshold(study: Study) -> Table | None:
    """Return None where the profile cannot judge the study's trials, as under other settings."""
    plan, profile = study.plan, study.plan.profile or default_profile()
    tier = profile.tier(plan.references) if profile.fits(plan.settings) else None
    if tier is None or tier.weighing is None:
        return None
    trials, combined = study.trials[study.trials.assessed], plan.method == "combined"
    weighed = tier.weighing(trials.raw, plan.originals) if combined else tier.weighing.for_the_vote(trials.raw)
    voted = tier.ensemble.vote(tier.ensemble.calibrate(trials.raw.z_p))
    scores = trials.raw.deciding(weighed.score) if combined else voted
    placed = np.full((len(trials), 7), np.nan)  # each trial's threshold, and its two rates with their intervals
    for number, grade in enumerate(GRADES):
        if threshold := threshold_for(Basis(combined, grade), tier, OperatingPoint()):
            rates = threshold.forgeries_accepted, threshold.genuine_rejected
            values = [value for rate in rates for value in (rate.expected, rate.low, rate.high)]
            placed[grade_of(weighed.visible) == number] = threshold.score, *values
    decided, accepted, rows = np.isfinite(placed[:, 0]) & ~np.isnan(scores), scores >= placed[:, 0], []
    errors = (
        ("Skilled forgeries accepted", Kind.SKILLED, accepted, slice(1, 4)),
        ("Genuine signatures rejected", Kind.GENUINE, ~accepted, slice(4, 7)),
    )
    for name, kind, is_wrong, columns in errors:
        if (counted_here := decided & (trials.kind == kind)).any():
            rate, (promised, low, high) = is_wrong[counted_here].mean(), placed[counted_here, columns].mean(0)
            lies = "▲ above" if rate > high else "below" if rate < low else "within"
            rows.append((name, rate, promised, low, high, int(counted_here.sum()), lies))
    note = (
        f"With the profile “{profile.name}” as it stands, at its default of equal error rates, and each signature "
        f"at the threshold for its condition. {counted(len(study.trials) - int(decided.sum()), 'trial')} got no score "
        "or no threshold, and are not counted here."
    )
    if set(study.trials.fingerprints) & set(profile.fitted_on):
        note += " That profile was fitted on files of this corpus, which flatters it."
    return table(TITLE, note, _COLUMNS, rows)


def promises_in_words(summary: Section) -> str:
    """Return the summary's table of those errors as a sentence; nothing if it has none."""
    rows = [row for found in summary.tables if found.title == TITLE for row in found.records()]
    words = "{Error} {Here:.1%}, where {Promised:.1%} ({From:.0%} to {To:.0%}) is promised"
    rates = (words.format(**row).lower() for row in rows)
    return f"{TITLE}: {'; '.join(rates)}." if rows else ""
