"""What an experiment gives. Tables hold numbers, and say how to print them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sigverify_gui.figures.scene import Figure

Cell = str | float | None


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    columns: dict[str, str]  # each name, with the format of its numbers
    rows: tuple[Sequence[Cell], ...]
    keys: tuple[str, ...] = ()  # a name for each row, for programs to find it by
    totals: frozenset[int] = frozenset()  # the rows that sum up others

    def text(self) -> list[list[str]]:
        """Return the rows as they are printed."""
        formats = self.columns.values()
        return [[_text(cell, form) for cell, form in zip(row, formats, strict=True)] for row in self.rows]

    def records(self) -> list[dict[str, Cell]]:
        """Return each row by the names of the columns, and with its `key` if it has one."""
        records = [dict(zip(self.columns, row, strict=True)) for row in self.rows]
        for record, key in zip(records, self.keys, strict=False):
            record["key"] = key
        return records


def table(title: str, note: str, columns: dict[str, str], rows: Iterable[Sequence[Cell]]) -> Table:
    return Table(title, note, columns, tuple(rows))


def _text(cell: Cell, form: str) -> str:
    if cell is None:
        return "–"
    return cell if isinstance(cell, str) else format(cell, form)


@dataclass(frozen=True)
class Section:
    """The tables, figures and warnings of one experiment."""

    title: str
    tables: tuple[Table, ...] = ()
    figures: tuple[Figure, ...] = ()
    warnings: tuple[str, ...] = ()  # that hold for this section, and not for the whole study
    figure_height_px: int = 240
