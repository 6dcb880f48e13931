"""What the first page says, for a reader who knows nothing of the method. It has no score and gives no advice."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from sigverify_gui.base.caveat import Caveat
from sigverify_gui.base.messages import catalogue, say
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.standing import Standing, standing
from sigverify_gui.case.state import Item
from sigverify_gui.engine.verification.finding import Finding
from sigverify_gui.engine.verification.verdict import Verdict
from sigverify_gui.figures.verification.standings import STANDINGS, is_borderline
from sigverify_gui.report.changes import Changes
from sigverify_gui.text import disclosures, strength, wording

PROCEDURAL = frozenset({"found-on-page", "chosen-on-page", "writing-left-out", "proportions", "broadened"})
"""Warnings that say how a signature was prepared. They stand with the reasons, so as not to bury those that matter."""
_RENAMED = {Standing.NEEDS_CHOICE: "plain.needs-choice", Standing.NOBODY: "plain.nobody"}


def plain_standing(name: Standing, borderline: bool = False) -> str:
    words = say(_RENAMED[name]) if name in _RENAMED else wording.standing_name(name)
    return say("standing.borderline", standing=words) if borderline else words


def tally(now: Snapshot, items: Iterable[Item]) -> list[dict[str, Any]]:
    """Count some items by their standing, with the borderline ones apart."""
    counts = Counter((standing(now, item), is_borderline(now, item)) for item in items)
    return [
        {
            "name": plain_standing(name, borderline),
            "count": count,
            "mark": STANDINGS[name][0],
            "role": STANDINGS[name][1],
        }
        for name in Standing
        for borderline in (False, True)
        if (count := counts[name, borderline])
    ]


def _plain(caveat: Caveat) -> str:
    codes = f"plain.{caveat.content.code.removeprefix('warning.')}", f"plain.{caveat.code}"
    return next((say(code) for code in codes if code in catalogue()), caveat.observed)


def _why(finding: Finding, verdict: Verdict, name: Standing) -> str | None:
    """Return why there is no verdict, or why the verdict is borderline."""
    if verdict.borderline and finding.log10_lr is not None:
        opposed = (finding.log10_lr > 0) != (verdict.decision == "accept") and strength.degree(finding.log10_lr)
        return say("plain.borderline-against" if opposed else "plain.borderline-weak")
    if verdict.decision != "none" or finding.is_nobodys:
        return None
    if caveat := wording.explaining_caveat(finding, verdict):
        return _plain(caveat)
    if name == Standing.NEEDS_CHOICE:
        return say("plain.needs-choice-why")
    if finding.reason and finding.reason.code == "reason.empty-retinas":
        return say("plain.empty-retinas")
    return wording.explanation(finding, verdict, advice=False)


def plain_finding(now: Snapshot, item: Item) -> dict[str, Any]:
    finding, verdict, name = now.finding(item), now.verdict(item), standing(now, item)
    assert finding is not None
    own = (caveat for caveat in wording.other_caveats(finding, verdict) if not caveat.of_references)
    return {
        "headline": plain_standing(name) if name in _RENAMED else wording.headline(finding, verdict),
        "standing": f"{STANDINGS[name][0]} {plain_standing(name, verdict.borderline)}",
        "why": _why(finding, verdict, name),
        "notes": list(dict.fromkeys(_plain(caveat) for caveat in own if caveat.code not in PROCEDURAL)),
    }


def _rate(rates: Sequence[float]) -> str:
    low, high = wording.frequency(min(rates)), wording.frequency(max(rates))
    return low if low == high else say("plain.errors-range", low=low, high=high)


def plain_errors(now: Snapshot, covered: Sequence[Item]) -> str | None:
    """Return how often the verdict erred in the validation; None where no item has a verdict."""
    thresholds = {threshold for item in covered if now.decision(item) != "none" and (threshold := now.threshold(item))}
    if not thresholds:
        return None
    accepted = _rate([threshold.forgeries_accepted.expected for threshold in thresholds])
    rejected = _rate([threshold.genuine_rejected.expected for threshold in thresholds])
    fitted = disclosures.fitted_on(now.state.profile, (*covered, *now.state.references))
    sentences = [say("plain.errors-fitted" if fitted else "plain.errors", accepted=accepted, rejected=rejected)]
    sentences += wording.upper_ends(thresholds)
    if len(set(map(wording.consequences, thresholds))) > 1:
        sentences.append(say("plain.errors-vary"))
    if fitted:
        sentences.append(say("plain.fitted-on"))
    return " ".join(sentences)


def plain_history(now: Snapshot, changes: Changes, tried_other_sets: bool) -> str | None:
    """Return what a reader must know of how the results came about; None if they are simply the first ones."""
    by_label, sets = changes.by_label, now.reference_sets.values()
    different = [label for label, change in by_label.items() if change.reads_otherwise]
    remeasured = [label for label, change in by_label.items() if change.rescored and not change.reads_otherwise]
    aside = sum(item.set_aside for item in now.state.references)
    kept = sum(len(known.odd) for known in sets if known.keeps_odd)
    sentences = (
        say("plain.setting-changed") if changes.thresholds else None,
        say("plain.result-changed", labels=different) if different else None,
        say("plain.remeasured", labels=remeasured) if remeasured else None,
        say("plain.moved", labels=changes.moved) if changes.moved else None,
        say("plain.other-sets") if tried_other_sets else None,
        say("plain.set-aside", count=aside) if aside else None,
        say("plain.odd-kept", count=kept) if kept else None,
    )
    return " ".join(filter(None, sentences)) or None
