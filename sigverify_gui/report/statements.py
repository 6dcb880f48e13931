"""What both kinds of report state about the case as a whole. The templates print it, and the twin holds it."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from sigverify_gui.base.messages import say
from sigverify_gui.case.audit.events import ResultShown
from sigverify_gui.case.audit.history import labels_of_files, screened
from sigverify_gui.case.audit.log import now_in_iso
from sigverify_gui.case.audit.review import changes_since_review
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.standing import Standing, standing
from sigverify_gui.case.state import Item
from sigverify_gui.case.storage.contents import sha256
from sigverify_gui.engine.profile.file import fingerprint
from sigverify_gui.engine.profile.model import Basis
from sigverify_gui.engine.verification.finding import Finding
from sigverify_gui.figures.verification.batch import Batch
from sigverify_gui.figures.verification.references import consistency
from sigverify_gui.figures.verification.standings import is_borderline
from sigverify_gui.imaging.files.source import natural_order
from sigverify_gui.lab.section import table
from sigverify_gui.report.changes import unlogged
from sigverify_gui.report.people import name_of, person_entry, sets_tried
from sigverify_gui.text import disclosures, strength, wording
from sigverify_gui.text.labels import label_ranges
from sigverify_gui.version import ENGINE_VERSION

LIMITS = "averages", "untested", "trust", "copies", "pictures"  # keys of the catalogue
MOST_LISTED = 6
_POPULATION = {
    "Collection": "", "Writers": ",", "Genuine": ",", "Skilled forgeries": ",", "Equal error rate": ".1%", "Cllr": ".2f"
}  # fmt: skip


def statements(now: Snapshot, covered: Sequence[Item]) -> dict[str, Any]:
    """Return all but the parts on single items, for a report that covers some of the questioned ones."""
    state, letterhead = now.state, now.state.letterhead
    date, last = now_in_iso(), now.log[-1].hash
    findings = [finding for item in covered if (finding := now.finding(item))]
    since_review, sets = changes_since_review(now), now.reference_sets.values()
    identity = " ".join([date, last, *(item.label for item in covered)])
    on_references = dict.fromkeys(caveat for finding in findings for caveat in finding.caveats if caveat.of_references)
    return {
        "log_hash": last,
        "report": {"identifier": sha256(identity.encode())[:10].upper(), "date": date},
        "authorisation": state.authorisation,
        "review": state.review and vars(state.review) | {"changes_since": since_review},
        "annex": state.report_options.annex,
        "case": vars(state.details)
        | {
            "known_writer": ", ".join(name_of(now, person) for person in state.people),
            "reviewer": state.review.by if state.review and not since_review else "",
            "laboratory": letterhead.laboratory,
            "address": letterhead.address,
            "qualifications": letterhead.qualifications,
            "declaration": letterhead.declaration,
            "scale": letterhead.scale,
            "logo_sha256": sha256(letterhead.logo) if letterhead.logo else None,
            "paper": letterhead.paper,
            "generated": state.generated,
        },
        "references": {
            "distinct": sum(known.distinct for known in sets),
            "originals": sum(map(state.is_original, state.references)),
            "listed": len(state.references),
            "consistency": consistency(now, now.known()) if len(sets) == 1 else "",
            "warnings": [caveat.observed for caveat in on_references],
        },
        "people": [person_entry(now, known, covered) for known in sets],
        "sets_tried": sets_tried(now, covered),
        "sets_unrecorded": any(
            isinstance(entry.event, ResultShown) and not entry.event.references for entry in now.log
        ),
        "conclusions": [_conclusion(now, item) for item in covered if now.conclusion(item)],
        "screening": _screening(now, covered),
        "copying": _copying(now, covered, findings),
        "search": disclosures.search(state),
        "fitted_on": disclosures.fitted_on(state.profile, (*covered, *state.references)),
        "unlogged": unlogged(now),
        "opinion": state.opinion,
        "views": [{"label": item.label} | vars(item.view) for item in covered if item.view],
        "method": _method(now),
        "validation": _validations(now, covered),
        "limits": [say(f"method-limits.{key}") for key in LIMITS],
    }


def _conclusion(now: Snapshot, item: Item) -> dict[str, str | None]:
    person = name_of(now, now.known(item).person) if now.person_of(item) else None
    return {"label": item.label, "person": person or None, "words": now.conclusion(item)}


def _screening(now: Snapshot, covered: Sequence[Item]) -> dict[str, Any]:
    """Picking the worst of many rows, or removing the rest, would otherwise pass chance off as evidence."""
    batch, own = Batch.of(now), Counter(standing(now, item) for item in covered)
    removed = sorted(screened(now.log) - now.state.by_label.keys(), key=natural_order)
    return {
        "screened": len(batch.items) + len(removed),
        "reported": len(covered),
        "removed": removed,
        "removed_references": len(
            labels_of_files(now.log, {one.source.sha256 for one in now.state.references}) & {*removed}
        ),
        "counts": {name.value: count for name, count in batch.counts(now).items()},
        "reported_counts": {name.value: own[name] for name in Standing if own[name]},
        "borderline": sum(is_borderline(now, item) for item in batch.items),
        "by_chance": batch.by_chance(now),
    }


def _copying(now: Snapshot, covered: Sequence[Item], findings: Sequence[Finding]) -> str:
    codes = [{caveat.code for caveat in finding.caveats} for finding in findings]
    alarms, answered = sum("copy" in own for own in codes), sum("same-document" in own for own in codes)
    sentences = []
    if alarms:
        sentences.append(say("disclosure.alarms", count=alarms))
    if with_removed := [item.label for item in covered if now.alarms.lost_matches(item)]:
        sentences.append(say("disclosure.alarms-lost", labels=with_removed))
    if answered:
        sentences.append(say("disclosure.alarms-answered", count=answered))
    if not sentences and any(finding.rotation_deg is not None for finding in findings):
        sentences.append(say("disclosure.no-alarm"))
    if lost := disclosures.lost_references(now, covered):
        sentences.append(lost)
    return " ".join([*sentences, say("disclosure.outside-for-the-rest" if alarms else "disclosure.outside")])


def _method(now: Snapshot) -> dict[str, Any]:
    state, profile, settings = now.state, now.state.profile, now.state.settings.retinas
    release = disclosures.release_with(state.engine_version)
    ensembles = {tuple(known.tier.ensemble.members) for known in now.reference_sets.values() if known.tier}
    foreign = say("disclosure.other-engine", recorded=state.engine_version, release=release, engine=ENGINE_VERSION)
    return {
        "name": state.options.method,
        "engine": state.engine_version,
        "foreign": foreign if now.from_other_engine else None,
        "script": state.options.script,
        "settings": vars(settings) | {"retinas": settings.retinas, "grid": settings.grid},
        "members": [member + 1 for member in ensembles.pop()] if len(ensembles) == 1 else [],
        "profile": {"name": profile.name, "sha256": fingerprint(profile), "credits": profile.credits},
        "propositions": strength.propositions(),
        "operating_point": wording.operating_point(state.operating_point),
    }


def _validations(now: Snapshot, covered: Sequence[Item]) -> list[dict[str, Any]]:
    """Return the error rates of each kind of score that a verdict rests on."""
    found = []
    kinds: dict[tuple[int, Basis], list[Item]] = {}
    for item in covered:
        if now.decision(item) != "none" and (tier := now.known(item).tier):
            kinds.setdefault((tier.references, now.basis_of(item)), []).append(item)
    for (_, basis), items in kinds.items():
        finding, tier = now.finding(items[0]), now.known(items[0]).tier
        assert finding and tier
        threshold, validation = now.threshold(items[0]), tier.validation(basis)
        assert threshold and validation
        populations = validation.populations
        rows = ((one.name, one.writers, one.genuine, one.forged, one.eer, one.cllr) for one in populations)
        rates = {
            "Skilled forgeries accepted": threshold.forgeries_accepted,
            "Genuine signatures rejected": threshold.genuine_rejected,
        }
        bounds = tier.combined[basis.key].ratio if basis.combined else None
        found.append({
            "basis": strength.validated_as(finding),
            "labels": label_ranges((item.label for item in items), MOST_LISTED),
            "people": list(dict.fromkeys(name_of(now, now.known(item).person) for item in items)),
            "condition": finding.grade,
            "threshold": wording.signed(threshold.score, 2),
            "unmet": None if threshold.met else wording.unmet(threshold),
            "consequences": wording.consequences(threshold),
            "rates": [
                {"error": name, "frequency": wording.frequency(one.expected), "interval": wording.interval(one)}
                | vars(one)
                for name, one in rates.items()
            ],
            "references": tier.references,
            "writers": sum(one.writers for one in populations if not one.later),
            "later": any(one.later for one in populations),
            "bounds": (strength.ratio(bounds.low), strength.ratio(bounds.high)) if bounds else None,
            "populations": [
                dict(zip(_POPULATION, row, strict=True)) for row in table("", "", _POPULATION, rows).text()
            ],
        })  # fmt: skip
    return found
