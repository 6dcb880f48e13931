"""The log cut down to what a reader can use. The JSON beside the report holds every entry whole."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from sigverify_gui.base.messages import say
from sigverify_gui.case.audit.log import RESULTS, LogEntry
from sigverify_gui.case.state import Item
from sigverify_gui.text.log import sentence

MOST_ROWS, MOST_LETTERS, LONGEST_ENTRY = 160, 16_000, 2_400
EXCERPT = 320

Run = list[tuple[int, LogEntry]]
"""Entries that follow one another, with their numbers from 1."""


class _Row(NamedTuple):
    numbers: str
    time: str
    text: str
    is_abridged: bool


def shortened(entry: LogEntry, known: set[str], longest: int) -> tuple[str, bool]:
    """Return an entry's words with the `known` hashes shortened, and whether they then had to be cut as well."""
    words = sentence(entry, known)
    return (words, False) if len(words) <= longest else (f"{words[:EXCERPT]} […]", True)


def hashes(items: Iterable[Item]) -> set[str]:
    return {item.source.sha256 for item in items}


def whole_log(log: Sequence[LogEntry]) -> list[dict[str, Any]]:
    """Return every entry as it is stored, with its words."""
    return [entry.row._asdict() | {"text": sentence(entry)} for entry in log]


def _content(entry: LogEntry) -> str:
    return entry.row.fields or entry.row.text


def _runs(log: Sequence[LogEntry], kept: set[str] | None) -> list[Run]:
    """Fold identical entries and, given some labels to keep, the results of all other items."""

    def key(numbered: tuple[int, LogEntry]) -> str | None:
        entry = numbered[1]
        return None if kept is not None and entry.kind in RESULTS and entry.label not in kept else _content(entry)

    return [list(run) for _, run in groupby(enumerate(log, 1), key)]


def _row(run: Run, known: set[str]) -> _Row:
    (first, entry), (last, final) = run[0], run[-1]
    if any(_content(other) != _content(entry) for _, other in run):
        text, is_abridged = say("log.folded", count=len(run), first=entry.label, last=final.label), True
    else:
        text, is_abridged = shortened(entry, known, LONGEST_ENTRY)
        text = say("log.repeated", entry=text, count=len(run)) if len(run) > 1 else text
    return _Row(f"{first}–{last}" if last > first else str(first), entry.row.time, text, is_abridged)


def _fitting(rows: Iterable[_Row], share: float) -> list[_Row]:
    taken, letters = list[_Row](), 0
    for row in rows:
        letters += len(row.text)
        if len(taken) >= share * MOST_ROWS or letters > share * MOST_LETTERS:
            break
        taken.append(row)
    return taken


def printed_log(log: Sequence[LogEntry], listed: Sequence[Item]) -> dict[str, Any]:
    """Return a few pages of rows at most, given the items that the report lists with their hashes."""
    known = hashes(listed)
    for kept in (None, {item.label for item in listed}, set[str]()):
        runs = _runs(log, kept)
        rows = _fitting((_row(run, known) for run in runs), 1)
        if len(rows) == len(runs):
            break
    else:
        rows, end = (_fitting((_row(run, known) for run in part), 0.5) for part in (runs, runs[::-1]))
        gap = [numbered for run in runs[len(rows) : len(runs) - len(end)] for numbered in run]
        rows += [_row(gap, known)._replace(text=say("log.unprinted", count=len(gap)), is_abridged=True), *end[::-1]]
    abridged = any(row.is_abridged for row in rows)
    return {"entries": len(log), "rows": [row._asdict() for row in rows], "abridged": abridged}
