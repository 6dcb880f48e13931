"""Rows as CSV that a spreadsheet opens properly."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

# A spreadsheet would take these for a number, a date, a time or a truth value: 007, 1e5, 3-4, 12:30, MAR-1, true.
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_CONVERTED = re.compile(
    rf"[$£€(.,]*\d[\d\s.,:/%)$£€-]*(e[+-]?\d+|[ap]m)?|true|false|(\d+[ ./-]*)?{_MONTH}[ ./-]*\d+|\d+[ ./-]*{_MONTH}",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Spreadsheet:
    """What the user's spreadsheet expects between columns, and before the decimals of a number."""

    separator: str = ","
    decimal_mark: str = "."


def to_csv(rows: Iterable[Sequence[object]], spreadsheet: Spreadsheet | None = None) -> bytes:
    """Return UTF-8 with the mark that Excel needs. Text that would run as a formula gets a leading apostrophe.

    With no `spreadsheet` it is the same in every locale, for scripts. With one it has that spreadsheet's marks, and
    text that the spreadsheet would convert gets the apostrophe too.
    """
    stream = io.StringIO()
    writer = csv.writer(stream, delimiter=(spreadsheet or Spreadsheet()).separator)
    writer.writerows([_written(cell, spreadsheet) for cell in row] for row in rows)
    return stream.getvalue().encode("utf-8-sig")


def _written(cell: object, spreadsheet: Spreadsheet | None) -> object:
    if isinstance(cell, str):
        is_formula = cell.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{cell}" if is_formula or (spreadsheet and _CONVERTED.fullmatch(cell.strip())) else cell
    if spreadsheet and isinstance(cell, float):
        return str(cell).replace(".", spreadsheet.decimal_mark)
    return cell
