"""Plain measurements of a questioned signature beside the references' range. None of them is evidence in a score."""

from dataclasses import dataclass

import numpy as np

from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import Item
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.imaging.tracing.line import turn_matrix
from sigverify_gui.text import wording

COLUMNS = ("Measurement", "Questioned", "References", "Their mean", "It lies")
MEASURES = {
    "Width": "{:.1f} mm",
    "Height": "{:.1f} mm",
    "Length of line": "{:.0f} mm",
    "Proportion (width ÷ height)": "{:.2f}",
    "Length of line ÷ width": "{:.2f}",
}


@dataclass(frozen=True)
class Measurements:
    rows: tuple[tuple[str, str, str, str, str], ...]  # under `COLUMNS`
    note: str


def sizes(ink: Ink, rotation_deg: float) -> list[float]:
    """Return the values of `MEASURES` for the centre line, once turned. Millimetres are NaN without a scale."""
    height, width = np.ptp(ink.line.points @ turn_matrix(rotation_deg).T, axis=0).tolist()
    length = float(ink.line.smoothed(1.0).sampled(16.0).lengths.sum())
    per_px = 25.4 / (ink.dpi * ink.zoom) if ink.dpi else np.nan
    return [width * per_px, height * per_px, length * per_px, width / height, length / width]


def measurements(now: Snapshot, item: Item) -> Measurements | None:
    """Return the table for an item whose ink is in memory, with its references'. Only a model can turn them alike."""
    ink, counted = now.ink(item), now.counted_references(item)
    references = [sizes(its_ink, now.rotation_deg(reference)) for reference, its_ink in counted]
    if not (ink and references and now.known(item).model):
        return None
    rows, known = [], np.array(references).T
    for (name, form), own, values in zip(MEASURES.items(), sizes(ink, now.rotation_deg(item)), known, strict=True):
        values = values[np.isfinite(values)]
        said = "no scale" if np.isnan(own) else form.format(own)
        if not len(values):
            rows.append((name, said, "no scale", "", ""))
            continue
        low, high = form.format(values.min()), form.format(values.max())
        inside = values.min() <= own <= values.max() or said in (low, high)
        lies = "" if np.isnan(own) else "within" if inside else "▲ above" if own > values.max() else "▼ below"
        rows.append((name, said, f"{low.removesuffix(' mm')} to {high}", form.format(values.mean()), lies))
    count, scaled = len(references), int(np.isfinite(known[0]).sum())
    note = (
        "Measured on the centre line, after turning it to match the references. None of this counts for or against "
        "the writer. "
        f"Beside {wording.counted(count, 'reference')}, any one value of the writer's own signature falls outside "
        f"the range about {min(2, count + 1)} times in {count + 1}."
    )
    note += wording.treatment([(item.label, ink), *((one.label, known) for one, known in counted)])
    if scaled < count:
        note += f" Millimetres are known for {scaled} of the references."
    return Measurements(
        tuple(rows), note + " Millimetres rest on the resolution that each file states, or on a scale set by hand."
    )
