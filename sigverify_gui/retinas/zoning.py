"""Where the retinas lie on a signature (Panton 2011, sections 3.2 and 3.3)."""

from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Floats, Record
from sigverify_gui.imaging.tracing.line import CentreLine, turn_matrix
from sigverify_gui.retinas.settings import RetinaSettings

SPACING_PX = 1.5  # well under the pen's width, so that the redrawn strokes have no gaps


@dataclass(frozen=True)
class Drawing(Record):
    """A signature turned and scaled, with the middle of its box at the origin."""

    points: Floats  # (n, 2), row and column
    lengths: Floats  # (n,), the ink that each point stands for
    size: Floats  # height and width of the box
    matrix: Floats  # a point p of the centre line lies at matrix @ p + offset
    offset: Floats


def draw(line: CentreLine, rotation_deg: float, settings: RetinaSettings) -> Drawing:
    """Turn a centre line and then scale it, since turning changes which side is the longer."""
    turn = turn_matrix(rotation_deg)
    turned = turn @ line.points.T
    low = turned.min(1)
    high = turned.max(1)
    scale = max(settings.side_px - settings.pen_px, 1) / (high - low).max()
    matrix = scale * turn
    offset = -scale * (low + high) / 2
    samples = line.moved(matrix, offset).sampled(SPACING_PX)
    return Drawing(samples.points, samples.lengths, scale * (high - low), matrix, offset)


def grid_lines(drawing: Drawing, settings: RetinaSettings) -> tuple[Floats, Floats]:
    """Return the rows and the columns at whose crossings the local retinas are centred."""
    if settings.zoning == "rigid":
        rows, columns = (
            ((np.arange(count) + 0.5) / count - 0.5) * side
            for count, side in zip(settings.grid, drawing.size, strict=True)
        )
        return rows, columns
    return (
        _dividers(drawing.points[:, 0], drawing.lengths, settings.row_shares),
        _dividers(drawing.points[:, 1], drawing.lengths, settings.column_shares),
    )


def centres(drawing: Drawing, settings: RetinaSettings) -> Floats:
    """Return the (row, column) of each local retina, by rows from the top left."""
    rows, columns = grid_lines(drawing, settings)
    return np.column_stack([np.repeat(rows, len(columns)), np.tile(columns, len(rows))])


def _dividers(positions: Floats, ink: Floats, shares: tuple[float, ...]) -> Floats:
    """Return the lines that have each share of one side's ink between them and the gravity centre."""
    order = np.argsort(positions)
    sorted_positions = positions[order]
    before = np.cumsum(ink[order]) - ink[order] / 2
    total = ink.sum()
    centre = positions @ ink / ink.sum()
    first_side = np.interp(centre, sorted_positions, before)
    outward = np.array([share for share in shares if share]) / 100
    wanted = first_side * (1 - outward[::-1]), first_side + (total - first_side) * outward
    low, high = (np.interp(amounts, before, sorted_positions) for amounts in wanted)
    middle = [centre] if shares[0] == 0 else []
    return np.concatenate([low, middle, high])
