"""What both kinds of report state about the case as a whole. The templates print it, and the twin holds it."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from sigverify_gui.casework.actions import labels_of_files
from sigverify_gui.casework.caveats import some_of
from sigverify_gui.casework.contents import sha256
from sigverify_gui.casework.log import now_in_iso, screened
from sigverify_gui.casework.snapshot import Snapshot
from sigverify_gui.casework.state import Item
from sigverify_gui.engine.finding import Finding
from sigverify_gui.engine.profile_file import fingerprint
from sigverify_gui.figures import disclosures, strength, wording
from sigverify_gui.figures.batch import NAMES, Batch, standing
from sigverify_gui.figures.references import consistency
from sigverify_gui.imaging.files.source import natural_order
from sigverify_gui.lab.section import table
from sigverify_gui.report.changes import unlogged
from sigverify_gui.version import ENGINE_VERSION

LIMITS = (
    "The error rates are averages over other writers. They can be worse for a simple or very variable signature, for "
    "another script, and for a signature written long before or after the references. Those for exhibits in less "
    "than good condition were measured mostly on simulated copies and print.",
    "The validation compared usual signatures with skilled imitations. A disguised signature, illness and age are "
    "outside both.",
    "The references are taken on trust to be the known writer's, and so is what the examiner noted of each item.",
    "A tracing or a copy of a real signature can be consistent with the references. The copy check sees only the "
    "signatures in this case, and a fluent tracing can pass the check on the line, so copying from a signature "
    "outside the case is not excluded.",
    "Only pictures were examined. Paper, ink and indentations were not.",
)
_POPULATION = {
    "Collection": "", "Writers": ",", "Genuine": ",", "Skilled forgeries": ",", "Equal error rate": ".1%", "Cllr": ".2f"
}  # fmt: skip


def statements(now: Snapshot, covered: Sequence[Item]) -> dict[str, Any]:
    """Return all but the parts on single items, for a report that covers some of the questioned ones."""
    state, letterhead = now.state, now.state.letterhead
    date, last = now_in_iso(), now.log[-1].hash
    findings = [finding for item in covered if (finding := now.finding(item))]
    identity = " ".join([date, last, *(item.label for item in covered)])
    on_references = (message for finding in findings for message in reference_warnings(finding))
    return {
        "log_hash": last,
        "report": {"identifier": sha256(identity.encode())[:10].upper(), "date": date},
        "authorisation": state.authorisation,
        "case": vars(state.details)
        | {
            "laboratory": letterhead.laboratory,
            "logo_sha256": sha256(letterhead.logo) if letterhead.logo else None,
            "paper": letterhead.paper,
            "generated": state.generated,
        },
        "references": {
            "distinct": now.distinct_references,
            "originals": sum(map(state.is_original, state.references)),
            "listed": len(state.references),
            "consistency": consistency(now),
            "warnings": list(dict.fromkeys(on_references)),
        },
        "screening": _screening(now, findings),
        "copying": _copying(now, covered, findings),
        "search": disclosures.search(state),
        "fitted_on": disclosures.fitted_on(state.profile, (*covered, *state.references)),
        "unlogged": unlogged(now),
        "opinion": state.opinion,
        "views": [{"label": item.label} | vars(item.view) for item in covered if item.view],
        "method": _method(now),
        "validation": _validations(now, findings),
        "limits": LIMITS,
    }


def reference_warnings(finding: Finding) -> list[str]:
    """Return the warnings that a report gives once for the references, and not again with each finding."""
    return [one.message for one in finding.caveats if one.of_references]


def _screening(now: Snapshot, findings: Sequence[Finding]) -> dict[str, Any]:
    """Picking the worst of many rows, or removing the rest, would otherwise pass chance off as evidence."""
    batch, own = Batch.of(now), Counter(standing(now, finding) for finding in findings)
    removed = sorted(screened(now.log) - now.state.by_label.keys(), key=natural_order)
    return {
        "screened": len(batch.items) + len(removed),
        "reported": len(findings),
        "removed": removed,
        "removed_references": len(
            labels_of_files(now.log, {one.source.sha256 for one in now.state.references}) & {*removed}
        ),
        "counts": batch.counts(now),
        "reported_counts": {name: own[name] for name in NAMES if own[name]},
        "by_chance": batch.by_chance(now),
    }


def _copying(now: Snapshot, covered: Sequence[Item], findings: Sequence[Finding]) -> str:
    codes = [{one.code for one in finding.caveats} for finding in findings]
    alarms, answered = sum("copy" in one for one in codes), sum("same-document" in one for one in codes)
    said = []
    if alarms:
        said.append(
            f"The copy check raised an alarm for {wording.counted(alarms, 'signature')}: a match with another that is "
            "closer than a writer's own signatures come, which leaves no verdict."
        )
    if with_removed := [item.label for item in covered if now.lost_matches(item)]:
        said.append(
            f"For {some_of(with_removed)}, the match was with an item that was later removed or given another box."
        )
    if answered:
        said.append(
            f"For {wording.counted(answered, 'signature')}, the examiner answered a copy alarm by stating that the two "
            "images are of one document, so they are not separate evidence."
        )
    if not said and any(finding.rotation_deg is not None for finding in findings):
        said.append("The copy check raised no alarm on the signatures reported here, as the case now stands.")
    said += filter(None, [disclosures.lost_references(now, covered)])
    return " ".join(
        [
            *said,
            f"{'For the rest, copying' if alarms else 'Copying'} from a signature outside the case is not excluded.",
        ]
    )


def _method(now: Snapshot) -> dict[str, Any]:
    state, profile, settings = now.state, now.state.profile, now.state.settings.retinas
    foreign = (
        f"The findings are those that engine {state.engine_version} recorded. This program has engine {ENGINE_VERSION} "
        "and did not work them out again. The figures that need the writer's model are left out, and the cleaned "
        "pictures are this program's."
    )
    return {
        "name": state.terms.method,
        "engine": state.engine_version,
        "foreign": foreign if now.foreign else None,
        "script": state.terms.script,
        "settings": vars(settings) | {"retinas": settings.retinas, "grid": settings.grid},
        "members": [member + 1 for member in now.tier.ensemble.members] if now.tier else [],
        "profile": {"name": profile.name, "sha256": fingerprint(profile), "credits": profile.credits},
        "propositions": (strength.OWN, strength.IMITATED),
        "operating_point": state.operating_point.describe(),
    }


def _validations(now: Snapshot, findings: Sequence[Finding]) -> list[dict[str, Any]]:
    """Return the error rates of each kind of score that a verdict rests on."""
    found = []
    for basis, finding in {one.basis: one for one in findings if now.decision(one) != "none"}.items():
        threshold, validation = now.threshold_of(basis), now.tier and now.tier.validation(basis)
        assert threshold and validation and now.tier
        populations = validation.populations
        rows = ((one.name, one.writers, one.genuine, one.forged, one.eer, one.cllr) for one in populations)
        rates = {
            "Skilled forgeries accepted": threshold.forgeries_accepted,
            "Genuine signatures rejected": threshold.genuine_rejected,
        }
        bounds = now.tier.combined[basis.key].ratio if basis.combined else None
        found.append({
            "basis": strength.validated_as(finding),
            "threshold": wording.signed(threshold.score, 2),
            "unmet": None if threshold.met else wording.unmet(threshold),
            "consequences": wording.consequences(threshold),
            "rates": [
                {"error": name, "frequency": wording.frequency(one.expected), "interval": wording.interval(one)}
                | vars(one)
                for name, one in rates.items()
            ],
            "references": now.tier.references,
            "writers": sum(one.writers for one in populations if not one.later),
            "later": any(one.later for one in populations),
            "bounds": (strength.ratio(bounds.low), strength.ratio(bounds.high)) if bounds else None,
            "populations": [
                dict(zip(_POPULATION, row, strict=True)) for row in table("", "", _POPULATION, rows).text()
            ],
        })  # fmt: skip
    return found
