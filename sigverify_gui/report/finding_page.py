"""What the report says and shows about one questioned signature."""

from typing import Any

from sigverify_gui.case.markup import Overlay
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.standing import standing
from sigverify_gui.case.state import Item
from sigverify_gui.engine.verification.finding import Finding
from sigverify_gui.figures.comparison.line_quality import line_quality_figure
from sigverify_gui.figures.comparison.measurements import COLUMNS, measurements
from sigverify_gui.figures.comparison.signature import Placed, retinas_figure, vote_label
from sigverify_gui.figures.verification import rotation
from sigverify_gui.figures.verification.batch import own_warnings
from sigverify_gui.figures.verification.ratio import among_validation, left_out_figure, ratio_role, scale_figure
from sigverify_gui.figures.verification.roc import roc_figure
from sigverify_gui.figures.verification.sinogram import Sinogram
from sigverify_gui.figures.verification.standings import marked, standing_in_words
from sigverify_gui.figures.verification.strokes import stroke_map
from sigverify_gui.figures.verification.votes import Margins, margins, margins_figure
from sigverify_gui.report.chart import overlay_plate
from sigverify_gui.report.front_page import plain_finding
from sigverify_gui.report.people import name_of
from sigverify_gui.report.typeset import FULL_WIDTH, HALF_WIDTH, drawn
from sigverify_gui.text import strength, wording
from sigverify_gui.text.finding_text import compared_with

REFERENCES_AT_A_PLACE = 6
MAP, CURVE = (376, 178), (248, 178)  # side by side, in CSS pixels


def matches(now: Snapshot, item: Item) -> list[Item]:
    """Return the first few signatures that raised an item's copy alarm; none without an alarm."""
    finding = now.finding(item)
    return now.alarms.matches(item) if finding and finding.copy_alarm else []


