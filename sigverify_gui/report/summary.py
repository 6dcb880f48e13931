"""The batch summary's histogram, and its table of every row."""

from collections.abc import Mapping
from itertools import chain, islice
from typing import Any

from sigverify_gui.casework.caveats import MOST_NAMED, some_of
from sigverify_gui.casework.snapshot import Snapshot
from sigverify_gui.casework.state import Item
from sigverify_gui.figures import strength, wording
from sigverify_gui.figures.batch import STANDINGS, Batch, own_warnings, row_status, standing
from sigverify_gui.report.svg import sketch_svg
from sigverify_gui.report.typeset import FULL_WIDTH, drawn

MOST_SKETCHED, MOST_ROWS, MOST_CHANGES, SHORT_HASH = 100, 10_000, 12, 12


def batch_table(now: Snapshot, changed: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """Return the rows worst first, given `changed_results`."""
    batch = Batch.of(now)
    items, histogram = [batch.items[index] for index in batch.worst_first(now)[:MOST_ROWS]], batch.histogram(now)
    changes = list(dict.fromkeys(change for one in changed.values() for change in one["changes"]))
    rows = [_row(now, item, changed.get(item.label)) for item in items]
    readings = map(now.reading, items[:MOST_SKETCHED])
    return {
        "histogram": drawn(histogram, FULL_WIDTH, 190) if histogram else None,
        "standings": STANDINGS,
        "rows": rows,
        "sketches": [sketch_svg(reading.sketch) if reading else None for reading in readings],
        "changes": changes[-MOST_CHANGES:],
    }


def _row(now: Snapshot, item: Item, changed: Mapping[str, Any] | None) -> dict[str, str]:
    finding = now.finding(item)
    assert finding is not None
    (status, role), decided = row_status(now, finding), now.decision(finding) != "none"
    mark = STANDINGS[standing(now, finding)][0]
    notes = [f"Warnings: {', '.join(codes).replace('-', ' ')}."] if (codes := own_warnings(finding)) else []
    if finding.copy_alarm:
        others = islice(chain(now.copied_references(item), now.twins(item)), MOST_NAMED + 1)
        lost = [f"the former {title}" for title in now.lost_matches(item)]
        notes.append(f"Matches {some_of([*(one.label for one in others), *lost])}.")
    if finding.reason and (cause := now.problem(item)):
        notes.append(cause.removeprefix(f"{item.cutting.name}: ").removeprefix(f"{item.source.name}: "))
    # What changed for many rows is stated once for the batch.
    if changed and changed["verdict_changed"]:
        notes.append(f"First shown: {changed['first_verdict']}.")
    return {
        "label": item.label,
        "name": item.cutting.name,
        "hash": item.source.sha256[:SHORT_HASH],
        "mark": mark,
        "standing": status.removeprefix(mark).strip(),
        "role": role,
        "score": wording.signed(finding.score, 2) if decided and finding.score is not None else "",
        "ratio": "" if finding.log10_lr is None else strength.ratio(finding.log10_lr),
        "note": " ".join(notes),
    }
