"""A corpus as a CSV list of file, writer and label."""

import csv
import io
import os
import re
from pathlib import Path, PureWindowsPath

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.imaging.files.source import Source

Listed = tuple[str, bool, Path | None]
"""A writer's name, whether the signature is genuine, and its file."""

COLUMNS = ("file", "writer", "label")
LABELS = {"genuine": True, "original": True, "originals": True, "forged": False, "forgery": False, "forgeries": False}
HEADER_WITHIN_LINES = 20


def read_listing(path: Path) -> list[Listed]:
    """Return the rows in order. Files are found from the list's own folder."""
    source = Source.from_path(path)
    try:
        if source.problem:
            raise ValueError(source.problem)
        return _rows(source.content.decode("utf-8-sig"), path.parent)
    except UnicodeDecodeError:
        cause = "the file is not UTF-8 text; in a spreadsheet, save the list as “CSV UTF-8”"
    except (ValueError, csv.Error) as error:
        cause = str(error)
    raise SigverifyError(f"{source.name}: {cause}.")


def _rows(text: str, folder: Path) -> list[Listed]:
    table, header = _table(text)
    names = [cell.strip().lower() for cell in table[header]]
    if any(names.count(name) > 1 for name in COLUMNS):
        raise ValueError(f"row {header + 1} names one of the columns file, writer and label twice")
    listed: list[Listed] = []
    seen: dict[str, int] = {}
    for number, cells in enumerate(table[header + 1 :], header + 2):
        if any(_holds_a_row(cell) for cell in cells):
            raise ValueError(f"row {number} opens a quotation mark that takes in the rows after it; close or remove it")
        cells = [cell.strip() for cell in cells]
        if not any(cells) or [cell.lower() for cell in cells] == names:
            continue
        file, writer, label = ((cells + [""] * len(names))[names.index(name)] for name in COLUMNS)
        if not (file and writer):
            raise ValueError(f"row {number} has no {'writer' if file else 'file'}")
        if re.search(r"[\x00-\x1f]", file):
            raise ValueError(f"row {number} has a line break or another control character in its file")
        if label.lower() not in LABELS:
            raise ValueError(f"row {number} has the label “{label}”, which must be genuine or forged")
        path = folder / PureWindowsPath(file).as_posix()
        if (earlier := seen.setdefault(os.path.normcase(os.path.realpath(path)), number)) != number:
            raise ValueError(f"rows {earlier} and {number} both list {file}")
        listed.append((writer, LABELS[label.lower()], path))
    if not listed:
        raise ValueError("the list has no rows under its header")
    return listed


def _holds_a_row(cell: str) -> bool:
    """Say whether a cell has swallowed later rows, through a quotation mark that was never closed.

    A note may run over several lines too, but none of its lines has a label between separators.
    """
    lines = (re.split("[,;\t]", line.lower()) for line in cell.splitlines()[1:])
    return any(len(parts) >= len(COLUMNS) and part.strip(' "') in LABELS for parts in lines for part in parts)


def _table(text: str) -> tuple[list[list[str]], int]:
    """Return the cells and the header's row. The separator is whichever one makes a header."""
    for separator in ",;\t":
        table = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True))
        for row, cells in enumerate(table[:HEADER_WITHIN_LINES]):
            if set(COLUMNS) <= {cell.strip().lower() for cell in cells}:
                return table, row
    raise ValueError("no row names the columns file, writer and label")
