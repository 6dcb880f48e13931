"""What the report says and shows about each item."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import groupby
from typing import Any

import numpy as np

from sigverify_gui.base.arrays import Box
from sigverify_gui.base.messages import say
from sigverify_gui.base.parallel import Progress, in_parallel
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import Item
from sigverify_gui.figures.comparison.cleaning import account, corrections_in_words, measured_figure
from sigverify_gui.figures.comparison.pages import supplied_figure
from sigverify_gui.figures.comparison.signature import Placed, scan_figure
from sigverify_gui.figures.scene import Axis, Figure, Layer, Line, Picture, Text, box
from sigverify_gui.imaging.refusals import has_no_signature
from sigverify_gui.report.typeset import HALF_WIDTH, drawn

THUMBNAIL, PAGE, PAGE_PX = (150, 54), (200, 250), 900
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
        "exhibit": item.notes.exhibit or None,
        "received": item.notes.received or None,
        "set_aside": item.set_aside,
        "checked": item.checked,
        "original": now.state.is_original(item),
        "declared_copy": item.notes.original is False,
        "dpi": item.notes.dpi,
        "dpi_by_hand": bool(item.notes.dpi),
        "note": problem.observed if problem else repeat,
    }


def pictured_item(now: Snapshot, item: Item, annex: bool) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return an item's entry, and its pictures if its ink is in memory: with `annex`, before and after cleaning."""
    ink, entry, steps = now.ink(item), item_entry(now, item), item.region.steps
    if ink is None:
        return entry | {"cleaning": corrections_in_words(steps)}, {}
    cleaning, title = account(ink, steps), f"{item.label} as supplied"
    if ink.straightening:
        cleaning += f" The picture on the right was {ink.straightening.words}."
    supplied = supplied_figure(ink, title)
    pictures = {"thumbnail": drawn(supplied, *THUMBNAIL)}
    if annex:
        placed, size = Placed(ink, 0, now.state.settings.retinas), LARGE if steps else SMALL
        measured = measured_figure(placed, f"{item.label} as measured", steps)
        if not ink.straightening:
            supplied = replace(scan_figure(placed, title), x=measured.x, y=measured.y)
        pictures |= {"before": drawn(supplied, *size), "after": drawn(measured, *size)}
    return entry | {"dpi": ink.dpi, "cleaning": cleaning, "corrected": bool(steps)}, pictures


def page_plates(now: Snapshot, items: Sequence[Item], progress: Progress) -> list[dict[str, str]]:
    """Return a small picture of each page on which some of the items have boxes, with those marked."""
    by_page: dict[tuple[str, int | None], list[tuple[Item, Box]]] = {}
    for item in items:
        if (reading := now.reading(item)) and reading.box:
            by_page.setdefault((item.source.sha256, item.region.page), []).append((item, reading.box))
    return list(in_parallel(_page_plate, list(by_page.values()), "Drawing the pages", progress))


def _page_plate(boxed: Sequence[tuple[Item, Box]]) -> dict[str, str]:
    region = boxed[0][0].region
    page = region.read_page()
    pixels = np.asarray(page.image.reduce(-(-max(page.image.size) // PAGE_PX)))
    width, height = page.image.size
    across, down = width / page.stored_size[0], height / page.stored_size[1]
    picture = Picture(pixels, np.array([[width / pixels.shape[1], 0, 0], [0, height / pixels.shape[0], 0]]))
    layers: list[Layer] = [picture, Line(box(0, width, 0, height), "muted", 1)]
    for item, (left, top, right, bottom) in boxed:
        layers.append(Line(box(left * across, right * across, top * down, bottom * down), "focus", 1.2))
        layers.append(Text(right * across, top * down, item.label, "focus", 10, "right", (0, -6), True, True))
    figure = Figure(region.name, "", Axis(0, width), Axis(0, height), tuple(layers), on_paper=True)
    return drawn(figure, PAGE[0], min(PAGE[1], PAGE[0] * height / width))