def finding_page(now: Snapshot, item: Item, detailed: bool) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return a finding's statements and its figures. Without a verdict, nothing is shown that would argue for one.

    `detailed` adds the figures that only the annex of a short report has.
    """
    finding, verdict, matched = now.finding(item), now.verdict(item), matches(now, item)
    assert finding is not None
    seen = margins(now, item)
    withheld = bool(matched) or (finding.score is not None and verdict.decision == "none")
    table = None if withheld else measurements(now, item)
    left_out = {one.label: ratio for one, ratio in (now.left_out_ratios(item) or {}).items()}
    said = {
        "label": item.label,
        "file": item.region.name,
        "exhibit": item.notes.exhibit or None,
        "date": item.notes.date_in_words or None,
        "person": None if finding.is_nobodys else name_of(now, now.known(item).person) or None,
        "person_proposed": item.person is None and len(now.state.people) > 1,
        "compared": compared_with(now, item),
        "conclusion": now.conclusion(item),
        "plain": plain_finding(now, item),
        "decision": verdict.decision,
        "borderline": verdict.borderline,
        "copy_alarm": finding.copy_alarm is not None,
        "nobody": finding.is_nobodys,
        "standing": marked(standing(now, item), standing_in_words(now, item))[0],
        "strength": _strength(finding, left_out),
        "basis": strength.basis(finding) if seen else None,
        "headline": wording.headline(finding, verdict),
        "explanation": wording.explanation(finding, verdict, advice=False),
        "warnings": [caveat.observed for caveat in wording.other_caveats(finding, verdict) if not caveat.of_references],
        "condition": finding.grade,
        "leaning": strength.leaning(now, item) or None,
        "withheld": withheld,
        "matches": [other.label for other in matched],
        "vote": _vote(now, item, seen) if seen else None,
        "measurements": table
        and {"rows": [dict(zip(COLUMNS, row, strict=True)) for row in table.rows], "note": table.note},
    }
    figures: dict[str, Any] = {"copies": [overlay_plate(now, Overlay(item.label, one.label)) for one in matched]}
    drawn_line = "drawn-line" in own_warnings(finding) or finding.copies
    if (drawn_line or (seen and detailed)) and (quality := line_quality_figure(now, item)):
        figures["quality"] = drawn(quality, FULL_WIDTH, 118)
    if seen:
        figures |= _score_figures(now, item, finding, left_out if detailed else None)
        figures |= _stroke_figures(now, item, detailed)
        figures |= (
            _retina_figures(now, item, seen, detailed, "map" in figures) if detailed or "map" not in figures else {}
        )
    return said, figures


def _strength(finding: Finding, left_out: dict[str, float]) -> dict[str, Any] | None:
    if finding.log10_lr is None:
        return None
    return {
        "headline": strength.headline(finding.log10_lr),
        "sentence": strength.sentence(finding),
        "ratio": strength.ratio(finding.log10_lr),
        "at_bound": finding.at_bound,
        "role": ratio_role(finding.log10_lr),
        "left_out": strength.left_out_sentence(left_out) if left_out else None,
    }


def _vote(now: Snapshot, item: Item, seen: Margins) -> dict[str, Any]:
    finding, verdict = now.finding(item), now.verdict(item)
    assert finding and finding.score is not None and verdict.threshold
    votes = zip(seen.votes, seen.values, strict=True)
    return {
        "tally": wording.tally(verdict),
        "can_flip": not finding.is_unlike,
        "disagrees": verdict.votes_disagree,
        "score": wording.signed(finding.score, 2),
        "threshold": wording.signed(verdict.threshold.score, 2),
        "retinas": [vars(vote) | {"text": vote_label(vote, margin)} for vote, margin in votes],
    }


def _score_figures(now: Snapshot, item: Item, finding: Finding, left_out: dict[str, float] | None) -> dict[str, Any]:
    """`left_out` is None in a long report, which keeps to the ROC curve and the scale."""
    threshold, rates, ratio = now.threshold(item), now.rates(item), finding.log10_lr
    tier = now.known(item).tier
    assert threshold and rates and tier and finding.score is not None
    curve = roc_figure(rates, threshold, finding.deciding_score)
    figures = {"roc": drawn(curve, *CURVE)}
    if not now.state.report_options.annex:
        return figures
    figures["roc_in_full"] = drawn(curve, HALF_WIDTH, 186)
    if finding.is_combined:
        scale = tier.combined[finding.basis.key]
        if ratio is not None:
            figures["scale"] = drawn(scale_figure(ratio, scale, named=True), FULL_WIDTH, 84)
        if left_out is not None:
            figures["among"] = drawn(among_validation(finding.score, scale, item.label), FULL_WIDTH, 136)
        if ratio is not None and left_out:
            figures["left_out"] = drawn(left_out_figure(ratio, left_out), FULL_WIDTH, 112)
    return figures


def _retina_figures(now: Snapshot, item: Item, seen: Margins, detailed: bool, has_map: bool) -> dict[str, Any]:
    ink, model, settings = now.ink(item), now.known(item).model, now.state.settings.retinas
    if ink is None or model is None:
        return {}
    placed = Placed(ink, now.rotation_deg(item), settings)
    zoned = retinas_figure(placed, f"The retinas and their votes on {item.label}", None, seen.votes)
    figures = {"retinas": drawn(zoned, FULL_WIDTH, 190) if has_map else drawn(zoned, *MAP)}
    if detailed:
        figures["margins"] = drawn(margins_figure(seen), FULL_WIDTH, 140)
    if detailed and (sinogram := Sinogram(placed, settings.retinas - 1).after()):
        figures["before"] = drawn(rotation.before_figure(placed), HALF_WIDTH, 72)
        figures["after"] = drawn(rotation.after_figure(placed), HALF_WIDTH, 72)
        figures["path"] = drawn(rotation.path_figure(placed, model), HALF_WIDTH, 136)
        figures["sinogram"] = drawn(sinogram, HALF_WIDTH, 136)
    return figures


def _stroke_figures(now: Snapshot, item: Item, detailed: bool) -> dict[str, Any]:
    strokes = stroke_map(now, item)
    if strokes is None:
        return {}
    marks, places = {}, []
    some = f", with the first {REFERENCES_AT_A_PLACE} references" * (len(strokes.references) > REFERENCES_AT_A_PLACE)
    for typical, letters in ((False, "AB"), (True, "CD")) if detailed else ():
        for letter, point in zip(letters, strokes.places(typical), strict=False):
            title = f"{letter}: one of the {'most' if typical else 'least'} typical places{some}"
            marks[letter] = point
            enlarged = strokes.details(point, title, 1 + REFERENCES_AT_A_PLACE, REFERENCES_AT_A_PLACE)
            places.append(drawn(enlarged, FULL_WIDTH, 104))
    figures = {"map": drawn(strokes.figure(f"The map of the strokes of {item.label}"), *MAP), "places": places}
    if marks:
        figures["lettered"] = drawn(strokes.figure("The places that are enlarged", marks=marks), FULL_WIDTH, 180)
    return figures
