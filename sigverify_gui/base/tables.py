"""Rows as CSV that a spreadsheet opens properly."""

import csv
import io
from collections.abc import Iterable, Sequence


def to_csv(rows: Iterable[Sequence[object]]) -> bytes:
    """Return UTF-8 with the mark that Excel needs. Text that would run as a formula gets a leading apostrophe."""
    stream = io.StringIO()
    csv.writer(stream).writerows([_as_text(cell) for cell in row] for row in rows)
    return stream.getvalue().encode("utf-8-sig")


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
