"""What the report says and shows about one questioned signature."""

from typing import Any

from sigverify_gui.casework.log import histories
from sigverify_gui.casework.sensitivity import left_out_ratios
from sigverify_gui.casework.snapshot import Snapshot
from sigverify_gui.casework.state import Item
from sigverify_gui.engine.finding import Finding
from sigverify_gui.figures import rotation, strength, wording
from sigverify_gui.figures.roc import roc_figure
from sigverify_gui.figures.signature import Placed, retinas_figure, scan_figure, vote_label
from sigverify_gui.figures.sinogram import Sinogram
from sigverify_gui.figures.strokes import stroke_map
from sigverify_gui.figures.votes import Margins, margins, margins_figure
from sigverify_gui.report.typeset import FULL_WIDTH, HALF_WIDTH, drawn

REFERENCES_AT_A_PLACE = 6


def finding_page(now: Snapshot, item: Item) -> dict[str, Any]:
    finding, verdict, seen = now.finding(item), now.verdict(item), margins(now, item)
    assert finding is not None
    ratio, votes = finding.log10_lr, zip(seen.votes, seen.values, strict=True) if seen else ()
    support, history = None, histories(now.log, [item.label]).get(item.label)
    first = history and history.first
    if ratio is not None:
        support = {
            "headline": strength.headline(ratio),
            "sentence": strength.sentence(finding),
            "role": strength.role(ratio),
        }
    return {
        "label": item.label,
        "file": item.cutting.name,
        "decision": verdict.decision,
        "strength": support,
        "basis": None if finding.score is None else strength.basis(finding),
        "headline": wording.headline(finding, verdict),
        "explanation": wording.explanation(finding, verdict),
        "warnings": wording.warnings(finding, verdict),
        "first": (first, now.result(item) or "no score") if first and first != now.result(item) else None,
        "tally": wording.tally(verdict) if seen else None,
        "numbers": (wording.signed(finding.score, 2), wording.signed(verdict.threshold.score, 2))
        if verdict.threshold and finding.score is not None
        else None,
        "columns": now.state.settings.retinas.grid[1],
        "votes": [vars(vote) | {"text": vote_label(vote, margin)} for vote, margin in votes],
        "figures": _score_figures(now, item, finding) | _retina_figures(now, item, seen) | _stroke_figures(now, item),
    }


def _score_figures(now: Snapshot, item: Item, finding: Finding) -> dict[str, Any]:
    verdict, rates, figures = now.verdict(item), now.rates(item), {}
    if not (verdict.threshold and rates and now.tier and finding.score is not None):
        return {}
    flips_at = None if verdict.decision == "none" else finding.score
    figures["roc"] = drawn(roc_figure(rates, verdict.threshold, flips_at), HALF_WIDTH, 225)
    if finding.evidence:
        scale, ratio = now.tier.combined[finding.evidence], finding.log10_lr
        figures["among"] = drawn(strength.among_validation(finding.score, scale, item.label), HALF_WIDTH, 225)
        if ratio is not None:
            figures["scale"] = drawn(strength.scale_figure(ratio, scale, named=True), FULL_WIDTH, 66)
            if ratios := left_out_ratios(now, item):
                named = {one.label: value for one, value in ratios.items()}
                figures["left_out"] = drawn(strength.left_out_figure(ratio, named), FULL_WIDTH, 150)
    return figures


def _retina_figures(now: Snapshot, item: Item, seen: Margins | None) -> dict[str, Any]:
    ink, settings = now.ink(item), now.state.settings.retinas
    if ink is None:
        return {}
    placed, votes = Placed(ink, now.rotation_deg(item), settings), (seen.votes, seen.values) if seen else ()
    figures = {
        "scan": drawn(scan_figure(placed, "As supplied"), 220, 84),
        "retinas": drawn(retinas_figure(placed, "The retinas and their votes", None, *votes), FULL_WIDTH, 250),
    }
    if seen:
        figures["margins"] = drawn(margins_figure(seen), FULL_WIDTH, 190)
    if now.model and (sinogram := Sinogram(placed, settings.retinas - 1).after()):
        figures["before"] = drawn(rotation.before_figure(placed), HALF_WIDTH, 120)
        figures["after"] = drawn(rotation.after_figure(placed), HALF_WIDTH, 120)
        figures["path"] = drawn(rotation.path_figure(placed, now.model), HALF_WIDTH, 190)
        figures["sinogram"] = drawn(sinogram, HALF_WIDTH, 190)
    return figures


def _stroke_figures(now: Snapshot, item: Item) -> dict[str, Any]:
    strokes = stroke_map(now, item)
    if strokes is None:
        return {}
    marks, places = {}, []
    for typical, letters in ((False, "AB"), (True, "CD")):
        for letter, point in zip(letters, strokes.places(typical), strict=False):
            title = f"{letter}: one of the {'most' if typical else 'least'} typical places"
            title += f", with the first {REFERENCES_AT_A_PLACE} references" * (
                len(strokes.references) > REFERENCES_AT_A_PLACE
            )
            marks[letter] = point
            places.append(
                drawn(strokes.details(point, title, 1 + REFERENCES_AT_A_PLACE, REFERENCES_AT_A_PLACE), FULL_WIDTH, 108)
            )
    return {"map": drawn(strokes.figure("The map of the strokes", marks=marks), FULL_WIDTH, 240), "places": places}
