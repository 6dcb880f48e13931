"""Signatures after cleaning, without their paper, in a grid of equal cells."""

from collections.abc import Sequence

import numpy as np

from sigverify_gui.figures.comparison.signature import on_white
from sigverify_gui.figures.scene import Axis, Figure, Layer, Line, Picture, Text, best_columns, box
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.text import wording

GAP = 16.0
LONGEST_NAME = 26


def lineup(title: str, caption: str, inks: Sequence[tuple[str, Ink]], aspect: float) -> Figure:
    """Show named inks at one size, in the columns that make them largest in a room `aspect` times as wide as high."""
    height, width = (np.max([ink.darkness.shape for _, ink in inks], axis=0) + np.array([3 * GAP, GAP])).tolist()
    count = len(inks)
    columns = best_columns(count, width / height, aspect)
    layers: list[Layer] = []
    for number, (name, ink) in enumerate(inks):
        top, left = (np.array(divmod(number, columns)) * (height + GAP, width + GAP)).tolist()
        y, x = ((height, width) - np.array(ink.darkness.shape)) / 2 + (top, left)
        layers.append(Picture(on_white(ink), np.array([[1, 0, x], [0, 1, y]])))
        if count > 1:
            short = name if len(name) <= LONGEST_NAME else f"…{name[1 - LONGEST_NAME :]}"
            layers.append(Line(box(left, left + width, top, top + height), "faint", 1))
            layers.append(Text(left, top, short, "muted", 10, "left", (4, 8)))
    right, bottom = columns * (width + GAP), -(-count // columns) * (height + GAP)
    caption += wording.treatment(inks, cleaned=True)
    return Figure(title, caption, Axis(-GAP, right), Axis(-GAP, bottom), tuple(layers), on_paper=True)
