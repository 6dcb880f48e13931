"""The log cut down to what a reader can use. The twin holds every entry whole."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from sigverify_gui.casework.log import RESULTS, LogEntry
from sigverify_gui.casework.state import Item

MOST_ROWS, MOST_LETTERS, LONGEST_ENTRY, SHORT_HASH = 160, 16_000, 2_400, 8
EXCERPT = 320
_HASH = re.compile(r"\b[0-9a-f]{64}\b")

Run = list[tuple[int, LogEntry]]
"""Entries that follow one another, with their numbers from 1."""


def shortened(text: str, known: set[str], longest: int) -> str:
    """Shorten the hashes that the report gives in full elsewhere, and then the text itself."""
    start = text[: 8 * longest]
    short = _HASH.sub(lambda found: f"{found[0][:SHORT_HASH]}…" if found[0] in known else found[0], start)
    return short if len(short) <= longest and start == text else f"{short[:EXCERPT]} […]"


def hashes(items: Iterable[Item]) -> set[str]:
    return {item.source.sha256 for item in items}


def _runs(log: Sequence[LogEntry], kept: set[str] | None) -> list[Run]:
    """Fold identical entries and, given some labels to keep, the results of all other items."""

    def key(numbered: tuple[int, LogEntry]) -> str | None:
        entry = numbered[1]
        return None if kept is not None and entry.kind in RESULTS and entry.label not in kept else entry.text

    return [list(run) for _, run in groupby(enumerate(log, 1), key)]


def _row(run: Run, known: set[str]) -> dict[str, str]:
    (first, entry), (last, final) = run[0], run[-1]
    if len({one.text for _, one in run}) > 1:
        text = f"{len(run):,} results, from that for {entry.label} to that for {final.label}. […]"
    else:
        text = shortened(entry.text, known, LONGEST_ENTRY) + f" ({len(run):,} times)" * (len(run) > 1)
    return {"numbers": f"{first}–{last}" if last > first else str(first), "time": entry.time, "text": text}


def _fitting(rows: Iterable[dict[str, str]], share: float) -> list[dict[str, str]]:
    taken, letters = list[dict[str, str]](), 0
    for row in rows:
        letters += len(row["text"])
        if len(taken) >= share * MOST_ROWS or letters > share * MOST_LETTERS:
            break
        taken.append(row)
    return taken


def printed_log(log: Sequence[LogEntry], listed: Sequence[Item]) -> dict[str, Any]:
    """Return a few pages of rows at most, given the items that the report lists with their hashes."""
    known = hashes(listed)
    for kept in (None, {item.label for item in listed}, set[str]()):
        runs = _runs(log, kept)
        if len(rows := _fitting((_row(run, known) for run in runs), 1)) == len(runs):
            break
    else:
        rows, end = (_fitting((_row(run, known) for run in part), 0.5) for part in (runs, runs[::-1]))
        gap = [numbered for run in runs[len(rows) : len(runs) - len(end)] for numbered in run]
        rows += [_row(gap, known) | {"text": f"{len(gap):,} entries are not printed. […]"}, *end[::-1]]
    return {"entries": len(log), "rows": rows, "abridged": any("[…]" in row["text"] for row in rows)}
