"""What the report on a case says."""

import hashlib
import json
from datetime import datetime
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.files import write_whole
from sigverify_gui.base.work import Progress, in_parallel, silent
from sigverify_gui.casework.analysis import compute, holding
from sigverify_gui.casework.contents import StoredReport, sha256
from sigverify_gui.casework.originals import protect_originals
from sigverify_gui.casework.sensitivity import leave_each_out
from sigverify_gui.casework.snapshot import Snapshot
from sigverify_gui.casework.state import CaseState, Item
from sigverify_gui.engine.profile import Population
from sigverify_gui.engine.profile_file import fingerprint
from sigverify_gui.figures import strength, wording
from sigverify_gui.figures.references import references_figure
from sigverify_gui.figures.result import result_of
from sigverify_gui.figures.signature import Placed, cleaned_figure, scan_figure
from sigverify_gui.imaging.ink import NO_SIGNATURE, Ink
from sigverify_gui.lab.section import Cell, table
from sigverify_gui.report.finding_page import finding_page
from sigverify_gui.report.typeset import FULL_WIDTH, drawn, typeset

_POPULATION = {"Collection": "", "Writers": ",", "Genuine": ",", "Skilled forgeries": ",", "EER": ".1%", "Cllr": ".2f"}


def write_report(now: Snapshot, path: Path, progress: Progress = silent) -> None:
    protect_originals(now.state, path)
    save_report(render_report(now, progress), now.state, path)


def save_report(report: StoredReport, state: CaseState, path: Path) -> None:
    """Write the PDF, and its twin beside it."""
    for one in (path, report.twin_of(path)):
        protect_originals(state, one)
    write_whole(path, report.pdf)
    write_whole(report.twin_of(path), report.twin)


def render_report(now: Snapshot, progress: Progress = silent, summary: bool = False) -> StoredReport:
    """Return the report on a snapshot in which every finding is final."""
    if obstacle := now.why_no_report:
        raise SigverifyError(obstacle)
    for _ in compute(now, progress):  # a case that was just opened has its findings, but no model yet
        pass
    now = holding(now, now.state.references + now.state.reported, progress)
    leave_each_out(now, now.state.reported, progress)
    pdf = typeset("report.typ", _contents(now, progress))
    progress("Writing the report", 1, 1)
    results = [result_of(now, item).as_dict() for item in now.state.reported]
    twin = {"pdf_sha256": sha256(pdf), "log_hash": now.log[-1].hash, "findings": results}
    return StoredReport(pdf, json.dumps(twin, allow_nan=False, indent=1).encode())


def _contents(now: Snapshot, progress: Progress) -> dict[str, Any]:
    state, time = now.state, datetime.now().astimezone()
    unsigned = [item for item in state.reported if item.cutting.page and NO_SIGNATURE in (now.problem(item) or "")]
    questioned = [item for item in state.reported if item not in unsigned]
    # A file is listed with its hash even where none of its pages holds a signature.
    files = {item.source: item for item in unsigned if all(item.source != other.source for other in questioned)}
    items, alike = [*questioned, *files.values(), *state.references], references_figure(now)
    identity = repr((time, [item.source.sha256 for item in items]))
    return {
        "details": vars(state.details),
        "identifier": hashlib.sha256(identity.encode()).hexdigest()[:10].upper(),
        "date": time.strftime("%Y-%m-%d %H:%M %z"),
        "generated": state.generated,
        "terms": vars(state.terms) | {"kept": len(state.terms.kept)},
        "settings": vars(state.settings.retinas) | {"retinas": state.settings.retinas.retinas},
        "profile": {"name": state.profile.name, "sha256": fingerprint(state.profile), "credits": state.profile.credits},
        "references": now.distinct_references,
        "point": state.operating_point.describe(),
        "validations": _validations(now),
        "members": [member + 1 for member in now.tier.ensemble.members] if now.tier else [],
        "propositions": (strength.OWN, strength.IMITATED),
        "findings": list(in_parallel(partial(finding_page, now), questioned, "Drawing the report", progress)),
        "unsigned": _pages_by_file(unsigned),
        "alike": drawn(alike, FULL_WIDTH, 190) if alike else None,
        "items": list(in_parallel(lambda item: _item(now, item), items, "Listing the items", progress)),
        "log": [(entry.time[:19].replace("T", " "), entry.text) for entry in now.log],
    }


def _pages_by_file(items: list[Item]) -> list[tuple[str, str]]:
    pages = groupby(items, lambda item: item.source)
    return [(source.name, ", ".join(str(item.cutting.page) for item in on)) for source, on in pages]


def _validations(now: Snapshot) -> list[dict[str, Any]]:
    """Return the error rates of each kind of score that a finding rests on."""
    scored = {
        finding.evidence: item
        for item in now.state.questioned
        if (finding := now.finding(item)) and finding.score is not None
    }
    found = []
    for evidence, item in scored.items():
        threshold, finding = now.threshold(item), now.finding(item)
        assert threshold and finding and now.tier
        populations = now.tier.validation(evidence).populations
        rates = {
            "Skilled forgeries accepted": threshold.forgeries_accepted,
            "Genuine signatures rejected": threshold.genuine_rejected,
        }
        bounds = now.tier.combined[evidence].ratio if evidence else None
        found.append({
            "basis": strength.basis(finding),
            "unmet": None if threshold.met else wording.unmet(threshold),
            "consequences": wording.consequences(threshold),
            "rates": [(name, wording.frequency(one.expected), wording.interval(one)) for name, one in rates.items()],
            "references": now.tier.references,
            "writers": sum(one.writers for one in populations if not one.later),
            "later": any(one.later for one in populations),
            "bounds": (strength.ratio(bounds.low), strength.ratio(bounds.high)) if bounds else None,
            "populations": table("", "", _POPULATION, map(_population, populations)).text(),
        })  # fmt: skip
    return found


def _population(one: Population) -> tuple[Cell, ...]:
    return one.name, one.writers, one.genuine, one.forged, one.eer, one.cllr


def _cleaning(item: Item, ink: Ink) -> str:
    removed = f"Removed: {', '.join(ink.removed)}. " * bool(ink.removed)
    return removed + f"Corrected by hand in {wording.counted(len(item.cutting.steps), 'step')}." * bool(
        item.cutting.steps
    )


def _item(now: Snapshot, item: Item) -> dict[str, Any]:
    ink = now.ink(item)
    repeated = now.repeats(item) if item in now.state.references else None
    pictures = []
    if ink:
        placed = Placed(ink, 0, now.state.settings.retinas)
        pictures = [drawn(make(placed, item.label), 196, 84) for make in (scan_figure, cleaned_figure)]
    return {
        "label": item.label,
        "file": item.source.name,
        "sha256": item.source.sha256 or "unknown",
        "resolution": f"{ink.dpi:g} dpi" if ink and ink.dpi else "unknown",
        "place": f"Page {item.cutting.page or 1}" + (f", box {ink.box}" if ink and ink.box else ""),
        "cleaning": _cleaning(item, ink) if ink else None,
        "note": now.problem(item) or (f"The same signature as {repeated.label}; counted once." if repeated else None),
        "pictures": pictures,
    }
