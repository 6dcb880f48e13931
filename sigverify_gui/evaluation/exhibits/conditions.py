"""The named conditions, and putting a signature under them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.evaluation.exhibits import damage, forms, other_hands, patterns, stamps
from sigverify_gui.evaluation.exhibits.sheet import BLACK, BLUE, Exhibit, Handwriting, Sheet
from sigverify_gui.evaluation.exhibits.stock import Stock

USUAL_MARGIN = 0.7, 0.7


@dataclass(frozen=True)
class Condition:
    """Something that is done to the paper before it is scanned, or to the picture afterwards."""

    title: str
    on_paper: Callable[[Sheet], None] | None = None
    on_picture: Callable[[Exhibit, Generator], Exhibit] | None = None
    margin: tuple[float, float] = USUAL_MARGIN  # the paper that it needs beside and above the signature, in radii


CLUTTER = {
    "typed-name": Condition("Over a line and a typed name", forms.typed_name),
    "typescript": Condition("Over typescript", forms.typescript),
    "skewed-rule": Condition("A rule skewed 4 to 8 degrees", forms.skewed_rule),
    "notebook": Condition("Bent notebook lines", forms.notebook),
    "grey-stamp": Condition("A grey stamp", stamps.grey_stamp),
    "security-paper": Condition("Security paper", patterns.security_paper),
    "date": Condition("A handwritten date beside it", other_hands.date, margin=(3.5, 1.0)),
    "scanner-bed": Condition("A slip on a black scanner bed", patterns.scanner_bed, margin=(2.0, 2.0)),
}
MORE_CLUTTER = {
    "dotted-line": Condition("A dotted line", forms.dotted_line),
    "box": Condition("A printed box", forms.box, margin=(1.2, 1.0)),
    "grid": Condition("A table or squared paper", forms.grid),
    "coloured-stamp": Condition("A coloured stamp", stamps.coloured_stamp),
    "seal": Condition("A round seal", stamps.seal),
    "logo": Condition("A logo or a watermark", forms.logo, margin=(1.5, 0.7)),
    "show-through": Condition("Show-through", patterns.show_through),
    "fold": Condition("A fold", patterns.fold),
    "specks": Condition("A copier's specks", patterns.specks),
    "desk": Condition("A slip on a desk", patterns.desk, margin=(2.0, 2.0)),
    "label": Condition("A handwritten label or cross", other_hands.label, margin=(3.0, 1.0)),
    "neighbour": Condition("Another signature beside it", other_hands.neighbour, margin=(4.2, 2.0)),
}
DAMAGE = {
    "poor-jpeg": Condition("100 dpi, JPEG quality 25", on_picture=damage.poor_jpeg),
    "light-copy": Condition("A light photocopy", on_picture=damage.light_copy),
    "fax": Condition("A fax without its tag", on_picture=damage.fax),
    "felt-tip": Condition("A felt tip", damage.felt_tip),
    "cut-off": Condition("The last quarter cut off", on_picture=damage.cut_off),
    "squeezed": Condition("Squeezed to 0.65 of its height", on_picture=damage.squeezed),
    "photographed": Condition("Photographed at 45 degrees", on_picture=damage.photographed),
}
MORE_DAMAGE = {
    "small-scan": Condition("75 to 150 dpi", on_picture=damage.small_scan),
    "photocopy": Condition("A photocopy", on_picture=damage.photocopy),
    "pencil": Condition("A pencil", damage.pencil),
    "unsteady-hand": Condition("An unsteady hand", damage.unsteady_hand),
    "end-covered": Condition("One end whited out", damage.end_covered),
}
CONDITIONS = {"clean": Condition("Clean")} | CLUTTER | MORE_CLUTTER | DAMAGE | MORE_DAMAGE
MIXED = "mixed"
"""Stands for two or three kinds of clutter, drawn afresh for each signature."""
CLUTTERED_REFERENCES = "cluttered-references"
"""Stands for clean questioned signatures, against references that are each under another kind of clutter."""

TITLES = {name: condition.title for name, condition in CONDITIONS.items()} | {
    MIXED: "Two or three kinds of clutter",
    CLUTTERED_REFERENCES: "Cluttered references",
}
"""Every name that a corpus can be run under."""
GROUPS = {"clutter": (*CLUTTER, *MORE_CLUTTER), "damage": (*DAMAGE, *MORE_DAMAGE)}
CALIBRATED = (
    dict.fromkeys(CLUTTER, 3)
    | dict.fromkeys(MORE_CLUTTER, 1)
    | dict.fromkeys(DAMAGE, 5)
    | dict.fromkeys(MORE_DAMAGE, 3)
    | {MIXED: 4, "typed-name+fax": 2, "typed-name+poor-jpeg": 2, "mixed+photocopy": 2}
)
"""The conditions that a profile is fitted under, each with its weight."""


def check_name(name: str) -> None:
    """Refuse a name that a corpus cannot be run under."""
    parts = name.split("+")
    if unknown := [part for part in parts if part not in TITLES]:
        raise SigverifyError(f"There is no condition “{unknown[0]}”; choose from {', '.join(TITLES)}.")
    if CLUTTERED_REFERENCES in parts and len(parts) > 1:
        raise SigverifyError(f"The condition {CLUTTERED_REFERENCES} cannot be joined to another.")


def title_of(name: str) -> str:
    return " + ".join(TITLES[part] for part in name.split("+"))


def named(name: str, random: Generator) -> list[Condition]:
    """Return the conditions that a name stands for. Several can be joined, as in `typed-name+fax`."""
    chosen = []
    for part in name.split("+"):
        if part == MIXED:
            drawn = random.choice([*CLUTTER, *MORE_CLUTTER], random.integers(2, 4), replace=False)
            chosen += [CONDITIONS[kind] for kind in drawn]
        elif part in CONDITIONS:
            chosen.append(CONDITIONS[part])
        else:
            raise SigverifyError(f"There is no condition “{part}”; choose from {', '.join(CONDITIONS)} or {MIXED}.")
    return chosen


def some_calibrated(random: Generator) -> str:
    """Return the name of one of the `CALIBRATED` conditions, drawn by its weight."""
    weights = np.array(list(CALIBRATED.values()))
    return str(random.choice(list(CALIBRATED), p=weights / weights.sum()))


def simulate(signature: Handwriting, conditions: Sequence[Condition], random: Generator, stock: Stock) -> Exhibit:
    """Put a signature under some conditions, each at a random strength. Its own pixels are not resampled."""
    size = np.array(signature.darkness.shape[::-1])
    margin = np.rint(
        signature.radius * np.max([USUAL_MARGIN, *(condition.margin for condition in conditions)], 0)
    ).astype(int)
    width, height = (size + 2 * margin).tolist()
    sheet = Sheet(width, height, np.r_[margin, margin + size].astype(float), signature.radius, random, stock)
    darkness = np.pad(signature.darkness, [(margin[1],) * 2, (margin[0],) * 2])
    sheet.write(darkness, signature.level, BLUE if random.random() < 0.3 else BLACK, True)
    for condition in conditions:
        if condition.on_paper:
            condition.on_paper(sheet)
    exhibit = sheet.scan()
    for condition in conditions:
        if condition.on_picture:
            exhibit = condition.on_picture(exhibit, random)
    return exhibit
