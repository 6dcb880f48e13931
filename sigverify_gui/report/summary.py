"""The batch summary's histogram, and its table of every row."""

from collections.abc import Mapping
from typing import Any

from sigverify_gui.base.messages import MOST_NAMED
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.standing import standing
from sigverify_gui.case.state import Item
from sigverify_gui.figures.verification.batch import Batch, own_warnings
from sigverify_gui.figures.verification.standings import STANDINGS, is_borderline
from sigverify_gui.report.front_page import plain_standing
from sigverify_gui.report.svg import sketch_svg
from sigverify_gui.report.typeset import FULL_WIDTH, drawn
from sigverify_gui.text import strength, wording
from sigverify_gui.text.finding_text import compared_with

MOST_SKETCHED, MOST_ROWS, SHORT_HASH = 100, 10_000, 12


def batch_table(now: Snapshot, changed: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """Return the rows worst first, given `changed_results`."""
    batch = Batch.of(now)
    items, histogram = [batch.items[index] for index in batch.worst_first(now)[:MOST_ROWS]], batch.histogram(now)
    rows = [_row(now, item, changed.get(item.label)) for item in items]
    readings = map(now.reading, items[:MOST_SKETCHED])
    return {
        "histogram": drawn(histogram, FULL_WIDTH, 190) if histogram else None,
        "rows": rows,
        "sketches": [sketch_svg(reading.sketch) if reading else None for reading in readings],
    }


def _row(now: Snapshot, item: Item, changed: Mapping[str, Any] | None) -> dict[str, str]:
    finding = now.finding(item)
    assert finding is not None
    (mark, role), decided = STANDINGS[standing(now, item)], now.decision(item) != "none"
    notes = [f"Warnings: {', '.join(codes).replace('-', ' ')}."] if (codes := own_warnings(finding)) else []
    if len(now.state.people) > 1 and (compared := compared_with(now, item)):
        notes.insert(0, compared)
    if finding.copy_alarm:
        others = [other.label for other in now.alarms.matches(item, MOST_NAMED + 1)]
        lost = [f"the former {name.title}" for name in now.alarms.lost_matches(item)]
        notes.append(f"Matches {wording.some_of([*others, *lost])}.")
    if finding.reason and (cause := now.problem(item)):
        notes.append(f"{cause.about('').observed}.")
    # What changed for many rows is stated once for the batch.
    if changed and changed["verdict_changed"]:
        notes.append(f"First shown: {changed['first_verdict']}.")
    return {
        "label": item.label,
        "name": item.region.name,
        "hash": item.source.sha256[:SHORT_HASH],
        "mark": mark,
        "standing": plain_standing(standing(now, item), is_borderline(now, item)),
        "role": role,
        "score": wording.signed(finding.score, 2) if decided and finding.score is not None else "",
        "ratio": "" if finding.log10_lr is None else strength.ratio(finding.log10_lr),
        "exhibit": item.notes.exhibit,
        "note": " ".join(notes),
    }
