"""What the report says and shows about each item."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import groupby
from typing import Any

from sigverify_gui.base.messages import say
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import Item
from sigverify_gui.figures.comparison.cleaning import account, corrections_in_words, measured_figure
from sigverify_gui.figures.comparison.pages import supplied_figure
from sigverify_gui.figures.comparison.signature import Placed, scan_figure
from sigverify_gui.imaging.refusals import has_no_signature
from sigverify_gui.report.typeset import HALF_WIDTH, drawn

SMALL, LARGE = (190, 76), (HALF_WIDTH, 125)  # in CSS pixels; what was corrected by hand is shown large


def unsigned(now: Snapshot, item: Item) -> bool:
    """Say whether an item is one of a longer file's pages without a signature."""
    return bool(item.region.page) and has_no_signature(now.problem(item))


def pages_by_file(items: Sequence[Item]) -> list[dict[str, Any]]:
    pages = groupby(items, lambda item: item.source)
    return [{"file": source.name, "pages": [item.region.page for item in on]} for source, on in pages]


def item_entry(now: Snapshot, item: Item) -> dict[str, Any]:
    """Return what is known of an item without its picture."""
    reading, problem, repeated = now.reading(item), now.problem(item), now.known(item).repeats(item)
    repeat = say("disclosure.repeat", label=repeated.label) if repeated else None
    return {
        "label": item.label,
        "file": item.source.name,
        "sha256": item.source.sha256 or None,
        "page": item.region.page or 1,
        "box": reading.box if reading else None,
        "straightening": asdict(reading.straightening) if reading and reading.straightening else None,
        "source": item.notes.provenance or None,
        "date": item.notes.date_in_words or None,
        "original": now.state.is_original(item),
        "declared_copy": item.notes.original is False,
        "dpi": item.notes.dpi,
        "dpi_by_hand": bool(item.notes.dpi),
        "note": str(problem) if problem else repeat,
    }


def pictured_item(now: Snapshot, item: Item) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return an item's entry, and its pictures before and after cleaning if its ink is in memory."""
    ink, entry, steps = now.ink(item), item_entry(now, item), item.region.steps
    if ink is None:
        return entry | {"cleaning": corrections_in_words(steps)}, {}
    placed = Placed(ink, 0, now.state.settings.retinas)
    measured = measured_figure(placed, f"{item.label} as measured", steps)
    cleaning, title = account(ink, steps), f"{item.label} as supplied"
    if ink.straightening:
        supplied = supplied_figure(ink, title)
        cleaning += f" The picture on the right was {ink.straightening.words}."
    else:
        supplied = replace(scan_figure(placed, title), x=measured.x, y=measured.y)
    size = LARGE if steps else SMALL
    pictures = {"before": drawn(supplied, *size), "after": drawn(measured, *size)}
    return entry | {"dpi": ink.dpi, "cleaning": cleaning, "corrected": bool(steps)}, pictures
