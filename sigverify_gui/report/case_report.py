"""What the report on a case says."""

import hashlib
from datetime import datetime
from pathlib import Path
from typing import Any

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.files import protect, write_whole
from sigverify_gui.base.work import Progress, in_parallel, silent
from sigverify_gui.casework.snapshot import Snapshot
from sigverify_gui.casework.state import Item
from sigverify_gui.engine.profile_file import fingerprint
from sigverify_gui.figures import rotation, wording
from sigverify_gui.figures.roc import roc_figure
from sigverify_gui.figures.signature import Placed, cleaned_figure, retinas_figure, scan_figure, vote_label
from sigverify_gui.figures.sinogram import Sinogram
from sigverify_gui.figures.votes import margins, margins_figure
from sigverify_gui.report.typeset import FULL_WIDTH, HALF_WIDTH, drawn, typeset


def write_report(now: Snapshot, path: Path, progress: Progress = silent) -> None:
    """Write the PDF for a snapshot in which everything has been worked out."""
    if not now.complete:
        raise SigverifyError("The comparison is not finished, so there is nothing to report yet.")
    items = now.state.references + now.state.questioned
    protect([source.origin for source in (*now.inks, *(item.source for item in items))], path)
    content = typeset("report.typ", _contents(now, progress))
    progress("Writing the report", 1, 1)
    write_whole(path, content)


def _contents(now: Snapshot, progress: Progress) -> dict[str, Any]:
    state, time = now.state, datetime.now().astimezone()
    items = state.questioned + state.references
    identity = repr((time, [item.source.sha256 for item in items]))
    return {
        "details": vars(state.details),
        "identifier": hashlib.sha256(identity.encode()).hexdigest()[:10].upper(),
        "date": time.strftime("%Y-%m-%d %H:%M %z"),
        "generated": state.generated,
        "method": state.method,
        "settings": vars(state.settings.retinas) | {"retinas": state.settings.retinas.retinas},
        "profile": {"name": state.profile.name, "sha256": fingerprint(state.profile), "credits": state.profile.credits},
        "references": len(now.model.digests) if now.model else 0,
        "validation": _validation(now),
        "findings": list(
            in_parallel(lambda item: _finding(now, item), state.questioned, "Drawing the report", progress)
        ),
        "items": list(in_parallel(lambda item: _item(now, item), items, "Listing the items", progress)),
        "log": [(entry.time.strftime("%Y-%m-%d %H:%M:%S"), entry.text) for entry in now.log],
    }


def _validation(now: Snapshot) -> dict[str, Any] | None:
    tier, threshold = now.tier, now.threshold
    if not (tier and threshold):
        return None
    rates = {
        "Skilled forgeries accepted": threshold.forgeries_accepted,
        "Genuine signatures rejected": threshold.genuine_rejected,
    }
    return {
        "point": now.state.operating_point.describe(),
        "unmet": None if threshold.met else wording.unmet(threshold),
        "threshold": wording.signed(threshold.score, 2),
        "consequences": wording.consequences(threshold),
        "rates": [(name, wording.frequency(rate.expected), wording.interval(rate)) for name, rate in rates.items()],
        "references": tier.references,
        "writers": sum(population.writers for population in tier.vote.populations),
        "members": [member + 1 for member in tier.ensemble.members],
        "populations": [
            (
                one.corpus,
                f"{one.writers:,}",
                f"{one.genuine:,}",
                f"{one.forged:,}",
                "–" if one.eer is None else f"{one.eer:.1%}",
            )
            for one in tier.vote.populations
        ],
    }


def _finding(now: Snapshot, item: Item) -> dict[str, Any]:
    finding, verdict, ink = now.finding(item), now.verdict(item), now.ink(item)
    assert finding is not None
    figures, settings = {}, now.state.settings.retinas
    seen = margins(now, item)
    if ink:
        placed = Placed(ink, now.rotation_deg(item), settings)
        figures["scan"] = drawn(scan_figure(placed, "As supplied"), 220, 84)
        votes = (seen.votes, seen.values) if seen else ()
        figures["retinas"] = drawn(retinas_figure(placed, "The retinas and their votes", None, *votes), FULL_WIDTH, 250)
        if sinogram := Sinogram(placed, settings.retinas - 1).after():
            figures["sinogram"] = drawn(sinogram, HALF_WIDTH, 220)
        if now.model:
            figures["before"] = drawn(rotation.before_figure(placed), HALF_WIDTH, 140)
            figures["after"] = drawn(rotation.after_figure(placed), HALF_WIDTH, 140)
            figures["path"] = drawn(rotation.path_figure(placed, now.model), HALF_WIDTH, 220)
    if seen and now.tier and verdict.threshold:
        flips_at = None if verdict.decision == "none" else finding.score
        figures["margins"] = drawn(margins_figure(seen), FULL_WIDTH, 200)
        figures["roc"] = drawn(roc_figure(now.tier.vote.rates, verdict.threshold, flips_at), HALF_WIDTH, 250)
    return {
        "label": item.label,
        "file": item.source.name,
        "decision": verdict.decision,
        "headline": wording.headline(finding, verdict),
        "explanation": wording.explanation(finding, verdict),
        "warnings": wording.warnings(finding, verdict),
        "score": None if finding.score is None else wording.signed(finding.score, 2),
        "turn": None if finding.rotation_deg is None else wording.turn(finding.rotation_deg),
        "columns": settings.grid[1],
        "votes": [
            vars(vote) | {"text": vote_label(vote, margin)}
            for vote, margin in zip(seen.votes, seen.values, strict=True)
        ]
        if seen
        else [],
        "figures": figures,
    }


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
        "note": now.problem(item) or (f"The same image as {repeated.label}; counted once." if repeated else None),
        "pictures": pictures,
    }
