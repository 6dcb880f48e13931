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

    def text(self) -> list[list[str]]:
        """Return the rows as they are printed."""
        formats = self.columns.values()
        return [[_text(cell, form) for cell, form in zip(row, formats, strict=True)] for row in self.rows]

    def records(self) -> list[dict[str, Cell]]:
        """Return each row by the names of the columns."""
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


def table(title: str, note: str, columns: dict[str, str], rows: Iterable[Sequence[Cell]]) -> Table:
    return Table(title, note, columns, tuple(rows))


def _text(cell: Cell, form: str) -> str:
    return "–" if cell is None else cell if isinstance(cell, str) else format(cell, form)


@dataclass(frozen=True)
class Section:
    title: str
    tables: tuple[Table, ...] = ()
    figures: tuple[Figure, ...] = ()
