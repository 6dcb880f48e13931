"""The audit log. Each entry's hash covers the one before, so the last stands for all of them."""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

import msgspec

from sigverify_gui.case.audit.events import Event, Facts

Kind = Literal["change", "note", "found", "unscored"]
"""A change can alter a finding or a verdict, and a note cannot. The other two are results that were shown."""
RESULTS = ("found", "unscored")


class LogRow(NamedTuple):
    """An entry as the file holds it."""

    time: str  # ISO 8601, with the offset
    kind: Kind
    label: str  # of the only items that it concerns, between spaces; empty if it can concern any
    seal: str  # the SHA-256 of the stored state or, for a result in format 1, of the stored result
    text: str  # the words of an entry of format 1
    hash: str
    fields: str | None = None  # the facts of any later entry, as JSON


class LogEntry(NamedTuple):
    row: LogRow
    facts: Facts

    @property
    def event(self) -> Event:
        return self.facts.event

    @property
    def kind(self) -> Kind:
        return self.row.kind

    @property
    def label(self) -> str:
        return self.row.label

    @property
    def hash(self) -> str:
        return self.row.hash


class NewEntry(NamedTuple):
    facts: Facts
    kind: Kind = "note"
    label: str = ""


def now_in_iso() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def _hash(before: str, row: LogRow) -> str:
    parts = [before, row.time, row.kind, row.label, row.seal, row.text]
    return hashlib.sha256("\n".join(parts if row.fields is None else [*parts, row.fields]).encode()).hexdigest()


def extended(log: tuple[LogEntry, ...], entries: Iterable[NewEntry], state_sha256: str) -> tuple[LogEntry, ...]:
    time, last, added = now_in_iso(), log[-1].hash if log else "", []
    for facts, kind, label in entries:
        row = LogRow(time, kind, label, state_sha256, "", "", msgspec.json.encode(facts).decode())
        last = _hash(last, row)
        added.append(LogEntry(row._replace(hash=last), facts))
    return log + tuple(added)


def first_break(rows: Sequence[LogRow]) -> int | None:
    """Return the number, from 1, of the first entry that does not follow from those before it."""
    last = ""
    for number, row in enumerate(rows, 1):
        last = _hash(last, row)
        if last != row.hash:
            return number
    return None
