"""What the report on a case says."""

import hashlib
from datetime import datetime
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.files import protect, write_whole
from sigverify_gui.base.work import Progress, in_parallel, silent
from sigverify_gui.casework.sensitivity import leave_each_out
from sigverify_gui.casework.snapshot import Snapshot
from sigverify_gui.casework.state import Item
from sigverify_gui.engine.profile import Population
from sigverify_gui.engine.profile_file import fingerprint
from sigverify_gui.figures import strength, wording
from sigverify_gui.figures.references import references_figure
from sigverify_gui.figures.signature import Placed, cleaned_figure, scan_figure
from sigverify_gui.imaging.ink import NO_SIGNATURE, Ink
from sigverify_gui.lab.section import Cell, table
from sigverify_gui.report.finding_page import finding_page
from sigverify_gui.report.typeset import FULL_WIDTH, drawn, typeset

_POPULATION = {"Collection": "", "Writers": ",", "Genuine": ",", "Skilled forgeries": ",", "EER": ".1%", "Cllr": ".2f"}


def write_report(now: Snapshot, path: Path, progress: Progress = silent) -> None:
    """Write the PDF for a snapshot in which everything has been worked out."""
    if not now.complete:
        raise SigverifyError("The comparison is not finished, so there is nothing to report yet.")
    items = now.state.references + now.state.questioned
    protect([one.source.origin for one in (*now.inks, *(item.cutting for item in items))], path)
    leave_each_out(now, now.state.questioned, progress)
    content = typeset("report.typ", _contents(now, progress))
    progress("Writing the report", 1, 1)
    write_whole(path, content)


def _contents(now: Snapshot, progress: Progress) -> dict[str, Any]:
    state, time = now.state, datetime.now().astimezone()
    unsigned = [item for item in state.questioned if item.cutting.page and NO_SIGNATURE in (now.problem(item) or "")]
    questioned = [item for item in state.questioned if item not in unsigned]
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
        "references": len(now.model.digests) if now.model else 0,
        "point": state.operating_point.describe(),
        "validations": _validations(now),
        "members": [member + 1 for member in now.tier.ensemble.members] if now.tier else [],
        "propositions": (strength.OWN, strength.IMITATED),
        "findings": list(in_parallel(partial(finding_page, now), questioned, "Drawing the report", progress)),
        "unsigned": _pages_by_file(unsigned),
        "alike": drawn(alike, FULL_WIDTH, 190) if alike else None,
        "items": list(in_parallel(lambda item: _item(now, item), items, "Listing the items", progress)),
        "log": [(entry.time.strftime("%Y-%m-%d %H:%M:%S"), entry.text) for entry in now.log],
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
